//! Which commit of the change last touched some lines. Unlike `git blame`, it sees deletions.

use std::ops::Range;

use rayon::prelude::*;

use super::series::{commits_of_change, first_parents};
use crate::analysis::compare::diff_versions;
use crate::analysis::locate::LocatedThread;
use crate::analysis::rewritten::autosquash::destinations;
use crate::error::Result;
use crate::git;
use crate::model::{Commit, Oid, RepoPath, Side};
use crate::text::diff::{self, Hunk};
use crate::workspace::{BranchState, Workspace};

/// Where in the change a thread belongs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Commit(Oid),
    Uncommitted,
    /// It is on the whole review, is outdated, or is on what no commit touched.
    None,
}

/// Some of a file. Without lines, all of it.
#[derive(Debug, Clone)]
pub struct FileSpan {
    pub path: RepoPath,
    /// An empty range is the gap between two lines, which whatever touches either of them touches.
    pub lines: Option<Range<usize>>,
}

/// The commit that each thread was written on, or else what last touched its lines.
pub fn origins_of_threads(state: &BranchState, threads: &[LocatedThread]) -> Result<Vec<Origin>> {
    let commits = commits_of_change(state)?;
    threads.par_iter().map(|located| origin_of_thread(state, &commits, located)).collect()
}

pub fn origin_of_thread(
    state: &BranchState,
    commits: &[Commit],
    LocatedThread { thread, location, .. }: &LocatedThread,
) -> Result<Origin> {
    let (opening, workspace) = (thread.opening(), state.workspace);
    if let Some(commit) = &location.commit {
        return Ok(Origin::Commit(commit.id));
    }
    let is_in_worktree =
        !location.outdated && opening.pinned.is_none() && opening.side == Side::New;
    let (Some(path), true) = (&location.path, is_in_worktree) else { return Ok(Origin::None) };
    let mut span = FileSpan { path: path.clone(), lines: location.lines.clone() };
    let trees = [git::tree_of(state.repo, state.head)?, state.scan()?.tree];
    if step_back(workspace, trees, &mut span)? {
        return Ok(Origin::Uncommitted);
    }
    let found = last_to_touch(workspace, commits, span)?;
    Ok(found.map_or(Origin::None, |at| Origin::Commit(commits[at].id)))
}

/// The position among the change's commits of the last one to touch a span of the newest. A `fixup!`
/// stands for the commit that it fixes. None for what the base has, or a merge has brought.
pub fn last_to_touch(
    workspace: &Workspace,
    commits: &[Commit],
    mut span: FileSpan,
) -> Result<Option<usize>> {
    for commit in first_parents(commits).into_iter().rev() {
        let parent = git::tree_of(&workspace.repo, commit.parents.first().copied())?;
        if step_back(workspace, [parent, commit.tree], &mut span)? {
            if commit.is_merge() {
                return Ok(None);
            }
            let at = commits.iter().position(|other| other.id == commit.id);
            return Ok(at.map(|at| destinations(commits)[at]));
        }
    }
    Ok(None)
}

/// Whether the change between two trees touches a span of the newer. If not, it becomes the older's.
fn step_back(workspace: &Workspace, [old, new]: [Oid; 2], span: &mut FileSpan) -> Result<bool> {
    let (repo, path) = (&workspace.repo, span.path.clone());
    let (before, after) = (repo.cached_file_at(old, &path)?, repo.cached_file_at(new, &path)?);
    let (Some(lines), true) = (span.lines.clone(), before != after) else {
        return Ok(before != after);
    };
    if before.is_none() {
        let renames = git::renames_between(repo, old, new)?;
        let Some((from, _)) = renames.iter().find(|(_, to)| **to == path) else { return Ok(true) };
        span.path = from.clone();
    }
    let versions = [workspace.version_at(old, &span.path)?, workspace.version_at(new, &path)?];
    let (diff, _) = diff_versions(workspace, [&span.path, &path], versions)?;
    let is_within = |hunk: &Hunk| hunk.new.start < lines.end && lines.start < hunk.new.end;
    let touches =
        |hunk: &Hunk| is_within(hunk) || (lines.is_empty() && diff::collide(&hunk.new, &lines));
    if diff.is_binary() || diff.hunks.iter().any(touches) {
        return Ok(true);
    }
    span.lines = Some(diff::follow(&Vec::from_iter(diff.hunks.iter().map(Hunk::reversed)), lines));
    Ok(false)
}
