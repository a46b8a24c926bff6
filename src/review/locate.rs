//! Where each thread's text is now. It is worked out afresh on every read, and never stored.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::Review;
use super::site::Site;
use crate::error::Result;
use crate::git::FileContent;
use crate::model::{Entry, Id, Oid, RepoPath, Side, Thread};
use crate::text::Text;
use crate::text::anchor::{self, Earlier};
use crate::text::search::LineIndex;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Location {
    /// None for a thread on the whole review.
    pub path: Option<RepoPath>,
    /// Counted from 0. None if the thread is outdated, or is not on lines.
    pub lines: Option<Range<usize>>,
    /// Its text, or its file, is not there.
    pub outdated: bool,
}

/// Positions in a list of threads, by their file.
type ByPath<'t> = HashMap<&'t RepoPath, Vec<usize>>;

impl Review {
    /// Each thread's place on the branch in scope, or on its own if that one does not have it.
    pub fn locate(&self, threads: &[&Thread]) -> Result<Vec<Location>> {
        in_groups(
            threads,
            |thread| Ok(self.site_id_of(thread)),
            |id: Id, group| self.locate_at(&*self.site(id)?, group),
        )
    }

    pub(super) fn locate_at(&self, site: &Site, threads: &[&Thread]) -> Result<Vec<Location>> {
        let pinned_tree = self.pinned_trees(threads)?;
        let fixed_tree = |thread: &Thread| match (pinned_tree(thread), thread.opening().side) {
            (Some(tree), _) => Ok(Some(tree)),
            (None, Side::Old) => {
                Ok(Some(self.base_of(site).map_or(self.repo.empty_tree(), |base| base.point.tree)))
            }
            (None, Side::New) => Ok(None),
        };
        in_groups(threads, fixed_tree, |tree, group| match tree {
            Some(tree) => self.locate_in_tree(tree, group),
            None => self.locate_in_files(site, group),
        })
    }

    /// Each thread's place in a tree, at the path that it was written on. A pinned one follows a
    /// rename between its own tree and this one.
    pub(super) fn locate_in_tree(&self, tree: Oid, threads: &[&Thread]) -> Result<Vec<Location>> {
        let paths = threads
            .iter()
            .map(|thread| thread.opening().old_path.as_ref().or(thread.opening().path.as_ref()));
        let mut locations = vec![Location::default(); threads.len()];
        let read = |path: &RepoPath| self.repo.tree_file(tree, path);
        let missing = self.place_all(threads, by_path(paths.enumerate()), &mut locations, read)?;
        for (location, thread) in locations.iter_mut().zip(threads) {
            location.path.clone_from(&thread.opening().path);
        }
        let renamed_to = |position: usize| {
            let opening = threads[position].opening();
            // A tree that `gc` has dropped tells of no rename.
            let renames = self.renames_between(opening.pinned?.tree, tree).ok()?;
            renames.get(opening.path.as_ref()?).cloned()
        };
        let paths: Vec<Option<RepoPath>> = missing.iter().copied().map(renamed_to).collect();
        let moved = by_path(missing.into_iter().zip(paths.iter().map(Option::as_ref)));
        self.place_all(threads, moved, &mut locations, read)?;

        Ok(locations)
    }

    pub(super) fn locate_in_files(
        &self,
        site: &Site,
        threads: &[&Thread],
    ) -> Result<Vec<Location>> {
        let mut locations = vec![Location::default(); threads.len()];
        let written_on =
            by_path(threads.iter().map(|thread| thread.opening().path.as_ref()).enumerate());
        // Most files are where they were, and finding that out needs no walk of the working tree.
        let mut missing =
            self.place_all(threads, written_on, &mut locations, |path| self.read_file(site, path))?;
        if !missing.is_empty() {
            missing.sort_unstable();
            let paths = self.paths_now(
                site,
                &missing.iter().map(|&position| threads[position]).collect::<Vec<_>>(),
            )?;
            let moved = by_path(missing.into_iter().zip(paths.iter().map(Option::as_ref)));
            self.place_all(threads, moved, &mut locations, |path| self.file_now(site, path))?;
        }
        Ok(locations)
    }

