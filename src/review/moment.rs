//! Compares a thread's region between two moments of its file. Changes, claims, reverts and the
//! gate's checks all rest on this.

use std::ops::Range;
use std::sync::Arc;

use super::site::Site;
use super::{Review, Upstream};
use crate::error::Result;
use crate::git::{FileContent, Repo};
use crate::model::{BasePoint, Capture, Entry, Mode, Oid, RepoPath, Thread, Version};
use crate::text::diff::Hunk;
use crate::text::patch::{FileDiff, FileSide};
use crate::text::region::{Region, Revision, touching};
use crate::text::{Text, diff};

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
    selected: Option<Range<usize>>,
    pub upstream: Upstream,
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

    /// Whether more happened than an edit to a neighbouring line, which may be another thread's fix.
    pub fn is_changed_within(&self) -> bool {
        let (Some(region), Some(lines)) = (&self.region, &self.selected) else {
            return self.is_changed();
        };
        let is_neighbour = |hunk: &Hunk| {
            !hunk.old.is_empty() && (hunk.old.end == lines.start || hunk.old.start == lines.end)
        };
        !region.hunks.iter().all(is_neighbour)
    }

    /// Whether any of the selected lines themselves was changed.
    pub fn alters_selection(&self) -> bool {
        let (Some(region), Some(lines)) = (&self.region, &self.selected) else { return false };
        region.hunks.iter().any(|hunk| hunk.old.start < lines.end && lines.start < hunk.old.end)
    }

    /// Whether the file is gone, though only some of its lines were selected.
    pub fn deletes_more_than_selected(&self) -> bool {
        let (Some(revision), Some(lines)) = (&self.revision, &self.selected) else { return false };
        self.after.file.is_none() && lines.len() < revision.before.len()
    }

    /// Both whole versions, with only the region's hunks. None if nothing changed.
    pub fn diff(&self, repo: &Repo) -> Result<Option<FileDiff>> {
        if !self.is_changed() {
            return Ok(None);
        }
        let side = |moment: &Moment, text: Option<&Arc<Text>>| {
            let side = |file: &FileContent| {
                // A patch of lines names no ids, so they are not worth a hash of the file for each thread.
                let entry = match text.is_some() && file.mode != Mode::Submodule {
                    true => Entry { id: Oid::UNKNOWN, mode: file.mode },
                    false => repo.hold_version(file)?.entry(),
                };
                Ok(FileSide {
                    path: moment.path.clone(),
                    entry,
                    text: text.or(file.text.as_ref()).cloned(),
                })
            };
            moment.file.as_ref().map(side).transpose()
        };
        let revision = self.revision.as_ref();
        let old: Option<FileSide> = side(&self.before, revision.map(|revision| &revision.before))?;
        let mut new: Option<FileSide> =
            side(&self.after, revision.map(|revision| &revision.after))?;
        // A rename or a new mode is no part of some lines' change.
        if let (Some(old), Some(new), Some(_)) = (&old, &mut new, &self.region) {
            (new.path, new.entry.mode) = (old.path.clone(), old.entry.mode);
        }
        let hunks = self
            .region
            .as_ref()
            .map(|region| &region.hunks)
            .or(revision.map(|revision| &revision.hunks));
        Ok(Some(FileDiff { old, new, hunks: hunks.cloned().unwrap_or_default() }))
    }

    /// The region's lines afterwards.
    pub fn after_lines(&self) -> Option<Range<usize>> {
        self.region.as_ref().map(|region| region.after.clone())
    }
}

impl Review {
    pub(super) fn moment_now(&self, site: &Site, path: &RepoPath) -> Result<Moment> {
        Ok(Moment {
            path: path.clone(),
            file: self.file_now(site, path)?,
            base: self.base_point(site),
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
            let region = revision
                .as_ref()
                .zip(selected.clone())
                .map(|(revision, lines)| revision.region(lines));
            Ok(Compared { before, after: after.clone(), revision, region, selected, upstream })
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
        let upstream_hunks = diff::hunks(&text, &carried.text);
        let region = plain.region.as_ref().map(|region| &region.before);
        let is_in = |hunks: &[Hunk], lines: Option<Range<usize>>| {
            lines.map_or(!hunks.is_empty(), |lines| !touching(hunks, &lines).is_empty())
        };
        if is_in(
            &carried.conflicts,
            region.map(|lines| diff::follow(&upstream_hunks, lines.clone())),
        ) {
            return Ok(Compared { upstream: Upstream::Conflict, ..plain });
        } else if !is_in(&upstream_hunks, region.cloned()) {
            // Upstream stayed clear of the region, so the patch keeps the real before version's context.
            return Ok(plain);
        }
        let before =
            Moment { file: Some(FileContent::new(file.mode, carried.text)), ..before.clone() };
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
}
