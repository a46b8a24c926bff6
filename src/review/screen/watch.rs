//! Tells when the working tree may have changed, without polling and without watching what git
//! ignores: a build in `target/` or `node_modules/` wakes nothing.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};

use foldhash::HashSet;
use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher};

use crate::error::{Code, Error, Result};
use crate::git::Repo;
use crate::model::RepoPath;
use crate::review::Context;
use crate::review::watch::is_a_write;

/// Watching ends when this is dropped.
pub struct FilesWatch(Sender<Option<Event>>);

impl Drop for FilesWatch {
    fn drop(&mut self) {
        let _ = self.0.send(None);
    }
}

struct Folders {
    repo: Repo,
    root: PathBuf,
    watcher: RecommendedWatcher,
    /// Tracked files that the ignore rules match, and the folders above them.
    tracked_anyway: HashSet<RepoPath>,
}

impl FilesWatch {
    /// Calls `on_change` on another thread: once everything is watched, and after each change to a
    /// file, the index or HEAD. An error says that some changes will go unseen.
    pub fn start(context: &Context, on_change: impl Fn(Result<()>) + Send + 'static) -> Self {
        let (sender, events) = mpsc::channel();
        let (context, from_watcher) = (context.clone(), sender.clone());
        std::thread::spawn(move || match Folders::new(&context, from_watcher) {
            Ok(folders) => folders.follow(&events, on_change),
            Err(error) => on_change(Err(error)),
        });
        Self(sender)
    }
}

fn failed(cause: &notify::Error) -> Error {
    Error::new(
        Code::Io,
        format!("cannot watch the working tree: {cause}"),
        "reload by hand, or raise fs.inotify.max_user_watches",
    )
}

impl Folders {
    fn new(context: &Context, events: Sender<Option<Event>>) -> Result<Self> {
        let repo = context.open_repo()?;
        let forward = move |event: notify::Result<Event>| {
            let _ = event.ok().filter(is_a_write).map(|event| events.send(Some(event)));
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(forward, config).map_err(|cause| failed(&cause))?;
        let root = repo.root()?.to_owned();
        Ok(Self { repo, root, watcher, tracked_anyway: HashSet::default() })
    }

    fn follow(mut self, events: &Receiver<Option<Event>>, on_change: impl Fn(Result<()>)) {
        on_change(self.watch_everything());
        while let Ok(first) = events.recv() {
            let batch = [first].into_iter().chain(events.try_iter().take(10_000));
            let Some(batch) = batch.collect::<Option<Vec<Event>>>() else { return };
            match self.matters(&batch) {
                Ok(false) => {}
                outcome => on_change(outcome.map(drop)),
            }
        }
    }

    fn watch_everything(&mut self) -> Result<()> {
        let tracked = self.repo.files_in(self.repo.staged_tree()?)?;
        self.repo.with_ignore_rules(|ignores| {
            for (mut path, _) in tracked.into_iter().filter(|(path, _)| ignores(path, false)) {
                while !path.is_root() && self.tracked_anyway.insert(path.clone()) {
                    path = path.parent();
                }
            }
        })?;
        let git_dir = self.repo.git_dir().to_owned();
        self.watch(&git_dir)?;
        self.watch(&git_dir.join("logs"))?;
        self.watch_below(vec![RepoPath::default()])
    }

    /// A folder is watched before it is listed, so that no new folder in it is missed.
    fn watch_below(&mut self, mut folders: Vec<RepoPath>) -> Result<()> {
        while !folders.is_empty() {
            let places = folders.iter().map(|folder| self.root.join(folder.as_path()));
            self.watch_all(places.map(PathOp::watch_non_recursive).collect())?;
            let inside: Vec<RepoPath> =
                folders.iter().flat_map(|folder| self.folders_in(folder)).collect();
            folders = self.unignored(inside, |_| true)?;
        }
        Ok(())
    }

    fn watch(&mut self, folder: &Path) -> Result<()> {
        self.watch_all(vec![PathOp::watch_non_recursive(folder)])
    }

    fn watch_all(&mut self, mut operations: Vec<PathOp>) -> Result<()> {
        while let Err(failure) = self.watcher.update_paths(operations) {
            // A folder that has gone or cannot be read has nothing to show.
            if matches!(failure.source.kind, notify::ErrorKind::MaxFilesWatch) {
                return Err(failed(&failure.source));
            }
            operations = failure.remaining;
            if failure.origin.is_none() {
                return Err(failed(&failure.source));
            }
        }
        Ok(())
    }

    /// None in another repository, whose files are not part of this one's change.
    fn folders_in(&self, folder: &RepoPath) -> Vec<RepoPath> {
        let place = self.root.join(folder.as_path());
        if !folder.is_root() && place.join(".git").exists() {
            return Vec::new();
        }
        let entries = std::fs::read_dir(place).into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .map(|entry| folder.join(entry.file_name().as_bytes()))
            .collect()
    }

    fn unignored(
        &self,
        mut paths: Vec<RepoPath>,
        is_folder: impl Fn(&RepoPath) -> bool,
    ) -> Result<Vec<RepoPath>> {
        self.repo.with_ignore_rules(|ignores| {
            paths.retain(|path| {
                path.components().all(|name| name != b".git")
                    && (path.is_root()
                        || self.tracked_anyway.contains(path)
                        || !ignores(path, is_folder(path)))
            });
            paths
        })
    }

    /// Also watches the folders that these events brought.
    fn matters(&mut self, events: &[Event]) -> Result<bool> {
        let (mut in_git, mut paths, mut arrived) = (false, HashSet::default(), HashSet::default());
        for event in events {
            for path in &event.paths {
                if path.starts_with(self.repo.git_dir()) {
                    in_git |= path.ends_with("index") || path.ends_with("HEAD");
                } else if let Ok(path) = path.strip_prefix(&self.root) {
                    let path = RepoPath::new(path.as_os_str().as_bytes());
                    if let EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)) =
                        event.kind
                    {
                        arrived.insert(path.clone());
                    }
                    paths.insert(path);
                }
            }
        }
        let root = self.root.clone();
        let is_folder = |path: &RepoPath| {
            root.join(path.as_path()).symlink_metadata().is_ok_and(|found| found.is_dir())
        };
        let mut paths = self.unignored(paths.into_iter().collect(), is_folder)?;
        if events.iter().any(Event::need_rescan)
            || paths.iter().any(|path| path.name() == b".gitignore")
        {
            return self.watch_everything().map(|()| true);
        }
        let matters = in_git || !paths.is_empty();
        paths.retain(|path| arrived.contains(path) && is_folder(path));
        self.watch_below(paths).map(|()| matters)
    }
}
