//! Who is waiting. Each waiter holds the lock on a file of its own, which the system frees however
//! it ends. This only informs the person, so a waiter that cannot write there waits unannounced.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::model::Id;
use crate::model::round::Round;
use crate::review::Review;

#[derive(Serialize, Deserialize)]
struct Waiter {
    name: String,
    branch: Option<String>,
    /// None for whichever round gets the next verdict.
    round: Option<Id>,
}

/// The announcement lasts until this is dropped.
pub(super) struct Presence {
    path: PathBuf,
    _locked: File,
}

impl Drop for Presence {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

impl Review {
    /// The names of the agents that wait for this round, or with None for a first one.
    pub fn waiting_for(&self, round: Option<&Round>) -> Vec<String> {
        let is_for_it = |waiter: &Waiter| match waiter.round {
            Some(id) => round.is_some_and(|round| round.id == id),
            None => waiter.branch == self.branch().name,
        };
        let live =
            self.announcements().filter_map(|(path, waiter)| is_held(&path).then_some(waiter));
        let mut names: Vec<String> = live.filter(is_for_it).map(|waiter| waiter.name).collect();
        names.sort();
        names
    }

    pub(super) fn announce(&self, round: Option<Id>) -> io::Result<Presence> {
        let folder = self.waiting_folder();
        for folder in folder.parent().into_iter().chain([folder.as_path()]) {
            if fs::create_dir(folder).is_ok() {
                fs::set_permissions(folder, Permissions::from_mode(self.repo.folder_mode()))?;
            }
        }
        for (killed, _) in self.announcements().filter(|(path, _)| !is_held(path)) {
            let _ = fs::remove_file(killed);
        }
        let path = folder.join(Id::random().to_string());
        let file = File::create_new(&path)?;
        // The lock comes before the content, so that nobody takes this for a leftover.
        file.lock()?;
        let waiter =
            Waiter { name: self.actor.name.clone(), branch: self.branch().name.clone(), round };
        serde_json::to_writer(&file, &waiter)?;
        Ok(Presence { path, _locked: file })
    }

    fn waiting_folder(&self) -> PathBuf {
        self.repo.common_dir().join("crit/waiting")
    }

    fn announcements(&self) -> impl Iterator<Item = (PathBuf, Waiter)> {
        fs::read_dir(self.waiting_folder()).into_iter().flatten().flatten().filter_map(|entry| {
            Some((entry.path(), serde_json::from_slice(&fs::read(entry.path()).ok()?).ok()?))
        })
    }
}

fn is_held(path: &Path) -> bool {
    File::open(path)
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(fs::TryLockError::WouldBlock)))
}
