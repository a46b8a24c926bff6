//! Tells which parts of the uncommitted change are which threads' work.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use crate::analysis::{self, ChangedFile};
use crate::error::Result;
use crate::git::{self, Kind};
use crate::model::{
    Entry, FileWork, Label, LeftOut, LeftOutReason, Oid, Rejected, RepoPath, Thread,
};
use crate::ops::rewrite::files::refusal;
use crate::text::diff::{self, Hunk};
use crate::text::lines::Text;
use crate::text::patch::{FileDiff, FileSide};
use crate::workspace::BranchState;

/// One file, from the last commit to the working tree.
pub struct UncommittedFile {
    pub change: ChangedFile,
    /// In the text that git stores, or that a filter gives back from it.
    pub diff: FileDiff,
    pub parts: Vec<OwnedPart>,
}

/// A hunk. With none, a change that has no lines: a name, a mode or binary content.
pub struct OwnedPart {
    pub hunk: Option<Hunk>,
    pub threads: BTreeSet<Label>,
    /// Nothing in it but those threads' work.
    pub is_all_theirs: bool,
}

/// One thread's edits to a file: both versions, with only its hunks.
struct ThreadEdits {
    label: Label,
    diff: FileDiff,
    /// Its work is not known to be committed or accepted.
    is_pending: bool,
}

/// The files in which these threads have work, each with whose its parts are. `others` may share them.
pub fn uncommitted_files(
    state: &BranchState,
    head: Oid,
    threads: &[&Thread],
    others: &[&Thread],
) -> Result<Vec<UncommittedFile>> {
    let mut claims: BTreeMap<RepoPath, Vec<ThreadEdits>> = BTreeMap::new();
    let works = analysis::works_of(state, threads)?;
    for ((thread, path_now), work) in
        threads.iter().zip(analysis::paths_now(state, threads)?).zip(works)
    {
        let own = work.files.iter().chain(work.attempt.iter().flatten());
        for diff in edits_of(state, thread, own, path_now.as_ref())? {
            let is_own_file = Some(diff.path()) == thread.latest_path();
            let path = if is_own_file { path_now.as_ref() } else { None }.unwrap_or(diff.path());
            claims.entry(path.clone()).or_default().push(ThreadEdits {
                label: thread.label,
                diff,
                is_pending: true,
            });
        }
    }
    for other in others {
        for work in other.stored_work() {
            if let Some(claims) = claims.get_mut(&work.path) {
                let diff = analysis::diff_of_work(state.workspace, work)?;
                claims.push(ThreadEdits {
                    label: other.label,
                    diff,
                    is_pending: other.is_unresolved(),
                });
            }
        }
    }
    let changes = changes_at(state, head, &claims)?;
    changes.into_iter().map(|(change, claims)| share_out(state, change, claims)).collect()
}

fn edits_of<'w>(
    state: &BranchState,
    thread: &'w Thread,
    work: impl Iterator<Item = &'w FileWork>,
    path_now: Option<&RepoPath>,
) -> Result<Vec<FileDiff>> {
    if let Some(Rejected { path, with, without }) = thread.rejection() {
        let (diff, _) = analysis::diff_versions(state.workspace, [path, path], [*with, *without])?;
        return Ok(vec![diff]);
    }
    let diff_of = |work| analysis::diff_of_work(state.workspace, work);
    let mut edits: Vec<FileDiff> = work.map(diff_of).collect::<Result<_>>()?;
    // What was accepted as it stood, such as new indentation, is the fix though it claims nothing.
    if let (true, Some(path)) = (edits.is_empty(), path_now) {
        edits.extend(analysis::compare_fix(state, thread, path)?.diff(state.repo)?);
    }
    // An earlier attempt may have been committed, and taking it back is then part of the work.
    for earlier in analysis::earlier_work(thread) {
        let FileDiff { old, new, hunks, .. } = diff_of(earlier)?;
        edits.push(FileDiff::with_hunks(new, old, hunks.iter().map(Hunk::reversed).collect()));
    }
    Ok(edits)
}

