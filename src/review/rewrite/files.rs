//! Replaces files of the working tree, each in one step.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::Rewrite;
use crate::error::{Code, Error, Result};
use crate::git::{FileContent, Repo};
use crate::model::{Mode, RepoPath};

/// Only ordinary files are rewritten, only within the working tree, and only if they can be kept.
pub(super) fn check_writable(root: &Path, path: &RepoPath, file: &Rewrite) -> Result<()> {
    let is_ordinary = file
        .was
        .iter()
        .chain(&file.becomes)
        .all(|content| content.mode.is_regular_file() && content.text.is_some());
    let is_in_the_way =
        |folder: &Path| root.join(folder).symlink_metadata().is_ok_and(|found| !found.is_dir());
    let is_taken = file.was.is_none() && root.join(path.as_path()).symlink_metadata().is_ok();
    if is_ordinary && !is_taken && !path.as_path().ancestors().skip(1).any(is_in_the_way) {
        return Ok(());
    }
    Err(Error::new(
        Code::Conflict,
        format!(
            "{path} is not an ordinary file that can be rewritten: it is very large, or a symlink or folder is involved"
        ),
        "make this change by hand; nothing was changed",
    ))
}

/// Takes each file from the first content to the second. All are prepared before any is replaced.
pub(super) fn write_all<'a>(
    repo: &Repo,
    files: impl Iterator<Item = (&'a RepoPath, &'a Option<FileContent>, &'a Option<FileContent>)>,
) -> Result<()> {
    let root = repo.root()?;
    let failed =
        |path: &RepoPath, cause: io::Error| Error::io(format_args!("write {path}"), &cause);
    let mut prepared = Vec::new();
    for (path, from, to) in files {
        let aside =
            to.as_ref().map(|content| write_aside(&root.join(path.as_path()), content)).transpose();
        prepared.push((path, from, aside.map_err(|cause| failed(path, cause))?));
    }
    for (path, from, _) in &prepared {
        if repo.disk_file(path)?.map(|file| file.text)
            != from.as_ref().map(|file| file.text.clone())
        {
            return Err(Error::new(
                Code::Conflict,
                format!("{path} changed while it was being rewritten"),
                "run the command again once it is at rest",
            ));
        }
    }
    for (path, _, aside) in prepared {
        let target = root.join(path.as_path());
        let moved = aside.map_or_else(
            || fs::remove_file(&target),
            |aside| aside.persist(&target).map_err(|failure| failure.error),
        );
        moved.map_err(|cause| failed(path, cause))?;
    }
    Ok(())
}

fn write_aside(target: &Path, content: &FileContent) -> io::Result<tempfile::TempPath> {
    let folder = target.parent().unwrap_or(target);
    fs::create_dir_all(folder)?;
    let is_executable = content.mode == Mode::Executable;
    let existing = fs::metadata(target).ok().map(|found| found.permissions().mode());
    // A new file gets what the umask allows. A private one is never more open, even for a moment.
    let initial = existing.unwrap_or(if is_executable { 0o777 } else { 0o666 });
    let mut file = tempfile::Builder::new()
        .prefix(".git-crit-")
        .permissions(Permissions::from_mode(initial))
        .tempfile_in(folder)?;
    if let Some(bits) = existing {
        let bits = match (is_executable, bits & 0o100 != 0) {
            (true, false) => bits | (bits & 0o444) >> 2,
            (false, true) => bits & !0o111,
            _ => bits,
        };
        file.as_file().set_permissions(Permissions::from_mode(bits))?;
    }
    file.write_all(content.text.as_ref().map_or(&[], |text| text.bytes()))?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}
