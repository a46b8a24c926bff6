//! How a thread stands, in a word or a line.

use serde::Serialize;

use super::place::{Caveat, Place};
use crate::analysis::LocatedThread;
use crate::model::{Intent, Outcome, Side, Status, Thread};
use crate::text::safe;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ThreadState {
    Open,
    Handled,
    Declined,
    Resolved,
    Regressed,
    Deleted,
}

impl ThreadState {
    pub fn of(LocatedThread { thread, regressed, .. }: &LocatedThread) -> Self {
        match thread.status() {
            _ if thread.is_deleted() => Self::Deleted,
            _ if *regressed => Self::Regressed,
            Status::Open => Self::Open,
            Status::Handled if thread.is_declined() => Self::Declined,
            Status::Handled => Self::Handled,
            Status::Resolved => Self::Resolved,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Handled => "handled",
            Self::Declined => "declined",
            Self::Resolved => "resolved",
            Self::Regressed => "regressed",
            Self::Deleted => "deleted",
        }
    }
}

/// `open`, `handled question`, or with its outcome `handled, no change`.
pub fn state_label(located: &LocatedThread) -> String {
    let state = ThreadState::of(located).name();
    match located.thread.opening().intent {
        Intent::Change => match located.thread.outcome() {
            Some(outcome) if ThreadState::of(located) == ThreadState::Handled => {
                format!("{state}, {}", outcome.words())
            }
            _ => state.to_owned(),
        },
        intent => format!("{state} {}", intent.name()),
    }
}

/// Why its report is not to be believed, without reading a snapshot. None if there is no alarm.
pub fn alarm_text(thread: &Thread) -> Option<&'static str> {
    match thread.outcome()? {
        Outcome::WhitespaceOnly => Some("Only whitespace changed."),
        Outcome::Unchanged if thread.sent_back().is_some() => {
            Some("Nothing has changed for it since it was sent back.")
        }
        Outcome::Unchanged => Some("Nothing has changed for it."),
        Outcome::Changed | Outcome::ChangedElsewhere | Outcome::Unknown => None,
    }
}

/// Its state, its intent unless that is a change, and its place unless that is today's lines.
pub fn traits_of(located: &LocatedThread) -> Vec<&'static str> {
    let opening = located.thread.opening();
    let place = match (&opening.path, &opening.anchor) {
        _ if Place::of(located).caveats.contains(&Caveat::Outdated) => {
            Some(Caveat::Outdated.word())
        }
        _ if located.thread.is_on_message() => Some("commit message"),
        (None, _) => Some("whole review"),
        (_, None) => Some("whole file"),
        _ => (opening.side == Side::Old).then_some("old side"),
    };
    let intent = (opening.intent != Intent::Change).then(|| opening.intent.name());
    [Some(ThreadState::of(located).name()), intent, place].into_iter().flatten().collect()
}

/// The thread on one line, without its label: "(handled, outdated) Return an error. [+2]".
pub fn headline(located: &LocatedThread) -> String {
    let mut traits = traits_of(located);
    traits.retain(|word| *word != ThreadState::Open.name());
    let mut comments = located.thread.comments();
    let words: Vec<&str> =
        comments.next().iter().flat_map(|first| first.body.split_whitespace()).collect();
    let traits =
        if traits.is_empty() { String::new() } else { format!("({}) ", traits.join(", ")) };
    let replies = match comments.count() {
        0 => String::new(),
        count => format!(" [+{count}]"),
    };
    format!("{traits}{}{replies}", safe::line(&words.join(" ")))
}
