//! What to do next. Each front end says it in its own terms: a command, a key or a tool.

use serde::Serialize;

use crate::analysis::{LocatedThread, ReviewState};
use crate::error::Result;
use crate::model::{Label, Round, Rounds, Verdict};
use crate::ops::{self, Feedback, StatusReport, Submitted, ThreadSummary};
use crate::workspace::Workspace;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NextStep {
    Handle(Label),
    /// The verdict leaves threads to work on, starting with this one.
    HandleAndRequest {
        first: Label,
        was_approved: bool,
    },
    RequestAgain,
    /// The approval does not cover what has changed since.
    RequestAfterOvertaking,
    /// A document is approved, which is no approval of code.
    RequestForCode,
    WaitAgain,
    ReadChange,
    ReadWhatIsNew,
    ReadRound(u32),
    CheckWork(Label),
    CheckRegression(Label),
    /// Only these handled threads stand in the way of an approval.
    ResolveToApprove(Vec<Label>),
    Send,
    /// A verdict has been given, and no agent was waiting for it.
    StartAgent,
    /// None for the round that was requested last.
    Submit(Option<u32>),
    /// About this many snapshots are slowing `git fetch`.
    Gc(usize),
}

pub fn steps_after_status(
    workspace: &Workspace,
    status: &StatusReport,
    summary: &ThreadSummary,
    rounds: &Rounds,
) -> Result<Vec<NextStep>> {
    let waiting = first_waiting(&status.listing.threads);
    if workspace.actor().is_agent() {
        return Ok(Vec::from_iter(waiting.map(NextStep::Handle)));
    }
    let has = |state: ReviewState| status.files.iter().any(|file| file.review == state);
    let open = rounds.open().last();
    let mut steps = Vec::new();
    if let Some(round) = open.filter(|round| round.old.is_some()) {
        steps.push(NextStep::ReadRound(round.number));
    } else if let Some(&label) = summary.regressed.first() {
        steps.push(NextStep::CheckRegression(label));
    } else if let Some(&label) = summary.handled.first() {
        steps.push(NextStep::CheckWork(label));
    } else if summary.hunks.unclaimed_hunks > 0
        || has(ReviewState::Stale)
        || status.overtaken.as_ref().is_some_and(|it| !it.is_empty())
    {
        steps.push(NextStep::ReadWhatIsNew);
    } else if (has(ReviewState::Unreviewed) || has(ReviewState::Partial)) && !status.is_approved() {
        steps.push(NextStep::ReadChange);
    } else if waiting.is_some() && open.is_none() && workspace.current()?.worktree.is_some() {
        steps.push(NextStep::Send);
    }
    steps.extend(ops::snapshots_slowing_fetch(workspace)?.map(NextStep::Gc));
    if let Some(round) = open {
        let is_current = rounds.current() == Some(round);
        steps.push(NextStep::Submit(if is_current { None } else { Some(round.number) }));
    }
    Ok(steps)
}

pub fn step_after_submit(submitted: &Submitted) -> Option<NextStep> {
    if submitted.verdict == Verdict::Approved {
        None
    } else if submitted.open.is_empty() {
        Some(NextStep::ResolveToApprove(submitted.handled.clone()))
    } else if submitted.waiting.is_empty() {
        Some(NextStep::StartAgent)
    } else {
        None
    }
}

/// For the agent that has waited. None if the review is over.
pub fn step_after_wait(feedback: &Feedback) -> Option<NextStep> {
    let (verdict, threads) = (feedback.submission.as_ref().map(|it| it.verdict), &feedback.threads);
    let was_approved = verdict == Some(Verdict::Approved);
    match (verdict, first_waiting(threads)) {
        (None, _) => Some(NextStep::WaitAgain),
        (_, Some(first)) => Some(NextStep::HandleAndRequest { first, was_approved }),
        _ if !feedback.overtaken.is_empty() => Some(NextStep::RequestAfterOvertaking),
        _ if was_approved && feedback.round.as_ref().is_some_and(Round::is_document) => {
            Some(NextStep::RequestForCode)
        }
        _ if was_approved => None,
        _ => Some(NextStep::RequestAgain),
    }
}

fn first_waiting(threads: &[LocatedThread]) -> Option<Label> {
    Some(threads.iter().find(|located| located.thread.waits_on_agent())?.thread.label)
}
