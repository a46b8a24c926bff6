//! Whose work each hunk since the review is, and so which hunks nobody asked for.

use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::compare::{ChangedFile, compare_trees, compare_with_files, is_left_out, shared_diff};
use super::documents::loose_sources;
use super::marks::rebased_marks;
use super::rebase::rebased_snapshot;
use super::rejected::{standing_rejection, without_rejected};
use super::unread::{drop_first_looks, is_marked, unread_change};
use super::work::{Owner, WorkIndex, works_of};
use crate::cache::Cache;
use crate::error::Result;
use crate::model::{Label, Oid, Reason, Thread};
use crate::text::diff::{self, Hunk};
use crate::text::patch::FileDiff;
use crate::workspace::{BranchState, Workspace};

/// A hunk that came with more reports than this is no better explained by naming them all.
const MOST_HINTED: usize = 10;

/// The work of a branch's threads.
#[derive(Default)]
pub struct Claims {
    work: WorkIndex,
    /// Oldest first.
    reports: Vec<ReportSnapshots>,
}

struct ReportSnapshots {
    label: Label,
    before: Oid,
    after: Oid,
}

/// What is known of one hunk, or of a change that has no lines.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Claim {
    /// With none it is unclaimed.
    pub owners: Vec<Owner>,
    pub is_whitespace: bool,
    /// For an unclaimed hunk, the threads with whose report it first appeared. That claims nothing.
    pub made_with: Vec<Label>,
}

/// A file's diff to the working tree, with a claim for each part of it.
#[derive(Debug, Clone)]
pub struct ClaimedDiff {
    pub diff: FileDiff,
    pub hunks: Vec<Claim>,
    /// For a rename, a new mode or binary content.
    pub whole: Option<Claim>,
}

/// The claims of this branch's threads on these files.
pub fn claims_on(workspace: &Workspace, files: &[ChangedFile]) -> Result<Claims> {
    let mut claims = Claims::default();
    if files.is_empty() {
        return Ok(claims);
    }
    let state = workspace.current()?;
    let threads = state.requests()?;
    let wanted: foldhash::HashSet<_> = files.iter().flat_map(ChangedFile::paths).collect();
    let mut states = vec![state.clone()];
    for (round, tree) in loose_sources(&state)? {
        if state.repo.files_in(tree)?.iter().any(|(path, _)| wanted.contains(path)) {
            states.push(state.on_source(round.id, tree)?);
        }
    }
    for state in &states {
        let threads = state.requests()?;
        for (thread, work) in threads.iter().zip(works_of(state, &Vec::from_iter(&*threads))?) {
            for file in &work.files {
                if wanted.contains(&file.path) || wanted.contains(file.old_path()) {
                    claims.work.add(thread.label, file);
                }
            }
        }
    }
    let mut handled: Vec<_> = threads
        .iter()
        .filter(|it| it.handling().is_some())
        .filter_map(|it| Some((it.after_event()?, it)))
        .collect();
    handled.sort_by_key(|((event, _), _)| event.at);
    for ((_, after), thread) in handled {
        if let (Some(before), Some(after)) =
            (thread.opening().before.snapshot, after.capture.snapshot)
        {
            claims.reports.push(ReportSnapshots { label: thread.label, before, after });
        }
    }
    Ok(claims)
}

/// Each file that changed since the review, with its claims. There are none until something has
/// been reviewed.
pub fn claims_since_review(state: &BranchState) -> Result<Vec<(ChangedFile, Vec<Claim>)>> {
    let (marks, since) = (rebased_marks(state)?, unread_change(state)?);
    let mut files = since.comparison.files;
    if since.review_point.is_none() {
        files.retain(|file| is_marked(file, &marks));
    }
    drop_first_looks(state, &mut files)?;
    let claims = claims_on(state.workspace, &files)?;
    let claims_of = |file: ChangedFile| {
        let ClaimedDiff { hunks, whole, .. } =
            claims.of(state.workspace, shared_diff(state.workspace, &file)?);
        // A renamed file's hunks speak for it, if they are unclaimed too.
        let whole = whole.filter(|it| !it.is_unclaimed() || !hunks.iter().any(Claim::needs_a_look));
        Ok((file, hunks.into_iter().chain(whole).collect()))
    };
    files.into_par_iter().map(claims_of).collect()
}

impl Claim {
    pub fn is_unclaimed(&self) -> bool {
        self.owners.is_empty()
    }

    /// Unclaimed, and more than whitespace.
    pub fn needs_a_look(&self) -> bool {
        self.is_unclaimed() && !self.is_whitespace
    }

    /// Whether it is claimed on the agent's word alone.
    pub fn is_stated(&self) -> bool {
        !self.is_unclaimed() && self.owners.iter().all(|owner| owner.reason == Reason::Stated)
    }
}

impl Claims {
    /// Whether there is any work or report to speak of.
    pub fn is_empty(&self) -> bool {
        self.work.is_empty() && self.reports.is_empty()
    }

    pub fn of(&self, workspace: &Workspace, diff: FileDiff) -> ClaimedDiff {
        let owners = self.work.owners(workspace, &diff);
        let claim =
            |(owners, is_whitespace)| Claim { owners, is_whitespace, made_with: Vec::new() };
        let hunks = owners.hunks.into_iter().zip(diff.whitespace_only()).map(claim).collect();
        let whole =
            if diff.has_change_without_lines() { Some(claim((owners.whole, false))) } else { None };
        ClaimedDiff { diff, hunks, whole }
    }