/// The uncommitted change to each claimed file. A rename is one only where the work says so.
fn changes_at<'c>(
    state: &BranchState,
    head: Oid,
    claims: &'c BTreeMap<RepoPath, Vec<ThreadEdits>>,
) -> Result<Vec<(ChangedFile, &'c [ThreadEdits])>> {
    let (repo, now) = (state.repo, state.scan()?.tree);
    let mut changes = Vec::new();
    for (path, claims) in claims {
        let mut change = ChangedFile::unchanged(path.clone(), repo.file_at(now, path)?);
        change.old = repo.file_at(head, path)?;
        for earlier in claims.iter().flat_map(|claim| [claim.diff.old_path(), claim.diff.path()]) {
            if change.old.is_none() && change.new.is_some() && repo.file_at(now, earlier)?.is_none()
            {
                change.old = repo.file_at(head, earlier)?;
                change.renamed_from = change.old.map(|_| earlier.clone());
            }
        }
        if change.old != change.new || change.renamed_from.is_some() {
            changes.push((change, &claims[..]));
        }
    }
    let renamed: BTreeSet<RepoPath> =
        changes.iter().filter_map(|(change, _)| change.renamed_from.clone()).collect();
    changes.retain(|(change, _)| !renamed.contains(&change.path));
    Ok(changes)
}

fn share_out(
    state: &BranchState,
    change: ChangedFile,
    claims: &[ThreadEdits],
) -> Result<UncommittedFile> {
    let diff = analysis::file_diff(state.repo, &change)?;
    let is_lfs = |item: &LeftOut| item.reason == LeftOutReason::Lfs && item.path == change.path;
    let mut as_stored = Vec::new();
    if state.scan()?.left_out.iter().any(is_lfs) {
        as_stored.extend(claims.iter().map(as_lfs_pointers));
    }
    let claims = if as_stored.is_empty() { claims } else { &as_stored };
    let (mut removers, mut adders) = (BTreeMap::new(), BTreeMap::new());
    let mut places = Vec::new();
    for ThreadEdits { label, diff: edits, is_pending } in claims {
        let old = edits.hunks.iter().map(|hunk| hunk.old.clone());
        note_lines(&mut removers, *label, edits.old_text(), old, diff.old_text());
        let new = edits.hunks.iter().map(|hunk| hunk.new.clone());
        note_lines(&mut adders, *label, edits.new_text(), new, diff.new_text());
        // One thread may have replaced another's uncommitted lines, which neither side then has.
        if *is_pending {
            let since = diff::content_hunks(edits.new_text(), diff.new_text());
            places.extend(
                edits.hunks.iter().map(|hunk| (diff::follow(&since, hunk.new.clone()), *label)),
            );
        }
    }
    let part = |hunk: &Hunk| {
        let removed = hunk.old.clone().map(|line| removers.get(&line));
        let owners = Vec::from_iter(removed.chain(hunk.new.clone().map(|line| adders.get(&line))));
        let mut threads: BTreeSet<Label> =
            owners.iter().flatten().copied().flatten().copied().collect();
        if !threads.is_empty() {
            threads.extend(
                places
                    .iter()
                    .filter(|(place, _)| diff::collide(place, &hunk.new))
                    .map(|place| place.1),
            );
        }
        OwnedPart { hunk: Some(hunk.clone()), threads, is_all_theirs: !owners.contains(&None) }
    };
    let mut parts: Vec<OwnedPart> = diff.hunks.iter().map(part).collect();
    if diff.has_change_without_lines() {
        parts.push(part_without_lines(&diff, claims));
    }
    parts.retain(|part| !part.threads.is_empty());
    Ok(UncommittedFile { change, diff, parts })
}

