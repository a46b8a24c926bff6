//! A thread's work: every hunk that belongs to its fix, each with the reason why.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::path::RepoPath;
use super::snapshot::Version;

/// Why a hunk belongs to a thread. `docs/checking.md` has the rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Region,
    InBlock,
    SameEdit,
    Moved,
    NewName,
    /// It rests on the agent's word.
    Stated,
}

/// What the snapshots say of one attempt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Changed,
    /// It has work, but none in the region.
    ChangedElsewhere,
    WhitespaceOnly,
    Unchanged,
    Unknown,
}

/// It is kept with the report, because it depends on which other threads there were at the time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Work {
    /// Of the last attempt.
    pub outcome: Outcome,
    /// Since the comment, in the order of their paths.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileWork>,
    /// Since the thread was last sent back, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempt: Option<Vec<FileWork>>,
}

/// A part of the difference between two versions of a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileWork {
    pub path: RepoPath,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<RepoPath>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old: Option<Version>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new: Option<Version>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hunks: Vec<WorkHunk>,
    /// Set if the change that has no lines is work too: a rename, a mode, or binary content.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole: Option<Reason>,
}

/// Lines of the two versions, counted from 0.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkHunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub reason: Reason,
}

impl Reason {
    pub fn words(self) -> &'static str {
        match self {
            Self::Region => "the commented lines",
            Self::InBlock => "in the commented block",
            Self::SameEdit => "same edit",
            Self::Moved => "moved",
            Self::NewName => "same new name",
            Self::Stated => "on the agent's word",
        }
    }
}

impl Outcome {
    /// When nothing is known but whether the region changed.
    pub fn of_region(is_changed: bool) -> Self {
        if is_changed { Self::Changed } else { Self::Unchanged }
    }

    pub fn is_alarm(self) -> bool {
        matches!(self, Self::WhitespaceOnly | Self::Unchanged)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::ChangedElsewhere => "changed elsewhere",
            Self::WhitespaceOnly => "whitespace only",
            Self::Unchanged => "no change",
            Self::Unknown => "change unknown",
        }
    }
}

impl Work {
    pub fn none(outcome: Outcome) -> Self {
        Self { outcome, files: Vec::new(), attempt: None }
    }

    /// The content that the store must keep to show it.
    pub fn versions(&self) -> impl Iterator<Item = Version> {
        let files = self.files.iter().chain(self.attempt.iter().flatten());
        files.flat_map(|file| file.old.into_iter().chain(file.new))
    }
}

impl FileWork {
    pub fn old_path(&self) -> &RepoPath {
        self.renamed_from.as_ref().unwrap_or(&self.path)
    }

    pub fn goes_beyond_region(&self) -> bool {
        self.reasons().any(|reason| reason != Reason::Region)
    }

    pub fn reasons(&self) -> impl Iterator<Item = Reason> {
        self.hunks.iter().map(|hunk| hunk.reason).chain(self.whole)
    }
}