    /// The same, and for each unclaimed hunk the report that it was made with.
    pub fn with_hints(&self, workspace: &Workspace, diff: FileDiff) -> ClaimedDiff {
        let mut claimed = self.of(workspace, diff);
        let (diff, edits) = (&claimed.diff, Cache::<_, _>::default());
        let has = |snapshot: Oid, hunk: &Hunk| {
            let since =
                edits.get(snapshot, || edits_since(workspace, snapshot, diff).map(Arc::new));
            since.is_ok_and(|since| !changes_lines_of(&since, hunk))
        };
        for (claim, hunk) in claimed.hunks.iter_mut().zip(&diff.hunks) {
            if claim.is_unclaimed() {
                let later =
                    &self.reports[self.reports.partition_point(|it| !has(it.after, hunk))..];
                let together =
                    later.iter().take_while(|it| it.after == later[0].after).take(MOST_HINTED);
                claim
                    .made_with
                    .extend(together.filter(|it| !has(it.before, hunk)).map(|it| it.label));
            }
        }
        claimed
    }
}

impl ClaimedDiff {
    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.hunks.iter().chain(&self.whole)
    }

    /// Only what no thread claims, as a patch that leads to the file as it is now.
    pub fn unclaimed(mut self) -> Option<Self> {
        if !self.claims().any(Claim::is_unclaimed) {
            return None;
        }
        if self.whole.take_if(|whole| !whole.is_unclaimed()).is_some()
            && let (Some(old), Some(new)) = (&mut self.diff.old, &self.diff.new)
        {
            (old.path, old.entry.mode) = (new.path.clone(), new.entry.mode);
        }
        if !self.hunks.iter().all(Claim::is_unclaimed) {
            let pairs = self.diff.hunks.iter().zip(&self.hunks).filter(|(_, it)| it.is_unclaimed());
            self.diff = self.diff.last(&Vec::from_iter(pairs.map(|(hunk, _)| hunk.clone())));
            self.hunks.retain(Claim::is_unclaimed);
        }
        Some(self)
    }
}

/// What no thread claims of the edits since the previous report on any other thread, or if there is
/// none, since the first of these was written.
pub fn unexplained(workspace: &Workspace, reported: &[&Thread]) -> Result<Vec<ClaimedDiff>> {
    let state = workspace.current()?;
    let in_files = reported.iter().filter(|thread| thread.opening().follows.is_working_tree());
    let Some(first) = in_files.min_by_key(|thread| thread.events()[0].at) else {
        return Ok(Vec::new());
    };
    let start =
        rebased_snapshot(&state, &first.opening().before, first.opened_on(), state.base_point()?)?;
    let Some(start) = start else { return Ok(Vec::new()) };
    let mut files = compare_with_files(&state, start.tree)?.files;
    let left_out = workspace.left_out_of(&first.opening().before)?;
    files.retain(|file| !is_left_out(&left_out, &file.path));
    // What the person took out is not the agent's to explain, still less to undo.
    for rejected in state.work_threads()?.rejections.iter().filter_map(standing_rejection) {
        if let Some(file) = files.iter_mut().find(|file| file.path == rejected.path) {
            file.old = without_rejected(&state, rejected, file.old)?;
        }
    }
    files.retain(|file| file.old != file.new || file.renamed_from.is_some());
    let claims = claims_on(workspace, &files)?;
    let own: foldhash::HashSet<Label> = reported.iter().map(|thread| thread.label).collect();
    let previous = claims.reports.iter().rfind(|report| !own.contains(&report.label));
    let previous = previous.map(|report| report.after).filter(|tree| state.repo.has_object(*tree));
    if let Some(previous) = previous {
        let since = compare_trees(state.repo, previous, state.scan()?.snapshot, &[])?.files;
        let since: foldhash::HashSet<_> = since.iter().flat_map(ChangedFile::paths).collect();
        files.retain(|file| since.contains(&file.path));
    }
    let unexplained = |file: &ChangedFile| {
        let mut claimed = claims.of(workspace, shared_diff(workspace, file)?);
        if let Some(previous) = previous {
            let since = edits_since(workspace, previous, &claimed.diff)?;
            let pairs = claimed.diff.hunks.drain(..).zip(claimed.hunks.drain(..));
            (claimed.diff.hunks, claimed.hunks) =
                pairs.filter(|(hunk, _)| changes_lines_of(&since, hunk)).unzip();
        }
        Ok(claimed)
    };
    let mut found: Vec<ClaimedDiff> = files.par_iter().map(unexplained).collect::<Result<_>>()?;
    found.retain(|file| file.claims().any(Claim::is_unclaimed));
    Ok(found)
}

/// From the file as a snapshot has it to the end of this diff.
fn edits_since(workspace: &Workspace, snapshot: Oid, file: &FileDiff) -> Result<Vec<Hunk>> {
    let at = |path| workspace.version_at(snapshot, path);
    let version = at(file.path())?.or(at(file.old_path())?);
    let then = version.map(|version| workspace.kept_file(version)).transpose()?;
    Ok(diff::content_hunks(&then.and_then(|then| then.text).unwrap_or_default(), file.new_text()))
}

/// Both end at the same version.
fn changes_lines_of(edits: &[Hunk], hunk: &Hunk) -> bool {
    diff::at_new_lines(edits, &hunk.new).next().is_some()
}
