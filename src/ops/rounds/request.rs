//! Opens a round, or refreshes the unfinished one on the same source.

use super::source::{Source, sides_of_source, source_name};
use crate::analysis::{self, LocatedThread, Sides};
use crate::error::{Code, Result};
use crate::model::{Anchor, Entry, Request, Round, Side, Thread};
use crate::ops::comment::create::{check_target, prepare_threads};
use crate::ops::comment::new_thread::{CountedIn, NewThread, counted_on};
use crate::ops::message::check_message;
use crate::store::layout;
use crate::workspace::{BaseSource, Workspace, read_rounds, transact};

const TITLE_CHARACTERS: usize = 200;

#[derive(Debug, Clone, Default)]
pub struct NewRequest {
    /// With None, a refreshed round keeps its title.
    pub title: Option<String>,
    pub source: Source,
    /// Remarks for the reviewer, counted on the source's new side or with `CountedIn::Old` its old one.
    pub notes: Vec<NewThread>,
}

pub struct Requested {
    pub round: Round,
    pub notes: Vec<LocatedThread>,
    /// How many files the source changes.
    pub files: usize,
}

/// Asks for a review, and voids the round's last verdict. The notes go in with it or not at all.
pub fn request(workspace: &mut Workspace, new: &NewRequest) -> Result<Requested> {
    let title = new.title.as_deref().map(check_title).transpose()?;
    let (name, sides) =
        (source_name(workspace, &new.source), sides_of_source(workspace, &new.source)?);
    let expected = read_rounds(workspace)?.resume(&name).id;
    let notes = counted_on(&Sides { round: Some(expected), ..sides }, new.notes.clone());
    let notes = without_repeats(workspace, notes)?;
    let prepared = if notes.is_empty() { None } else { Some(prepare_threads(workspace, &notes)?) };
    let files = analysis::compare_sides(workspace, &sides)?.files.len();
    let (round, threads) = transact(workspace, "request", |transaction| {
        let workspace = transaction.workspace;
        let mut rounds = read_rounds(workspace)?;
        let is_free = rounds.by_id(expected).is_none();
        let round = rounds.resume(&name);
        let mut prepared_again = None;
        if is_free && round.requests.is_empty() && round.submissions.is_empty() {
            round.id = expected;
        } else if round.id != expected && !notes.is_empty() {
            // Another request or a submit came first, so the notes belong to another round.
            let notes = counted_on(&Sides { round: Some(round.id), ..sides }, new.notes.clone());
            prepared_again = Some(prepare_threads(workspace, &without_repeats(workspace, notes)?)?);
        }
        round.requests.push(Request { at: transaction.now, author: workspace.actor().clone() });
        round.title = title.clone().or(round.title.take());
        (round.old, round.new) = (sides.old, sides.new);
        let round = round.clone();
        for tree in sides.old.into_iter().chain(sides.new) {
            transaction.changes.keep(Entry::tree(tree));
        }
        transaction.changes.put_json(layout::rounds(workspace.branch().id), &rounds);
        if let Some(prepared) = prepared_again.as_ref().or(prepared.as_ref()) {
            return Ok((round, prepared.open(transaction)?));
        }
        // As with a first comment: a commit made while the agent waits must not empty the review.
        if let Ok(base) = workspace.base()
            && base.source == BaseSource::Head
            && sides.old.is_none()
        {
            transaction.changes.keep(Entry::tree(base.point.tree));
            transaction.update_progress(|progress| progress.review_start = Some(base.point))?;
        }
        Ok((round, Vec::new()))
    })?;
    Ok(Requested { round, notes: analysis::locate_threads(workspace, threads)?, files })
}

/// A request that is run again must not double its notes.
fn without_repeats(workspace: &Workspace, mut notes: Vec<NewThread>) -> Result<Vec<NewThread>> {
    if notes.is_empty() {
        return Ok(notes);
    }
    let standing = workspace.threads(Thread::is_live)?;
    let mut said = foldhash::HashMap::<_, Vec<&Thread>>::default();
    for thread in standing.iter().filter(|thread| thread.author() == workspace.actor()) {
        let Some(first) = thread.comments().next() else { continue };
        let key = (thread.opening().path.clone(), first.body.to_owned());
        said.entry(key).or_default().push(thread);
    }
    let is_on = |thread: &Thread, new: &Anchor| {
        let is_there = || {
            analysis::locate(workspace, &[thread]).is_ok_and(|at| at[0].lines == Some(new.range()))
        };
        thread.opening().anchor.as_ref().is_some_and(|old| {
            old.text == new.text && (old.twins.or(new.twins).is_none() || is_there())
        })
    };
    let is_repeat = |note: &NewThread| {
        let body = check_message("comment", &note.body).ok()?;
        let alike = said.get(&(note.path.clone(), body))?;
        let lines = check_target(workspace, note).ok()?;
        let (side, round) = match note.counted {
            CountedIn::Pinned(pinned, side) => (side, pinned.round),
            CountedIn::Old => (Side::Old, None),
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

fn check_title(title: &str) -> Result<String> {
    let title = check_message("title", title)?;
    if title.contains('\n') || title.chars().count() > TITLE_CHARACTERS {
        let message = format!("a title is one line of at most {TITLE_CHARACTERS} characters");
        return Err(Code::BadMessage.error(message, "shorten it, and put the rest in a note"));
    }
    Ok(title.trim().to_owned())
}