/// A thread's own file is kept as it was on disk, but a commit has its pointer.
fn as_lfs_pointers(edits: &ThreadEdits) -> ThreadEdits {
    let pointer = |side: FileSide| {
        let text = side.text.map(|text| Arc::new(Text::new(git::lfs_pointer(text.bytes()))));
        FileSide { text, ..side }
    };
    let FileDiff { old, new, .. } = edits.diff.only(&edits.diff.hunks);
    ThreadEdits { diff: FileDiff::new(old.map(pointer), new.map(pointer)), ..*edits }
}

/// Notes which lines of `text` are these lines of another version of it.
fn note_lines(
    owners: &mut BTreeMap<usize, BTreeSet<Label>>,
    label: Label,
    version: &Text,
    lines: impl Iterator<Item = Range<usize>>,
    text: &Text,
) {
    let hunks = diff::content_hunks(version, text);
    for line in lines.flatten().filter_map(|line| diff::paired_new_line(&hunks, line)) {
        owners.entry(line).or_default().insert(label);
    }
}

fn part_without_lines(diff: &FileDiff, claims: &[ThreadEdits]) -> OwnedPart {
    let claims = claims.iter().filter(|claim| claim.diff.has_change_without_lines());
    // Lines are judged apart, so content counts only where there are none.
    let is_like = |a: &Option<FileSide>, b: &Option<FileSide>| match (a, b) {
        (Some(a), Some(b)) => {
            let has_content = a.entry.id == b.entry.id || (a.text.is_some() && a.text == b.text);
            a.path == b.path && a.entry.mode == b.entry.mode && (has_content || !diff.is_binary())
        }
        _ => a.is_none() && b.is_none(),
    };
    OwnedPart {
        hunk: None,
        threads: claims.clone().map(|claim| claim.label).collect(),
        is_all_theirs: claims.clone().any(|claim| is_like(&claim.diff.old, &diff.old))
            && claims.clone().any(|claim| is_like(&claim.diff.new, &diff.new)),
    }
}

impl UncommittedFile {
    /// What each of its paths has once the parts of these threads are committed.
    pub fn entries_with(
        &self,
        state: &BranchState,
        threads: &BTreeSet<Label>,
    ) -> Result<Vec<(&RepoPath, Option<Entry>)>> {
        let taken = Vec::from_iter(self.parts.iter().filter(|it| !it.threads.is_disjoint(threads)));
        let hunks = Vec::from_iter(taken.iter().filter_map(|part| part.hunk.clone()));
        let (Self { change, diff, .. }, is_whole) = (self, hunks.len() < taken.len());
        let (Some(old), Some(new)) = (change.old, change.new) else {
            return Ok(if taken.is_empty() { Vec::new() } else { change.entries_now().collect() });
        };
        let mut entry = if is_whole { new } else { old };
        if hunks.is_empty() && !diff.is_binary() {
            entry.id = old.id;
        } else if hunks.len() < diff.hunks.len() {
            entry.id = self.blob_with(state, &hunks, new)?;
        } else if !diff.is_binary() {
            entry.id = new.id;
        }
        if is_whole {
            return Ok(change.paths().zip([Some(entry), None]).collect());
        }
        Ok(vec![(change.old_path(), Some(entry))])
    }

    fn blob_with(&self, state: &BranchState, hunks: &[Hunk], now: Entry) -> Result<Oid> {
        let (repo, path) = (state.repo, &self.change.path);
        let (text, _) = diff::apply(self.diff.old_text(), self.diff.new_text(), hunks);
        let text = Entry::file(repo.in_memory(Kind::Blob, text.bytes())?);
        let stored = git::stored_entry(repo, path, text)?;
        // What a filter is there to hide must never be committed as it reads.
        if stored == text && git::text_entry(repo, path, now)? != now {
            let message = format!("the filter of {path} cannot store only some of its changes");
            return Err(refusal(message, "commit or stash its other changes first"));
        }
        Ok(stored.id)
    }
}