    /// Fills in the locations, and returns the positions of the threads whose file is not there.
    fn place_all(
        &self,
        threads: &[&Thread],
        files: ByPath<'_>,
        locations: &mut [Location],
        read: impl Fn(&RepoPath) -> Result<Option<FileContent>> + Sync,
    ) -> Result<Vec<usize>> {
        let files: Vec<_> = files.into_iter().collect();
        let place = |(path, positions): &(&RepoPath, Vec<usize>)| {
            // A file that cannot be read has no text to be on, and must not hide the other threads.
            let file = read(path).unwrap_or(None);
            let group: Vec<&Thread> = positions.iter().map(|&position| threads[position]).collect();
            (file.is_some(), self.locate_in_file(path, file.as_ref(), &group))
        };
        let placed: Vec<_> = files.par_iter().map(place).collect();
        let mut missing = Vec::new();
        for ((_, positions), (is_there, found)) in files.iter().zip(placed) {
            positions
                .iter()
                .zip(found)
                .for_each(|(&position, location)| locations[position] = location);
            missing.extend(positions.iter().filter(|_| !is_there));
        }
        Ok(missing)
    }

    /// Each thread's place in this text, such as an editor's unsaved buffer.
    pub fn locate_in_text(
        &self,
        path: &RepoPath,
        text: Arc<Text>,
        threads: &[&Thread],
    ) -> Vec<Location> {
        self.locate_in_file(path, Some(&FileContent::new(Default::default(), text)), threads)
    }

    fn locate_in_file(
        &self,
        path: &RepoPath,
        file: Option<&FileContent>,
        threads: &[&Thread],
    ) -> Vec<Location> {
        let index = file.and_then(FileContent::lines).map(|text| LineIndex::new(text));
        let mut versions: HashMap<Oid, OnceCell<Option<Earlier>>> = HashMap::default();
        let locate = |thread: &&Thread| {
            let opening = thread.opening();
            let lines = opening.anchor.as_ref().zip(index.as_ref()).and_then(|(anchor, index)| {
                let versions = &mut versions;
                anchor::locate(anchor, index, move || {
                    let blob = opening.counted_in.or(opening.before.file.map(|file| file.blob))?;
                    // Without the version that tells twins apart, outdated is the safe answer.
                    let read = || {
                        Some(Earlier::new(
                            Arc::new(Text::new(self.repo.try_read(blob).ok()??)),
                            index,
                        ))
                    };
                    versions.entry(blob).or_default().get_or_init(read).as_ref()
                })
            });
            let was_there = opening.before.file.is_some()
                || opening.side == Side::Old
                || opening.pinned.is_some();
            let outdated = if opening.anchor.is_some() {
                lines.is_none()
            } else {
                file.is_none() && was_there
            };
            Location { path: Some(path.clone()), lines, outdated }
        };
        threads.iter().map(locate).collect()
    }

    /// Where each thread's file is now: where it was, unless it has been renamed.
    pub(super) fn paths_now(
        &self,
        site: &Site,
        threads: &[&Thread],
    ) -> Result<Vec<Option<RepoPath>>> {
        // Threads on the same content of the same file share one answer, from the earliest snapshot.
        let mut answers: HashMap<(RepoPath, Oid), Option<RepoPath>> = HashMap::default();
        let mut path_now = |thread: &Thread| {
            let Some(written_on) = &thread.opening().path else { return Ok(None) };
            for path in [written_on].into_iter().chain(thread.latest_path()) {
                if self.file_now(site, path).unwrap_or(None).is_some() {
                    return Ok(Some(path.clone()));
                }
            }
            let after = thread
                .after()
                .map(|after| (&after.capture, thread.latest_path().unwrap_or(written_on)));
            for (capture, path) in after.into_iter().chain([(&thread.opening().before, written_on)])
            {
                let Some(key) = capture.file.map(|file| (path.clone(), file.blob)) else {
                    continue;
                };
                if !answers.contains_key(&key) {
                    let then =
                        self.snapshot_of(capture)?.or(self.base_point(site).map(|base| base.tree));
                    for (from, entry, to) in then
                        .map(|then| self.fates(site, then, thread.events()[0].head))
                        .transpose()?
                        .into_iter()
                        .flatten()
                    {
                        answers.extend((from == *path).then(|| (key.clone(), to.clone())));
                        answers.entry((from, entry.id)).or_insert(to);
                    }
                }
                if let Some(moved) = answers.entry(key).or_default() {
                    return Ok(Some(moved.clone()));
                }
            }
            Ok(Some(written_on.clone()))
        };
        threads.iter().map(|thread| path_now(thread)).collect()
    }

