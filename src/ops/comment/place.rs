//! Finds the files and lines that new threads are on.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::new_thread::{CountedIn, NewThread};
use super::on_commit::moved_to_worktree;
use super::selection::lines_of;
use crate::analysis;
use crate::cache::Cache;
use crate::error::{Code, Error, Result};
use crate::git::{self, FileContent};
use crate::model::{Capture, Follows, Mode, Oid, Opening, RepoPath, Side};
use crate::text::anchor;
use crate::text::lines::Text;
use crate::text::search::{Found, LineIndex};
use crate::workspace::{BranchState, Workspace};

type FilesAsRead = Vec<(RepoPath, FileContent)>;

/// One file, read once for all the selections that are counted in the same version of it.
struct Target {
    /// As the person saw it in the working tree.
    file: Option<FileContent>,
    /// The version in which lines are counted, if that is another.
    other: Option<FileContent>,
    old_path: Option<RepoPath>,
}

/// The text in which a new thread's lines would be counted. None if the file has no lines,
/// and an error if no thread can be on it.
pub fn counted_text(
    workspace: &Workspace,
    path: &RepoPath,
    counted: &CountedIn,
) -> Result<Option<Arc<Text>>> {
    let target = read_target(&workspace.current()?, path, counted)?;
    Ok(target.other.or(target.file).and_then(|file| file.lines().cloned()))
}

/// Each thread's opening, without its body and snapshot, and the files as they were read.
pub fn place_threads(
    state: &BranchState,
    new: &[NewThread],
) -> Result<(Vec<Opening>, FilesAsRead)> {
    state.require_files()?;
    let moved = |new| moved_to_worktree(state, new).map_err(|error| new.blame(error));
    let new: Vec<Cow<NewThread>> = new.iter().map(moved).collect::<Result<_>>()?;
    let mut by_path: BTreeMap<Option<&RepoPath>, Vec<usize>> = BTreeMap::new();
    for (position, new) in new.iter().enumerate() {
        by_path.entry(new.path.as_ref().filter(|path| !path.is_root())).or_default().push(position);
    }
    let mut groups = Vec::new();
    for (path, positions) in &by_path {
        let alike = positions.chunk_by(|a, b| new[*a].counted == new[*b].counted);
        groups.extend(alike.map(|positions| (*path, positions)));
    }
    let place_group = |&(path, positions): &(Option<&RepoPath>, &[usize])| {
        let members: Vec<&NewThread> = positions.iter().map(|&position| &*new[position]).collect();
        let (openings, file) =
            place_in_file(state, path, &members).unwrap_or_else(|error| (vec![Err(error)], None));
        (positions.iter().copied().zip(openings).collect::<Vec<_>>(), path.cloned().zip(file))
    };
    let (placed, files): (Vec<_>, Vec<_>) = groups.par_iter().map(place_group).unzip();
    let mut placed: Vec<(usize, Result<Opening>)> = placed.into_iter().flatten().collect();
    placed.sort_by_key(|(position, _)| *position);
    let anchors = Cache::<_, _>::default();
    let complete = |(at, opening): (usize, Result<Opening>)| {
        let opening = opening.map_err(|error| new[at].blame(error))?;
        let Some(id) = new[at].commit else { return Ok(opening) };
        Ok(Opening { commit: anchors.get(id, || analysis::anchor_commit(state, id))?, ..opening })
    };
    let openings = placed.into_iter().map(complete);
    Ok((openings.collect::<Result<_>>()?, files.into_iter().flatten().collect()))
}

fn place_in_file(
    state: &BranchState,
    path: Option<&RepoPath>,
    members: &[&NewThread],
) -> Result<(Vec<Result<Opening>>, Option<FileContent>)> {
    let blank = |new: &NewThread| Opening {
        branch: state.branch.id,
        intent: new.intent,
        body: String::new(),
        suggestion: new.suggestion.as_ref().map(|text| text.replace("\r\n", "\n")),
        path: path.cloned(),
        side: Side::New,
        old_path: None,
        anchor: None,
        counted_in: None,
        pinned: None,
        commit: None,
        follows: Follows::WorkingTree,
        rejected: new.rejected.clone(),
        before: Capture::default(),
    };
    let Some(path) = path else {
        let place = |new: &&NewThread| new.check_needs_no_lines(false).map(|()| blank(new));
        return Ok((members.iter().map(place).collect(), None));
    };
    let counted = &members[0].counted;
    let target = read_target(state, path, counted)?;
    let (side, pinned) = match counted {
        CountedIn::Old => (Side::Old, None),
        CountedIn::Pinned(pinned, side) => (*side, Some(*pinned)),
        _ => (Side::New, None),
    };
    let stays_in_other = side == Side::Old || pinned.is_some();
    let anchored = if stays_in_other { &target.other } else { &target.file };
    let file = state.workspace.version_of(target.file.as_ref())?;
    let mut counted_in = None;
    if stays_in_other {
        counted_in =
            state.workspace.version_of(anchored.as_ref())?.filter(|version| !version.left_out);
    }
    let index = anchored.as_ref().and_then(FileContent::lines).map(|text| LineIndex::new(text));
    let place = |new: &&NewThread| {
        let anchor = if new.selection.is_whole() {
            new.check_needs_no_lines(true).map(|()| None)?
        } else {
            let counted_file =
                target.other.as_ref().or(target.file.as_ref()).ok_or_else(|| removed(path))?;
            let text = lines_of(path, counted_file)?;
            let lines = new.selection.find(path, text, counted_file.mode)?;
            let index = index.as_ref().ok_or_else(|| not_in_worktree(path, Found::Nowhere))?;
            let start = if target.other.is_some() && !stays_in_other {
                let found = index.find_lines(text.excerpt(lines.clone()));
                found.once().ok_or_else(|| not_in_worktree(path, found))?
            } else {
                lines.start
            };
            Some(anchor::select(index, start..start + lines.len()))
        };
        if new.suggestion.is_some() && side == Side::Old {
            let message = "a suggestion cannot replace lines that were removed";
            return Err(Code::Usage.error(message, "suggest it on the lines that are there now"));
        }
        Ok(Opening {
            side,
            old_path: target.old_path.clone(),
            counted_in: if anchor.is_some() {
                counted_in.map(|version| version.blob)
            } else {
                None
            },
            anchor,
            pinned,
            before: Capture { file, ..Capture::default() },
            ..blank(new)
        })
    };
    let as_read = target.file.clone().filter(|file| match counted {
        CountedIn::Seen(_) => file.mode != Mode::Submodule,
        _ => is_text_on_disk(state, path, file),
    });
    Ok((members.iter().map(place).collect(), as_read))
}

