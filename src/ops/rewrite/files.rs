//! Replaces files of the working tree, each in one step.

use std::fmt::Display;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::atomic_file;
use crate::error::{Code, Error, Result};
use crate::git::{self, FileContent, Repo};
use crate::model::{Label, Mode, RepoPath};

/// Only ordinary files are rewritten, only within the working tree, and only if they can be kept.
pub fn check_writable(root: &Path, path: &RepoPath, file: &Rewrite) -> Result<()> {
    let mut versions = file.was.iter().chain(&file.becomes);
    let is_ordinary =
        versions.all(|content| content.mode.is_regular_file() && content.text.is_some());
    let is_in_the_way =
        |folder: &Path| root.join(folder).symlink_metadata().is_ok_and(|found| !found.is_dir());
    let is_taken = file.was.is_none() && root.join(path.as_path()).symlink_metadata().is_ok();
    if is_ordinary && !is_taken && !path.as_path().ancestors().skip(1).any(is_in_the_way) {
        return Ok(());
    }
    let why = "it is very large, or a symlink or folder is involved";
    Err(refusal(
        format!("{path} is not an ordinary file that can be rewritten: {why}"),
        "make this change by hand",
    ))
}

/// Why a rewrite was not begun.
pub fn refusal(message: String, next_step: impl Display) -> Error {
    Code::Conflict.error(message, format!("{next_step}; nothing was changed"))
}

/// Takes each file from the first content to the second. All are prepared before any is replaced.
pub fn write_all<'a>(
    repo: &Repo,
    files: impl Iterator<Item = (&'a RepoPath, &'a Option<FileContent>, &'a Option<FileContent>)>,
) -> Result<()> {
    let root = repo.root()?;
    let failed =
        |path: &RepoPath, cause: io::Error| Error::io(format_args!("write {path}"), &cause);
    let mut prepared = Vec::new();
    for (path, from, to) in files {
        let aside =
            to.as_ref().map(|content| stage(&root.join(path.as_path()), content)).transpose();
        prepared.push((path, from, aside.map_err(|cause| failed(path, cause))?));
    }
    for (path, from, _) in &prepared {
        let on_disk = git::disk_file(repo, path)?;
        if on_disk.as_ref().map(|file| &file.text) != from.as_ref().map(|file| &file.text) {
            let message = format!("{path} changed while it was being rewritten");
            return Err(Code::Conflict.error(message, "run the command again once it is at rest"));
        }
    }
    for (path, _, aside) in prepared {
        let target = root.join(path.as_path());
        let moved = match aside {
            Some(aside) => aside.persist(&target).map_err(|failure| failure.error),
            None => fs::remove_file(&target),
        };
        moved.map_err(|cause| failed(path, cause))?;
    }
    Ok(())
}

fn stage(target: &Path, content: &FileContent) -> io::Result<tempfile::TempPath> {
    let is_executable = content.mode == Mode::Executable;
    let bytes = content.text.as_ref().map_or(&[][..], |text| text.bytes());
    let staged = atomic_file::stage(target, bytes, if is_executable { 0o777 } else { 0o666 })?;
    let bits = staged.as_file().metadata()?.permissions().mode();
    if is_executable != (bits & 0o100 != 0) {
        let bits = if is_executable { bits | (bits & 0o444) >> 2 } else { bits & !0o111 };
        staged.as_file().set_permissions(Permissions::from_mode(bits))?;
    }
    staged.as_file().sync_all()?;
    Ok(staged.into_temp_path())
}

/// One file as it was read, and as it is to become. None is no file.
pub struct Rewrite {
    pub was: Option<FileContent>,
    pub becomes: Option<FileContent>,
    /// The threads on whose account it changes.
    pub threads: Vec<Label>,
}
