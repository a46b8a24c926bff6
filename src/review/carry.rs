//! Carries what was reviewed onto a newer base, so that upstream's edits do not show as the agent's.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::site::Site;
use super::{BaseSource, Review};
use crate::error::Result;
use crate::git::{Kind, TreeEdit};
use crate::model::{BasePoint, Entry, Oid, RepoPath};
use crate::text::merge::{self, Merged};
use crate::text::{Text, diff};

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
            let own = match self.base_of(site)?.source {
                BaseSource::Upstream => self.commits_made_here(),
                _ => self.commits_made_on(&site.branch),
            };
            let below_own = |mut commit: Option<Oid>| {
                while let Some(ours) = commit.filter(|commit| own.contains(commit)) {
                    commit = self.repo.parents(ours).pop();
                }
                commit
            };
            let was_already_there = |commit: &Oid| {
                head.or(then.commit).is_some_and(|head| self.repo.is_ancestor(*commit, head))
            };
            let Some(commit) = below_own(later.commit).filter(|commit| !was_already_there(commit))
            else {
                return Ok(None);
            };
            let tree_of = |commit: Option<Oid>, base: BasePoint| {
                if commit == base.commit { Ok(base.tree) } else { self.repo.tree_of(commit) }
            };
            // A `--base` among the branch's own commits is no state of upstream, unless it was pushed since.
            let since = if then.commit.is_some_and(|then| self.repo.is_ancestor(then, commit)) {
                then.commit
            } else {
                below_own(then.commit)
            };
            let by = BaseMove { from: tree_of(since, then)?, to: tree_of(Some(commit), later)? };
            if !self.repo.has_object(by.from) || !self.repo.has_object(by.to) {
                return Ok(None);
            }
            let pushed =
                if own.is_empty() { Vec::new() } else { self.repo.plain_commits(since, commit)? };
            self.without_commits(by, pushed.into_iter().filter(|commit| own.contains(commit)))
                .map(Some)
        })
    }

    /// The move less what these commits did, newest first. Where that cannot be told apart, none of
    /// the file's edits count as upstream's.
    fn without_commits(
        &self,
        mut by: BaseMove,
        commits: impl Iterator<Item = Oid>,
    ) -> Result<BaseMove> {
        let mut entangled = BTreeSet::new();
        for commit in commits {
            let undo = BaseMove {
                from: self.repo.tree_of(Some(commit))?,
                to: self.repo.tree_of(self.repo.parents(commit).pop())?,
            };
            let undone = self.carry_tree(by.to, undo)?;
            entangled.extend(undone.conflicts);
            by.to = undone.tree;
        }
        let mut edit = TreeEdit::default();
        entangled
            .iter()
            .zip(self.repo.files_at(by.from, &entangled)?)
            .for_each(|(path, entry)| edit.set(path, entry));
        Ok(BaseMove { to: self.repo.edit_tree(by.to, &edit)?, ..by })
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
            .filter(|merged| merged.conflicts.is_empty())
            .map(|merged| Ok(Entry { id: self.repo.hold(Kind::Blob, merged.text.bytes())?, mode }))
            .transpose()
    }

    /// One file as it was on disk, with upstream's edits in it. None if they cannot be merged at all.
    pub(super) fn carry_text(
        &self,
        text: &Arc<Text>,
        paths: [&RepoPath; 2],
        by: BaseMove,
    ) -> Result<Option<Merged>> {
        let read = |tree: Oid| -> Result<Option<Arc<Text>>> {
            let entry = self.tree_entry(tree, paths[0])?.or(self.tree_entry(tree, paths[1])?);
            Ok(entry
                .map(|entry| self.kept_file(entry.into()))
                .transpose()?
                .and_then(|file| file.text))
        };
        let (old, new) = (read(by.from)?, read(by.to)?);
        if old == new {
            return Ok(Some(Merged { text: text.clone(), conflicts: Vec::new() }));
        }
        let (Some(old), Some(new)) = (old, new) else { return Ok(None) };
        Ok(merge::merge(&diff::in_endings_of(text, &old), text, &diff::in_endings_of(text, &new)))
    }
}
