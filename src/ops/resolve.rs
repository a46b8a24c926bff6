//! Handling, resolving and reopening.

use foldhash::HashMap;

use super::evidence::{AfterSnapshots, snapshots_for_sending_back, take_after_snapshots};
use super::message::check_message;
use super::reply::{change_threads, check_no_person_wrote};
use super::rounds::revise::read_revisions;
use super::select::threads_labelled;
use crate::analysis::{self, LocatedThread};
use crate::error::{Code, Error, Result};
use crate::model::{Acceptance, Action, Label, Stated, Status, StatusChange, Thread};
use crate::workspace::Workspace;

/// The threads as they are afterwards.
pub struct StatusUpdates {
    pub threads: Vec<LocatedThread>,
    /// The threads that got no after snapshot, and why.
    pub without_snapshot: Vec<(Label, Error)>,
    /// The checks that were waived.
    pub accepted: Vec<(Label, Acceptance)>,
}

/// What an agent reports.
#[derive(Default)]
pub struct Handling<'h> {
    pub summary: &'h str,
    /// No change was meant.
    pub declined: bool,
    pub also: &'h [Stated],
}

/// Reports the work on these threads, and takes their after snapshot as the evidence.
pub fn handle(
    workspace: &mut Workspace,
    labels: &[Label],
    handling: &Handling,
) -> Result<StatusUpdates> {
    let (summary, declined) = (check_message("summary", handling.summary)?, handling.declined);
    if declined && !handling.also.is_empty() {
        let hint = "either decline it, or name the files that you edited for it";
        return Err(Code::Usage.error("a declined thread has no work to add to", hint));
    }
    let threads = threads_labelled(workspace, labels)?;
    threads.iter().try_for_each(check_not_resolved)?;
    let unseen = read_revisions(workspace, &threads)?;
    let seen = threads.iter().filter(|thread| !unseen.contains(&thread.label));
    let afters = take_after_snapshots(workspace, &Vec::from_iter(seen), handling.also)?;
    let earlier = workspace.current()?.work_threads()?;
    let threads = change_threads(workspace, "handle", labels, |transaction, thread| {
        check_not_resolved(thread)?;
        let (summary, after) = (Some(summary.clone()), afters.of_report(thread.label, declined));
        let mut change =
            StatusChange { summary, declined, after, ..StatusChange::to(Status::Handled) };
        if unseen.contains(&thread.label) {
            let earlier = thread.handling().map(|(_, earlier)| &earlier.also[..]);
            change.also = [earlier.unwrap_or_default(), handling.also].concat();
        }
        transaction.set_status(thread, change)
    })?;
    workspace
        .current()?
        .update_work_threads(earlier, threads.iter().map(|located| &located.thread));
    Ok(StatusUpdates { threads, without_snapshot: failures(afters), accepted: Vec::new() })
}

/// Closes these threads. One that is closed already only gets the remark.
pub fn resolve(
    workspace: &mut Workspace,
    labels: &[Label],
    remark: Option<&str>,
) -> Result<StatusUpdates> {
    close(workspace, labels, remark, HashMap::default())
}

/// Waives these `checks`, where the gate or `status` makes them of a resolved thread. If any
/// thread is not resolved yet, it only resolves.
pub fn accept(
    workspace: &mut Workspace,
    labels: &[Label],
    remark: Option<&str>,
    checks: &[Acceptance],
) -> Result<StatusUpdates> {
    let (threads, mut accepted) = (threads_labelled(workspace, labels)?, HashMap::default());
    if workspace.actor().is_agent() || threads.iter().any(Thread::is_unresolved) {
        return resolve(workspace, labels, remark);
    }
    for LocatedThread { thread, regressed, .. } in analysis::locate_threads(workspace, threads)? {
        if regressed {
            accepted.insert(thread.label, Acceptance::Regression);
        } else if analysis::may_be_uncommitted(&workspace.state_of(&thread)?, &thread) {
            // Which commit will be pushed is not known here, so any fix may be the uncommitted one.
            accepted.insert(thread.label, Acceptance::UncommittedFix);
        }
    }
    accepted.retain(|_, check| checks.contains(check));
    close(workspace, labels, remark, accepted)
}

fn close(
    workspace: &mut Workspace,
    labels: &[Label],
    remark: Option<&str>,
    mut accepted: HashMap<Label, Acceptance>,
) -> Result<StatusUpdates> {
    let remark = remark.map(|remark| check_message("remark", remark)).transpose()?;
    let threads = threads_labelled(workspace, labels)?;
    threads.iter().try_for_each(|thread| check_may_resolve(workspace, thread))?;
    let unhandled =
        threads.iter().filter(|thread| thread.is_unresolved() && thread.after().is_none());
    let afters = take_after_snapshots(workspace, &Vec::from_iter(unhandled), &[])?;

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
            change.after = afters.of(thread.label);
        }
        transaction.set_status(thread, change)
    })?;
    let accepted = labels.iter().filter_map(|label| accepted.remove_entry(label)).collect();
    Ok(StatusUpdates { threads, without_snapshot: failures(afters), accepted })
}

/// Opens these threads again. Their next reports are judged on what happens from now on.
pub fn reopen(
    workspace: &mut Workspace,
    labels: &[Label],
    reply: Option<&str>,
) -> Result<Vec<LocatedThread>> {
    let reply = reply.map(|reply| check_message("reply", reply)).transpose()?;
    let now = snapshots_for_sending_back(workspace, &threads_labelled(workspace, labels)?)?;
    change_threads(workspace, "reopen", labels, |transaction, thread| {
        if let Some(body) = reply.clone() {
            transaction.act(thread, Action::Reply { body })?;
        }
        transaction.reopen(thread, now.of(thread.label))
    })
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
        afters.0.into_iter().filter_map(|(label, after)| Some((label, after.err()?))).collect();
    failed.sort_by_key(|(label, _)| *label);
    failed
}
