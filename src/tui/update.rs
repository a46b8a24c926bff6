//! What reaches the thread that answers keys.

use std::sync::Arc;

use ratatui::crossterm::event::Event;

use super::{picker, syntax};
use crate::agent::RunningAgent;
use crate::document::Document;
use crate::error::{Error, Result};
use crate::model::Label;
use crate::ops::{SavedDraft, ThreadReport};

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
    ThreadReport(Label, Box<Result<ThreadReport>>),
    Files(Result<Vec<picker::PickerEntry>>),
    Highlighted(Vec<syntax::Chunk>),
}
