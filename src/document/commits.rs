//! The change's commits, in words and as JSON.

use serde::Serialize;

use crate::model::{Commit, Label, Oid};
use crate::ops::{CommitStep, StepStatus};
use crate::text::plural::count;

#[derive(Debug, Serialize)]
pub struct StepView<'s> {
    /// None for uncommitted work.
    id: Option<Oid>,
    subject: String,
    message: Option<&'s str>,
    author: Option<&'s str>,
    merge: bool,
    files: usize,
    added: usize,
    removed: usize,
    files_read: usize,
    threads: &'s [Label],
}

pub fn step_view(status: &StepStatus) -> StepView<'_> {
    let commit = status.step.commit.as_ref();
    StepView {
        id: status.step.id(),
        subject: step_subject(&status.step),
        message: commit.map(|commit| commit.message.as_str()),
        author: commit.map(|commit| commit.author.as_str()),
        merge: commit.is_some_and(Commit::is_merge),
        files: status.files,
        added: status.added,
        removed: status.removed,
        files_read: status.read,
        threads: &status.threads,
    }
}

pub fn step_subject(step: &CommitStep) -> String {
    step.commit.as_ref().map_or("Uncommitted changes".to_owned(), Commit::subject)
}

/// `2 files +10 -3`
pub fn step_size(StepStatus { step, files, added, removed, .. }: &StepStatus) -> String {
    if *files > 0 {
        format!("{} +{added} -{removed}", count(*files, "file"))
    } else if step.commit.as_ref().is_some_and(Commit::is_merge) {
        "clean merge".to_owned()
    } else {
        "empty".to_owned()
    }
}

/// `read`, `1/2 read` or `unread`. Empty if there is nothing to read.
pub fn step_progress(StepStatus { files, read, .. }: &StepStatus) -> String {
    match *read {
        _ if *files == 0 => String::new(),
        0 => "unread".to_owned(),
        _ if read == files => "read".to_owned(),
        _ => format!("{read}/{files} read"),
    }
}
