//! What people type or paste to name a file or its lines.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;

use super::{Counted, Review};
use crate::error::{Code, Error, Result};
use crate::model::RepoPath;

/// First and last line, counted from 1.
type Lines = (usize, usize);

impl Review {
    /// A typed path, which is absolute or relative to the current folder. It need not exist,
    /// and may be in quotes, as unusual paths are printed.
    pub fn path(&self, typed: impl AsRef<Path>) -> Result<RepoPath> {
        let unquoted = RepoPath::unquoted(typed.as_ref().as_os_str().as_bytes())
            .filter(|_| self.context.folder.join(&typed).symlink_metadata().is_err());
        let typed = unquoted.as_ref().map_or(typed.as_ref(), RepoPath::as_path);
        match self.repo.workdir() {
            Some(root)
                if std::fs::canonicalize(&self.context.folder)
                    .is_ok_and(|folder| folder.starts_with(root)) =>
            {
                self.inside(&self.context.folder, typed)
            }
            _ => self.inside(self.repo.workdir().unwrap_or(self.repo.git_dir()), typed),
        }
    }

    pub fn paths(&self, typed: &[impl AsRef<Path>]) -> Result<Vec<RepoPath>> {
        typed.iter().map(|path| self.path(path)).collect()
    }

    /// A path from JSON: relative to the root or absolute, and in git's quotes if it is not UTF-8.
    pub fn path_from_root(&self, given: &str) -> Result<RepoPath> {
        self.inside(self.repo.root()?, RepoPath::from_text(given).as_path())
    }

    fn inside(&self, from: &Path, typed: &Path) -> Result<RepoPath> {
        let root = self.repo.workdir().unwrap_or(self.repo.git_dir());
        let full = resolve_folders(&from.join(typed));
        let bad = |why: &str| {
            Error::new(
                Code::BadPath,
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
                && !self.is_tracked_folder(folder)
        });
        if let Some(nested) = nested {
            return Err(Error::new(
                Code::BadPath,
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
        self.repo.respelled(&RepoPath::new(relative.as_os_str().as_bytes()))
    }

    /// Git goes on tracking a folder's files even if someone makes a repository in it.
    fn is_tracked_folder(&self, folder: &Path) -> bool {
        let folder = RepoPath::new(folder.as_os_str().as_bytes());
        let entry = self.repo.staged_tree().and_then(|tree| self.repo.entry_at(tree, &folder));
        entry.is_ok_and(|entry| entry.is_some_and(|entry| entry.is_tree()))
    }

    /// `PATH`, `PATH:3`, `PATH:3-5`, `PATH:3:14` or `PATH#L3-L5`. The longest path that exists wins.
    pub fn target(&self, typed: &OsStr, counted: &Counted) -> Result<(RepoPath, Option<Lines>)> {
        if typed.is_empty() {
            return Err(Error::new(
                Code::BadPath,
                "the path is empty",
                "name a file, or leave the path out to comment on the whole review",
            ));
        }
        let readings = readings(typed.as_bytes());
        for (path, lines) in &readings {
            let Ok(path) = self.path(OsStr::from_bytes(path)) else { continue };
            if self.repo.root()?.join(path.as_path()).symlink_metadata().is_ok() {
                return Ok((path, *lines));
            }
        }
        let tree = self
            .counted_tree(counted)?
            .map_or_else(|| self.base().map(|base| base.point.tree), Ok)
            .ok();
        for (path, lines) in &readings {
            let (Ok(path), Some(tree)) = (self.path(OsStr::from_bytes(path)), tree) else {
                continue;
            };
            if self.repo.entry_at(tree, &path)?.is_some() {
                return Ok((path, *lines));
            }
        }
        // Nothing exists, so the error that follows should name the plainest reading.
        let (path, lines) = readings[readings.len() - 1];
        let is_there = |file: &[u8]| self.context.folder.join(OsStr::from_bytes(file)).is_file();
        if let Some((file, rest)) = path
            .rsplit_once_str(":")
            .or(path.rsplit_once_str("#"))
            .filter(|(file, _)| is_there(file))
        {
            return Err(Error::new(
                Code::BadLines,
                format!("'{}' is not a line or a range of lines", rest.as_bstr()),
                format!("write {0}:12 or {0}:12-14", file.as_bstr()),
            ));
        }
        Ok((self.path(OsStr::from_bytes(path))?, lines))
    }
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

/// Every way to read a target, from the longest path to the shortest.
fn readings(typed: &[u8]) -> Vec<(&[u8], Option<Lines>)> {
    let mut readings = vec![(typed, None)];
    if let Some((path, fragment)) = typed.rsplit_once_str("#L") {
        readings.extend(lines(fragment).map(|lines| (path, Some(lines))));
    }
    // Compilers and grep end a position with a colon.
    let mut rest = typed.strip_suffix(b":").unwrap_or(typed);
    for _ in ["line", "column"] {
        let Some((path, found)) =
            rest.rsplit_once_str(":").and_then(|(path, last)| Some((path, lines(last)?)))
        else {
            break;
        };
        readings.push((path, Some(found)));
        rest = path;
    }
    readings
}

/// `3` or `3-5`, with GitHub's `L` before a line and `C7` after it.
fn lines(text: &[u8]) -> Option<Lines> {
    let line = |text: &str| {
        let digits = text.trim_start_matches('L').split('C').next()?;
        (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
            .then(|| digits.parse().unwrap_or(usize::MAX))
    };
    let text = text.to_str().ok()?;
    let (start, end) = text.split_once(['-', '–']).unwrap_or((text, text));
    Some((line(start)?, line(end)?))
}
