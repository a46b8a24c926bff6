//! Threads on one commit of the change.

use std::borrow::Cow;

use super::new_thread::{CountedIn, NewThread};
use super::selection::{Selection, lines_of};
use crate::analysis;
use crate::error::{Code, Result};
use crate::git;
use crate::model::{Commit, Side};
use crate::text::anchor;
use crate::text::search::LineIndex;
use crate::workspace::{BranchState, Workspace};

/// The same thread on this commit: on its lines if it has a path, and else on its message.
pub fn on_commit(workspace: &Workspace, commit: &Commit, new: NewThread) -> Result<NewThread> {
    let mut counted = new.counted.clone();
    if new.path.as_ref().is_some_and(|path| !path.is_root()) {
        counted = counted_in_commit(workspace, commit, counted == CountedIn::Old)?;
    }
    Ok(NewThread { commit: Some(commit.id), counted, ..new })
}

/// The commit's version, or with `is_old` the one that it started from.
pub fn counted_in_commit(
    workspace: &Workspace,
    commit: &Commit,
    is_old: bool,
) -> Result<CountedIn> {
    let side = if is_old { Side::Old } else { Side::New };
    Ok(CountedIn::side_of(&analysis::sides_of_commit(&workspace.repo, commit)?, side))
}

/// A thread on a commit's lines goes on the working tree's if it still has them, since that is
/// where a fix is made. Otherwise it stays pinned to the commit.
pub fn moved_to_worktree<'n>(
    state: &BranchState,
    new: &'n NewThread,
) -> Result<Cow<'n, NewThread>> {
    let (Some(commit), Some(path), CountedIn::Pinned(pinned, side)) =
        (new.commit, &new.path, &new.counted)
    else {
        return Ok(Cow::Borrowed(new));
    };
    let Some(then) = git::checked_out_file(state.repo, pinned.tree, path)? else {
        let version = if *side == Side::Old { "the parent of commit" } else { "commit" };
        let message = format!("{path} is not in {version} {}", commit.short());
        let hint = format!(
            "`git show --stat {}` lists its files, and --old is for the lines that it removes",
            commit.short()
        );
        return Err(Code::BadPath.error(message, hint));
    };
    let mut path_now = path.clone();
    if state.file_now(path)?.is_none() {
        let renames = git::renames_between(state.repo, pinned.tree, state.scan()?.tree)?;
        path_now = renames.get(path).unwrap_or(path).clone();
    }
    let (Some(now), Side::New) = (state.file_now(&path_now)?, side) else {
        return Ok(Cow::Borrowed(new));
    };
    let mut selection = Selection::default();
    if !new.selection.is_whole() {
        let text = lines_of(path, &then)?;
        let selected =
            anchor::select(&LineIndex::new(text), new.selection.find(path, text, then.mode)?);
        let found = now.lines().and_then(|now| anchor::locate_once(&selected, text, now));
        let Some(lines) = found else { return Ok(Cow::Borrowed(new)) };
        selection = Selection::lines(lines.start + 1, lines.end);
    }
    let (path, counted) = (Some(path_now), CountedIn::Worktree);
    Ok(Cow::Owned(NewThread { path, selection, counted, ..new.clone() }))
}
