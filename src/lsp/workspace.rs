//! One working tree that the editor has files of.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crossbeam_channel::Sender;

use crate::error::Result;
use crate::exchange::FileWatch;
use crate::model::RepoPath;
use crate::review::watch::StoreWatch;
use crate::review::{Context, Review, Shown};

pub(super) struct Workspace {
    pub root: PathBuf,
    /// As of the last refresh. A keystroke only moves threads within a buffer, and reads no store.
    pub review: Review,
    pub files: BTreeMap<RepoPath, Vec<Shown>>,
    _store_watch: StoreWatch,
    file_watch: FileWatch,
}

impl Workspace {
    /// The working tree that holds this folder. It has no threads until it is refreshed.
    pub fn open(folder: &Path, context: &Context, changed: Sender<()>) -> Result<Self> {
        let in_folder = |folder: &Path| Context {
            folder: folder.to_owned(),
            follows_git_environment: false,
            ..context.clone()
        };
        let root = Review::open(&in_folder(folder))?.root()?.to_owned();
        let review = Review::open(&in_folder(&root))?;
        let wake = move || changed.try_send(()).unwrap_or_default();
        let (_store_watch, file_watch) = (review.watch_store(wake.clone())?, FileWatch::new(wake)?);
        Ok(Self { root, review, files: BTreeMap::new(), _store_watch, file_watch })
    }

    /// A review that remembers nothing of the files.
    pub fn fresh(&self) -> Result<Review> {
        Review::open(self.review.context())
    }

    pub fn refresh(&mut self) -> Result<()> {
        self.review = self.fresh()?;
        self.files = self.review.threads_by_file()?;
        self.file_watch.follow(&self.root, self.files.keys().map(RepoPath::as_path));
        Ok(())
    }
}
