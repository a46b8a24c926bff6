//! What really changed for one thread: the diff from its before snapshot, cut to its region.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::locate::in_groups;
use super::site::Site;
use super::{Comparison, Review, Shown};
use crate::error::{Code, Error, Result};
use crate::git::FileContent;
use crate::model::{BasePoint, Capture, Entry, LeftOut, Oid, RepoPath, Thread, Version};
use crate::text::Text;
use crate::text::diff::{self, Hunk};
use crate::text::patch::{FileDiff, FileSide};
use crate::text::region::{Region, Revision};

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
    /// If the region did not change between the snapshots, the files that did.
    pub changed_elsewhere: Vec<RepoPath>,
    /// What either snapshot leaves out.
    pub left_out: Vec<LeftOut>,
}

/// A thread's file at one moment.
#[derive(Clone)]
pub(super) struct Moment {
    pub path: RepoPath,
    pub file: Option<FileContent>,
    pub base: Option<BasePoint>,
    pub head: Option<Oid>,
}

/// Two moments of a file, compared.
pub(super) struct Compared {
    before: Moment,
    after: Moment,
    /// None if either side has no lines.
    pub revision: Option<Arc<Revision>>,
    /// None for a whole file.
    pub region: Option<Region>,
    upstream: Upstream,
}

impl Change {
    pub fn is_changed(&self) -> bool {
        !self.files.is_empty()
    }
}

impl Moment {
    /// No lines if the file is not there, and None if it is binary.
    fn lines(&self) -> Option<Arc<Text>> {
        static NO_LINES: std::sync::LazyLock<Arc<Text>> = std::sync::LazyLock::new(Arc::default);
        self.file.as_ref().map_or(Some(NO_LINES.clone()), |file| file.lines().cloned())
    }
}

impl Compared {
    pub fn is_changed(&self) -> bool {
        let (before, after) = (&self.before.file, &self.after.file);
        match (&self.region, &self.revision) {
            (Some(region), _) => region.is_changed(),
            (None, _)
                if before.as_ref().map(|file| file.mode)
                    != after.as_ref().map(|file| file.mode) =>
            {
                true
            }
            (None, _) if self.before.path != self.after.path => true,
            (None, Some(revision)) => !revision.hunks.is_empty(),
            (None, None) => before
                .as_ref()
                .zip(after.as_ref())
                .is_some_and(|(before, after)| !before.has_content_of(after)),
        }
    }

    /// The region's lines afterwards.
    pub fn after_lines(&self) -> Option<Range<usize>> {
        self.region.as_ref().map(|region| region.after.clone())
    }
}

