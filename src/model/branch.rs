//! What the store knows of branches. These types are the stored format: see docs/storage.md.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::bytes::is_false;
use super::ids::{Id, Label, Oid, Time};
use super::path::RepoPath;
use super::snapshot::{BasePoint, Capture, Version};
use super::thread::Thread;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BranchIndex {
    pub branches: Vec<Branch>,
    /// Branches that were there at the last write and needed no record, with the second in which
    /// their reflog says they were made. Any other branch was cut after that write.
    #[serde(default)]
    pub seen: BTreeMap<String, Option<i64>>,
}

impl BranchIndex {
    pub fn get(&self, id: Id) -> Option<&Branch> {
        self.branches.iter().find(|branch| branch.id == id)
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut Branch> {
        self.branches.iter_mut().find(|branch| branch.id == id)
    }

    /// The records of the branches that have not been deleted.
    pub fn not_gone(&self) -> impl Iterator<Item = &Branch> {
        self.branches.iter().filter(|branch| branch.gone_at.is_none())
    }

    /// The branch that has this name now.
    pub fn live(&self, name: &str) -> Option<&Branch> {
        self.not_gone().find(|branch| branch.name.as_deref() == Some(name))
    }

    /// Gives a branch the threads that these have now.
    pub fn inherit(&mut self, heir: Id, parents: &[Id], until: Label) {
        let mut inherited = Vec::new();
        for parent in parents.iter().filter_map(|id| self.get(*id)) {
            inherited.push(Inheritance { branch: parent.id, until });
            inherited.extend(parent.inherits.iter().filter(|from| from.branch != heir));
        }
        if let Some(heir) = self.get_mut(heir) {
            heir.inherits.retain(|had| {
                !inherited.iter().any(|it| it.branch == had.branch && it.until >= had.until)
            });
            heir.inherits.extend(inherited);
        }
    }

    /// Of the branches that have this thread, the one on which it was handled, or else written.
    pub fn answering(&self, thread: &Thread) -> Option<&Branch> {
        let (handled_on, home) = (thread.after().map(|it| it.branch), thread.opening().branch);
        let having = self.not_gone().filter(|branch| branch.has(thread));
        having.min_by_key(|branch| (Some(branch.id) != handled_on, branch.id != home))
    }

    /// The review of a worktree's detached HEAD.
    pub fn detached(&self, worktree: &str) -> Option<&Branch> {
        self.not_gone().find(|branch| branch.detached_in.as_deref() == Some(worktree))
    }
}

/// A branch, or a worktree's detached HEAD, under an id that outlives its name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    pub id: Id,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The name is that of a remote-tracking branch, such as `origin/bob`.
    #[serde(default, rename = "remote", skip_serializing_if = "is_false")]
    pub is_remote: bool,
    /// For a detached HEAD, its worktree's name. The main worktree's is empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detached_in: Option<String>,
    /// Whether `branch.<name>.critId` was set, so that its absence means the branch was deleted.
    #[serde(default, skip_serializing_if = "is_false")]
    pub tagged: bool,
    /// The first write after it was made.
    pub recorded_at: Time,
    /// When a write first found it deleted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gone_at: Option<Time>,
    /// Its commit at the last write.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tip: Option<Oid>,
    /// The commit it was cut from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut_at: Option<Oid>,
    /// The latest commits made on it, for the gate once its reflog is gone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub own_commits: Vec<Oid>,
    /// Its parent first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inherits: Vec<Inheritance>,
    /// Inherited threads whose text did not come along into its worktree.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub without: BTreeSet<Label>,
    /// Until it is first checked out, and `without` can be decided.
    #[serde(default, rename = "unsettled", skip_serializing_if = "is_false")]
    pub is_inheritance_pending: bool,
}

/// The threads of an ancestor branch that existed at the cut.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inheritance {
    pub branch: Id,
    /// The first label given out after the cut.
    pub until: Label,
}

impl Branch {
    pub fn new(id: Id, name: Option<String>, recorded_at: Time) -> Self {
        Self {
            id,
            name,
            is_remote: false,
            detached_in: None,
            tagged: false,
            recorded_at,
            gone_at: None,
            tip: None,
            cut_at: None,
            own_commits: Vec::new(),
            inherits: Vec::new(),
            without: BTreeSet::new(),
            is_inheritance_pending: false,
        }
    }

    /// Whether the thread belongs to this branch's review, as its own or by inheritance.
    pub fn has(&self, thread: &Thread) -> bool {
        let home = thread.opening().branch;
        home == self.id
            || (self.inherits.iter().any(|from| from.branch == home && thread.label < from.until)
                && !self.without.contains(&thread.label))
    }

    /// Whether it was cut from that branch after this time.
    pub fn inherits_since(&self, ancestor: Id, at: Time) -> bool {
        self.recorded_at > at && self.inherits.iter().any(|from| from.branch == ancestor)
    }

    /// None for a detached HEAD.
    pub fn ref_name(&self) -> Option<String> {
        let folder = if self.is_remote { "remotes" } else { "heads" };
        Some(format!("refs/{folder}/{}", self.name.as_ref()?))
    }

    /// The name, or `HEAD` when detached.
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or("HEAD")
    }
}

/// How far the person has read on one branch.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ReviewProgress {
    /// In the order of their paths.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<Mark>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review_point: Option<ReviewPoint>,
    /// HEAD as it was when the review began, on a branch that has no other base.
    #[serde(default, rename = "held_base", skip_serializing_if = "Option::is_none")]
    pub review_start: Option<BasePoint>,
    /// Untracked files past the limits that snapshots keep because they were commented on.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub always_kept: BTreeSet<RepoPath>,
}

/// A file's content as the person read it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub path: RepoPath,
    /// None for a file that had been deleted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<Version>,
    pub at: Time,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<Oid>,
    pub base: BasePoint,
    /// Set if only some hunks were read, so that `content` is not what the file had.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part_of: Option<WholeFile>,
    /// git crit wrote that content itself, so this is no sign of a review.
    #[serde(default, rename = "installed", skip_serializing_if = "is_false")]
    pub is_installed: bool,
}

/// What a file had when a part of it was marked.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct WholeFile {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<Version>,
}

impl Mark {
    /// What the store keeps for it, beside its base.
    pub fn versions(&self) -> impl Iterator<Item = Version> + use<> {
        self.content.into_iter().chain(self.part_of.and_then(|whole| whole.content))
    }
}

/// The snapshot that unmarked files are compared with.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ReviewPoint {
    pub cause: ReviewPointCause,
    pub at: Time,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<Oid>,
    pub capture: Capture,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewPointCause {
    FirstComment,
    MarkAll,
    Submit,
}
