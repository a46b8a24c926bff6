//! Finds the files and lines that new threads are on.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Counted, NewThread};
use crate::error::{Code, Error, Result};
use crate::git::FileContent;
use crate::model::{Capture, Mode, Oid, Opening, RepoPath, Side, Version};
use crate::review::Review;
use crate::review::selection::lines_of;
use crate::review::site::Site;
use crate::text::search::{Found, LineIndex};
use crate::text::{Text, anchor};

type FilesAsRead = Vec<(RepoPath, FileContent)>;

/// One file, read once for all the selections that are counted in the same version of it.
struct Target {
    /// As the person saw it in the working tree.
    file: Option<FileContent>,
    /// The version in which lines are counted, if that is another.
    other: Option<FileContent>,
    old_path: Option<RepoPath>,
}

impl Review {
    /// The text in which a new thread's lines would be counted. None if the file has no lines,
    /// and an error if no thread can be on it.
    pub(crate) fn counted_text(
        &self,
        path: &RepoPath,
        counted: &Counted,
    ) -> Result<Option<Arc<Text>>> {
        let target = self.read_target(&*self.here()?, path, counted)?;
        Ok(target.other.or(target.file).and_then(|file| file.lines().cloned()))
    }

    /// Each thread's opening, without its body and snapshot, and the files as they were read.
    pub(super) fn place_threads(
        &self,
        site: &Site,
        new: &[NewThread],
    ) -> Result<(Vec<Opening>, FilesAsRead)> {
        self.require_worktree(site)?;
        let mut by_path: BTreeMap<Option<&RepoPath>, Vec<usize>> = BTreeMap::new();
        new.iter().enumerate().for_each(|(position, new)| {
            by_path
                .entry(new.path.as_ref().filter(|path| !path.is_root()))
                .or_default()
                .push(position)
        });
        let groups: Vec<(Option<&RepoPath>, &[usize])> = by_path
            .iter()
            .flat_map(|(path, positions)| {
                positions
                    .chunk_by(|a, b| new[*a].counted == new[*b].counted)
                    .map(|alike| (*path, alike))
            })
            .collect();
        let place_group = |&(path, positions): &(Option<&RepoPath>, &[usize])| {
            let members: Vec<&NewThread> =
                positions.iter().map(|&position| &new[position]).collect();
            let (openings, file) = self
                .place_in_file(site, path, &members)
                .unwrap_or_else(|error| (vec![Err(error)], None));
            (positions.iter().copied().zip(openings).collect::<Vec<_>>(), path.cloned().zip(file))
        };
        let (placed, files): (Vec<_>, Vec<_>) = groups.par_iter().map(place_group).unzip();
        let mut placed: Vec<(usize, Result<Opening>)> = placed.into_iter().flatten().collect();
        placed.sort_by_key(|(position, _)| *position);
        let openings = placed
            .into_iter()
            .map(|(position, opening)| opening.map_err(|error| new[position].blame(error)));
        Ok((openings.collect::<Result<_>>()?, files.into_iter().flatten().collect()))
    }

