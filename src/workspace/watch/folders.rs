//! Gets the events of a set of folders from the system, or by polling where the system gives none.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::Duration;

use foldhash::HashSet;
use notify::event::Flag;
use notify::{Config, ErrorKind, Event, EventKind, PathOp, PollWatcher, Watcher};

use crate::error::{Code, Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WatchMethod {
    /// A watch for each folder, since inotify's recursive one would enter ignored folders too.
    Folders,
    /// One watch for all, since macOS allows only about twenty.
    Recursive,
    Poll,
}

impl WatchMethod {
    pub fn from_setting(setting: Option<&str>) -> Result<Self> {
        match setting {
            None if cfg!(target_os = "macos") => Ok(Self::Recursive),
            None | Some("folders") => Ok(Self::Folders),
            Some("recursive") => Ok(Self::Recursive),
            Some("poll") => Ok(Self::Poll),
            Some(other) => Err(Code::BadConfig.error(
                format!("crit.watch cannot be '{other}'"),
                "unset it, or set it to folders, recursive or poll",
            )),
        }
    }
}

pub struct WatchedFolders {
    watcher: Box<dyn Watcher + Send>,
    method: WatchMethod,
    folders: HashSet<PathBuf>,
    /// Those of them that have a recursive watch.
    roots: Vec<PathBuf>,
    events: Sender<notify::Result<Event>>,
    poll_interval: Duration,
}

impl WatchedFolders {
    pub fn new<System: Watcher + Send + 'static>(
        mut method: WatchMethod,
        poll_interval: Duration,
        events: Sender<notify::Result<Event>>,
    ) -> Result<Self> {
        let watcher = if method != WatchMethod::Poll
            && let Ok(system) = System::new(events.clone(), config())
        {
            Box::new(system)
        } else {
            method = WatchMethod::Poll;
            poller(&events, poll_interval)?
        };
        let (folders, roots) = Default::default();
        Ok(Self { watcher, method, folders, roots, events, poll_interval })
    }

    /// Give a folder before those inside it, and again when it may have been replaced.
    pub fn add(&mut self, folders: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let mut waiting = Vec::new();
        for folder in folders.into_iter().filter(|folder| folder.is_dir()) {
            let is_new = self.folders.insert(folder.clone());
            match self.method {
                WatchMethod::Recursive if self.roots.iter().any(|it| folder.starts_with(it)) => {}
                WatchMethod::Recursive => {
                    self.roots.push(folder.clone());
                    waiting.push(PathOp::watch_recursive(folder));
                }
                // The poller goes by path, and watching again would forget what it last saw.
                WatchMethod::Poll if !is_new => {}
                _ => waiting.push(PathOp::watch_non_recursive(folder)),
            }
        }
        while !waiting.is_empty()
            && let Err(failure) = self.watcher.update_paths(waiting)
        {
            // A folder that has gone or cannot be read has nothing to show.
            let is_folders_fault = failure.origin.is_some_and(|watch| {
                matches!(failure.source.kind, ErrorKind::PathNotFound)
                    || watch.as_path().read_dir().is_err()
            });
            if !is_folders_fault && self.method != WatchMethod::Poll {
                return self.fall_back_to_polling();
            }
            waiting = failure.remaining;
        }
        Ok(())
    }

    /// For when the system has failed. The poller's own errors are only about files that vanish.
    pub fn fall_back_to_polling(&mut self) -> Result<()> {
        if self.method != WatchMethod::Poll {
            self.watcher = poller(&self.events, self.poll_interval)?;
            self.method = WatchMethod::Poll;
            let folders = std::mem::take(&mut self.folders);
            self.add(folders)?;
            // Anything may have changed between the two.
            let _ = self.events.send(Ok(Event::new(EventKind::Other).set_flag(Flag::Rescan)));
        }
        Ok(())
    }

    /// Whether this is one of the folders or directly in one. A recursive watch reports more.
    pub fn cover(&self, path: &Path) -> bool {
        path.ancestors().take(2).any(|folder| self.folders.contains(folder))
    }
}

fn config() -> Config {
    Config::default().with_follow_symlinks(false)
}

fn poller(
    events: &Sender<notify::Result<Event>>,
    interval: Duration,
) -> Result<Box<dyn Watcher + Send>> {
    let poller = PollWatcher::new(events.clone(), config().with_poll_interval(interval))
        .map_err(|cause| Error::io("watch the repository", &std::io::Error::other(cause)))?;
    Ok(Box::new(poller))
}
