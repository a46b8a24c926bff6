//! A rewrite changes every file that it means to or none, and the store keeps what it replaces.

use std::collections::BTreeMap;

use super::files::{Rewrite, check_writable, keep_encoding, write_all};
use crate::analysis::{self, LocatedThread};
use crate::error::{Code, Result};
use crate::git::{self, FileContent, Kind, Repo};
use crate::model::{Entry, Label, Replaced, RepoPath, Status, StatusChange, Thread};
use crate::ops::evidence::{snapshots_for_sending_back, take_after_snapshots};
use crate::ops::select::threads_labelled;
use crate::text::patch::{FileDiff, FileSide};
use crate::workspace::{Transaction, Workspace, transact};

/// What `apply` or `revert` did, or would do.
pub struct Rewritten {
    pub threads: Vec<LocatedThread>,
    /// From the files as they were to the files as they are afterwards.
    pub files: Vec<FileDiff>,
    /// Empty after a dry run.
    pub replaced: Vec<Replaced>,
}

pub struct RewritePlan {
    pub threads: Vec<Thread>,
    files: BTreeMap<RepoPath, Rewrite>,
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
    let (mut diffs, mut replaced) = (Vec::new(), Vec::new());
    files.retain(|_, file| {
        !file.threads.is_empty() && (file.was.is_some() || file.becomes.is_some())
    });
    for (path, file) in &mut files {
        check_writable(workspace.repo.root()?, path, file)?;
        let bytes = keep_encoding(&workspace.repo, path, file)?;
        let blob = bytes.map(|it| workspace.repo.in_memory(Kind::Blob, it.bytes())).transpose()?;
        replaced.push(Replaced { path: path.clone(), blob });
        let side = |content: &FileContent| {
            let entry = git::version_in_memory(&workspace.repo, content)?.entry();
            Ok(FileSide { path: path.clone(), entry, text: content.text.clone() })
        };
        let old = file.was.as_ref().map(side).transpose()?;
        diffs.push(FileDiff::new(old, file.becomes.as_ref().map(side).transpose()?));
    }
    diffs.retain(FileDiff::is_changed);
    if dry_run {
        let threads = analysis::locate_threads(workspace, threads)?;
        return Ok(Rewritten { threads, files: diffs, replaced: Vec::new() });
    }

    let keep_replaced = |transaction: &mut Transaction| {
        for blob in replaced.iter().filter_map(|file| file.blob) {
            transaction.changes.keep(Entry::file(blob));
        }
        Ok(())
    };
    // What is about to be replaced is made durable first, which also proves the store writable.
    transact(workspace, reason, keep_replaced)?;
    write_all(&workspace.repo, files.iter().map(|(path, file)| (path, &file.was, &file.becomes)))?;
    workspace.forget_files();

    let labels: Vec<Label> = threads.iter().map(|thread| thread.label).collect();
    let is_handled = change.to == Status::Handled;
    let snapshots = if is_handled {
        take_after_snapshots(workspace, &Vec::from_iter(&threads), &[])
    } else {
        snapshots_for_sending_back(workspace, &threads)
    };
    let recorded = snapshots.and_then(|snapshots| {
        transact(workspace, reason, |transaction| {
            keep_replaced(transaction)?;
            let mut threads = threads_labelled(transaction.workspace, &labels)?;
            for thread in &mut threads {
                let mut replaced = replaced.clone();
                replaced.retain(|file| files[&file.path].threads.contains(&thread.label));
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
    });
    if recorded.is_err() {
        let back = files.iter().map(|(path, file)| (path, &file.becomes, &file.was));
        write_all(&workspace.repo, back)?;
    }
    let threads = analysis::locate_threads(workspace, recorded?)?;
    Ok(Rewritten { threads, files: diffs, replaced })
}
