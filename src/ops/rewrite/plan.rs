//! A rewrite changes every file that it means to or none, and the store keeps what it replaces.

use std::collections::BTreeMap;

use super::checked::CheckedFiles;
use super::files::Rewrite;
use crate::analysis::{self, LocatedThread};
use crate::error::{Code, Result};
use crate::git::{self, Repo};
use crate::model::{Label, Replaced, RepoPath, Status, StatusChange, Thread};
use crate::ops::evidence::{snapshots_for_sending_back, take_after_snapshots};
use crate::ops::select::threads_labelled;
use crate::text::patch::FileDiff;
use crate::workspace::{Workspace, transact};

/// What `apply`, `revert` or `reject` did, or would do.
pub struct Rewritten {
    pub threads: Vec<LocatedThread>,
    /// From the files as they were to the files as they are afterwards.
    pub files: Vec<FileDiff>,
    /// Empty after a dry run.
    pub replaced: Vec<Replaced>,
}

pub struct RewritePlan {
    pub threads: Vec<Thread>,
    pub files: BTreeMap<RepoPath, Rewrite>,
}

impl RewritePlan {
    /// For the named threads, which must be about the files in this worktree.
    pub fn new(workspace: &Workspace, labels: &[Label]) -> Result<Self> {
        let threads = threads_labelled(workspace, labels)?;
        workspace.repo.root()?;
        for thread in &threads {
            let (label, state) = (thread.label, workspace.state_of(thread)?);
            if state.source.is_some() {
                let message =
                    format!("{label} is on a round's source, and not on the working tree");
                return Err(Code::NoWorktree.error(message, "have the agent revise that source"));
            } else if state.worktree != Some(0) {
                let branch = state.branch.title();
                let message = format!("{label} belongs to {branch}, which is not checked out here");
                let hint = "run this where that branch is checked out";
                return Err(Code::NoWorktree.error(message, hint));
            }
        }
        Ok(Self { threads, files: BTreeMap::new() })
    }

    /// The entry for a file, which starts as what is on disk.
    pub fn file(&mut self, repo: &Repo, path: &RepoPath) -> Result<&mut Rewrite> {
        if !self.files.contains_key(path) {
            let was = git::disk_file(repo, path)?;
            let file = Rewrite { becomes: was.clone(), was, threads: Vec::new() };
            self.files.insert(path.clone(), file);
        }
        Ok(self.files.get_mut(path).expect("it was just added"))
    }
}

/// Writes the files, and then gives each thread this status, with what it replaced.
pub fn write_and_record(
    workspace: &mut Workspace,
    reason: &str,
    RewritePlan { threads, mut files }: RewritePlan,
    change: &StatusChange,
    dry_run: bool,
) -> Result<Rewritten> {
    files.retain(|_, file| !file.threads.is_empty());
    let checked = CheckedFiles::new(&workspace.repo, files)?;
    if dry_run {
        let threads = analysis::locate_threads(workspace, threads)?;
        return Ok(Rewritten { threads, files: checked.diffs, replaced: Vec::new() });
    }
    let labels: Vec<Label> = threads.iter().map(|thread| thread.label).collect();
    let is_handled = change.to == Status::Handled;
    let recorded = checked.write(workspace, reason, |workspace| {
        let snapshots = if is_handled {
            take_after_snapshots(workspace, &Vec::from_iter(&threads), &[])?
        } else {
            snapshots_for_sending_back(workspace, &threads)?
        };
        transact(workspace, reason, |transaction| {
            checked.keep_replaced(transaction)?;
            let mut threads = threads_labelled(transaction.workspace, &labels)?;
            for thread in &mut threads {
                let mut replaced = checked.replaced.clone();
                replaced.retain(|file| checked.files[&file.path].threads.contains(&thread.label));
                let (mut change, now) =
                    (StatusChange { replaced, ..change.clone() }, snapshots.of(thread.label));
                if is_handled {
                    change.after = now
                } else {
                    change.sent_back = now
                }
                transaction.set_status(thread, change)?;
            }
            Ok(threads)
        })
    })?;
    let threads = analysis::locate_threads(workspace, recorded)?;
    Ok(Rewritten { threads, files: checked.diffs, replaced: checked.replaced })
}
