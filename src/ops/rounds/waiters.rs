//! Who is waiting. Each waiter holds the lock on a file of its own, which the system frees however
//! it ends. This only informs the person, so a waiter that cannot write there waits unannounced.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::model::{Author, Id, Round};
use crate::workspace::Workspace;

#[derive(Serialize, Deserialize)]
pub struct Waiter {
    pub name: String,
    pub branch: Option<String>,
    /// The top of the worktree that has that branch.
    #[serde(default)]
    pub root: Option<PathBuf>,
    /// None for whichever round gets the next verdict.
    pub round: Option<Id>,
    /// Set if it has made a request, and so does not wait for another agent's.
    #[serde(default)]
    agent: Option<Author>,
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
        None => {
            let agents = waiter.agent.as_ref().zip(round.and_then(Round::agent));
            waiter.branch == workspace.branch().name && agents.is_none_or(|(own, its)| own == its)
        }
    };
    waiters(workspace).into_iter().filter(is_for_it).map(|waiter| waiter.name).collect()
}

/// On every branch, in the order of their names.
pub fn waiters(workspace: &Workspace) -> Vec<Waiter> {
    let live = waiter_files(workspace).filter(|(path, _)| is_locked(path));
    let mut waiters = Vec::from_iter(live.map(|(_, waiter)| waiter));
    waiters.sort_by(|a, b| a.name.cmp(&b.name));
    waiters
}

pub fn announce(
    workspace: &Workspace,
    round: Option<Id>,
    agent: Option<Author>,
) -> io::Result<WaiterFile> {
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
    // JSON cannot hold any other path.
    let root = workspace.root_of(workspace.branch().id).and_then(Path::to_str).map(PathBuf::from);
    serde_json::to_writer(&file, &Waiter { name, branch, root, round, agent })?;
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
