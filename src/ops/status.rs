//! The change under review, what has been read of it, and how the threads stand.

use foldhash::HashMap;
use rayon::prelude::*;

use super::gate::check::blocks_a_push;
use super::list::{Filter, Listing, complete_listing, list_candidates};
use crate::analysis::{self, ChangedFile, Comparison, ReviewState, Sides, SinceReview};
use crate::error::Result;
use crate::model::{Label, LeftOut, RepoPath, Status};
use crate::workspace::{Base, BranchState, Workspace};

#[derive(Debug, Clone)]
pub struct FileStatus {
    pub file: ChangedFile,
    pub review: ReviewState,
    /// How many unresolved threads are on it.
    pub threads: usize,
}

#[derive(Debug)]
pub struct StatusReport {
    pub base: Base,
    pub files: Vec<FileStatus>,
    pub left_out: Vec<LeftOut>,
    /// The unresolved and the regressed threads.
    pub listing: Listing,
}

/// What the snapshots say of the agent's reports.
#[derive(Debug, Default, serde::Serialize, schemars::JsonSchema)]
pub struct ThreadSummary {
    /// Threads that wait for an answer.
    pub open: Vec<Label>,
    /// Threads that wait for the reviewer's verdict.
    pub handled: Vec<Label>,
    /// Handled threads on which no change was meant.
    pub declined: Vec<Label>,
    /// Requests for a change that were handled, not declined, with no change in their region.
    pub handled_without_change: Vec<Label>,
    /// Handled threads whose region has changed again since.
    pub changed_since_handled: Vec<Label>,
    /// Resolved threads whose fix has been undone.
    pub regressed: Vec<Label>,
    /// How many threads hold a push.
    pub blocking: usize,
    /// Hunks since the review that no thread asked for. It is 0 until something has been reviewed.
    pub unclaimed_hunks: usize,
}

pub fn status(workspace: &Workspace) -> Result<StatusReport> {
    let state = workspace.current()?;
    // Reading the index keeps only one core busy, so the store is read meanwhile.
    let filter = Filter::default();
    let (change, candidates) =
        rayon::join(|| analysis::whole_change(workspace), || list_candidates(workspace, &filter));
    let Comparison { files, left_out } = change?;
    let marks = analysis::rebased_marks(&state)?;
    let files = analysis::with_marked_files(
        &state,
        Comparison { files, left_out: left_out.clone() },
        &marks,
    )?
    .files;
    let listing = complete_listing(workspace, &filter, candidates?)?;
    let mut threads: HashMap<&RepoPath, usize> = HashMap::default();
    for located in listing.threads.iter().filter(|located| located.thread.is_unresolved()) {
        located.location.path.iter().for_each(|path| *threads.entry(path).or_default() += 1);
    }
    let status = |file: ChangedFile| FileStatus {
        review: ReviewState::of(&file, &marks),
        threads: file.paths().filter_map(|path| threads.get(path)).sum(),
        file,
    };
    Ok(StatusReport {
        base: state.base()?.clone(),
        files: files.into_iter().map(status).collect(),
        left_out,
        listing,
    })
}

/// How many files are reviewed, and how many there are.
pub fn reviewed_count(workspace: &Workspace) -> Result<(usize, usize)> {
    let state = workspace.current()?;
    let marks = analysis::rebased_marks(&state)?;
    let files = analysis::files_to_review(&state, &marks)?.files;
    Ok((
        files.iter().filter(|file| ReviewState::of(file, &marks) == ReviewState::Reviewed).count(),
        files.len(),
    ))
}

/// Checks the agent's reports against the snapshots.
pub fn thread_summary(workspace: &Workspace, status: &StatusReport) -> Result<ThreadSummary> {
    let state = workspace.current()?;
    let mut summary = ThreadSummary::default();
    let mut handled = Vec::new();
    for located in &status.listing.threads {
        let (thread, label) = (&located.thread, located.thread.label);
        summary.blocking += usize::from(blocks_a_push(workspace, thread));
        match thread.status() {
            Status::Open => summary.open.push(label),
            Status::Resolved => summary.regressed.push(label),
            Status::Handled => handled.push(thread),
        }
    }
    let paths = analysis::current_paths(workspace, &handled)?;
    let changed_again: Vec<bool> = handled
        .par_iter()
        .zip(&paths)
        .map(|(thread, path)| analysis::has_changed_again(&state, thread, path.as_ref()))
        .collect::<Result<_>>()?;
    for (thread, changed_again) in handled.into_iter().zip(changed_again) {
        summary.handled.push(thread.label);
        summary.declined.extend(thread.is_declined().then_some(thread.label));
        summary
            .handled_without_change
            .extend(thread.lacks_requested_change().then_some(thread.label));
        summary.changed_since_handled.extend(changed_again.then_some(thread.label));
    }
    summary.unclaimed_hunks = unclaimed_hunks(&state)?;
    Ok(summary)
}

fn unclaimed_hunks(state: &BranchState) -> Result<usize> {
    let marks = analysis::rebased_marks(state)?;
    let (since, claimants) = rayon::join(
        || analysis::unread_change(state, &marks),
        || analysis::claimants(state.workspace),
    );
    let SinceReview { comparison: Comparison { mut files, .. }, review_point, .. } = since?;
    if review_point.is_none() {
        files.retain(|file| file.paths().any(|path| marks.contains_key(path)));
    }
    let claims = analysis::claims_of(state.workspace, &claimants?, &files)?;
    let count = |file: &ChangedFile| {
        Ok(claims
            .unclaimed(&analysis::file_diff(state.repo, file)?)
            .map_or(0, |rest| rest.hunks.len().max(1)))
    };
    files.par_iter().map(count).sum()
}

/// Like [`status`](Self::status), for the files of a source. A file counts as read only if
/// the source has the very content that was marked.
pub fn status_of(workspace: &Workspace, sides: &Sides) -> Result<StatusReport> {
    let mut status = status(workspace)?;
    if sides.old.is_none() {
        return Ok(status);
    }
    let Comparison { files, left_out } = analysis::compare_sides(workspace, sides)?;
    analysis::place_on(workspace, sides, &mut status.listing.threads)?;
    let marks = analysis::rebased_marks(&workspace.current()?)?;
    let mut threads = foldhash::HashMap::<&RepoPath, usize>::default();
    for located in status.listing.threads.iter().filter(|located| located.thread.is_unresolved()) {
        located.location.path.iter().for_each(|path| *threads.entry(path).or_default() += 1);
    }
    let file_status = |file: ChangedFile| FileStatus {
        review: ReviewState::of(&file, &marks),
        threads: file.paths().filter_map(|path| threads.get(path)).sum(),
        file,
    };
    let files = files.into_iter().map(file_status).collect();
    Ok(StatusReport { files, left_out, ..status })
}
