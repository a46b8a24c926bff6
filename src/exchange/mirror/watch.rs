//! Waits until the file or the store may have changed.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use super::folder::{MIRROR_FILE, SPARE_FILE};
use crate::error::Result;
use crate::exchange::FileWatch;
use crate::review::Review;
use crate::review::watch::StoreWatch;

/// A file is written in several steps, which this gives the time to finish.
const SETTLING: Duration = Duration::from_millis(50);

pub struct MirrorWatch {
    changes: mpsc::Receiver<()>,
    root: PathBuf,
    file: FileWatch,
    _store: StoreWatch,
}

impl Review {
    pub fn watch_mirror(&self) -> Result<MirrorWatch> {
        let root = self.require_worktree(&*self.here()?)?.root()?.to_owned();
        let (sender, changes) = mpsc::channel();
        let wake = move || sender.send(()).unwrap_or_default();
        let (_store, file) = (self.watch_store(wake.clone())?, FileWatch::new(wake)?);
        let mut watch = MirrorWatch { changes, root, file, _store };
        watch.follow_file();
        Ok(watch)
    }
}

impl MirrorWatch {
    pub fn wait(&mut self) {
        let _ = self.changes.recv();
        std::thread::sleep(SETTLING);
        while self.changes.try_recv().is_ok() {}
        self.follow_file();
    }

    fn follow_file(&mut self) {
        self.file.follow(&self.root, [MIRROR_FILE, SPARE_FILE].into_iter().map(Path::new));
    }
}
