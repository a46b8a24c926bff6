//! Runs an operation as one transaction.

use super::opened::Workspace;
use super::tracking::find_all_branches;
use crate::error::Result;
use crate::model::{
    Action, After, Author, Event, Id, ReviewProgress, Status, StatusChange, Thread, Time, Work,
};
use crate::store::{Changes, Lock, Store, kept_moving, layout};

/// The changes that an operation is making.
pub struct Transaction<'r> {
    pub workspace: &'r Workspace,
    pub changes: Changes,
    pub now: Time,
    /// The records of deleted branches that nothing refers to any more.
    pub forgotten_branches: Vec<Id>,
}

/// Runs `operation` on the newest state, with other writers kept waiting, and makes what it
/// drafted durable. Slow work such as a snapshot belongs before this call. If the operation
/// fails or drafts nothing, nothing is written.
pub fn transact<T>(
    workspace: &mut Workspace,
    reason: &str,
    operation: impl Fn(&mut Transaction<'_>) -> Result<T>,
) -> Result<T> {
    let lock = Lock::acquire(&workspace.repo)?;
    for _ in 0..5 {
        workspace.set_store(Store::open(&workspace.repo)?);
        find_all_branches(workspace)?;
        let mut transaction = Transaction {
            workspace,
            changes: Changes::new(&workspace.repo, workspace.store())?,
            now: workspace.context().now(),
            forgotten_branches: Vec::new(),
        };
        let outcome = operation(&mut transaction)?;
        let Transaction { mut changes, forgotten_branches, .. } = transaction;
        if changes.is_empty() {
            return Ok(outcome);
        }
        let (store, head) = (workspace.store(), workspace.head.clone());
        workspace.edit_branches(|repo, branches| {
            branches.index.branches.retain(|branch| !forgotten_branches.contains(&branch.id));
            branches.record(repo, store, &head, &mut changes, &lock)
        })?;
        if let Some(store) = changes.commit(&workspace.repo, &lock, reason)? {
            workspace.set_store(store);
            return Ok(outcome);
        }
    }
    Err(kept_moving())
}

impl Transaction<'_> {
    /// Adds an event to a thread, in the speaker's name.
    pub fn act(&mut self, thread: &mut Thread, action: Action) -> Result<()> {
        self.act_as(thread, self.workspace.actor().clone(), action).map(drop)
    }

    /// Returns the event's id.
    pub fn act_as(&mut self, thread: &mut Thread, author: Author, action: Action) -> Result<Id> {
        let event = Event {
            id: Id::random(),
            thread: thread.id(),
            // A thread's events are ordered by time, which must hold even if the clock is put back.
            at: self.now.max(Time(thread.updated_at().0 + 1)),
            author,
            head: self.workspace.state_of(thread)?.head,
            origin: None,
            action,
        };
        let id = event.id;
        self.append(thread, event);
        Ok(id)
    }

    pub fn append(&mut self, thread: &mut Thread, event: Event) {
        if let Action::Status(change) = &event.action {
            for after in change.after.iter().chain(&change.sent_back) {
                self.changes.keep_capture(&after.capture);
                for version in after.work.iter().flat_map(Work::versions) {
                    self.changes.keep_version(version);
                }
            }
        }
        self.changes.append(thread.label, &event);
        *thread = thread.with([event]);
    }

    pub fn set_status(&mut self, thread: &mut Thread, change: StatusChange) -> Result<()> {
        let change = StatusChange { supersedes: thread.status_heads(), ..change };
        self.act(thread, Action::Status(Box::new(change)))
    }

    /// `sent_back` is the working tree now.
    pub fn reopen(&mut self, thread: &mut Thread, sent_back: Option<After>) -> Result<()> {
        if thread.status() == Status::Open {
            return Ok(());
        }
        self.set_status(thread, StatusChange { sent_back, ..StatusChange::to(Status::Open) })
    }

    /// Changes the current branch's marks, review point or starting base. Call it once.
    pub fn update_progress(&mut self, update: impl FnOnce(&mut ReviewProgress)) -> Result<()> {
        let state = self.workspace.current()?;
        let before = state.progress()?;
        let mut progress = before.clone();
        update(&mut progress);
        if progress != *before {
            self.changes.put_json(layout::progress(state.branch.id), &progress);
        }
        Ok(())
    }
}
