//! Compares a thread's region between two versions of its file. Changes, claims, reverts and the
//! gate's checks all rest on this.

use std::ops::Range;
use std::sync::Arc;

use super::rebase::{Upstream, base_move, rebase_text};
use crate::error::Result;
use crate::git::{self, FileContent, Repo};
use crate::model::{BasePoint, Branch, Capture, Entry, Id, Mode, Oid, RepoPath, Thread, Version};
use crate::text::diff::{self, Hunk};
use crate::text::lines::Text;
use crate::text::patch::{FileDiff, FileSide};
use crate::text::region::{Region, TextDiff, touching};
use crate::workspace::{BranchState, Workspace};

/// A thread's file at one moment.
#[derive(Clone)]
pub struct FileVersion {
    pub path: RepoPath,
    pub file: Option<FileContent>,
    pub base: Option<BasePoint>,
    pub head: Option<Oid>,
}

/// Two moments of a file, compared.
pub struct RegionDiff {
    before: FileVersion,
    after: FileVersion,
    /// None if either side has no lines.
    pub revision: Option<Arc<TextDiff>>,
    /// None for a whole file.
    pub region: Option<Region>,
    selected: Option<Range<usize>>,
    pub upstream: Upstream,
}

impl FileVersion {
    /// No lines if the file is not there, and None if it is binary.
    fn lines(&self) -> Option<Arc<Text>> {
        static NO_LINES: std::sync::LazyLock<Arc<Text>> = std::sync::LazyLock::new(Arc::default);
        self.file.as_ref().map_or(Some(NO_LINES.clone()), |file| file.lines().cloned())
    }
}

