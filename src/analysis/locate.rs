//! Where each thread's text is now. It is worked out afresh on every read, and never stored.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::groups::{by_branch, in_groups};
use super::renames::paths_now;
use super::rewritten::follow::{FoundCommit, commit_now};
use crate::cache::Cache;
use crate::error::Result;
use crate::git::{self, FileContent, Repo};
use crate::model::{Anchor, Id, Mode, Oid, Opening, RepoPath, Rounds, Side, Thread};
use crate::text::anchor::{self, Earlier};
use crate::text::diff;
use crate::text::lines::{Text, without_ending};
use crate::text::patch::FileDiff;
use crate::text::search::LineIndex;
use crate::workspace::{BranchState, Workspace, rounds_in};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Location {
    /// None for a thread on the whole review.
    pub path: Option<RepoPath>,
    /// Counted from 0. None if the thread is outdated, or is not on lines.
    pub lines: Option<Range<usize>>,
    /// Its text or its file is not there, or the commit whose message it is on.
    pub outdated: bool,
    /// The commit that it was written on, if that is still there.
    pub commit: Option<FoundCommit>,
}

/// Each thread's place on the current branch, or on its own if that one does not have it.
pub fn locate(workspace: &Workspace, threads: &[&Thread]) -> Result<Vec<Location>> {
    by_branch(workspace, threads, locate_at)
}

/// A pinned thread stays with its round's side as last requested, or else the one it was written on.
pub fn locate_at(state: &BranchState, threads: &[&Thread]) -> Result<Vec<Location>> {
    let (workspace, rounds) = (state.workspace, Cache::<Id, Arc<Rounds>>::default());
    locate_on(state, threads, |Opening { branch, pinned, side, .. }| {
        let Some(pinned) = pinned else { return Ok(None) };
        if let (Some(source), Side::New) = (state.source, side) {
            return Ok(Some(source.tree));
        }
        let rounds = rounds
            .get(*branch, || rounds_in(workspace, workspace.store(), *branch).map(Arc::new))?;
        Ok(pinned.round.and_then(|id| rounds.by_id(id)?.tree(*side)).or(Some(pinned.tree)))
    })
}

/// Each thread's place in the tree that is given for it, or with None in the base or the files.
pub fn locate_on(
    state: &BranchState,
    threads: &[&Thread],
    tree_of: impl Fn(&Opening) -> Result<Option<Oid>>,
) -> Result<Vec<Location>> {
    let tree = |thread: &Thread| match tree_of(thread.opening())? {
        None if thread.opening().side == Side::Old => {
            Ok(Some(state.base_point()?.map_or(state.repo.empty_tree(), |base| base.tree)))
        }
        tree => Ok(tree),
    };
    let mut locations = in_groups(threads, tree, |tree, group| match tree {
        Some(tree) => locate_in_tree(state.repo, tree, group),
        None => locate_in_files(state, group),
    })?;
    for (location, thread) in locations.iter_mut().zip(threads) {
        location.commit = commit_now(state, thread)?;
        location.outdated |= thread.is_on_message() && location.commit.is_none();
    }
    Ok(locations)
}

fn locate_in_files(state: &BranchState, threads: &[&Thread]) -> Result<Vec<Location>> {
    let mut locations = vec![Location::default(); threads.len()];
    let written_on = threads.iter().map(|thread| thread.opening().path.as_ref()).enumerate();
    // Most files are where they were, and finding that out needs no walk of the working tree.
    let missing =
        place_all(state.repo, threads, written_on, &mut locations, |path| state.read_file(path));
    let paths = paths_now(state, &Vec::from_iter(missing.iter().map(|&at| threads[at])))?;
    let moved = missing.into_iter().zip(paths.iter().map(Option::as_ref));
    place_all(state.repo, threads, moved, &mut locations, |path| state.file_now(path));
    Ok(locations)
}

/// Each thread's place in a tree, at the path that it was written on. A pinned one follows a
/// rename between its own tree and this one.
pub fn locate_in_tree(repo: &Repo, tree: Oid, threads: &[&Thread]) -> Result<Vec<Location>> {
    let openings = threads.iter().map(|thread| thread.opening());
    let paths = openings.map(|opening| opening.old_path.as_ref().or(opening.path.as_ref()));
    let mut locations = vec![Location::default(); threads.len()];
    let read = |path: &RepoPath| git::checked_out_file(repo, tree, path);
    let missing = place_all(repo, threads, paths.enumerate(), &mut locations, read);
    for (location, thread) in locations.iter_mut().zip(threads) {
        location.path.clone_from(&thread.opening().path);
    }
    let renamed_to = |position: usize| {
        let opening = threads[position].opening();
        // A tree that `gc` has dropped tells of no rename.
        let renames = git::renames_between(repo, opening.pinned?.tree, tree).ok()?;
        renames.get(opening.path.as_ref()?).cloned()
    };
    let paths: Vec<Option<RepoPath>> = missing.iter().copied().map(renamed_to).collect();
    let moved = missing.into_iter().zip(paths.iter().map(Option::as_ref));
    place_all(repo, threads, moved, &mut locations, read);

    Ok(locations)
}

