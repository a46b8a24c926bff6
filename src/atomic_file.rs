//! Replaces a file in one step, so that no reader and no crash finds half of it.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

/// The new content, in a file beside `path` that is ready to take its place. It has the
/// permissions of the file that is there, or else `new_mode` less the umask.
pub fn stage(path: &Path, content: &[u8], new_mode: u32) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let existing = fs::metadata(path).ok().map(|found| found.permissions());
    // A private file is never more open, even for a moment.
    let initial = existing.clone().unwrap_or(Permissions::from_mode(new_mode));
    let mut staged =
        tempfile::Builder::new().prefix(".git-crit-").permissions(initial).tempfile_in(folder)?;
    if let Some(existing) = existing {
        staged.as_file().set_permissions(existing)?;
    }
    staged.as_file_mut().write_all(content)?;
    Ok(staged)
}

/// Puts a staged file in place, where it outlasts a power cut.
pub fn commit(staged: NamedTempFile, path: &Path) -> io::Result<()> {
    staged.as_file().sync_all()?;
    staged.persist(path)?;
    File::open(path.parent().unwrap_or(path))?.sync_all()
}
