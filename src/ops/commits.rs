//! The change, commit by commit.

use rayon::prelude::*;

use super::hunk_marks::mark_hunks;
use super::list::{Filter, list};
use crate::analysis::{self, ChangedFile, CommitReading, FileHunks, Origin, Sides};
use crate::error::Result;
use crate::git;
use crate::model::{Commit, Label, Oid, RepoPath};
use crate::workspace::Workspace;

/// One commit of the change, or after them all, the work that is not committed.
#[derive(Debug, Clone)]
pub struct CommitStep {
    pub commit: Option<Commit>,
    pub sides: Sides,
}

#[derive(Debug, Clone)]
pub struct StepStatus {
    pub step: CommitStep,
    pub files: usize,
    /// How many of its files' changes have been read.
    pub read: usize,
    pub added: usize,
    pub removed: usize,
    /// The unresolved threads that were written on it, or are on lines that it last touched.
    pub threads: Vec<Label>,
}

impl CommitStep {
    pub fn of_commit(workspace: &Workspace, commit: Commit) -> Result<Self> {
        Ok(Self {
            sides: analysis::sides_of_commit(&workspace.repo, &commit)?,
            commit: Some(commit),
        })
    }

    /// None for uncommitted work.
    pub fn id(&self) -> Option<Oid> {
        self.commit.as_ref().map(|commit| commit.id)
    }
}

/// Oldest first.
pub fn steps(workspace: &Workspace) -> Result<Vec<CommitStep>> {
    let state = workspace.current()?;
    let commits = analysis::commits_of_change(&state)?.into_iter();
    let mut steps: Vec<CommitStep> =
        commits.map(|commit| CommitStep::of_commit(workspace, commit)).collect::<Result<_>>()?;
    let sides = Sides { old: Some(git::tree_of(state.repo, state.head)?), ..Sides::default() };
    if !analysis::compare_sides(workspace, &sides)?.files.is_empty() {
        steps.push(CommitStep { commit: None, sides });
    }
    Ok(steps)
}

/// Each step with its size, its threads and what is read.
pub fn commits(workspace: &Workspace) -> Result<Vec<StepStatus>> {
    let (state, steps) = (workspace.current()?, steps(workspace)?);
    let threads = list(workspace, &Filter::default())?.threads;
    let origins = analysis::origins_of_threads(&state, &threads)?;
    let reading = CommitReading::new(&state, steps.iter().map(|step| step.sides))?;
    let status = |(at, step): (usize, &CommitStep)| {
        let files = analysis::compare_sides(workspace, &step.sides)?.files;
        let (mut added, mut removed, mut read) = (0, 0, 0);
        for file in &files {
            let counts = analysis::diff_of(workspace, file)?.line_counts();
            (added, removed) = (added + counts.0, removed + counts.1);
            read += usize::from(reading.is_read(at, file)?);
        }
        let here = step.id().map_or(Origin::Uncommitted, Origin::Commit);
        let on_it = threads.iter().zip(&origins).filter(|(_, origin)| **origin == here);
        let threads = on_it.map(|(located, _)| located.thread.label).collect();
        Ok(StepStatus { step: step.clone(), files: files.len(), read, added, removed, threads })
    };
    steps.par_iter().enumerate().map(status).collect()
}

/// Marks what one step did to these files. Returns those that stay unread, because it rewrites
/// lines of an earlier step that has not been read.
pub fn mark_in_step(
    workspace: &mut Workspace,
    step: Sides,
    files: &[ChangedFile],
) -> Result<Vec<RepoPath>> {
    let whole = |file: &ChangedFile| FileHunks { file: file.clone(), hunks: None };
    mark_hunks(workspace, &Vec::from_iter(files.iter().map(whole)))?;
    let (reading, mut unread) =
        (CommitReading::new(&workspace.current()?, [step].into_iter())?, Vec::new());
    for file in files {
        if !reading.is_read(0, file)? {
            unread.push(file.path.clone());
        }
    }
    Ok(unread)
}
