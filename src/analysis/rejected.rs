//! Where rejected hunks still are, or are again.

use std::sync::Arc;

use super::read_hunks::{lines_of, stored};
use crate::error::Result;
use crate::git::FileContent;
use crate::model::{Acceptance, Entry, Oid, Rejected, RepoPath, Thread, Version};
use crate::text::returned::hunks_back_in;
use crate::text::{Text, rewrite};
use crate::workspace::{BranchState, Workspace};

/// What the thread rejects, unless the person has accepted its return.
pub fn standing_rejection(thread: &Thread) -> Option<&Rejected> {
    let rejected = thread.rejection()?;
    (!thread.accepts(Acceptance::Regression)).then_some(rejected)
}

/// The file, if what the thread rejects is in it: in this tree, or with None on disk. `path_now` is
/// where the thread is.
pub fn file_with_rejected(
    state: &BranchState,
    thread: &Thread,
    path_now: Option<&RepoPath>,
    tree: Option<Oid>,
) -> Result<Option<RepoPath>> {
    let (workspace, Some(rejected)) = (state.workspace, standing_rejection(thread)) else {
        return Ok(None);
    };
    let is_in = |tree: Option<Oid>, path: &RepoPath| {
        let file = tree.map_or_else(|| state.file_now(path), |it| workspace.file_in(it, path))?;
        has_rejected(workspace, rejected, file.as_ref())
    };
    // Once the base has it, it is no longer this change's doing.
    let base = state.base_point()?.filter(|base| Some(*base) != thread.opening().before.base);
    for path in path_now.into_iter().chain([&rejected.path]) {
        if is_in(tree, path)? && !base.map_or(Ok(false), |base| is_in(Some(base.tree), path))? {
            return Ok(Some(path.clone()));
        } else if rejected.with.is_none() {
            // A file that was renamed since has not been deleted again.
            break;
        }
    }
    Ok(None)
}

pub fn has_rejected(
    workspace: &Workspace,
    rejected: &Rejected,
    file: Option<&FileContent>,
) -> Result<bool> {
    let (Some(file), Some(_)) = (file, rejected.with) else {
        return Ok(file.is_none() && rejected.with.is_none());
    };
    let (Some([without, with]), Some(text)) = (rejected_texts(workspace, rejected)?, file.lines())
    else {
        return Ok(false);
    };
    Ok(!hunks_back_in(&without, &with, text).is_empty())
}

/// The file without the hunks and with them. None if a repair has given up on either.
pub fn rejected_texts(
    workspace: &Workspace,
    rejected: &Rejected,
) -> Result<Option<[Arc<Text>; 2]>> {
    let text = |version: Option<Version>| match version {
        Some(version) => workspace.kept_file(version).map(|file| file.text),
        None => Ok(Some(Arc::default())),
    };
    Ok(text(rejected.without)?.zip(text(rejected.with)?).map(Into::into))
}

/// A version that was read earlier, less the hunks that have just been rejected. Their going is
/// then no news to the person who took them out.
pub fn without_rejected(
    state: &BranchState,
    rejected: &Rejected,
    read: Option<Entry>,
) -> Result<Option<Entry>> {
    let (repo, path) = (state.repo, &rejected.path);
    let now = repo.file_at(state.scan()?.tree, path)?;
    let (Some([without, with]), Some(text)) =
        (rejected_texts(state.workspace, rejected)?, lines_of(repo, path, read)?)
    else {
        return Ok(read);
    };
    let hunks = hunks_back_in(&without, &with, &text);
    let undo = |hunk| rewrite::undo(&without, &with, std::slice::from_ref(hunk), &text);
    let left = rewrite::apply(&text, hunks.iter().filter_map(undo).flatten().collect());
    match read {
        None => Ok(if rejected.with.is_none() { now } else { None }),
        Some(_) if left == *text => Ok(read),
        Some(_) if left.is_empty() && rejected.without.is_none() => Ok(None),
        Some(read) => stored(repo, path, &left, read).map(Some),
    }
}
