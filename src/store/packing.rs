//! A write makes about five small objects, each of which takes a whole block of the disk. Now and
//! then they go into one pack, as `git maintenance` would put them.

use std::collections::BTreeSet;

use super::journal::Journal;
use super::layout;
use crate::error::Result;
use crate::git::Repo;
use crate::model::{Entry, RepoPath};

/// At this rate the packs bring on `git gc --auto` later than their objects would have.
const WRITES_IN_A_PACK: usize = 100;

/// Packs the loose objects of the journal's states, but for the snapshots, if that is due.
/// Returns whether it was.
pub(super) fn pack_if_due(repo: &Repo) -> Result<bool> {
    let states = Journal::of(repo).lines();
    if states.len() % WRITES_IN_A_PACK != WRITES_IN_A_PACK - 1 {
        return Ok(false);
    }
    let roots = states.iter().map(|state| (RepoPath::default(), Entry::tree(state.root)));
    let (mut waiting, mut loose) = (Vec::from_iter(roots), BTreeSet::new());
    while let Some((path, entry)) = waiting.pop() {
        let is_wanted = path != layout::kept(entry.id) && repo.is_loose(entry.id);
        if is_wanted && loose.insert(entry.id) && entry.is_tree() {
            let children = repo.tree_entries(entry.id)?.into_iter();
            waiting.extend(children.map(|(name, child)| (path.join(&name), child)));
        }
    }
    repo.pack_objects(loose).map(|()| true)
}
