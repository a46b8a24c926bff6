//! The change under review, what has been read of it, and how the threads stand.

use foldhash::HashMap;
use rayon::prelude::*;

use super::marks::Standings;
use super::site::Site;
use super::{Base, ChangedFile, Comparison, Filter, Listing, Review, ReviewState, SinceReview};
use crate::error::Result;
use crate::model::{Label, LeftOut, LeftOutReason, RepoPath, Status};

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

impl Review {
    pub fn status(&self) -> Result<StatusReport> {
        let site = self.here()?;
        // Reading the index keeps only one core busy, so the store is read meanwhile.
        let filter = Filter::default();
        let (change, candidates) = rayon::join(|| self.whole_change(), || self.candidates(&filter));
        let Comparison { files, left_out } = change?;
        let marks = self.standings(&site)?;
        let files = self
            .with_marked_files(&site, Comparison { files, left_out: left_out.clone() }, &marks)?
            .files;
        let listing = self.complete_listing(&filter, candidates?)?;
        let mut threads: HashMap<&RepoPath, usize> = HashMap::default();
        for shown in listing.threads.iter().filter(|shown| shown.thread.is_unresolved()) {
            shown.location.path.iter().for_each(|path| *threads.entry(path).or_default() += 1);
        }
        let status = |file: ChangedFile| FileStatus {
            review: ReviewState::of(&file, &marks),
            threads: file.paths().filter_map(|path| threads.get(path)).sum(),
            file,
        };
        Ok(StatusReport {
            base: self.base_of(&site)?.clone(),
            files: files.into_iter().map(status).collect(),
            left_out,
            listing,
        })
    }

    /// How many files are reviewed, and how many there are.
    pub fn progress(&self) -> Result<(usize, usize)> {
        let site = self.here()?;
        let marks = self.standings(&site)?;
        let files = self.files_to_review(&site, &marks)?.files;
        Ok((
            files
                .iter()
                .filter(|file| ReviewState::of(file, &marks) == ReviewState::Reviewed)
                .count(),
            files.len(),
        ))
    }

    pub(super) fn files_to_review(&self, site: &Site, marks: &Standings) -> Result<Comparison> {
        self.with_marked_files(site, self.whole_change()?, marks)
    }

    /// Adds what must not drop out of sight: marked files that were put back, and dirty submodules.
    fn with_marked_files(
        &self,
        site: &Site,
        mut change: Comparison,
        marks: &Standings,
    ) -> Result<Comparison> {
        let listed: foldhash::HashSet<&RepoPath> =
            change.files.iter().flat_map(ChangedFile::paths).collect();
        let marked = marks
            .iter()
            .filter(|(path, mark)| {
                !mark.is_retired && !change.left_out.iter().any(|item| item.covers(path))
            })
            .map(|(path, _)| path);
        let dirty = change
            .left_out
            .iter()
            .filter(|item| item.reason == LeftOutReason::DirtySubmodule)
            .map(|item| &item.path);
        let paths: std::collections::BTreeSet<&RepoPath> =
            marked.chain(dirty).filter(|path| !listed.contains(path)).collect();
        let entries = self.repo.files_at(self.look(site)?.seen, paths.iter().copied())?;
        let more: Vec<ChangedFile> = paths
            .into_iter()
            .zip(entries)
            .map(|(path, entry)| ChangedFile::unchanged(path.clone(), entry))
            .collect();
        change.files.extend(more);
        change.files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(change)
    }

    /// Checks the agent's reports against the snapshots.
    pub fn thread_summary(&self, status: &StatusReport) -> Result<ThreadSummary> {
        let site = self.here()?;
        let mut summary = ThreadSummary::default();
        let mut handled = Vec::new();
        for shown in &status.listing.threads {
            let (thread, label) = (&shown.thread, shown.thread.label);
            summary.blocking += usize::from(self.holds_a_push(thread));
            match thread.status() {
                Status::Open => summary.open.push(label),
                Status::Resolved => summary.regressed.push(label),
                Status::Handled => handled.push(thread),
            }
        }
        let paths = self.current_paths(&handled)?;
        let changed_again: Vec<bool> = handled
            .par_iter()
            .zip(&paths)
            .map(|(thread, path)| self.has_changed_again(&site, thread, path.as_ref()))
            .collect::<Result<_>>()?;
        for (thread, changed_again) in handled.into_iter().zip(changed_again) {
            summary.handled.push(thread.label);
            summary.declined.extend(thread.is_declined().then_some(thread.label));
            summary
                .handled_without_change
                .extend(thread.lacks_requested_change().then_some(thread.label));
            summary.changed_since_handled.extend(changed_again.then_some(thread.label));
        }
        summary.unclaimed_hunks = self.unclaimed_hunks(&site)?;
        Ok(summary)
    }

    fn unclaimed_hunks(&self, site: &Site) -> Result<usize> {
        let marks = self.standings(site)?;
        let (since, claimants) = rayon::join(|| self.unread(site, &marks), || self.claimants());
        let SinceReview { comparison: Comparison { mut files, .. }, review_point, .. } = since?;
        if review_point.is_none() {
            files.retain(|file| file.paths().any(|path| marks.contains_key(path)));
        }
        let claims = self.claims_of(&claimants?, &files)?;
        let count = |file: &ChangedFile| {
            Ok(claims.unclaimed(&self.file_diff(file)?).map_or(0, |rest| rest.hunks.len().max(1)))
        };
        files.par_iter().map(count).sum()
    }
}
