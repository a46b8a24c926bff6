//! The one watcher: it tells when the review or some files may have changed.

mod folders;
mod tree;

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use notify::event::{AccessKind, AccessMode};
use notify::{Event, EventKind, RecommendedWatcher};

use self::folders::{WatchMethod, WatchedFolders};
use self::tree::WatchedTree;
use super::opened::Workspace;
use crate::cache::locked;
use crate::error::Result;

/// What is watched beside the store and the branch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watched {
    /// Only the files that [`Watcher::follow`] is given.
    NamedFiles,
    /// The index, who is waiting, and every file that git does not ignore: a build in `target/` wakes nothing.
    WorkingTree,
}

impl Watched {
    /// Each look at a working tree visits every file.
    fn poll_interval(self) -> Duration {
        Duration::from_millis(if self == Self::WorkingTree { 2000 } else { 250 })
    }
}

/// Watching ends when this is dropped.
pub struct Watcher(Arc<Mutex<Watches>>);

struct Watches {
    folders: WatchedFolders,
    /// Every writer closes the lock in there as it ends, even a killed one. The first makes it.
    our_folder: PathBuf,
    git_folders: [PathBuf; 2],
    /// The named files, and the folders that lead to them.
    named: HashSet<PathBuf>,
    /// Their folders' inodes and change times when they were watched.
    stamps: HashMap<PathBuf, (u64, i64, i64)>,
}

impl Watcher {
    /// Calls `on_change` on another thread, after each change and sometimes more often. Open the
    /// review again afterwards, to miss nothing. An error says that some changes will go unseen.
    pub fn start(
        workspace: &Workspace,
        watched: Watched,
        on_change: impl Fn(Result<()>) + Send + 'static,
    ) -> Result<Self> {
        Self::start_on::<RecommendedWatcher>(workspace, watched, on_change)
    }

    /// The same, with this in place of the system's source of events.
    pub fn start_on<System: notify::Watcher + Send + 'static>(
        workspace: &Workspace,
        watched: Watched,
        on_change: impl Fn(Result<()>) + Send + 'static,
    ) -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let (git_dir, common_dir) = (workspace.repo.git_dir(), workspace.repo.common_dir());
        let method = WatchMethod::from_setting(workspace.git_setting("crit.watch").as_deref())?;
        let mut watches = Watches {
            folders: WatchedFolders::new::<System>(method, watched.poll_interval(), sender)?,
            our_folder: common_dir.join("crit"),
            git_folders: [common_dir.to_owned(), git_dir.to_owned()],
            named: HashSet::default(),
            stamps: HashMap::default(),
        };
        let mut tree = None;
        if watched == Watched::WorkingTree {
            let repo = workspace.context().open_repo()?;
            watches.folders.add(repo.root().map(Path::to_owned))?;
            tree = Some(WatchedTree::new(repo));
        }
        let inside = ["crit", "refs", "reftable"].map(|name| common_dir.join(name));
        watches.folders.add(watches.git_folders.clone().into_iter().chain(inside))?;
        if tree.is_some() {
            watches.folders.add([git_dir.join("logs"), common_dir.join("crit/waiting")])?;
        }
        let watches = Arc::new(Mutex::new(watches));
        let alive = Arc::downgrade(&watches);
        std::thread::spawn(move || {
            // A large tree takes a while, and this call brings whatever happened meanwhile.
            if let Some((tree, watches)) = tree.as_mut().zip(alive.upgrade()) {
                on_change(tree.watch_everything(&mut locked(&watches).folders));
            }
            while let Ok(first) = events.recv()
                && let Some(watches) = alive.upgrade()
            {
                let batch = [first].into_iter().chain(events.try_iter().take(10_000));
                let matters = locked(&watches).matter(batch, tree.as_mut());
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
        let folders: BTreeSet<PathBuf> =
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
        watches.folders.add(changed)
    }
}

impl Watches {
    /// Whether any of these events is news. It also watches the folders that they brought.
    fn matter(
        &mut self,
        batch: impl Iterator<Item = notify::Result<Event>>,
        tree: Option<&mut WatchedTree>,
    ) -> Result<bool> {
        let mut events = Vec::new();
        for event in batch {
            match event {
                Ok(mut event) if is_a_write(&event) => {
                    event.paths.retain(|path| self.folders.cover(path));
                    events.push(event);
                }
                Ok(_) => {}
                Err(_) => self.folders.fall_back_to_polling()?,
            }
        }
        // Going on would read the ignore rules, and a recursive watch reports that too.
        if events.iter().all(|event| event.paths.is_empty() && !event.need_rescan()) {
            return Ok(false);
        }
        let mut matter = events.iter().any(Event::need_rescan);
        for path in events.iter().flat_map(|event| &event.paths) {
            let is_gits = self.git_folders.iter().any(|folder| path.starts_with(folder));
            let is_state = path.ends_with("HEAD")
                || path.ends_with("config")
                || path.ends_with("refs/crit")
                || path.ends_with("reftable/tables.list")
                || (tree.is_some() && (path.ends_with("index") || path.ends_with("FETCH_HEAD")));
            matter |= (is_gits && is_state)
                || path.starts_with(&self.our_folder)
                || self.named.contains(path);
        }
        if matter {
            // They may just have been made.
            let waiters = tree.is_some().then(|| self.our_folder.join("waiting"));
            self.folders.add([self.our_folder.clone()].into_iter().chain(waiters))?;
        }
        Ok(tree.map_or(Ok(false), |tree| tree.has_changed(&events, &mut self.folders))? || matter)
    }
}

/// Reading must not count, or the reader would wake itself.
fn is_a_write(event: &Event) -> bool {
    !matches!(event.kind, EventKind::Access(kind) if kind != AccessKind::Close(AccessMode::Write))
}
