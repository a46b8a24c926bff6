//! Replies, and editing, deleting and restoring what was said.

use super::evidence::{AfterSnapshots, snapshots_for_sending_back};
use super::message::check_message;
use super::select::{CommentRef, no_such_comment, stored_threads, threads_labelled, was_deleted};
use crate::analysis::{self, LocatedThread};
use crate::error::{Code, Error, Result};
use crate::model::{Action, Comment, Id, Label, Thread};
use crate::workspace::{Transaction, Workspace, transact};

/// A person's reply reopens the thread. An agent's leaves its status alone.
pub fn reply(
    workspace: &mut Workspace,
    labels: &[Label],
    body: &str,
) -> Result<Vec<LocatedThread>> {
    let body = check_message("reply", body)?;
    let (is_by_agent, mut now) = (workspace.actor().is_agent(), AfterSnapshots::default());
    if !is_by_agent {
        now = snapshots_for_sending_back(workspace, &threads_labelled(workspace, labels)?)?;
    }
    change_threads(workspace, "reply", labels, |transaction, thread| {
        transaction.act(thread, Action::Reply { body: body.clone() })?;
        if is_by_agent { Ok(()) } else { transaction.reopen(thread, now.of(thread.label)) }
    })
}

/// The text that [`edit`] would replace, if the speaker may edit it.
pub fn editable_text(workspace: &Workspace, target: CommentRef) -> Result<String> {
    let threads = threads_labelled(workspace, &[target.label])?;
    let comment = own_comment(workspace, &threads[0], target.comment, "edit")?;
    if comment.deleted {
        return Err(was_deleted(format_args!("{}.{}", target.label, comment.number)));
    }
    Ok(comment.body.to_owned())
}

/// What to edit when only the thread is named.
pub fn last_own_comment<'t>(workspace: &Workspace, thread: &'t Thread) -> Option<Comment<'t>> {
    thread.comments().filter(|comment| comment.author == workspace.actor()).last()
}

pub fn edit(
    workspace: &mut Workspace,
    target: CommentRef,
    body: &str,
) -> Result<Vec<LocatedThread>> {
    let body = check_message("comment", body)?;
    change_threads(workspace, "edit", &[target.label], |transaction, thread| {
        if editable_text(transaction.workspace, target)? == body {
            return Ok(());
        }
        transaction.act(thread, Action::Edit { comment: target.comment, body: body.clone() })
    })
}

/// Deletes threads or single replies, until `gc` drops them for good.
pub fn delete(workspace: &mut Workspace, targets: &[CommentRef]) -> Result<Vec<LocatedThread>> {
    set_deleted(workspace, targets, true)
}

pub fn restore(workspace: &mut Workspace, targets: &[CommentRef]) -> Result<Vec<LocatedThread>> {
    set_deleted(workspace, targets, false)
}

fn set_deleted(
    workspace: &mut Workspace,
    targets: &[CommentRef],
    deleted: bool,
) -> Result<Vec<LocatedThread>> {
    let verb = if deleted { "delete" } else { "restore" };
    let labels: Vec<Label> = targets.iter().map(|target| target.label).collect();
    let mut comments: foldhash::HashMap<Label, Vec<Id>> = Default::default();
    for target in targets {
        comments.entry(target.label).or_default().push(target.comment);
    }
    let threads = transact(workspace, verb, |transaction| {
        let mut threads = stored_threads(transaction.workspace, &labels)?;
        for thread in &mut threads {
            for &comment in &comments[&thread.label] {
                if comment == thread.id() {
                    check_no_person_wrote(transaction.workspace, thread, verb)?;
                }
                let action =
                    if deleted { Action::Delete { comment } } else { Action::Restore { comment } };
                if own_comment(transaction.workspace, thread, comment, verb)?.deleted != deleted {
                    transaction.act(thread, action)?;
                }
            }
        }
        Ok(threads)
    })?;
    analysis::locate_threads(workspace, threads)
}

/// Applies one change to each of these threads, in one transaction.
pub fn change_threads(
    workspace: &mut Workspace,
    reason: &str,
    labels: &[Label],
    change: impl Fn(&mut Transaction<'_>, &mut Thread) -> Result<()>,
) -> Result<Vec<LocatedThread>> {
    let threads = transact(workspace, reason, |transaction| {
        let mut threads = threads_labelled(transaction.workspace, labels)?;
        threads.iter_mut().try_for_each(|thread| change(transaction, thread))?;
        Ok(threads)
    })?;
    analysis::locate_threads(workspace, threads)
}

fn own_comment<'t>(
    workspace: &Workspace,
    thread: &'t Thread,
    id: Id,
    verb: &str,
) -> Result<Comment<'t>> {
    let label = thread.label;
    let comment = thread.all_comments().find(|comment| comment.id == id);
    let comment = comment.ok_or_else(|| no_such_comment(label, id))?;
    if workspace.actor().is_agent() && !comment.author.is_agent() {
        return Err(not_the_agents(label, verb));
    }
    Ok(comment)
}

/// An agent may close or remove a whole thread only if no person has spoken in it.
pub fn check_no_person_wrote(workspace: &Workspace, thread: &Thread, verb: &str) -> Result<()> {
    if workspace.actor().is_agent() && thread.has_a_persons_words() {
        return Err(not_the_agents(thread.label, verb));
    }
    Ok(())
}

fn not_the_agents(label: Label, verb: &str) -> Error {
    Code::NotAllowed.error(format!("an agent cannot {verb} what a person wrote in {label}"),
        format!("report what you did with `git crit handle {label} -m SUMMARY`, and the reviewer decides"))
}
