//! Builds the working tree's git tree, from what the walk found.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::content::{Candidate, Cleaner, Examined};
use super::index::Index;
use super::untracked::{self, Explored, UntrackedLimits};
use super::walk;
use crate::error::Result;
use crate::git::disk::{FileContent, disk_file};
use crate::git::history::tree_of;
use crate::git::repo::Repo;
use crate::git::trees::{Delta, TreeEdit};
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
    pub tree: Oid,
    /// What is staged.
    pub staged: Oid,
    /// In the order of their paths.
    pub left_out: Vec<LeftOut>,
    /// The outermost ignored paths, and whether each is a folder.
    pub ignored: Vec<(RepoPath, bool)>,
}

pub fn scan_worktree(repo: &Repo, options: &ScanOptions<'_>) -> Result<Scan> {
    let _step = Step::begin("Looking for changes", 0);
    let index = Index::read(repo)?;
    let prepare = || {
        index.rule_files();
        index.tree(repo)
    };
    let (walked, staged) = rayon::join(|| walk::walk(repo, &index), prepare);
    let (walked, staged) = (walked?, staged?);
    let ScanOptions { limits, always_kept, .. } = *options;
    let Explored { candidates: untracked, mut left_out, ignored } =
        untracked::explore(repo, &index, walked.unknown, walked.announced, limits, always_kept)?;
    for path in walked.unreadable {
        left_out.push(LeftOut { path, reason: LeftOutReason::Unreadable });
    }

    let mut as_read: HashMap<_, _> =
        options.as_read.iter().map(|(path, file)| (path, file)).collect();
    let mut candidates: Vec<Candidate> = walked.suspect.into_iter().chain(untracked).collect();
    let found = candidates.iter().map(|candidate| &candidate.path).chain(&walked.deleted);
    let found: HashSet<_> = found.filter(|path| as_read.contains_key(path)).collect();
    // Git does not filter an untouched file again, and under new attributes that would change it.
    as_read.retain(|path, file| {
        let is_as_read = |now: Option<FileContent>| now.is_some_and(|now| now.has_content_of(file));
        found.contains(path)
            || !index.is_staged(path)
            || !disk_file(repo, path).is_ok_and(is_as_read)
    });
    candidates.retain(|candidate| !as_read.contains_key(&candidate.path));
    candidates.extend(untracked::unignored(repo, &index, as_read.keys().copied())?);
    candidates.sort_unstable_by(|a, b| a.path.cmp(&b.path));

    let mut snapshot: TreeEdit = walked.deleted.iter().map(|path| (path, None)).collect();
    let mut compared = TreeEdit::default();
    let outcomes = examine_all(repo, &index, &candidates, &as_read, options.will_save)?;
    for (Candidate { path, tracked }, outcome) in candidates.into_iter().zip(outcomes) {
        let reason = match outcome {
            Examined::Gone => {
                // What took its place may be a folder, whose files then stand below this removal.
                snapshot.set(&path, None);
                None
            }
            Examined::Kept(entry, reason) => {
                if tracked != Some(entry) || !index.is_staged(&path) {
                    snapshot.set(&path, Some(entry));
                }
                reason
            }
            Examined::LeftOut(entry, reason) => {
                if entry.is_some() {
                    compared.set(&path, entry);
                }
                Some(reason)
            }
        };
        left_out.extend(reason.map(|reason| LeftOut { path, reason }));
    }
    let snapshot = repo.edit_tree(staged, &snapshot)?;
    let tree = repo.edit_tree(snapshot, &compared)?;
    let mut scan = Scan { snapshot, tree, staged, left_out, ignored };
    leave_out_staged(repo, &index, tree_of(repo, options.head)?, &mut scan)?;
    scan.left_out.sort();
    scan.left_out.dedup();
    Ok(scan)
}

/// Being staged makes nothing safe to keep: it may never be committed.
fn leave_out_staged(repo: &Repo, index: &Index, committed: Oid, scan: &mut Scan) -> Result<()> {
    if committed == scan.staged {
        return Ok(());
    }
    let mut edit = TreeEdit::default();
    let deltas = repo.diff_trees(committed, scan.staged)?;
    repo.with(|handle| {
        let mut cleaner = Cleaner::new(repo, handle, &index.file, index.rule_files())?;
        for Delta { path, old, new } in deltas {
            if let Some(entry) = new
                && let Some(reason) = cleaner.objection(&path, old, entry)?
                && repo.file_at(scan.snapshot, &path)? == new
            {
                edit.set(&path, old);
                scan.left_out.push(LeftOut { path, reason });
            }
        }
        scan.snapshot = repo.edit_tree(scan.snapshot, &edit)?;
        Ok(())
    })
}

/// What is staged, without a look at the working tree.
pub fn staged_tree(repo: &Repo) -> Result<Oid> {
    Index::read(repo)?.tree(repo)
}

fn examine_all(
    repo: &Repo,
    index: &Index,
    candidates: &[Candidate],
    as_read: &HashMap<&RepoPath, &FileContent>,
    will_save: bool,
) -> Result<Vec<Examined>> {
    // Each share starts its own filter processes, so there are only a few.
    let share = candidates.len().div_ceil(4 * rayon::current_num_threads()).max(8);
    let step = Step::begin("Reading files", candidates.len());
    let examine_share = |share: &[Candidate]| {
        repo.with(|handle| {
            let mut cleaner = Cleaner::new(repo, handle, &index.file, index.rule_files())?;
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
