//! Remembers the folders that had nothing but tracked names, so that they need not be listed again.
//!
//! A record is no summary that could go out of date. It says that one inode, at one change time, had
//! no names beyond one set. The kernel moves that time whenever a name comes or goes, and no program
//! can put it back. A record that is old, torn or lost matches nothing, and the folder is listed.

use std::fs::{self, Permissions};
use std::hash::{BuildHasher, Hash, Hasher};
use std::os::fd::BorrowedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::Mutex;

use rustix::fs::Stat;

use super::index::Index;
use crate::cache::locked;
use crate::git::repo::Repo;

/// With fewer files than this, listing every folder is quick anyway.
const LEAST_FILES: usize = 2000;
/// The file is written again once this many folders are missing from it.
const LEAST_GAIN: usize = 50;

/// Inode, change time in seconds and nanoseconds, and a hash of the device and the tracked names.
type FolderRecord = [[u8; 8]; 4];

pub struct UntrackedCache {
    file: PathBuf,
    root: Stat,
    /// A folder that changed since this second may change again and keep its time.
    recent: i64,
    known: foldhash::HashSet<FolderRecord>,
    found: Mutex<Vec<FolderRecord>>,
}

impl UntrackedCache {
    /// None where it would not pay, or where folders' times cannot be relied on.
    pub fn read(repo: &Repo, index: &Index, root: BorrowedFd<'_>) -> Option<Self> {
        if index.all().len() < LEAST_FILES || !keeps_folder_times(root) {
            return None;
        }
        let file = repo.git_dir().join("crit/tidy-folders");
        let bytes = fs::read(&file).unwrap_or_default();
        Some(Self {
            file,
            root: rustix::fs::fstat(root).ok()?,
            recent: jiff::Timestamp::now().as_second() - 1,
            known: bytes.as_chunks().0.as_chunks().0.iter().copied().collect(),
            found: Mutex::default(),
        })
    }

    /// Describes a folder, before it is listed. None if it must not be remembered.
    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
    pub fn record(
        &self,
        folder: BorrowedFd<'_>,
        names: impl Iterator<Item: Hash>,
    ) -> Option<FolderRecord> {
        let status = rustix::fs::fstat(folder).ok()?;
        if status.st_dev != self.root.st_dev || status.st_ctime as i64 >= self.recent {
            return None;
        }
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        status.st_dev.hash(&mut hasher);
        for name in names {
            name.hash(&mut hasher);
        }
        let (seconds, nanoseconds) = (status.st_ctime as u64, status.st_ctime_nsec as u64);
        Some([status.st_ino as u64, seconds, nanoseconds, hasher.finish()].map(u64::to_le_bytes))
    }

    pub fn knows(&self, record: &FolderRecord) -> bool {
        self.known.contains(record)
    }

    pub fn remember(&self, record: FolderRecord) {
        locked(&self.found).push(record);
    }

    /// Where `.git` is read-only, nothing is remembered.
    pub fn save(&self, repo: &Repo) {
        let found = locked(&self.found);
        if found.iter().filter(|record| !self.knows(record)).count() < LEAST_GAIN {
            return;
        }
        // Writers use this folder too, so a visitor must not make it, and the others need access.
        if let Some(folder) = self.file.parent()
            && rustix::process::geteuid().as_raw() == self.root.st_uid
            && fs::create_dir(folder).is_ok()
        {
            let _ = fs::set_permissions(folder, Permissions::from_mode(repo.folder_mode()));
        }
        let _ = fs::write(&self.file, found.as_flattened().as_flattened());
    }
}

/// Network and FUSE file systems may report a folder's time late, or never change it.
#[cfg(target_os = "linux")]
fn keeps_folder_times(root: BorrowedFd<'_>) -> bool {
    const EXT4_XFS_BTRFS_TMPFS: [u32; 4] = [0xef53, 0x5846_5342, 0x9123_683e, 0x0102_1994];
    rustix::fs::fstatfs(root).is_ok_and(|disk| EXT4_XFS_BTRFS_TMPFS.contains(&(disk.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn keeps_folder_times(_: BorrowedFd<'_>) -> bool {
    false
}
