//! Opens a round, or refreshes the unfinished one on the same source.

use super::{Sides, Source, stored_at};
use crate::error::{Code, Error, Result};
use crate::model::round::{Request, Round};
use crate::model::{Anchor, Entry, Side, Thread};
use crate::review::{BaseSource, Counted, NewThread, Review, Shown, check_message};

const TITLE_CHARACTERS: usize = 200;

#[derive(Debug, Clone, Default)]
pub struct NewRequest {
    /// With None, a refreshed round keeps its title.
    pub title: Option<String>,
    pub source: Source,
    /// Remarks for the reviewer, counted on the source's new side or with `Counted::Old` its old one.
    pub notes: Vec<NewThread>,
}

pub struct Requested {
    pub round: Round,
    pub notes: Vec<Shown>,
    /// How many files the source changes.
    pub files: usize,
}

impl Review {
    /// Asks for a review, and voids the round's last verdict. The notes go in with it or not at all.
    pub fn request(&mut self, new: &NewRequest) -> Result<Requested> {
        let title = new.title.as_deref().map(check_title).transpose()?;
        let (name, sides) = (self.source_name(&new.source), self.sides(&new.source)?);
        let expected = self.rounds()?.resume(&name).id;
        let notes = Sides { round: Some(expected), ..sides }.count(new.notes.clone());
        let notes = self.without_repeats(notes)?;
        let prepared = (!notes.is_empty()).then(|| self.prepare_threads(&notes)).transpose()?;
        let files = self.comparison(&sides)?.files.len();
        let (round, threads) = self.write("request", |draft| {
            let review = draft.review;
            let mut rounds = review.rounds()?;
            let is_free = rounds.by_id(expected).is_none();
            let round = rounds.resume(&name);
            let mut prepared_again = None;
            if is_free && round.requests.is_empty() && round.submissions.is_empty() {
                round.id = expected;
            } else if round.id != expected && !notes.is_empty() {
                // Another request or a submit came first, so the notes belong to another round.
                let notes = Sides { round: Some(round.id), ..sides }.count(new.notes.clone());
                prepared_again = Some(review.prepare_threads(&review.without_repeats(notes)?)?);
            }
            round.requests.push(Request { at: draft.now, author: review.actor.clone() });
            round.title = title.clone().or(round.title.take());
            (round.old, round.new) = (sides.old, sides.new);
            let round = round.clone();
            for tree in sides.old.into_iter().chain(sides.new) {
                draft.changes.keep(Entry::tree(tree));
            }
            draft.changes.put_json(stored_at(review.scope), &rounds);
            if let Some(prepared) = prepared_again.as_ref().or(prepared.as_ref()) {
                return Ok((round, draft.open_threads(prepared)?));
            }
            // As with a first comment: a commit made while the agent waits must not empty the review.
            let base = review.base().ok().filter(|base| base.source == BaseSource::Head);
            if let Some(base) = base.filter(|_| sides.old.is_none()) {
                draft.changes.keep(Entry::tree(base.point.tree));
                draft.update_reading(|reading| {
                    reading.held_base = Some(base.point);
                    Ok(())
                })?;
            }
            Ok((round, Vec::new()))
        })?;
        Ok(Requested { round, notes: self.show_threads(threads)?, files })
    }

    /// A request that is run again must not double its notes.
    fn without_repeats(&self, mut notes: Vec<NewThread>) -> Result<Vec<NewThread>> {
        if notes.is_empty() {
            return Ok(notes);
        }
        let standing = self.store.threads(&self.repo, |thread| {
            thread.is_unresolved() && !thread.is_deleted() && self.branch().has(thread)
        })?;
        let mut said = foldhash::HashMap::<_, Vec<&Thread>>::default();
        for thread in &standing.threads {
            let opening = thread.opening();
            if let Some(first) = thread.comments().next().filter(|it| *it.author == self.actor) {
                said.entry((opening.path.clone(), first.body.to_owned())).or_default().push(thread);
            }
        }
        let is_on = |thread: &Thread, new: &Anchor| {
            let is_there =
                || self.locate(&[thread]).is_ok_and(|at| at[0].lines == Some(new.range()));
            thread.opening().anchor.as_ref().is_some_and(|old| {
                old.text == new.text && (old.twins.or(new.twins).is_none() || is_there())
            })
        };
        let is_repeat = |note: &NewThread| {
            let body = check_message("comment", &note.body).ok()?;
            let alike = said.get(&(note.path.clone(), body))?;
            let lines = self.check_target(note).ok()?;
            let (side, round) = match note.counted {
                Counted::Pinned(pinned, side) => (side, pinned.round),
                Counted::Old => (Side::Old, None),
                _ => (Side::New, None),
            };
            Some(alike.iter().any(|thread| {
                let old = thread.opening();
                (old.intent, &old.suggestion) == (note.intent, &note.suggestion)
                    && (old.side, old.pinned.and_then(|pinned| pinned.round)) == (side, round)
                    && lines.as_ref().map_or(old.anchor.is_none(), |lines| is_on(thread, lines))
            }))
        };
        notes.retain(|note| is_repeat(note) != Some(true));
        Ok(notes)
    }
}

impl Sides {
    /// The same threads, with their lines counted on these sides.
    pub fn count(&self, mut notes: Vec<NewThread>) -> Vec<NewThread> {
        for note in notes.iter_mut().filter(|note| note.path.is_some()) {
            let side = if note.counted == Counted::Old { Side::Old } else { Side::New };
            note.counted = self.counted(side);
        }
        notes
    }
}

fn check_title(title: &str) -> Result<String> {
    let title = check_message("title", title)?;
    if title.contains('\n') || title.chars().count() > TITLE_CHARACTERS {
        return Err(Error::new(
            Code::BadMessage,
            format!("a title is one line of at most {TITLE_CHARACTERS} characters"),
            "shorten it, and put the rest in a note",
        ));
    }
    Ok(title.trim().to_owned())
}
