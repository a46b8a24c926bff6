//! Who is waiting. Each waiter holds the lock on a file of its own, which the system frees however
//! it ends. This only informs the person, so a waiter that cannot write there waits unannounced.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::model::{Id, Round};
use crate::workspace::Workspace;

#[derive(Serialize, Deserialize)]
struct Waiter {
    name: String,
    branch: Option<String>,
    /// None for whichever round gets the next verdict.
    round: Option<Id>,
}

/// The announcement lasts until this is dropped.
pub struct WaiterFile {
    path: PathBuf,
    _locked: File,
}

impl Drop for WaiterFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// The names of the agents that wait for this round, or with None for a first one.
pub fn waiting_for(workspace: &Workspace, round: Option<&Round>) -> Vec<String> {
    let is_for_it = |waiter: &Waiter| match waiter.round {
        Some(id) => round.is_some_and(|round| round.id == id),
        None => waiter.branch == workspace.branch().name,
    };
    let live =
        waiter_files(workspace).filter(|(path, waiter)| is_for_it(waiter) && is_locked(path));
    let mut names: Vec<String> = live.map(|(_, waiter)| waiter.name).collect();
    names.sort();
    names
}

pub fn announce(workspace: &Workspace, round: Option<Id>) -> io::Result<WaiterFile> {
    let folder = waiting_folder(workspace);
    for folder in folder.parent().into_iter().chain([folder.as_path()]) {
        if fs::create_dir(folder).is_ok() {
            fs::set_permissions(folder, Permissions::from_mode(workspace.repo.folder_mode()))?;
        }
    }
    for (killed, _) in waiter_files(workspace).filter(|(path, _)| !is_locked(path)) {
        let _ = fs::remove_file(killed);
    }
    let path = folder.join(Id::random().to_string());
    let file = File::create_new(&path)?;
    // The lock comes before the content, so that nobody takes this for a leftover.
    file.lock()?;
    let (name, branch) = (workspace.actor().name.clone(), workspace.branch().name.clone());
    serde_json::to_writer(&file, &Waiter { name, branch, round })?;
    Ok(WaiterFile { path, _locked: file })
}

fn waiting_folder(workspace: &Workspace) -> PathBuf {
    workspace.repo.common_dir().join("crit/waiting")
}

fn waiter_files(workspace: &Workspace) -> impl Iterator<Item = (PathBuf, Waiter)> {
    fs::read_dir(waiting_folder(workspace)).into_iter().flatten().flatten().filter_map(|entry| {
        Some((entry.path(), serde_json::from_slice(&fs::read(entry.path()).ok()?).ok()?))
    })
}

fn is_locked(path: &Path) -> bool {
    File::open(path)
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(fs::TryLockError::WouldBlock)))
}
