//! The review's history: who did what, and when.

use serde::Serialize;

use super::select::stored_threads;
use crate::error::Result;
use crate::model::{
    Acceptance, Action, Author, Event, Label, Oid, Replaced, Round, Status, Thread, Time, Verdict,
};
use crate::workspace::{Workspace, read_rounds};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LogAction {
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
    UndidRevert,
    Edited,
    Deleted,
    Restored,
    RequestedReview,
    RequestedChanges,
    Approved,
}

#[derive(Debug, Clone, Serialize)]
pub struct LogLine {
    #[serde(skip)]
    pub at: Time,
    pub author: Author,
    pub action: LogAction,
    pub thread: Option<Label>,
    /// The round concerned, by its number.
    pub round: Option<u32>,
    /// Which of that round's requests it is, or answers, counted from 1.
    pub request: Option<usize>,
    /// The reply concerned, by its number in the thread.
    pub comment: Option<usize>,
    /// The words as they were written then.
    pub text: Option<String>,
    pub head: Option<Oid>,
    #[serde(skip)]
    pub replaced: Vec<Replaced>,
}

/// The history of these threads, deleted or not, or with none of the branch. Oldest first.
pub fn log(workspace: &Workspace, labels: &[Label]) -> Result<Vec<LogLine>> {
    let threads = match labels {
        [] => workspace.threads(|_| true)?,
        _ => stored_threads(workspace, labels)?,
    };
    let mut entries = Vec::new();
    for thread in &threads {
        // The late snapshot of a revised source is part of the report before it.
        let is_late = |event: &Event| {
            matches!(&event.action, Action::Status(it) if it.to == Status::Handled && it.summary.is_none())
                && thread.followed_round().is_some()
        };
        let events = thread.events().iter().filter(|event| !is_late(event));
        entries.extend(events.map(|event| entry(thread, event)));
    }
    if labels.is_empty() {
        entries.extend(read_rounds(workspace)?.rounds.iter().flat_map(round_entries));
    }
    entries.sort_by_key(|entry| entry.at);
    Ok(entries)
}

fn entry(thread: &Thread, event: &Event) -> LogLine {
    let mut replaced = Vec::new();
    let (action, comment, text) = match &event.action {
        Action::Open(opening) => (LogAction::Commented, None, Some(&opening.body)),
        Action::Reply { body } => (LogAction::Replied, Some(event.id), Some(body)),
        Action::Edit { comment, body } => (LogAction::Edited, Some(*comment), Some(body)),
        Action::Delete { comment } => (LogAction::Deleted, Some(*comment), None),
        Action::Restore { comment } => (LogAction::Restored, Some(*comment), None),
        Action::Status(change) => {
            replaced.clone_from(&change.replaced);
            let action = match (change.to, change.accepts) {
                _ if change.undoes_revert => LogAction::UndidRevert,
                (Status::Open, _) if replaced.is_empty() => LogAction::Reopened,
                (Status::Open, _) => LogAction::Reverted,
                (Status::Handled, _) if change.declined => LogAction::Declined,
                (Status::Handled, _) if replaced.is_empty() => LogAction::Handled,
                (Status::Handled, _) => LogAction::Applied,
                (Status::Resolved, None) => LogAction::Resolved,
                (Status::Resolved, Some(Acceptance::UncommittedFix)) => {
                    LogAction::AcceptedUncommittedFix
                }
                (Status::Resolved, Some(Acceptance::Regression)) => LogAction::AcceptedRegression,
            };
            (action, None, change.summary.as_ref())
        }
    };
    let number = thread.all_comments().find(|it| Some(it.id) == comment).map(|it| it.number);
    LogLine {
        at: event.at,
        author: event.author.clone(),
        action,
        thread: Some(thread.label),
        round: None,
        request: None,
        comment: number.filter(|&number| number > 1),
        text: text.cloned(),
        head: event.head,
        replaced,
    }
}

fn round_entries(round: &Round) -> Vec<LogLine> {
    let entry = |at: Time, author: &Author, action, text: Option<&String>, request| LogLine {
        at,
        author: author.clone(),
        action,
        thread: None,
        round: Some(round.number),
        request: if request == 0 { None } else { Some(request) },
        comment: None,
        text: text.cloned(),
        head: None,
        replaced: Vec::new(),
    };
    let requests = round.requests.iter().zip(1..).map(|(request, number)| {
        let title = round.title_at(request);
        entry(request.at, &request.author, LogAction::RequestedReview, title, number)
    });
    let submissions = round.submissions.iter().map(|submission| {
        let action = match submission.verdict {
            Verdict::ChangesRequested => LogAction::RequestedChanges,
            Verdict::Approved => LogAction::Approved,
        };
        entry(
            submission.at,
            &submission.author,
            action,
            submission.message.as_ref(),
            submission.requests,
        )
    });
    requests.chain(submissions).collect()
}
