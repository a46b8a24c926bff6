//! Where each thread's file is now, through renames.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::error::Result;
use crate::git;
use crate::model::{Entry, Oid, RepoPath, Thread};
use crate::workspace::BranchState;

/// Where each thread's file is now: where it was, unless it has been renamed.
pub fn paths_now(state: &BranchState, threads: &[&Thread]) -> Result<Vec<Option<RepoPath>>> {
    // Threads on the same content of the same file share one answer, from the earliest snapshot.
    let mut answers: HashMap<(RepoPath, Oid), Option<RepoPath>> = HashMap::default();
    let mut path_now = |thread: &Thread| {
        let Some(written_on) = &thread.opening().path else { return Ok(None) };
        for path in [written_on].into_iter().chain(thread.latest_path()) {
            if state.file_now(path).unwrap_or(None).is_some() {
                return Ok(Some(path.clone()));
            }
        }
        let after = thread.after().map(|after| &after.capture).zip(thread.latest_path());
        for (capture, path) in after.into_iter().chain([(&thread.opening().before, written_on)]) {
            let Some(key) = capture.file.map(|file| (path.clone(), file.blob)) else { continue };
            if !answers.contains_key(&key)
                && let snapshot = state.workspace.snapshot_of(capture)?
                && let Some(then) = snapshot.or(state.base_point()?.map(|base| base.tree))
            {
                for (from, entry, to) in missing_files(state, then, thread.opened_on())? {
                    if from == *path {
                        answers.insert(key.clone(), to.clone());
                    }
                    answers.entry((from, entry.id)).or_insert(to);
                }
            }
            if let Some(moved) = answers.entry(key).or_default() {
                return Ok(Some(moved.clone()));
            }
        }
        Ok(Some(written_on.clone()))
    };
    threads.iter().map(|thread| path_now(thread)).collect()
}

/// The files of a snapshot that are no longer there, and where each went.
fn missing_files(
    state: &BranchState,
    then: Oid,
    head: Option<Oid>,
) -> Result<Vec<(RepoPath, Entry, Option<RepoPath>)>> {
    let now = state.scan()?;
    let renames = git::renames_between(state.repo, then, now.tree)?;
    let mut missing = Vec::new();
    for delta in state.repo.diff_trees(then, now.tree)? {
        let (Some(entry), None) = (delta.old, delta.new) else { continue };
        let mut to = renames.get(&delta.path).cloned();
        if to.is_none() {
            // A file that was rewritten after `git mv` is still recognisable in the index.
            to = git::renames_between(state.repo, then, now.staged)?.get(&delta.path).cloned();
        }
        missing.push((delta.path, entry, to));
    }
    // And one that was rewritten after a committed rename is recognisable in that commit.
    let lost: Vec<&RepoPath> =
        missing.iter().filter(|(.., to)| to.is_none()).map(|(path, ..)| path).collect();
    if let Some(tip) = state.head.filter(|tip| Some(*tip) != head && !lost.is_empty()) {
        let mut committed: HashMap<RepoPath, RepoPath> = HashMap::default();
        for commit in git::commits_deleting(state.repo, &lost, head, tip)? {
            let parent = git::tree_of(state.repo, git::parents_of(state.repo, commit)?.pop())?;
            let tree = git::tree_of(state.repo, Some(commit))?;
            committed.extend(Arc::unwrap_or_clone(git::renames_between(state.repo, parent, tree)?));
        }
        for (path, _, to) in missing.iter_mut().filter(|(.., to)| to.is_none()) {
            let Some(renamed) = committed.remove(path) else { continue };
            *to = state.repo.file_at(now.tree, &renamed)?.map(|_| renamed);
        }
    }
    Ok(missing)
}

/// Does `work` on each thread and the path that its file has now, in parallel. If any thread needs
/// the working tree walked, that happens first, once.
pub fn map_threads<T: Send>(
    state: &BranchState,
    threads: &[&Thread],
    work: impl Fn(&Thread, Option<&RepoPath>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let paths = paths_now(state, threads)?;
    if paths.contains(&None) {
        state.scan()?;
    }
    threads.par_iter().zip(&paths).map(|(thread, path)| work(thread, path.as_ref())).collect()
}
