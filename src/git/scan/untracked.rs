//! Finds the untracked files that are not ignored, and keeps them within the limits.

use std::collections::{BTreeMap, BTreeSet};
use std::os::fd::AsFd;
use std::path::PathBuf;

use gix::index::entry::Mode as IndexMode;
use rayon::prelude::*;

use super::content::Candidate;
use super::index::Index;
use super::refused::{is_like_dot_git, refuses_folder};
use super::walk::{list, open_folder};
use crate::error::{Error, Result};
use crate::git::disk::DiskTraits;
use crate::git::repo::Repo;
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

/// Tells what git ignores.
struct Ignores<'a>(gix::AttributeStack<'a>);

impl<'a> Ignores<'a> {
    fn new(handle: &'a gix::Repository, index: &Index) -> Result<Self> {
        let stack = handle.excludes(index.rule_files(), None, Default::default());
        stack.map(Self).map_err(|cause| Error::git("read the ignore rules", cause))
    }

    /// A path whose rules cannot be read is not ignored, as in git.
    fn ignores(&mut self, path: &RepoPath, is_folder: bool) -> bool {
        let mode = if is_folder { IndexMode::DIR } else { IndexMode::FILE };
        self.0.at_path(path.as_path(), Some(mode)).is_ok_and(|found| found.is_excluded())
    }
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
    if !unknown.is_empty() {
        repo.with(|handle| {
            let mut rules = Ignores::new(handle, index)?;
            'files: for candidate in unknown {
                let path = &candidate.path;
                for folder in path.parent().components() {
                    if refuses_folder(repo, folder)? {
                        continue 'files;
                    }
                }
                if !is_like_dot_git(path.name()) && !rules.ignores(path, false) {
                    taken.push(candidate);
                }
            }
            Ok(())
        })?;
    }
    Ok(taken)
}

/// The files and nested repositories at and below the `unknown` paths, and what was left out.
/// The limits also hold for files that `git add -N` has only `announced`.
pub(super) fn explore(
    repo: &Repo,
    index: &Index,
    mut unknown: Vec<(RepoPath, bool)>,
    announced: Vec<RepoPath>,
    limits: UntrackedLimits,
    always_kept: &BTreeSet<RepoPath>,
) -> Result<(Vec<Candidate>, Vec<LeftOut>)> {
    unknown.sort_unstable();
    let share = unknown.len().div_ceil(2 * rayon::current_num_threads()).max(16);
    let shares: Result<Vec<_>> =
        unknown.par_chunks(share).map(|share| descend(repo, index, share)).collect();
    let (files, left_out): (Vec<_>, Vec<_>) = shares?.into_iter().unzip();
    let mut left_out: Vec<LeftOut> = left_out.into_iter().flatten().collect();
    let announced =
        announced.into_iter().map(|path| Untracked { top: path.as_bytes().len(), path, bytes: 0 });
    let (exempt, mut files): (Vec<_>, Vec<_>) = files
        .into_iter()
        .flatten()
        .chain(announced)
        .partition(|file| always_kept.contains(&file.path));

    shed(&mut files, &mut left_out, limits.total_files, |_| 1);
    let root = repo.root()?;
    files.par_iter_mut().for_each(|file| {
        file.bytes = root
            .join(file.path.as_path())
            .symlink_metadata()
            .map_or(0, |found| if found.is_file() { found.len() } else { 0 });
    });
    let too_large = files.extract_if(.., |file| file.bytes > limits.file_bytes);
    left_out.extend(
        too_large.map(|file| LeftOut { path: file.path, reason: LeftOutReason::LargeFile }),
    );
    shed(&mut files, &mut left_out, limits.total_bytes, |file| file.bytes);
    Ok((
        files
            .into_iter()
            .chain(exempt)
            .map(|file| Candidate { path: file.path, tracked: None })
            .collect(),
        left_out,
    ))
}

fn descend(
    repo: &Repo,
    index: &Index,
    tops: &[(RepoPath, bool)],
) -> Result<(Vec<Untracked>, Vec<LeftOut>)> {
    let root = std::fs::File::open(repo.root()?)
        .map_err(|cause| Error::io("read the working tree", &cause))?;
    let precompose = DiskTraits::of(repo)?.precompose_unicode;
    let mut waiting: Vec<_> = tops
        .iter()
        .rev()
        .map(|(path, is_folder)| (path.clone(), *is_folder, path.as_bytes().len()))
        .collect();
    let (mut files, mut left_out) = (Vec::new(), Vec::new());
    repo.with(|handle| {
        let mut rules = Ignores::new(handle, index)?;
        while let Some((path, is_folder, top)) = waiting.pop() {
            if rules.ignores(&path, is_folder) {
            } else if is_like_dot_git(path.name())
                || (is_folder && refuses_folder(repo, path.name())?)
            {
                left_out.push(LeftOut { path, reason: LeftOutReason::Rejected });
            } else if !is_folder {
                files.push(Untracked { path, top, bytes: 0 });
            } else if path.components().count() > DEEPEST {
                left_out.push(LeftOut { path, reason: LeftOutReason::LargeFolder });
            } else {
                let (mut inside, mut has_git) = (Vec::new(), false);
                let listed = open_folder(root.as_fd(), path.as_bytes())
                    .and_then(rustix::fs::Dir::new)
                    .and_then(|mut folder| {
                        list(&mut folder, precompose, |name, is_folder| match name {
                            b".git" => has_git = true,
                            _ => inside.push((path.join(name), is_folder, top)),
                        })
                    });
                match listed {
                    Ok(())
                        if has_git
                            && gix::discover::is_git(
                                &repo.root()?.join(path.as_path()).join(".git"),
                            )
                            .is_ok() =>
                    {
                        files.push(Untracked { path, top, bytes: 0 });
                    }
                    Ok(()) => waiting.extend(inside),
                    Err(rustix::io::Errno::NOENT | rustix::io::Errno::NOTDIR) => {}
                    Err(_) => left_out.push(LeftOut { path, reason: LeftOutReason::Unreadable }),
                }
            }
        }
        Ok((files, left_out))
    })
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
        let is_loose = file.top == file.path.as_bytes().len();
        let folder = if is_loose {
            file.path.parent()
        } else {
            RepoPath::new(&file.path.as_bytes()[..file.top])
        };
        groups.entry((folder, is_loose)).or_default().push(file);
    }
    let weigh = |group: &[Untracked]| group.iter().map(weight).sum::<u64>();
    let mut heaviest: std::collections::BinaryHeap<_> =
        groups.iter().map(|(key, group)| (weigh(group), key.clone())).collect();
    while let Some((group_weight, key)) = heaviest.pop().filter(|_| total > limit) {
        let group = groups.get_mut(&key).expect("every weighed group is there");
        let culprit =
            if key.1 { key.0.clone() } else { heaviest_part(key.0.clone(), group, weight) };
        group.retain(|file| !file.path.is_under(&culprit));
        total -= group_weight - weigh(group);
        heaviest.push((weigh(group), key.clone()));
        left_out.push(LeftOut {
            path: culprit,
            reason: if key.1 { LeftOutReason::ManyFiles } else { LeftOutReason::LargeFolder },
        });
    }
    files.extend(groups.into_values().flatten());
    // A folder that is left out speaks for everything in it.
    let is_folder = |item: &&LeftOut| item.reason == LeftOutReason::LargeFolder;
    let folders: foldhash::HashSet<PathBuf> =
        left_out.iter().filter(is_folder).map(|item| item.path.as_path().into()).collect();
    left_out.retain(|item| {
        !item.path.as_path().ancestors().skip(1).any(|above| folders.contains(above))
    });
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
