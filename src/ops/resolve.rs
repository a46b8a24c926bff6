//! Handling, resolving and reopening.

use foldhash::HashMap;
use rayon::prelude::*;

use super::message::check_message;
use super::reply::{change_threads, check_no_person_wrote};
use super::select::threads_labelled;
use crate::analysis::{self, LocatedThread};
use crate::error::{Code, Error, Result};
use crate::git;
use crate::model::{Acceptance, Action, After, Capture, Label, Mode, Status, StatusChange, Thread};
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
        let after = afters[&thread.label].clone().ok();
        transaction.set_status(
            thread,
            StatusChange {
                summary: Some(summary.clone()),
                declined,
                after,
                ..StatusChange::to(Status::Handled)
            },
        )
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
    let afters = take_after_snapshots(
        workspace,
        &unresolved.iter().filter(|thread| thread.after().is_none()).collect::<Vec<_>>(),
    )?;
    let mut accepted = HashMap::default();
    for located in analysis::locate_threads(workspace, resolved)? {
        accepted.extend(
            analysis::to_accept(workspace, &located)?.map(|what| (located.thread.label, what)),
        );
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
        let after = afters
            .get(&thread.label)
            .filter(|_| thread.after().is_none())
            .and_then(|after| after.clone().ok());
        transaction.set_status(
            thread,
            StatusChange { after, accepts, ..StatusChange::to(Status::Resolved) },
        )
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
    let afters = analysis::in_groups(
        threads,
        |thread| workspace.branch_for(thread),
        |id, group| {
            Ok(match after_snapshots_in(&workspace.state(id)?, group) {
                Ok(afters) => afters.into_iter().map(Ok).collect(),
                Err(cause) => vec![Err(cause); group.len()],
            })
        },
    )?;
    Ok(threads.iter().map(|thread| thread.label).zip(afters).collect())
}

fn after_snapshots_in(state: &BranchState, threads: &[&Thread]) -> Result<Vec<After>> {
    let worktree = state.require_worktree()?;
    let paths = analysis::paths_now(state, threads)?;
    let (mut versions, mut as_read) = (HashMap::default(), Vec::new());
    for path in paths.iter().flatten() {
        if versions.contains_key(path) {
            continue;
        }
        let file = state.file_now(path)?;
        versions.insert(
            path,
            file.as_ref().map(|file| git::version_in_memory(state.repo, file)).transpose()?,
        );
        let is_on_disk = git::is_on_disk(worktree, path);
        as_read.extend(
            file.filter(|file| is_on_disk && file.text.is_some() && file.mode != Mode::Submodule)
                .map(|file| (path.clone(), file)),
        );
    }
    let (capture, _) = state.capture(&as_read)?;
    let after = |(thread, path): (&&Thread, &Option<_>)| {
        Ok(After {
            branch: state.branch.id,
            capture: Capture { file: path.as_ref().and_then(|path| versions[path]), ..capture },
            moved_to: path.clone().filter(|_| *path != thread.opening().path),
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
