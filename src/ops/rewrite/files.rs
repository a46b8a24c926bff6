//! Replaces files of the working tree, each in one step, and all of them or none.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempPath;

use crate::atomic_file;
use crate::error::{Code, Error, Result};
use crate::git::{self, FileContent, Repo};
use crate::model::{Label, Mode, RepoPath};
use crate::text::Text;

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

/// Gives the new text the file's encoding, and returns the bytes that it will replace.
pub fn keep_encoding(
    repo: &Repo,
    path: &RepoPath,
    file: &mut Rewrite,
) -> Result<Option<Arc<Text>>> {
    let refuse = |why: &str| {
        let message = format!("{path} cannot be written in its working-tree-encoding: {why}");
        Err(refusal(message, "make this change by hand"))
    };
    let bytes = git::disk_bytes(repo, path)?;
    if let (Some(was), Some(bytes)) = (&file.was, &bytes)
        && was.to_bytes().as_deref() != Some(bytes.bytes())
        && FileContent::from_bytes(repo, path, was.mode, bytes.bytes().to_vec()).has_content_of(was)
    {
        return refuse("its other lines would not keep their bytes");
    }
    if let Some(becomes) = &mut file.becomes {
        becomes.encode_for(repo, path, file.was.as_ref());
        if becomes.to_bytes().is_none() {
            return refuse("the new text has a character that it lacks");
        }
    }
    Ok(bytes)
}

/// Why a rewrite was not begun.
pub fn refusal(message: String, next_step: impl Display) -> Error {
    Code::Conflict.error(message, format!("{next_step}; nothing was changed"))
}

/// Takes each file from the first content to the second: all of them, or none.
pub fn write_all<'a>(
    repo: &Repo,
    files: impl Iterator<Item = (&'a RepoPath, &'a Option<FileContent>, &'a Option<FileContent>)>,
) -> Result<()> {
    let (root, files) = (repo.root()?, Vec::from_iter(files));
    let folders = files.iter().flat_map(|(path, ..)| path.as_path().ancestors().skip(1));
    let new_folders: BTreeSet<PathBuf> =
        folders.map(|folder| root.join(folder)).filter(|folder| !folder.exists()).collect();
    let written = stage_all(repo, &files).and_then(|staged| replace_all(root, staged));
    if written.is_err() {
        for folder in new_folders.iter().rev() {
            // It may not have been made yet, or someone may have put a file in it.
            let _ = fs::remove_dir(folder);
        }
    }
    written
}

/// Both versions of a file, ready beside it, so that the way back needs no room on the disk.
struct Staged<'a> {
    path: &'a RepoPath,
    old: Option<TempPath>,
    new: Option<TempPath>,
}

fn stage_all<'a>(
    repo: &Repo,
    files: &[(&'a RepoPath, &Option<FileContent>, &Option<FileContent>)],
) -> Result<Vec<Staged<'a>>> {
    let mut staged = Vec::new();
    for &(path, from, to) in files {
        let target = repo.root()?.join(path.as_path());
        let beside = |content: &Option<FileContent>| {
            let staged = content.as_ref().map(|content| stage(&target, content)).transpose();
            staged.map_err(|cause| cannot_write(path, &cause))
        };
        staged.push(Staged { path, old: beside(from)?, new: beside(to)? });
    }
    for (path, from, _) in files {
        let on_disk = git::disk_file(repo, path)?;
        if on_disk.as_ref().map(|file| &file.text) != from.as_ref().map(|file| &file.text) {
            let message = format!("{path} changed while it was being rewritten");
            return Err(Code::Conflict.error(message, "run the command again once it is at rest"));
        }
    }
    Ok(staged)
}

fn replace_all(root: &Path, staged: Vec<Staged<'_>>) -> Result<()> {
    let mut replaced = Vec::new();
    for Staged { path, old, new } in staged {
        if let Err(cause) = replace(root, path, new) {
            return Err(roll_back(root, replaced, cannot_write(path, &cause)));
        }
        replaced.push((path, old));
    }
    Ok(())
}

/// Adds to the error each file that cannot be put back either.
fn roll_back(root: &Path, replaced: Vec<(&RepoPath, Option<TempPath>)>, mut error: Error) -> Error {
    for (path, old) in replaced {
        if let Err(cause) = replace(root, path, old) {
            error.message += &format!("; {path} was rewritten and cannot be put back: {cause}");
        }
    }
    error
}

fn replace(root: &Path, path: &RepoPath, with: Option<TempPath>) -> io::Result<()> {
    let target = root.join(path.as_path());
    match with {
        Some(staged) => staged.persist(target).map_err(|failure| failure.error),
        None => fs::remove_file(target),
    }
}

fn cannot_write(path: &RepoPath, cause: &io::Error) -> Error {
    Error::io(format_args!("write {path}"), cause)
}

fn stage(target: &Path, content: &FileContent) -> io::Result<TempPath> {
    let is_executable = content.mode == Mode::Executable;
    let bytes = content.to_bytes().ok_or(io::ErrorKind::InvalidData)?;
    let staged = atomic_file::stage(target, &bytes, if is_executable { 0o777 } else { 0o666 })?;
    let bits = staged.as_file().metadata()?.permissions().mode();
    if is_executable != (bits & 0o100 != 0) {
        let bits = if is_executable { bits | (bits & 0o444) >> 2 } else { bits & !0o111 };
        staged.as_file().set_permissions(Permissions::from_mode(bits))?;
    }
    atomic_file::sync(staged.as_file())?;
    Ok(staged.into_temp_path())
}

/// One file as it was read, and as it is to become. None is no file.
pub struct Rewrite {
    pub was: Option<FileContent>,
    pub becomes: Option<FileContent>,
    /// The threads on whose account it changes.
    pub threads: Vec<Label>,
}
