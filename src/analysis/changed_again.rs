//! Whether a thread's fix is still as it was reported.

use super::change::differs_now;
use super::rebase::base_move;
use super::region::{compare_with_after, lacks_fix, should_have_fix, version_now};
use super::rewritten::message::is_reworded_since;
use super::work::{WorkIndex, diff_of_work, rejected_parts, undone_now};
use crate::error::Result;
use crate::model::{Reason, RepoPath, Thread};
use crate::text::diff::Hunk;
use crate::text::patch::{FileDiff, FileSide};
use crate::text::region::touching;
use crate::workspace::BranchState;

/// A formatter's run does not count, and nor does what a later report answers for.
pub fn has_changed_again(
    state: &BranchState,
    thread: &Thread,
    path: Option<&RepoPath>,
) -> Result<bool> {
    let Some((event, after)) = thread.after_event() else { return Ok(false) };
    if !state.shows_work_on(thread) {
        return Ok(false);
    }
    let is_fixed_here = should_have_fix(state, thread);
    if is_fixed_here && has_work_changed(state, thread)? {
        return Ok(true);
    } else if thread.is_on_message() {
        return Ok(is_fixed_here && is_reworded_since(state, thread, after.commit.as_ref())?);
    }
    let Some(path) = path else {
        let has_no_work = thread.stored_work().is_empty();
        return Ok(is_fixed_here && has_no_work && differs_now(state, &after.capture, event.head)?);
    };
    let now = version_now(state, path)?;
    let since = compare_with_after(state, thread, now.clone())?;
    let Some(since) = since.filter(|since| since.is_changed_within()) else { return Ok(false) };
    // A fix that was made on another branch and has not arrived here is not a second change.
    if !is_fixed_here && lacks_fix(state, thread, now)? {
        return Ok(false);
    }
    since.diff(state.repo)?.map_or(Ok(false), |diff| is_unaccounted_for(state, thread, &diff))
}

/// For the work outside the region.
fn has_work_changed(state: &BranchState, thread: &Thread) -> Result<bool> {
    for work in thread.stored_work() {
        if !work.goes_beyond_region() {
            continue;
        }
        // What was undone leaves no hunk that could show as unclaimed.
        let mut parts = undone_now(state, thread, work)?.into_iter().zip(work.reasons());
        if parts.any(|(is_undone, reason)| is_undone && reason != Reason::Region) {
            return Ok(true);
        }
        // Any other file that has gone is an unclaimed change, or a renamed one.
        let (Some(old), Some(now)) =
            (diff_of_work(state.workspace, work)?.new, state.file_now(&work.path)?)
        else {
            continue;
        };
        let (Some(reported), Some(now)) = (old.text.clone(), now.lines()) else { continue };
        let since = state.workspace.text_diff(reported, now.clone())?;
        let mut edits: Vec<(usize, &Hunk)> = Vec::new();
        for (at, hunk) in
            work.hunks.iter().enumerate().filter(|(_, it)| it.reason != Reason::Region)
        {
            let near = since.hunks[touching(&since.hunks, &hunk.new)].iter();
            let inside =
                near.filter(|it| it.old.start < hunk.new.end && hunk.new.start < it.old.end);
            edits.extend(inside.map(|edit| (at, edit)));
        }
        if !edits.is_empty() {
            let is_rejected = rejected_parts(state, work)?;
            edits.retain(|(at, _)| !is_rejected[*at]);
        }
        let mut hunks = Vec::from_iter(edits.into_iter().map(|(_, edit)| edit.clone()));
        hunks.dedup();
        let new = Some(FileSide { text: Some(since.after.clone()), ..old.clone() });
        if !hunks.is_empty()
            && !has_base_moved(state, thread)?
            && is_unaccounted_for(state, thread, &FileDiff::with_hunks(Some(old), new, hunks))?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// An edit may then be upstream's. If it is not, it shows as unclaimed.
fn has_base_moved(state: &BranchState, thread: &Thread) -> Result<bool> {
    let Some((event, after)) = thread.after_event() else { return Ok(false) };
    Ok(base_move(state, after.capture.base, event.head, state.base_point()?)?.is_some())
}

/// `edits` lead from the reported version to the file now.
fn is_unaccounted_for(state: &BranchState, thread: &Thread, edits: &FileDiff) -> Result<bool> {
    let is_whitespace = edits.whitespace_only();
    if edits.has_change_without_lines() || !is_whitespace.contains(&false) {
        return Ok(edits.has_change_without_lines());
    }
    let reported_at = |thread: &Thread| thread.after_event().map(|(event, _)| event.at);
    let mut later = WorkIndex::default();
    for other in state.requests()?.iter().filter(|other| reported_at(other) > reported_at(thread)) {
        for file in other.stored_work().iter().filter(|file| file.path == *edits.path()) {
            later.add(other.label, file);
        }
    }
    let owners = later.owners_of_new_lines(state.workspace, edits).hunks;
    Ok(owners
        .iter()
        .zip(is_whitespace)
        .any(|(owners, is_whitespace)| owners.is_empty() && !is_whitespace))
}
