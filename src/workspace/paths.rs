//! What people type or paste to name a file.

use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use super::opened::Workspace;
use crate::error::{Code, Result};
use crate::git::{self, Repo};
use crate::model::RepoPath;

/// A typed path, which is absolute or relative to the current folder. It need not exist,
/// and may be in quotes, as unusual paths are printed.
pub fn typed_path(workspace: &Workspace, typed: impl AsRef<Path>) -> Result<RepoPath> {
    let unquoted = RepoPath::unquoted(typed.as_ref().as_os_str().as_bytes())
        .filter(|_| workspace.context().folder.join(&typed).symlink_metadata().is_err());
    let typed = unquoted.as_ref().map_or(typed.as_ref(), RepoPath::as_path);
    match workspace.repo.workdir() {
        Some(root)
            if std::fs::canonicalize(&workspace.context().folder)
                .is_ok_and(|folder| folder.starts_with(root)) =>
        {
            path_inside(workspace, &workspace.context().folder, typed)
        }
        _ => path_inside(
            workspace,
            workspace.repo.workdir().unwrap_or(workspace.repo.git_dir()),
            typed,
        ),
    }
}

pub fn typed_paths(workspace: &Workspace, typed: &[impl AsRef<Path>]) -> Result<Vec<RepoPath>> {
    typed.iter().map(|path| typed_path(workspace, path)).collect()
}

/// A path from JSON: relative to the root or absolute, and in git's quotes if it is not UTF-8.
pub fn path_from_root(workspace: &Workspace, given: &str) -> Result<RepoPath> {
    path_inside(workspace, workspace.repo.root()?, RepoPath::from_text(given).as_path())
}

fn path_inside(workspace: &Workspace, from: &Path, typed: &Path) -> Result<RepoPath> {
    let root = workspace.repo.workdir().unwrap_or(workspace.repo.git_dir());
    let full = resolve_folders(&from.join(typed));
    let bad = |why: &str| {
        Code::BadPath.error(
            format!("'{}' {why}", typed.display()),
            format!("give a path in the working tree at {}", root.display()),
        )
    };
    let is_root = || std::fs::canonicalize(&full).is_ok_and(|real| real == root);
    let relative = full.strip_prefix(root).ok().or_else(|| is_root().then_some(Path::new("")));
    let relative = relative.ok_or_else(|| bad("is outside the repository"))?;
    if relative.iter().any(|name| name.eq_ignore_ascii_case(".git")) {
        return Err(bad("is inside git's own folder"));
    } else if relative.as_os_str().as_bytes().contains(&0) {
        return Err(bad("has a NUL character in it"));
    }
    let nested = relative.ancestors().skip(1).find(|folder| {
        !folder.as_os_str().is_empty()
            && root.join(folder).join(".git").exists()
            && !is_tracked_folder(&workspace.repo, folder)
    });
    if let Some(nested) = nested {
        return Err(Code::BadPath.error(
            format!(
                "'{}' is in {}, a submodule or nested repository with a review of its own",
                typed.display(),
                nested.display()
            ),
            format!(
                "run git crit there: `git -C {} crit`",
                shell_words::quote(&root.join(nested).to_string_lossy())
            ),
        ));
    }
    git::respell_path(&workspace.repo, &RepoPath::new(relative.as_os_str().as_bytes()))
}

/// Git goes on tracking a folder's files even if someone makes a repository in it.
fn is_tracked_folder(repo: &Repo, folder: &Path) -> bool {
    let folder = RepoPath::new(folder.as_os_str().as_bytes());
    let entry = git::staged_tree(repo).and_then(|tree| repo.entry_at(tree, &folder));
    entry.is_ok_and(|entry| entry.is_some_and(|entry| entry.is_tree()))
}

/// Follows the symlinks among a path's folders, and applies `.` and `..`. The last name stays as
/// it is, because a symlink is itself a file to git.
fn resolve_folders(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        if resolved.is_symlink() {
            resolved = std::fs::canonicalize(&resolved).unwrap_or(resolved);
        }
        match component {
            Component::ParentDir => drop(resolved.pop()),
            Component::CurDir => {}
            name => resolved.push(name),
        }
    }
    resolved
}
