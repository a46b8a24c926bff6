//! A branch that is cut into another worktree inherits only the threads whose text came along.

use super::locate::{locate_at, locate_in_tree};
use crate::error::Result;
use crate::git;
use crate::model::{Id, Label, Thread};
use crate::workspace::Workspace;

pub fn threads_left_behind(workspace: &Workspace, branch: Id) -> Result<Vec<Label>> {
    let (state, repo) = (workspace.state(branch)?, &workspace.repo);
    let is_inherited =
        |thread: &Thread| state.branch.has(thread) && thread.opening().branch != branch;
    let inherited = workspace.store().threads(repo, is_inherited)?.threads;
    let threads = Vec::from_iter(&inherited);
    // The commit counts as well as the files, which may have been fixed already.
    let at_the_cut = locate_in_tree(repo, git::tree_of(repo, state.branch.cut_at)?, &threads)?;
    let now = locate_at(&state, &threads)?;
    let absent = (0..threads.len()).filter(|&at| at_the_cut[at].outdated && now[at].outdated);
    Ok(absent.map(|at| threads[at].label).collect())
}
