//! Rounds as JSON.

use serde::Serialize;

use super::threads::{ThreadView, thread_view};
use crate::model::{Author, Id, Oid, Round, Submission, Verdict};
use crate::ops::{self, ThreadUpdate};
use crate::workspace::Workspace;

#[derive(Debug, Clone, Serialize)]
pub struct RoundView {
    pub id: Id,
    pub number: u32,
    pub title: Option<String>,
    /// `change`, `staged`, `unstaged`, `range`, `patch` or `files`.
    pub source: &'static str,
    /// The source in words.
    pub description: String,
    pub old_tree: Option<Oid>,
    pub new_tree: Option<Oid>,
    /// Null while the round waits for the person.
    pub verdict: Option<Verdict>,
    pub requests: usize,
    pub requested_by: Option<Author>,
    pub requested_at: Option<String>,
    pub submissions: Vec<SubmissionView>,
    /// The agents that are waiting for it now.
    pub waiting: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct SubmissionView {
    pub verdict: Verdict,
    pub author: Author,
    pub message: Option<String>,
    pub submitted_at: String,
}

/// The thread with only its new comments.
pub fn update_view(workspace: &Workspace, update: &ThreadUpdate) -> ThreadView {
    let mut view = thread_view(workspace, &update.located);
    view.comments.retain(|comment| update.comments.contains(&comment.id));
    view
}

pub fn round_view(workspace: &Workspace, round: &Round) -> RoundView {
    let submission_view = |submission: &Submission| SubmissionView {
        verdict: submission.verdict,
        author: submission.author.clone(),
        message: submission.message.clone(),
        submitted_at: submission.at.to_string(),
    };
    RoundView {
        id: round.id,
        number: round.number,
        title: round.title.clone(),
        source: round.source.kind(),
        description: round.source.to_string(),
        old_tree: round.old,
        new_tree: round.new,
        verdict: round.verdict(),
        requests: round.requests.len(),
        requested_by: round.requests.last().map(|request| request.author.clone()),
        requested_at: round.requests.last().map(|request| request.at.to_string()),
        submissions: round.submissions.iter().map(submission_view).collect(),
        waiting: if round.submission_in_force().is_none() {
            ops::waiting_for(workspace, Some(round))
        } else {
            Vec::new()
        },
    }
}