    fn place_in_file(
        &self,
        site: &Site,
        path: Option<&RepoPath>,
        members: &[&NewThread],
    ) -> Result<(Vec<Result<Opening>>, Option<FileContent>)> {
        let blank = |new: &NewThread| Opening {
            branch: site.branch.id,
            intent: new.intent,
            body: String::new(),
            suggestion: new.suggestion.as_ref().map(|text| text.replace("\r\n", "\n")),
            path: path.cloned(),
            side: Side::New,
            old_path: None,
            anchor: None,
            counted_in: None,
            pinned: None,
            before: Capture::default(),
        };
        let Some(path) = path else {
            return Ok((
                members
                    .iter()
                    .map(|new| new.check_needs_no_lines(false).map(|()| blank(new)))
                    .collect(),
                None,
            ));
        };
        let counted = &members[0].counted;
        let target = self.read_target(site, path, counted)?;
        let (side, pinned) = match counted {
            Counted::Old => (Side::Old, None),
            Counted::Pinned(pinned, side) => (*side, Some(*pinned)),
            _ => (Side::New, None),
        };
        let stays_in_other = side == Side::Old || pinned.is_some();
        let hold = |file: &Option<FileContent>| {
            file.as_ref().map(|file| self.repo.hold_version(file)).transpose()
        };
        let file: Option<Version> = hold(&target.file)?;
        let counted_in = if stays_in_other {
            hold(&target.other)?.filter(|version| !version.left_out)
        } else {
            None
        };
        let anchored = if stays_in_other { &target.other } else { &target.file };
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
                let start = match target.other.is_some() && !stays_in_other {
                    true => {
                        let found = index.find_lines(text.excerpt(lines.clone()));
                        found.once().ok_or_else(|| not_in_worktree(path, found))?
                    }
                    false => lines.start,
                };
                Some(anchor::select(index, start..start + lines.len()))
            };
            if new.suggestion.is_some() && side == Side::Old {
                return Err(Error::new(
                    Code::Usage,
                    "a suggestion cannot replace lines that were removed",
                    "suggest it on the lines that are there now",
                ));
            }
            Ok(Opening {
                side,
                old_path: target.old_path.clone(),
                counted_in: counted_in.filter(|_| anchor.is_some()).map(|version| version.blob),
                anchor,
                pinned,
                before: Capture { file, ..Capture::default() },
                ..blank(new)
            })
        };
        let on_disk =
            target.file.clone().filter(|file| file.text.is_some() && file.mode != Mode::Submodule);
        let is_on_disk = self.require_worktree(site)?.is_on_disk(path);
        Ok((
            members.iter().map(place).collect(),
            on_disk.filter(|_| is_on_disk || matches!(counted, Counted::Seen(_))),
        ))
    }

    /// The tree in which lines are counted, if that is not the working tree.
    pub(in crate::review) fn counted_tree(&self, counted: &Counted) -> Result<Option<Oid>> {
        Ok(match counted {
            Counted::Worktree | Counted::Seen(_) => None,
            Counted::Revision(revision) => {
                Some(self.repo.tree_of(Some(self.repo.commit(revision)?))?)
            }
            Counted::Staged => Some(self.require_worktree(&*self.here()?)?.staged_tree()?),
            Counted::Old => Some(self.base()?.point.tree),
            Counted::Pinned(pinned, _) => Some(pinned.tree),
        })
    }

    fn read_target(&self, site: &Site, path: &RepoPath, counted: &Counted) -> Result<Target> {
        let mut file = self.file_now(site, path)?;
        if let Counted::Seen(text) = counted {
            file = Some(FileContent::new(file.map_or(Mode::File, |file| file.mode), text.clone()));
        }
        let Some(tree) = self.counted_tree(counted)? else {
            let is_deleted = || {
                self.base_of(site)
                    .and_then(|base| self.repo.file_at(base.point.tree, path))
                    .is_ok_and(|entry| entry.is_some())
            };
            return if file.is_some() || is_deleted() {
                Ok(Target { file, other: None, old_path: None })
            } else {
                Err(self.no_such_file(site, path))
            };
        };
        let mut old_path = None;
        if *counted == Counted::Old && self.repo.file_at(tree, path)?.is_none() {
            let renames = self.renames_between(tree, self.look(site)?.seen)?;
            old_path = renames.iter().find(|(_, to)| *to == path).map(|(from, _)| from.clone());
        }
        let other =
            self.repo.tree_file(tree, old_path.as_ref().unwrap_or(path))?.ok_or_else(|| {
                let version = match counted {
                    Counted::Revision(revision) => revision,
                    Counted::Staged => "the index",
                    Counted::Old => "the base",
                    _ => "that side of the comparison",
                };
                Error::new(
                    Code::BadPath,
                    format!("{path} is not in {version}"),
                    "check the path, or comment on the working tree's version",
                )
            })?;
        Ok(Target { file, other: Some(other), old_path })
    }

    fn no_such_file(&self, site: &Site, path: &RepoPath) -> Error {
        let is_folder = self
            .worktree_of(site)
            .and_then(|repo| repo.workdir())
            .is_some_and(|root| root.join(path.as_path()).is_dir());
        match is_folder {
            true => Error::new(
                Code::BadPath,
                format!("{path} is a folder"),
                "name a file in it, or give no path to comment on the whole review",
            ),
            false => Error::new(
                Code::BadPath,
                format!("there is no file {path}"),
                "check the path: `git crit status` lists the changed files",
            ),
        }
    }
}

impl NewThread {
    pub(super) fn blame(&self, error: Error) -> Error {
        match &self.place {
            Some(place) => error.at(place),
            None => error,
        }
    }

    fn check_needs_no_lines(&self, has_path: bool) -> Result<()> {
        if self.suggestion.is_some() {
            return Err(Error::new(
                Code::Usage,
                "a suggestion needs the lines that it replaces",
                "select them, as in src/main.rs:12-14",
            ));
        } else if !has_path && (!self.selection.is_whole() || self.counted != Counted::Worktree) {
            return Err(Error::new(
                Code::Usage,
                "lines were selected, but no file",
                "give the path of the file that they are in",
            ));
        }
        Ok(())
    }
}

fn removed(path: &RepoPath) -> Error {
    Error::new(
        Code::BadPath,
        format!("{path} has been deleted"),
        "comment on its removed lines with --old",
    )
}

fn not_in_worktree(path: &RepoPath, found: Found) -> Error {
    let (what, hint) = match found {
        Found::Several => {
            ("occur more than once in", "select more lines, or count them in the working tree")
        }
        _ => (
            "are not in",
            "count the lines in the working tree, or comment on removed lines with --old",
        ),
    };
    Error::new(Code::BadLines, format!("those lines {what} the working tree's {path}"), hint)
}
