//! Wakes a waiting program when one of some files may have changed.

use std::collections::BTreeSet;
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
        Ok(Self { watcher, followed })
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
            // If it is not there, the folder above it tells of its making.
            let _ = self
                .watcher
                .watch(root.join(folder).components().as_path(), RecursiveMode::NonRecursive);
        }
    }
}
