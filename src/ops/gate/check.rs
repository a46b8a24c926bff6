//! Decides whether a push may go ahead.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::merged::{Outgoing, new_commits, sends_commits_of, threads_sent_along};
use super::push::Push;
use crate::analysis::{self, LocatedThread};
use crate::error::Result;
use crate::git;
use crate::model::{Id, Label, RepoPath, Status, Thread};
use crate::store::{damaged, names_the_store};
use crate::workspace::{BranchState, GatePolicy, Workspace, branch_named};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GateReason {
    /// It is a blocking thread of the pushed branch.
    Unresolved,
    /// It is another branch's, whose commits or text the push would send.
    Merged,
    /// It is resolved, but its fix is only in the working tree.
    UncommittedFix,
}

#[derive(Debug, Clone)]
pub struct Blocker {
    pub located: LocatedThread,
    pub reason: GateReason,
    /// For an uncommitted fix, what to commit.
    pub files: Vec<RepoPath>,
}

#[derive(Debug, Default)]
pub struct GateVerdict {
    pub blockers: Vec<Blocker>,
    /// How many more there are than were asked for.
    pub unlisted: usize,
    /// These are mentioned, and do not block.
    pub regressed: Vec<LocatedThread>,
    /// The push includes the private store.
    pub sends_store: bool,
}

impl GateVerdict {
    pub fn passes(&self) -> bool {
        self.blockers.is_empty() && !self.sends_store
    }
}

pub fn blocks_a_push(workspace: &Workspace, thread: &Thread) -> bool {
    thread.is_blocking()
        && (workspace.settings().gate == GatePolicy::Unresolved || thread.status() == Status::Open)
}

/// Checks the current branch, as if it were pushed to its upstream.
pub fn gate_branch(workspace: &Workspace, most_listed: usize) -> Result<GateVerdict> {
    let upstream =
        workspace.branch().name.as_ref().and_then(|name| workspace.repo.upstream_of(name));
    let remote = upstream.map(|name| workspace.repo.find_ref(&name)).transpose()?.flatten();
    let (branch, commit) = (Some(workspace.branch().id), workspace.current()?.head);
    check_outgoing(workspace, &[Outgoing { branch, commit, remote }], None, most_listed)
}

/// Checks what is being pushed, whatever is checked out.
pub fn gate_pushes(
    workspace: &mut Workspace,
    remote_name: &str,
    pushes: &[Push],
    most_listed: usize,
) -> Result<GateVerdict> {
    let (mut outgoing, mut sends_store) = (Vec::new(), false);
    for push in pushes {
        let Some(local) = push.local else { continue };
        sends_store |= names_the_store(git::name_in_revision(&push.local_ref))
            || names_the_store(&push.remote_ref)
            || Some(local) == workspace.store().root();
        let Some(commit) = git::peel_to_commit(&workspace.repo, local)? else { continue };
        let remote = push.remote.map(|remote| git::peel_to_commit(&workspace.repo, remote));
        let remote = remote.transpose()?.flatten();
        let mut pushed = Outgoing { branch: None, commit: Some(commit), remote };
        let name = git::name_in_revision(&push.local_ref);
        if workspace.repo.branch_tip(name)?.is_some() {
            pushed.branch = Some(branch_named(workspace, name)?);
        } else if let Some(head) = workspace.head.commit
            && git::is_ancestor(&workspace.repo, commit, head)?
        {
            // A tag or remote-tracking ref on commits that are out already publishes no work.
            let publishes = !push.local_ref.starts_with("refs/")
                || !new_commits(workspace, &pushed, Some(remote_name))?.commits.is_empty();
            if publishes {
                pushed.branch = Some(workspace.branch().id);
            }
        }
        outgoing.push(pushed);
    }
    let verdict = check_outgoing(workspace, &outgoing, Some(remote_name), most_listed)?;
    Ok(GateVerdict { sends_store, ..verdict })
}

