//! The events that a thread is made of. These types are the stored format: see docs/storage.md.

use std::ops::Range;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::author::Author;
use super::bytes::{Bytes, is_false};
use super::commit::CommitAnchor;
use super::ids::{Id, Oid, Time};
use super::path::RepoPath;
use super::rejected::Rejected;
use super::snapshot::Capture;
use super::work::Work;

/// One thing that someone did to a thread. Once written it never changes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub id: Id,
    /// The id of the thread's opening event.
    pub thread: Id,
    pub at: Time,
    pub author: Author,
    /// The commit that was checked out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<Oid>,
    /// What an imported item was called where it came from, so that it is never added twice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    #[serde(rename = "kind")]
    pub action: Action,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Open(Box<Opening>),
    Reply {
        body: String,
    },
    Status(Box<StatusChange>),
    Edit {
        comment: Id,
        body: String,
    },
    /// Deleting the opening comment deletes the thread.
    Delete {
        comment: Id,
    },
    Restore {
        comment: Id,
    },
}

impl Action {
    /// The kinds that this version understands, as they are stored.
    pub const KINDS: [&str; 6] = ["open", "reply", "status", "edit", "delete", "restore"];
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    pub branch: Id,
    pub intent: Intent,
    pub body: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
    /// None for a thread on the whole review, or on a commit's message.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<RepoPath>,
    #[serde(default, skip_serializing_if = "Side::is_new")]
    pub side: Side,
    /// On the old side of a renamed file, its path there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_path: Option<RepoPath>,
    /// None for a thread on a whole file or the whole review.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Anchor>,
    /// The blob in which the anchor's lines are counted, when that is not `before.file`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counted_in: Option<Oid>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pinned: Option<Pinned>,
    /// The commit that it was written on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<CommitAnchor>,
    #[serde(default, skip_serializing_if = "Follows::is_working_tree")]
    pub follows: Follows,
    /// For a note that `reject` wrote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rejected: Option<Rejected>,
    pub before: Capture,
}

/// What a thread's snapshots are of, and so where its fix is looked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Follows {
    #[default]
    WorkingTree,
    /// The new side of the round that it is pinned to, which is not the working tree's work.
    Source,
    /// The same, for a document. Such a thread is no part of the review of the code.
    Document,
}

impl Follows {
    pub fn is_working_tree(&self) -> bool {
        *self == Self::WorkingTree
    }
}

/// Ties a thread to one side of a comparison that does not end at the working tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pinned {
    /// The side as it was when the thread was written.
    pub tree: Oid,
    /// The round whose refreshed side takes that tree's place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub round: Option<Id>,
}

/// The selected lines, and what it takes to find them again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor {
    /// The first and last line, counted from 1.
    pub start: usize,
    pub end: usize,
    /// Shared, since any number of threads may be on one very long line.
    pub text: Arc<Bytes>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub twins: Option<Twins>,
}

impl Anchor {
    /// The lines, counted from 0.
    pub fn range(&self) -> Range<usize> {
        self.start.saturating_sub(1)..self.end
    }
}

/// How many lines of context make a selection with twins unique. A file's edge counts as one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Twins {
    pub above: usize,
    pub below: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StatusChange {
    pub to: Status,
    /// The status events that its author had seen. Two that do not name each other were concurrent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supersedes: Vec<Id>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub declined: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<After>,
    /// On reopening: the working tree from which the next attempt starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sent_back: Option<After>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepts: Option<Acceptance>,
    /// The files that `apply` or `revert` rewrote for this thread.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaced: Vec<Replaced>,
    /// It takes back the revert that it supersedes, so what stood before that is in force again.
    #[serde(default, skip_serializing_if = "is_false")]
    pub undoes_revert: bool,
    /// What a report named, if its snapshot has to wait for the source's next revision.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Stated>,
}

/// A file, folder or some lines that an agent names as part of a thread's work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stated {
    pub path: RepoPath,
    /// Counted from 0, in the file as it is at the report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<Range<usize>>,
}

/// A file as it was before git crit rewrote it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replaced {
    pub path: RepoPath,
    /// None if there was no file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blob: Option<Oid>,
}

impl StatusChange {
    pub fn to(status: Status) -> Self {
        Self {
            to: status,
            supersedes: Vec::new(),
            summary: None,
            declined: false,
            after: None,
            sent_back: None,
            accepts: None,
            replaced: Vec::new(),
            undoes_revert: false,
            also: Vec::new(),
        }
    }
}

/// The working tree when a thread was handled or resolved.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct After {
    /// The branch whose working tree it was.
    pub branch: Id,
    pub capture: Capture,
    /// Where the thread's file was by then, if it had been renamed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<RepoPath>,
    /// Whether the thread's region had changed, so that a list need not work it out again.
    pub changed: bool,
    /// Format 1 allows a report without it, whose work is then found on reading.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<Work>,
    /// What the thread's commit had become, if it was still there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<CommitAnchor>,
}

/// What a person waved through by resolving a resolved thread again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Acceptance {
    UncommittedFix,
    Regression,
}

/// Ordered from most to least open.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Open,
    Handled,
    Resolved,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Handled => "handled",
            Self::Resolved => "resolved",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    #[default]
    Change,
    Question,
    Note,
}

impl Intent {
    pub fn name(self) -> &'static str {
        match self {
            Self::Change => "change",
            Self::Question => "question",
            Self::Note => "note",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    #[default]
    New,
    Old,
}

impl Side {
    fn is_new(&self) -> bool {
        *self == Self::New
    }
}
