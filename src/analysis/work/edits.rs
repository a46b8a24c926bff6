//! Everything that changed between two snapshots, read once for all the threads that share them.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::stored::lines_of;
use crate::analysis::compare::{compare_trees, diff_versions, is_left_out, text_versions};
use crate::analysis::rebase::{base_move, rebase_text, rebased_snapshot};
use crate::analysis::region::selection_before;
use crate::error::Result;
use crate::git::{self, FileContent};
use crate::model::{
    BaseMove, Capture, FileWork, LeftOut, Mode, Oid, Opening, Reason, RepoPath, Side, Thread,
    Version, WorkHunk,
};
use crate::text::diff::{self, Hunk};
use crate::text::patch::FileDiff;
use crate::workspace::{BranchState, Workspace};

/// One thread's file at the two ends of an attempt, or of all its attempts.
#[derive(Clone, Copy)]
pub struct Interval<'t> {
    pub thread: &'t Thread,
    pub from: (&'t Capture, Option<&'t RepoPath>),
    /// The commit that was checked out at the start.
    pub head: Option<Oid>,
    /// It starts where the thread was sent back.
    pub is_attempt: bool,
    pub to: (&'t Capture, Option<&'t RepoPath>),
}

pub struct EditedFile {
    pub diff: FileDiff,
    versions: [Option<Version>; 2],
    pub is_whitespace: Vec<bool>,
    /// The old lines from which upstream's edits could not be left out.
    conflicts: Vec<Range<usize>>,
}

/// One hunk of one file. With no hunk, that file's change that has no lines.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Part {
    pub file: usize,
    pub hunk: Option<usize>,
}

pub struct Edits {
    pub files: Vec<EditedFile>,
    /// Under both of a renamed file's paths.
    positions: HashMap<RepoPath, usize>,
    /// False if only the threads' own files are known.
    pub is_complete: bool,
}

impl EditedFile {
    fn new(
        workspace: &Workspace,
        paths: [&RepoPath; 2],
        versions: [Option<Version>; 2],
    ) -> Result<Self> {
        let (diff, _) = diff_versions(workspace, paths, versions)?;
        let is_whitespace = diff.whitespace_only();
        // What a repair has given up on must not be kept again.
        let is_gone = |version: Version| {
            version.mode != Mode::Submodule && !workspace.repo.has_object(version.blob)
        };
        let versions = versions.map(|version| {
            version.map(|it| Version { left_out: it.left_out || is_gone(it), ..it })
        });
        Ok(Self { diff, versions, is_whitespace, conflicts: Vec::new() })
    }

    /// A conflict leaves a whole file as it was in a rebased tree, though most of its lines can be merged.
    fn with_upstreams_edits(self, workspace: &Workspace, by: BaseMove) -> Result<Self> {
        let paths = [self.diff.old_path(), self.diff.path()];
        let old = self.diff.old.as_ref().and_then(|old| Some((old.entry.mode, old.text.as_ref()?)));
        let merged = old.map(|(_, text)| rebase_text(workspace, text, paths, by)).transpose()?;
        let (Some((mode, _)), Some(merged)) = (old, merged.flatten()) else {
            return Ok(Self { conflicts: Vec::from_iter(Some(0..usize::MAX)), ..self });
        };
        let old = workspace.version_of(Some(&FileContent::new(mode, merged.text)))?;
        let conflicts = merged.conflicts.into_iter().map(|hunk| hunk.old).collect();
        Ok(Self { conflicts, ..Self::new(workspace, paths, [old, self.versions[1]])? })
    }
}

impl Edits {
    /// The intervals all run between the same snapshots. `left_out` is what the later one lacks.
    pub fn between(
        state: &BranchState,
        intervals: &[Interval],
        left_out: &[LeftOut],
        only_own_files: bool,
    ) -> Result<Self> {
        let (workspace, Interval { from: (from, _), head, to: (to, _), .. }) =
            (state.workspace, intervals[0]);
        let mut old = None;
        if !only_own_files {
            old = rebased_snapshot(state, from, head, to.base)?.zip(to.snapshot);
        }
        let mut edits =
            Self { files: Vec::new(), positions: HashMap::default(), is_complete: old.is_some() };
        if let Some((old, new)) = old {
            let mut files = compare_trees(state.repo, old.tree, new, left_out)?.files;
            // What a snapshot left out was there all the same, and is nobody's new file.
            let left_out_then = workspace.left_out_of(from)?;
            files.retain(|file| file.old.is_some() || !is_left_out(&left_out_then, &file.path));
            for file in files.iter_mut().filter(|file| git::is_filtered(state.repo, &file.path)) {
                if state.scan()?.snapshot == new {
                    file.worktree = state.worktree;
                }
            }
            let read = files.par_iter().map(|file| {
                let versions = text_versions(workspace, file)?;
                let edited = EditedFile::new(workspace, [file.old_path(), &file.path], versions)?;
                if old.conflicts.contains(&file.path)
                    && let Some(by) = base_move(state, from.base, head, to.base)?
                {
                    return edited.with_upstreams_edits(workspace, by);
                }
                Ok(edited)
            });
            for file in read.collect::<Result<Vec<_>>>()? {
                edits.put(file);
            }
        }
        let mut checked = foldhash::HashSet::default();
        for interval in intervals {
            if let (Some(old_path), Some(path)) = (interval.from.1, interval.to.1)
                && checked.insert(path)
                && interval.from.0.file.or(interval.to.0.file).is_some()
                && !(is_in_snapshot(state, interval.from.0, old_path, edits.is_complete)?
                    && is_in_snapshot(state, interval.to.0, path, edits.is_complete)?)
            {
                let mut file = EditedFile::new(
                    workspace,
                    [old_path, path],
                    [
                        workspace.own_version(interval.from.0, Some(old_path))?,
                        workspace.own_version(interval.to.0, Some(path))?,
                    ],
                )?;
                if let Some(by) = base_move(state, from.base, head, to.base)? {
                    file = file.with_upstreams_edits(workspace, by)?;
                }
                edits.put(file);
            }
        }
        Ok(edits)
    }

