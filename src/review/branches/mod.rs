//! Branches under ids of our own, through renames, deletions and cuts. See docs/branches.md.
//!
//! Every write records the branches as they are. A branch that the store does not know was
//! therefore cut after the last write, and inherits exactly what its parent has now.

mod ancestry;
mod birth;
mod commits;
mod identity;
mod parent;
mod settle;

use std::collections::BTreeMap;

use self::parent::Adopter;
use super::Review;
use crate::error::{Code, Error, Result};
use crate::model::{Branch, BranchIndex, Id};
use crate::store::{Changes, Lock, layout};

#[derive(Default)]
pub(super) struct Branches {
    /// As the branches are now.
    pub index: BranchIndex,
    /// As the last write left them.
    stored: BranchIndex,
    /// Each `branch.<name>.critId`.
    tags: BTreeMap<String, Vec<Id>>,
    origins: identity::Origins,
    /// Branches not yet recorded, and the parents whose marks they start with.
    parents: BTreeMap<Id, Id>,
}

impl Branches {
    /// The branch under whose id this one's marks are stored.
    pub fn reading_source(&self, mut branch: Id) -> Id {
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
    pub fn lends_its_reading(&self, branch: Id) -> bool {
        self.parents.values().any(|parent| *parent == branch)
    }
}

impl Review {
    /// Works out the branch in scope and, for a write, every other branch too.
    pub(super) fn find_branches(&mut self, all: bool) -> Result<()> {
        let stored: BranchIndex =
            self.store.json(&self.repo, &layout::BRANCH_INDEX.into())?.unwrap_or_default();
        // Read after the store: a writer sets a tag before it stores the record that expects it.
        let tags = self.repo.branch_tags()?;
        let origins = identity::origins(&self.repo, &stored, &tags)?;
        let index = identity::reconcile(&self.repo, &stored, &origins, self.context.now());
        self.branches = Branches { index, stored, tags, origins, parents: BTreeMap::new() };
        self.sites = Default::default();

        let mut adopter =
            Adopter::new(&self.repo, self.store, &mut self.branches, self.context.now());
        if all {
            adopter.adopt_all()?;
        }
        let asked = self
            .context
            .branch
            .as_deref()
            .filter(|name| *name != "HEAD")
            .map(|name| name.trim_start_matches("refs/heads/"));
        self.scope = match asked.or(self.head.branch.as_deref()) {
            None => adopter.detached(self.head.commit),
            Some(name)
                if Some(name) == self.head.branch.as_deref()
                    || self.repo.branch_tip(name)?.is_some() =>
            {
                adopter.record_for(name)?
            }
            Some(name) => self.former_branch(name)?,
        };
        if all {
            self.note_commits()?;
        }
        let waiting = self
            .branches
            .index
            .branches
            .iter()
            .filter(|branch| branch.unsettled && (all || branch.id == self.scope));
        waiting
            .map(|branch| branch.id)
            .collect::<Vec<_>>()
            .into_iter()
            .try_for_each(|id| self.settle(id))
    }

    /// A branch that git has now, with what it inherits. It need not be in scope.
    pub(super) fn branch_named(&mut self, name: &str) -> Result<Id> {
        let id = Adopter::new(&self.repo, self.store, &mut self.branches, self.context.now())
            .record_for(name)?;
        if self.branches.index.get(id).is_some_and(|branch| branch.unsettled) {
            self.settle(id)?;
        }
        Ok(id)
    }

    /// The last deleted branch of this name, or the one with this id.
    fn former_branch(&self, name: &str) -> Result<Id> {
        let mut records = self.branches.index.branches.iter().rev();
        let found = records
            .find(|branch| branch.name.as_deref() == Some(name) || branch.id.to_string() == name);
        found.map(|branch| branch.id).ok_or_else(|| {
            Error::new(
                Code::UnknownBranch,
                format!("there is no branch '{name}', and no review of a deleted one"),
                "see the branches that have threads with `git crit list --all-branches`",
            )
        })
    }

    /// The branch that a thread was written on.
    pub fn branch_by_id(&self, id: Id) -> Option<&Branch> {
        self.branches.index.get(id)
    }

    pub(super) fn record_branches(&mut self, changes: &mut Changes, lock: &Lock) -> Result<()> {
        let branches = &mut self.branches;
        for branch in branches.index.branches.iter_mut().filter(|branch| branch.gone_at.is_none()) {
            let Some(name) = &branch.name else { continue };
            let is_tagged = branches.tags.get(name).is_some_and(|ids| *ids == [branch.id]);
            // A record that came from a backup waits untagged for a branch of its name.
            let is_there = || {
                Ok::<_, Error>(
                    self.head.branch.as_ref() == Some(name)
                        || self.repo.branch_tip(name)?.is_some(),
                )
            };
            branch.tagged =
                is_tagged || (is_there()? && self.repo.tag_branch(name, branch.id, lock.file())?);
        }
        for &child in branches.parents.keys() {
            let inherited =
                self.store.file(&self.repo, &layout::reading(branches.reading_source(child)))?;
            if inherited.is_some() && !changes.replaces(&layout::reading(child)) {
                changes.put(layout::reading(child), inherited);
            }
        }
        branches.parents.clear();
        if branches.index != branches.stored {
            changes.put_json(layout::BRANCH_INDEX.into(), &branches.index);
        }
        Ok(())
    }
}