/// Whether a snapshot must take the file as it was read, since it may have changed by then.
pub fn is_text_on_disk(state: &BranchState, path: &RepoPath, file: &FileContent) -> bool {
    file.text.is_some() && file.mode != Mode::Submodule && state.is_on_disk(path)
}

/// The tree in which lines are counted, if that is not the working tree.
pub fn counted_tree(workspace: &Workspace, counted: &CountedIn) -> Result<Option<Oid>> {
    Ok(match counted {
        CountedIn::Worktree | CountedIn::Seen(_) => None,
        CountedIn::Revision(revision) => {
            Some(git::tree_of(&workspace.repo, Some(git::find_commit(&workspace.repo, revision)?))?)
        }
        CountedIn::Staged => Some(git::staged_tree(workspace.current()?.require_worktree()?)?),
        CountedIn::Old => Some(workspace.base()?.point.tree),
        CountedIn::Pinned(pinned, _) => Some(pinned.tree),
    })
}

fn read_target(state: &BranchState, path: &RepoPath, counted: &CountedIn) -> Result<Target> {
    let mut file = state.file_now(path)?;
    if let CountedIn::Seen(text) = counted {
        let mut seen =
            FileContent::new(file.as_ref().map_or(Mode::File, |file| file.mode), text.clone());
        seen.encode_for(state.repo, path, file.as_ref());
        file = Some(seen);
    }
    let Some(tree) = counted_tree(state.workspace, counted)? else {
        let in_base = || state.repo.file_at(state.base()?.point.tree, path);
        if file.is_none() && in_base().unwrap_or(None).is_none() {
            return Err(no_such_file(state, path));
        }
        return Ok(Target { file, other: None, old_path: None });
    };
    let mut old_path = None;
    if *counted == CountedIn::Old && state.repo.file_at(tree, path)?.is_none() {
        let renames = git::renames_between(state.repo, tree, state.scan()?.tree)?;
        old_path = renames.iter().find(|(_, to)| *to == path).map(|(from, _)| from.clone());
    }
    let other = git::checked_out_file(state.repo, tree, old_path.as_ref().unwrap_or(path))?;
    if other.is_none() {
        let version = match counted {
            CountedIn::Revision(revision) => revision,
            CountedIn::Staged => "the index",
            CountedIn::Old => "the base",
            _ => "that side of the comparison",
        };
        let hint = "check the path, or comment on the working tree's version";
        return Err(Code::BadPath.error(format!("{path} is not in {version}"), hint));
    }
    Ok(Target { file, other, old_path })
}

fn no_such_file(state: &BranchState, path: &RepoPath) -> Error {
    let root = state.worktree_repo().and_then(|repo| repo.workdir());
    if root.is_some_and(|root| root.join(path.as_path()).is_dir()) {
        let hint = "name a file in it, or give no path to comment on the whole review";
        return Code::BadPath.error(format!("{path} is a folder"), hint);
    }
    let hint = "check the path: `git crit status` lists the changed files";
    Code::BadPath.error(format!("there is no file {path}"), hint)
}

fn removed(path: &RepoPath) -> Error {
    Code::BadPath
        .error(format!("{path} has been deleted"), "comment on its removed lines with --old")
}

fn not_in_worktree(path: &RepoPath, found: Found) -> Error {
    if matches!(found, Found::Several) {
        let message = format!("those lines occur more than once in the working tree's {path}");
        return Code::BadLines
            .error(message, "select more lines, or count them in the working tree");
    }
    let hint = "count the lines in the working tree, or comment on removed lines with --old";
    Code::BadLines.error(format!("those lines are not in the working tree's {path}"), hint)
}
