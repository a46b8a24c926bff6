//! The one watcher: it tells when the review or some files may have changed, without polling.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};

use foldhash::{HashMap, HashSet};
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, PathOp, RecommendedWatcher, Watcher as _};

use super::opened::Workspace;
use crate::cache::locked;
use crate::error::{Code, Error, Result};
use crate::git::{self, Repo};
use crate::model::RepoPath;

/// What is watched beside the store and the branch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watched {
    /// Only the files that [`Watcher::follow`] is given.
    NamedFiles,
    /// The index, and every file that git does not ignore: a build in `target/` wakes nothing.
    WorkingTree,
}

/// Watching ends when this is dropped.
pub struct Watcher(Arc<Mutex<Watches>>);

struct Watches {
    watcher: RecommendedWatcher,
    /// Every writer closes the lock in there as it ends, even a killed one. The first makes it.
    our_folder: PathBuf,
    git_folders: [PathBuf; 2],
    /// The named files, and the folders that lead to them.
    named: HashSet<PathBuf>,
    /// Their folders' inodes and change times when they were watched. Watching is slow on macOS.
    stamps: HashMap<PathBuf, (u64, i64, i64)>,
}

/// What tells the working tree's files from those that git ignores.
struct WatchedTree {
    repo: Repo,
    /// Tracked files that the ignore rules match, and the folders above them.
    tracked_anyway: HashSet<RepoPath>,
}

impl Watcher {
    /// Calls `on_change` on another thread, after each change and sometimes more often. Open the
    /// review again afterwards, to miss nothing. An error says that some changes will go unseen.
    pub fn start(
        workspace: &Workspace,
        watched: Watched,
        on_change: impl Fn(Result<()>) + Send + 'static,
    ) -> Result<Self> {
        let (sender, events) = mpsc::channel::<notify::Result<Event>>();
        let (git_dir, common_dir) = (workspace.repo.git_dir(), workspace.repo.common_dir());
        let mut watches = Watches {
            watcher: notify::recommended_watcher(sender).map_err(failed)?,
            our_folder: common_dir.join("crit"),
            git_folders: [git_dir.to_owned(), common_dir.to_owned()],
            named: HashSet::default(),
            stamps: HashMap::default(),
        };
        watches.add([git_dir.to_owned(), common_dir.to_owned(), common_dir.join("crit")])?;
        let mut tree = None;
        if watched == Watched::WorkingTree {
            watches.add([git_dir.join("logs")])?;
            tree = Some(WatchedTree {
                repo: workspace.context().open_repo()?,
                tracked_anyway: HashSet::default(),
            });
        }
        let watches = Arc::new(Mutex::new(watches));
        let alive = Arc::downgrade(&watches);
        std::thread::spawn(move || {
            // A large tree takes a while, and this call brings whatever happened meanwhile.
            if let Some((tree, watches)) = tree.as_mut().zip(alive.upgrade()) {
                on_change(tree.watch_everything(&mut locked(&watches)));
            }
            while let Ok(first) = events.recv()
                && let Some(watches) = alive.upgrade()
            {
                let batch = [first].into_iter().chain(events.try_iter().take(10_000));
                let writes: Vec<Event> = batch.flatten().filter(is_a_write).collect();
                let matters = locked(&watches).matter(&writes, tree.as_mut());
                if !matches!(matters, Ok(false)) {
                    on_change(matters.map(drop));
                }
            }
        });
        Ok(Self(watches))
    }

    /// Watches these files below `root`, which need not exist. Call it again after each change,
    /// since a folder may have been made or replaced.
    pub fn follow<'p>(&self, root: &Path, files: impl Iterator<Item = &'p Path>) -> Result<()> {
        let mut watches = locked(&self.0);
        let below_root = files.flat_map(Path::ancestors).filter(|path| path.parent().is_some());
        watches.named = below_root.map(|path| root.join(path)).collect();
        let folders: HashSet<PathBuf> =
            watches.named.iter().filter_map(|path| Some(path.parent()?.into())).collect();
        let mut changed = Vec::new();
        for folder in folders {
            // If it is not there, the folder above it tells of its making.
            let Ok(found) = folder.metadata() else { continue };
            let stamp = (found.ino(), found.ctime(), found.ctime_nsec());
            if watches.stamps.insert(folder.clone(), stamp) != Some(stamp) {
                changed.push(folder);
            }
        }
        watches.add(changed)
    }
}

impl Watches {
    fn add(&mut self, folders: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let mut waiting: Vec<PathOp> =
            folders.into_iter().map(PathOp::watch_non_recursive).collect();
        // A folder that has gone or cannot be read has nothing to show.
        while !waiting.is_empty()
            && let Err(failure) = self.watcher.update_paths(waiting)
        {
            if failure.origin.is_none()
                || matches!(failure.source.kind, notify::ErrorKind::MaxFilesWatch)
            {
                return Err(failed(failure.source));
            }
            waiting = failure.remaining;
        }
        Ok(())
    }

    /// Whether any of these events is news. It also watches the folders that they brought.
    fn matter(&mut self, events: &[Event], tree: Option<&mut WatchedTree>) -> Result<bool> {
        let mut matter = events.iter().any(Event::need_rescan);
        for path in events.iter().flat_map(|event| &event.paths) {
            if *path == self.our_folder {
                self.add([path.clone()])?;
            }
            let is_gits = self.git_folders.iter().any(|folder| path.starts_with(folder));
            let is_state = path.ends_with("HEAD")
                || path.ends_with("config")
                || (tree.is_some() && path.ends_with("index"));
            matter |= (is_gits && is_state)
                || path.starts_with(&self.our_folder)
                || self.named.contains(path);
        }
        Ok(tree.map_or(Ok(false), |tree| tree.has_changed(events, self))? || matter)
    }
}

impl WatchedTree {
    fn watch_everything(&mut self, watches: &mut Watches) -> Result<()> {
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
    fn watch_below(&self, mut folders: Vec<RepoPath>, watches: &mut Watches) -> Result<()> {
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

    fn has_changed(&mut self, events: &[Event], watches: &mut Watches) -> Result<bool> {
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

/// Reading must not count, or the reader would wake itself.
fn is_a_write(event: &Event) -> bool {
    !matches!(event.kind, EventKind::Access(kind) if kind != AccessKind::Close(AccessMode::Write))
}

fn failed(cause: notify::Error) -> Error {
    Code::Io.error(format!("cannot watch the repository: {cause}"),
        "close other programs that watch files, or raise fs.inotify.max_user_instances and max_user_watches",
    )
}
