//! The watcher, on systems that fail or that watch as macOS does.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use git_crit::ops;
use git_crit::workspace::{Context, Watched, Watcher};
use notify::{Config, Error, ErrorKind, EventHandler, RecursiveMode, WatcherKind};

use crate::sandbox::Sandbox;

const CANNOT_START: u8 = 0;
const DENIES_WATCHES: u8 = 1;
const REACHES_ITS_LIMIT: u8 = 2;
const FAILS_LATER: u8 = 3;
/// Any other watch is a panic.
const ALLOWS_ONE_RECURSIVE_WATCH: u8 = 4;

/// A system that never has an event.
struct System<const FAULT: u8> {
    handler: Box<dyn EventHandler>,
    watched: Vec<PathBuf>,
}

impl<const FAULT: u8> notify::Watcher for System<FAULT> {
    fn new<F: EventHandler>(handler: F, _: Config) -> notify::Result<Self> {
        if FAULT == CANNOT_START {
            return Err(Error::generic("denied"));
        }
        Ok(Self { handler: Box::new(handler), watched: Vec::new() })
    }

    fn watch(&mut self, path: &Path, mode: RecursiveMode) -> notify::Result<()> {
        self.watched.push(path.to_owned());
        match FAULT {
            DENIES_WATCHES => return Err(Error::io(std::io::ErrorKind::PermissionDenied.into())),
            REACHES_ITS_LIMIT if self.watched.len() > 1 => {
                return Err(Error::new(ErrorKind::MaxFilesWatch));
            }
            FAILS_LATER => self.handler.handle_event(Err(Error::generic("the stream ended"))),
            ALLOWS_ONE_RECURSIVE_WATCH => {
                assert_eq!((self.watched.len(), mode), (1, RecursiveMode::Recursive));
            }
            _ => {}
        }
        Ok(())
    }

    fn unwatch(&mut self, _: &Path) -> notify::Result<()> {
        Ok(())
    }

    fn kind() -> WatcherKind {
        WatcherKind::NullWatcher
    }
}

/// It has told of a first change when this returns.
fn watch<const FAULT: u8>(repo: &Sandbox, watched: Watched) -> (Watcher, Receiver<bool>) {
    let workspace = ops::open(&Context { folder: repo.dir.clone(), ..Context::default() }).unwrap();
    let (sender, changes) = channel();
    let on_change = move |change: git_crit::error::Result<()>| _ = sender.send(change.is_ok());
    let watcher = Watcher::start_on::<System<FAULT>>(&workspace, watched, on_change).unwrap();
    if FAULT != CANNOT_START {
        expect_change(&changes);
    }
    (watcher, changes)
}

fn expect_change(changes: &Receiver<bool>) {
    assert_eq!(changes.recv_timeout(Duration::from_secs(60)), Ok(true));
}

#[test]
fn a_system_that_fails_is_replaced_by_polling() {
    for start in [
        watch::<CANNOT_START>,
        watch::<DENIES_WATCHES>,
        watch::<REACHES_ITS_LIMIT>,
        watch::<FAILS_LATER>,
    ] {
        let repo = Sandbox::with(&[("a.txt", "one\n")]);
        let (_watcher, changes) = start(&repo, Watched::NamedFiles);
        repo.crit("comment a.txt:1 -m Fix.");
        expect_change(&changes);
    }
}

#[test]
fn one_recursive_watch_serves_any_number_of_folders() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.git("config crit.watch recursive");
    let files: Vec<PathBuf> = (0..50).map(|number| format!("{number}/in/a.txt").into()).collect();
    files.iter().for_each(|file| repo.write(file, ""));
    let (watcher, _) = watch::<ALLOWS_ONE_RECURSIVE_WATCH>(&repo, Watched::WorkingTree);
    watcher.follow(&repo.dir, files.iter().map(PathBuf::as_path)).unwrap();
}
