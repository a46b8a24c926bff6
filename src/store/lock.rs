//! The right to write, and the moves of a ref that need it.

use std::fs::{self, File};
use std::io;
use std::time::{Duration, Instant};

use super::plain_file::PlainFile;
use crate::error::{Code, Error, Result};
use crate::git::Repo;
use crate::model::Oid;

/// How long to keep trying while another git command has the refs locked.
const PATIENCE: Duration = Duration::from_secs(20);
/// Git locks a single ref for an instant, so one that stays this long was left by a crash.
const STALE_REF_LOCK: Duration = Duration::from_secs(2);

const READ_ONLY_HINT: &str = "in an agent's sandbox, use the MCP server (`git crit mcp`) or the mirror file \
    (`git crit mirror`), or add that folder to sandbox_workspace_write.writable_roots; \
    elsewhere, check its permissions";
/// `git pack-refs` takes locks, and makes and removes folders for them.
const PASSING_FAILURES: [&str; 5] = [
    "File exists",
    "cannot lock references",
    "No such file",
    "unable to create directory",
    "non-empty directory",
];

/// The right to write, until it is dropped. The system frees it when its process dies.
pub struct Lock(File);

impl Lock {
    /// Waits for other writers. Without this, compare-and-swap alone loses updates to `git pack-refs`.
    pub fn acquire(repo: &Repo) -> Result<Self> {
        let locked = PlainFile::of(repo, "lock").open().and_then(|file| file.lock().map(|()| file));
        let file = locked.map_err(|cause| match cause.kind() {
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                let message = format!("cannot write to {}: {cause}", repo.common_dir().display());
                Code::ReadOnly.error(message, READ_ONLY_HINT)
            }
            _ => Error::io("lock the review store", &cause),
        })?;
        repo.forget_refs();
        Ok(Self(file))
    }

    /// For git commands that must finish before the next writer starts.
    pub fn file(&self) -> &File {
        &self.0
    }

    /// Points a ref at a saved tree, or with None deletes it. False if it no longer pointed to `old`.
    pub(super) fn swap_ref(
        &self,
        repo: &Repo,
        name: &str,
        (old, new): (Option<Oid>, Option<Oid>),
        reason: &str,
    ) -> Result<bool> {
        let ref_lock = repo.common_dir().join(format!("{name}.lock"));
        let (started, reason) = (Instant::now(), format!("crit: {reason}"));
        loop {
            let Err(failure) = repo.swap_ref(name, old, new, &reason, &self.0) else {
                return Ok(true);
            };
            match repo.find_refs([name])? {
                [now] if now == new => return Ok(true),
                [now] if now != old => return Ok(false),
                _ => {}
            }
            let may_pass = PASSING_FAILURES.iter().any(|sign| failure.message.contains(sign));
            if started.elapsed() > PATIENCE || !may_pass {
                return Err(failure);
            }
            let age = fs::metadata(&ref_lock).and_then(|lock| lock.modified()).ok();
            if age.is_some_and(|made| made.elapsed().unwrap_or(started.elapsed()) > STALE_REF_LOCK)
            {
                // If it cannot be removed, the next attempt fails with git's own advice.
                let _ = fs::remove_file(&ref_lock);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