impl Review {
    /// Each thread with its change.
    pub fn report(&self, threads: Vec<Shown>) -> Result<Vec<Report>> {
        let paths =
            self.current_paths(&threads.iter().map(|shown| &shown.thread).collect::<Vec<_>>())?;
        let report = |(shown, path): (Shown, Option<RepoPath>)| {
            let (thread, site) = (&shown.thread, self.site_of(&shown.thread)?);
            let change = self.change_of(&site, thread, path.as_ref())?;
            let mut left_out = self.left_out_of(&thread.opening().before)?;
            let mut changed_elsewhere = Vec::new();
            if let Some(after) = thread.after() {
                left_out.extend(self.left_out_of(&after.capture)?);
                if !change.is_changed() {
                    let everything = self
                        .between_snapshots(&site, thread)?
                        .map(|(all, _)| all.files)
                        .unwrap_or_default();
                    changed_elsewhere = everything.into_iter().map(|file| file.path).collect();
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
        let after =
            self.after_moment(thread)?.map_or_else(|| self.moment_now(site, path_now), Ok)?;
        Ok(Change { is_live, ..self.cut(self.compare_with_before(site, thread, after)?)? })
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
        match path_now {
            Some(path) => Ok(self
                .compare_with_after(site, thread, self.moment_now(site, path)?)?
                .is_some_and(|compared| compared.is_changed())),
            None => self.differs_now(site, &after.capture, event.head),
        }
    }

    fn differs_now(&self, site: &Site, then: &Capture, head: Option<Oid>) -> Result<bool> {
        let now = Capture {
            snapshot: Some(self.look(site)?.snapshot),
            base: self.base_of(site).ok().map(|base| base.point),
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
                let (now, base) =
                    (self.look(site)?, self.base_of(site).ok().map(|base| base.point));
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

    pub(super) fn moment_now(&self, site: &Site, path: &RepoPath) -> Result<Moment> {
        Ok(Moment {
            path: path.clone(),
            file: self.file_now(site, path)?,
            base: self.base_of(site).ok().map(|base| base.point),
            head: site.head,
        })
    }

    fn kept_moment(
        &self,
        path: Option<&RepoPath>,
        capture: &Capture,
        head: Option<Oid>,
    ) -> Result<Moment> {
        let file = capture.file.map(|version| self.kept_file(version)).transpose()?;
        Ok(Moment { path: path.cloned().unwrap_or_default(), file, base: capture.base, head })
    }

    pub(super) fn after_moment(&self, thread: &Thread) -> Result<Option<Moment>> {
        thread
            .after_event()
            .map(|(event, after)| {
                self.kept_moment(thread.latest_path(), &after.capture, event.head)
            })
            .transpose()
    }

    /// The thread's region, from its before version to a later one.
    pub(super) fn compare_with_before(
        &self,
        site: &Site,
        thread: &Thread,
        later: Moment,
    ) -> Result<Compared> {
        let opening = thread.opening();
        let before =
            self.kept_moment(opening.path.as_ref(), &opening.before, thread.events()[0].head)?;
        let mut selected = opening.anchor.as_ref().map(|anchor| anchor.range());
        if let (Some(lines), Some(blob)) = (&selected, opening.counted_in) {
            // Lines of another version: the region is whatever stood in their place.
            let counted =
                self.kept_file(Version::from(Entry::file(blob)))?.text.unwrap_or_default();
            selected = before
                .lines()
                .map(|text| diff::follow(&diff::content_hunks(&counted, &text), lines.clone()));
        }
        self.compare_moments(site, before, selected, later)
    }

    /// The thread's region, from its after version to a later one. None if it has no after version.
    pub(super) fn compare_with_after(
        &self,
        site: &Site,
        thread: &Thread,
        later: Moment,
    ) -> Result<Option<Compared>> {
        let Some(after) = self.after_moment(thread)? else { return Ok(None) };
        let fixed = self.compare_with_before(site, thread, after.clone())?.after_lines();
        self.compare_moments(site, after, fixed, later).map(Some)
    }

    fn compare_moments(
        &self,
        site: &Site,
        before: Moment,
        selected: Option<Range<usize>>,
        after: Moment,
    ) -> Result<Compared> {
        let compare = |before: Moment, selected: Option<Range<usize>>, upstream: Upstream| {
            let revision = before
                .lines()
                .zip(after.lines())
                .map(|(old, new)| self.revision(old, new))
                .transpose()?;
            let region =
                revision.as_ref().zip(selected).map(|(revision, lines)| revision.region(lines));
            Ok(Compared { before, after: after.clone(), revision, region, upstream })
        };
        let plain: Compared = compare(before.clone(), selected.clone(), Upstream::Unaffected)?;
        let (Some(file), Some(text)) = (&before.file, before.lines()) else { return Ok(plain) };
        if !plain.is_changed() {
            return Ok(plain);
        }
        let Some(by) = self.base_move(site, before.base, before.head, after.base)? else {
            return Ok(plain);
        };
        let Some(carried) = self.carry_text(&text, [&before.path, &after.path], by)? else {
            return Ok(Compared { upstream: Upstream::Conflict, ..plain });
        };
        let upstream_hunks = diff::hunks(&text, &carried);
        let region = plain.region.as_ref().map(|region| &region.before);
        // If upstream stayed clear of the region, the patch keeps the real before version's context.
        if upstream_hunks.is_empty()
            || region.is_some_and(|lines| {
                crate::text::region::touching(&upstream_hunks, lines).is_empty()
            })
        {
            return Ok(plain);
        }
        let before = Moment { file: Some(FileContent::new(file.mode, carried)), ..before.clone() };
        compare(
            before,
            selected.map(|lines| diff::follow(&upstream_hunks, lines)),
            Upstream::LeftOut,
        )
    }

    fn revision(&self, old: Arc<Text>, new: Arc<Text>) -> Result<Arc<Revision>> {
        let key = (Arc::as_ptr(&old).addr(), Arc::as_ptr(&new).addr());
        Ok(self.seen.revisions.get(key, || Ok((Arc::new(Revision::new(old, &new)), new)))?.0)
    }

    /// The comparison as a patch and excerpts.
    fn cut(&self, compared: Compared) -> Result<Change> {
        let side = |moment: &Moment, text: Option<&Arc<Text>>| {
            let side = |file: &FileContent| {
                // Only a binary patch prints ids, so text is spared the hashing.
                let entry = if text.is_some() {
                    Entry { id: self.repo.empty_tree(), mode: file.mode }
                } else {
                    self.repo.hold_version(file)?.entry()
                };
                Ok(FileSide {
                    path: moment.path.clone(),
                    entry,
                    text: text.or(file.text.as_ref()).cloned(),
                })
            };
            moment.file.as_ref().map(side).transpose()
        };
        let revision = compared.revision.as_ref();
        let old: Option<FileSide> =
            side(&compared.before, revision.map(|revision| &revision.before))?;
        let mut new: Option<FileSide> =
            side(&compared.after, revision.map(|revision| &revision.after))?;
        let mut change = Change { upstream: compared.upstream, ..Change::default() };
        let mut hunks: Vec<Hunk> = Vec::new();
        if let (Some(region), Some(revision)) = (&compared.region, revision) {
            let excerpt = |text: &Text, lines: &Range<usize>| Excerpt {
                start: lines.start,
                text: Text::new(text.excerpt(lines.clone())),
            };
            change.before = Some(excerpt(&revision.before, &region.before));
            change.after = Some(excerpt(&revision.after, &region.after));
            hunks.clone_from(&region.hunks);
            // A rename or a new mode is no part of some lines' change.
            if let (Some(old), Some(new)) = (&old, &mut new) {
                (new.path, new.entry.mode) = (old.path.clone(), old.entry.mode);
            }
        } else if let Some(revision) = revision {
            hunks.clone_from(&revision.hunks);
        }
        if compared.is_changed() {
            let whole = FileDiff { old, new, hunks };
            change.files.push(if compared.region.is_some() {
                whole.only(&whole.hunks)
            } else {
                whole
            });
        }
        Ok(change)
    }
}