impl RegionDiff {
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
        let side = |version: &FileVersion, text: Option<&Arc<Text>>| {
            let side = |file: &FileContent| {
                // A patch of lines names no ids, so they are not worth a hash of the file for each thread.
                let entry = if text.is_some() && file.mode != Mode::Submodule {
                    Entry { id: Oid::UNKNOWN, mode: file.mode }
                } else {
                    git::version_in_memory(repo, file)?.entry()
                };
                Ok(FileSide {
                    path: version.path.clone(),
                    entry,
                    text: text.or(file.text.as_ref()).cloned(),
                })
            };
            version.file.as_ref().map(side).transpose()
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

pub fn version_now(state: &BranchState, path: &RepoPath) -> Result<FileVersion> {
    Ok(FileVersion {
        path: path.clone(),
        file: state.file_now(path)?,
        base: state.base_point()?,
        head: state.head,
    })
}

fn stored_version(
    workspace: &Workspace,
    path: Option<&RepoPath>,
    capture: &Capture,
    head: Option<Oid>,
) -> Result<FileVersion> {
    let file = capture.file.map(|version| workspace.kept_file(version)).transpose()?;
    Ok(FileVersion { path: path.cloned().unwrap_or_default(), file, base: capture.base, head })
}

pub fn after_version(workspace: &Workspace, thread: &Thread) -> Result<Option<FileVersion>> {
    thread
        .after_event()
        .map(|(event, after)| {
            stored_version(workspace, thread.latest_path(), &after.capture, event.head)
        })
        .transpose()
}

/// The thread's region, from its before version to a later one.
pub fn compare_with_before(
    state: &BranchState,
    thread: &Thread,
    later: FileVersion,
) -> Result<RegionDiff> {
    let opening = thread.opening();
    let before = stored_version(
        state.workspace,
        opening.path.as_ref(),
        &opening.before,
        thread.events()[0].head,
    )?;
    let mut selected = opening.anchor.as_ref().map(|anchor| anchor.range());
    if let (Some(lines), Some(blob)) = (&selected, opening.counted_in) {
        // Lines of another version: the region is whatever stood in their place.
        let counted =
            state.workspace.kept_file(Version::from(Entry::file(blob)))?.text.unwrap_or_default();
        selected = before
            .lines()
            .map(|text| diff::follow(&diff::content_hunks(&counted, &text), lines.clone()));
    }
    compare_versions(state, before, selected, later)
}

/// The thread's region, from its after version to a later one. None if it has no after version.
pub fn compare_with_after(
    state: &BranchState,
    thread: &Thread,
    later: FileVersion,
) -> Result<Option<RegionDiff>> {
    let Some(after) = after_version(state.workspace, thread)? else { return Ok(None) };
    let fixed = compare_with_before(state, thread, after.clone())?.after_lines();
    compare_versions(state, after, fixed, later).map(Some)
}

fn compare_versions(
    state: &BranchState,
    before: FileVersion,
    selected: Option<Range<usize>>,
    after: FileVersion,
) -> Result<RegionDiff> {
    let compare = |before: FileVersion, selected: Option<Range<usize>>, upstream: Upstream| {
        let revision = before
            .lines()
            .zip(after.lines())
            .map(|(old, new)| state.workspace.text_diff(old, new))
            .transpose()?;
        let region =
            revision.as_ref().zip(selected.clone()).map(|(revision, lines)| revision.region(lines));
        Ok(RegionDiff { before, after: after.clone(), revision, region, selected, upstream })
    };
    let plain: RegionDiff = compare(before.clone(), selected.clone(), Upstream::Unaffected)?;
    let (Some(file), Some(text)) = (&before.file, before.lines()) else { return Ok(plain) };
    if !plain.is_changed() {
        return Ok(plain);
    }
    let Some(by) = base_move(state, before.base, before.head, after.base)? else {
        return Ok(plain);
    };
    let Some(rebased) = rebase_text(state.workspace, &text, [&before.path, &after.path], by)?
    else {
        return Ok(RegionDiff { upstream: Upstream::Conflict, ..plain });
    };
    let upstream_hunks = diff::hunks(&text, &rebased.text);
    let region = plain.region.as_ref().map(|region| &region.before);
    let is_in = |hunks: &[Hunk], lines: Option<Range<usize>>| {
        lines.map_or(!hunks.is_empty(), |lines| !touching(hunks, &lines).is_empty())
    };
    if is_in(&rebased.conflicts, region.map(|lines| diff::follow(&upstream_hunks, lines.clone()))) {
        return Ok(RegionDiff { upstream: Upstream::Conflict, ..plain });
    } else if !is_in(&upstream_hunks, region.cloned()) {
        // Upstream stayed clear of the region, so the patch keeps the real before version's context.
        return Ok(plain);
    }
    let before =
        FileVersion { file: Some(FileContent::new(file.mode, rebased.text)), ..before.clone() };
    compare(before, selected.map(|lines| diff::follow(&upstream_hunks, lines)), Upstream::LeftOut)
}

/// Whether this branch should have what the after snapshot has. A fix made on another branch
/// counts only if this one was cut afterwards.
pub fn should_have_fix(workspace: &Workspace, branch: Id, thread: &Thread) -> bool {
    let Some((event, after)) = thread.after_event() else { return false };
    let was_cut_later = |branch: &Branch| {
        branch.recorded_at > event.at
            && branch.inherits.iter().any(|from| from.branch == after.branch)
    };
    after.branch == branch || workspace.branch_by_id(branch).is_some_and(was_cut_later)
}

/// Whether the region is as it was before the fix. If the fix rewrote the selected lines, it is
/// they that count, whatever has become of their neighbours.
pub fn lacks_fix(state: &BranchState, thread: &Thread, version: FileVersion) -> Result<bool> {
    let compared = compare_with_before(state, thread, version)?;
    if !compared.is_changed() || compared.is_changed_within() {
        return Ok(!compared.is_changed());
    }
    let fix = after_version(state.workspace, thread)?
        .map(|after| compare_with_before(state, thread, after));
    Ok(fix.transpose()?.is_some_and(|fix| fix.alters_selection()))
}

/// The thread's file in a tree, at its latest path or else its first.
pub fn version_in(
    workspace: &Workspace,
    thread: &Thread,
    tree: Oid,
    also_at: Option<&RepoPath>,
) -> Result<FileVersion> {
    let mut version = FileVersion {
        path: thread.opening().path.clone().unwrap_or_default(),
        file: None,
        base: None,
        head: None,
    };
    for path in also_at.into_iter().chain(thread.latest_path()).chain(&thread.opening().path) {
        if let Some(entry) = workspace.repo.cached_file_at(tree, path)? {
            (version.path, version.file) = (path.clone(), Some(workspace.kept_file(entry.into())?));
            break;
        }
    }
    Ok(version)
}
