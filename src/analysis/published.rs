//! Which of a thread's text a remote already has. Nothing else may be quoted to another machine.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::locate::LocatedThread;
use crate::error::Result;
use crate::git::{self, Repo};
use crate::model::{Entry, Oid, RepoPath, Thread};
use crate::text::search::{Found, LineIndex};
use crate::workspace::Workspace;

/// Nothing of an ignored file, or of one under a filter, counts as published.
#[derive(Clone, Copy, Default)]
pub struct Published {
    /// A commit on a remote has the commented lines in this file, or the thread is not on lines.
    pub lines: bool,
    /// Remotes have its whole file, as it was at the comment and at the report.
    pub file: bool,
}

/// One answer for each thread.
pub fn published(workspace: &Workspace, threads: &[LocatedThread]) -> Result<Vec<Published>> {
    let paths = Vec::from_iter(HashSet::from_iter(threads.iter().flat_map(paths_of)));
    let mut private = ignored_among(workspace, paths.iter().copied())?;
    let filters = git::attribute_flags(&workspace.repo, "filter", &paths)?;
    let filtered = paths.iter().zip(filters).filter(|(_, filter)| *filter == Some(true));
    private.extend(filtered.map(|(path, _)| *path));

    let mut answers = vec![Published::default(); threads.len()];
    let mut by_paths: HashMap<Vec<&RepoPath>, Vec<(&Thread, &mut Published)>> = HashMap::default();
    for (located, answer) in threads.iter().zip(&mut answers) {
        answer.lines = located.thread.opening().anchor.is_none();
        if !paths_of(located).any(|path| private.contains(path)) {
            by_paths
                .entry(paths_of(located).collect())
                .or_default()
                .push((&located.thread, answer));
        }
    }
    let contents = git::contents_on_remotes(&workspace.repo, &paths, earliest_base(threads))?;
    Vec::from_iter(by_paths).into_par_iter().try_for_each(|(mut paths, threads)| {
        paths.dedup();
        let blobs = paths.iter().filter_map(|path| contents.get(*path)).flatten().copied();
        look_for(&workspace.repo, &Vec::from_iter(blobs), threads)
    })?;
    Ok(answers)
}

/// Those of these paths that git ignores. As in git, no rule applies to a tracked file.
pub fn ignored_among<'p>(
    workspace: &Workspace,
    paths: impl IntoIterator<Item = &'p RepoPath>,
) -> Result<HashSet<&'p RepoPath>> {
    let state = workspace.current()?;
    let Some(worktree) = state.worktree_repo() else { return Ok(HashSet::default()) };
    let mut paths = Vec::from_iter(HashSet::from_iter(paths));
    git::with_ignore_rules(worktree, |is_ignored| paths.retain(|path| is_ignored(path, false)))?;
    if paths.is_empty() {
        return Ok(HashSet::default());
    }
    let tracked = workspace.repo.files_at(state.scan()?.staged, paths.iter().copied())?;
    let untracked = paths.into_iter().zip(tracked).filter(|(_, entry)| entry.is_none());
    Ok(untracked.map(|(path, _)| path).collect())
}

/// Each name that its file has had.
fn paths_of(
    LocatedThread { thread, location, .. }: &LocatedThread,
) -> impl Iterator<Item = &RepoPath> {
    [&thread.opening().old_path, &thread.opening().path, &location.path].into_iter().flatten()
}

/// Older history is not searched, unless a thread is pinned to a version that may be older.
fn earliest_base(threads: &[LocatedThread]) -> Option<Oid> {
    if threads.iter().any(|located| located.thread.opening().pinned.is_some()) {
        return None;
    }
    let first = threads.iter().min_by_key(|located| located.thread.label)?;
    first.thread.opening().before.base?.commit
}

/// Reads no more of a file's published versions than it takes to find each thread's lines.
fn look_for(repo: &Repo, blobs: &[Oid], mut threads: Vec<(&Thread, &mut Published)>) -> Result<()> {
    let on_remote = HashSet::from_iter(blobs.iter().copied());
    threads.retain_mut(|(thread, answer)| {
        let opening = thread.opening();
        let before = opening.before.file.map(|version| version.blob);
        let after = thread.after().and_then(|after| after.capture.file).map(|version| version.blob);
        let mut seen = [opening.counted_in, before, after].into_iter().flatten();
        answer.file = before.is_some() && seen.all(|blob| on_remote.contains(&blob));
        answer.lines |= opening.counted_in.or(before).is_some_and(|blob| on_remote.contains(&blob));
        !answer.lines
    });
    // A partial clone is not made to fetch for this.
    for &blob in blobs.iter().filter(|blob| repo.has_object(**blob)) {
        if threads.is_empty() {
            break;
        }
        let Some(text) = repo.text_of(Entry::file(blob))? else { continue };
        let index = LineIndex::new(&text);
        threads.retain_mut(|(thread, answer)| {
            let anchor = thread.opening().anchor.as_ref();
            answer.lines = anchor.is_some_and(|it| index.find_lines(&it.text.0) != Found::Nowhere);
            !answer.lines
        });
    }
    Ok(())
}
