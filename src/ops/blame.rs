//! The commit that a displayed line came from.

use super::drafts::DisplayedLines;
use crate::error::Result;
use crate::git;
use crate::model::{Blame, Side};
use crate::text::diff;
use crate::workspace::Workspace;

/// For the first of these lines. None if no commit has it. It is looked for in HEAD and in the
/// base, by its place in the text that was shown, so later edits on disk do not matter.
pub fn blame(workspace: &Workspace, shown: &DisplayedLines) -> Result<Option<Blame>> {
    let repo = &workspace.repo;
    let mut commits = [workspace.current()?.head, workspace.base()?.point.commit];
    if shown.side == Side::Old {
        commits.reverse();
    }
    for commit in commits.into_iter().flatten() {
        let tree = git::tree_of(repo, Some(commit))?;
        for path in [&shown.path].into_iter().chain(&shown.old_path) {
            let text = git::tree_file(repo, tree, path)?.and_then(|file| file.text);
            let hunks = text.map(|text| diff::content_hunks(&text, &shown.text));
            if let Some(line) =
                hunks.and_then(|hunks| diff::paired_old_line(&hunks, shown.lines.start))
            {
                return git::blame_line(repo, commit, path, line + 1).map(Some);
            }
        }
    }
    Ok(None)
}
