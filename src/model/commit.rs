//! Commits, and what a thread remembers of the one that it is on.

use serde::{Deserialize, Serialize};

use super::ids::Oid;
use super::path::RepoPath;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    pub id: Oid,
    pub tree: Oid,
    /// The first parent first.
    pub parents: Vec<Oid>,
    pub author: String,
    /// The author's address and time, which a rebase or an amend leaves as they are.
    pub authorship: String,
    pub message: String,
}

impl Commit {
    pub fn subject(&self) -> String {
        subject_of(&self.message)
    }

    pub fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }
}

/// The first paragraph on one line, as git has it.
pub fn subject_of(message: &str) -> String {
    let lines = message.lines().map(str::trim_end).skip_while(|line| line.is_empty());
    Vec::from_iter(lines.take_while(|line| !line.is_empty())).join(" ")
}

/// A commit, and what it takes to find it again once it has been rewritten.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommitAnchor {
    pub id: Oid,
    pub authorship: String,
    /// As it would be after an autosquash.
    pub message: String,
    /// The first few files that it changes.
    pub paths: Vec<RepoPath>,
    /// A hash of the lines that it adds and removes. None if it changes nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patch: Option<Oid>,
    /// How like it the likest other commit was. Its successor must be more so.
    pub rival: u8,
}
