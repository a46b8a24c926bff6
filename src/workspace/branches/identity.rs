//! Which recorded branch is which branch of today.

use std::collections::{BTreeMap, BTreeSet};

use super::commits::{made_a_commit, reflog_of};
use super::creation::{Creation, renamed_to};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::model::{Branch, BranchIndex, Id, Time};
use crate::store::Journal;

/// For each name of today, the record that it continues. A copy shares one with its original.
pub type Origins = BTreeMap<String, Id>;

pub fn origins(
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
        let Some(first) = rivals.iter().min_by_key(|branch| branch.title() == name) else {
            return Ok(None);
        };
        let mut origin = first.id;
        if rivals.len() == 1 && vanished.is_empty() {
            return Ok(Some(origin));
        }
        // `git branch -M` and `-C` replace a branch but leave its settings. The reflog is the
        // survivor's, and each of its earlier names replaced a later one.
        let creation = Creation::of(repo, name)?;
        for former in creation.names().rev() {
            if let Some(position) = rivals.iter().position(|branch| branch.title() == former) {
                origin = rivals.swap_remove(position).id;
            } else if vanished.contains(former) && stored.seen[former] == creation.second() {
                return Ok(None);
            }
        }
        Ok::<_, Error>(Some(origin))
    };
    let mut origins = Origins::new();
    for (name, ids) in tags {
        origins.extend(origin(name, ids)?.map(|id| (name.clone(), id)));
    }
    // A locked config leaves a record without its tag, and then only the reflog follows a rename.
    for branch in stored.not_gone().filter(|branch| !branch.tagged && !branch.is_remote) {
        let Some(name) = &branch.name else { continue };
        let is_another = repo.branch_tip(name)?.is_none()
            || Creation::second_of(repo, name)? > Some(branch.recorded_at.seconds());
        if is_another && let Some(new) = renamed_to(repo, name)? {
            origins.entry(new).or_insert(branch.id);
        }
    }
    Ok(origins)
}

/// The stored records under today's names, with the deleted ones marked as gone.
pub fn reconcile(
    repo: &Repo,
    stored: &BranchIndex,
    origins: &Origins,
    now: Time,
) -> Result<BranchIndex> {
    // A store that was fetched from a backup has left its settings behind, so names must do.
    let is_from_elsewhere = origins.is_empty() && !Journal::of(repo).exists();
    let mut holders: BTreeMap<Id, Vec<&String>> = BTreeMap::new();
    for (name, id) in origins {
        holders.entry(*id).or_default().push(name);
    }

    let mut index = stored.clone();
    for branch in index.branches.iter_mut().filter(|branch| branch.gone_at.is_none()) {
        let is_gone = match (&branch.name, holders.get(&branch.id)) {
            (None, _) => branch.detached_in.as_ref().is_some_and(|worktree| {
                !worktree.is_empty()
                    && !is_from_elsewhere
                    && !repo.common_dir().join("worktrees").join(worktree).exists()
            }),
            // A store from a backup may be there before the first fetch.
            (Some(name), _) if branch.is_remote => {
                !is_from_elsewhere && repo.find_ref(&format!("refs/remotes/{name}"))?.is_none()
            }
            (Some(name), Some(names)) => {
                if !names.contains(&name) {
                    branch.name = Some(names[0].clone());
                }
                false
            }
            (Some(name), None) if origins.contains_key(name) => true,
            (Some(name), None) => {
                branch.tagged &= !is_from_elsewhere;
                branch.tagged && !only_lost_its_tag(repo, branch, name)?
            }
        };
        branch.gone_at = is_gone.then_some(now);
    }
    Ok(index)
}

/// Someone may have rewritten the settings. A branch made again has neither the reflog entry of
/// the clone nor those of the record's commits.
fn only_lost_its_tag(repo: &Repo, branch: &Branch, name: &str) -> Result<bool> {
    let has_kept_its_name = Creation::of(repo, name)?.names().count() == 1;
    Ok(reflog_of(repo, branch)?.iter().any(|entry| {
        (made_a_commit(entry) && branch.own_commits.contains(&entry.to))
            || (entry.message.starts_with("clone: ") && has_kept_its_name)
    }))
}
