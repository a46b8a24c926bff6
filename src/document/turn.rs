//! Whose turn it is, and what waits for the person.

use std::collections::BTreeSet;

use serde::Serialize;

use super::review::Document;
use crate::error::Result;
use crate::model::{AuthorKind, Id, Label, PersonDuty, Round, Thread};
use crate::ops;
use crate::text::plural::count;
use crate::workspace::read_rounds;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Turn {
    /// None while the person reads unasked, and once all is settled.
    pub whose: Option<AuthorKind>,
    /// The agents that wait for a verdict.
    pub waiting: BTreeSet<String>,
    pub handled: Vec<Label>,
    /// Handled questions, and open threads in which an agent has replied to a person.
    pub answered: Vec<Label>,
    /// The other open threads.
    pub open: Vec<Label>,
    /// Those that stand in the way of an approval.
    pub unclaimed_hunks: usize,
    #[serde(skip)]
    pub summonses: BTreeSet<Summons>,
}

/// One call for the person's attention. A front end alerts once for each, so an agent whose wait
/// times out and starts again is no news.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Summons {
    /// A round, and how many requests it has had.
    Request(Id, usize),
    Waiter(String),
    /// An agent's last event in a thread.
    Event(Id),
    /// With how many verdicts there have been.
    Unclaimed(usize),
}

impl Turn {
    /// Only what the threads say, which costs nothing to find out.
    pub fn of_threads(document: &Document) -> Self {
        let mut turn = Self::default();
        for thread in document.threads.iter().map(|located| &located.thread) {
            match thread.person_duty() {
                Some(PersonDuty::CheckWork) => turn.handled.push(thread.label),
                Some(PersonDuty::ReadAnswer) => turn.answered.push(thread.label),
                _ if thread.is_unresolved() => turn.open.push(thread.label),
                _ => {}
            }
            if thread.waits_on_person() {
                turn.whose = Some(AuthorKind::Human);
                let last = thread.events().iter().rfind(|event| event.author.is_agent());
                turn.summonses.extend(last.map(|event| Summons::Event(event.id)));
            }
        }
        turn
    }

    /// This compares files, so a first frame should not wait for it.
    pub fn of(document: &Document) -> Result<Self> {
        let (workspace, mut turn) = (&document.workspace, Self::of_threads(document));
        let rounds = read_rounds(workspace)?;
        for round in rounds.open() {
            turn.waiting.extend(ops::waiting_for(workspace, Some(round)));
            turn.summonses.insert(Summons::Request(round.id, round.requests.len()));
        }
        let is_requested = rounds.open().next().is_some();
        if !is_requested {
            turn.waiting.extend(ops::waiting_for(workspace, None));
            turn.summonses.extend(turn.waiting.iter().cloned().map(Summons::Waiter));
        }
        let unclaimed = ops::unclaimed_files(&workspace.current()?)?;
        turn.unclaimed_hunks = unclaimed.iter().map(|file| file.hunks).sum();

        let verdict = rounds.current().and_then(Round::submission_in_force);
        let threads = document.threads.iter().map(|located| &located.thread);
        let oldest_duty = threads.filter(|it| it.waits_on_agent()).map(Thread::updated_at).min();
        // What was written after the verdict has not been handed over.
        let was_sent = oldest_duty.zip(verdict).is_some_and(|(at, verdict)| at <= verdict.at);
        if is_requested || !turn.waiting.is_empty() {
            turn.whose = Some(AuthorKind::Human);
        } else if was_sent {
            turn.whose = Some(AuthorKind::Agent);
        } else if turn.unclaimed_hunks > 0 && oldest_duty.is_none() {
            let verdicts = rounds.rounds.iter().map(|round| round.submissions.len()).sum();
            turn.summonses.insert(Summons::Unclaimed(verdicts));
            turn.whose = Some(AuthorKind::Human);
        }
        Ok(turn)
    }

    pub fn name(&self) -> Option<&'static str> {
        self.whose
            .map(|whose| if whose == AuthorKind::Human { "your turn" } else { "agent's turn" })
    }

    /// What waits for the person, the most pressing first: "claude waits", "2 handled".
    pub fn demands(&self) -> Vec<String> {
        let waiting = match Vec::from_iter(&self.waiting)[..] {
            [] => None,
            [name] => Some(format!("{name} waits")),
            ref names => Some(format!("{} wait", count(names.len(), "agent"))),
        };
        let counts = [
            (self.handled.len(), "handled"),
            (self.answered.len(), "answered"),
            (self.unclaimed_hunks, "unclaimed"),
        ];
        let counts = counts.into_iter().filter(|(number, _)| *number > 0);
        waiting.into_iter().chain(counts.map(|(number, what)| format!("{number} {what}"))).collect()
    }

    /// For a window's or a tab's title, of which often only the start is shown.
    pub fn title(&self, document: &Document) -> String {
        let state =
            Vec::from_iter(self.name().map(str::to_owned).into_iter().chain(self.demands()));
        let review = format!("git crit: {}", document.workspace.branch().title());
        if state.is_empty() { review } else { format!("{} · {review}", state.join(", ")) }
    }
}
