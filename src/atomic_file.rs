//! Replaces a file in one step, so that no reader and no crash finds half of it, and syncs files.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustix::io::Errno;
use tempfile::NamedTempFile;

static HAS_SYNCED: AtomicBool = AtomicBool::new(false);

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
    sync(staged.as_file())?;
    staged.persist(path)?;
    flush(&File::open(path.parent().unwrap_or(path))?)
}

/// Hands a file to the drive with a plain `fsync`. On macOS that is cheap, and a later [`flush`]
/// makes it last. A file system that cannot sync is no reason to fail.
pub fn sync(file: &File) -> io::Result<()> {
    let synced = rustix::io::retry_on_intr(|| rustix::fs::fsync(file));
    HAS_SYNCED.fetch_or(synced.is_ok(), Relaxed);
    if synced.is_err_and(is_refusal) { Ok(()) } else { Ok(synced?) }
}

/// Like [`sync`], but on macOS it empties the whole drive's cache, which is slow. SMB refuses that.
pub fn flush(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(cause) if Errno::from_io_error(&cause).is_some_and(is_refusal) => sync(file),
        flushed => flushed,
    }
}

/// Git dies of a refusal, so it must be told. `sample` is tried unless a sync has worked already.
pub fn can_sync(sample: &Path) -> bool {
    let is_refused = |file: File| rustix::fs::fsync(file).is_err_and(is_refusal);
    HAS_SYNCED.load(Relaxed) || !File::open(sample).is_ok_and(is_refused)
}

fn is_refusal(cause: Errno) -> bool {
    [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::INVAL, Errno::NOSYS, Errno::NOTTY].contains(&cause)
}
