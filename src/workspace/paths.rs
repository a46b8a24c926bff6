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
    let (repo, folder, typed) = (&workspace.repo, &workspace.context().folder, typed.as_ref());
    let root = repo.workdir().unwrap_or(repo.git_dir());
    let is_inside = |root| std::fs::canonicalize(folder).is_ok_and(|it| it.starts_with(root));
    let from = if repo.workdir().is_some_and(is_inside) { folder } else { root };
    if let Some(unquoted) = RepoPath::unquoted(typed.as_os_str().as_bytes())
        && folder.join(typed).symlink_metadata().is_err()
    {
        return path_inside(workspace, from, unquoted.as_path());
    }
    path_inside(workspace, from, typed)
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
        let hint = format!("give a path in the working tree at {}", root.display());
        Code::BadPath.error(format!("'{}' {why}", typed.display()), hint)
    };
    let relative = match full.strip_prefix(root) {
        Ok(relative) => relative,
        Err(_) if std::fs::canonicalize(&full).is_ok_and(|real| real == root) => Path::new(""),
        Err(_) => return Err(bad("is outside the repository")),
    };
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
        let what = "a submodule or nested repository with a review of its own";
        let message = format!("'{}' is in {}, {what}", typed.display(), nested.display());
        let there = shell_words::quote(&root.join(nested).to_string_lossy()).into_owned();
        return Err(
            Code::BadPath.error(message, format!("run git crit there: `git -C {there} crit`"))
        );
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
