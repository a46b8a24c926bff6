//! Whether a resolved thread's fix is still there, and whether it is in what is being pushed.

use rayon::prelude::*;

use super::locate::{LocatedThread, Location, locate};
use super::region::{compare_with_after, lacks_fix, should_have_fix, version_in, version_now};
use super::rejected::{file_with_rejected, standing_rejection};
use super::work::{undone_hunks, undone_now};
use crate::error::Result;
use crate::git;
use crate::model::{Acceptance, BasePoint, FileWork, Oid, Reason, RepoPath, Thread};
use crate::workspace::{BranchState, Workspace};

/// The part of the test for a regression that needs no file.
pub fn may_have_regressed(workspace: &Workspace, thread: &Thread) -> Result<bool> {
    if standing_rejection(thread).is_some() {
        return Ok(true);
    }
    Ok((thread.opening().path.is_some() || !thread.stored_work().is_empty())
        && thread.is_resolved_with_a_fix()
        && !thread.accepts(Acceptance::Regression)
        && should_have_fix(&workspace.state_of(thread)?, thread))
}

/// Whether the base, or an earlier state of this file in it, passes the test.
fn has_reached_base(
    state: &BranchState,
    thread: &Thread,
    path: &RepoPath,
    has_fix: impl Fn(Oid) -> Result<bool>,
) -> Result<bool> {
    let Some(BasePoint { commit: Some(base), tree }) = state.base_point()? else {
        return Ok(false);
    };
    let since = thread.opening().before.base.and_then(|base| base.commit);
    if since == Some(base) {
        return Ok(false);
    }
    // The base may have had the fix and moved on, so its history counts too.
    for &tree in [tree].iter().chain(&*git::trees_touching(state.repo, path, since, base)?) {
        if has_fix(tree)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether some of its work is as it was before, in the region or outside it.
fn has_regressed(state: &BranchState, thread: &Thread, location: &Location) -> Result<bool> {
    if standing_rejection(thread).is_some() {
        return Ok(file_with_rejected(state, thread, location.path.as_ref(), None)?.is_some());
    }
    if let (Some(path), Some(latest)) = (&location.path, thread.latest_path())
        && !location.outdated
        && has_fix_in_region(thread)
        && lacks_fix(state, thread, version_now(state, path)?)?
    {
        return Ok(!has_reached_base(state, thread, latest, |tree| {
            tree_has_fix(state, thread, tree)
        })?);
    }
    for work in thread.stored_work() {
        // A line that only came along, such as an import, may well be dropped again.
        let counts = |at: usize| match work.hunks.get(at) {
            Some(hunk) if hunk.reason == Reason::Region => false,
            Some(hunk) => {
                !hunk.old.is_empty() || !matches!(hunk.reason, Reason::SameEdit | Reason::NewName)
            }
            None => work.whole != Some(Reason::Region),
        };
        if !(0..work.reasons().count()).any(counts) {
            continue;
        }
        let any =
            |undone: Vec<bool>| undone.into_iter().enumerate().any(|(at, it)| it && counts(at));
        let is_in = |tree| {
            Ok(!any(undone_hunks(state.workspace, work, |path| {
                git::checked_out_file(state.repo, tree, path)
            })?))
        };
        if any(undone_now(state, thread, work)?)
            && !has_reached_base(state, thread, &work.path, is_in)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A rewrite of the line beside it, or of whitespace, is no fix that could be lost.
pub fn has_fix_in_region(thread: &Thread) -> bool {
    let (Some(after), false) = (thread.after(), thread.is_on_message()) else { return false };
    let mut reasons = thread.stored_work().iter().flat_map(FileWork::reasons);
    after.changed && (thread.stored_work().is_empty() || reasons.any(|it| it == Reason::Region))
}

/// Whether the region in this tree is as the after snapshot has it.
pub fn tree_has_fix(state: &BranchState, thread: &Thread, tree: Oid) -> Result<bool> {
    let compared = compare_with_after(state, thread, version_in(state, thread, tree, None)?)?;
    Ok(thread.after().is_some_and(|after| after.changed)
        && compared.is_some_and(|compared| !compared.is_changed()))
}

/// Works out where these threads are, and whether they have regressed.
pub fn locate_threads(workspace: &Workspace, threads: Vec<Thread>) -> Result<Vec<LocatedThread>> {
    let locations = locate(workspace, &threads.iter().collect::<Vec<_>>())?;
    let place = |(thread, location)| LocatedThread { thread, location, regressed: false };
    let mut threads: Vec<LocatedThread> = threads.into_iter().zip(locations).map(place).collect();
    let mut suspects = Vec::new();
    for located in &mut threads {
        if may_have_regressed(workspace, &located.thread)? {
            suspects.push(located);
        }
    }
    suspects.into_par_iter().try_for_each(|LocatedThread { thread, location, regressed }| {
        let state = workspace.state_of(thread)?;
        *regressed = state.shows_work_on(thread) && has_regressed(&state, thread, location)?;
        Ok(())
    })?;
    Ok(threads)
}