    fn put(&mut self, file: EditedFile) {
        let position = self.position_of(file.diff.path()).unwrap_or(self.files.len());
        for path in [file.diff.path(), file.diff.old_path()] {
            self.positions.insert(path.clone(), position);
        }
        if position == self.files.len() {
            self.files.push(file);
        } else {
            self.files[position] = file;
        }
    }

    pub fn position_of(&self, path: &RepoPath) -> Option<usize> {
        self.positions.get(path).copied()
    }

    pub fn parts_of(&self, file: usize) -> impl Iterator<Item = Part> + use<> {
        let diff = &self.files[file].diff;
        let whole = diff.has_change_without_lines().then_some(None);
        (0..diff.hunks.len()).map(Some).chain(whole).map(move |hunk| Part { file, hunk })
    }

    pub fn all_parts(&self) -> impl Iterator<Item = Part> {
        (0..self.files.len()).flat_map(|file| self.parts_of(file))
    }

    pub fn hunk(&self, part: Part) -> Option<(&FileDiff, &Hunk)> {
        let diff = &self.files[part.file].diff;
        Some((diff, &diff.hunks[part.hunk?]))
    }

    pub fn is_whitespace(&self, part: Part) -> bool {
        part.hunk.is_some_and(|hunk| self.files[part.file].is_whitespace[hunk])
    }

    /// Whether it is mixed with upstream's edits.
    pub fn has_conflict(&self, part: Part) -> bool {
        let mut conflicts = self.files[part.file].conflicts.iter();
        conflicts
            .any(|lines| self.hunk(part).is_none_or(|(_, hunk)| diff::collide(&hunk.old, lines)))
    }

    /// The lines of this file's old side that stand where a thread's lines stood.
    pub fn selection(
        &self,
        state: &BranchState,
        thread: &Thread,
        file: usize,
    ) -> Result<Option<Range<usize>>> {
        let Some(lines) = selection_before(state, thread)? else { return Ok(None) };
        let Opening { before, path, .. } = thread.opening();
        let then = lines_of(state.workspace, state.workspace.own_version(before, path.as_ref())?)?;
        let old = self.files[file].diff.shared_text(Side::Old);
        if Arc::ptr_eq(&then, &old) {
            return Ok(Some(lines));
        }
        Ok(Some(diff::follow(&state.workspace.text_diff(then, old)?.hunks, lines)))
    }

    /// These parts, which are in order, as they are stored.
    pub fn as_work(&self, parts: &[(Part, Reason)]) -> Vec<FileWork> {
        let in_file = |parts: &[(Part, Reason)]| {
            let EditedFile { diff, versions: [old, new], .. } = &self.files[parts[0].0.file];
            let hunk = |&(part, reason): &(Part, Reason)| {
                let Hunk { old, new } = diff.hunks[part.hunk?].clone();
                Some(WorkHunk { old, new, reason })
            };
            FileWork {
                path: diff.path().clone(),
                renamed_from: Some(diff.old_path()).filter(|old| *old != diff.path()).cloned(),
                old: *old,
                new: *new,
                hunks: parts.iter().filter_map(hunk).collect(),
                whole: parts
                    .iter()
                    .find(|(part, _)| part.hunk.is_none())
                    .map(|(_, reason)| *reason),
            }
        };
        let mut files: Vec<FileWork> =
            parts.chunk_by(|a, b| a.0.file == b.0.file).map(in_file).collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files
    }
}

/// False for a file that is ignored or left out, or of which a filter has stripped lines.
fn is_in_snapshot(
    state: &BranchState,
    capture: &Capture,
    path: &RepoPath,
    is_kept: bool,
) -> Result<bool> {
    let (Some(snapshot), true) = (capture.snapshot, is_kept) else { return Ok(false) };
    let stored = state.workspace.version_at(snapshot, path)?;
    let own = state.workspace.own_version(capture, Some(path))?;
    if stored.map(|it| it.blob) == own.map(|it| it.blob) {
        return Ok(true);
    }
    let (stored, on_disk) = (lines_of(state.workspace, stored)?, lines_of(state.workspace, own)?);
    Ok(!on_disk.is_empty() && stored.contents().eq(on_disk.contents()))
}
