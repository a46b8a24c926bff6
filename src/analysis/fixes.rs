//! Whether a resolved thread's fix is still there, and whether it is in what is being pushed.

use rayon::prelude::*;

use super::change::between_snapshots;
use super::compare::ChangedFile;
use super::locate::{LocatedThread, locate};
use super::region::{compare_with_after, lacks_fix, should_have_fix, version_in, version_now};
use crate::error::Result;
use crate::git;
use crate::model::{Acceptance, BasePoint, Intent, Oid, RepoPath, Thread};
use crate::workspace::{BranchState, Workspace};

/// The part of the test for a regression that needs no file.
pub fn may_have_regressed(workspace: &Workspace, thread: &Thread) -> Result<bool> {
    Ok(thread.opening().path.is_some()
        && thread.is_resolved_with_a_fix()
        && !thread.accepts(Acceptance::Regression)
        && should_have_fix(&workspace.state_of(thread)?, thread))
}

fn has_fix_reached_base(state: &BranchState, thread: &Thread) -> Result<bool> {
    let (Some(BasePoint { commit: Some(base), tree }), Some(path)) =
        (state.base_point()?, thread.latest_path())
    else {
        return Ok(false);
    };
    let since = thread.opening().before.base.and_then(|base| base.commit);
    if since == Some(base) {
        return Ok(false);
    }
    // The base may have had the fix and moved on, so its history counts too.
    for &tree in [tree].iter().chain(&*git::trees_touching(state.repo, path, since, base)?) {
        if tree_has_fix(state, thread, tree)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the region in this tree is as the after snapshot has it.
pub fn tree_has_fix(state: &BranchState, thread: &Thread, tree: Oid) -> Result<bool> {
    let compared = compare_with_after(state, thread, version_in(state, thread, tree, None)?)?;
    Ok(thread.after().is_some_and(|after| after.changed)
        && compared.is_some_and(|compared| !compared.is_changed()))
}

/// The part of the test for an uncommitted fix that needs no file.
pub fn may_be_uncommitted(state: &BranchState, thread: &Thread) -> bool {
    state.worktree.is_some()
        && thread.is_resolved_with_a_fix()
        && thread.opening().intent != Intent::Note
        && should_have_fix(state, thread)
        && !thread.accepts(Acceptance::UncommittedFix)
}

/// The files to commit, if the region is still as it was in this tree but not in the working tree.
pub fn uncommitted_fix(
    state: &BranchState,
    thread: &Thread,
    path_now: Option<&RepoPath>,
    tree: Oid,
) -> Result<Vec<RepoPath>> {
    let Some(path) = path_now else {
        let fix = between_snapshots(state, thread)?.map(|(all, _)| all.files).unwrap_or_default();
        let entries_in = |tree| state.repo.files_at(tree, fix.iter().map(ChangedFile::old_path));
        let as_before: Vec<_> = fix.iter().map(|file| file.old).collect();
        if entries_in(tree)? != as_before || entries_in(state.scan()?.tree)? == as_before {
            return Ok(Vec::new());
        }
        return Ok(fix.into_iter().map(|file| file.path).collect());
    };
    // Upstream's edits are no fix, in the commit any more than in the working tree.
    let mut committed = version_in(state, thread, tree, Some(path))?;
    committed.base = state.base_point()?;
    let is_uncommitted = lacks_fix(state, thread, committed)?
        && !lacks_fix(state, thread, version_now(state, path)?)?;
    Ok(if is_uncommitted { vec![path.clone()] } else { Vec::new() })
}

/// Works out where these threads are, and whether they have regressed.
pub fn locate_threads(workspace: &Workspace, threads: Vec<Thread>) -> Result<Vec<LocatedThread>> {
    let locations = locate(workspace, &threads.iter().collect::<Vec<_>>())?;
    let place = |(thread, location)| LocatedThread { thread, location, regressed: false };
    let mut threads: Vec<LocatedThread> = threads.into_iter().zip(locations).map(place).collect();
    let mut suspects = Vec::new();
    for located in &mut threads {
        if !located.location.outdated && may_have_regressed(workspace, &located.thread)? {
            suspects.push(located);
        }
    }
    suspects.into_par_iter().try_for_each(|LocatedThread { thread, location, regressed }| {
        let state = workspace.state_of(thread)?;
        if let Some(path) = &location.path
            && state.worktree.is_some()
        {
            *regressed = lacks_fix(&state, thread, version_now(&state, path)?)?
                && !has_fix_reached_base(&state, thread)?;
        }
        Ok(())
    })?;
    Ok(threads)
}
