//! Finds the untracked files that are not ignored, and keeps them within the limits.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::fs::File;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustix::fs::Dir;
use rustix::io::Errno;

use super::content::Candidate;
use super::index::Index;
use super::refused::{is_like_dot_git, refuses_folder};
use super::walk::{list, open_folder};
use crate::error::{Error, Result};
use crate::git::disk::DiskTraits;
use crate::git::repo::Repo;
use crate::git::rules::with_ignore_rules_of;
use crate::model::{LeftOut, LeftOutReason, RepoPath};

/// Only a runaway copy nests deeper than this, and trees are compared by recursion.
const DEEPEST: usize = 100;

/// How much untracked content a snapshot takes.
#[derive(Debug, Clone, Copy)]
pub struct UntrackedLimits {
    pub file_bytes: u64,
    pub total_files: u64,
    pub total_bytes: u64,
}

struct Untracked {
    path: RepoPath,
    /// The length of the path of the outermost untracked folder around it, or of its own path.
    top: usize,
    bytes: u64,
}

/// What is at and below the paths that are not tracked.
pub(super) struct Explored {
    /// Files and nested repositories.
    pub candidates: Vec<Candidate>,
    pub left_out: Vec<LeftOut>,
    /// The outermost ignored paths, and whether each is a folder.
    pub ignored: Vec<(RepoPath, bool)>,
}

/// Those of these paths that `git add -A` would take.
pub(super) fn unignored<'p>(
    repo: &Repo,
    index: &Index,
    paths: impl Iterator<Item = &'p RepoPath>,
) -> Result<Vec<Candidate>> {
    let (mut taken, unknown): (Vec<_>, Vec<_>) = paths
        .map(|path| Candidate { path: path.clone(), tracked: index.tracked(path) })
        .partition(|candidate| candidate.tracked.is_some());
    if unknown.is_empty() {
        return Ok(taken);
    }
    with_ignore_rules_of(repo, index.rule_files(), |is_ignored| {
        'files: for candidate in unknown {
            let path = &candidate.path;
            for folder in path.parent().components() {
                if refuses_folder(repo, folder)? {
                    continue 'files;
                }
            }
            if !is_like_dot_git(path.name()) && !is_ignored(path, false) {
                taken.push(candidate);
            }
        }
        Ok(taken)
    })?
}

/// The limits also apply to files that `git add -N` has only `announced`.
pub(super) fn explore(
    repo: &Repo,
    index: &Index,
    mut unknown: Vec<(RepoPath, bool)>,
    announced: Vec<RepoPath>,
    limits: UntrackedLimits,
    always_kept: &BTreeSet<RepoPath>,
) -> Result<Explored> {
    unknown.sort_unstable();
    let share = unknown.len().div_ceil(2 * rayon::current_num_threads()).max(16);
    let shares: Result<Vec<_>> =
        unknown.par_chunks(share).map(|share| descend(repo, index, share)).collect();
    let (files, left_out, ignored): (Vec<_>, Vec<_>, Vec<_>) = shares?.into_iter().collect();
    let mut left_out: Vec<LeftOut> = left_out.into_iter().flatten().collect();
    let announced =
        announced.into_iter().map(|path| Untracked { top: path.as_bytes().len(), path, bytes: 0 });
    let all = files.into_iter().flatten().chain(announced);
    let (exempt, mut files): (Vec<_>, Vec<_>) = all.partition(|it| always_kept.contains(&it.path));

    shed(&mut files, &mut left_out, limits.total_files, |_| 1);
    let root = repo.root()?;
    files.par_iter_mut().for_each(|file| {
        let found = root.join(file.path.as_path()).symlink_metadata();
        file.bytes = found.map_or(0, |found| if found.is_file() { found.len() } else { 0 });
    });
    for file in files.extract_if(.., |file| file.bytes > limits.file_bytes) {
        left_out.push(LeftOut { path: file.path, reason: LeftOutReason::LargeFile });
    }
    shed(&mut files, &mut left_out, limits.total_bytes, |file| file.bytes);
    let kept = files.into_iter().chain(exempt);
    let candidates = kept.map(|file| Candidate { path: file.path, tracked: None }).collect();
    Ok(Explored { candidates, left_out, ignored: ignored.into_iter().flatten().collect() })
}

/// The files, what is left out, and what is ignored.
type Descended = (Vec<Untracked>, Vec<LeftOut>, Vec<(RepoPath, bool)>);

