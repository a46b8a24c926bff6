//! Rounds: an agent requests a review and waits, and the person submits one. See docs/agents.md.

mod cursor;
mod item;
mod patch;
mod presence;
mod request;
mod source;
mod submit;
mod views;
mod wait;
mod worktrees;

pub use cursor::{Cursor, News, Peek};
pub use item::{Item, ItemReader};
pub use request::{NewRequest, Requested};
pub use source::{ABSENT_FILE, Sides, Source};
pub use submit::Submitted;
pub use views::{RoundView, SubmissionView};
pub use wait::{Feedback, Wait};

use super::Review;
use crate::error::{Code, Error, Result};
use crate::model::round::{Round, Rounds};
use crate::model::{Id, Oid, RepoPath, Thread};
use crate::store::{Store, layout};

fn stored_at(branch: Id) -> RepoPath {
    layout::branch(branch).join(b"rounds.json")
}

impl Review {
    /// The rounds of the branch in scope. A new branch starts with none.
    pub fn rounds(&self) -> Result<Rounds> {
        self.rounds_in(self.store, self.scope)
    }

    fn rounds_in(&self, store: Store, branch: Id) -> Result<Rounds> {
        Ok(store.json(&self.repo, &stored_at(branch))?.unwrap_or_default())
    }

    /// The round with this number, or with None the one that was requested last.
    pub fn round(&self, number: Option<u32>) -> Result<Round> {
        let mut rounds = self.rounds()?.rounds.into_iter();
        let branch = self.branch().title();
        match number {
            None => rounds.next_back().ok_or_else(|| {
                Error::new(
                    Code::BadInput,
                    format!("there is no round on {branch}"),
                    "open one with `git crit request`",
                )
            }),
            Some(number) => rounds.find(|round| round.number == number).ok_or_else(|| {
                Error::new(
                    Code::BadInput,
                    format!("there is no round {number} on {branch}"),
                    "see the rounds with `git crit rounds`",
                )
            }),
        }
    }

    /// The comparison that a thread was written on. Outside a round, only its own side is known.
    pub(super) fn sides_of(&self, thread: &Thread) -> Result<Sides> {
        let opening = thread.opening();
        let Some(pinned) = opening.pinned else { return Ok(Sides::default()) };
        let rounds = self.rounds_in(self.store, opening.branch)?;
        let alone = Sides { old: Some(pinned.tree), new: Some(pinned.tree), round: None };
        Ok(pinned.round.and_then(|id| rounds.by_id(id)).map_or(alone, Sides::from))
    }

    /// Gives the tree that a pinned thread stays with: its round's side as last requested, or
    /// else the one it was written on. Each branch's rounds are read once.
    pub(super) fn pinned_trees(
        &self,
        threads: &[&Thread],
    ) -> Result<impl Fn(&Thread) -> Option<Oid> + use<>> {
        let mut rounds = foldhash::HashMap::<Id, Rounds>::default();
        for opening in threads.iter().map(|thread| thread.opening()) {
            if opening.pinned.is_some() && !rounds.contains_key(&opening.branch) {
                rounds.insert(opening.branch, self.rounds_in(self.store, opening.branch)?);
            }
        }
        Ok(move |thread: &Thread| {
            let opening = thread.opening();
            let pinned = opening.pinned?;
            let round = pinned.round.and_then(|id| rounds.get(&opening.branch)?.by_id(id));
            Some(round.and_then(|round| round.tree(opening.side)).unwrap_or(pinned.tree))
        })
    }
}