/// Locates the threads at these positions in these files. Returns, in order, the positions of
/// those whose file is not there.
fn place_all<'p>(
    repo: &Repo,
    threads: &[&Thread],
    paths: impl Iterator<Item = (usize, Option<&'p RepoPath>)>,
    locations: &mut [Location],
    read: impl Fn(&RepoPath) -> Result<Option<FileContent>> + Sync,
) -> Vec<usize> {
    let mut files: HashMap<&RepoPath, Vec<usize>> = HashMap::default();
    for (position, path) in paths.filter_map(|(position, path)| Some((position, path?))) {
        files.entry(path).or_default().push(position);
    }
    let place = |(path, positions): (&RepoPath, Vec<usize>)| {
        // A file that cannot be read has no text to be on, and must not hide the other threads.
        let file = read(path).unwrap_or(None);
        let group: Vec<&Thread> = positions.iter().map(|&position| threads[position]).collect();
        (file.is_some(), positions, locate_in_file(repo, path, file.as_ref(), &group))
    };
    let mut missing = Vec::new();
    for (is_there, positions, found) in
        Vec::from_iter(files).into_par_iter().map(place).collect::<Vec<_>>()
    {
        for (&position, location) in positions.iter().zip(found) {
            locations[position] = location;
        }
        if !is_there {
            missing.extend(positions);
        }
    }
    missing.sort_unstable();
    missing
}

/// Each thread's place in this text, such as an editor's unsaved buffer.
pub fn locate_in_text(
    workspace: &Workspace,
    path: &RepoPath,
    text: Arc<Text>,
    threads: &[&Thread],
) -> Vec<Location> {
    locate_in_file(&workspace.repo, path, Some(&FileContent::new(Mode::File, text)), threads)
}

fn locate_in_file(
    repo: &Repo,
    path: &RepoPath,
    file: Option<&FileContent>,
    threads: &[&Thread],
) -> Vec<Location> {
    let index = file.and_then(FileContent::lines).map(|text| LineIndex::new(text));
    let mut versions: HashMap<Oid, OnceCell<Option<Earlier>>> = HashMap::default();
    let locate = |thread: &&Thread| {
        let opening = thread.opening();
        let lines = opening.anchor.as_ref().zip(index.as_ref()).and_then(|(anchor, index)| {
            let (versions, written_on) = (&mut versions, version_written_on(repo, path, opening));
            anchor::locate(&decoded_anchor(repo, opening, anchor, written_on), index, move || {
                let blob = written_on?;
                // Without the version that tells copies apart, outdated is the safe answer.
                let read =
                    || Some(Earlier::new(Arc::new(Text::new(repo.try_read(blob).ok()??)), index));
                versions.entry(blob).or_default().get_or_init(read).as_ref()
            })
        });
        let was_there =
            opening.before.file.is_some() || opening.side == Side::Old || opening.pinned.is_some();
        let outdated =
            if opening.anchor.is_some() { lines.is_none() } else { file.is_none() && was_there };
        Location { path: Some(path.clone()), lines, outdated, commit: None }
    };
    threads.iter().map(locate).collect()
}

/// The blob of the text in which a thread's lines were counted.
fn version_written_on(repo: &Repo, path: &RepoPath, opening: &Opening) -> Option<Oid> {
    let own = || Some(git::decoded_version(repo, path, opening.before.file?).ok()?.blob);
    opening.counted_in.or_else(own)
}

/// An anchor that an earlier release took from undecoded bytes is taken again from their text.
fn decoded_anchor<'a>(
    repo: &Repo,
    opening: &Opening,
    anchor: &'a Anchor,
    written_on: Option<Oid>,
) -> Cow<'a, Anchor> {
    if opening.counted_in.is_none()
        && written_on != opening.before.file.map(|file| file.blob)
        && let Some(text) = written_on.and_then(|blob| repo.try_read(blob).ok()?).map(Text::new)
        && anchor.end <= text.len()
    {
        return Cow::Owned(anchor::select(&LineIndex::new(&text), anchor.range()));
    }
    Cow::Borrowed(anchor)
}

/// A thread, and what is true of it now.
#[derive(Debug, Clone)]
pub struct LocatedThread {
    pub thread: Thread,
    pub location: Location,
    /// It is resolved, but its fix has been undone.
    pub regressed: bool,
}

impl LocatedThread {
    /// Whether it is listed unasked.
    pub fn needs_attention(&self) -> bool {
        self.thread.is_unresolved() || self.regressed
    }

    /// Its lines on its side of this diff, if that side really has its text there. The file may have
    /// changed between two reads, a filter may differ, or the diff may be of other versions.
    pub fn lines_in(&self, file: &FileDiff) -> Option<Range<usize>> {
        let opening = self.thread.opening();
        let text = file.text(opening.side);
        let (lines, anchor) = (self.location.lines.clone()?, opening.anchor.as_ref()?);
        if lines.end > text.len() || file.is_binary() {
            return None;
        }
        let selected = anchor.text.0.split_inclusive(|&byte| byte == b'\n').map(without_ending);
        lines.clone().map(|line| text.content(line)).eq(selected).then_some(lines)
    }
}

/// The lines of a diff's new side that have taken the place of an outdated thread's. They say where
/// its region is, and are not what it is on. None if much more than its lines was rewritten.
pub fn replacement(
    workspace: &Workspace,
    located: &LocatedThread,
    diff: &FileDiff,
) -> Option<Range<usize>> {
    const MOST_LINES_MORE: usize = 30;
    let opening = located.thread.opening();
    if !located.location.outdated || opening.counted_in.is_some() || diff.is_binary() {
        return None;
    }
    let lines = opening.anchor.as_ref()?.range();
    let before = workspace
        .kept_file(workspace.own_version(&opening.before, opening.path.as_ref()).ok()??)
        .ok()?
        .lines()?
        .clone();
    let now = diff::follow(&diff::content_hunks(&before, diff.new_text()), lines.clone());
    (now.end > 0 && now.len() <= lines.len() + MOST_LINES_MORE).then_some(now)
}
