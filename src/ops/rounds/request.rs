//! Opens a round, or refreshes the speaker's unfinished one on the same source.

use super::document::adopt_inherited;
use super::revise::{add_request, complete_reports, keep_sides, set_sides};
use super::source::{Source, lies_apart, sides_of_source, source_name};
use crate::analysis::{self, LocatedThread, Sides};
use crate::error::{Code, Result};
use crate::model::{Anchor, Entry, Id, Round, Rounds, Side, Thread};
use crate::ops::comment::create::{check_target, prepare_threads_in};
use crate::ops::comment::documents::on_documents;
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
    let is_apart = lies_apart(workspace, &name, &sides)?;
    // The branch's rounds with this one refreshed, and last.
    let refreshed = |workspace: &Workspace, new_id: Id| -> Result<(Rounds, Round)> {
        let mut rounds = read_rounds(workspace)?;
        adopt_inherited(workspace, &mut rounds, &name, workspace.actor())?;
        let is_free = rounds.by_id(new_id).is_none();
        let round = rounds.resume(&name, workspace.actor());
        if is_free && round.requests.is_empty() && round.submissions.is_empty() {
            round.id = new_id;
        }
        (round.source, round.is_apart) = (name.clone(), is_apart);
        round.title = title.clone().or(round.title.take());
        set_sides(workspace, round, &sides)?;
        let round = round.clone();
        Ok((rounds, round))
    };
    let prepare = |workspace: &Workspace, rounds: &Rounds, round: &Round| {
        let notes = counted_on(&Sides::from(round), new.notes.clone());
        let notes = without_repeats(workspace, on_documents(workspace, rounds, &notes)?.into())?;
        if notes.is_empty() {
            Ok(None)
        } else {
            prepare_threads_in(workspace, rounds, &notes).map(Some)
        }
    };
    let (rounds, expected) = refreshed(workspace, Id::random())?;
    let prepared = prepare(workspace, &rounds, &expected)?;
    let files = analysis::compare_sides(workspace, &sides)?.files.len();
    let (round, threads) = transact(workspace, "request", |transaction| {
        let workspace = transaction.workspace;
        let (mut rounds, mut round) = refreshed(workspace, expected.id)?;
        let mut prepared_again = None;
        if round.id != expected.id {
            // Another request or a submit came first, so the notes belong to another round.
            prepared_again = prepare(workspace, &rounds, &round)?;
        }
        add_request(transaction, &mut round);
        keep_sides(transaction, &round);
        rounds.rounds.pop();
        rounds.rounds.push(round.clone());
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
    if round.new.is_some() {
        complete_reports(workspace, &round)?;
    }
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
