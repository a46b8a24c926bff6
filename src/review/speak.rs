//! Replies, and editing, deleting and restoring what was said.

use super::message::check_message;
use super::write::Draft;
use super::{CommentRef, Review, Shown};
use crate::error::{Code, Error, Result};
use crate::model::{Action, Comment, Id, Label, Thread};

impl Review {
    /// A person's reply reopens the thread. An agent's leaves its status alone.
    pub fn reply(&mut self, labels: &[Label], body: &str) -> Result<Vec<Shown>> {
        let body = check_message("reply", body)?;
        self.change_threads("reply", labels, |draft, thread| {
            draft.act(thread, Action::Reply { body: body.clone() })?;
            if draft.review.actor.is_agent() { Ok(()) } else { draft.reopen(thread) }
        })
    }

    /// The text that [`edit`](Self::edit) would replace, if the speaker may edit it.
    pub fn editable_text(&self, target: CommentRef) -> Result<String> {
        let threads = self.threads_labelled(&[target.label])?;
        let comment = self.own_comment(&threads[0], target.comment, "edit")?;
        match comment.deleted {
            true => Err(Error::new(
                Code::UnknownThread,
                format!("{}.{} was deleted", target.label, comment.number),
                format!(
                    "bring it back with `git crit restore {}.{}`",
                    target.label, comment.number
                ),
            )),
            false => Ok(comment.body.to_owned()),
        }
    }

    pub fn edit(&mut self, target: CommentRef, body: &str) -> Result<Vec<Shown>> {
        let body = check_message("comment", body)?;
        self.change_threads("edit", &[target.label], |draft, thread| {
            match draft.review.editable_text(target)? == body {
                true => Ok(()),
                false => {
                    draft.act(thread, Action::Edit { comment: target.comment, body: body.clone() })
                }
            }
        })
    }

    /// Deletes threads or single replies, until `gc` drops them for good.
    pub fn delete(&mut self, targets: &[CommentRef]) -> Result<Vec<Shown>> {
        self.set_deleted(targets, true)
    }

    pub fn restore(&mut self, targets: &[CommentRef]) -> Result<Vec<Shown>> {
        self.set_deleted(targets, false)
    }

    fn set_deleted(&mut self, targets: &[CommentRef], deleted: bool) -> Result<Vec<Shown>> {
        let verb = if deleted { "delete" } else { "restore" };
        let labels: Vec<Label> = targets.iter().map(|target| target.label).collect();
        let mut comments: foldhash::HashMap<Label, Vec<Id>> = Default::default();
        targets
            .iter()
            .for_each(|target| comments.entry(target.label).or_default().push(target.comment));
        let threads = self.write(verb, |draft| {
            let mut threads = draft.review.stored_threads(&labels)?;
            for thread in &mut threads {
                for &comment in &comments[&thread.label] {
                    if comment == thread.id() {
                        draft.review.check_holds_no_person(thread, verb)?;
                    }
                    if draft.review.own_comment(thread, comment, verb)?.deleted != deleted {
                        draft.act(
                            thread,
                            if deleted {
                                Action::Delete { comment }
                            } else {
                                Action::Restore { comment }
                            },
                        )?;
                    }
                }
            }
            Ok(threads)
        })?;
        self.show_threads(threads)
    }

    /// Applies one change to each of these threads, in one transaction.
    pub(super) fn change_threads(
        &mut self,
        reason: &str,
        labels: &[Label],
        change: impl Fn(&mut Draft<'_>, &mut Thread) -> Result<()>,
    ) -> Result<Vec<Shown>> {
        let threads = self.write(reason, |draft| {
            let mut threads = draft.review.threads_labelled(labels)?;
            threads.iter_mut().try_for_each(|thread| change(draft, thread))?;
            Ok(threads)
        })?;
        self.show_threads(threads)
    }

    fn own_comment<'t>(&self, thread: &'t Thread, id: Id, verb: &str) -> Result<Comment<'t>> {
        let comment = thread.all_comments().find(|comment| comment.id == id).ok_or_else(|| {
            Error::new(
                Code::UnknownThread,
                format!("{} has no comment {id}", thread.label),
                format!("see its comments with `git crit show {}`", thread.label),
            )
        })?;
        if self.actor.is_agent() && !comment.author.is_agent() {
            Err(not_the_agents(thread, verb))
        } else {
            Ok(comment)
        }
    }

    /// An agent may close or remove a whole thread only if no person has spoken in it.
    pub(super) fn check_holds_no_person(&self, thread: &Thread, verb: &str) -> Result<()> {
        let holds_a_person = thread.comments().any(|comment| !comment.author.is_agent());
        if self.actor.is_agent() && holds_a_person {
            Err(not_the_agents(thread, verb))
        } else {
            Ok(())
        }
    }
}

fn not_the_agents(thread: &Thread, verb: &str) -> Error {
    Error::new(
        Code::NotAllowed,
        format!("an agent cannot {verb} what a person wrote in {}", thread.label),
        format!(
            "report what you did with `git crit handle {} -m SUMMARY`, and the reviewer decides",
            thread.label
        ),
    )
}
