//! Why a push is held, and what clears each reason.

use serde::Serialize;

use crate::analysis::LocatedThread;
use crate::error::Result;
use crate::git;
use crate::model::{Id, Oid, RepoPath};
use crate::workspace::BranchState;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GateReason {
    /// It is a blocking thread of the pushed branch, or of the one that it is pushed to.
    Unresolved,
    /// It is another branch's, whose commits or text the push would send.
    Merged,
    /// It is resolved, but some of its fix is not in the pushed commit.
    UncommittedFix,
    /// The pushed commit has a hunk that it rejected.
    Rejected,
    /// An approval stands, and the pushed commit has changes that the person was not shown.
    NotReviewed,
}

#[derive(Debug, Clone)]
pub struct Blocker {
    pub located: LocatedThread,
    pub reason: GateReason,
    /// For an uncommitted fix or a rejected hunk.
    pub held: Vec<HeldFiles>,
}

/// Files that hold a push, and have the same remedy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HeldFiles {
    /// The branch on which to apply the remedy.
    pub branch: Id,
    pub files: Vec<RepoPath>,
    pub remedy: Remedy,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remedy {
    /// They are on disk as they are pushed.
    Mark,
    /// The same, on a branch that is not checked out, where nothing can be marked.
    Approve,
    /// They are otherwise on disk. These have yet to be staged.
    Commit { to_add: Vec<RepoPath> },
    /// They are otherwise in a later commit of the branch.
    PushLatest,
}

#[derive(Debug, Default)]
pub struct GateVerdict {
    pub blockers: Vec<Blocker>,
    /// How many more there are than were asked for.
    pub unlisted: usize,
    pub not_reviewed: Vec<HeldFiles>,
    /// These are mentioned, and do not block.
    pub regressed: Vec<LocatedThread>,
    /// The push includes the private store.
    pub sends_store: bool,
}

impl GateVerdict {
    pub fn passes(&self) -> bool {
        self.blockers.is_empty() && self.not_reviewed.is_empty() && !self.sends_store
    }
}

/// Sorts the files by how the `pushed` tree's version relates to the branch's own.
pub fn with_remedies(
    state: &BranchState,
    pushed: Oid,
    files: &[RepoPath],
) -> Result<Vec<HeldFiles>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let (repo, scan) = (state.repo, state.scan()?);
    let head = git::tree_of(repo, state.head.filter(|head| repo.has_object(*head)))?;
    let [pushed, head, staged, now] =
        [pushed, head, scan.staged, scan.tree].map(|tree| repo.files_at(tree, files));
    let (pushed, head, staged, now) = (pushed?, head?, staged?, now?);
    let (mut as_on_disk, mut to_commit, mut to_add, mut later) = Default::default();
    for (at, path) in files.iter().enumerate() {
        let group: &mut Vec<RepoPath> = if pushed[at] == now[at] {
            &mut as_on_disk
        } else if head[at] == now[at] {
            &mut later
        } else {
            if staged[at] != now[at] {
                Vec::push(&mut to_add, path.clone());
            }
            &mut to_commit
        };
        group.push(path.clone());
    }
    let read = if state.worktree.is_some() { Remedy::Mark } else { Remedy::Approve };
    let groups =
        [(Remedy::Commit { to_add }, to_commit), (Remedy::PushLatest, later), (read, as_on_disk)];
    let groups = groups.into_iter().filter(|(_, files)| !files.is_empty());
    Ok(groups.map(|(remedy, files)| HeldFiles { branch: state.branch.id, files, remedy }).collect())
}
