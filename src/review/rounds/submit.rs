//! The person's verdict on a round.

use super::stored_at;
use crate::error::Result;
use crate::model::round::{Round, SourceName, Submission, Verdict};
use crate::model::{Label, ReviewPointCause, Status};
use crate::review::{Review, check_message};

#[derive(Debug, Clone)]
pub struct Submitted {
    pub round: Round,
    pub verdict: Verdict,
    /// The blocking threads that are open.
    pub open: Vec<Label>,
    /// The blocking threads that only wait to be resolved.
    pub handled: Vec<Label>,
    /// The agents that were waiting for this verdict.
    pub waiting: Vec<String>,
}

impl Review {
    /// Gives a round its verdict: with nothing blocking, an approval. Without a number it is the
    /// round that was requested last, or a new one on the whole change if there is none.
    pub fn submit(&mut self, number: Option<u32>, message: Option<&str>) -> Result<Submitted> {
        self.require_person("submit a review")?;
        let message = message.map(|message| check_message("message", message)).transpose()?;
        let site = self.here()?;
        let capture = site.worktree.map(|_| self.capture(&site, &[])).transpose()?;
        self.write("submit", |draft| {
            let review = draft.review;
            let mut rounds = review.rounds()?;
            if number.is_none() && rounds.current().is_none_or(is_over) {
                rounds.resume(&SourceName::Change);
            }
            let id = match number {
                Some(_) => Some(review.round(number)?.id),
                None => rounds.current().map(|round| round.id),
            };
            let round = rounds.rounds.iter_mut().find(|round| Some(round.id) == id);
            let round = round.expect("it was just found or made");
            let blocking = review.store.threads(&review.repo, |thread| {
                thread.is_blocking() && !thread.is_deleted() && review.branch().has(thread)
            })?;
            let with = |status: Status| -> Vec<Label> {
                let alike = blocking.threads.iter().filter(|thread| thread.status() == status);
                alike.map(|thread| thread.label).collect()
            };
            let verdict = match blocking.threads.is_empty() {
                true => Verdict::Approved,
                false => Verdict::ChangesRequested,
            };
            round.submissions.push(Submission {
                at: draft.now,
                author: review.actor.clone(),
                verdict,
                message: message.clone(),
                requests: round.requests.len(),
            });
            // Reading a part of the change must not make the rest pass for read.
            if let Some((capture, _)) = capture.as_ref().filter(|_| round.old.is_none()) {
                let point = draft.new_review_point(ReviewPointCause::Submit, *capture)?;
                draft.update_reading(|reading| {
                    point.apply(reading);
                    Ok(())
                })?;
            }
            let is_whole = round.old.is_none();
            let submitted = Submitted {
                waiting: review.waiting_for(Some(round)),
                round: round.clone(),
                verdict,
                open: with(Status::Open),
                handled: with(Status::Handled),
            };
            let holds_the_base = |round: &Round| round.old.is_none() && !is_over(round);
            if !is_whole
                && verdict == Verdict::Approved
                && !rounds.rounds.iter().any(holds_the_base)
            {
                draft.update_reading(|reading| {
                    reading.held_base = None;
                    Ok(())
                })?;
            }
            draft.changes.put_json(stored_at(review.scope), &rounds);
            Ok(submitted)
        })
    }
}

/// After an approval, a further submit is about whatever has been done since.
fn is_over(round: &Round) -> bool {
    round.verdict() == Some(Verdict::Approved)
}
