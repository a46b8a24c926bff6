//! Sleeps until the person submits. Waiting changes nothing in the store, so it can be killed,
//! repeated, or done by several agents at once.

use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;

use super::approve::overtaken_since;
use super::cursor::{Cursor, current_cursor, store_at};
use super::waiters::announce;
use crate::analysis::LocatedThread;
use crate::error::Result;
use crate::model::{Author, Branch, Id, RepoPath, Round, Rounds, Submission};
use crate::ops::list::{Filter, list};
use crate::ops::open::open;
use crate::workspace::{Context, Watched, Watcher, Workspace, find_round, read_rounds, rounds_in};

/// One wait, about to start.
pub struct Wait {
    /// Without a number, the round that this agent requested last, or else anyone did.
    pub round: Option<u32>,
    /// Only a submit that came after this cursor counts.
    pub after: Option<Cursor>,
    pub timeout: Option<Duration>,
    /// A message here, or its disconnection, ends the wait as if the time had run out.
    pub cancelled: Option<Receiver<()>>,
}

pub struct Feedback {
    /// As it stood when the wait ended.
    pub workspace: Workspace,
    pub round: Option<Round>,
    /// None if the time ran out.
    pub submission: Option<Submission>,
    /// With a verdict, the unresolved threads that count for it.
    pub threads: Vec<LocatedThread>,
    /// With an approval, the files that have changed unread since.
    pub overtaken: Vec<RepoPath>,
    /// It never runs ahead of what the answer holds: after a timeout it is the one that was given.
    pub cursor: Cursor,
}

/// What a waiter has had already.
struct Baseline {
    /// None for whichever round gets the next verdict.
    round: Option<Id>,
    /// The waiter, if it has made a request. Other agents' verdicts are then not for it.
    agent: Option<Author>,
    rounds: Rounds,
}

impl Baseline {
    /// A verdict that a request has voided since still counts: it came while this agent waited.
    fn fresh<'r>(&self, now: &'r Rounds) -> Option<&'r Round> {
        let had =
            |round: &Round| self.rounds.by_id(round.id).map_or(0, |old| old.submissions.len());
        let is_awaited = |round: &&Round| match self.round {
            Some(id) => id == round.id,
            None => self.agent.as_ref().zip(round.agent()).is_none_or(|(own, its)| own == its),
        };
        now.rounds.iter().filter(is_awaited).rfind(|round| round.submissions.len() > had(round))
    }
}

/// Returns at once if the verdict is in. Otherwise it calls `on_sleep` once, and sleeps.
pub fn wait(
    workspace: Workspace,
    wait: &Wait,
    on_sleep: impl FnOnce(Option<&Round>),
) -> Result<Feedback> {
    let deadline = wait.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let rounds = read_rounds(&workspace)?;
    let round = match wait.round {
        Some(_) => Some(find_round(&workspace, wait.round)?),
        None => rounds.current_for(workspace.actor()).cloned(),
    };
    let had_then = wait.after.and_then(|cursor| store_at(&workspace, cursor));
    let has_verdict = round.as_ref().is_some_and(|round| round.submission_in_force().is_some());
    // After an approval the next verdict is on a round that does not exist yet.
    let awaited = if has_verdict && wait.round.is_none() { None } else { round.as_ref() };
    let baseline = Baseline {
        round: awaited.map(|round| round.id),
        agent: round.as_ref().and_then(Round::agent).filter(|it| *it == workspace.actor()).cloned(),
        rounds: match had_then {
            Some(then) => rounds_in(&workspace, then, workspace.branch().id)?,
            None if has_verdict => return feedback_on(workspace, round),
            None => rounds.clone(),
        },
    };
    if let Some(round) =
        baseline.fresh(&rounds).filter(|round| round.submission_in_force().is_some())
    {
        return feedback_on(workspace, Some(round.clone()));
    }
    let baseline = Baseline { rounds, ..baseline };

    // The wait stays with this branch, even if it is renamed or another is checked out.
    let Branch { id, name, .. } = workspace.branch();
    let branch = if round.is_some() { Some(id.to_string()) } else { name.clone() };
    let context = Context { branch, ..workspace.context().clone() };
    let (changed, changes) = crossbeam_channel::bounded(1);
    let _waiter = announce(&workspace, baseline.round, baseline.agent.clone());
    let _watcher =
        Watcher::start(&workspace, Watched::NamedFiles, move |_| _ = changed.try_send(()))?;
    let time_is_up = deadline.map_or_else(crossbeam_channel::never, crossbeam_channel::at);
    let cancelled = wait.cancelled.clone().unwrap_or_else(crossbeam_channel::never);
    let mut on_sleep = Some(on_sleep);
    let mut is_last_look = false;
    loop {
        let workspace = open(&context)?;
        let rounds = read_rounds(&workspace)?;
        if let Some(round) = baseline.fresh(&rounds) {
            return feedback_on(workspace, Some(round.clone()));
        } else if is_last_look {
            let round = round.and_then(|round| rounds.by_id(round.id).cloned());
            let (cursor, (threads, overtaken)) =
                (wait.after.unwrap_or_default(), Default::default());
            return Ok(Feedback { workspace, round, submission: None, threads, overtaken, cursor });
        }
        drop(workspace);
        if let Some(on_sleep) = on_sleep.take() {
            on_sleep(round.as_ref());
        }
        crossbeam_channel::select! {
            recv(changes) -> changed => is_last_look = changed.is_err(),
            recv(time_is_up) -> _ => is_last_look = true,
            recv(cancelled) -> _ => is_last_look = true,
        }
    }
}

fn feedback_on(workspace: Workspace, round: Option<Round>) -> Result<Feedback> {
    let submission = round.as_ref().and_then(|round| round.submissions.last().cloned());
    let mut threads = list(&workspace, &Filter::default())?.threads;
    threads.retain(|located| round.as_ref().is_none_or(|it| it.is_decided_by(&located.thread)));
    let overtaken = overtaken_since(&workspace, round.as_ref(), submission.as_ref())?;
    Ok(Feedback {
        cursor: current_cursor(&workspace),
        workspace,
        round,
        submission,
        threads,
        overtaken,
    })
}
