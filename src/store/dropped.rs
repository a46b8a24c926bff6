//! What is left of a thread after `gc`: enough to know it again, so that no import brings it back.

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::inventory::Inventory;
use super::layout;
use super::read::Store;
use super::write::{Changes, json_file};
use crate::error::Result;
use crate::git::Repo;
use crate::model::{Id, Label, Thread};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dropped {
    pub label: Label,
    pub id: Id,
    /// The branch that it was written on.
    pub branch: Id,
    /// The `origin` of each of its events that had one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub origins: Vec<String>,
}

impl Store {
    /// The threads that `gc` has dropped.
    pub fn dropped(&self, repo: &Repo) -> Result<Vec<Dropped>> {
        Ok(parse(&self.file(repo, &layout::DROPPED.into())?.unwrap_or_default()))
    }
}

impl Inventory {
    pub fn dropped(&self) -> Vec<Dropped> {
        self.files.get(&layout::DROPPED.into()).map(|lines| parse(lines)).unwrap_or_default()
    }
}

fn parse(lines: &[u8]) -> Vec<Dropped> {
    lines.lines().filter_map(|line| serde_json::from_slice(line).ok()).collect()
}

impl Changes {
    pub fn note_dropped(&mut self, thread: &Thread) {
        let dropped = Dropped {
            label: thread.label,
            id: thread.id(),
            branch: thread.opening().branch,
            origins: thread.events().iter().filter_map(|event| event.origin.clone()).collect(),
        };
        self.append_lines(layout::DROPPED.into(), json_file(&dropped));
    }
}
