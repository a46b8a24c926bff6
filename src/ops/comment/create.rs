//! The one operation that creates threads.

use super::documents::on_documents;
use super::new_thread::NewThread;
use super::place::place_threads;
use crate::analysis::{self, LocatedThread};
use crate::error::{Code, Result};
use crate::git::FileContent;
use crate::limits::BATCH_ITEMS;
use crate::model::{
    Action, Anchor, Author, Capture, Entry, Event, Id, LeftOut, Opening, RepoPath, ReviewPoint,
    ReviewPointCause, Rounds, Thread, Time,
};
use crate::ops::message::{check_length, check_message};
use crate::workspace::{BaseSource, BranchState, Transaction, Workspace, transact};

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
    let new = on_documents(workspace, workspace.current()?.rounds()?, new)?;
    let prepared = prepare_threads(workspace, &new)?;
    let threads = transact(workspace, "comment", |transaction| prepared.open(transaction))?;
    let threads = analysis::locate_threads(workspace, threads)?;
    Ok(Opened { threads, left_out: prepared.left_out })
}

/// Checks where a thread would go, before anyone is asked to type its text. Returns the lines.
pub fn check_target(workspace: &Workspace, new: &NewThread) -> Result<Option<Anchor>> {
    let state = workspace.current()?;
    let new = on_documents(workspace, state.rounds()?, std::slice::from_ref(new))?;
    let placed = place_threads(&state, &new)?;
    Ok(placed.0.into_iter().next().and_then(|opening| opening.anchor))
}

pub fn prepare_threads(workspace: &Workspace, new: &[NewThread]) -> Result<Prepared> {
    prepare_threads_in(workspace, workspace.current()?.rounds()?, new)
}

/// `rounds` are the branch's as they will be when the threads are added.
pub fn prepare_threads_in(
    workspace: &Workspace,
    rounds: &Rounds,
    new: &[NewThread],
) -> Result<Prepared> {
    if new.len() > BATCH_ITEMS {
        let message = format!("{} comments are more than the limit of {BATCH_ITEMS}", new.len());
        return Err(Code::TooLarge.error(message, "add them in several parts"));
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
    let limit = workspace.settings().untracked.file_bytes;
    let is_large = |(path, file): &(RepoPath, FileContent)| {
        file.text.as_ref().is_some_and(|text| text.bytes().len() as u64 > limit)
            || analysis::is_left_out(&scan.left_out, path)
    };
    let large_files = files.into_iter().filter(is_large).map(|(path, _)| path).collect();
    let complete = |((opening, body), new): ((Opening, String), &NewThread)| {
        let before = Capture { file: opening.before.file, ..capture };
        let author = new.author.as_ref().unwrap_or(workspace.actor());
        let opening = following_source(&state, rounds, Opening { body, before, ..opening })?;
        Ok((opening, author.clone(), new.origin.clone()))
    };
    let openings = openings.into_iter().zip(bodies).zip(new).map(complete);
    let openings = openings.collect::<Result<_>>()?;
    Ok(Prepared { openings, capture, large_files, left_out: scan.left_out.clone() })
}

/// On a source that lies apart from the working tree, the before snapshot is that source.
fn following_source(state: &BranchState, rounds: &Rounds, opening: Opening) -> Result<Opening> {
    let round = opening.pinned.and_then(|pinned| rounds.by_id(pinned.round?));
    let round = round.filter(|round| round.is_apart);
    let (Some(round), Some(path)) = (round, &opening.path) else { return Ok(opening) };
    let Some(tree) = round.new else { return Ok(opening) };
    let file = state.workspace.version_at(tree, path)?;
    let before = Capture { file, ..state.on_source(round.id, tree)?.capture(&[])?.0 };
    Ok(Opening { before, follows: round.follows(), ..opening })
}

impl Prepared {
    /// Labels and adds the threads. It updates the branch's progress, so call it once.
    pub fn open(&self, transaction: &mut Transaction) -> Result<Vec<Thread>> {
        self.open_some(transaction, |_| true)
    }

    /// Only those at the wanted positions, for when another process has added some meanwhile.
    pub fn open_some(
        &self,
        transaction: &mut Transaction,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Result<Vec<Thread>> {
        let (workspace, at, changes) =
            (transaction.workspace, transaction.now, &mut transaction.changes);
        let state = workspace.current()?;
        let (head, mut threads) = (state.head, Vec::new());
        let wanted = self.openings.iter().enumerate().filter(|(position, _)| is_wanted(*position));
        for (opening, author, origin) in wanted.map(|(_, new)| new.clone()) {
            changes.keep_capture(&opening.before);
            let pinned = opening.pinned.map(|pinned| Entry::tree(pinned.tree));
            for entry in opening.counted_in.map(Entry::file).into_iter().chain(pinned) {
                changes.keep(entry);
            }
            // A branch's first record gets its id only now, under the lock.
            let action = Action::Open(Box::new(Opening { branch: state.branch.id, ..opening }));
            let (id, label) = (Id::random(), changes.take_label());
            let event = Event { id, thread: id, at, author, head, origin, action };
            changes.append(label, &event);
            threads.extend(Thread::fold(label, vec![event]));
        }
        if !threads.iter().any(|thread| thread.opening().follows.is_working_tree()) {
            return Ok(threads);
        }
        let (actor, capture) = (workspace.actor(), self.capture);
        transaction.update_progress(|progress| {
            if !actor.is_agent() && self.openings.iter().any(|(_, author, _)| author == actor) {
                let cause = ReviewPointCause::FirstComment;
                progress.review_point.get_or_insert(ReviewPoint { cause, at, head, capture });
            }
            if state.base().is_ok_and(|base| base.source == BaseSource::Head) {
                progress.review_start = capture.base;
            }
            progress.always_kept.extend(self.large_files.iter().cloned());
        })?;
        Ok(threads)
    }
}
impl Transaction<'_> {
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
        for event in &events {
            self.changes.append(thread.label, event);
        }
        *thread = thread.with(events);
        Ok(())
    }
}
