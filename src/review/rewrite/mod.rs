//! The two operations that change the working tree: applying a suggestion, and reverting a fix.
//! Each changes every file that it means to or none, and the store keeps what it replaces.

mod apply;
mod files;
mod revert;

use std::collections::BTreeMap;

use super::write::Draft;
use super::{Review, Shown};
use crate::error::{Code, Error, Result};
use crate::git::FileContent;
use crate::model::{Entry, Label, Replaced, RepoPath, Thread};
use crate::text::patch::{FileDiff, FileSide};

/// What `apply` or `revert` did, or would do.
pub struct Rewritten {
    pub threads: Vec<Shown>,
    /// From the files as they were to the files as they are afterwards.
    pub files: Vec<FileDiff>,
    /// Empty after a dry run.
    pub replaced: Vec<Replaced>,
}

/// One file as it was read, and as it is to become. None is no file.
struct Rewrite {
    was: Option<FileContent>,
    becomes: Option<FileContent>,
    /// The threads on whose account it changes.
    threads: Vec<Label>,
}

#[derive(Default)]
struct Plan(BTreeMap<RepoPath, Rewrite>);

impl Review {
    /// The plan's entry for a file, which starts as what is on disk.
    fn planned<'p>(&self, plan: &'p mut Plan, path: &RepoPath) -> Result<&'p mut Rewrite> {
        if !plan.0.contains_key(path) {
            let was = self.repo.disk_file(path)?;
            plan.0.insert(path.clone(), Rewrite { becomes: was.clone(), was, threads: Vec::new() });
        }
        Ok(plan.0.get_mut(path).expect("it was just added"))
    }

    /// The named threads, which must be about the files in this worktree.
    fn threads_to_rewrite(&self, labels: &[Label]) -> Result<Vec<Thread>> {
        let threads = self.threads_labelled(labels)?;
        self.repo.root()?;
        for thread in &threads {
            let site = self.site_of(thread)?;
            if site.worktree != Some(0) {
                return Err(Error::new(
                    Code::NoWorktree,
                    format!(
                        "{} belongs to {}, which is not checked out here",
                        thread.label,
                        site.branch.title()
                    ),
                    "run this where that branch is checked out",
                ));
            }
        }
        Ok(threads)
    }

    /// Writes the files, and then lets `record` add the events, with what each thread replaced.
    fn carry_out<Ready>(
        &mut self,
        reason: &str,
        (threads, mut plan): (Vec<Thread>, Plan),
        dry_run: bool,
        prepare: impl FnOnce(&Review, &[Thread]) -> Result<Ready>,
        record: impl Fn(&mut Draft<'_>, &mut Thread, &Ready, Vec<Replaced>) -> Result<()>,
    ) -> Result<Rewritten> {
        let mut diffs = Vec::new();
        plan.0.retain(|_, file| {
            !file.threads.is_empty() && (file.was.is_some() || file.becomes.is_some())
        });
        for (path, file) in &plan.0 {
            files::check_writable(self.repo.root()?, path, file)?;
            let side = |content: &FileContent| {
                Ok(FileSide {
                    path: path.clone(),
                    entry: self.repo.hold_version(content)?.entry(),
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
                threads: self.show_threads(threads)?,
                files: diffs,
                replaced: Vec::new(),
            });
        }
        // What is about to be replaced is made durable first. This also shows that the store can be written.
        let keep = |draft: &mut Draft<'_>, replaced: &[Replaced]| {
            replaced
                .iter()
                .filter_map(|file| file.blob)
                .for_each(|blob| draft.changes.keep(Entry::file(blob)))
        };
        self.write(reason, |draft| {
            keep(draft, &replaced);
            Ok(())
        })?;
        files::write_all(
            &self.repo,
            plan.0.iter().map(|(path, file)| (path, &file.was, &file.becomes)),
        )?;
        self.seen = Default::default();

        let labels: Vec<Label> = threads.iter().map(|thread| thread.label).collect();
        let recorded = prepare(self, &threads).and_then(|ready| {
            self.write(reason, |draft| {
                keep(draft, &replaced);
                let mut threads = draft.review.threads_labelled(&labels)?;
                for thread in &mut threads {
                    let own = replaced
                        .iter()
                        .filter(|file| plan.0[&file.path].threads.contains(&thread.label))
                        .cloned()
                        .collect();
                    record(draft, thread, &ready, own)?;
                }
                Ok(threads)
            })
        });
        if recorded.is_err() {
            files::write_all(
                &self.repo,
                plan.0.iter().map(|(path, file)| (path, &file.becomes, &file.was)),
            )?;
        }
        Ok(Rewritten { threads: self.show_threads(recorded?)?, files: diffs, replaced })
    }
}
