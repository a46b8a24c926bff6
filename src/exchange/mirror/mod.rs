//! Keeps `.review/comments.json` and the store in step, for agents that can only edit files.

mod folder;
mod format;
mod identity;
mod merge;
mod reports;

pub use folder::MIRROR_FILE;
pub use merge::Mirrored;

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use self::folder::{Folder, SPARE_FILE};
use self::format::Mirror;
use self::merge::merge_mirror;
use crate::error::{Code, Result};
use crate::ops::{self, Filter};
use crate::workspace::{Watched, Watcher, Workspace};

/// How often the file may change under one exchange before that gives up.
const ATTEMPTS: usize = 20;
/// A file is written in several steps, which this gives the time to finish.
const PAUSE: Duration = Duration::from_millis(50);

/// Takes in what is new in the file, and then writes the review to it.
pub fn mirror(workspace: &mut Workspace) -> Result<Mirrored> {
    let folder = Folder::lock(workspace.current()?.require_worktree()?)?;
    let mut mirrored = Mirrored::default();

    if let Some(copy) = folder.displaced()?.and_then(|bytes| Mirror::parse(&bytes).ok()) {
        merge_mirror(workspace, &copy, &mut mirrored)?;
    }
    for _ in 0..ATTEMPTS {
        let read = folder.read()?;
        if let Some(bytes) = &read {
            merge_mirror(workspace, &Mirror::parse(bytes)?, &mut mirrored)?;
        }
        let mut threads = ops::list(workspace, &Filter { all: true, ..Filter::default() })?.threads;
        ops::unpin(workspace, &mut threads);
        let content = Mirror::of(workspace, &threads).to_bytes();
        mirrored.threads = threads.len();
        if read.as_ref() == Some(&content) {
            return Ok(mirrored);
        }
        let keep = |raced: &[u8]| merge_mirror(workspace, &Mirror::parse(raced)?, &mut mirrored);
        if folder.replace(read.as_deref(), &content, keep)? {
            return Ok(Mirrored { written: true, ..mirrored });
        }
    }
    Err(Code::Conflict.error(
        format!("{MIRROR_FILE} keeps changing, so it was not brought up to date"),
        "nothing in it was lost: run the command again",
    ))
}

/// Waits until the file or the store may have changed.
pub struct MirrorWatch {
    changes: mpsc::Receiver<Result<()>>,
    root: PathBuf,
    watcher: Watcher,
}

impl MirrorWatch {
    pub fn start(workspace: &Workspace) -> Result<Self> {
        let root = workspace.current()?.require_worktree()?.root()?.to_owned();
        let (sender, changes) = mpsc::channel();
        let notify = move |change| drop(sender.send(change));
        let watcher = Watcher::start(workspace, Watched::NamedFiles, notify)?;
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
