//! Wakes a waiting program when the review may have changed, without polling.

use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};

use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecursiveMode, Watcher};

use super::Review;
use crate::error::{Code, Error, Result};

/// Watching ends when this is dropped.
pub struct StoreWatch {
    _watcher: Arc<Mutex<notify::RecommendedWatcher>>,
}

impl Review {
    /// Calls `on_change`, on another thread, after each write to the store and each switch of
    /// branch, and sometimes more often. Open the review again afterwards, to miss nothing.
    pub fn watch_store(&self, on_change: impl Fn() + Send + 'static) -> Result<StoreWatch> {
        let failed = |cause: notify::Error| {
            Error::new(
                Code::Io,
                format!("cannot watch the repository: {cause}"),
                "close other programs that watch files, or raise fs.inotify.max_user_instances",
            )
        };
        let (sender, events) = mpsc::channel::<notify::Result<notify::Event>>();
        let mut watcher = notify::recommended_watcher(sender).map_err(failed)?;
        for folder in [self.repo.common_dir(), self.repo.git_dir()] {
            watcher.watch(folder, RecursiveMode::NonRecursive).map_err(failed)?;
        }
        // Every writer closes the lock in there as it ends, even a killed one. The first makes the folder.
        let ours = self.repo.common_dir().join("crit");
        let _ = watcher.watch(&ours, RecursiveMode::NonRecursive);
        let watcher = Arc::new(Mutex::new(watcher));
        let alive = Arc::downgrade(&watcher);
        std::thread::spawn(move || {
            for event in events.into_iter().flatten().filter(is_a_write) {
                if event.paths.contains(&ours)
                    && let Some(watcher) = alive.upgrade()
                    && let Ok(mut watcher) = watcher.lock()
                {
                    let _ = watcher.watch(&ours, RecursiveMode::NonRecursive);
                }
                let matters = |path: &Path| {
                    path.starts_with(&ours) || path.ends_with("HEAD") || path.ends_with("config")
                };
                if event.need_rescan() || event.paths.iter().any(|path| matters(path)) {
                    on_change();
                }
            }
        });
        Ok(StoreWatch { _watcher: watcher })
    }
}

/// Reading must not count, or the reader would wake itself.
pub fn is_a_write(event: &notify::Event) -> bool {
    !matches!(event.kind, EventKind::Access(kind) if kind != AccessKind::Close(AccessMode::Write))
}
