//! What really changed for one thread: the diff from its before snapshot, cut to its region.

use std::ops::Range;

use super::compare::{Comparison, compare_trees, compare_with_files, file_diffs};
use super::merge::Upstream;
use super::rebase::rebased_snapshot;
use super::region::{RegionDiff, after_version, compare_with_before, version_now};
use super::rewritten::message::{is_reworded_since, message_diff};
use crate::error::{Code, Result};
use crate::model::{Capture, Oid, RepoPath, Thread};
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
    /// The whole versions, which threads share, with only the region's hunks. Empty if that is as it was.
    pub files: Vec<FileDiff>,
    /// The region's lines, for a thread on lines.
    pub before: Option<Excerpt>,
    pub after: Option<Excerpt>,
    /// It ends at the files as they are now, because there is no after snapshot.
    pub is_live: bool,
    pub upstream: Upstream,
    /// The snapshots that would tell have been dropped by `gc`, or lost.
    pub is_unknown: bool,
}

impl ThreadChange {
    /// As patches on the before version. Each holds a copy of its file, so they are made as wanted.
    pub fn patches(&self) -> impl Iterator<Item = FileDiff> {
        self.files.iter().map(|file| file.only(&file.hunks))
    }
    pub fn is_changed(&self) -> bool {
        !self.files.is_empty()
    }
}

/// Everything between a thread's two snapshots, or from its before snapshot to now.
pub fn everything_changed(workspace: &Workspace, thread: &Thread) -> Result<Comparison> {
    let Some((everything, _)) = between_snapshots(&workspace.state_of(thread)?, thread)? else {
        return Err(Code::BadInput.error(
            format!("`git crit gc` or a repair has dropped the snapshots of {}", thread.label),
            format!("see the change to its own lines with `git crit diff {}`", thread.label),
        ));
    };
    Ok(everything)
}

pub fn change_of(
    state: &BranchState,
    thread: &Thread,
    path_now: Option<&RepoPath>,
    with_text: bool,
) -> Result<ThreadChange> {
    let mut change = ThreadChange { is_live: thread.after().is_none(), ..ThreadChange::default() };
    if thread.is_on_message() {
        let diff = message_diff(state, thread)?;
        change.files.extend(diff.is_changed().then_some(diff));
        return Ok(change);
    } else if thread.has_lost_its_change() {
        return Ok(ThreadChange { is_unknown: true, ..change });
    }
    let Some(path_now) = path_now else {
        return Ok(match between_snapshots(state, thread)? {
            Some((all, upstream)) => {
                ThreadChange { files: file_diffs(state.repo, &all.files)?, upstream, ..change }
            }
            None => ThreadChange { is_unknown: true, ..change },
        });
    };
    let compared = compare_fix(state, thread, path_now)?;
    change.upstream = compared.upstream;
    if !with_text {
        return Ok(change);
    }
    change.files.extend(compared.diff(state.repo)?);
    if let (Some(region), Some(texts)) = (&compared.region, &compared.texts) {
        let excerpt = |text: &Text, lines: &Range<usize>| Excerpt {
            start: lines.start,
            text: Text::new(text.excerpt(lines.clone())),
        };
        change.before = Some(excerpt(&texts.before, &region.before));
        change.after = Some(excerpt(&texts.after, &region.after));
    }
    Ok(change)
}

/// Whether the region differs now from the before snapshot.
pub fn is_changed_now(
    state: &BranchState,
    thread: &Thread,
    path: Option<&RepoPath>,
) -> Result<bool> {
    if thread.is_on_message() {
        return is_reworded_since(state, thread, thread.opening().commit.as_ref());
    }
    let Some(path) = path else {
        return differs_now(state, &thread.opening().before, thread.opened_on());
    };
    Ok(compare_with_before(state, thread, version_now(state, path)?)?.is_changed())
}

pub fn differs_now(state: &BranchState, then: &Capture, head: Option<Oid>) -> Result<bool> {
    let Some(old) = rebased_snapshot(state, then, head, state.base_point()?)? else {
        return Ok(false);
    };
    let now = state.scan()?;
    Ok(!compare_trees(state.repo, old.tree, now.snapshot, &now.left_out)?.files.is_empty())
}

/// None if `gc` has dropped either snapshot.
pub fn between_snapshots(
    state: &BranchState,
    thread: &Thread,
) -> Result<Option<(Comparison, Upstream)>> {
    let (workspace, after) = (state.workspace, thread.after().map(|after| &after.capture));
    let base = after.map_or_else(|| state.base_point(), |after| Ok(after.base))?;
    let old = rebased_snapshot(state, &thread.opening().before, thread.opened_on(), base)?;
    let Some(old) = old else { return Ok(None) };
    let Some(after) = after else {
        return Ok(Some((compare_with_files(state, old.tree)?, old.upstream)));
    };
    let Some(new) = workspace.snapshot_of(after)? else { return Ok(None) };
    Ok(Some((
        compare_trees(state.repo, old.tree, new, &workspace.left_out_of(after)?)?,
        old.upstream,
    )))
}

/// From the before snapshot to the after snapshot, or to now if there is none.
pub fn compare_fix(state: &BranchState, thread: &Thread, path: &RepoPath) -> Result<RegionDiff> {
    let after = after_version(state, thread)?.map_or_else(|| version_now(state, path), Ok)?;
    compare_with_before(state, thread, after)
}
