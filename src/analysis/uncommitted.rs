//! Whether a commit lacks any of a resolved thread's fix that the branch's files have.

use super::change::between_snapshots;
use super::compare::ChangedFile;
use super::fixes::has_fix_in_region;
use super::region::{lacks_fix, should_have_fix, version_in, version_now};
use super::renames::paths_now;
use super::work::{lines_of, undone_hunks, works_of};
use crate::error::Result;
use crate::git::FileContent;
use crate::model::{Acceptance, Action, FileWork, Intent, Oid, RepoPath, Thread};
use crate::text::diff::{Hunk, collide, paired_new_line};
use crate::text::region::touching;
use crate::workspace::BranchState;
use rayon::prelude::*;

/// The part of the test for an uncommitted fix that needs no file.
pub fn may_be_uncommitted(state: &BranchState, thread: &Thread) -> bool {
    thread.is_resolved_with_a_fix()
        && thread.opening().intent != Intent::Note
        && should_have_fix(state, thread)
        && !thread.accepts(Acceptance::UncommittedFix)
}

/// For each thread, the files in which this tree lacks some of its fix.
pub fn uncommitted_fixes(
    state: &BranchState,
    threads: &[&Thread],
    tree: Oid,
) -> Result<Vec<Vec<RepoPath>>> {
    let (paths, works) = (paths_now(state, threads)?, works_of(state, threads)?);
    if paths.contains(&None) {
        state.scan()?;
    }
    let files_of = |at: usize| {
        let (thread, mut files) = (threads[at], Vec::new());
        if has_fix_in_region(thread) {
            files = uncommitted_region(state, thread, paths[at].as_ref(), tree)?;
        }
        let attempt = works[at].attempt.iter().flatten();
        for work in works[at].files.iter().chain(attempt) {
            if !files.contains(&work.path) && lacks_work(state, work, tree)? {
                files.push(work.path.clone());
            }
        }
        for work in earlier_work(thread) {
            if !files.contains(&work.path) && has_what_was_taken_back(state, thread, work, tree)? {
                files.push(work.path.clone());
            }
        }
        // An LFS pointer never has the lines of a fix, though it is all that a commit can have.
        let mut lacking = Vec::new();
        for path in files {
            let committed = state.repo.file_at(tree, &path)?;
            if committed.is_none() || committed != state.repo.file_at(state.scan()?.tree, &path)? {
                lacking.push(path);
            }
        }
        Ok(lacking)
    };
    (0..threads.len()).into_par_iter().map(files_of).collect()
}

/// The work of the reports before the last.
pub fn earlier_work(thread: &Thread) -> impl Iterator<Item = &FileWork> {
    let works = thread.events().iter().rev().filter_map(|event| match &event.action {
        Action::Status(change) => change.after.as_ref()?.work.as_ref(),
        _ => None,
    });
    works.skip(1).flat_map(|work| &work.files)
}

fn has_what_was_taken_back(
    state: &BranchState,
    thread: &Thread,
    earlier: &FileWork,
    tree: Oid,
) -> Result<bool> {
    let workspace = state.workspace;
    let reported = thread.after().map(|after| workspace.snapshot_of(&after.capture));
    let Some(reported) = reported.transpose()?.flatten() else { return Ok(false) };
    let undone_in = |tree| undone_hunks(workspace, earlier, |path| workspace.file_in(tree, path));
    let (reported, committed) = (undone_in(reported)?, undone_in(tree)?);
    let now = undone_hunks(workspace, earlier, |path| state.file_now(path))?;
    Ok((0..now.len()).any(|at| reported[at] && now[at] && !committed[at]))
}

fn lacks_work(state: &BranchState, work: &FileWork, tree: Oid) -> Result<bool> {
    let workspace = state.workspace;
    let in_tree = |path: &RepoPath| workspace.file_in(tree, path);
    let (committed, now) = (in_tree(&work.path)?, state.file_now(&work.path)?);
    let undone = undone_hunks(workspace, work, in_tree)?;
    let undone_now = undone_hunks(workspace, work, |path| state.file_now(path))?;
    if undone.into_iter().zip(undone_now).any(|(there, here)| there && !here) {
        return Ok(true);
    }
    let (committed, now, reported) = match (committed, now, work.new) {
        (Some(committed), Some(now), Some(reported)) => (committed, now, reported),
        (committed, now, reported) => {
            return Ok(committed.is_some() && now.is_none() && reported.is_none());
        }
    };
    let (Some(there), Some(here)) = (committed.lines(), now.lines()) else {
        let is_reported =
            |file: &FileContent| Ok(file.has_content_of(&workspace.kept_file(reported)?));
        return Ok(is_reported(&now)? && !is_reported(&committed)?);
    };
    // The commit has neither the old lines nor the reported ones, if it has an earlier attempt.
    let since =
        |text: &_| workspace.text_diff(lines_of(workspace, Some(reported))?, Clone::clone(text));
    let (there, here) = (since(there)?, since(here)?);
    Ok(work.hunks.iter().any(|hunk| {
        let is_edited = |edits: &[Hunk]| {
            edits[touching(edits, &hunk.new)].iter().any(|edit| collide(&edit.old, &hunk.new))
        };
        let is_lacking = |line| {
            paired_new_line(&there.hunks, line).is_none()
                && paired_new_line(&here.hunks, line).is_some()
        };
        hunk.new.clone().any(is_lacking) || (is_edited(&there.hunks) && !is_edited(&here.hunks))
    }))
}

fn uncommitted_region(
    state: &BranchState,
    thread: &Thread,
    path_now: Option<&RepoPath>,
    tree: Oid,
) -> Result<Vec<RepoPath>> {
    let Some(path) = path_now else {
        let fix = between_snapshots(state, thread)?.map(|(all, _)| all.files).unwrap_or_default();
        let entries_in = |tree| state.repo.files_at(tree, fix.iter().map(ChangedFile::old_path));
        let as_before: Vec<_> = fix.iter().map(|file| file.old).collect();
        if entries_in(tree)? != as_before || entries_in(state.scan()?.tree)? == as_before {
            return Ok(Vec::new());
        }
        return Ok(fix.into_iter().map(|file| file.path).collect());
    };
    // Upstream's edits are no fix, in the commit any more than in the working tree.
    let mut committed = version_in(state, thread, tree, Some(path))?;
    committed.base = state.base_point()?;
    let is_uncommitted = lacks_fix(state, thread, committed)?
        && !lacks_fix(state, thread, version_now(state, path)?)?;
    Ok(if is_uncommitted { vec![path.clone()] } else { Vec::new() })
}
