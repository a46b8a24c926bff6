//! A thread's state, folded from its events. The same events give the same state in any order.

use std::collections::BTreeSet;

use super::author::{Author, AuthorKind};
use super::commit::CommitAnchor;
use super::event::{
    Acceptance, Action, After, Event, Follows, Intent, Opening, Status, StatusChange,
};
use super::ids::{Id, Label, Oid, Time};
use super::path::RepoPath;
use super::rejected::Rejected;
use super::snapshot::Capture;
use super::work::{FileWork, Outcome, Work};

#[derive(Debug, Clone)]
pub struct Thread {
    pub label: Label,
    /// The opening first, then by time and id.
    events: Vec<Event>,
    /// Positions of the status events in force, newest first, back to the last reopening.
    in_force: Vec<usize>,
    /// The events whose snapshot a repair could not bring back.
    lost: Vec<Id>,
}

/// The opening comment or a reply, as last edited.
#[derive(Debug, Clone, Copy)]
pub struct Comment<'a> {
    pub id: Id,
    /// Its place in the thread from 1, as in `R3.2`. Deleting a reply renumbers nothing.
    pub number: usize,
    pub author: &'a Author,
    pub body: &'a str,
    pub at: Time,
    pub edited: bool,
    pub deleted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AgentDuty {
    /// The thread waits on the agent, which is not done until it has reported or replied.
    MustAnswer,
    /// A person's note, or a thread in which an agent spoke last. It goes into prompts all the same.
    MayAct,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PersonDuty {
    CheckWork,
    /// A question was handled, or an agent has replied in an open thread.
    ReadAnswer,
    /// An agent's own blocking thread, to which nobody has replied.
    Respond,
}

impl Thread {
    /// Folds the union of these events. None if the opening is not among them.
    pub fn fold(label: Label, mut events: Vec<Event>) -> Option<Self> {
        events.sort_by_key(|event| (!matches!(event.action, Action::Open(_)), event.at, event.id));
        events.dedup_by_key(|event| event.id);
        if !matches!(events.first()?.action, Action::Open(_)) {
            return None;
        }
        let mut thread = Self { label, events, in_force: Vec::new(), lost: Vec::new() };
        thread.in_force = thread.statuses_in_force();
        Some(thread)
    }

    /// This thread with more events.
    pub fn with(&self, more: impl IntoIterator<Item = Event>) -> Self {
        let thread = Self::fold(self.label, self.events.iter().cloned().chain(more).collect());
        Self { lost: self.lost.clone(), ..thread.expect("the opening is still there") }
    }

    /// What of this capture the thread's change is read from: its file, or else the whole snapshot.
    fn evidence_in(&self, capture: &Capture) -> Option<Oid> {
        if self.opening().path.is_none() { capture.snapshot } else { Some(capture.file?.blob) }
    }

    /// A report that rests on any of these lost objects can no longer tell what changed.
    pub fn note_lost(&mut self, objects: &BTreeSet<Oid>) {
        let is_lost =
            |capture: &Capture| self.evidence_in(capture).is_some_and(|id| objects.contains(&id));
        let has_lost_before = is_lost(&self.opening().before);
        let is_unknown = |after: &After| {
            let mut versions = after.work.iter().flat_map(Work::versions);
            has_lost_before
                || is_lost(&after.capture)
                || versions.any(|it| objects.contains(&it.blob))
        };
        let unknown =
            self.statuses().filter(|(_, change)| change.after.as_ref().is_some_and(is_unknown));
        let positions: Vec<usize> = unknown.map(|(position, _)| position).collect();
        self.lost = Vec::from_iter(has_lost_before.then_some(self.id()));
        for position in positions {
            let event = &mut self.events[position];
            self.lost.push(event.id);
            if let Action::Status(change) = &mut event.action
                && let Some(after) = &mut change.after
            {
                after.work = Some(Work::none(Outcome::Unknown));
            }
        }
    }

    pub fn has_lost_its_before(&self) -> bool {
        self.lost.contains(&self.id())
    }

    pub fn has_lost_its_change(&self) -> bool {
        self.has_lost_its_before()
            || self.after_event().is_some_and(|(event, _)| self.lost.contains(&event.id))
    }

    pub fn id(&self) -> Id {
        self.events[0].id
    }

    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn opening(&self) -> &Opening {
        match &self.events[0].action {
            Action::Open(opening) => opening,
            _ => unreachable!("fold puts the opening first"),
        }
    }

    /// The commit that was checked out when it was written.
    pub fn opened_on(&self) -> Option<Oid> {
        self.events[0].head
    }

    pub fn is_on_whole_review(&self) -> bool {
        self.opening().path.is_none() && self.opening().commit.is_none()
    }

    /// On the message of a commit.
    pub fn is_on_message(&self) -> bool {
        self.opening().path.is_none() && self.opening().commit.is_some()
    }

    /// The commit that it was written on, as it was last seen.
    pub fn latest_commit(&self) -> Option<&CommitAnchor> {
        let first = self.opening().commit.as_ref()?;
        let mut later =
            self.statuses().rev().flat_map(|(_, it)| it.after.iter().chain(&it.sent_back));
        Some(later.find_map(|after| after.commit.as_ref()).unwrap_or(first))
    }

    pub fn author(&self) -> &Author {
        &self.events[0].author
    }

    pub fn updated_at(&self) -> Time {
        self.events.iter().map(|event| event.at).max().unwrap_or(self.events[0].at)
    }

    pub fn status(&self) -> Status {
        self.in_force().next().map_or(Status::Open, |(_, change)| change.to)
    }

    pub fn is_unresolved(&self) -> bool {
        self.status() != Status::Resolved
    }

    pub fn is_blocking(&self) -> bool {
        self.is_live() && self.opening().intent != Intent::Note
    }

    /// The round whose source it follows, in place of the working tree.
    pub fn followed_round(&self) -> Option<Id> {
        if self.opening().follows.is_working_tree() { None } else { self.opening().pinned?.round }
    }

    pub fn is_on_document(&self) -> bool {
        self.opening().follows == Follows::Document
    }

    /// Neither resolved nor deleted.
    pub fn is_live(&self) -> bool {
        self.is_unresolved() && !self.is_deleted()
    }

    pub fn is_deleted(&self) -> bool {
        self.is_comment_deleted(self.id())
    }

    /// The `handle` that is in force, also once the thread is resolved.
    pub fn handling(&self) -> Option<(&Event, &StatusChange)> {
        self.in_force().find(|(_, change)| change.to == Status::Handled)
    }

    pub fn summary(&self) -> Option<&str> {
        // The snapshot of a revised source may have come later, without words.
        let mut reports = self.in_force().filter(|(_, change)| change.to == Status::Handled);
        reports.find_map(|(_, change)| change.summary.as_deref())
    }

    pub fn is_declined(&self) -> bool {
        self.handling().is_some_and(|(_, change)| change.declined)
    }

    /// Only a request for a change that a person wrote or imported claims hunks: a note, a question
    /// or an agent's own thread must not hide anything.
    pub fn can_have_work(&self) -> bool {
        self.opening().intent == Intent::Change
            && (!self.author().is_agent() || self.is_finding())
            && !self.is_deleted()
    }

    /// It was imported from a tool's report.
    fn is_finding(&self) -> bool {
        self.events[0].origin.as_ref().is_some_and(|origin| !origin.starts_with("mirror:"))
    }

    /// The work that was found with the report in force.
    pub fn stored_work(&self) -> &[FileWork] {
        self.after().and_then(|after| after.work.as_ref()).map_or(&[], |work| &work.files)
    }

    /// The latest that any report had, also one that has been sent back.
    pub fn last_reported_work(&self) -> &[FileWork] {
        let works = self.statuses().filter_map(|(_, change)| change.after.as_ref()?.work.as_ref());
        works.map(|work| &work.files[..]).rfind(|files| !files.is_empty()).unwrap_or_default()
    }

    /// What the snapshots say of the last attempt. None unless a change was asked for and reported.
    pub fn outcome(&self) -> Option<Outcome> {
        if self.opening().intent != Intent::Change || self.handling()?.1.declined {
            return None;
        }
        Some(match self.after() {
            Some(After { work: Some(work), .. }) => work.outcome,
            Some(after) => Outcome::of_region(after.changed),
            None => Outcome::Unknown,
        })
    }

    pub fn lacks_requested_change(&self) -> bool {
        self.outcome().is_some_and(Outcome::is_alarm)
    }

    /// Where the latest attempt starts, unless that is at the comment. A reopening that could take
    /// no snapshot starts it at the report before.
    pub fn sent_back(&self) -> Option<(&Event, &After)> {
        let reopened = self
            .in_force
            .last()
            .filter(|at| self.status_at(**at).is_some_and(|it| it.to == Status::Open))?;
        self.statuses().rev().filter(|(position, _)| position <= reopened).find_map(
            |(position, change)| {
                Some((&self.events[position], change.sent_back.as_ref().or(change.after.as_ref())?))
            },
        )
    }

    /// A request that was sent back, and has had no report since.
    pub fn awaits_another_attempt(&self) -> bool {
        self.status() == Status::Open
            && self.opening().intent == Intent::Change
            && self.sent_back().is_some()
    }

    /// What it rejects, unless that has been withdrawn.
    pub fn rejection(&self) -> Option<&Rejected> {
        let rejected = self.opening().rejected.as_ref()?;
        (!self.is_deleted()).then_some(rejected)
    }

    /// It was closed with a change that was meant for it.
    pub fn is_resolved_with_a_fix(&self) -> bool {
        !self.is_unresolved()
            && (self.after().is_some_and(|after| after.changed) || !self.stored_work().is_empty())
            && self.opening().intent != Intent::Question
            && self.opening().rejected.is_none()
            && !self.is_declined()
            && !self.is_deleted()
    }

    /// The after snapshot, with the event that took it.
    pub fn after_event(&self) -> Option<(&Event, &After)> {
        // Handling again replaces the snapshot, even with none.
        let (event, change) = self
            .in_force()
            .find(|(_, change)| change.after.is_some() || change.to == Status::Handled)?;
        Some((event, change.after.as_ref()?))
    }

    pub fn after(&self) -> Option<&After> {
        self.after_event().map(|(_, after)| after)
    }

    /// The file's path when the after snapshot was taken, or else when the thread was written.
    pub fn latest_path(&self) -> Option<&RepoPath> {
        self.after().and_then(|after| after.moved_to.as_ref()).or(self.opening().path.as_ref())
    }

    pub fn accepts(&self, what: Acceptance) -> bool {
        self.in_force().any(|(_, change)| change.accepts == Some(what))
    }

    /// Who owes the next move. Nobody does on a resolved thread.
    pub fn turn(&self) -> Option<AuthorKind> {
        match self.status() {
            Status::Resolved => None,
            Status::Handled => Some(AuthorKind::Human),
            Status::Open => {
                let last = self.comments().last()?;
                let reopened_since =
                    self.in_force().next().is_some_and(|(event, _)| event.at > last.at);
                // An imported finding is a tool's words, and waits for the coding agent.
                let is_finding = last.number == 1 && self.is_finding();
                let answered = last.author.is_agent() && !reopened_since && !is_finding;
                Some(if answered { AuthorKind::Human } else { AuthorKind::Agent })
            }
        }
    }

    /// The one rule for what an agent has to do with a thread. None if it is not the agent's to see to.
    pub fn agent_duty(&self) -> Option<AgentDuty> {
        let is_agents_own_note =
            self.opening().intent == Intent::Note && !self.has_a_persons_words();
        if self.status() != Status::Open || is_agents_own_note {
            None
        } else if self.is_blocking() && self.turn() == Some(AuthorKind::Agent) {
            Some(AgentDuty::MustAnswer)
        } else {
            Some(AgentDuty::MayAct)
        }
    }

    pub fn waits_on_agent(&self) -> bool {
        self.agent_duty() == Some(AgentDuty::MustAnswer)
    }

    /// The one rule for what a person has to see to. An agent's own note asks nothing of anyone.
    pub fn person_duty(&self) -> Option<PersonDuty> {
        if !self.is_live()
            || self.turn() != Some(AuthorKind::Human)
            || !(self.is_blocking() || self.has_a_persons_words())
        {
            return None;
        }
        Some(match (self.status(), self.opening().intent) {
            (Status::Handled, Intent::Change | Intent::Note) => PersonDuty::CheckWork,
            (Status::Open, _) if !self.has_a_persons_words() => PersonDuty::Respond,
            _ => PersonDuty::ReadAnswer,
        })
    }

    pub fn waits_on_person(&self) -> bool {
        self.person_duty().is_some()
    }

    pub fn has_a_persons_words(&self) -> bool {
        self.comments().any(|comment| !comment.author.is_agent())
    }

    /// The conversation, without deleted replies.
    pub fn comments(&self) -> impl Iterator<Item = Comment<'_>> {
        self.all_comments().filter(|comment| comment.number == 1 || !comment.deleted)
    }

    pub fn all_comments(&self) -> impl Iterator<Item = Comment<'_>> {
        let written = self.events.iter().filter_map(|event| match &event.action {
            Action::Open(opening) => Some((event, opening.body.as_str())),
            Action::Reply { body } => Some((event, body.as_str())),
            _ => None,
        });
        written.zip(1..).map(|((event, body), number)| {
            let edit = self.events.iter().rev().find_map(|later| match &later.action {
                Action::Edit { comment, body } if *comment == event.id => Some(body.as_str()),
                _ => None,
            });
            Comment {
                id: event.id,
                number,
                author: &event.author,
                body: edit.unwrap_or(body),
                at: event.at,
                edited: edit.is_some(),
                deleted: self.is_comment_deleted(event.id),
            }
        })
    }

    /// The status events that a new one must name to replace them.
    pub fn status_heads(&self) -> Vec<Id> {
        self.heads().map(|(position, _)| self.events[position].id).collect()
    }

    fn is_comment_deleted(&self, id: Id) -> bool {
        let last = self.events.iter().rev().find_map(|event| match event.action {
            Action::Delete { comment } if comment == id => Some(true),
            Action::Restore { comment } if comment == id => Some(false),
            _ => None,
        });
        last.unwrap_or(false)
    }

    fn status_at(&self, position: usize) -> Option<&StatusChange> {
        match &self.events[position].action {
            Action::Status(change) => Some(change),
            _ => None,
        }
    }

    fn statuses(&self) -> impl DoubleEndedIterator<Item = (usize, &StatusChange)> {
        (0..self.events.len()).filter_map(|position| Some((position, self.status_at(position)?)))
    }

    fn heads(&self) -> impl Iterator<Item = (usize, &StatusChange)> {
        let superseded: foldhash::HashSet<Id> =
            self.statuses().flat_map(|(_, change)| change.supersedes.iter().copied()).collect();
        self.statuses()
            .filter(move |(position, _)| !superseded.contains(&self.events[*position].id))
    }

    fn in_force(&self) -> impl Iterator<Item = (&Event, &StatusChange)> {
        self.in_force
            .iter()
            .filter_map(|&position| Some((&self.events[position], self.status_at(position)?)))
    }

    fn statuses_in_force(&self) -> Vec<usize> {
        // Of concurrent verdicts the most open wins, so that merging never closes a thread unseen.
        let mut next =
            self.heads().min_by_key(|(position, change)| (change.to, std::cmp::Reverse(*position)));
        let (mut in_force, mut visited, mut is_undone) = (Vec::new(), Vec::new(), false);
        while let Some((position, change)) = next {
            visited.push(position);
            if !is_undone && !change.undoes_revert {
                in_force.push(position);
                if change.to == Status::Open {
                    break;
                }
            }
            is_undone = change.undoes_revert;
            next = self.statuses().rev().find(|(earlier, _)| {
                change.supersedes.contains(&self.events[*earlier].id) && !visited.contains(earlier)
            });
        }
        in_force
    }
}
