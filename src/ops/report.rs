//! Each thread with what the snapshots say of it.

use std::sync::Arc;

use rayon::prelude::*;

use crate::analysis::{self, LocatedThread, ThreadChange};
use crate::cache::Cache;
use crate::error::Result;
use crate::model::{LeftOut, RepoPath, Thread};
use crate::progress::Step;
use crate::text::patch::FileDiff;
use crate::workspace::Workspace;

/// A thread's change, and what a reviewer should know beside it.
#[derive(Debug, Clone)]
pub struct ThreadReport {
    pub located: LocatedThread,
    pub change: ThreadChange,
    /// The region has changed since the after snapshot.
    pub changed_again: bool,
    /// If it was handled with no change in its region, the files that did change.
    pub changed_elsewhere: Arc<[RepoPath]>,
    /// What either snapshot leaves out.
    pub left_out: Vec<LeftOut>,
}

/// Each thread with its change.
pub fn reports(workspace: &Workspace, threads: Vec<LocatedThread>) -> Result<Vec<ThreadReport>> {
    reports_with(workspace, threads, true)
}

/// What the snapshots say of each thread, without the patches and excerpts of those on files.
pub fn brief_reports(
    workspace: &Workspace,
    threads: Vec<LocatedThread>,
) -> Result<Vec<ThreadReport>> {
    reports_with(workspace, threads, false)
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
            if !after.changed && thread.handling().is_some() {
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
        let changed_again = analysis::has_changed_again(&state, thread, path.as_ref())?;
        Ok(ThreadReport { located, change, changed_again, changed_elsewhere, left_out })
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
