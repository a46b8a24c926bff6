//! Rounds as JSON. `docs/json.md` explains each field.

use serde::Serialize;

use super::threads::{ThreadView, thread_view};
use crate::model::{Author, Id, Oid, Request, Round, Submission, Verdict};
use crate::ops::{self, ThreadUpdate};
use crate::workspace::Workspace;

#[derive(Debug, Clone, Serialize)]
pub struct RoundView {
    pub id: Id,
    pub number: u32,
    pub title: Option<String>,
    pub source: &'static str,
    pub description: String,
    pub old_tree: Option<Oid>,
    pub new_tree: Option<Oid>,
    pub verdict: Option<Verdict>,
    pub requests: usize,
    pub requested_by: Option<Author>,
    pub requested_at: Option<String>,
    pub submissions: Vec<SubmissionView>,
    pub history: Vec<RequestView>,
    pub waiting: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct RequestView {
    pub title: Option<String>,
    pub requested_by: Author,
    pub requested_at: String,
    pub verdict: Option<Verdict>,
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
    let request_view = |(request, submission): (&Request, Option<&Submission>)| RequestView {
        title: round.title_at(request).cloned(),
        requested_by: request.author.clone(),
        requested_at: request.at.to_string(),
        verdict: submission.map(|submission| submission.verdict),
    };
    let is_open = round.submission_in_force().is_none();
    let waiting = if is_open { ops::waiting_for(workspace, Some(round)) } else { Vec::new() };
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
        history: round.history().map(request_view).collect(),
        waiting,
    }
}
