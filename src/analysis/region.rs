//! Compares a thread's region between two versions of its file. Changes, claims, reverts and the
//! gate's checks all rest on this.

use std::ops::Range;
use std::sync::Arc;

use super::merge::Upstream;
use super::rebase::{base_move, rebase_text};
use crate::error::Result;
use crate::git::{self, FileContent, Repo};
use crate::model::{BasePoint, Capture, Entry, Mode, Oid, RepoPath, Thread, Version};
use crate::text::diff::{self, Hunk};
use crate::text::lines::{NO_TEXT, Text};
use crate::text::patch::{FileDiff, FileSide};
use crate::text::region::{BLOCK_LINES, Region, TextDiff, touching};
use crate::text::whitespace::block_below;
use crate::workspace::BranchState;

/// A thread's file as it was, or is.
#[derive(Clone)]
pub struct FileVersion {
    pub path: RepoPath,
    pub file: Option<FileContent>,
    pub base: Option<BasePoint>,
    pub head: Option<Oid>,
}

/// Two versions of a file, compared.
pub struct RegionDiff {
    before: FileVersion,
    after: FileVersion,
    /// None if either side has no lines.
    pub texts: Option<Arc<TextDiff>>,
    /// None for a whole file.
    pub region: Option<Region>,
    selected: Option<Range<usize>>,
    pub upstream: Upstream,
}

impl FileVersion {
    /// No lines if the file is not there, and None if it is binary.
    fn lines(&self) -> Option<Arc<Text>> {
        self.file.as_ref().map_or(Some(NO_TEXT.clone()), |file| file.lines().cloned())
    }

    /// As one side of a diff, whose lines these are if it has any.
    fn side(&self, repo: &Repo, lines: Option<&Arc<Text>>) -> Result<Option<FileSide>> {
        let Some(file) = &self.file else { return Ok(None) };
        // A patch of lines names no ids, so they are not worth a hash of the file for each thread.
        let mut entry = Entry { id: Oid::UNKNOWN, mode: file.mode };
        if lines.is_none() || file.mode == Mode::Submodule {
            entry = git::version_in_memory(repo, file)?.entry();
        }
        Ok(Some(FileSide {
            path: self.path.clone(),
            entry,
            text: lines.or(file.text.as_ref()).cloned(),
        }))
    }
}

