//! The change under review, what has been read of it, and how the threads stand.

use foldhash::HashMap;

use super::gate::check::blocks_a_push;
use super::list::{Filter, Listing, complete_listing, list_candidates};
use crate::analysis::{self, ChangedFile, Claim, Comparison, ReviewState, Sides};
use crate::error::Result;
use crate::model::{Label, LeftOut, Outcome, RepoPath, Status, Thread};
use crate::workspace::{Base, BranchState, TEAM_FILE, Workspace};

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
    /// What has changed unread since a standing approval. None if no approval stands.
    pub overtaken: Option<Vec<RepoPath>>,
    /// The change has a `.git-crit.toml` that does not count.
    pub passes_over_team_file: bool,
}

impl StatusReport {
    /// An approval stands, and covers everything.
    pub fn is_approved(&self) -> bool {
        self.overtaken.as_ref().is_some_and(Vec::is_empty)
    }
}

/// What the snapshots say of the agent's reports. `docs/json.md` explains each field.
#[derive(Debug, Default, serde::Serialize)]
pub struct ThreadSummary {
    pub open: Vec<Label>,
    pub handled: Vec<Label>,
    pub declined: Vec<Label>,
    pub handled_without_change: Vec<Label>,
    pub whitespace_only: Vec<Label>,
    pub changed_since_handled: Vec<Label>,
    pub regressed: Vec<Label>,
    pub blocking: usize,
    #[serde(flatten)]
    pub hunks: HunkCounts,
}

/// Of the hunks since the review. They are 0 until something has been reviewed.
#[derive(Debug, Default, Clone, Copy, serde::Serialize)]
pub struct HunkCounts {
    pub unclaimed_hunks: usize,
    /// Unclaimed too, and counted apart.
    pub whitespace_hunks: usize,
    pub stated_hunks: usize,
}

/// A file counts as read only if the new side has the very content that was marked.
pub fn status(workspace: &Workspace, sides: &Sides) -> Result<StatusReport> {
    let (state, filter) = (workspace.current()?, Filter::default());
    let compare = || match sides.old {
        Some(_) => analysis::compare_sides(workspace, sides),
        None => analysis::files_to_review(&state),
    };
    // Reading the index keeps only one core busy, so the store is read meanwhile.
    let (change, candidates) = rayon::join(compare, || list_candidates(workspace, &filter));
    let (Comparison { files, left_out }, marks) = (change?, analysis::rebased_marks(&state)?);
    let mut listing = complete_listing(workspace, &filter, candidates?)?;
    if sides.old.is_some() {
        analysis::place_on(workspace, sides, &mut listing.threads)?;
    }
    let mut threads: HashMap<&RepoPath, usize> = HashMap::default();
    let unresolved = listing.threads.iter().filter(|located| located.thread.is_unresolved());
    for path in unresolved.flat_map(|located| &located.location.path) {
        *threads.entry(path).or_default() += 1;
    }
    let status = |file: ChangedFile| FileStatus {
        review: ReviewState::of(&file, &marks),
        threads: file.paths().filter_map(|path| threads.get(path)).sum(),
        file,
    };
    let files: Vec<FileStatus> = files.into_iter().map(status).collect();
    let (base, overtaken) = (workspace.base()?, analysis::overtaken_files(&state)?);
    // A branch that only lags behind the default one has nothing to pass over.
    let passes_over_team_file = state.team().is_ok_and(|team| team.is_passed_over) && {
        let path = RepoPath::from(TEAM_FILE);
        let in_base = state.repo.file_at(base.point.tree, &path)?;
        in_base != state.repo.file_at(state.scan()?.tree, &path)?
            || (in_base.is_none() && state.is_on_disk(&path))
    };
    Ok(StatusReport { base, files, left_out, listing, overtaken, passes_over_team_file })
}

/// How many files are reviewed, and how many there are.
pub fn reviewed_count(workspace: &Workspace) -> Result<(usize, usize)> {
    let state = workspace.current()?;
    let (marks, files) =
        (analysis::rebased_marks(&state)?, analysis::files_to_review(&state)?.files);
    let is_reviewed = |file: &&ChangedFile| ReviewState::of(file, &marks) == ReviewState::Reviewed;
    Ok((files.iter().filter(is_reviewed).count(), files.len()))
}

/// Checks the agent's reports against the snapshots.
pub fn thread_summary(workspace: &Workspace, status: &StatusReport) -> Result<ThreadSummary> {
    let state = workspace.current()?;
    let threads = status.listing.threads.iter().map(|located| &located.thread);
    let with_status = |status| threads.clone().filter(move |thread| thread.status() == status);
    let label = |thread: &Thread| thread.label;
    let (handled, policy) = (with_status(Status::Handled), state.gate_policy()?);
    let changed_again =
        analysis::by_branch(workspace, &Vec::from_iter(handled.clone()), |state, group| {
            analysis::map_threads(state, group, |thread, path| {
                Ok(analysis::has_changed_again(state, thread, path)?.then_some(thread.label))
            })
        })?;
    let regressed = status.listing.threads.iter().filter(|located| located.regressed);
    Ok(ThreadSummary {
        open: with_status(Status::Open).map(label).collect(),
        declined: handled.clone().filter(|thread| thread.is_declined()).map(label).collect(),
        handled_without_change: handled
            .clone()
            .filter(|thread| thread.lacks_requested_change())
            .map(label)
            .collect(),
        whitespace_only: handled
            .clone()
            .filter(|thread| thread.outcome() == Some(Outcome::WhitespaceOnly))
            .map(label)
            .collect(),
        handled: handled.map(label).collect(),
        changed_since_handled: changed_again.into_iter().flatten().collect(),
        regressed: regressed.map(|located| located.thread.label).collect(),
        blocking: threads.clone().filter(|thread| blocks_a_push(policy, thread)).count(),
        hunks: count_hunks(&state)?,
    })
}

fn count_hunks(state: &BranchState) -> Result<HunkCounts> {
    let files = analysis::claims_since_review(state)?;
    let claims = files.iter().flat_map(|(_, claims)| claims);
    let count = |test: fn(&Claim) -> bool| claims.clone().filter(|claim| test(claim)).count();
    Ok(HunkCounts {
        unclaimed_hunks: count(Claim::needs_a_look),
        whitespace_hunks: count(|claim| claim.is_unclaimed() && claim.is_whitespace),
        stated_hunks: count(Claim::is_stated),
    })
}
