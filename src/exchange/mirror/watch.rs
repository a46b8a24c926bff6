//! Waits until the file or the store may have changed.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use super::folder::{MIRROR_FILE, SPARE_FILE};
use crate::error::Result;
use crate::workspace::{Watched, Watcher, Workspace};

/// A file is written in several steps, which this gives the time to finish.
const PAUSE: Duration = Duration::from_millis(50);

pub struct MirrorWatch {
    changes: mpsc::Receiver<Result<()>>,
    root: PathBuf,
    watcher: Watcher,
}

impl MirrorWatch {
    pub fn start(workspace: &Workspace) -> Result<Self> {
        let root = workspace.current()?.require_worktree()?.root()?.to_owned();
        let (sender, changes) = mpsc::channel();
        let watcher = Watcher::start(workspace, Watched::NamedFiles, move |change| {
            drop(sender.send(change))
        })?;
        let watch = Self { changes, root, watcher };
        watch.follow_file().map(|()| watch)
    }

    pub fn wait(&self) -> Result<()> {
        self.changes.recv().unwrap_or(Ok(()))?;
        std::thread::sleep(PAUSE);
        self.changes.try_iter().collect::<Result<()>>()?;
        self.follow_file()
    }

    fn follow_file(&self) -> Result<()> {
        self.watcher.follow(&self.root, [MIRROR_FILE, SPARE_FILE].into_iter().map(Path::new))
    }
}
