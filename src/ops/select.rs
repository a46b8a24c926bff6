//! Finds the threads and comments that someone named.

use std::fmt::Display;

use crate::analysis::{self, LocatedThread};
use crate::error::{Code, Error, Result};
use crate::model::{Id, Label, Thread};
use crate::workspace::Workspace;

/// As with git's ids, fewer digits than this are too easily something else.
const SHORTEST_PREFIX: usize = 4;

/// One comment of a thread. The opening comment stands for the thread itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CommentRef {
    pub label: Label,
    pub comment: Id,
}

/// Whether this word has the form of a label or an id, and so may name a thread.
pub fn may_name_thread(word: &str) -> bool {
    word.parse::<Label>().is_ok() || is_id_prefix(word)
}

/// The threads with these labels or id prefixes, in the order given, each once.
pub fn threads_named(workspace: &Workspace, names: &[impl AsRef<str>]) -> Result<Vec<Thread>> {
    threads_labelled(workspace, &labels_of(workspace, names)?)
}

/// [`threads_named`], each with its place now.
pub fn locate_named(workspace: &Workspace, names: &[String]) -> Result<Vec<LocatedThread>> {
    analysis::locate_threads(workspace, threads_named(workspace, names)?)
}

pub fn labels_of(workspace: &Workspace, names: &[impl AsRef<str>]) -> Result<Vec<Label>> {
    names.iter().map(|name| label_of(workspace, name.as_ref())).collect()
}

pub fn comments_named(workspace: &Workspace, names: &[String]) -> Result<Vec<CommentRef>> {
    names.iter().map(|name| comment_named(workspace, name)).collect()
}

/// The threads with these labels, in the order given, each once. None may be deleted.
pub fn threads_labelled(workspace: &Workspace, labels: &[Label]) -> Result<Vec<Thread>> {
    let threads = stored_threads(workspace, labels)?;
    if let Some(thread) = threads.iter().find(|thread| thread.is_deleted()) {
        return Err(was_deleted(thread.label));
    }
    Ok(threads)
}

/// Deleted threads too.
pub fn stored_threads(workspace: &Workspace, labels: &[Label]) -> Result<Vec<Thread>> {
    let mut found = workspace.store().labelled(&workspace.repo, labels)?;
    match labels.iter().find(|label| !found.contains_key(label)) {
        Some(label) => Err(unknown(label)),
        None => Ok(labels.iter().filter_map(|label| found.remove(label)).collect()),
    }
}

pub fn label_of(workspace: &Workspace, name: &str) -> Result<Label> {
    name.parse().or_else(|_| by_id_prefix(workspace, name, false).map(|found| found.label))
}

/// `R3` for the thread, `R3.2` for its second comment, or a prefix of either's id.
pub fn comment_named(workspace: &Workspace, name: &str) -> Result<CommentRef> {
    let (thread, number) = name.split_once('.').unwrap_or((name, "1"));
    let Ok(label) = thread.parse() else { return by_id_prefix(workspace, name, true) };
    let threads = stored_threads(workspace, &[label])?;
    let found = threads[0].all_comments().find(|comment| number.parse() == Ok(comment.number));
    Ok(CommentRef { label, comment: found.ok_or_else(|| no_such_comment(label, number))?.id })
}

fn by_id_prefix(workspace: &Workspace, prefix: &str, replies_too: bool) -> Result<CommentRef> {
    if !is_id_prefix(prefix) {
        return Err(unknown(prefix));
    }
    let matches = |thread: &Thread| -> Vec<CommentRef> {
        let comments = thread.all_comments().filter(|comment| {
            (replies_too || comment.number == 1) && comment.id.starts_with(prefix)
        });
        comments.map(|comment| CommentRef { label: thread.label, comment: comment.id }).collect()
    };
    let threads =
        workspace.store().threads(&workspace.repo, |thread| !matches(thread).is_empty())?.threads;
    match threads.iter().flat_map(matches).collect::<Vec<_>>()[..] {
        [] => Err(unknown(prefix)),
        [found] => Ok(found),
        ref several => {
            let labels: Vec<String> = several.iter().map(|found| found.label.to_string()).collect();
            let message = format!("'{prefix}' starts the ids of {}", labels.join(", "));
            Err(Code::UnknownThread.error(message, "give the label, or more of the id"))
        }
    }
}

fn is_id_prefix(word: &str) -> bool {
    (SHORTEST_PREFIX..=16).contains(&word.len())
        && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn unknown(name: impl Display) -> Error {
    let hint = "name a thread by its label, such as R1: `git crit list --all` shows them";
    Code::UnknownThread.error(format!("there is no thread '{name}'"), hint)
}

pub fn no_such_comment(label: Label, comment: impl Display) -> Error {
    let hint = format!("see its comments with `git crit show {label}`");
    Code::UnknownThread.error(format!("{label} has no comment {comment}"), hint)
}

pub fn was_deleted(name: impl Display) -> Error {
    let hint = format!("bring it back with `git crit restore {name}`");
    Code::UnknownThread.error(format!("{name} was deleted"), hint)
}