    /// The files of a snapshot that are no longer there, and where each went.
    fn fates(
        &self,
        site: &Site,
        then: Oid,
        head: Option<Oid>,
    ) -> Result<Vec<(RepoPath, Entry, Option<RepoPath>)>> {
        let now = self.look(site)?;
        let renames = self.renames_between(then, now.seen)?;
        let mut fates = Vec::new();
        for delta in self.repo.diff_trees(then, now.seen)? {
            let (Some(entry), None) = (delta.old, delta.new) else { continue };
            let mut to = renames.get(&delta.path).cloned();
            if to.is_none() {
                // A file that was rewritten after `git mv` is still recognisable in the index.
                to = self.renames_between(then, now.staged)?.get(&delta.path).cloned();
            }
            fates.push((delta.path, entry, to));
        }
        // And one that was rewritten after a committed rename is recognisable in that commit.
        let lost: Vec<&RepoPath> =
            fates.iter().filter(|(.., to)| to.is_none()).map(|(path, ..)| path).collect();
        if let Some(tip) = site.head.filter(|tip| Some(*tip) != head && !lost.is_empty()) {
            let mut committed: HashMap<RepoPath, RepoPath> = HashMap::default();
            for commit in self.repo.commits_deleting(&lost, head, tip)? {
                let parent = self.repo.tree_of(self.repo.parents(commit).pop())?;
                committed.extend(
                    self.renames_between(parent, self.repo.tree_of(Some(commit))?)?
                        .as_ref()
                        .clone(),
                );
            }
            for (path, _, to) in fates.iter_mut().filter(|(.., to)| to.is_none()) {
                let Some(renamed) = committed.remove(path) else { continue };
                *to = self.repo.file_at(now.seen, &renamed)?.map(|_| renamed);
            }
        }
        Ok(fates)
    }

    /// Old path to new path.
    pub(super) fn renames_between(
        &self,
        old: Oid,
        new: Oid,
    ) -> Result<Arc<HashMap<RepoPath, RepoPath>>> {
        self.seen.renames.get((old, new), || {
            let renames =
                self.repo.renames(&self.repo.diff_trees(old, new)?, &self.seen.fingerprints)?;
            Ok(Arc::new(renames.into_iter().map(|rename| (rename.from, rename.to)).collect()))
        })
    }
}

fn by_path<'t>(paths: impl Iterator<Item = (usize, Option<&'t RepoPath>)>) -> ByPath<'t> {
    let mut files = ByPath::default();
    paths
        .filter_map(|(position, path)| Some((position, path?)))
        .for_each(|(position, path)| files.entry(path).or_default().push(position));
    files
}

/// Does `work` on the threads that share a key, and returns the results in the threads' order.
pub(super) fn in_groups<K: Ord, T>(
    threads: &[&Thread],
    key: impl Fn(&Thread) -> Result<K>,
    mut work: impl FnMut(K, &[&Thread]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let mut groups: BTreeMap<K, (Vec<usize>, Vec<&Thread>)> = BTreeMap::new();
    for (position, thread) in threads.iter().enumerate() {
        let (positions, members) = groups.entry(key(thread)?).or_default();
        positions.push(position);
        members.push(thread);
    }
    let mut results = Vec::with_capacity(threads.len());
    for (key, (positions, members)) in groups {
        results.extend(positions.into_iter().zip(work(key, &members)?));
    }
    results.sort_by_key(|(position, _)| *position);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
