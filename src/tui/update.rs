//! What reaches the thread that answers keys.

use std::sync::Arc;

use ratatui::crossterm::event::Event;

use super::page::CardPage;
use super::{picker, syntax};
use crate::agent::RunningAgent;
use crate::document::Document;
use crate::error::{Error, Result};
use crate::ops::SavedDraft;

pub enum Update {
    Input(Vec<Event>),
    Signal(i32),
    /// With how many requests the worker had had by then.
    Loaded {
        document: Result<Arc<Document>>,
        requests: u64,
    },
    /// How something went, for the status line.
    Outcome(Result<String>),
    NotPosted(Box<SavedDraft>, Error),
    Prompt(String, usize),
    AgentStarted(Box<Result<(RunningAgent, usize)>>),
    AgentEnded(Result<String>),
    /// With the number of the request that it answers.
    Page(u64, CardPage),
    Files(Result<Vec<picker::PickerEntry>>),
    Highlighted(Vec<syntax::Chunk>),
}
