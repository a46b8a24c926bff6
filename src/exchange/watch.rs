//! Wakes a waiting program when one of some files may have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use notify::{RecursiveMode, Watcher};

use crate::error::{Code, Error, Result};
use crate::review::watch::is_a_write;

/// Watching ends when this is dropped.
pub struct FileWatch {
    watcher: notify::RecommendedWatcher,
    /// The files, and the folders that lead to them.
    followed: Arc<Mutex<BTreeSet<PathBuf>>>,
    /// Each folder's inode and change time when it was last watched. Watching is slow on macOS.
    watched: BTreeMap<PathBuf, (u64, i64, i64)>,
}

impl FileWatch {
    /// `on_change` is called on another thread.
    pub fn new(on_change: impl Fn() + Send + 'static) -> Result<Self> {
        let followed: Arc<Mutex<BTreeSet<PathBuf>>> = Arc::default();
        let shared = followed.clone();
        let on_event = move |event: notify::Result<notify::Event>| {
            let followed = shared.lock().unwrap_or_else(PoisonError::into_inner);
            let matters = |event: notify::Event| {
                event.need_rescan()
                    || (is_a_write(&event)
                        && event.paths.iter().any(|path| followed.contains(path)))
            };
            if event.is_ok_and(matters) {
                on_change();
            }
        };
        let watcher = notify::recommended_watcher(on_event).map_err(|cause| {
            Error::new(
                Code::Io,
                format!("cannot watch the working tree: {cause}"),
                "close other programs that watch files, or raise fs.inotify.max_user_instances",
            )
        })?;
        Ok(Self { watcher, followed, watched: BTreeMap::new() })
    }

    /// Watches these files below `root`, which need not exist. Call it again after each change,
    /// since a folder may have been made or replaced.
    pub fn follow<'p>(&mut self, root: &Path, files: impl Iterator<Item = &'p Path>) {
        let (mut paths, mut folders) = (BTreeSet::new(), BTreeSet::new());
        for path in files.flat_map(Path::ancestors) {
            if let Some(folder) = path.parent() {
                paths.insert(root.join(path));
                folders.insert(folder);
            }
        }
        *self.followed.lock().unwrap_or_else(PoisonError::into_inner) = paths;
        for folder in folders {
            let folder: PathBuf = root.join(folder).components().collect();
            // If it is not there, the folder above it tells of its making.
            let Ok(found) = folder.metadata() else { continue };
            let stamp = (found.ino(), found.ctime(), found.ctime_nsec());
            if self.watched.get(&folder) != Some(&stamp)
                && self.watcher.watch(&folder, RecursiveMode::NonRecursive).is_ok()
            {
                self.watched.insert(folder, stamp);
            }
        }
    }
}