fn descend(repo: &Repo, index: &Index, tops: &[(RepoPath, bool)]) -> Result<Descended> {
    let workdir = repo.root()?;
    let root = File::open(workdir).map_err(|cause| Error::io("read the working tree", &cause))?;
    let precompose = DiskTraits::of(repo)?.precompose_unicode;
    let start =
        |(path, is_folder): &(RepoPath, bool)| (path.clone(), *is_folder, path.as_bytes().len());
    let mut waiting: Vec<_> = tops.iter().rev().map(start).collect();
    let dot_git = |path: &RepoPath| workdir.join(path.as_path()).join(".git");
    let (mut files, mut left_out, mut ignored) = Descended::default();
    with_ignore_rules_of(repo, index.rule_files(), |is_ignored| {
        while let Some((path, is_folder, top)) = waiting.pop() {
            if is_ignored(&path, is_folder) {
                ignored.push((path, is_folder));
                continue;
            }
            if is_like_dot_git(path.name()) || (is_folder && refuses_folder(repo, path.name())?) {
                left_out.push(LeftOut { path, reason: LeftOutReason::Rejected });
            } else if !is_folder {
                files.push(Untracked { path, top, bytes: 0 });
            } else if path.components().count() > DEEPEST {
                left_out.push(LeftOut { path, reason: LeftOutReason::LargeFolder });
            } else {
                let (mut inside, mut has_git) = (Vec::new(), false);
                let visit = |name: &[u8], is_folder| match name {
                    b".git" => has_git = true,
                    _ => inside.push((path.join(name), is_folder, top)),
                };
                let folder = open_folder(root.as_fd(), path.as_bytes()).and_then(Dir::new);
                match folder.and_then(|mut folder| list(&mut folder, precompose, visit)) {
                    Ok(()) if has_git && is_linked_worktree(repo, &dot_git(&path)) => {}
                    Ok(()) if has_git && gix::discover::is_git(&dot_git(&path)).is_ok() => {
                        files.push(Untracked { path, top, bytes: 0 })
                    }
                    Ok(()) => waiting.extend(inside),
                    Err(Errno::NOENT | Errno::NOTDIR) => {}
                    Err(_) => left_out.push(LeftOut { path, reason: LeftOutReason::Unreadable }),
                }
            }
        }
        Ok((files, left_out, ignored))
    })?
}

/// Another worktree of this repository has a branch and a review of its own.
fn is_linked_worktree(repo: &Repo, dot_git: &Path) -> bool {
    let git_dir = gix::discover::path::from_gitdir_file(dot_git).ok();
    let git_dir = git_dir.and_then(|git_dir| git_dir.canonicalize().ok());
    git_dir.is_some_and(|it| it.parent() == Some(&repo.common_dir().join("worktrees")))
}

/// Leaves out the heaviest untracked folders until the rest weigh no more than the limit.
fn shed(
    files: &mut Vec<Untracked>,
    left_out: &mut Vec<LeftOut>,
    limit: u64,
    weight: fn(&Untracked) -> u64,
) {
    let mut total: u64 = files.iter().map(weight).sum();
    if total <= limit {
        return;
    }
    // Files that lie loose in a tracked folder go together, under that folder's name.
    let mut groups: BTreeMap<(RepoPath, bool), Vec<Untracked>> = BTreeMap::new();
    for file in files.drain(..) {
        let (path, is_loose) = (&file.path, file.top == file.path.as_bytes().len());
        let folder =
            if is_loose { path.parent() } else { RepoPath::new(&path.as_bytes()[..file.top]) };
        groups.entry((folder, is_loose)).or_default().push(file);
    }
    let weigh = |group: &[Untracked]| group.iter().map(weight).sum::<u64>();
    let mut heaviest: BinaryHeap<_> =
        groups.iter().map(|(key, group)| (weigh(group), key.clone())).collect();
    while total > limit
        && let Some((group_weight, key)) = heaviest.pop()
    {
        let group = groups.get_mut(&key).expect("every weighed group is there");
        let (path, reason) = if key.1 {
            (key.0.clone(), LeftOutReason::ManyFiles)
        } else {
            (heaviest_part(key.0.clone(), group, weight), LeftOutReason::LargeFolder)
        };
        group.retain(|file| !file.path.is_under(&path));
        total -= group_weight - weigh(group);
        heaviest.push((weigh(group), key));
        left_out.push(LeftOut { path, reason });
    }
    files.extend(groups.into_values().flatten());
    // A folder that is left out stands for everything in it.
    let is_folder = |item: &&LeftOut| item.reason == LeftOutReason::LargeFolder;
    let folders: foldhash::HashSet<PathBuf> =
        left_out.iter().filter(is_folder).map(|item| item.path.as_path().into()).collect();
    left_out.retain(|it| !it.path.as_path().ancestors().skip(1).any(|up| folders.contains(up)));
}

/// The folder to blame: in a new `web/`, its `node_modules` and not the sources beside it.
fn heaviest_part(folder: RepoPath, files: &[Untracked], weight: fn(&Untracked) -> u64) -> RepoPath {
    let (mut blamed, mut looking_at) = (folder.clone(), folder);
    loop {
        let depth = looking_at.components().count();
        let (mut total, mut subfolders) = (0, foldhash::HashMap::<&[u8], u64>::default());
        for file in files.iter().filter(|file| file.path.is_under(&looking_at)) {
            total += weight(file);
            let mut below = file.path.components().skip(depth);
            if let (Some(subfolder), Some(_)) = (below.next(), below.next()) {
                *subfolders.entry(subfolder).or_default() += weight(file);
            }
        }
        let Some((name, most)) = subfolders.into_iter().find(|(_, part)| part * 2 > total) else {
            return blamed;
        };
        looking_at = looking_at.join(name);
        if most < total {
            blamed = looking_at.clone();
        }
    }
}
