//! What really changed for one thread: the diff from its before snapshot, cut to its region.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::locate::in_groups;
use super::memo::Memo;
use super::moment::Compared;
use super::site::Site;
use super::{Comparison, Review, Shown};
use crate::error::{Code, Error, Result};
use crate::model::{Capture, LeftOut, Oid, RepoPath, Thread};
use crate::progress::Step;
use crate::text::Text;
use crate::text::patch::FileDiff;

/// What became of upstream's edits, after a rebase or a merge from the base.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Upstream {
    /// None of them is in the way.
    #[default]
    Unaffected,
    LeftOut,
    /// They conflict with the reviewed text, so the plain difference is shown.
    Conflict,
}

/// Some lines of a file, with their endings.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt {
    /// Counted from 0.
    pub start: usize,
    pub text: Text,
}

#[derive(Debug, Clone, Default)]
pub struct Change {
    /// The change as a patch on the before version. Empty if the region is as it was.
    pub files: Vec<FileDiff>,
    /// The region's lines, for a thread on lines.
    pub before: Option<Excerpt>,
    pub after: Option<Excerpt>,
    /// It ends at the files as they are now, because there is no after snapshot.
    pub is_live: bool,
    pub upstream: Upstream,
    /// The snapshots that would tell have been dropped by `gc`.
    pub is_unknown: bool,
}

/// A thread's change, and what a reviewer should know beside it.
#[derive(Debug, Clone)]
pub struct Report {
    pub shown: Shown,
    pub change: Change,
    /// The region has changed since the after snapshot.
    pub changed_again: bool,
    /// If it was handled with no change in its region, the files that did change.
    pub changed_elsewhere: Arc<[RepoPath]>,
    /// What either snapshot leaves out.
    pub left_out: Vec<LeftOut>,
}

impl Change {
    pub fn is_changed(&self) -> bool {
        !self.files.is_empty()
    }
}

impl Review {
    /// Each thread with its change.
    pub fn report(&self, threads: Vec<Shown>) -> Result<Vec<Report>> {
        self.reports(threads, true)
    }

    /// What the snapshots say of each thread, without the patches and excerpts of those on files.
    pub fn findings(&self, threads: Vec<Shown>) -> Result<Vec<Report>> {
        self.reports(threads, false)
    }

    fn reports(&self, threads: Vec<Shown>, with_text: bool) -> Result<Vec<Report>> {
        let paths =
            self.current_paths(&threads.iter().map(|shown| &shown.thread).collect::<Vec<_>>())?;
        // Threads that were written and handled together have the same two snapshots.
        let changed_files = Memo::<_, _>::default();
        let step = Step::begin("Comparing snapshots", threads.len());
        let report = |(shown, path): (Shown, Option<RepoPath>)| {
            step.advance();
            let (thread, site) = (&shown.thread, self.site_of(&shown.thread)?);
            let change = self.change_of(&site, thread, path.as_ref(), with_text)?;
            let before = &thread.opening().before;
            let mut left_out = self.left_out_of(before)?;
            let mut changed_elsewhere = Arc::default();
            if let Some(after) = thread.after() {
                left_out.extend(self.left_out_of(&after.capture)?);
                if !after.changed && thread.handling().is_some() {
                    changed_elsewhere =
                        changed_files.get((before.snapshot, after.capture.snapshot), || {
                            let everything = self
                                .between_snapshots(&site, thread)?
                                .into_iter()
                                .flat_map(|(all, _)| all.files);
                            Ok(everything.map(|file| file.path).collect())
                        })?;
                }
            }
            left_out.sort();
            left_out.dedup();
            let changed_again = self.has_changed_again(&site, thread, path.as_ref())?;
            Ok(Report { shown, change, changed_again, changed_elsewhere, left_out })
        };
        threads.into_par_iter().zip(paths).map(report).collect()
    }

    /// Everything between a thread's two snapshots, or from its before snapshot to now.
    pub fn everything_changed(&self, thread: &Thread) -> Result<Comparison> {
        self.between_snapshots(&*self.site_of(thread)?, thread)?.map(|(all, _)| all).ok_or_else(
            || {
                Error::new(
                    Code::BadInput,
                    format!("`git crit gc` has dropped the snapshots of {}", thread.label),
                    format!(
                        "see the change to its own lines with `git crit diff {}`",
                        thread.label
                    ),
                )
            },
        )
    }

    /// Where each thread's file is now. If any thread needs the working tree walked, that happens
    /// here, once, and not in each of the parallel steps that follow.
    pub(super) fn current_paths(&self, threads: &[&Thread]) -> Result<Vec<Option<RepoPath>>> {
        in_groups(
            threads,
            |thread| Ok(self.site_id_of(thread)),
            |id, group| {
                let site = self.site(id)?;
                if group.iter().any(|thread| thread.opening().path.is_none()) {
                    self.look(&site)?;
                }
                self.paths_now(&site, group)
            },
        )
    }

