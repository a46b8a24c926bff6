//! Whether a resolved thread's fix is still there, and whether it is in what is being pushed.

use std::sync::Arc;

use rayon::prelude::*;

use super::moment::Moment;
use super::site::Site;
use super::{Review, Shown};
use crate::error::Result;
use crate::model::{Acceptance, Branch, Entry, Id, Intent, Oid, RepoPath, Thread};

impl Review {
    /// Whether this branch should have what the after snapshot has. A fix made on another branch
    /// counts only if this one was cut afterwards.
    pub(super) fn should_have_fix(&self, branch: Id, thread: &Thread) -> bool {
        let Some((event, after)) = thread.after_event() else { return false };
        let was_cut_later = |branch: &Branch| {
            branch.recorded_at > event.at
                && branch.inherits.iter().any(|from| from.branch == after.branch)
        };
        after.branch == branch || self.branch_by_id(branch).is_some_and(was_cut_later)
    }

    /// Whether the region is as it was before the fix. If the fix rewrote the selected lines, it is
    /// they that count, whatever has become of their neighbours.
    pub(super) fn lacks_fix(&self, site: &Site, thread: &Thread, moment: Moment) -> Result<bool> {
        let compared = self.compare_with_before(site, thread, moment)?;
        if !compared.is_changed() || compared.is_changed_within() {
            return Ok(!compared.is_changed());
        }
        let fix =
            self.after_moment(thread)?.map(|after| self.compare_with_before(site, thread, after));
        Ok(fix.transpose()?.is_some_and(|fix| fix.alters_selection()))
    }

    /// The part of the test for a regression that needs no file.
    pub(super) fn may_have_regressed(&self, thread: &Thread) -> bool {
        thread.opening().path.is_some()
            && thread.is_resolved_with_a_fix()
            && self.should_have_fix(self.site_id_of(thread), thread)
            && !thread.accepts(Acceptance::Regression)
    }

    pub(super) fn flag_regressions(&self, threads: &mut [Shown]) -> Result<()> {
        let mut suspects: Vec<&mut Shown> = threads
            .iter_mut()
            .filter(|shown| !shown.location.outdated && self.may_have_regressed(&shown.thread))
            .collect();
        suspects.par_iter_mut().try_for_each(|shown| {
            let (thread, site) = (&shown.thread, self.site_of(&shown.thread)?);
            let Some(path) = shown.location.path.as_ref().filter(|_| site.worktree.is_some())
            else {
                return Ok(());
            };
            shown.regressed = self.lacks_fix(&site, thread, self.moment_now(&site, path)?)?
                && !self.has_fix_reached_base(&site, thread)?;
            Ok(())
        })
    }

    fn has_fix_reached_base(&self, site: &Site, thread: &Thread) -> Result<bool> {
        let (Some(base), Some(path)) =
            (self.base_of(site).ok().and_then(|base| base.point.commit), thread.latest_path())
        else {
            return Ok(false);
        };
        let since = thread.opening().before.base.and_then(|base| base.commit);
        if since == Some(base) {
            return Ok(false);
        }
        // The base may have had the fix and moved on, so its history counts too.
        let trees = self.seen.histories.get((path.clone(), since, base), || {
            let commits = self.repo.commits_touching(path, since, base)?;
            commits
                .into_iter()
                .map(|commit| self.repo.tree_of(Some(commit)))
                .collect::<Result<_>>()
                .map(Arc::new)
        })?;
        for &tree in std::iter::once(&self.base_of(site)?.point.tree).chain(trees.iter()) {
            if self.tree_has_fix(site, thread, tree)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The file at a path, for when many threads ask about the same one.
    pub(super) fn tree_entry(&self, tree: Oid, path: &RepoPath) -> Result<Option<Entry>> {
        self.seen.entries.get((tree, path.clone()), || self.repo.file_at(tree, path))
    }

    /// The thread's file in a tree, at its latest path or else its first.
    pub(super) fn moment_in(
        &self,
        thread: &Thread,
        tree: Oid,
        also_at: Option<&RepoPath>,
    ) -> Result<Moment> {
        let mut moment = Moment {
            path: thread.opening().path.clone().unwrap_or_default(),
            file: None,
            base: None,
            head: None,
        };
        for path in also_at.into_iter().chain(thread.latest_path()).chain(&thread.opening().path) {
            if let Some(entry) = self.tree_entry(tree, path)? {
                (moment.path, moment.file) = (path.clone(), Some(self.kept_file(entry.into())?));
                break;
            }
        }
        Ok(moment)
    }

    /// Whether the region in this tree is as the after snapshot has it.
    pub(super) fn tree_has_fix(&self, site: &Site, thread: &Thread, tree: Oid) -> Result<bool> {
        let compared =
            self.compare_with_after(site, thread, self.moment_in(thread, tree, None)?)?;
        Ok(thread.after().is_some_and(|after| after.changed)
            && compared.is_some_and(|compared| !compared.is_changed()))
    }

    /// The part of the test for an uncommitted fix that needs no file.
    pub(super) fn may_be_uncommitted(&self, site: &Site, thread: &Thread) -> bool {
        site.worktree.is_some()
            && thread.is_resolved_with_a_fix()
            && thread.opening().intent != Intent::Note
            && self.should_have_fix(site.branch.id, thread)
            && !thread.accepts(Acceptance::UncommittedFix)
    }

    /// The files to commit, if the region is still as it was in this tree but not in the working tree.
    pub(super) fn uncommitted_fix(
        &self,
        site: &Site,
        thread: &Thread,
        path_now: Option<&RepoPath>,
        tree: Oid,
    ) -> Result<Vec<RepoPath>> {
        let Some(path) = path_now else {
            let fix =
                self.between_snapshots(site, thread)?.map(|(all, _)| all.files).unwrap_or_default();
            let entries_in = |tree: Oid| {
                self.repo.files_at(
                    tree,
                    fix.iter().map(|file| file.renamed_from.as_ref().unwrap_or(&file.path)),
                )
            };
            let as_before: Vec<_> = fix.iter().map(|file| file.old).collect();
            let is_uncommitted =
                entries_in(tree)? == as_before && entries_in(self.look(site)?.seen)? != as_before;
            return Ok(fix
                .iter()
                .filter(|_| is_uncommitted)
                .map(|file| file.path.clone())
                .collect());
        };
        // Upstream's edits are no fix, in the commit any more than in the working tree.
        let committed =
            Moment { base: self.base_point(site), ..self.moment_in(thread, tree, Some(path))? };
        let is_uncommitted = self.lacks_fix(site, thread, committed)?
            && !self.lacks_fix(site, thread, self.moment_now(site, path)?)?;
        Ok(is_uncommitted.then(|| path.clone()).into_iter().collect())
    }

    /// What resolving this resolved thread again would wave through.
    pub(super) fn to_accept(&self, shown: &Shown) -> Result<Option<Acceptance>> {
        let site = self.site_of(&shown.thread)?;
        Ok(match shown.regressed {
            true => Some(Acceptance::Regression),
            // Which commit will be pushed is not known here, so any fix may be the uncommitted one.
            false => {
                self.may_be_uncommitted(&site, &shown.thread).then_some(Acceptance::UncommittedFix)
            }
        })
    }
}
