//! What reaches the thread that answers keys.

use std::sync::Arc;

use ratatui::crossterm::event::Event;

use super::page::CardPage;
use super::pane::hunks::FoundMoves;
use super::question::Question;
use super::{picker, syntax};
use crate::agent::RunningAgent;
use crate::document::{Document, DocumentRequest, Turn};
use crate::error::{Error, Result};
use crate::model::Label;
use crate::ops::{PreviewOutcome, Rewritten, SavedDraft};

pub enum Update {
    Input(Vec<Event>),
    Signal(i32),
    /// With how many requests the worker had had by then.
    Loaded {
        loaded: Result<(Arc<Document>, Result<Turn>)>,
        requests: u64,
    },
    /// The lines added and removed in all the files of the latest document.
    Totals((usize, usize)),
    /// How something went, for the status line.
    Outcome(Result<String>),
    NotPosted(Box<SavedDraft>, Error),
    Question(Result<Question>),
    /// With the message that went with it.
    Submitted(Box<(SavedDraft, Result<PreviewOutcome>)>),
    /// Another review, to show in place of this one.
    Opened(Result<Box<(Document, DocumentRequest)>>),
    Reverted(Label, Box<Rewritten>),
    Rejected(Box<Rewritten>),
    Moves(FoundMoves),
    Prompt(String, usize),
    AgentStarted(Box<Result<(RunningAgent, usize)>>),
    AgentEnded(Result<String>),
    /// With the number of the request that it answers.
    Page(u64, CardPage),
    Files(Result<Vec<picker::PickerEntry>>),
    Highlighted(Vec<syntax::Chunk>),
}
