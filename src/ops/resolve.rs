//! Handling, resolving and reopening.

use foldhash::HashMap;
use rayon::prelude::*;

use super::comment::place::is_text_on_disk;
use super::message::check_message;
use super::reply::{change_threads, check_no_person_wrote};
use super::select::threads_labelled;
use crate::analysis::{self, LocatedThread};
use crate::error::{Code, Error, Result};
use crate::model::{Acceptance, Action, After, Capture, Label, Status, StatusChange, Thread};
use crate::workspace::{BranchState, Workspace};

/// The threads as they are afterwards.
pub struct StatusUpdates {
    pub threads: Vec<LocatedThread>,
    /// The threads that got no after snapshot, and why.
    pub without_snapshot: Vec<(Label, Error)>,
    /// What resolving a resolved thread again waved through.
    pub accepted: Vec<(Label, Acceptance)>,
}

/// An after snapshot for each thread, or the reason why there is none.
pub type AfterSnapshots = HashMap<Label, Result<After>>;

/// Reports the work on these threads, and takes their after snapshot as the evidence.
pub fn handle(
    workspace: &mut Workspace,
    labels: &[Label],
    summary: &str,
    declined: bool,
) -> Result<StatusUpdates> {
    let summary = check_message("summary", summary)?;
    let threads = threads_labelled(workspace, labels)?;
    threads.iter().try_for_each(check_not_resolved)?;
    let afters = take_after_snapshots(workspace, &threads.iter().collect::<Vec<_>>())?;
    let threads = change_threads(workspace, "handle", labels, |transaction, thread| {
        check_not_resolved(thread)?;
        let (summary, after) = (Some(summary.clone()), afters[&thread.label].clone().ok());
        let change = StatusChange { summary, declined, after, ..StatusChange::to(Status::Handled) };
        transaction.set_status(thread, change)
    })?;
    Ok(StatusUpdates { threads, without_snapshot: failures(afters), accepted: Vec::new() })
}

/// Closes these threads. Resolving a resolved one accepts what the gate or `status` says of it.
pub fn resolve(
    workspace: &mut Workspace,
    labels: &[Label],
    remark: Option<&str>,
) -> Result<StatusUpdates> {
    let remark = remark.map(|remark| check_message("remark", remark)).transpose()?;
    let threads = threads_labelled(workspace, labels)?;
    threads.iter().try_for_each(|thread| check_may_resolve(workspace, thread))?;
    let (unresolved, resolved): (Vec<Thread>, Vec<Thread>) =
        threads.into_iter().partition(Thread::is_unresolved);
    let unhandled = unresolved.iter().filter(|thread| thread.after().is_none());
    let afters = take_after_snapshots(workspace, &Vec::from_iter(unhandled))?;
    let mut accepted = HashMap::default();
    for LocatedThread { thread, regressed, .. } in analysis::locate_threads(workspace, resolved)? {
        if regressed {
            accepted.insert(thread.label, Acceptance::Regression);
        } else if analysis::may_be_uncommitted(&workspace.state_of(&thread)?, &thread) {
            // Which commit will be pushed is not known here, so any fix may be the uncommitted one.
            accepted.insert(thread.label, Acceptance::UncommittedFix);
        }
    }
    let threads = change_threads(workspace, "resolve", labels, |transaction, thread| {
        check_may_resolve(transaction.workspace, thread)?;
        if let Some(body) = remark.clone() {
            transaction.act(thread, Action::Reply { body })?;
        }
        let accepts = accepted.get(&thread.label).copied();
        if !thread.is_unresolved() && accepts.is_none() {
            return Ok(());
        }
        let mut change = StatusChange { accepts, ..StatusChange::to(Status::Resolved) };
        if thread.after().is_none() {
            change.after = afters.get(&thread.label).and_then(|after| after.clone().ok());
        }
        transaction.set_status(thread, change)
    })?;
    let accepted = labels.iter().filter_map(|label| accepted.remove_entry(label)).collect();
    Ok(StatusUpdates { threads, without_snapshot: failures(afters), accepted })
}

/// Opens these threads again, dropping their after snapshots and summaries.
pub fn reopen(
    workspace: &mut Workspace,
    labels: &[Label],
    reply: Option<&str>,
) -> Result<Vec<LocatedThread>> {
    let reply = reply.map(|reply| check_message("reply", reply)).transpose()?;
    change_threads(workspace, "reopen", labels, |transaction, thread| {
        if let Some(body) = reply.clone() {
            transaction.act(thread, Action::Reply { body })?;
        }
        transaction.reopen(thread)
    })
}

/// One snapshot in each worktree that has some of these threads.
pub fn take_after_snapshots(workspace: &Workspace, threads: &[&Thread]) -> Result<AfterSnapshots> {
    let afters = analysis::by_branch(workspace, threads, |state, group| {
        Ok(match after_snapshots_in(state, group) {
            Ok(afters) => afters.into_iter().map(Ok).collect(),
            Err(cause) => vec![Err(cause); group.len()],
        })
    })?;
    Ok(threads.iter().map(|thread| thread.label).zip(afters).collect())
}

fn after_snapshots_in(state: &BranchState, threads: &[&Thread]) -> Result<Vec<After>> {
    state.require_worktree()?;
    let paths = analysis::paths_now(state, threads)?;
    let (mut versions, mut as_read) = (HashMap::default(), Vec::new());
    for path in paths.iter().flatten() {
        if versions.contains_key(path) {
            continue;
        }
        let file = state.file_now(path)?;
        versions.insert(path, state.workspace.version_of(file.as_ref())?);
        if let Some(file) = file
            && is_text_on_disk(state, path, &file)
        {
            as_read.push((path.clone(), file));
        }
    }
    let (capture, _) = state.capture(&as_read)?;
    let after = |(thread, path): (&&Thread, &Option<_>)| {
        Ok(After {
            branch: state.branch.id,
            capture: Capture { file: path.as_ref().and_then(|path| versions[path]), ..capture },
            moved_to: if *path == thread.opening().path { None } else { path.clone() },
            changed: analysis::is_changed_now(state, thread, path.as_ref())?,
        })
    };
    threads.par_iter().zip(&paths).map(after).collect()
}

/// The one rule for what an agent may resolve: what only agents wrote in, or with
/// `crit.agentsMayResolve` anything.
fn check_may_resolve(workspace: &Workspace, thread: &Thread) -> Result<()> {
    if workspace.settings().agents_may_resolve {
        return Ok(());
    }
    check_no_person_wrote(workspace, thread, "resolve")
}

fn check_not_resolved(thread: &Thread) -> Result<()> {
    if thread.is_unresolved() {
        return Ok(());
    }
    let label = thread.label;
    Err(Code::Conflict.error(
        format!("{label} is already resolved"),
        format!("add to it with `git crit reply {label}`, or first run `git crit reopen {label}`"),
    ))
}

fn failures(afters: AfterSnapshots) -> Vec<(Label, Error)> {
    let mut failed: Vec<_> =
        afters.into_iter().filter_map(|(label, after)| Some((label, after.err()?))).collect();
    failed.sort_by_key(|(label, _)| *label);
    failed
}
