//! A rewrite changes every file that it means to or none, and the store keeps what it replaces.

use std::collections::BTreeMap;

use super::files::{self, Rewrite};
use crate::analysis::{self, LocatedThread};
use crate::error::{Code, Result};
use crate::git::{self, FileContent, Repo};
use crate::model::{Entry, Label, Replaced, RepoPath, Thread};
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

#[derive(Default)]
pub struct RewritePlan(BTreeMap<RepoPath, Rewrite>);

/// The plan's entry for a file, which starts as what is on disk.
pub fn planned<'p>(
    repo: &Repo,
    plan: &'p mut RewritePlan,
    path: &RepoPath,
) -> Result<&'p mut Rewrite> {
    if !plan.0.contains_key(path) {
        let was = git::disk_file(repo, path)?;
        plan.0.insert(path.clone(), Rewrite { becomes: was.clone(), was, threads: Vec::new() });
    }
    Ok(plan.0.get_mut(path).expect("it was just added"))
}

/// The named threads, which must be about the files in this worktree.
pub fn threads_to_rewrite(workspace: &Workspace, labels: &[Label]) -> Result<Vec<Thread>> {
    let threads = threads_labelled(workspace, labels)?;
    workspace.repo.root()?;
    for thread in &threads {
        let state = workspace.state_of(thread)?;
        if state.worktree != Some(0) {
            return Err(Code::NoWorktree.error(
                format!(
                    "{} belongs to {}, which is not checked out here",
                    thread.label,
                    state.branch.title()
                ),
                "run this where that branch is checked out",
            ));
        }
    }
    Ok(threads)
}

/// Writes the files, and then lets `record` add the events, with what each thread replaced.
pub fn write_and_record<Ready>(
    workspace: &mut Workspace,
    reason: &str,
    (threads, mut plan): (Vec<Thread>, RewritePlan),
    dry_run: bool,
    prepare: impl FnOnce(&Workspace, &[Thread]) -> Result<Ready>,
    record: impl Fn(&mut Transaction<'_>, &mut Thread, &Ready, Vec<Replaced>) -> Result<()>,
) -> Result<Rewritten> {
    let mut diffs = Vec::new();
    plan.0.retain(|_, file| {
        !file.threads.is_empty() && (file.was.is_some() || file.becomes.is_some())
    });
    for (path, file) in &plan.0 {
        files::check_writable(workspace.repo.root()?, path, file)?;
        let side = |content: &FileContent| {
            Ok(FileSide {
                path: path.clone(),
                entry: git::version_in_memory(&workspace.repo, content)?.entry(),
                text: content.text.clone(),
            })
        };
        diffs.push(FileDiff::new(
            file.was.as_ref().map(side).transpose()?,
            file.becomes.as_ref().map(side).transpose()?,
        ));
    }
    let replaced: Vec<Replaced> = diffs
        .iter()
        .map(|diff| Replaced {
            path: diff.path().clone(),
            blob: diff.old.as_ref().map(|side| side.entry.id),
        })
        .collect();
    diffs.retain(FileDiff::is_changed);
    if dry_run {
        return Ok(Rewritten {
            threads: analysis::locate_threads(workspace, threads)?,
            files: diffs,
            replaced: Vec::new(),
        });
    }
    // What is about to be replaced is made durable first. This also shows that the store can be written.
    let keep = |transaction: &mut Transaction<'_>, replaced: &[Replaced]| {
        replaced
            .iter()
            .filter_map(|file| file.blob)
            .for_each(|blob| transaction.changes.keep(Entry::file(blob)))
    };
    transact(workspace, reason, |transaction| {
        keep(transaction, &replaced);
        Ok(())
    })?;
    files::write_all(
        &workspace.repo,
        plan.0.iter().map(|(path, file)| (path, &file.was, &file.becomes)),
    )?;
    workspace.forget_files();

    let labels: Vec<Label> = threads.iter().map(|thread| thread.label).collect();
    let recorded = prepare(workspace, &threads).and_then(|ready| {
        transact(workspace, reason, |transaction| {
            keep(transaction, &replaced);
            let mut threads = threads_labelled(transaction.workspace, &labels)?;
            for thread in &mut threads {
                let own = replaced
                    .iter()
                    .filter(|file| plan.0[&file.path].threads.contains(&thread.label))
                    .cloned()
                    .collect();
                record(transaction, thread, &ready, own)?;
            }
            Ok(threads)
        })
    });
    if recorded.is_err() {
        files::write_all(
            &workspace.repo,
            plan.0.iter().map(|(path, file)| (path, &file.becomes, &file.was)),
        )?;
    }
    Ok(Rewritten {
        threads: analysis::locate_threads(workspace, recorded?)?,
        files: diffs,
        replaced,
    })
}
