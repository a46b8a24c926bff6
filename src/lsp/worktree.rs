//! One working tree that the editor has files of.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crossbeam_channel::Sender;

use crate::analysis::LocatedThread;
use crate::error::Result;
use crate::model::RepoPath;
use crate::ops;
use crate::workspace::{Context, Watched, Watcher, Workspace, open_again};

pub struct Worktree {
    pub root: PathBuf,
    /// The root as the editor names it, perhaps through a symlink.
    pub editors_root: PathBuf,
    /// As of the last refresh. A keystroke only moves threads within a buffer, and reads no store.
    pub workspace: Workspace,
    pub files: BTreeMap<RepoPath, Vec<LocatedThread>>,
    watcher: Watcher,
}

impl Worktree {
    /// The working tree that holds this folder. It has no threads until it is refreshed.
    pub fn open(folder: &Path, context: &Context, changed: Sender<()>) -> Result<Self> {
        let root = ops::open(&context.in_folder(folder))?.root()?.to_owned();
        let workspace = ops::open(&context.in_folder(&root))?;
        let watcher =
            Watcher::start(&workspace, Watched::NamedFiles, move |_| _ = changed.try_send(()))?;
        let is_root = |folder: &&Path| folder.canonicalize().is_ok_and(|real| real == root);
        let editors_root = folder.ancestors().find(is_root).unwrap_or(&root).to_owned();
        Ok(Self { root, editors_root, workspace, files: BTreeMap::new(), watcher })
    }

    pub fn refresh(&mut self) -> Result<()> {
        self.workspace = open_again(&self.workspace)?;
        self.files = ops::threads_by_file(&self.workspace)?;
        self.watcher.follow(&self.root, self.files.keys().map(RepoPath::as_path))
    }
}