fn check_outgoing(
    workspace: &Workspace,
    outgoing: &[Outgoing],
    remote_name: Option<&str>,
    most_listed: usize,
) -> Result<GateVerdict> {
    if outgoing.is_empty() {
        return Ok(GateVerdict::default());
    }
    let stored = workspace.store().threads(&workspace.repo, |thread| {
        blocks_a_push(workspace, thread) || thread.is_resolved_with_a_fix()
    })?;
    if stored.unreadable > 0 {
        return Err(damaged(format_args!(
            "{} of its records cannot be read, and any might be a blocking thread",
            stored.unreadable
        )));
    }
    let (blocking, fixed): (Vec<Thread>, Vec<Thread>) =
        stored.threads.into_iter().partition(Thread::is_unresolved);
    let mut reasons: BTreeMap<Label, (GateReason, Vec<RepoPath>)> = BTreeMap::new();
    let mut pushed_branches = Vec::new();
    for pushed in outgoing {
        let state = pushed.branch.map(|id| workspace.state(id)).transpose()?;
        let is_own =
            |thread: &&Thread| state.as_ref().is_some_and(|state| state.branch.has(thread));
        let (own, foreign): (Vec<&Thread>, Vec<&Thread>) = blocking.iter().partition(is_own);
        for thread in own {
            reasons.insert(thread.label, (GateReason::Unresolved, Vec::new()));
        }
        let mut branches_with_fixes: Vec<BranchState> = state.iter().cloned().collect();
        let fixed_on = fixed.iter().filter_map(|thread| Some(thread.after()?.branch));
        let other_branches: BTreeSet<Id> =
            fixed_on.filter(|id| Some(*id) != pushed.branch).collect();
        if !foreign.is_empty() || !other_branches.is_empty() {
            let new_commits = new_commits(workspace, pushed, remote_name)?;
            for thread in threads_sent_along(workspace, &new_commits, &foreign)? {
                reasons.entry(thread.label).or_insert((GateReason::Merged, Vec::new()));
            }
            // A merged branch may have left its fix uncommitted in a worktree of its own.
            for id in other_branches {
                let other = workspace.state(id)?;
                if other.worktree.is_some() && sends_commits_of(&new_commits, &other)? {
                    branches_with_fixes.push(other);
                }
            }
        }
        for state in branches_with_fixes {
            let tree = git::tree_of(&workspace.repo, pushed.commit)?;
            let is_suspect = |thread: &&Thread| {
                state.branch.has(thread) && analysis::may_be_uncommitted(&state, thread)
            };
            let suspects: Vec<&Thread> = fixed.iter().filter(is_suspect).collect();
            let uncommitted = analysis::map_threads(&state, &suspects, |thread, path| {
                analysis::uncommitted_fix(&state, thread, path, tree)
            })?;
            for (thread, files) in suspects.iter().zip(uncommitted) {
                if !files.is_empty() {
                    reasons.insert(thread.label, (GateReason::UncommittedFix, files));
                }
            }
        }
        pushed_branches.extend(state);
    }
    // One is always listed, since a verdict with no blocker passes.
    let first_unlisted = reasons.keys().nth(most_listed.max(1)).copied();
    let unlisted = first_unlisted.map_or(0, |label| reasons.split_off(&label).len());
    let mut mentioned = Vec::new();
    for thread in blocking.into_iter().chain(fixed) {
        let is_pushed = pushed_branches.iter().any(|state| state.branch.has(&thread));
        if reasons.contains_key(&thread.label)
            || (is_pushed && analysis::may_have_regressed(workspace, &thread)?)
        {
            mentioned.push(thread);
        }
    }
    let mut verdict = GateVerdict { unlisted, ..GateVerdict::default() };
    for located in analysis::locate_threads(workspace, mentioned)? {
        match reasons.remove(&located.thread.label) {
            Some((reason, files)) => verdict.blockers.push(Blocker { located, reason, files }),
            None if located.regressed => verdict.regressed.push(located),
            None => {}
        }
    }
    Ok(verdict)
}