impl RegionDiff {
    pub fn is_changed(&self) -> bool {
        if let Some(region) = &self.region {
            return region.is_changed();
        }
        let mode = |version: &FileVersion| version.file.as_ref().map(|file| file.mode);
        let has_other_content = match (&self.texts, &self.before.file, &self.after.file) {
            (Some(texts), ..) => !texts.hunks.is_empty(),
            (None, Some(before), Some(after)) => !before.has_content_of(after),
            _ => false,
        };
        has_other_content
            || mode(&self.before) != mode(&self.after)
            || self.before.path != self.after.path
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

    /// Whether any work could start here: in the region, or in a block that it opens.
    pub fn has_edit_nearby(&self) -> bool {
        let (Some(texts), Some(lines)) = (&self.texts, &self.selected) else {
            return self.is_changed();
        };
        let (block, _) = block_below(&texts.before, lines, BLOCK_LINES);
        !touching(&texts.hunks, &(lines.start..block.end)).is_empty()
    }

    /// Whether any of the selected lines themselves was changed.
    pub fn alters_selection(&self) -> bool {
        let (Some(region), Some(lines)) = (&self.region, &self.selected) else { return false };
        region.hunks.iter().any(|hunk| hunk.old.start < lines.end && lines.start < hunk.old.end)
    }

    /// Both whole versions, with only the region's hunks. None if nothing changed.
    pub fn diff(&self, repo: &Repo) -> Result<Option<FileDiff>> {
        if !self.is_changed() {
            return Ok(None);
        }
        let texts = self.texts.as_deref();
        let old = self.before.side(repo, texts.map(|texts| &texts.before))?;
        let mut new = self.after.side(repo, texts.map(|texts| &texts.after))?;
        // A rename or a new mode is no part of some lines' change.
        if let (Some(old), Some(new), Some(_)) = (&old, &mut new, &self.region) {
            (new.path, new.entry.mode) = (old.path.clone(), old.entry.mode);
        }
        let of_region = self.region.as_ref().map(|region| &region.hunks);
        let hunks = of_region.or(texts.map(|texts| &texts.hunks));
        Ok(Some(FileDiff::with_hunks(old, new, hunks.cloned().unwrap_or_default())))
    }
}

pub fn version_now(state: &BranchState, path: &RepoPath) -> Result<FileVersion> {
    let (file, base) = (state.file_now(path)?, state.base_point()?);
    Ok(FileVersion { path: path.clone(), file, base, head: state.head })
}

fn stored_version(
    state: &BranchState,
    path: Option<&RepoPath>,
    capture: &Capture,
    head: Option<Oid>,
) -> Result<FileVersion> {
    let file = state.workspace.own_version(capture, path)?;
    let file = file.map(|version| state.workspace.kept_file(version)).transpose()?;
    Ok(FileVersion { path: path.cloned().unwrap_or_default(), file, base: capture.base, head })
}

pub fn after_version(state: &BranchState, thread: &Thread) -> Result<Option<FileVersion>> {
    let Some((event, after)) = thread.after_event() else { return Ok(None) };
    stored_version(state, thread.latest_path(), &after.capture, event.head).map(Some)
}

/// The thread's region, from its before version to a later one.
pub fn compare_with_before(
    state: &BranchState,
    thread: &Thread,
    later: FileVersion,
) -> Result<RegionDiff> {
    let opening = thread.opening();
    let before = stored_version(state, opening.path.as_ref(), &opening.before, thread.opened_on())?;
    compare_versions(state, before, selection_before(state, thread)?, later)
}

/// The thread's lines in its before version.
pub fn selection_before(state: &BranchState, thread: &Thread) -> Result<Option<Range<usize>>> {
    let opening = thread.opening();
    let selected = opening.anchor.as_ref().map(|anchor| anchor.range());
    let (Some(lines), Some(blob)) = (&selected, opening.counted_in) else { return Ok(selected) };
    // Lines of another version: the region is whatever stood in their place.
    let counted = state.workspace.kept_file(Entry::file(blob).into())?.text.unwrap_or_default();
    let before = stored_version(state, opening.path.as_ref(), &opening.before, None)?.lines();
    Ok(before.map(|text| diff::follow(&diff::content_hunks(&counted, &text), lines.clone())))
}

/// The thread's region, from its after version to a later one. None if it has no after version.
pub fn compare_with_after(
    state: &BranchState,
    thread: &Thread,
    later: FileVersion,
) -> Result<Option<RegionDiff>> {
    let Some(after) = after_version(state, thread)? else { return Ok(None) };
    let fixed =
        compare_with_before(state, thread, after.clone())?.region.map(|region| region.after);
    compare_versions(state, after, fixed, later).map(Some)
}

fn compare_versions(
    state: &BranchState,
    before: FileVersion,
    selected: Option<Range<usize>>,
    after: FileVersion,
) -> Result<RegionDiff> {
    let compare = |before: FileVersion, selected: Option<Range<usize>>, upstream: Upstream| {
        let sides = before.lines().zip(after.lines());
        let texts = sides.map(|(old, new)| state.workspace.text_diff(old, new)).transpose()?;
        let region = texts.as_ref().zip(selected.clone()).map(|(texts, lines)| texts.region(lines));
        Ok(RegionDiff { before, after: after.clone(), texts, region, selected, upstream })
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
pub fn should_have_fix(state: &BranchState, thread: &Thread) -> bool {
    let (Some((event, after)), branch) = (thread.after_event(), &state.branch) else {
        return false;
    };
    let is_heir = branch.inherits.iter().any(|from| from.branch == after.branch);
    thread.followed_round() == state.source.map(|source| source.round)
        && (after.branch == branch.id || (is_heir && branch.recorded_at > event.at))
}

/// Whether the region is as it was before the fix. If the fix rewrote the selected lines, it is
/// they that count, whatever has become of their neighbours.
pub fn lacks_fix(state: &BranchState, thread: &Thread, version: FileVersion) -> Result<bool> {
    let compared = compare_with_before(state, thread, version)?;
    if !compared.is_changed() || compared.is_changed_within() {
        return Ok(!compared.is_changed());
    }
    let Some(after) = after_version(state, thread)? else { return Ok(false) };
    Ok(compare_with_before(state, thread, after)?.alters_selection())
}

/// The thread's file in a tree, at its latest path or else its first.
pub fn version_in(
    state: &BranchState,
    thread: &Thread,
    tree: Oid,
    also_at: Option<&RepoPath>,
) -> Result<FileVersion> {
    let (first, version) =
        (&thread.opening().path, |path, file| FileVersion { path, file, base: None, head: None });
    for path in also_at.into_iter().chain(thread.latest_path()).chain(first) {
        if let Some(stored) = state.workspace.version_at(tree, path)? {
            return Ok(version(path.clone(), Some(as_if_on_disk(state, thread, path, stored)?)));
        }
    }
    Ok(version(first.clone().unwrap_or_default(), None))
}

/// A thread's versions have the lines that a filter strips, and a commit's lack of them is no edit.
fn as_if_on_disk(
    state: &BranchState,
    thread: &Thread,
    path: &RepoPath,
    stored: Version,
) -> Result<FileContent> {
    let (workspace, mut ends) = (state.workspace, Vec::new());
    let file = workspace.kept_file(stored)?;
    if !git::is_filtered(state.repo, path) {
        return Ok(file);
    }
    for capture in
        thread.after().map(|it| &it.capture).into_iter().chain([&thread.opening().before])
    {
        if let Some(snapshot) = workspace.snapshot_of(capture)? {
            let own = workspace.own_version(capture, Some(path))?;
            ends.extend(workspace.version_at(snapshot, path)?.zip(own));
        }
    }
    let closest = ends.iter().find(|(cleaned, _)| *cleaned == stored).or(ends.first());
    let Some(&(cleaned, own)) = closest else { return Ok(file) };
    let Some(on_disk) = workspace.kept_file(own)?.lines().cloned() else { return Ok(file) };
    Ok(file.with_stripped_lines(&workspace.kept_file(cleaned)?, &on_disk))
}
