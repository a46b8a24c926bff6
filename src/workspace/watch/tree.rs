//! Watches every folder of the working tree that git does not ignore.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use foldhash::HashSet;
use notify::event::ModifyKind;
use notify::{Event, EventKind};

use super::folders::WatchedFolders;
use crate::error::Result;
use crate::git::{self, Repo};
use crate::model::RepoPath;

/// What tells the working tree's files from those that git ignores.
pub struct WatchedTree {
    repo: Repo,
    /// Tracked files that the ignore rules match, and the folders above them.
    tracked_anyway: HashSet<RepoPath>,
}

impl WatchedTree {
    pub fn new(repo: Repo) -> Self {
        Self { repo, tracked_anyway: HashSet::default() }
    }

    pub fn watch_everything(&mut self, watches: &mut WatchedFolders) -> Result<()> {
        let tracked = self.repo.files_in(git::staged_tree(&self.repo)?)?;
        git::with_ignore_rules(&self.repo, |ignores| {
            for (mut path, _) in tracked.into_iter().filter(|(path, _)| ignores(path, false)) {
                while !path.is_root() && self.tracked_anyway.insert(path.clone()) {
                    path = path.parent();
                }
            }
        })?;
        self.watch_below(vec![RepoPath::default()], watches)
    }

    /// A folder is watched before it is listed, so that no new folder in it is missed.
    fn watch_below(&self, mut folders: Vec<RepoPath>, watches: &mut WatchedFolders) -> Result<()> {
        let root = self.repo.root()?;
        while !folders.is_empty() {
            watches.add(folders.iter().map(|folder| root.join(folder.as_path())))?;
            let inside = folders.iter().flat_map(|folder| folders_in(root, folder)).collect();
            folders = self.unignored(inside, |_| true)?;
        }
        Ok(())
    }

    fn unignored(
        &self,
        mut paths: Vec<RepoPath>,
        is_folder: impl Fn(&RepoPath) -> bool,
    ) -> Result<Vec<RepoPath>> {
        paths.retain(|path| path.components().all(|name| name != b".git"));
        git::with_ignore_rules(&self.repo, |ignores| {
            paths.retain(|path| {
                path.is_root()
                    || self.tracked_anyway.contains(path)
                    || !ignores(path, is_folder(path))
            });
            paths
        })
    }

    pub fn has_changed(&mut self, events: &[Event], watches: &mut WatchedFolders) -> Result<bool> {
        let root = self.repo.root()?.to_owned();
        let (mut paths, mut arrived) = (HashSet::default(), HashSet::default());
        for event in events {
            for path in event.paths.iter().filter_map(|path| path.strip_prefix(&root).ok()) {
                let path = RepoPath::new(path.as_os_str().as_bytes());
                if let EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)) = event.kind {
                    arrived.insert(path.clone());
                }
                paths.insert(path);
            }
        }
        let is_folder = |path: &RepoPath| {
            root.join(path.as_path()).symlink_metadata().is_ok_and(|found| found.is_dir())
        };
        let mut paths = self.unignored(paths.into_iter().collect(), is_folder)?;
        if events.iter().any(Event::need_rescan)
            || paths.iter().any(|path| path.name() == b".gitignore")
        {
            return self.watch_everything(watches).map(|()| true);
        }
        let has_changed = !paths.is_empty();
        paths.retain(|path| arrived.contains(path) && is_folder(path));
        self.watch_below(paths, watches).map(|()| has_changed)
    }
}

/// None in another repository, whose files are not part of this one's change.
fn folders_in(root: &Path, folder: &RepoPath) -> Vec<RepoPath> {
    let place = root.join(folder.as_path());
    if !folder.is_root() && place.join(".git").exists() {
        return Vec::new();
    }
    let entries = std::fs::read_dir(place).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    folders.map(|entry| folder.join(entry.file_name().as_bytes())).collect()
}
