//! The one operation that creates threads.

use super::new_thread::NewThread;
use super::place::place_threads;
use crate::analysis::{self, LocatedThread};
use crate::error::{Code, Result};
use crate::git::FileContent;
use crate::limits::BATCH_ITEMS;
use crate::model::{
    Action, Anchor, Author, Capture, Entry, Event, Id, LeftOut, Opening, RepoPath, ReviewPoint,
    ReviewPointCause, Thread, Time,
};
use crate::ops::message::{check_length, check_message};
use crate::workspace::{BaseSource, Transaction, Workspace, transact};

/// A reply that was written elsewhere.
#[derive(Debug, Clone)]
pub struct NewReply {
    pub author: Author,
    /// It has passed [`check_message`].
    pub body: String,
    pub origin: String,
}

/// New threads, and what their snapshot leaves out.
pub struct Opened {
    pub threads: Vec<LocatedThread>,
    pub left_out: Vec<LeftOut>,
}

/// Threads that are checked, anchored and snapshotted, and only need labels.
pub struct Prepared {
    openings: Vec<(Opening, Author, Option<String>)>,
    capture: Capture,
    /// Commented files that are too large for a snapshot to take unasked.
    large_files: Vec<RepoPath>,
    pub left_out: Vec<LeftOut>,
}

/// Creates the threads with one snapshot: all of them, or none.
pub fn comment(workspace: &mut Workspace, new: &[NewThread]) -> Result<Opened> {
    let prepared = prepare_threads(workspace, new)?;
    let threads =
        transact(workspace, "comment", |transaction| transaction.open_threads(&prepared))?;
    Ok(Opened {
        threads: analysis::locate_threads(workspace, threads)?,
        left_out: prepared.left_out,
    })
}

/// Checks where a thread would go, before anyone is asked to type its text. Returns the lines.
pub fn check_target(workspace: &Workspace, new: &NewThread) -> Result<Option<Anchor>> {
    let placed = place_threads(&workspace.current()?, std::slice::from_ref(new))?;
    Ok(placed.0.into_iter().next().and_then(|opening| opening.anchor))
}

pub fn prepare_threads(workspace: &Workspace, new: &[NewThread]) -> Result<Prepared> {
    if new.len() > BATCH_ITEMS {
        return Err(Code::TooLarge.error(
            format!("{} comments are more than the limit of {BATCH_ITEMS}", new.len()),
            "add them in several parts",
        ));
    }
    let state = workspace.current()?;
    let body = |new: &NewThread| {
        check_length("suggestion", new.suggestion.as_deref().unwrap_or_default())?;
        check_message("comment", &new.body)
    };
    let bodies: Vec<String> =
        new.iter().map(|new| body(new).map_err(|error| new.blame(error))).collect::<Result<_>>()?;
    let (openings, files) = place_threads(&state, new)?;
    let (capture, scan) = state.capture(&files)?;
    let is_large = |file: &FileContent| {
        file.text.as_ref().is_some_and(|text| {
            text.bytes().len() as u64 > workspace.settings().untracked.file_bytes
        })
    };
    let is_crowded_out = |path: &RepoPath| scan.left_out.iter().any(|item| item.covers(path));
    let large_files = files
        .iter()
        .filter(|(path, file)| is_large(file) || is_crowded_out(path))
        .map(|(path, _)| path.clone())
        .collect();
    let complete = |((opening, body), new): ((Opening, String), &NewThread)| {
        let before = Capture { file: opening.before.file, ..capture };
        (
            Opening { body, before, ..opening },
            new.author.clone().unwrap_or(workspace.actor().clone()),
            new.origin.clone(),
        )
    };
    let openings = openings.into_iter().zip(bodies).zip(new).map(complete).collect();
    Ok(Prepared { openings, capture, large_files, left_out: scan.left_out.clone() })
}

impl Transaction<'_> {
    /// Labels and adds the threads. It updates the branch's reading, so call it once.
    pub fn open_threads(&mut self, prepared: &Prepared) -> Result<Vec<Thread>> {
        self.open_some_threads(prepared, |_| true)
    }

    /// Only those at the wanted positions, for when another process has added some meanwhile.
    pub fn open_some_threads(
        &mut self,
        prepared: &Prepared,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Result<Vec<Thread>> {
        let (workspace, at) = (self.workspace, self.now);
        let state = workspace.current()?;
        let mut threads = Vec::with_capacity(prepared.openings.len());
        let wanted =
            prepared.openings.iter().enumerate().filter(|(position, _)| is_wanted(*position));
        for (_, (opening, author, origin)) in wanted {
            self.changes.keep_capture(&opening.before);
            let also = opening
                .counted_in
                .map(Entry::file)
                .into_iter()
                .chain(opening.pinned.map(|pinned| Entry::tree(pinned.tree)));
            also.for_each(|entry| self.changes.keep(entry));
            // A branch's first record gets its id only now, under the lock.
            let action =
                Action::Open(Box::new(Opening { branch: state.branch.id, ..opening.clone() }));
            let (id, label) = (Id::random(), self.changes.take_label());
            let event = Event {
                id,
                thread: id,
                at,
                author: author.clone(),
                head: state.head,
                origin: origin.clone(),
                action,
            };
            self.changes.append(label, &event);
            threads.extend(Thread::fold(label, vec![event]));
        }
        let is_by_the_reviewer = !workspace.actor().is_agent()
            && prepared.openings.iter().any(|(_, author, _)| *author == *workspace.actor());
        if !threads.is_empty() {
            self.update_progress(|progress| {
                if is_by_the_reviewer {
                    let first = ReviewPoint {
                        cause: ReviewPointCause::FirstComment,
                        at,
                        head: state.head,
                        capture: prepared.capture,
                    };
                    progress.review_point.get_or_insert(first);
                }
                if state.base().is_ok_and(|base| base.source == BaseSource::Head) {
                    progress.review_start = prepared.capture.base;
                }
                progress.always_kept.extend(prepared.large_files.iter().cloned());
            })?;
        }
        Ok(threads)
    }

    /// Adds replies in this order, and leaves the thread's status alone.
    pub fn add_replies(&mut self, thread: &mut Thread, replies: &[&NewReply]) -> Result<()> {
        if replies.is_empty() {
            return Ok(());
        }
        let head = self.workspace.state_of(thread)?.head;
        let first = self.now.0.max(thread.updated_at().0 + 1);
        let event = |(reply, at): (&&NewReply, i64)| Event {
            id: Id::random(),
            thread: thread.id(),
            at: Time(at),
            author: reply.author.clone(),
            head,
            origin: Some(reply.origin.clone()),
            action: Action::Reply { body: reply.body.clone() },
        };
        let events: Vec<Event> = replies.iter().zip(first..).map(event).collect();
        events.iter().for_each(|event| self.changes.append(thread.label, event));
        *thread = thread.with(events);
        Ok(())
    }
}
