//! Takes comments to the document that they are about, without its round being named.

use std::borrow::Cow;

use super::new_thread::{CountedIn, NewThread};
use crate::analysis::{self, Sides};
use crate::error::Result;
use crate::git::{self, Kind, TreeEdit};
use crate::model::{Entry, Oid, Pinned, RepoPath, Round, Rounds, Side};
use crate::workspace::Workspace;

/// The document that a look at these paths means. With none, it is the one under review, if there
/// is no change to the code to look at.
pub fn document_meant(workspace: &Workspace, paths: &[RepoPath]) -> Result<Option<Round>> {
    let state = workspace.current()?;
    match (paths, state.rounds()?.current_document()) {
        ([path], _) => analysis::document_at(workspace, path),
        ([], Some(round)) if analysis::whole_change(workspace)?.files.is_empty() => {
            Ok(Some(round.clone()))
        }
        _ => Ok(None),
    }
}

/// The same threads, with those that are about a document pinned to it.
pub fn on_documents<'n>(
    workspace: &Workspace,
    rounds: &Rounds,
    threads: &'n [NewThread],
) -> Result<Cow<'n, [NewThread]>> {
    if !rounds.rounds.iter().any(Round::is_document) {
        return Ok(Cow::Borrowed(threads));
    }
    let mut threads = threads.to_vec();
    for new in threads.iter_mut().filter(|new| new.commit.is_none()) {
        let path = new.path.as_ref().filter(|path| !path.is_root());
        let round = match (new.round, path, &new.counted) {
            (Some(id), None, _) => rounds.by_id(id).cloned(),
            (None, None, _) => match rounds.current_document() {
                Some(round) if round.verdict().is_none() => Some(round.clone()),
                _ => document_meant(workspace, &[])?,
            },
            (None, Some(path), counted) if is_unbound(counted) => {
                analysis::document_at(workspace, path)?
            }
            _ => None,
        };
        let Some((round, name)) = round.as_ref().and_then(|it| Some((it, it.document()?))) else {
            continue;
        };
        if path.is_none() {
            new.check_needs_no_lines(false).map_err(|error| new.blame(error))?;
        }
        new.path = Some(name.clone());
        let id = Some(round.id);
        new.counted = match &new.counted {
            &CountedIn::Pinned(pinned, side) => {
                CountedIn::Pinned(Pinned { round: id, ..pinned }, side)
            }
            CountedIn::Seen(text) => {
                let tree = tree_with(workspace, name, text.bytes().to_vec())?;
                CountedIn::Pinned(Pinned { tree, round: id }, Side::New)
            }
            CountedIn::Old => CountedIn::side_of(&Sides::from(round), Side::Old),
            _ => CountedIn::side_of(&Sides::from(round), Side::New),
        };
    }
    Ok(Cow::Owned(threads))
}

/// Whether it names neither a round nor a version that git has.
fn is_unbound(counted: &CountedIn) -> bool {
    matches!(
        counted,
        CountedIn::Worktree
            | CountedIn::Seen(_)
            | CountedIn::Old
            | CountedIn::Pinned(Pinned { round: None, .. }, Side::Old)
    )
}

/// A tree in memory, with this one file.
pub fn tree_with(workspace: &Workspace, path: &RepoPath, text: Vec<u8>) -> Result<Oid> {
    let (repo, mut edit) = (&workspace.repo, TreeEdit::default());
    let text = Entry::file(repo.in_memory(Kind::Blob, text)?);
    edit.set(path, Some(git::stored_entry(repo, path, text)?));
    repo.edit_tree(repo.empty_tree(), &edit)
}
