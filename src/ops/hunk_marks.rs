//! Marking and unmarking some hunks of a file.

use std::collections::{BTreeMap, BTreeSet};

use super::hunks::FileLines;
use super::marks::{MarkUpdate, new_mark};
use crate::analysis::{self, FileHunks, Reading};
use crate::error::Result;
use crate::model::{Entry, Mark, RepoPath};
use crate::workspace::{BranchState, Workspace, transact};

/// Records that these hunks were shown and read, in this order. Each file's mark becomes what had
/// been read of it, with the hunks that fit there. Returns the files whose mark moved on.
pub fn mark_hunks(workspace: &mut Workspace, shown: &[FileHunks]) -> Result<Vec<RepoPath>> {
    if shown.is_empty() {
        return Ok(Vec::new());
    }
    workspace.require_person("change marks")?;
    let state = workspace.current()?;
    if state.worktree.is_some() {
        state.capture(&[])?;
    }
    let (mut reading, mut files) = (Reading::new(&state)?, BTreeSet::new());
    for hunks in shown {
        if reading.add(hunks)? {
            files.insert(hunks.file.path.clone());
        }
    }
    let marks = marks_of(&state, &reading.changed)?;
    record(workspace, "mark", &marks, &[])?;
    Ok(Vec::from_iter(files))
}

/// Forgets that the hunks at these lines were read. Returns their files.
pub fn unmark_lines(workspace: &mut Workspace, places: &[FileLines]) -> Result<Vec<RepoPath>> {
    if places.is_empty() {
        return Ok(Vec::new());
    }
    workspace.require_person("change marks")?;
    let state = workspace.current()?;
    let (files, mut reading) = (analysis::files_to_review(&state)?.files, Reading::new(&state)?);
    for place in places {
        let lacking =
            || place.lacks("marked hunk", "`git crit status` says which files have marks".into());
        let file = files.iter().find(|file| file.path == place.path).ok_or_else(lacking)?;
        if !reading.take_back(file, &place.range_in(&analysis::diff_of(workspace, file)?)?)? {
            return Err(lacking());
        }
    }
    let (mut changed, mut emptied) = (reading.changed, Vec::new());
    let paths = Vec::from_iter(changed.keys().cloned());
    let starts = [state.base()?.point.tree, analysis::review_point_tree(&state)?.tree];
    for path in &paths {
        if starts
            .iter()
            .any(|tree| state.repo.file_at(*tree, path).ok() == changed.get(path).copied())
        {
            changed.remove(path);
            emptied.push(path.clone());
        }
    }
    let marks = marks_of(&state, &changed)?;
    record(workspace, "unmark", &marks, &emptied)?;
    Ok(paths)
}

fn marks_of(state: &BranchState, read: &BTreeMap<RepoPath, Option<Entry>>) -> Result<Vec<Mark>> {
    let now = state.repo.files_at(state.scan()?.tree, read.keys())?;
    read.iter().zip(now).map(|((path, read), now)| new_mark(state, path, *read, now)).collect()
}

fn record(
    workspace: &mut Workspace,
    reason: &str,
    marks: &[Mark],
    emptied: &[RepoPath],
) -> Result<()> {
    let state = workspace.current()?;
    let (base, earlier) = (state.base()?.clone(), analysis::rebased_marks(&state)?);
    let update = MarkUpdate::new(marks, &earlier, emptied.iter().filter_map(|it| earlier.get(it)));
    transact(workspace, reason, |transaction| {
        update.keep_contents(transaction);
        let at = transaction.now;
        transaction.update_progress(|progress| {
            update.apply(progress, at);
            update.hold_base(progress, &base);
        })
    })
}
