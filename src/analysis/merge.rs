//! The three-way merge of a tree with upstream's edits. It never guesses: where the two collide,
//! our side stays as it is and the file is named.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::error::Result;
use crate::git::{self, Delta, Kind, Repo};
use crate::model::{BaseMove, Entry, Oid, RepoPath};
use crate::text::merge;

/// A tree with upstream's edits in it.
pub struct RebasedTree {
    pub tree: Oid,
    pub upstream: Upstream,
    /// Files left as they were, because upstream's edits collide with theirs.
    pub conflicts: BTreeSet<RepoPath>,
    /// Files that upstream renamed: old path to new.
    pub moved: BTreeMap<RepoPath, RepoPath>,
}

impl RebasedTree {
    pub fn unaffected(tree: Oid) -> Self {
        Self { tree, upstream: Upstream::Unaffected, conflicts: [].into(), moved: [].into() }
    }
}

pub fn rebase_tree(repo: &Repo, tree: Oid, by: BaseMove) -> Result<RebasedTree> {
    let upstream = repo.diff_trees(by.from, by.to)?;
    let ours = repo.files_at(tree, upstream.iter().map(|delta| &delta.path))?;
    let (mut merged, mut conflicts, mut moved) =
        (BTreeMap::new(), BTreeSet::new(), BTreeMap::new());
    // Renames come last, so that they overrule the plain taking of upstream's side.
    let mut renamed = Vec::new();
    for (Delta { path, old, new }, ours) in upstream.into_iter().zip(ours) {
        let renamed_in = |side: Oid| {
            git::renames_between(repo, by.from, side).map(|all| all.get(&path).cloned())
        };
        if ours == old || ours == new {
            merged.insert(path, new);
        } else if let (Some(old), Some(ours), Some(new)) = (old, ours, new)
            && let Some(entry) = merge_entries(repo, &path, old, ours, new)?
        {
            merged.insert(path, Some(entry));
        } else if let (Some(old), Some(ours), None) = (old, ours, new)
            && let Some(to) = renamed_in(by.to)?
            && repo.file_at(tree, &to)?.is_none()
            && let Some(new) = repo.file_at(by.to, &to)?
        {
            renamed.push((to.clone(), old, ours, new));
            moved.insert(path.clone(), to);
            merged.insert(path, None);
        } else if let (Some(old), None, Some(new)) = (old, ours, new)
            && let Some(to) = renamed_in(tree)?
            && let Some(ours) = repo.file_at(tree, &to)?
        {
            renamed.push((to, old, ours, new));
        } else {
            conflicts.insert(path);
        }
    }
    for (path, old, ours, new) in renamed {
        let entry = merge_entries(repo, &path, old, ours, new)?;
        if entry.is_none() {
            conflicts.insert(path.clone());
        }
        merged.insert(path, entry.or(Some(ours)));
    }
    let edited = |merged: &BTreeMap<RepoPath, Option<Entry>>| {
        repo.edit_tree(tree, &merged.iter().map(|(path, entry)| (path, *entry)).collect())
    };
    // A file of ours may stand where upstream has made a folder, or the reverse.
    let mut result = edited(&merged)?;
    let mut displaced = repo.diff_trees(tree, result)?;
    displaced.retain(|delta| !merged.contains_key(&delta.path));
    if !displaced.is_empty() {
        merged.retain(|path, _| {
            !displaced.iter().any(|ours| ours.path.is_under(path) || path.is_under(&ours.path))
        });
        conflicts.extend(displaced.into_iter().map(|delta| delta.path));
        result = edited(&merged)?;
    }
    let upstream = if conflicts.is_empty() { Upstream::LeftOut } else { Upstream::Conflict };
    Ok(RebasedTree { tree: result, upstream, conflicts, moved })
}

fn merge_entries(
    repo: &Repo,
    path: &RepoPath,
    old: Entry,
    ours: Entry,
    new: Entry,
) -> Result<Option<Entry>> {
    let mode = if ours.mode == old.mode { new.mode } else { ours.mode };
    if ours.id == old.id || ours.id == new.id || old.id == new.id {
        return Ok(Some(Entry { id: if ours.id == old.id { new.id } else { ours.id }, mode }));
    } else if [old, ours, new].iter().any(|entry| !entry.mode.is_regular_file())
        || !repo.has_object(ours.id)
    {
        return Ok(None);
    }
    let text = |entry| repo.text_of(git::text_entry(repo, path, entry)?);
    let (Some(old), Some(ours), Some(new)) = (text(old)?, text(ours)?, text(new)?) else {
        return Ok(None);
    };
    let clean = merge::merge(&old, &ours, &new).filter(|merged| merged.conflicts.is_empty());
    let Some(merged) = clean else { return Ok(None) };
    let merged = Entry { id: repo.in_memory(Kind::Blob, merged.text.bytes())?, mode };
    git::stored_entry(repo, path, merged).map(Some)
}

/// What became of upstream's edits, after a rebase or a merge from the base.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Upstream {
    /// None of them is in the way.
    #[default]
    Unaffected,
    LeftOut,
    /// They conflict with the reviewed text, so the plain difference is shown.
    Conflict,
}
