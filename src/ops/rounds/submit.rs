//! The person's verdict on a round.

use super::approve::{UnclaimedFile, new_approval, unclaimed_files, without_unclaimed};
use super::inbox::{InboxItem, requests};
use super::waiters::waiting_for;
use crate::analysis::whole_change;
use crate::error::{Code, Result};
use crate::model::{
    Approval, Entry, Label, ReviewPointCause, Round, SourceName, Status, Submission, Thread,
    Verdict,
};
use crate::ops::marks::new_review_point;
use crate::ops::message::check_message;
use crate::store::{Changes, layout};
use crate::text::plural::some_of;
use crate::workspace::{Workspace, find_round, read_rounds, transact};

#[derive(Debug, Clone)]
pub struct Submitted {
    pub round: Round,
    pub verdict: Verdict,
    /// The blocking threads that are open.
    pub open: Vec<Label>,
    /// The blocking threads that only wait to be resolved.
    pub handled: Vec<Label>,
    /// The agents that were waiting for this verdict.
    pub waiting: Vec<String>,
    /// The threads with work that was reported since the verdict before.
    pub reported: Vec<Thread>,
    /// The hunks that no thread asked for and that have not been read.
    pub unclaimed: Vec<UnclaimedFile>,
}

pub enum SubmitOutcome {
    Given(Box<Submitted>),
    /// It would have been an approval, and nothing was written.
    Unclaimed(Vec<UnclaimedFile>),
}

/// Gives a round its verdict: with nothing blocking, an approval. Without a number it is the
/// round that was requested last, or a new one on the whole change if there is none. `force`
/// approves unclaimed hunks unread.
pub fn submit(
    workspace: &mut Workspace,
    number: Option<u32>,
    message: Option<&str>,
    force: bool,
) -> Result<SubmitOutcome> {
    give_verdict(workspace, number, message, force, false)
}

pub(super) fn give_verdict(
    workspace: &mut Workspace,
    number: Option<u32>,
    message: Option<&str>,
    force: bool,
    dry_run: bool,
) -> Result<SubmitOutcome> {
    workspace.require_person("submit a review")?;
    let message = message.map(|message| check_message("message", message)).transpose()?;
    // A preview is forced, and should refuse this too.
    if number.is_none() && (dry_run || !force) {
        check_is_meant_here(workspace)?;
    }
    let state = workspace.current()?;
    let approval = new_approval(&state, workspace.context().now())?;
    let unclaimed = unclaimed_files(&state)?;
    let read = without_unclaimed(&state, approval.capture, &unclaimed)?;

    transact(workspace, "submit", |transaction| {
        let workspace = transaction.workspace;
        let mut rounds = read_rounds(workspace)?;
        let submissions = rounds.rounds.iter().flat_map(|round| &round.submissions);
        let last_verdict = submissions.map(|submission| submission.at).max();
        let is_reported = |thread: &Thread| {
            !thread.stored_work().is_empty()
                && thread.after_event().map(|(event, _)| event.at) > last_verdict
        };
        // After an approval, a further submit is about whatever has been done since.
        if number.is_none() && rounds.current().is_none_or(Round::is_approved) {
            rounds.resume(&SourceName::Change, workspace.actor());
        }
        let id = match number {
            Some(_) => Some(find_round(workspace, number)?.id),
            None => rounds.current().map(|round| round.id),
        };
        let round = rounds.rounds.iter_mut().find(|round| Some(round.id) == id);
        let round = round.expect("it was just found or made");
        let threads = workspace
            .threads(|it| round.is_decided_by(it) && (it.is_blocking() || is_reported(it)))?;
        let reported = threads.iter().filter(|thread| is_reported(thread)).cloned().collect();
        let blocking = Vec::from_iter(threads.into_iter().filter(Thread::is_blocking));
        let with = |status: Status| -> Vec<Label> {
            let alike = blocking.iter().filter(|thread| thread.status() == status);
            alike.map(|thread| thread.label).collect()
        };
        let verdict =
            if blocking.is_empty() { Verdict::Approved } else { Verdict::ChangesRequested };
        round.submissions.push(Submission {
            at: transaction.now,
            author: workspace.actor().clone(),
            verdict,
            message: message.clone(),
            requests: round.requests.len(),
        });
        round.reviewed = round.new;
        // Reading a part of the change must not make the rest pass for read.
        let is_whole = round.old.is_none();
        if is_whole {
            let mut capture = read;
            if verdict == Verdict::Approved {
                if !unclaimed.is_empty() && !force {
                    return Ok(SubmitOutcome::Unclaimed(unclaimed.clone()));
                }
                capture = approval.capture;
                let approval = Approval { at: transaction.now, ..approval.clone() };
                transaction.changes.keep(Entry::tree(approval.published.tree));
                transaction.changes.put_json(layout::approval(workspace.branch().id), &approval);
            }
            let point = new_review_point(transaction, ReviewPointCause::Submit, capture)?;
            transaction.update_progress(|progress| point.apply(progress))?;
        }
        let submitted = Submitted {
            waiting: waiting_for(workspace, Some(round)),
            round: round.clone(),
            reported,
            unclaimed: if is_whole { unclaimed.clone() } else { Vec::new() },
            verdict,
            open: with(Status::Open),
            handled: with(Status::Handled),
        };
        let holds_the_base = |round: &Round| round.old.is_none() && !round.is_approved();
        let is_of_part = !is_whole && !round.is_document();
        if is_of_part && verdict == Verdict::Approved && !rounds.rounds.iter().any(holds_the_base) {
            transaction.update_progress(|progress| progress.review_start = None)?;
        }
        transaction.changes.put_json(layout::rounds(workspace.branch().id), &rounds);
        if dry_run {
            transaction.changes = Changes::new(&workspace.repo, workspace.store())?;
        }
        Ok(SubmitOutcome::Given(Box::new(submitted)))
    })
}

/// A person who is in the wrong worktree would approve nothing, and leave the agent waiting.
fn check_is_meant_here(workspace: &Workspace) -> Result<()> {
    let is_unfinished = |round: &Round| !round.is_approved();
    if workspace.current()?.rounds()?.rounds.iter().any(is_unfinished)
        || !whole_change(workspace)?.files.is_empty()
        || !workspace.threads(Thread::is_live)?.is_empty()
    {
        return Ok(());
    }
    let items = requests(workspace)?;
    let asks = |item: &&InboxItem| {
        !item.waiting.is_empty() || item.rounds.iter().any(|round| round.agent().is_some())
    };
    let asking = Vec::from_iter(items.iter().filter(asks));
    if asking.is_empty() || asking.iter().any(|item| item.is_here) {
        return Ok(());
    }
    let (here, there) = (workspace.branch().title(), some_of(asking.iter().map(|it| it.title())));
    Err(Code::Conflict.error(
        format!("there is nothing to review on {here}, and an agent waits on {there}"),
        "see `git crit inbox`, and submit there, or with --branch NAME",
    ))
}
