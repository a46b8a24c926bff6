//! What is left of a thread after `gc`: enough to know it again, so that no import brings it back.

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::model::{Id, Label, Thread, Time};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dropped {
    pub label: Label,
    pub id: Id,
    /// The branch that it was written on.
    pub branch: Id,
    /// The `origin` of each of its events that had one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub origins: Vec<String>,
    /// The time of its last event. A later one was never dropped. Format 1 did not note it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub updated_at: Option<Time>,
}

impl Dropped {
    pub(super) fn of(thread: &Thread) -> Self {
        Self {
            label: thread.label,
            id: thread.id(),
            branch: thread.opening().branch,
            origins: thread.events().iter().filter_map(|event| event.origin.clone()).collect(),
            updated_at: Some(thread.updated_at()),
        }
    }

    pub(super) fn parse(lines: &[u8]) -> Vec<Self> {
        lines.lines().filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }
}
