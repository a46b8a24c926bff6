//! The view of one commit of the change.

use std::collections::BTreeSet;

use super::commits::step_subject;
use super::files::DocumentFile;
use crate::analysis::{CommitReading, LocatedThread, ReviewState};
use crate::error::Result;
use crate::model::{Oid, RepoPath};
use crate::ops::{self, CommitStep};
use crate::workspace::Workspace;

/// The commit with this id. Once a rebase has replaced it, the one in its position.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct StepChoice {
    pub id: Option<Oid>,
    /// Counted from 0. Any that is past the end means the last.
    pub position: usize,
}

pub struct ShownStep {
    pub steps: Vec<CommitStep>,
    pub position: usize,
}

impl ShownStep {
    /// None if there is neither a commit nor uncommitted work.
    pub fn find(workspace: &Workspace, choice: StepChoice) -> Result<Option<Self>> {
        let steps = ops::steps(workspace)?;
        let Some(last) = steps.len().checked_sub(1) else { return Ok(None) };
        let named = choice.id.and_then(|id| steps.iter().position(|step| step.id() == Some(id)));
        Ok(Some(Self { position: named.unwrap_or(choice.position.min(last)), steps }))
    }

    pub fn step(&self) -> &CommitStep {
        &self.steps[self.position]
    }

    /// None past the end.
    pub fn choice_at(&self, position: usize) -> Option<StepChoice> {
        Some(StepChoice { id: self.steps.get(position)?.id(), position })
    }

    /// `Commit 2/5`
    pub fn name(&self) -> String {
        let kind = if self.step().commit.is_some() { "Commit" } else { "Step" };
        format!("{kind} {}/{}", self.position + 1, self.steps.len())
    }

    pub fn title(&self) -> String {
        let id = self.step().id().map(|id| id.short() + " ");
        id.unwrap_or_default() + &step_subject(self.step())
    }

    /// The commit's author and message, a line each.
    pub fn notes(&self) -> Vec<String> {
        let Some(commit) = &self.step().commit else { return Vec::new() };
        let mut notes = Vec::from_iter(commit.message.lines().map(str::to_owned));
        notes.extend([String::new(), format!("Commit {} by {}", commit.id.short(), commit.author)]);
        if commit.is_merge() {
            notes.push("A merge. Only what it did beyond merging is shown.".to_owned());
        }
        notes
    }

    /// Says which files are read in this step. Of the threads it leaves those that were written on
    /// it, or on no commit and have their text in its files, and all in the files that were `opened`.
    pub fn narrow(
        &self,
        workspace: &Workspace,
        files: &mut Vec<DocumentFile>,
        threads: &[LocatedThread],
        opened: &BTreeSet<RepoPath>,
    ) -> Result<()> {
        let sides = self.steps.iter().map(|step| step.sides);
        let (reading, id) = (CommitReading::new(&workspace.current()?, sides)?, self.step().id());
        for file in files.iter_mut() {
            let is_changed = file.review.is_some();
            if is_changed {
                let is_read = reading.is_read(self.position, &file.change)?;
                file.review =
                    Some(if is_read { ReviewState::Reviewed } else { ReviewState::Unreviewed });
            }
            let belongs = |LocatedThread { location, .. }: &LocatedThread| match &location.commit {
                Some(commit) => Some(commit.id) == id,
                None => is_changed && !location.outdated,
            };
            file.threads.retain(|&at| opened.contains(&file.change.path) || belongs(&threads[at]));
        }
        files.retain(|file| {
            let path = &file.change.path;
            let is_message = path.is_root() && id.is_some();
            is_message || file.review.is_some() || !file.threads.is_empty() || opened.contains(path)
        });
        Ok(())
    }
}
