//! The inbox, in words and as JSON. `docs/agents.md` explains each field.

use serde::Serialize;

use super::json::rounds::{RoundView, round_view};
use crate::model::{Label, Round};
use crate::ops::InboxItem;
use crate::text::plural::{some_labels, some_of};
use crate::text::safe;
use crate::workspace::Workspace;

#[derive(Debug, Clone, Serialize)]
pub struct InboxItemView {
    pub branch: Option<String>,
    pub worktree: Option<String>,
    pub current: bool,
    pub since: Option<String>,
    pub rounds: Vec<RoundView>,
    pub waiting: Vec<String>,
    pub handled: Vec<Label>,
    pub answered: Vec<Label>,
    pub raised: Vec<Label>,
}

pub fn inbox_item_view(workspace: &Workspace, item: &InboxItem) -> InboxItemView {
    let InboxItem { branch, waiting, handled, answered, raised, .. } = item.clone();
    InboxItemView {
        worktree: item.worktree.as_ref().map(|root| root.display().to_string()),
        current: item.is_here,
        since: item.since.map(|at| at.to_string()),
        rounds: item.rounds.iter().map(|round| round_view(workspace, round)).collect(),
        branch,
        waiting,
        handled,
        answered,
        raised,
    }
}

/// Each reason why it waits, on one line that is safe to print.
pub fn inbox_reasons(item: &InboxItem) -> Vec<String> {
    let mut reasons = Vec::from_iter(item.rounds.iter().map(request_text));
    if !item.waiting.is_empty() {
        let verb = if item.waiting.len() == 1 { "is" } else { "are" };
        reasons.push(format!("{} {verb} waiting", some_of(item.waiting.iter().cloned())));
    }
    let threads =
        [("handled", &item.handled), ("answered", &item.answered), ("from an agent", &item.raised)];
    for (what, labels) in threads.into_iter().filter(|(_, labels)| !labels.is_empty()) {
        reasons.push(format!("{} {what}: {}", labels.len(), some_labels(labels)));
    }
    reasons.iter().map(|reason| safe::line(reason).into_owned()).collect()
}

fn request_text(round: &Round) -> String {
    let name = round.requests.last().map_or("", |request| &request.author.name);
    let title = round.title.as_ref().map(|title| format!(": {title}")).unwrap_or_default();
    format!("round {}, {name} asks about {}{title}", round.number, round.source)
}
