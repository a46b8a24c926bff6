//! Each thread with what the snapshots say of it.

use std::sync::Arc;

use rayon::prelude::*;

use crate::analysis::{self, LocatedThread, ThreadChange};
use crate::cache::Cache;
use crate::error::Result;
use crate::model::{LeftOut, Outcome, RepoPath, Thread, Work};
use crate::progress::Step;
use crate::text::patch::FileDiff;
use crate::workspace::Workspace;

/// A thread's change, and what a reviewer should know beside it.
#[derive(Debug, Clone)]
pub struct ThreadReport {
    pub located: LocatedThread,
    pub change: ThreadChange,
    pub work: Work,
    /// The region has changed since the after snapshot.
    pub changed_again: bool,
    /// If it was handled with no change in its region, the files that did change.
    pub changed_elsewhere: Arc<[RepoPath]>,
    /// What either snapshot leaves out.
    pub left_out: Vec<LeftOut>,
}

/// Each thread with its change and its work.
pub fn reports(workspace: &Workspace, threads: Vec<LocatedThread>) -> Result<Vec<ThreadReport>> {
    let mut reports = region_reports(workspace, threads)?;
    let is_live_request = |thread: &Thread| thread.after().is_some() || thread.can_have_work();
    let wanting = reports.iter_mut().filter(|it| is_live_request(&it.located.thread));
    let (threads, works): (Vec<&Thread>, Vec<&mut Work>) =
        wanting.map(|it| (&it.located.thread, &mut it.work)).unzip();
    for (work, found) in
        works.into_iter().zip(analysis::by_branch(workspace, &threads, analysis::works_of)?)
    {
        // A report with no snapshot cannot be judged by what has happened since.
        let outcome = if work.outcome == Outcome::Unknown { work.outcome } else { found.outcome };
        *work = Work { outcome, ..found };
    }
    Ok(reports)
}

/// Each thread with the change in its region. Of its work it has only the outcome.
pub fn region_reports(
    workspace: &Workspace,
    threads: Vec<LocatedThread>,
) -> Result<Vec<ThreadReport>> {
    reports_with(workspace, threads, true)
}

/// The same, without the patches and excerpts of threads on files.
pub fn brief_reports(
    workspace: &Workspace,
    threads: Vec<LocatedThread>,
) -> Result<Vec<ThreadReport>> {
    reports_with(workspace, threads, false)
}

/// The work as a patch on the before versions, with whole versions and only its hunks.
pub fn work_patches(workspace: &Workspace, work: &Work) -> Result<Vec<FileDiff>> {
    work.files.iter().map(|file| analysis::diff_of_work(workspace, file)).collect()
}

fn reports_with(
    workspace: &Workspace,
    threads: Vec<LocatedThread>,
    with_text: bool,
) -> Result<Vec<ThreadReport>> {
    let plain: Vec<&Thread> = threads.iter().map(|located| &located.thread).collect();
    let paths = analysis::by_branch(workspace, &plain, |state, group| {
        analysis::map_threads(state, group, |_, path| Ok(path.cloned()))
    })?;
    // Threads that were written and handled together have the same two snapshots.
    let changed_files = Cache::<_, _>::default();
    let step = Step::begin("Comparing snapshots", threads.len());
    let report = |(located, path): (LocatedThread, Option<RepoPath>)| {
        step.advance();
        let (thread, state) = (&located.thread, workspace.state_of(&located.thread)?);
        let change = analysis::change_of(&state, thread, path.as_ref(), with_text)?;
        let before = &thread.opening().before;
        let mut left_out = workspace.left_out_of(before)?;
        let mut changed_elsewhere = Arc::default();
        if let Some(after) = thread.after() {
            left_out.extend(workspace.left_out_of(&after.capture)?);
            if (!after.changed || thread.lacks_requested_change()) && thread.handling().is_some() {
                changed_elsewhere =
                    changed_files.get((before.snapshot, after.capture.snapshot), || {
                        let files =
                            analysis::between_snapshots(&state, thread)?.map(|(all, _)| all.files);
                        Ok(files.into_iter().flatten().map(|file| file.path).collect())
                    })?;
            }
        }
        left_out.sort();
        left_out.dedup();
        let changed_again = !thread.has_lost_its_change()
            && analysis::has_changed_again(&state, thread, path.as_ref())?;
        let of_region = Outcome::of_region(change.is_changed());
        let stored = thread.after().and_then(|after| Some(after.work.as_ref()?.outcome));
        let unknown = if change.is_unknown { Some(Outcome::Unknown) } else { None };
        let work = Work::none(stored.or(unknown).or(thread.outcome()).unwrap_or(of_region));
        Ok(ThreadReport { located, change, work, changed_again, changed_elsewhere, left_out })
    };
    threads.into_par_iter().zip(paths).map(report).collect()
}

/// Everything between a thread's snapshots, at or below these paths.
pub fn everything_as_diffs(
    workspace: &Workspace,
    thread: &Thread,
    paths: &[RepoPath],
) -> Result<Vec<FileDiff>> {
    let everything = analysis::everything_changed(workspace, thread)?;
    analysis::file_diffs(&workspace.repo, &everything.narrowed(paths).files)
}
