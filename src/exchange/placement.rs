//! Makes a thread of a comment from outside, also when its place is not here.

use std::ops::Range;

use crate::document;
use crate::model::RepoPath;
use crate::ops::{NewReply, NewThread};

const MEANT_FOR: &str = "\n\nWritten on ";

/// How near a new thread is to the place that was asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    AsAsked,
    /// Its lines were not found.
    OnFile,
    /// Its file was not found.
    OnReview,
}

/// A thread on the whole review. `place` is where in the input it comes from, for errors.
pub fn opened_by(NewReply { author, body, origin }: NewReply, place: String) -> NewThread {
    let (author, origin, place) = (Some(author), Some(origin), Some(place));
    NewThread { body, author, origin, place, ..NewThread::default() }
}

/// Puts a thread on its whole file, or without one on the whole review, and has its text say where
/// it was meant to be.
pub fn fall_back(
    new: &mut NewThread,
    file: Option<RepoPath>,
    named: &str,
    lines: Option<&Range<usize>>,
) -> Placement {
    let lines = lines.map(|lines| format!(":{}", document::line_span(lines))).unwrap_or_default();
    let (placement, missing) = match file {
        Some(_) => (Placement::OnFile, "those lines were not found"),
        None => (Placement::OnReview, "that file is not in the working tree"),
    };
    new.body.push_str(&format!("{MEANT_FOR}{named}{lines}, but {missing}."));
    new.path = file;
    placement
}

/// A text as it was before [`fall_back`] added to it.
pub fn given_words(body: &str) -> Option<&str> {
    body.rsplit_once(MEANT_FOR).map(|(given, _)| given)
}
