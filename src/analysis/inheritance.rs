//! A branch that is cut into another worktree inherits only the threads whose text came along.

use super::locate::{locate_at, locate_in_tree};
use crate::error::Result;
use crate::git;
use crate::model::{Id, Label};
use crate::workspace::Workspace;

pub fn threads_left_behind(workspace: &Workspace, branch: Id) -> Result<Vec<Label>> {
    let state = &workspace.state(branch)?;
    let inherited = workspace.store().threads(&workspace.repo, |thread| {
        state.branch.has(thread) && thread.opening().branch != state.branch.id
    })?;
    let threads: Vec<_> = inherited.threads.iter().collect();
    // The commit counts as well as the files, which may have been fixed already.
    let at_the_cut = locate_in_tree(
        &workspace.repo,
        git::tree_of(&workspace.repo, state.branch.cut_at)?,
        &threads,
    )?;
    let now = locate_at(state, &threads)?;
    let is_absent = at_the_cut.iter().zip(&now).map(|(then, now)| then.outdated && now.outdated);
    Ok(threads
        .iter()
        .zip(is_absent)
        .filter(|(_, is_absent)| *is_absent)
        .map(|(thread, _)| thread.label)
        .collect())
}
