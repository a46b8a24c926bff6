//! What has been read of each commit. Only files have marks, so a rebase loses nothing: a commit's
//! change to a file is read once the file's mark has it.

use std::sync::Arc;

use crate::analysis::compare::{ChangedFile, file_diff};
use crate::analysis::marks::rebased_marks;
use crate::analysis::read_hunks::marked_hunks;
use crate::analysis::sides::{Sides, new_tree};
use crate::error::Result;
use crate::git;
use crate::model::{Oid, RebasedMarks, RepoPath};
use crate::workspace::{BranchState, Workspace};

pub struct CommitReading<'s> {
    workspace: &'s Workspace,
    marks: Arc<RebasedMarks>,
    /// The tree after each step.
    trees: Vec<Oid>,
}

impl<'s> CommitReading<'s> {
    pub fn new(state: &BranchState<'s>, steps: impl Iterator<Item = Sides>) -> Result<Self> {
        let trees = steps.map(|sides| new_tree(state.workspace, &sides)).collect::<Result<_>>()?;
        Ok(Self { workspace: state.workspace, marks: rebased_marks(state)?, trees })
    }

    /// Whether the mark is the file as this step or a later one leaves it, or has this change in it.
    pub fn is_read(&self, step: usize, file: &ChangedFile) -> Result<bool> {
        let mark_at = |path: &RepoPath| self.marks.get(path).filter(|mark| !mark.has_conflict);
        let (repo, Some(&last)) = (&self.workspace.repo, self.trees.last()) else {
            return Ok(false);
        };
        // Most files are plainly read or unread, and need no walk through hundreds of commits.
        match (mark_at(&file.path), repo.cached_file_at(last, &file.path)?) {
            (None, Some(_)) => return Ok(false),
            (Some(mark), at_last) if mark.expected == at_last => return Ok(true),
            _ => {}
        }
        let mut path = file.path.clone();
        for (at, &tree) in self.trees.iter().enumerate().skip(step) {
            let mut entry = repo.cached_file_at(tree, &path)?;
            if entry.is_none()
                && at > step
                && let Some(to) = git::renames_between(repo, self.trees[at - 1], tree)?.get(&path)
            {
                (entry, path) = (repo.file_at(tree, to)?, to.clone());
            }
            if mark_at(&path).is_some_and(|mark| mark.expected == entry) {
                return Ok(true);
            }
        }
        if mark_at(&file.path).is_none() {
            return Ok(false);
        }
        let diff = file_diff(repo, file)?;
        Ok(!diff.has_change_without_lines()
            && !marked_hunks(self.workspace, file, &diff)?.contains(&false))
    }
}
