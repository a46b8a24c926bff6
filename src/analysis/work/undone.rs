//! Whether a later version of a file lacks some of a thread's work.

use super::stored::lines_of;
use crate::error::Result;
use crate::git;
use crate::git::FileContent;
use crate::model::{FileWork, RepoPath, Thread, Version};
use crate::text::diff::collide;
use crate::text::region::touching;
use crate::workspace::{BranchState, Workspace};

/// For each of the work's hunks, and last for its change without lines if it has one, whether the
/// file that `read` gives is there as it was before the work.
pub fn undone_hunks(
    workspace: &Workspace,
    work: &FileWork,
    read: impl Fn(&RepoPath) -> Result<Option<FileContent>>,
) -> Result<Vec<bool>> {
    let (mut file, mut is_at_old_path) = (read(&work.path)?, work.renamed_from.is_none());
    if let (None, Some(old_path)) = (&file, &work.renamed_from) {
        (file, is_at_old_path) = (read(old_path)?, true);
    }
    let (Some(file), Some(old)) = (&file, work.old) else {
        // A new file is undone by being gone, and a file that has gone since is another matter.
        return Ok(vec![file.is_none() && work.old.is_none(); work.reasons().count()]);
    };
    let mut undone = vec![false; work.hunks.len()];
    if let (Some(text), false) = (file.lines(), undone.is_empty()) {
        let since = workspace.text_diff(lines_of(workspace, work.old)?, text.clone())?;
        for (is_undone, hunk) in undone.iter_mut().zip(&work.hunks) {
            let near = &since.hunks[touching(&since.hunks, &hunk.old)];
            *is_undone = !near.iter().any(|edit| collide(&edit.old, &hunk.old));
        }
    }
    if work.whole.is_some() {
        let is_of_content =
            file.lines().is_none() && work.new.map(|new| new.blob) != Some(old.blob);
        let has_old_content = !is_of_content || file.has_content_of(&workspace.kept_file(old)?);
        undone.push(is_at_old_path && file.mode == old.mode && has_old_content);
    }
    Ok(undone)
}

/// [`undone_hunks`] in the working tree. A new file that has only moved since is not undone, and
/// nor is what the person rejected.
pub fn undone_now(state: &BranchState, thread: &Thread, work: &FileWork) -> Result<Vec<bool>> {
    let undone = undone_hunks(state.workspace, work, |path| state.file_now(path))?;
    if let (Some(after), None) = (thread.after(), work.old)
        && undone.contains(&true)
        && let Some(snapshot) = state.workspace.snapshot_of(&after.capture)?
        && git::renames_between(state.repo, snapshot, state.scan()?.tree)?.contains_key(&work.path)
    {
        return Ok(vec![false; undone.len()]);
    }
    if !undone.contains(&true) {
        return Ok(undone);
    }
    let parts = undone.into_iter().zip(rejected_parts(state, work)?);
    Ok(parts.map(|(is_undone, is_rejected)| is_undone && !is_rejected).collect())
}

/// For each part of some work, whether it was the person who took it out, by rejecting it.
pub fn rejected_parts(state: &BranchState, work: &FileWork) -> Result<Vec<bool>> {
    let (workspace, mut parts) = (state.workspace, vec![false; work.reasons().count()]);
    let notes = workspace.current()?.work_threads()?.rejections;
    for rejected in notes.iter().filter_map(Thread::rejection).filter(|it| it.path == work.path) {
        let undone_in = |version: Option<Version>| {
            undone_hunks(workspace, work, |_| version.map(|it| workspace.kept_file(it)).transpose())
        };
        let (before, after) = (undone_in(rejected.with)?, undone_in(rejected.without)?);
        for (at, is_rejected) in parts.iter_mut().enumerate() {
            *is_rejected |= after[at] && !before[at];
        }
    }
    Ok(parts)
}
