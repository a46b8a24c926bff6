//! Which ref holds the store, and its move from the ref that format 1 used. Git cannot have both
//! `refs/crit/store` and `refs/crit`, nor swap them in one step, so a third ref holds it meanwhile.

use std::{fs, io};

use super::lock::Lock;
use super::{STORE_REF, damaged};
use crate::error::{Code, Error, Result};
use crate::git::Repo;
use crate::model::Oid;

const OLD_REF: &str = "refs/crit/store";
/// It too has one level, so that `git push --mirror` passes over it.
const MOVING_REF: &str = "refs/crit-moving";
/// In the order of the move, which makes each before it deletes the one before. So a reader that
/// looks in this order cannot miss the store.
const REFS: [&str; 3] = [OLD_REF, MOVING_REF, STORE_REF];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct StoreRef {
    pub root: Option<Oid>,
    /// `refs/crit` has it, and nothing of a move is left to do.
    pub is_final: bool,
}

pub(super) fn find(repo: &Repo) -> Result<StoreRef> {
    // A move may take a folder away from under the first look.
    let found = repo.find_refs(REFS).or_else(|_| repo.find_refs(REFS));
    let [old, moving, new] = found.map_err(damaged)?;
    Ok(StoreRef { root: new.or(old).or(moving), is_final: new.is_some() && moving.is_none() })
}

/// What the ref points to, whatever that is. None also if it cannot be read.
pub fn ref_target(repo: &Repo) -> Option<Oid> {
    find(repo).ok()?.root
}

/// The states in the ref's reflog, oldest first.
pub fn logged_states(repo: &Repo) -> Result<Vec<Oid>> {
    let mut states = Vec::new();
    for name in REFS {
        states.extend(repo.reflog(name)?.map(|entry| entry.to));
    }
    Ok(states)
}

/// Whether this ref, or `ref:path`, is one that holds the store or has held it.
pub fn names_the_store(name: &str) -> bool {
    let follows = |rest: &str| rest.is_empty() || rest.starts_with(['/', ':']);
    REFS.iter().any(|known| name.strip_prefix(known).is_some_and(follows))
}

/// Git will not move a ref that it cannot read.
pub(super) fn remove_unreadable_refs(repo: &Repo) -> Result<()> {
    for name in REFS.into_iter().filter(|name| repo.find_refs([name]).is_err()) {
        fs::remove_file(repo.common_dir().join(name))
            .map_err(|cause| Error::io(format_args!("remove {name}"), &cause))?;
    }
    Ok(())
}

/// The earlier ref that still holds the store, and its value.
pub(super) fn unmoved_ref(repo: &Repo) -> Result<Option<(&'static str, Oid)>> {
    let mut found = REFS.into_iter().zip(repo.find_refs(REFS)?).take(2);
    Ok(found.find_map(|(name, root)| Some((name, root?))))
}

/// Does what is left of the move, from whatever step a kill stopped it at. With no store, it only
/// clears the way.
pub(super) fn finish_move(repo: &Repo, lock: &Lock) -> Result<()> {
    let swap = |name: &str, from: Option<Oid>, to: Option<Oid>| {
        if from == to || lock.swap_ref(repo, name, (from, to), "move")? {
            return Ok(());
        }
        Err(kept_moving())
    };
    let [old, moving, new] = repo.find_refs(REFS)?;
    let root = old.or(moving);
    let folders = ["", "logs"].map(|top| repo.common_dir().join(top).join(STORE_REF));
    if new.is_none() && (root.is_some() || folders.iter().any(|folder| folder.is_dir())) {
        refuse_refs_in_the_way(repo)?;
        swap(MOVING_REF, moving, root)?;
        repo.rename_reflog(OLD_REF, MOVING_REF)?;
        swap(OLD_REF, old, None)?;
        // No ref is left in them, but a stale lock or reflog would block the new one.
        for folder in folders.iter().filter(|folder| folder.is_dir()) {
            match fs::remove_dir_all(folder) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                    return Err(Error::io(format_args!("remove {}", folder.display()), &cause));
                }
                _ => {}
            }
        }
        swap(STORE_REF, None, root)?;
    }
    repo.rename_reflog(MOVING_REF, STORE_REF)?;
    swap(MOVING_REF, root, None)
}

fn refuse_refs_in_the_way(repo: &Repo) -> Result<()> {
    let mut names = repo.list_refs(&[STORE_REF])?.into_keys();
    let Some(name) = names.find(|name| name != OLD_REF) else { return Ok(()) };
    Err(Code::Conflict.error(
        format!("the review store belongs at {STORE_REF}, and the ref {name} is in its way"),
        "give that ref a name outside refs/crit/, or delete it, with `git update-ref`",
    ))
}

/// The error for a compare-and-swap that cannot win.
pub fn kept_moving() -> Error {
    Code::Conflict.error(
        format!("another program keeps moving {STORE_REF}, so nothing was written"),
        "stop whatever fetches into refs/crit, then run the command again",
    )
}
