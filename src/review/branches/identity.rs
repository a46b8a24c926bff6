//! Which recorded branch is which branch of today.

use std::collections::{BTreeMap, BTreeSet};

use super::birth::Birth;
use super::commits::made_a_commit;
use crate::error::Result;
use crate::git::Repo;
use crate::model::{Branch, BranchIndex, Id, Time};
use crate::store::Journal;

/// For each name of today, the record that it continues. A copy shares one with its original.
pub(super) type Origins = BTreeMap<String, Id>;

pub(super) fn origins(
    repo: &Repo,
    stored: &BranchIndex,
    tags: &BTreeMap<String, Vec<Id>>,
) -> Result<Origins> {
    let mut vanished: BTreeSet<&str> = stored.seen.keys().map(String::as_str).collect();
    if !vanished.is_empty() {
        let branches = repo.branches()?;
        vanished.retain(|name| !branches.contains_key(*name));
    }
    let live: BTreeMap<Id, &Branch> = stored.not_gone().map(|branch| (branch.id, branch)).collect();
    let origin = |name: &str, ids: &[Id]| {
        let mut rivals: Vec<&Branch> = ids.iter().filter_map(|id| live.get(id).copied()).collect();
        let mut origin = rivals.iter().min_by_key(|branch| branch.title() == name)?.id;
        if rivals.len() == 1 && vanished.is_empty() {
            return Some(origin);
        }
        // `git branch -M` and `-C` replace a branch but leave its settings. The reflog is the
        // survivor's, and each of its earlier names replaced a later one.
        let birth = Birth::of(repo, name);
        for former in birth.names().rev() {
            if let Some(position) = rivals.iter().position(|branch| branch.title() == former) {
                origin = rivals.swap_remove(position).id;
            } else if vanished.contains(former) && stored.seen[former] == birth.second() {
                return None;
            }
        }
        Some(origin)
    };
    Ok(tags.iter().filter_map(|(name, ids)| Some((name.clone(), origin(name, ids)?))).collect())
}

/// The stored records under today's names, with the deleted ones marked as gone.
pub(super) fn reconcile(
    repo: &Repo,
    stored: &BranchIndex,
    origins: &Origins,
    now: Time,
) -> BranchIndex {
    // A store that was fetched from a backup has left its settings behind, so names must do.
    let is_from_elsewhere = origins.is_empty() && !Journal::of(repo).exists();
    let mut holders: BTreeMap<Id, Vec<&String>> = BTreeMap::new();
    origins.iter().for_each(|(name, id)| holders.entry(*id).or_default().push(name));

    let mut index = stored.clone();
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
                }
                false
            }
            (Some(name), None) if origins.contains_key(name) => true,
            (Some(name), None) => {
                branch.tagged &= !is_from_elsewhere;
                branch.tagged && !only_lost_its_tag(repo, branch, name)
            }
        };
        branch.gone_at = is_gone.then_some(now);
    }
    index
}

/// Someone may have rewritten the settings. A branch made again has neither the reflog entry of
/// the clone nor those of the record's commits.
fn only_lost_its_tag(repo: &Repo, branch: &Branch, name: &str) -> bool {
    let has_kept_its_name = || Birth::of(repo, name).names().count() == 1;
    repo.reflog(&format!("refs/heads/{name}")).any(|entry| {
        (made_a_commit(&entry) && branch.own_commits.contains(&entry.to))
            || (entry.message.starts_with("clone: ") && has_kept_its_name())
    })
}
