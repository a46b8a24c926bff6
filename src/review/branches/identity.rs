//! Which recorded branch is which branch of today.

use std::collections::BTreeMap;

use crate::git::Repo;
use crate::model::{BranchIndex, Id, Time};
use crate::store::Journal;

/// The stored records under today's names, with the deleted ones marked as gone.
pub(super) fn reconcile(
    repo: &Repo,
    stored: &BranchIndex,
    tags: &BTreeMap<String, Vec<Id>>,
    now: Time,
) -> BranchIndex {
    // A store that was fetched from a backup has left its settings behind, so names must do.
    let is_from_elsewhere = tags.is_empty() && !Journal::of(repo).exists();
    let mut holders: BTreeMap<Id, Vec<&String>> = BTreeMap::new();
    tags.iter().for_each(|(name, ids)| {
        ids.iter().for_each(|id| holders.entry(*id).or_default().push(name))
    });

    let mut index = stored.clone();
    let mut renamed: BTreeMap<String, Id> = BTreeMap::new();
    for branch in index.branches.iter_mut().filter(|branch| branch.gone_at.is_none()) {
        let is_gone = match (&branch.name, holders.get(&branch.id)) {
            (None, _) => branch.detached_in.as_ref().is_some_and(|worktree| {
                !worktree.is_empty()
                    && !is_from_elsewhere
                    && !repo.common_dir().join("worktrees").join(worktree).exists()
            }),
            (Some(name), Some(names)) => {
                if !names.contains(&name) {
                    branch.name = Some(names[0].clone());
                    renamed.insert(names[0].clone(), branch.id);
                }
                false
            }
            (Some(_), None) => {
                branch.tagged &= !is_from_elsewhere;
                branch.tagged
            }
        };
        branch.gone_at = is_gone.then_some(now);
    }
    // `git branch -M` deletes the branch that it renames over, but leaves that one's settings.
    for branch in index.branches.iter_mut().filter(|branch| branch.gone_at.is_none()) {
        if branch
            .name
            .as_ref()
            .and_then(|name| renamed.get(name))
            .is_some_and(|id| *id != branch.id)
        {
            branch.gone_at = Some(now);
        }
    }
    index
}
