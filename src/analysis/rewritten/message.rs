//! What became of the commit message that a thread is on. A commit that is gone has none.

use std::sync::Arc;

use super::follow::commit_now;
use crate::error::Result;
use crate::git::{Kind, Repo};
use crate::model::{After, CommitAnchor, Entry, RepoPath, Thread};
use crate::text::lines::Text;
use crate::text::patch::{FileDiff, FileSide};
use crate::workspace::BranchState;

/// What a patch calls the message, as git does while it is edited.
const MESSAGE_FILE: &str = "COMMIT_EDITMSG";

/// Whether the message now differs from the one that was kept.
pub fn is_reworded_since(
    state: &BranchState,
    thread: &Thread,
    kept: Option<&CommitAnchor>,
) -> Result<bool> {
    let now = commit_now(state, thread)?;
    Ok(now.as_ref().map(|it| &it.message) != kept.map(|it| &it.message))
}

/// The same, since the comment or since it was sent back.
pub fn is_reworded_in_attempt(state: &BranchState, thread: &Thread) -> Result<bool> {
    let start = thread.sent_back().map_or(&thread.opening().commit, |(_, start)| &start.commit);
    is_reworded_since(state, thread, start.as_ref())
}

/// From the comment to the report, or to now if there is none.
pub fn message_diff(state: &BranchState, thread: &Thread) -> Result<FileDiff> {
    let after = match thread.after() {
        Some(After { commit, .. }) => commit.as_ref().map(|it| it.message.clone()),
        None => commit_now(state, thread)?.map(|it| it.message),
    };
    let before = thread.opening().commit.as_ref().map(|it| it.message.clone());
    Ok(FileDiff::new(as_file(state.repo, before)?, as_file(state.repo, after)?))
}

fn as_file(repo: &Repo, message: Option<String>) -> Result<Option<FileSide>> {
    let Some(message) = message else { return Ok(None) };
    Ok(Some(FileSide {
        path: RepoPath::new(MESSAGE_FILE),
        entry: Entry::file(repo.hash_of(Kind::Blob, message.as_bytes())?),
        text: Some(Arc::new(Text::new(message))),
    }))
}
