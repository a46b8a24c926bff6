//! The branches' records: as stored, as they are now, and on their way back into the store.

use std::collections::BTreeMap;

use super::identity::{Origins, origins, reconcile};
use crate::error::{Code, Result};
use crate::git::{Head, Repo};
use crate::model::{Branch, BranchIndex, Id, Time};
use crate::store::{Changes, Lock, Store, layout};

#[derive(Default)]
pub struct Branches {
    /// As the branches are now.
    pub index: BranchIndex,
    /// The one that commands act on.
    pub current: Id,
    /// As the last write left them.
    pub stored: BranchIndex,
    /// Each `branch.<name>.critId`.
    tags: BTreeMap<String, Vec<Id>>,
    pub(super) origins: Origins,
    /// Branches not yet recorded, and the parents whose marks they start with.
    pub(super) parents: BTreeMap<Id, Id>,
}

impl Branches {
    pub fn read(repo: &Repo, store: Store, now: Time) -> Result<Self> {
        let stored: BranchIndex =
            store.json(repo, &layout::BRANCH_INDEX.into())?.unwrap_or_default();
        // Read after the store: a writer sets a tag before it stores the record that expects it.
        let tags = repo.branch_tags()?;
        let origins = origins(repo, &stored, &tags)?;
        let index = reconcile(repo, &stored, &origins, now)?;
        Ok(Self { index, stored, tags, origins, ..Self::default() })
    }

    /// Tags each branch in git's settings, and adds the records to a write.
    pub fn record(
        &mut self,
        repo: &Repo,
        store: Store,
        head: &Head,
        changes: &mut Changes,
        lock: &Lock,
    ) -> Result<()> {
        for branch in self.index.branches.iter_mut().filter(|branch| branch.gone_at.is_none()) {
            let Some(name) = &branch.name else { continue };
            // A record that came from a backup waits untagged for a branch of its name.
            branch.tagged = self.tags.get(name).is_some_and(|ids| *ids == [branch.id])
                || ((head.branch.as_ref() == Some(name) || repo.branch_tip(name)?.is_some())
                    && repo.tag_branch(name, branch.id, lock.file())?);
        }
        for &child in self.parents.keys() {
            let inherited = store.file(repo, &layout::progress(self.progress_source(child)))?;
            if inherited.is_some() && !changes.replaces(&layout::progress(child)) {
                changes.put(layout::progress(child), inherited);
            }
        }
        self.parents.clear();
        if self.index != self.stored {
            changes.put_json(layout::BRANCH_INDEX.into(), &self.index);
        }
        Ok(())
    }

    /// The last deleted branch of this name, or the one with this id.
    pub fn former(&self, name: &str) -> Result<Id> {
        let is_it = |branch: &&Branch| {
            branch.name.as_deref() == Some(name) || branch.id.to_string() == name
        };
        self.index.branches.iter().rfind(is_it).map(|branch| branch.id).ok_or_else(|| {
            Code::UnknownBranch.error(
                format!("there is no branch '{name}', and no review of a deleted one"),
                "name a remote's branch as in origin/NAME; `git crit list --all-branches` has those with threads",
            )
        })
    }
    /// The branch under whose id this one's marks are stored.
    pub fn progress_source(&self, mut branch: Id) -> Id {
        while let Some(&parent) = self.parents.get(&branch) {
            branch = parent;
        }
        branch
    }

    /// Whether a branch has been deleted since the last write.
    pub fn has_newly_gone(&self) -> bool {
        let is_gone = |id: Id| self.index.get(id).is_some_and(|now| now.gone_at.is_some());
        self.stored.not_gone().any(|branch| is_gone(branch.id))
    }

    /// Whether a branch that is not yet recorded has still to copy this one's marks.
    pub fn lends_its_progress(&self, branch: Id) -> bool {
        self.parents.values().any(|parent| *parent == branch)
    }
}
