//! The two sides of what is reviewed, and the files and threads between them.

use super::compare::{ChangedFile, Comparison, compare_trees, compare_with_files, whole_change};
use super::documents::document_at;
use super::locate::{LocatedThread, locate_on};
use crate::error::Result;
use crate::git;
use crate::model::{Id, Oid, Pinned, RepoPath, Round, Side, Thread, Version};
use crate::workspace::Workspace;

/// The comparison that a thread was written on. Outside a round, only its own side is known.
pub fn sides_of_thread(workspace: &Workspace, thread: &Thread) -> Result<Sides> {
    let opening = thread.opening();
    let Some(pinned) = opening.pinned else { return Ok(Sides::default()) };
    let alone = Sides { old: Some(pinned.tree), new: Some(pinned.tree), round: None };
    Ok(workspace.pinned_round(thread)?.map_or(alone, |(_, round)| Sides::from(&round)))
}

/// The two sides of a source. The default is the change under review.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Sides {
    /// None for the base.
    pub old: Option<Oid>,
    /// None for the working tree.
    pub new: Option<Oid>,
    pub round: Option<Id>,
}

impl From<&Round> for Sides {
    fn from(round: &Round) -> Self {
        Self { old: round.old, new: round.new, round: Some(round.id) }
    }
}

impl Sides {
    /// What a comment on this side stays with. None for the base and the working tree.
    pub fn pinned(&self, side: Side) -> Option<Pinned> {
        self.tree(side).map(|tree| Pinned { tree, round: self.round })
    }

    fn tree(&self, side: Side) -> Option<Oid> {
        if side == Side::Old { self.old } else { self.new }
    }
}

/// The files that differ between the sides.
pub fn compare_sides(workspace: &Workspace, sides: &Sides) -> Result<Comparison> {
    match (sides.old, sides.new) {
        (None, _) => whole_change(workspace),
        (Some(old), Some(new)) => compare_trees(&workspace.repo, old, new, &[]),
        (Some(old), None) => compare_with_files(&workspace.current()?, old),
    }
}

/// A file of the new side that is not part of the change.
pub fn unchanged_on(workspace: &Workspace, sides: &Sides, path: RepoPath) -> Result<ChangedFile> {
    let document = || document_at(workspace, &path).ok()??.new;
    let version = match sides.new.or_else(document) {
        _ if path.is_root() => None,
        Some(tree) => workspace.repo.file_at(tree, &path)?.map(Version::from),
        // A file that cannot be read must not hide its threads.
        None => {
            let file = workspace.current()?.file_now(&path).unwrap_or(None);
            match workspace.version_of(file.as_ref())? {
                Some(text) if !text.left_out => {
                    Some(git::stored_entry(&workspace.repo, &path, text.entry())?.into())
                }
                other => other,
            }
        }
    };
    let old_is_left_out = version.is_some_and(|version| version.left_out);
    Ok(ChangedFile { old_is_left_out, ..ChangedFile::unchanged(path, version.map(Version::entry)) })
}

pub fn new_tree(workspace: &Workspace, sides: &Sides) -> Result<Oid> {
    sides.new.map_or_else(|| Ok(workspace.current()?.scan()?.tree), Ok)
}

/// Moves each thread to where its text is on these sides, for showing it with their diff. A round
/// on something else than the whole change keeps only the threads that decide it.
pub fn place_on(
    workspace: &Workspace,
    sides: &Sides,
    threads: &mut Vec<LocatedThread>,
) -> Result<()> {
    let state = workspace.current()?;
    if let Some((id, _)) = sides.round.zip(sides.old)
        && let Some(round) = state.rounds()?.by_id(id)
    {
        threads.retain(|located| round.is_decided_by(&located.thread));
    }
    let moves = |LocatedThread { thread, .. }: &&mut LocatedThread| {
        !thread.is_on_document() && (sides.old.is_some() || thread.opening().pinned.is_some())
    };
    let moving: Vec<&mut LocatedThread> = threads.iter_mut().filter(moves).collect();
    let plain: Vec<&Thread> = moving.iter().map(|located| &located.thread).collect();
    let locations = locate_on(&state, &plain, |opening| Ok(sides.tree(opening.side)))?;
    for (located, location) in moving.into_iter().zip(locations) {
        located.location = location;
    }
    Ok(())
}
