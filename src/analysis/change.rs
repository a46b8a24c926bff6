//! What really changed for one thread: the diff from its before snapshot, cut to its region.

use std::ops::Range;

use super::compare::{Comparison, compare_trees, file_diffs};
use super::merge::rebase_tree;
use super::rebase::{Upstream, base_move};
use super::region::{
    RegionDiff, after_version, compare_with_after, compare_with_before, lacks_fix, should_have_fix,
    version_now,
};
use crate::error::{Code, Result};
use crate::model::{Capture, LeftOut, Oid, RepoPath, Thread};
use crate::text::lines::Text;
use crate::text::patch::FileDiff;
use crate::workspace::{BranchState, Workspace};

/// Some lines of a file, with their endings.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt {
    /// Counted from 0.
    pub start: usize,
    pub text: Text,
}

#[derive(Debug, Clone, Default)]
pub struct ThreadChange {
    /// The change as a patch on the before version. Empty if the region is as it was.
    pub files: Vec<FileDiff>,
    /// The region's lines, for a thread on lines.
    pub before: Option<Excerpt>,
    pub after: Option<Excerpt>,
    /// It ends at the files as they are now, because there is no after snapshot.
    pub is_live: bool,
    pub upstream: Upstream,
    /// The snapshots that would tell have been dropped by `gc`.
    pub is_unknown: bool,
}

impl ThreadChange {
    pub fn is_changed(&self) -> bool {
        !self.files.is_empty()
    }
}

/// Everything between a thread's two snapshots, or from its before snapshot to now.
pub fn everything_changed(workspace: &Workspace, thread: &Thread) -> Result<Comparison> {
    between_snapshots(&workspace.state_of(thread)?, thread)?.map(|(all, _)| all).ok_or_else(|| {
        Code::BadInput.error(
            format!("`git crit gc` has dropped the snapshots of {}", thread.label),
            format!("see the change to its own lines with `git crit diff {}`", thread.label),
        )
    })
}

pub fn change_of(
    state: &BranchState,
    thread: &Thread,
    path_now: Option<&RepoPath>,
    with_text: bool,
) -> Result<ThreadChange> {
    let is_live = thread.after().is_none();
    let Some(path_now) = path_now else {
        let Some((everything, upstream)) = between_snapshots(state, thread)? else {
            return Ok(ThreadChange { is_unknown: true, is_live, ..ThreadChange::default() });
        };
        return Ok(ThreadChange {
            files: file_diffs(state.repo, &everything.files)?,
            is_live,
            upstream,
            ..ThreadChange::default()
        });
    };
    let compared = compare_fix(state, thread, path_now)?;
    let mut change =
        ThreadChange { is_live, upstream: compared.upstream, ..ThreadChange::default() };
    if !with_text {
        return Ok(change);
    }
    change.files.extend(compared.diff(state.repo)?);
    if let (Some(region), Some(revision)) = (&compared.region, &compared.revision) {
        let excerpt = |text: &Text, lines: &Range<usize>| Excerpt {
            start: lines.start,
            text: Text::new(text.excerpt(lines.clone())),
        };
        change.before = Some(excerpt(&revision.before, &region.before));
        change.after = Some(excerpt(&revision.after, &region.after));
        change.files.iter_mut().for_each(|file| *file = file.only(&region.hunks));
    }
    Ok(change)
}

/// Whether the region differs now from the before snapshot.
pub fn is_changed_now(
    state: &BranchState,
    thread: &Thread,
    path_now: Option<&RepoPath>,
) -> Result<bool> {
    match path_now {
        Some(path) => {
            Ok(compare_with_before(state, thread, version_now(state, path)?)?.is_changed())
        }
        None => differs_now(state, &thread.opening().before, thread.events()[0].head),
    }
}

pub fn has_changed_again(
    state: &BranchState,
    thread: &Thread,
    path_now: Option<&RepoPath>,
) -> Result<bool> {
    let Some((event, after)) = thread.after_event().filter(|_| state.worktree.is_some()) else {
        return Ok(false);
    };
    let is_fixed_elsewhere = !should_have_fix(state.workspace, state.branch.id, thread);
    let Some(path) = path_now else {
        return Ok(!is_fixed_elsewhere && differs_now(state, &after.capture, event.head)?);
    };
    let now = version_now(state, path)?;
    // A fix that was made on another branch and has not arrived here is not a second change.
    Ok(compare_with_after(state, thread, now.clone())?
        .is_some_and(|since| since.is_changed_within())
        && !(is_fixed_elsewhere && lacks_fix(state, thread, now)?))
}

fn differs_now(state: &BranchState, then: &Capture, head: Option<Oid>) -> Result<bool> {
    let now = Capture {
        snapshot: Some(state.scan()?.snapshot),
        base: state.base_point()?,
        ..Capture::default()
    };
    Ok(compare_captures(state, then, head, &now, state.scan()?.left_out.clone())?
        .is_some_and(|(all, _)| !all.files.is_empty()))
}

/// None if `gc` has dropped either snapshot.
pub fn between_snapshots(
    state: &BranchState,
    thread: &Thread,
) -> Result<Option<(Comparison, Upstream)>> {
    let (later, left_out) = match thread.after() {
        Some(after) => (
            Capture { snapshot: state.workspace.snapshot_of(&after.capture)?, ..after.capture },
            state.workspace.left_out_of(&after.capture)?,
        ),
        None => {
            let (now, base) = (state.scan()?, state.base_point()?);
            (Capture { snapshot: Some(now.tree), base, ..Capture::default() }, now.left_out.clone())
        }
    };
    compare_captures(state, &thread.opening().before, thread.events()[0].head, &later, left_out)
}

fn compare_captures(
    state: &BranchState,
    then: &Capture,
    head: Option<Oid>,
    later: &Capture,
    left_out: Vec<LeftOut>,
) -> Result<Option<(Comparison, Upstream)>> {
    let (Some(old), Some(new)) = (state.workspace.snapshot_of(then)?, later.snapshot) else {
        return Ok(None);
    };
    let (old, upstream) = match base_move(state, then.base, head, later.base)?
        .map(|by| rebase_tree(state.repo, old, by))
        .transpose()?
    {
        Some(rebased) if rebased.conflicts.is_empty() => (rebased.tree, Upstream::LeftOut),
        Some(rebased) => (rebased.tree, Upstream::Conflict),
        None => (old, Upstream::Unaffected),
    };
    Ok(Some((compare_trees(state.repo, old, new, left_out)?, upstream)))
}

/// From the before snapshot to the after snapshot, or to now if there is none.
pub fn compare_fix(
    state: &BranchState,
    thread: &Thread,
    path_now: &RepoPath,
) -> Result<RegionDiff> {
    let after =
        after_version(state.workspace, thread)?.map_or_else(|| version_now(state, path_now), Ok)?;
    compare_with_before(state, thread, after)
}
