//! Decides whether a push may go ahead.

use std::collections::BTreeMap;

use super::approvals::not_reviewed;
use super::merged::SentWork;
use super::outgoing::Outgoing;
use super::push::Push;
use super::rejected::rejected_in_push;
use super::verdict::{Blocker, GateReason, GateVerdict, HeldFiles, with_remedies};
use crate::analysis;
use crate::error::Result;
use crate::git;
use crate::model::{Id, Label, Status, Thread};
use crate::store::{damaged, names_the_store};
use crate::workspace::{GatePolicy, Workspace};

type Reasons = BTreeMap<Label, (GateReason, Vec<HeldFiles>)>;

pub fn blocks_a_push(policy: GatePolicy, thread: &Thread) -> bool {
    thread.is_blocking()
        && !thread.is_on_document()
        && (policy == GatePolicy::Unresolved || thread.status() == Status::Open)
}

/// Checks the current branch, as if it were pushed to its upstream.
pub fn gate_branch(workspace: &Workspace, most_listed: usize) -> Result<GateVerdict> {
    check_outgoing(workspace, &[Outgoing::current(workspace)?], most_listed)
}

/// Checks what is being pushed, whatever is checked out.
pub fn gate_pushes(
    workspace: &mut Workspace,
    remote_name: &str,
    pushes: &[Push],
    most_listed: usize,
) -> Result<GateVerdict> {
    let (mut outgoing, mut sends_store) = (Vec::new(), false);
    for push in pushes.iter().filter(|push| push.local.is_some()) {
        sends_store |= [&push.local_ref, &push.remote_ref].iter().any(|name| names_the_store(name))
            || push.local == workspace.store().root();
        outgoing.extend(Outgoing::of(workspace, remote_name, push)?);
    }
    Ok(GateVerdict { sends_store, ..check_outgoing(workspace, &outgoing, most_listed)? })
}

fn check_outgoing(
    workspace: &Workspace,
    outgoing: &[Outgoing],
    most_listed: usize,
) -> Result<GateVerdict> {
    let mut verdict = GateVerdict::default();
    if outgoing.is_empty() || workspace.store().root().is_none() {
        return Ok(verdict);
    }
    let policy = workspace.current()?.gate_policy()?;
    let is_rejection = |thread: &Thread| analysis::standing_rejection(thread).is_some();
    let stored = workspace.store().threads(&workspace.repo, |thread| {
        blocks_a_push(policy, thread) || thread.is_resolved_with_a_fix() || is_rejection(thread)
    })?;
    if stored.unreadable > 0 {
        return Err(damaged(format_args!(
            "{} of its records cannot be read, and any might be a blocking thread",
            stored.unreadable
        )));
    }
    let (rejections, others): (Vec<Thread>, Vec<Thread>) =
        stored.threads.into_iter().partition(is_rejection);
    let (blocking, fixed): (Vec<Thread>, Vec<Thread>) =
        others.into_iter().partition(Thread::is_unresolved);

    let mut reasons = Reasons::new();
    for pushed in outgoing {
        let (below, sent) = (pushed.stack_below(workspace)?, SentWork::new(workspace, *pushed));
        add_blocking_threads(workspace, (pushed, &below), &sent, &blocking, &mut reasons)?;
        add_uncommitted_fixes(workspace, (pushed, &below), &sent, &fixed, &mut reasons)?;
        for (label, held) in rejected_in_push(workspace, (pushed, &below), &sent, &rejections)? {
            reasons.insert(label, (GateReason::Rejected, held));
        }
        verdict.not_reviewed.extend(not_reviewed(workspace, pushed, &sent)?);
        for parent in &below {
            verdict.not_reviewed.extend(not_reviewed(
                workspace,
                parent,
                &SentWork::new(workspace, *parent),
            )?);
        }
    }
    verdict.not_reviewed.dedup();

    // One is always listed, since a verdict with no blocker passes.
    let first_unlisted = reasons.keys().nth(most_listed.max(1)).copied();
    verdict.unlisted = first_unlisted.map_or(0, |label| reasons.split_off(&label).len());
    let mut mentioned = Vec::new();
    for thread in blocking.into_iter().chain(fixed).chain(rejections) {
        if reasons.contains_key(&thread.label)
            || (is_on_any(workspace, outgoing.iter().filter_map(|it| it.branch), &thread)
                && analysis::may_have_regressed(workspace, &thread)?)
        {
            mentioned.push(thread);
        }
    }
    for located in analysis::locate_threads(workspace, mentioned)? {
        match reasons.remove(&located.thread.label) {
            Some((reason, held)) => verdict.blockers.push(Blocker { located, reason, held }),
            None if located.regressed => verdict.regressed.push(located),
            None => {}
        }
    }
    Ok(verdict)
}

fn is_on_any(
    workspace: &Workspace,
    branches: impl IntoIterator<Item = Id>,
    thread: &Thread,
) -> bool {
    branches.into_iter().any(|id| workspace.branch_by_id(id).is_some_and(|it| it.has(thread)))
}

fn add_blocking_threads(
    workspace: &Workspace,
    (pushed, below): (&Outgoing, &[Outgoing]),
    sent: &SentWork,
    blocking: &[Thread],
    reasons: &mut Reasons,
) -> Result<()> {
    let (mut merged, mut foreign) = (Vec::new(), Vec::new());
    for thread in blocking {
        if is_on_any(workspace, pushed.branch.into_iter().chain(pushed.destination), thread) {
            reasons.insert(thread.label, (GateReason::Unresolved, Vec::new()));
        } else if is_on_any(workspace, below.iter().filter_map(|it| it.branch), thread) {
            merged.push(thread);
        } else {
            foreign.push(thread);
        }
    }
    for thread in merged.into_iter().chain(sent.threads_sent_along(&foreign)?) {
        reasons.entry(thread.label).or_insert((GateReason::Merged, Vec::new()));
    }
    Ok(())
}

fn add_uncommitted_fixes(
    workspace: &Workspace,
    (pushed, below): (&Outgoing, &[Outgoing]),
    sent: &SentWork,
    fixed: &[Thread],
    reasons: &mut Reasons,
) -> Result<()> {
    // A merged branch may have left its fix behind: uncommitted, or in a commit that was not merged.
    let is_there =
        |id: &Id| workspace.branch_by_id(*id).is_some_and(|branch| branch.gone_at.is_none());
    let fixed_on = fixed.iter().filter_map(|thread| Some(thread.after()?.branch)).filter(is_there);
    let tree = git::tree_of(&workspace.repo, pushed.commit)?;
    for id in sent.branches_among(below, fixed_on)? {
        let state = workspace.state(id)?;
        let is_suspect = |thread: &&Thread| {
            state.branch.has(thread) && analysis::may_be_uncommitted(&state, thread)
        };
        let suspects: Vec<&Thread> = fixed.iter().filter(is_suspect).collect();
        for (thread, files) in
            suspects.iter().zip(analysis::uncommitted_fixes(&state, &suspects, tree)?)
        {
            let held = with_remedies(&state, tree, &files)?;
            if !held.is_empty() {
                reasons.insert(thread.label, (GateReason::UncommittedFix, held));
            }
        }
    }
    Ok(())
}
