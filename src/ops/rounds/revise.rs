//! Threads on a source that lies apart from the working tree are answered by revising that source.
//! The report may come before the request that brings the revision, or after it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::source::{ABSENT_FILE, Source, read_limited, sides_of_source};
use crate::analysis::{self, Sides};
use crate::error::Result;
use crate::model::{Entry, Id, Label, Request, Round, SourceName, Status, StatusChange, Thread};
use crate::ops::evidence::take_after_snapshots;
use crate::ops::reply::change_threads;
use crate::store::layout;
use crate::workspace::{Transaction, Workspace, rounds_in, transact};

/// Gives a round these sides. A document's old side is the version that was last reviewed.
pub fn set_sides(workspace: &Workspace, round: &mut Round, sides: &Sides) -> Result<()> {
    if !round.is_document() {
        round.old = sides.old;
    } else if round.new != sides.new {
        round.old = analysis::reviewed_version(workspace, round)?.or(sides.old);
    }
    round.new = sides.new;
    Ok(())
}

/// Records a request for the round as it is now, which voids its verdict.
pub fn add_request(transaction: &Transaction, round: &mut Round) {
    round.requests.push(Request {
        at: transaction.now,
        author: transaction.workspace.actor().clone(),
        title: round.title.clone(),
        version: if round.is_document() { round.new } else { None },
    });
}

pub fn keep_sides(transaction: &mut Transaction, round: &Round) {
    for tree in round.old.into_iter().chain(round.new) {
        transaction.changes.keep(Entry::tree(tree));
    }
}

/// Reads again the sources that these threads follow. Returns the threads whose revision cannot be
/// seen until the next request.
pub fn read_revisions(workspace: &mut Workspace, threads: &[Thread]) -> Result<Vec<Label>> {
    let mut groups: BTreeMap<(Id, Id), (Round, Vec<&Thread>)> = BTreeMap::new();
    for thread in threads.iter().filter(|thread| thread.followed_round().is_some()) {
        if let Some((branch, round)) = workspace.pinned_round(thread)? {
            groups.entry((branch, round.id)).or_insert((round, Vec::new())).1.push(thread);
        }
    }
    let mut unseen = Vec::new();
    for ((branch, id), (round, threads)) in groups {
        let sides =
            source_now(workspace, &round).and_then(|it| sides_of_source(workspace, &it).ok());
        let is_files = matches!(round.source, SourceName::Files(_));
        // A patch or a commit is often made only once all the threads are handled.
        let is_conclusive = sides.is_some() && (is_files || round.is_document());
        let mut sides = sides.unwrap_or(Sides::from(&round));
        if is_files {
            sides.old = round.old;
        }
        if sides.new != round.new {
            store_revision(workspace, (branch, id), &sides)?;
        }
        let is_unseen = |thread: &&Thread| {
            let sent_back = thread.sent_back().map(|(event, start)| (event.at, start.capture));
            let (at, start) = sent_back.unwrap_or((thread.events()[0].at, thread.opening().before));
            !is_conclusive
                && start.snapshot == sides.new
                && round.requests.last().is_none_or(|request| request.at <= at)
        };
        unseen.extend(threads.into_iter().filter(is_unseen).map(|thread| thread.label));
    }
    Ok(unseen)
}

fn store_revision(workspace: &mut Workspace, (branch, id): (Id, Id), sides: &Sides) -> Result<()> {
    transact(workspace, "revise", |transaction| {
        let workspace = transaction.workspace;
        let mut rounds = rounds_in(workspace, workspace.store(), branch)?;
        let Some(round) = rounds.rounds.iter_mut().find(|it| it.id == id) else { return Ok(()) };
        set_sides(workspace, round, sides)?;
        // An approval is of the version that was read.
        if round.is_approved() {
            add_request(transaction, round);
        }
        keep_sides(transaction, round);
        transaction.changes.put_json(layout::rounds(branch), &rounds);
        Ok(())
    })
}

/// None if it came as text or from a pipe, is gone, or may not be read.
fn source_now(workspace: &Workspace, round: &Round) -> Option<Source> {
    let root = workspace.root().ok()?;
    let path = |name: &String| -> Option<PathBuf> {
        let real = root.join(name).canonicalize().ok()?;
        let is_allowed = !workspace.context().is_confined || real.starts_with(root);
        // A name such as /dev/stdin means something else to each process.
        let is_same = Path::new(name).is_relative() || real == Path::new(name);
        (is_allowed && is_same && real.is_file()).then(|| root.join(name))
    };
    let read = |name: &String| path(name).and_then(|path| read_limited(&path, &path).ok());
    Some(match round.source.clone() {
        SourceName::Range(range) => Source::Range(range),
        SourceName::Patch(name) if name != "-" => Source::Patch { content: read(&name)?, name },
        SourceName::Document { name, file } => {
            Source::Document { name, content: read(file.as_ref()?)?, file }
        }
        SourceName::Files(names) => {
            let pair = |name| Some((ABSENT_FILE.into(), path(name)?));
            Source::Files(names.iter().map(pair).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

/// After a request, takes the snapshots of the reports on its source that showed no change so far.
pub fn complete_reports(workspace: &mut Workspace, round: &Round) -> Result<()> {
    let is_incomplete = |thread: &Thread| {
        thread.followed_round() == Some(round.id)
            && thread.is_live()
            && thread.handling().is_some()
            && thread.after().is_none_or(|after| {
                thread.lacks_requested_change() && after.capture.snapshot != round.new
            })
    };
    for thread in workspace.threads(is_incomplete)? {
        let Some((report, handling)) = thread.handling() else { continue };
        // What it named may not have changed after all.
        let afters = take_after_snapshots(workspace, &[&thread], &handling.also)
            .or_else(|_| take_after_snapshots(workspace, &[&thread], &[]))?;
        let after = afters.of_report(thread.label, handling.declined);
        change_threads(workspace, "handle", &[thread.label], |transaction, now| {
            if now.status_heads() != [report.id] {
                return Ok(());
            }
            let (after, declined) = (after.clone(), handling.declined);
            let change = StatusChange { after, declined, ..StatusChange::to(Status::Handled) };
            transaction.set_status(now, change)
        })?;
    }
    Ok(())
}
