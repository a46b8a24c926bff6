//! Rounds as JSON: fields may be added, and none is renamed or removed.

use serde::Serialize;

use super::News;
use crate::model::round::{Round, Submission, Verdict};
use crate::model::{Author, Id, Oid};
use crate::review::Review;
use crate::review::views::ThreadView;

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

impl Review {
    /// The thread with only its new comments.
    pub fn news_view(&self, news: &News) -> ThreadView {
        let mut view = self.thread_view(&news.shown);
        view.comments.retain(|comment| news.comments.contains(&comment.id));
        view
    }

    pub fn round_view(&self, round: &Round) -> RoundView {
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
            waiting: if round.standing().is_none() {
                self.waiting_for(Some(round))
            } else {
                Vec::new()
            },
        }
    }
}
