//! Finds a thread's commit again after a rebase, an amend or an autosquash. Like a thread's lines,
//! it is found for certain or not at all.

use std::sync::Arc;

use rayon::prelude::*;

use super::autosquash::{final_message, named_by};
use crate::analysis::compare::{ChangedFile, stored_diff};
use crate::error::Result;
use crate::git::{self, Delta, Kind, Repo};
use crate::model::{Commit, CommitAnchor, Oid, Thread, subject_of};
use crate::workspace::BranchState;

const PATHS_KEPT: usize = 16;

// What each likeness between two commits is worth.
const SAME_PATCH: u8 = 8;
const SAME_AUTHORSHIP: u8 = 4;
const SAME_SUBJECT: u8 = 2;
const SHARED_FILE: u8 = 1;

/// A thread's commit as it is now.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FoundCommit {
    pub id: Oid,
    /// As it would be after an autosquash.
    pub message: String,
}

/// None if the thread is on no commit, or its commit is gone.
pub fn commit_now(state: &BranchState, thread: &Thread) -> Result<Option<FoundCommit>> {
    let (Some(anchor), Some(head)) = (thread.latest_commit(), state.head) else { return Ok(None) };
    let commits = commits_since_base_of(state, thread, head)?;
    let mut found = commits.iter().position(|commit| commit.id == anchor.id);
    if found.is_none() {
        found = successor(state.repo, anchor, &commits)?;
    }
    Ok(found.map(|at| FoundCommit {
        id: commits[at].id,
        message: final_message(&commits, at).to_owned(),
    }))
}

/// The same, to be kept with a report, so that later rewrites are followed from there.
pub fn anchor_now(state: &BranchState, thread: &Thread) -> Result<Option<CommitAnchor>> {
    let (Some(found), Some(head)) = (commit_now(state, thread)?, state.head) else {
        return Ok(None);
    };
    anchor_among(state.repo, found.id, &commits_since_base_of(state, thread, head)?)
}

/// For a new thread. Its commit may have been rewritten while the comment was typed.
pub fn anchor_commit(state: &BranchState, id: Oid) -> Result<Option<CommitAnchor>> {
    let tip = match state.head {
        Some(head) if git::is_ancestor(state.repo, id, head)? => head,
        _ => id,
    };
    anchor_among(
        state.repo,
        id,
        &git::commits_between(state.repo, state.base()?.point.commit, tip)?,
    )
}

/// The thread's own base, since today's may have moved past its commit.
fn commits_since_base_of(state: &BranchState, thread: &Thread, head: Oid) -> Result<Arc<[Commit]>> {
    let mut since = thread.opening().before.base.and_then(|base| base.commit);
    if since.is_some_and(|since| !state.repo.has_object(since)) {
        since = state.base_point()?.and_then(|base| base.commit);
    }
    git::commits_between(state.repo, since, head)
}

fn anchor_among(repo: &Repo, id: Oid, commits: &[Commit]) -> Result<Option<CommitAnchor>> {
    let Some(at) = commits.iter().position(|commit| commit.id == id) else { return Ok(None) };
    let deltas = deltas_of(repo, &commits[at])?;
    let anchor = CommitAnchor {
        id,
        authorship: commits[at].authorship.clone(),
        message: final_message(commits, at).to_owned(),
        paths: deltas.iter().take(PATHS_KEPT).map(|delta| delta.path.clone()).collect(),
        patch: patch_hash(repo, deltas)?,
        rival: 0,
    };
    let others = commits.par_iter().filter(|other| other.id != id);
    let rivals: Vec<u8> = others.map(|it| likeness(repo, &anchor, it)).collect::<Result<_>>()?;
    Ok(Some(CommitAnchor { rival: rivals.into_iter().max().unwrap_or(0), ..anchor }))
}

/// The one commit that is likest, if it is like enough. A script makes many commits in one second,
/// so their authorship alone does not do.
fn successor(repo: &Repo, anchor: &CommitAnchor, commits: &[Commit]) -> Result<Option<usize>> {
    // Comparing patches takes long, and is seldom needed for other people's commits.
    for has_authorship in [true, false] {
        let candidates = commits.par_iter().enumerate();
        let mut scores: Vec<(u8, usize)> = candidates
            .filter(|(_, commit)| (commit.authorship == anchor.authorship) == has_authorship)
            .map(|(at, commit)| Ok((likeness(repo, anchor, commit)?, at)))
            .collect::<Result<_>>()?;
        scores.retain(|(score, _)| *score > anchor.rival.max(SAME_AUTHORSHIP));
        scores.sort_unstable();
        match scores[..] {
            [] => {}
            [.., (second, _), (best, _)] if second == best => return Ok(None),
            [.., (_, at)] => return Ok(Some(at)),
        }
    }
    Ok(None)
}

fn likeness(repo: &Repo, anchor: &CommitAnchor, commit: &Commit) -> Result<u8> {
    let (subject, wanted) = (commit.subject(), subject_of(&anchor.message));
    if named_by(&subject).is_some() && subject != wanted {
        return Ok(0);
    }
    let deltas = deltas_of(repo, commit)?;
    let shares_file = deltas.iter().any(|delta| anchor.paths.contains(&delta.path))
        || (deltas.is_empty() && anchor.paths.is_empty());
    let has_patch =
        shares_file && anchor.patch.is_some() && patch_hash(repo, deltas)? == anchor.patch;
    Ok(u8::from(has_patch) * SAME_PATCH
        + u8::from(commit.authorship == anchor.authorship) * SAME_AUTHORSHIP
        + u8::from(subject == wanted) * SAME_SUBJECT
        + u8::from(shares_file) * SHARED_FILE)
}

fn deltas_of(repo: &Repo, commit: &Commit) -> Result<Vec<Delta>> {
    repo.diff_trees(git::tree_of(repo, commit.parents.first().copied())?, commit.tree)
}

/// Without line numbers or context, which a rebase changes.
fn patch_hash(repo: &Repo, deltas: Vec<Delta>) -> Result<Option<Oid>> {
    let mut patch = Vec::new();
    for Delta { path, old, new } in deltas {
        patch.extend(path.as_bytes());
        let diff = stored_diff(repo, &ChangedFile { old, ..ChangedFile::unchanged(path, new) })?;
        if let (true, Some(new)) = (diff.is_binary(), new) {
            patch.extend(new.id.to_string().bytes());
        }
        for hunk in &diff.hunks {
            let (old, new) = (hunk.old.clone(), hunk.new.clone());
            patch.extend(
                [b"\0-", diff.old_text().slice(old), b"\0+", diff.new_text().slice(new)].concat(),
            );
        }
    }
    if patch.is_empty() { Ok(None) } else { repo.hash_of(Kind::Blob, &patch).map(Some) }
}
