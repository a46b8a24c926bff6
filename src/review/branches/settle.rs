//! A branch cut into another worktree leaves its parent's uncommitted work behind, and so inherits
//! only the threads whose text came along.

use super::birth::checkout;
use crate::error::Result;
use crate::model::{Id, Label};
use crate::review::Review;
use crate::review::site::Site;

impl Review {
    /// Decides this once the branch is checked out.
    pub(super) fn settle(&mut self, id: Id) -> Result<()> {
        let site = self.site(id)?;
        if site.worktree.is_none() {
            return Ok(());
        }
        let without = if self.is_apart_from_parent(&site)? {
            self.threads_left_behind(&site)?
        } else {
            Vec::new()
        };
        if let Some(branch) = self.branches.index.branches.iter_mut().find(|branch| branch.id == id)
        {
            branch.without.extend(without);
            branch.unsettled = false;
        }
        self.sites = Default::default();
        Ok(())
    }

    fn is_apart_from_parent(&self, site: &Site) -> Result<bool> {
        // A branch between the two that was never settled has no threads of its own to pass on.
        let parent = site.branch.inherits.iter().find(|from| {
            self.branches.stored.get(from.branch).is_some_and(|parent| !parent.unsettled)
        });
        let (Some(parent), Some(worktree)) = (parent, self.worktree_of(site)) else {
            return Ok(false);
        };
        let parent = self.site(parent.branch)?;
        let former_name =
            self.branches.stored.get(parent.branch.id).and_then(|branch| branch.name.as_deref());
        let is_parent = |from: &str| match &parent.branch.name {
            Some(name) => from == name || Some(from) == former_name,
            None => parent.branch.detached_in == Some(worktree.worktree_name()),
        };
        let was_switched_to = worktree
            .reflog("HEAD")
            .any(|entry| checkout(&entry).is_some_and(|(from, _)| is_parent(from)));
        Ok(!was_switched_to && (parent.worktree.is_some() || !worktree.worktree_name().is_empty()))
    }

    fn threads_left_behind(&self, site: &Site) -> Result<Vec<Label>> {
        let inherited = self.store.threads(&self.repo, |thread| {
            site.branch.has(thread) && thread.opening().branch != site.branch.id
        })?;
        let threads: Vec<_> = inherited.threads.iter().collect();
        // The commit counts as well as the files, which may have been fixed already.
        let at_the_cut = self.locate_in_tree(self.repo.tree_of(site.branch.cut_at)?, &threads)?;
        let now = self.locate_at(site, &threads)?;
        let is_absent =
            at_the_cut.iter().zip(&now).map(|(then, now)| then.outdated && now.outdated);
        Ok(threads
            .iter()
            .zip(is_absent)
            .filter(|(_, is_absent)| *is_absent)
            .map(|(thread, _)| thread.label)
            .collect())
    }
}
