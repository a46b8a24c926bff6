//! The one operation that creates threads.

mod place;

use std::sync::Arc;

use super::message::{check_length, check_message};
use super::selection::Selection;
use super::write::Draft;
use super::{BaseSource, Review, Shown};
use crate::error::{Code, Error, Result};
use crate::git::FileContent;
use crate::limits::BATCH_ITEMS;
use crate::model::{
    Action, Anchor, Author, Capture, Entry, Event, Id, Intent, LeftOut, Opening, Pinned, RepoPath,
    ReviewPoint, ReviewPointCause, Side, Thread, Time,
};
use crate::text::Text;

/// A thread to create.
#[derive(Debug, Clone, Default)]
pub struct NewThread {
    /// None for the whole review.
    pub path: Option<RepoPath>,
    pub selection: Selection,
    pub counted: Counted,
    pub intent: Intent,
    pub body: String,
    pub suggestion: Option<String>,
    /// Someone other than the speaker, such as a linter.
    pub author: Option<Author>,
    /// See [`Event::origin`].
    pub origin: Option<String>,
    /// Where in a larger input it came from, for errors: "line 3".
    pub place: Option<String>,
}

/// A reply that was written elsewhere.
#[derive(Debug, Clone)]
pub(crate) struct NewReply {
    pub author: Author,
    /// It has passed [`check_message`].
    pub body: String,
    pub origin: String,
}

/// The version in which a selection's lines are counted.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Counted {
    #[default]
    Worktree,
    /// The working tree's file as the person saw it, whatever has become of it since.
    Seen(Arc<Text>),
    /// The selected text must also be in the working tree, once.
    Revision(String),
    Staged,
    /// The base.
    Old,
    /// One side of a comparison that the thread stays with.
    Pinned(Pinned, Side),
}

/// New threads, and what their snapshot leaves out.
pub struct Opened {
    pub threads: Vec<Shown>,
    pub left_out: Vec<LeftOut>,
}

/// Threads that are checked, anchored and snapshotted, and only need labels.
pub(crate) struct Prepared {
    openings: Vec<(Opening, Author, Option<String>)>,
    capture: Capture,
    /// Commented files that are too large for a snapshot to take unasked.
    large_files: Vec<RepoPath>,
    pub left_out: Vec<LeftOut>,
}

impl Review {
    /// Creates the threads with one snapshot: all of them, or none.
    pub fn comment(&mut self, new: &[NewThread]) -> Result<Opened> {
        let prepared = self.prepare_threads(new)?;
        let threads = self.write("comment", |draft| draft.open_threads(&prepared))?;
        Ok(Opened { threads: self.show_threads(threads)?, left_out: prepared.left_out })
    }

    /// Checks where a thread would go, before anyone is asked to type its text. Returns the lines.
    pub fn check_target(&self, new: &NewThread) -> Result<Option<Anchor>> {
        let placed = self.place_threads(&*self.here()?, std::slice::from_ref(new))?;
        Ok(placed.0.into_iter().next().and_then(|opening| opening.anchor))
    }

    pub(crate) fn prepare_threads(&self, new: &[NewThread]) -> Result<Prepared> {
        if new.len() > BATCH_ITEMS {
            return Err(Error::new(
                Code::TooLarge,
                format!("{} comments are more than the limit of {BATCH_ITEMS}", new.len()),
                "add them in several parts",
            ));
        }
        let site = self.here()?;
        let body = |new: &NewThread| {
            check_length("suggestion", new.suggestion.as_deref().unwrap_or_default())?;
            check_message("comment", &new.body)
        };
        let bodies: Vec<String> = new
            .iter()
            .map(|new| body(new).map_err(|error| new.blame(error)))
            .collect::<Result<_>>()?;
        let (openings, files) = self.place_threads(&site, new)?;
        let (capture, scan) = self.capture(&site, &files)?;
        let is_large = |file: &FileContent| {
            file.text
                .as_ref()
                .is_some_and(|text| text.bytes().len() as u64 > self.settings.untracked.file_bytes)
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
                new.author.clone().unwrap_or(self.actor.clone()),
                new.origin.clone(),
            )
        };
        let openings = openings.into_iter().zip(bodies).zip(new).map(complete).collect();
        Ok(Prepared { openings, capture, large_files, left_out: scan.left_out.clone() })
    }
}

impl Draft<'_> {
    /// Labels and adds the threads. It updates the branch's reading, so call it once.
    pub(crate) fn open_threads(&mut self, prepared: &Prepared) -> Result<Vec<Thread>> {
        self.open_some_threads(prepared, |_| true)
    }

    /// Only those at the wanted positions, for when another process has added some meanwhile.
    pub(crate) fn open_some_threads(
        &mut self,
        prepared: &Prepared,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Result<Vec<Thread>> {
        let (review, at) = (self.review, self.now);
        let site = review.here()?;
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
                Action::Open(Box::new(Opening { branch: site.branch.id, ..opening.clone() }));
            let (id, label) = (Id::random(), self.changes.take_label());
            let event = Event {
                id,
                thread: id,
                at,
                author: author.clone(),
                head: site.head,
                origin: origin.clone(),
                action,
            };
            self.changes.append(label, &event);
            threads.extend(Thread::fold(label, vec![event]));
        }
        let is_by_the_reviewer = !review.actor.is_agent()
            && prepared.openings.iter().any(|(_, author, _)| *author == review.actor);
        if !threads.is_empty() {
            self.update_reading(|reading| {
                if is_by_the_reviewer {
                    let first = ReviewPoint {
                        cause: ReviewPointCause::FirstComment,
                        at,
                        head: site.head,
                        capture: prepared.capture,
                    };
                    reading.review_point.get_or_insert(first);
                }
                if review.base_of(&site).is_ok_and(|base| base.source == BaseSource::Head) {
                    reading.held_base = prepared.capture.base;
                }
                reading.always_kept.extend(prepared.large_files.iter().cloned());
                Ok(())
            })?;
        }
        Ok(threads)
    }

    /// Adds replies in this order, and leaves the thread's status alone.
    pub(crate) fn add_replies(&mut self, thread: &mut Thread, replies: &[&NewReply]) -> Result<()> {
        if replies.is_empty() {
            return Ok(());
        }
        let head = self.review.site_of(thread)?.head;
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
