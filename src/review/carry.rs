//! Carries what was reviewed onto a newer base, so that upstream's edits do not show as the agent's.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::site::Site;
use super::{BaseSource, Review};
use crate::error::Result;
use crate::git::{Kind, TreeEdit};
use crate::model::{BasePoint, Entry, Oid, RepoPath};
use crate::text::{Text, diff, merge};

/// The two base trees between which upstream made its edits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct BaseMove {
    pub from: Oid,
    pub to: Oid,
}

/// A tree with upstream's edits in it.
pub(super) struct CarriedTree {
    pub tree: Oid,
    /// Files left as they were, because upstream's edits collide with theirs.
    pub conflicts: BTreeSet<RepoPath>,
    /// Files that upstream renamed: old path to new.
    pub moved: BTreeMap<RepoPath, RepoPath>,
}

impl Review {
    /// What upstream did between the base of some earlier moment and a later base. `head` is the
    /// commit that was checked out at that moment.
    pub(super) fn base_move(
        &self,
        site: &Site,
        then: Option<BasePoint>,
        head: Option<Oid>,
        later: Option<BasePoint>,
    ) -> Result<Option<BaseMove>> {
        let (Some(then), Some(later)) = (then, later) else { return Ok(None) };
        let has_upstream = || {
            self.base_of(site)
                .is_ok_and(|base| !matches!(base.source, BaseSource::Head | BaseSource::Held))
        };
        if then.tree == later.tree || !has_upstream() {
            return Ok(None);
        }
        site.base_moves.get((then, head, later), || {
            // Pushing moves the base too, over commits that are the agent's and may never have been read.
            let own = self.commits_made_on(&site.branch);
            let mut commit = later.commit;
            while let Some(ours) = commit.filter(|commit| own.contains(commit)) {
                commit = self.repo.parents(ours).pop();
            }
            let was_already_there = |commit: &Oid| {
                head.or(then.commit).is_some_and(|head| self.repo.is_ancestor(*commit, head))
            };
            let Some(commit) = commit.filter(|commit| !was_already_there(commit)) else {
                return Ok(None);
            };
            let to = if Some(commit) == later.commit {
                later.tree
            } else {
                self.repo.tree_of(Some(commit))?
            };
            Ok([then.tree, to]
                .iter()
                .all(|tree| self.repo.has_object(*tree))
                .then_some(BaseMove { from: then.tree, to }))
        })
    }

    pub(super) fn carry_tree(&self, tree: Oid, by: BaseMove) -> Result<CarriedTree> {
        let upstream = self.repo.diff_trees(by.from, by.to)?;
        let ours = self.repo.files_at(tree, upstream.iter().map(|delta| &delta.path))?;
        let (mut edit, mut conflicts, mut moved) =
            (TreeEdit::default(), BTreeSet::new(), BTreeMap::new());
        // Renames come last, so that they overrule the plain taking of upstream's side.
        let mut renamed = Vec::new();
        for (delta, ours) in upstream.iter().zip(ours) {
            let path = &delta.path;
            let merged = match (delta.old, ours, delta.new) {
                (old, ours, new) if ours == old || ours == new => Some(new),
                (Some(old), Some(ours), Some(new)) => self.merge_entries(old, ours, new)?.map(Some),
                (Some(old), Some(ours), None) => match self
                    .renames_between(by.from, by.to)?
                    .get(path)
                {
                    Some(to) => {
                        renamed.push((to.clone(), old, Some(ours), self.repo.file_at(by.to, to)?));
                        moved.insert(path.clone(), to.clone());
                        Some(None)
                    }
                    None => None,
                },
                (Some(old), None, Some(new)) => {
                    match self.renames_between(by.from, tree)?.get(path) {
                        Some(to) => {
                            renamed.push((
                                to.clone(),
                                old,
                                self.repo.file_at(tree, to)?,
                                Some(new),
                            ));
                            Some(None)
                        }
                        None => None,
                    }
                }
                _ => None,
            };
            match merged {
                Some(entry) => edit.set(path, entry),
                None => drop(conflicts.insert(path.clone())),
            }
        }
        for (path, old, ours, new) in renamed {
            let merged = ours
                .zip(new)
                .map(|(ours, new)| self.merge_entries(old, ours, new))
                .transpose()?
                .flatten();
            conflicts.extend(merged.is_none().then(|| path.clone()));
            edit.set(&path, merged.or(ours));
        }
        Ok(CarriedTree { tree: self.repo.edit_tree(tree, &edit)?, conflicts, moved })
    }

    fn merge_entries(&self, old: Entry, ours: Entry, new: Entry) -> Result<Option<Entry>> {
        let mode = if ours.mode == old.mode { new.mode } else { ours.mode };
        if ours.id == old.id || ours.id == new.id || old.id == new.id {
            return Ok(Some(Entry { id: if ours.id == old.id { new.id } else { ours.id }, mode }));
        } else if [old, ours, new].iter().any(|entry| !entry.mode.is_regular_file())
            || !self.repo.has_object(ours.id)
        {
            return Ok(None);
        }
        let (Some(old), Some(ours), Some(new)) =
            (self.repo.text_of(old)?, self.repo.text_of(ours)?, self.repo.text_of(new)?)
        else {
            return Ok(None);
        };
        merge::merge(&old, &ours, &new)
            .map(|merged| Ok(Entry { id: self.repo.hold(Kind::Blob, merged.bytes())?, mode }))
            .transpose()
    }

    /// One file as it was on disk, with upstream's edits in it. None if they conflict with its own.
    pub(super) fn carry_text(
        &self,
        text: &Arc<Text>,
        paths: [&RepoPath; 2],
        by: BaseMove,
    ) -> Result<Option<Arc<Text>>> {
        let read = |tree: Oid| -> Result<Option<Arc<Text>>> {
            let entry = self.tree_entry(tree, paths[0])?.or(self.tree_entry(tree, paths[1])?);
            Ok(entry
                .map(|entry| self.kept_file(entry.into()))
                .transpose()?
                .and_then(|file| file.text))
        };
        let (old, new) = (read(by.from)?, read(by.to)?);
        if old == new {
            return Ok(Some(text.clone()));
        }
        let (Some(old), Some(new)) = (old, new) else { return Ok(None) };
        Ok(merge::merge(&diff::in_endings_of(text, &old), text, &diff::in_endings_of(text, &new))
            .map(Arc::new))
    }
}
