//! Runs an operation as one transaction.

use super::Review;
use crate::error::Result;
use crate::model::{Action, Author, Event, Id, Reading, Status, StatusChange, Thread, Time};
use crate::store::{Changes, Lock, Store, kept_moving, layout};

/// The changes that an operation is making.
pub(crate) struct Draft<'r> {
    pub review: &'r Review,
    pub changes: Changes,
    pub now: Time,
    /// The records of deleted branches that nothing refers to any more.
    pub forgotten_branches: Vec<Id>,
}

impl Review {
    /// Runs `operation` on the newest state, with other writers kept waiting, and makes what it
    /// drafted durable. Slow work such as a snapshot belongs before this call. If the operation
    /// fails or drafts nothing, nothing is written.
    pub(crate) fn write<T>(
        &mut self,
        reason: &str,
        operation: impl Fn(&mut Draft<'_>) -> Result<T>,
    ) -> Result<T> {
        let lock = Lock::acquire(&self.repo)?;
        for _ in 0..5 {
            self.store = Store::open(&self.repo)?;
            self.find_branches(true)?;
            let mut draft = Draft {
                review: self,
                changes: Changes::new(&self.repo, self.store)?,
                now: self.context.now(),
                forgotten_branches: Vec::new(),
            };
            let outcome = operation(&mut draft)?;
            let Draft { mut changes, forgotten_branches, .. } = draft;
            if changes.is_empty() {
                return Ok(outcome);
            }
            self.branches.index.branches.retain(|branch| !forgotten_branches.contains(&branch.id));
            self.record_branches(&mut changes, &lock)?;
            if let Some(store) = changes.commit(&self.repo, &lock, reason)? {
                self.store = store;
                self.sites = Default::default();
                return Ok(outcome);
            }
        }
        Err(kept_moving())
    }
}

impl Draft<'_> {
    /// Adds an event to a thread, in the speaker's name.
    pub fn act(&mut self, thread: &mut Thread, action: Action) -> Result<()> {
        self.act_as(thread, self.review.actor.clone(), action).map(drop)
    }

    /// Returns the event's id.
    pub fn act_as(&mut self, thread: &mut Thread, author: Author, action: Action) -> Result<Id> {
        let event = Event {
            id: Id::random(),
            thread: thread.id(),
            // A thread's events are ordered by time, which must hold even if the clock is put back.
            at: self.now.max(Time(thread.updated_at().0 + 1)),
            author,
            head: self.review.site_of(thread)?.head,
            origin: None,
            action,
        };
        let id = event.id;
        self.append(thread, event);
        Ok(id)
    }

    pub fn append(&mut self, thread: &mut Thread, event: Event) {
        if let Action::Status(change) = &event.action
            && let Some(after) = &change.after
        {
            self.changes.keep_capture(&after.capture);
        }
        self.changes.append(thread.label, &event);
        *thread = thread.with([event]);
    }

    pub fn set_status(&mut self, thread: &mut Thread, change: StatusChange) -> Result<()> {
        let change = StatusChange { supersedes: thread.status_heads(), ..change };
        self.act(thread, Action::Status(Box::new(change)))
    }

    pub fn reopen(&mut self, thread: &mut Thread) -> Result<()> {
        match thread.status() {
            Status::Open => Ok(()),
            _ => self.set_status(thread, StatusChange::to(Status::Open)),
        }
    }

    /// Changes the marks, review point or held base of the branch in scope. Call it once.
    pub fn update_reading(
        &mut self,
        update: impl FnOnce(&mut Reading) -> Result<()>,
    ) -> Result<()> {
        let site = self.review.here()?;
        let before = self.review.reading(&site)?;
        let mut reading = before.clone();
        update(&mut reading)?;
        if reading != *before {
            self.changes.put_json(layout::reading(site.branch.id), &reading);
        }
        Ok(())
    }
}
