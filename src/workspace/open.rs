//! Opens a workspace: here, afresh, or in another worktree.

use std::path::{Path, PathBuf};

use super::context::Context;
use super::opened::{LeftBehind, Workspace};
use super::tracking::find_current_branch;
use crate::error::{Code, Result};
use crate::model::Thread;

pub fn open_with(context: &Context, left_behind: LeftBehind) -> Result<Workspace> {
    let mut workspace = Workspace::new(context, left_behind)?;
    find_current_branch(&mut workspace)?;
    Ok(workspace)
}

/// The review as it stands now. Scanned content that is the same takes no more memory.
pub fn open_again(earlier: &Workspace) -> Result<Workspace> {
    let workspace = open_with(earlier.context(), earlier.left_behind)?;
    workspace.repo.share_memory_with(&earlier.repo);
    Ok(workspace)
}

/// The review in the worktree of this repository that has this root, or this branch.
pub fn in_worktree(workspace: &Workspace, name: &str) -> Result<Workspace> {
    let here = workspace.repo.workdir().unwrap_or(&workspace.context().folder);
    let folder = std::fs::canonicalize(here.join(name)).ok();
    for worktree in workspace.repo.worktrees() {
        let root = worktree.root()?;
        if folder.as_deref() == Some(root) || worktree.head()?.branch.as_deref() == Some(name) {
            return open_at(workspace, root);
        }
    }
    let roots = workspace.repo.worktrees().filter_map(|worktree| worktree.workdir());
    let roots: Vec<String> = roots.map(|root| root.display().to_string()).collect();
    let hint = format!("give one of these: {}", roots.join(", "));
    Err(Code::BadPath.error(format!("'{name}' is not a worktree of this repository"), hint))
}

/// The other worktrees that have unresolved threads.
pub fn worktrees_with_threads(workspace: &Workspace) -> Result<Vec<PathBuf>> {
    let others = workspace.repo.worktrees().filter_map(|worktree| worktree.workdir());
    let mut others: Vec<&Path> =
        others.filter(|root| Some(*root) != workspace.repo.workdir()).collect();
    if others.is_empty() {
        return Ok(Vec::new());
    }
    let unresolved = workspace.store().threads(&workspace.repo, Thread::is_live)?.threads;
    let has_some = |other: Workspace| unresolved.iter().any(|thread| other.branch().has(thread));
    // One that cannot be opened must not hide the rest.
    others.retain(|root| !unresolved.is_empty() && open_at(workspace, root).is_ok_and(has_some));
    Ok(others.into_iter().map(Path::to_owned).collect())
}

fn open_at(workspace: &Workspace, root: &Path) -> Result<Workspace> {
    let context = Context { branch: None, ..workspace.context().in_folder(root) };
    open_with(&context, workspace.left_behind)
}
