//! The working tree as a git tree: what `git add -A` and `git write-tree` would give, without
//! touching the index. One parallel walk finds what may differ from the index, and only that is read.

mod content;
mod index;
mod refused;
mod tidy;
mod untracked;
mod walk;

use std::collections::BTreeSet;

use rayon::prelude::*;

use self::content::{Candidate, Cleaner, Outcome};
use self::index::Index;
pub use self::untracked::UntrackedLimits;
use super::{Delta, FileContent, Repo, TreeEdit};
use crate::error::Result;
use crate::model::{LeftOut, LeftOutReason, Oid, RepoPath};
use crate::progress::Step;

pub struct ScanOptions<'a> {
    /// The commit that is checked out.
    pub head: Option<Oid>,
    pub limits: UntrackedLimits,
    /// Untracked files that the limits do not apply to.
    pub always_kept: &'a BTreeSet<RepoPath>,
    /// Files that were read already and go in as they were then, so that they match their anchors.
    pub as_read: &'a [(RepoPath, FileContent)],
    /// Whether the tree will be saved. If not, no object is ever written.
    pub will_save: bool,
}

#[derive(Debug, Clone)]
pub struct Scan {
    /// The snapshot. Where it leaves a tracked file out, it has an earlier version.
    pub snapshot: Oid,
    /// The snapshot plus the left-out files that can still be compared. It is never saved.
    pub seen: Oid,
    /// What is staged.
    pub staged: Oid,
    /// In the order of their paths.
    pub left_out: Vec<LeftOut>,
}

impl Repo {
    pub fn scan(&self, options: &ScanOptions<'_>) -> Result<Scan> {
        let _step = Step::begin("Looking for changes", 0);
        let index = Index::read(self)?;
        let (walked, staged) = rayon::join(
            || walk::walk(self, &index),
            || {
                index.rule_files();
                index.tree(self)
            },
        );
        let (walked, staged) = (walked?, staged?);
        let (untracked, mut left_out) =
            untracked::explore(self, &index, walked.unknown, walked.announced, options)?;
        left_out.extend(
            walked
                .unreadable
                .into_iter()
                .map(|path| LeftOut { path, reason: LeftOutReason::Unreadable }),
        );

        let mut as_read: foldhash::HashMap<&RepoPath, &FileContent> =
            options.as_read.iter().map(|(path, file)| (path, file)).collect();
        let mut candidates: Vec<Candidate> = walked.suspect.into_iter().chain(untracked).collect();
        let found = candidates.iter().map(|candidate| &candidate.path).chain(&walked.deleted);
        let found: foldhash::HashSet<&RepoPath> =
            found.filter(|path| as_read.contains_key(path)).collect();
        // Git does not filter an untouched file again, and under new attributes that would change it.
        as_read.retain(|path, file| {
            let is_as_read =
                |now: Option<FileContent>| now.is_some_and(|now| now.has_content_of(file));
            found.contains(path)
                || !index.is_staged(path)
                || !self.disk_file(path).is_ok_and(is_as_read)
        });
        candidates.retain(|candidate| !as_read.contains_key(&candidate.path));
        candidates.extend(untracked::unignored(self, &index, as_read.keys().copied())?);
        candidates.sort_unstable_by(|a, b| a.path.cmp(&b.path));

        let (mut snapshot, mut seen) = (TreeEdit::default(), TreeEdit::default());
        walked.deleted.iter().for_each(|path| snapshot.set(path, None));
        let outcomes = self.examine(&index, &candidates, &as_read, options.will_save)?;
        for (Candidate { path, tracked }, outcome) in candidates.into_iter().zip(outcomes) {
            let reason = match outcome {
                Outcome::Gone => {
                    // What took its place may be a folder, whose files then stand below this removal.
                    snapshot.set(&path, None);
                    None
                }
                Outcome::Kept(entry, reason) => {
                    if tracked != Some(entry) || !index.is_staged(&path) {
                        snapshot.set(&path, Some(entry));
                    }
                    reason
                }
                Outcome::LeftOut(entry, reason) => {
                    entry.into_iter().for_each(|entry| seen.set(&path, Some(entry)));
                    Some(reason)
                }
            };
            left_out.extend(reason.map(|reason| LeftOut { path, reason }));
        }
        let snapshot = self.edit_tree(staged, &snapshot)?;
        let mut scan = Scan { snapshot, seen: self.edit_tree(snapshot, &seen)?, staged, left_out };
        self.leave_out_staged(&index, self.tree_of(options.head)?, &mut scan)?;
        scan.left_out.sort();
        scan.left_out.dedup();
        Ok(scan)
    }

    /// Being staged makes nothing safe to keep: it may never be committed.
    fn leave_out_staged(&self, index: &Index, committed: Oid, scan: &mut Scan) -> Result<()> {
        if committed == scan.staged {
            return Ok(());
        }
        let mut edit = TreeEdit::default();
        let deltas = self.diff_trees(committed, scan.staged)?;
        self.with(|handle| {
            let mut cleaner = Cleaner::new(self, handle, &index.file, index.rule_files())?;
            for Delta { path, old, new } in deltas {
                if let Some(entry) = new
                    && let Some(reason) = cleaner.objection(&path, old, entry)?
                    && self.file_at(scan.snapshot, &path)? == new
                {
                    edit.set(&path, old);
                    scan.left_out.push(LeftOut { path, reason });
                }
            }
            scan.snapshot = self.edit_tree(scan.snapshot, &edit)?;
            Ok(())
        })
    }

    /// What is staged, without a look at the working tree.
    pub fn staged_tree(&self) -> Result<Oid> {
        Index::read(self)?.tree(self)
    }

    /// A file's content as git would store it.
    pub(super) fn read_cleaned(&self, path: &RepoPath) -> Result<Vec<u8>> {
        let index = Index::shared(self)?;
        let raw = self.disk_file(path)?.and_then(|file| file.text).unwrap_or_default();
        self.with(|handle| {
            Cleaner::new(self, handle, &index, &index)?.clean(path, raw.bytes().to_vec())
        })
    }

    fn examine(
        &self,
        index: &Index,
        candidates: &[Candidate],
        as_read: &foldhash::HashMap<&RepoPath, &FileContent>,
        will_save: bool,
    ) -> Result<Vec<Outcome>> {
        // Each share starts its own filter processes, so there are only a few.
        let share = candidates.len().div_ceil(4 * rayon::current_num_threads()).max(8);
        let step = Step::begin("Reading files", candidates.len());
        let examine_share = |share: &[Candidate]| {
            self.with(|handle| {
                let mut cleaner = Cleaner::new(self, handle, &index.file, index.rule_files())?;
                let examine = |candidate: &Candidate| {
                    step.advance();
                    cleaner.examine(candidate, as_read.get(&candidate.path).copied(), will_save)
                };
                share.iter().map(examine).collect::<Result<Vec<_>>>()
            })
        };
        let shares: Result<Vec<_>> = candidates.par_chunks(share).map(examine_share).collect();
        Ok(shares?.into_iter().flatten().collect())
    }
}
