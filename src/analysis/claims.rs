//! Which thread each hunk answers, and so which hunks nobody asked for.

use std::ops::Range;

use foldhash::HashMap;

use super::compare::ChangedFile;
use super::region::{RegionDiff, compare_with_after, compare_with_before, version_now};
use super::renames::map_threads;
use crate::error::Result;
use crate::model::{Intent, Label, RepoPath, Thread};
use crate::progress::Step;
use crate::text::diff::Hunk;
use crate::text::patch::FileDiff;
use crate::workspace::{BranchState, Workspace};

/// One thread's change, in the lines of the file as it is now.
struct Claim {
    label: Label,
    region: Range<usize>,
    hunks: Vec<Range<usize>>,
    /// How many lines the region had.
    lines_before: usize,
}

/// The changes that threads asked for, by file.
#[derive(Default)]
pub struct Claims(HashMap<RepoPath, Vec<Claim>>);

/// Only a person's request for a change on lines can claim: a note, a question, an agent's own
/// thread or a broad "add tests" must not hide anything.
fn can_claim(thread: &Thread) -> bool {
    let opening = thread.opening();
    let is_answered_with_nothing =
        thread.is_declined() || thread.after().is_some_and(|after| !after.changed);
    opening.intent == Intent::Change
        && opening.anchor.is_some()
        && !thread.author().is_agent()
        && !thread.is_deleted()
        && !is_answered_with_nothing
}

/// The claims of this branch's threads on these files.
pub fn claims_on(workspace: &Workspace, files: &[ChangedFile]) -> Result<Claims> {
    let mut claims = Claims::default();
    if files.is_empty() {
        return Ok(claims);
    }
    let (state, threads) = (workspace.current()?, workspace.threads(can_claim)?);
    let wanted: foldhash::HashSet<&RepoPath> = files.iter().map(|file| &file.path).collect();
    let step = Step::begin("Matching hunks with threads", threads.len());
    let found = map_threads(&state, &Vec::from_iter(&threads), |thread, path| {
        step.advance();
        let Some(path) = path.filter(|path| wanted.contains(path)) else { return Ok(None) };
        Ok(claim_of(&state, thread, path)?.map(|claim| (path.clone(), claim)))
    })?;
    for (path, claim) in found.into_iter().flatten() {
        claims.0.entry(path).or_default().push(claim);
    }
    for in_file in claims.0.values_mut() {
        in_file.sort_by_key(|claim| claim.region.start);
    }
    Ok(claims)
}

fn claim_of(state: &BranchState, thread: &Thread, path: &RepoPath) -> Result<Option<Claim>> {
    let now = version_now(state, path)?;
    let since = compare_with_after(state, thread, now.clone())?;
    let compared = compare_with_before(state, thread, now)?;
    // Whatever was done to the region after the report is no part of the answer.
    if since.as_ref().is_some_and(RegionDiff::is_changed_within)
        || compared.deletes_more_than_selected()
    {
        return Ok(None);
    }
    let Some(mut region) = compared.region else { return Ok(None) };
    if let Some(later) = since.and_then(|since| since.region) {
        region.hunks.retain(|hunk| !later.hunks.iter().any(|later| meet(&later.new, &hunk.new)));
    }
    Ok(region.is_changed().then(|| Claim {
        label: thread.label,
        lines_before: region.before.len(),
        hunks: region.hunks.into_iter().map(|hunk| hunk.new).collect(),
        region: region.after,
    }))
}

impl Claims {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The threads that this hunk of a diff to the working tree answers.
    pub fn answered_by(&self, file: &FileDiff, hunk: &Hunk) -> Vec<Label> {
        let in_file = self.0.get(file.path()).into_iter().flatten();
        let near: Vec<&Claim> = in_file
            .take_while(|claim| claim.region.start <= hunk.new.end)
            .filter(|claim| claim.hunks.iter().any(|lines| meet(lines, &hunk.new)))
            .collect();
        // A hunk that reaches past the regions holds more than was asked for.
        let covered_to = near.iter().fold(hunk.new.start, |end, claim| {
            if claim.region.start <= end { end.max(claim.region.end) } else { end }
        });
        let lines_before: usize = near.iter().map(|claim| claim.lines_before).sum();
        if covered_to < hunk.new.end || hunk.old.len() > lines_before {
            return Vec::new();
        }
        let mut labels: Vec<Label> = near.iter().map(|claim| claim.label).collect();
        labels.sort();
        labels
    }

    /// The part of a file's difference that no thread claims. A rename, a new mode or a binary
    /// change is never claimed.
    pub fn unclaimed(&self, file: &FileDiff) -> Option<FileDiff> {
        let mut hunks = file.hunks.clone();
        hunks.retain(|hunk| self.answered_by(file, hunk).is_empty());
        if hunks.len() == file.hunks.len() {
            return Some(file.clone());
        }
        // A file that was added or deleted has one hunk, and it is claimed.
        Some(file.only(&hunks))
            .filter(|rest| file.old.is_some() && file.new.is_some() && rest.is_changed())
    }
}

fn meet(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start <= b.end && b.start <= a.end
}
