//! The changes to files that an install or uninstall comes to, worked out before any is made.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Serialize;

use crate::atomic_file;
use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FileAction {
    Created,
    Updated,
    Removed,
    Moved,
    Unchanged,
}

/// What happens to one file.
pub struct FileChange {
    pub path: PathBuf,
    pub action: FileAction,
    /// What of ours the file holds.
    pub what: String,
}

impl FileChange {
    pub fn changes_anything(&self) -> bool {
        self.action != FileAction::Unchanged
    }
}

enum PlanStep {
    Write { path: PathBuf, bytes: Vec<u8>, mode: u32 },
    Remove(PathBuf),
    Move { from: PathBuf, to: PathBuf },
    Link { path: PathBuf, target: PathBuf },
    RemoveFolderIfEmpty(PathBuf),
}

#[derive(Default)]
pub struct InstallPlan {
    steps: Vec<PlanStep>,
    pub changes: Vec<FileChange>,
    /// What the person should know afterwards.
    pub notes: Vec<String>,
    /// What is left for the person to do, without which the goal is not reached.
    pub by_hand: Option<String>,
}

impl InstallPlan {
    pub(super) fn by_hand(instructions: String) -> Self {
        Self { by_hand: Some(instructions), ..Self::default() }
    }

    /// Gives a file this content, or with None removes it.
    pub(super) fn set(&mut self, path: &Path, content: Option<Vec<u8>>, what: &str) -> Result<()> {
        self.set_with_mode(path, content, 0o666, what)
    }

    /// `new_mode` is for a file that does not exist yet. One that does keeps its own.
    pub(super) fn set_with_mode(
        &mut self,
        path: &Path,
        content: Option<Vec<u8>>,
        new_mode: u32,
        what: &str,
    ) -> Result<()> {
        let action = match (self.content_of(path)?, content) {
            (None, None) => return Ok(()),
            (old, new) if old == new => FileAction::Unchanged,
            (_, None) => {
                self.remove(path);
                FileAction::Removed
            }
            (old, Some(bytes)) => {
                self.write(path, bytes, new_mode);
                if old.is_some() { FileAction::Updated } else { FileAction::Created }
            }
        };
        self.report(path, action, what);
        Ok(())
    }

    /// What a file holds once the steps so far are taken. Some clients have one file for everything.
    pub(super) fn content_of(&self, file: &Path) -> Result<Option<Vec<u8>>> {
        for step in self.steps.iter().rev() {
            match step {
                PlanStep::Write { path, bytes, .. } if path == file => {
                    return Ok(Some(bytes.clone()));
                }
                PlanStep::Remove(path) if path == file => return Ok(None),
                _ => {}
            }
        }
        read(file)
    }

    pub(super) fn report(&mut self, path: &Path, action: FileAction, what: &str) {
        self.changes.push(FileChange { path: path.to_owned(), action, what: what.to_owned() });
    }

    pub(super) fn write(&mut self, path: &Path, bytes: Vec<u8>, new_mode: u32) {
        self.steps.push(PlanStep::Write { path: path.to_owned(), bytes, mode: new_mode });
    }

    pub(super) fn remove(&mut self, path: &Path) {
        self.steps.push(PlanStep::Remove(path.to_owned()));
    }

    pub(super) fn rename(&mut self, from: &Path, to: &Path) {
        self.steps.push(PlanStep::Move { from: from.to_owned(), to: to.to_owned() });
    }

    pub(super) fn link(&mut self, path: &Path, target: &Path) {
        self.steps.push(PlanStep::Link { path: path.to_owned(), target: target.to_owned() });
    }

    /// Removes the folders between `top` and this file that are left empty.
    pub(super) fn prune(&mut self, file: &Path, top: &Path) {
        let folders = file.ancestors().skip(1);
        let below_top = folders.take_while(|folder| folder.starts_with(top) && *folder != top);
        self.steps.extend(below_top.map(|folder| PlanStep::RemoveFolderIfEmpty(folder.to_owned())));
    }

    pub fn changes_anything(&self) -> bool {
        self.changes.iter().any(FileChange::changes_anything)
    }

    pub fn apply(&self) -> Result<()> {
        for step in &self.steps {
            let (verb, path, result) = match step {
                PlanStep::Write { path, bytes, mode } => {
                    ("write", path, replace(path, bytes, *mode))
                }
                PlanStep::Remove(path) => ("remove", path, fs::remove_file(path)),
                PlanStep::Move { from, to } => {
                    let folder = fs::create_dir_all(to.parent().unwrap_or(to));
                    ("move", from, folder.and_then(|()| fs::rename(from, to)))
                }
                PlanStep::Link { path, target } => ("create", path, symlink(target, path)),
                PlanStep::RemoveFolderIfEmpty(folder) => {
                    // It fails for a folder that holds something, which is the point.
                    let _ = fs::remove_dir(folder);
                    continue;
                }
            };
            result.map_err(|cause| failed(verb, path, &cause))?;
        }
        Ok(())
    }
}

fn failed(verb: &str, path: &Path, cause: &io::Error) -> Error {
    Error::io(format_args!("{verb} {}", path.display()), cause)
}

/// None if there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|cause| failed("read", path, &cause)),
    }
}

/// In order. A missing folder has none.
pub fn names_in(folder: &Path) -> Result<Vec<OsString>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let mut names: Vec<OsString> = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect())
        .map_err(|cause| failed("read", folder, &cause))?;
    names.sort();
    Ok(names)
}

/// The path with its symlinks followed, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let resolve = |known: &Path| {
        let mut real = known.canonicalize().ok()?;
        real.extend(path.strip_prefix(known).ok()?);
        Some(real)
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}

/// All at once, and through a symlink: settings are often links into a folder of dotfiles.
fn replace(path: &Path, bytes: &[u8], new_mode: u32) -> io::Result<()> {
    let path = real_path(path);
    atomic_file::commit(atomic_file::stage(&path, bytes, new_mode)?, &path)
}
