//! The documents under review: which one a name means, and what is new in each.

use super::compare::{ChangedFile, compare_trees};
use crate::error::{Code, Result};
use crate::model::{Oid, RepoPath, Round, SourceName, Thread};
use crate::workspace::{BranchState, Workspace};

/// The document that this path means. A file of the working tree comes first, unless it is that
/// very document and is still to be approved.
pub fn document_at(workspace: &Workspace, path: &RepoPath) -> Result<Option<Round>> {
    let state = workspace.current()?;
    let named = state.rounds()?.rounds.iter().filter(|round| round.document() == Some(path));
    let unfinished = Vec::from_iter(named.clone().filter(|round| !round.is_approved()));
    let Some(round) = unfinished.last().copied().or(named.clone().next_back()) else {
        return Ok(None);
    };
    if let Some(file) = state.file_now(path)? {
        let requested = round.new.map(|tree| workspace.version_at(tree, path)).transpose()?;
        let is_same_text = requested.flatten() == workspace.version_of(Some(&file))?;
        let is_same_file = matches!(&round.source,
            SourceName::Document { file: Some(file), .. } if *file == path.to_text());
        if round.is_approved() || !(is_same_file || is_same_text) {
            return Ok(None);
        }
    }
    if let [first, .., last] = unfinished[..] {
        let message = format!("rounds {} and {} both have a {path}", first.number, last.number);
        return Err(Code::BadPath.error(message, "say which with `--round N`"));
    }
    Ok(Some(round.clone()))
}

/// The round's new side as the person last read it: at their latest submit, or else their first
/// comment on it.
pub fn reviewed_version(workspace: &Workspace, round: &Round) -> Result<Option<Oid>> {
    if round.reviewed.is_some() {
        return Ok(round.reviewed);
    }
    let is_persons = |it: &Thread| it.followed_round() == Some(round.id) && !it.author().is_agent();
    Ok(workspace.threads(is_persons)?.first().and_then(|it| it.opening().before.snapshot))
}

/// The rounds on documents and other files that lie outside the change, each with its new side.
pub fn loose_sources<'s>(state: &'s BranchState) -> Result<Vec<(&'s Round, Oid)>> {
    let is_loose = |round: &&Round| {
        round.is_document() || (round.is_apart && matches!(round.source, SourceName::Files(_)))
    };
    let loose = state.rounds()?.rounds.iter().filter(is_loose);
    Ok(loose.filter_map(|round| Some((round, round.new?))).collect())
}

/// What has changed in those since the person read them.
pub fn unread_revisions(state: &BranchState) -> Result<Vec<ChangedFile>> {
    let mut files = Vec::new();
    for (round, new) in loose_sources(state)?.into_iter().rev() {
        if let Some(old) = reviewed_version(state.workspace, round)?.or(round.old)
            && !round.is_approved()
        {
            files.extend(compare_trees(state.repo, old, new, &[])?.files);
        }
    }
    Ok(files)
}
