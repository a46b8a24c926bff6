//! The review's history: who did what, and when.

use serde::Serialize;

use super::Review;
use crate::error::Result;
use crate::model::round::{Round, Verdict};
use crate::model::{Acceptance, Action, Author, Event, Label, Oid, Replaced, Status, Thread, Time};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    Commented,
    Replied,
    Handled,
    Declined,
    Applied,
    Resolved,
    AcceptedUncommittedFix,
    AcceptedRegression,
    Reopened,
    Reverted,
    Edited,
    Deleted,
    Restored,
    RequestedReview,
    RequestedChanges,
    Approved,
}

#[derive(Debug, Clone)]
pub struct LogEntry {
    pub at: Time,
    pub author: Author,
    pub deed: Deed,
    pub thread: Option<Label>,
    /// The round concerned, by its number.
    pub round: Option<u32>,
    /// The reply concerned, by its number in the thread.
    pub comment: Option<usize>,
    /// The words as they were written then.
    pub text: Option<String>,
    pub head: Option<Oid>,
    pub replaced: Vec<Replaced>,
}

impl Review {
    /// The history of these threads, deleted or not, or with none of the branch. Oldest first.
    pub fn log(&self, labels: &[Label]) -> Result<Vec<LogEntry>> {
        let threads = match labels {
            [] => self.store.threads(&self.repo, |thread| self.branch().has(thread))?.threads,
            _ => self.stored_threads(labels)?,
        };
        let mut entries: Vec<LogEntry> = threads
            .iter()
            .flat_map(|thread| thread.events().iter().map(move |event| entry(thread, event)))
            .collect();
        if labels.is_empty() {
            entries.extend(self.rounds()?.rounds.iter().flat_map(round_entries));
        }
        entries.sort_by_key(|entry| entry.at);
        Ok(entries)
    }
}

fn entry(thread: &Thread, event: &Event) -> LogEntry {
    let mut replaced = Vec::new();
    let (deed, comment, text) = match &event.action {
        Action::Open(opening) => (Deed::Commented, None, Some(&opening.body)),
        Action::Reply { body } => (Deed::Replied, Some(event.id), Some(body)),
        Action::Edit { comment, body } => (Deed::Edited, Some(*comment), Some(body)),
        Action::Delete { comment } => (Deed::Deleted, Some(*comment), None),
        Action::Restore { comment } => (Deed::Restored, Some(*comment), None),
        Action::Status(change) => {
            replaced.clone_from(&change.replaced);
            let deed = match (change.to, change.accepts) {
                (Status::Open, _) if replaced.is_empty() => Deed::Reopened,
                (Status::Open, _) => Deed::Reverted,
                (Status::Handled, _) if change.declined => Deed::Declined,
                (Status::Handled, _) if replaced.is_empty() => Deed::Handled,
                (Status::Handled, _) => Deed::Applied,
                (Status::Resolved, None) => Deed::Resolved,
                (Status::Resolved, Some(Acceptance::UncommittedFix)) => {
                    Deed::AcceptedUncommittedFix
                }
                (Status::Resolved, Some(Acceptance::Regression)) => Deed::AcceptedRegression,
            };
            (deed, None, change.summary.as_ref())
        }
    };
    let number = comment
        .and_then(|id| thread.all_comments().find(|comment| comment.id == id))
        .map(|comment| comment.number);
    LogEntry {
        at: event.at,
        author: event.author.clone(),
        deed,
        thread: Some(thread.label),
        round: None,
        comment: number.filter(|&number| number > 1),
        text: text.cloned(),
        head: event.head,
        replaced,
    }
}

fn round_entries(round: &Round) -> Vec<LogEntry> {
    let entry = |at: Time, author: &Author, deed: Deed, text: &Option<String>| LogEntry {
        at,
        author: author.clone(),
        deed,
        thread: None,
        round: Some(round.number),
        comment: None,
        text: text.clone(),
        head: None,
        replaced: Vec::new(),
    };
    let requests = round
        .requests
        .iter()
        .map(|request| entry(request.at, &request.author, Deed::RequestedReview, &round.title));
    let submissions = round.submissions.iter().map(|submission| {
        let deed = match submission.verdict {
            Verdict::ChangesRequested => Deed::RequestedChanges,
            Verdict::Approved => Deed::Approved,
        };
        entry(submission.at, &submission.author, deed, &submission.message)
    });
    requests.chain(submissions).collect()
}