    fn change_of(
        &self,
        site: &Site,
        thread: &Thread,
        path_now: Option<&RepoPath>,
        with_text: bool,
    ) -> Result<Change> {
        let is_live = thread.after().is_none();
        let Some(path_now) = path_now else {
            let Some((everything, upstream)) = self.between_snapshots(site, thread)? else {
                return Ok(Change { is_unknown: true, is_live, ..Change::default() });
            };
            return Ok(Change {
                files: self.file_diffs(&everything.files)?,
                is_live,
                upstream,
                ..Change::default()
            });
        };
        let compared = self.compare_fix(site, thread, path_now)?;
        let mut change = Change { is_live, upstream: compared.upstream, ..Change::default() };
        if !with_text {
            return Ok(change);
        }
        change.files.extend(compared.diff(&self.repo)?);
        if let (Some(region), Some(revision)) = (&compared.region, &compared.revision) {
            let excerpt = |text: &Text, lines: &Range<usize>| Excerpt {
                start: lines.start,
                text: Text::new(text.excerpt(lines.clone())),
            };
            change.before = Some(excerpt(&revision.before, &region.before));
            change.after = Some(excerpt(&revision.after, &region.after));
            change.files.iter_mut().for_each(|file| *file = file.only(&region.hunks));
        }
        Ok(change)
    }

    /// Whether the region differs now from the before snapshot.
    pub(super) fn is_changed_now(
        &self,
        site: &Site,
        thread: &Thread,
        path_now: Option<&RepoPath>,
    ) -> Result<bool> {
        match path_now {
            Some(path) => Ok(self
                .compare_with_before(site, thread, self.moment_now(site, path)?)?
                .is_changed()),
            None => self.differs_now(site, &thread.opening().before, thread.events()[0].head),
        }
    }

    pub(super) fn has_changed_again(
        &self,
        site: &Site,
        thread: &Thread,
        path_now: Option<&RepoPath>,
    ) -> Result<bool> {
        let Some((event, after)) = thread.after_event().filter(|_| site.worktree.is_some()) else {
            return Ok(false);
        };
        let is_fixed_elsewhere = !self.should_have_fix(site.branch.id, thread);
        let Some(path) = path_now else {
            return Ok(!is_fixed_elsewhere && self.differs_now(site, &after.capture, event.head)?);
        };
        let now = self.moment_now(site, path)?;
        // A fix that was made on another branch and has not arrived here is not a second change.
        Ok(self
            .compare_with_after(site, thread, now.clone())?
            .is_some_and(|since| since.is_changed_within())
            && !(is_fixed_elsewhere && self.lacks_fix(site, thread, now)?))
    }

    fn differs_now(&self, site: &Site, then: &Capture, head: Option<Oid>) -> Result<bool> {
        let now = Capture {
            snapshot: Some(self.look(site)?.snapshot),
            base: self.base_point(site),
            ..Capture::default()
        };
        Ok(self
            .compare_captures(site, then, head, &now, self.look(site)?.left_out.clone())?
            .is_some_and(|(all, _)| !all.files.is_empty()))
    }

    /// None if `gc` has dropped either snapshot.
    pub(super) fn between_snapshots(
        &self,
        site: &Site,
        thread: &Thread,
    ) -> Result<Option<(Comparison, Upstream)>> {
        let (later, left_out) = match thread.after() {
            Some(after) => (
                Capture { snapshot: self.snapshot_of(&after.capture)?, ..after.capture },
                self.left_out_of(&after.capture)?,
            ),
            None => {
                let (now, base) = (self.look(site)?, self.base_point(site));
                (
                    Capture { snapshot: Some(now.seen), base, ..Capture::default() },
                    now.left_out.clone(),
                )
            }
        };
        self.compare_captures(
            site,
            &thread.opening().before,
            thread.events()[0].head,
            &later,
            left_out,
        )
    }

    fn compare_captures(
        &self,
        site: &Site,
        then: &Capture,
        head: Option<Oid>,
        later: &Capture,
        left_out: Vec<LeftOut>,
    ) -> Result<Option<(Comparison, Upstream)>> {
        let (Some(old), Some(new)) = (self.snapshot_of(then)?, later.snapshot) else {
            return Ok(None);
        };
        let (old, upstream) = match self
            .base_move(site, then.base, head, later.base)?
            .map(|by| self.carry_tree(old, by))
            .transpose()?
        {
            Some(carried) if carried.conflicts.is_empty() => (carried.tree, Upstream::LeftOut),
            Some(carried) => (carried.tree, Upstream::Conflict),
            None => (old, Upstream::Unaffected),
        };
        Ok(Some((self.compare(old, new, left_out)?, upstream)))
    }

    /// From the before snapshot to the after snapshot, or to now if there is none.
    pub(super) fn compare_fix(
        &self,
        site: &Site,
        thread: &Thread,
        path_now: &RepoPath,
    ) -> Result<Compared> {
        let after =
            self.after_moment(thread)?.map_or_else(|| self.moment_now(site, path_now), Ok)?;
        self.compare_with_before(site, thread, after)
    }
}
