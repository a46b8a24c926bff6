//! What a file's mark becomes when only some of its hunks are read.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::compare::{ChangedFile, file_diff, whole_change};
use super::marks::rebased_marks;
use super::unread::{read_tree, review_point_tree};
use crate::error::Result;
use crate::git::{self, Kind, Repo};
use crate::model::{Entry, Oid, RebasedMark, RebasedMarks, RepoPath, ReviewPointCause};
use crate::text::diff::{self, Hunk};
use crate::text::lines::{NO_TEXT, Text};
use crate::text::patch::FileDiff;
use crate::text::read_part::{ShownChange, take_back};
use crate::text::region::touching;
use crate::workspace::{BranchState, Workspace};

/// Some of the difference between any two versions of a file.
#[derive(Debug, Clone)]
pub struct FileHunks {
    pub file: ChangedFile,
    /// Of its [`file_diff`]. None stands for all of it, with any change that has no lines.
    pub hunks: Option<Vec<Hunk>>,
}

/// The files as they have been read, while marks are added and taken back.
pub struct Reading<'s, 'w> {
    state: &'s BranchState<'w>,
    marks: Arc<RebasedMarks>,
    /// What `diff-since-review` compares with.
    since: Oid,
    conflicts: Vec<RepoPath>,
    pub changed: BTreeMap<RepoPath, Option<Entry>>,
}

impl<'s, 'w> Reading<'s, 'w> {
    pub fn new(state: &'s BranchState<'w>) -> Result<Self> {
        let (marks, read) = (rebased_marks(state)?, read_tree(state)?);
        let conflicts = Vec::from_iter(read.conflicts);
        Ok(Self { state, marks, since: read.tree, conflicts, changed: Default::default() })
    }

    /// Adds what was shown, as far as it fits what has been read. Returns whether that was anything.
    pub fn add(&mut self, shown: &FileHunks) -> Result<bool> {
        let file = &shown.file;
        let (mut from, mut to) = (file.old_path().clone(), file.path.clone());
        if from != to && self.marked(&to).flatten().is_some() {
            from = to.clone();
        } else if file.old.is_some() && self.marked(&from) == Some(None) {
            // A later rename has been read already.
            let mut files = whole_change(self.state.workspace)?.files.into_iter();
            if let Some(renamed) = files.find(|it| it.renamed_from.as_ref() == Some(&to)) {
                (from, to) = (renamed.path.clone(), renamed.path);
            }
        }
        let read = self.start(&from, file)?;
        if from == to && self.marked(&to) == Some(self.now(&to)?) {
            return Ok(false);
        }
        let after = self.with_hunks(read, shown)?;
        if from == to && after == read {
            return Ok(false);
        }
        self.changed.insert(from, None);
        self.changed.insert(to, after);
        Ok(true)
    }

    /// Takes back the marked hunks at these lines of the file as it is now. Returns whether there were any.
    pub fn take_back(&mut self, file: &ChangedFile, lines: &Range<usize>) -> Result<bool> {
        let (repo, path) = (self.state.repo, &file.path);
        let Some(read) = self.marked(path) else { return Ok(false) };
        let mut starts = vec![file.old];
        let marked_at = self.marks.get(path).map(|mark| mark.at);
        if self.state.progress()?.review_point.is_some_and(|point| Some(point.at) <= marked_at) {
            starts.splice(..0, repo.file_at(review_point_tree(self.state)?.tree, path)?.map(Some));
        }
        let (Some(text), Some(now)) =
            (lines_of(repo, path, read)?, lines_of(repo, path, file.new)?)
        else {
            return Ok(false);
        };
        let on_disk = file_diff(repo, file)?;
        let lines = diff::follow(&diff::content_hunks(on_disk.new_text(), &now), lines.clone());
        for start in starts {
            let Some(earlier) = lines_of(repo, path, start)? else { continue };
            let Some(left) = take_back(&earlier, &text, &now, &lines) else { continue };
            let is_all = left == *earlier && file.renamed_from.is_none();
            let left = match read.or(start) {
                Some(model) if !is_all => Some(stored(repo, path, &left, model)?),
                _ => start,
            };
            self.changed.insert(path.clone(), left);
            return Ok(true);
        }
        Ok(false)
    }

    /// None without a mark.
    fn marked(&self, path: &RepoPath) -> Option<Option<Entry>> {
        let stored = || usable_mark(&self.marks, path).map(|mark| mark.expected);
        self.changed.get(path).copied().or_else(stored)
    }

    fn now(&self, path: &RepoPath) -> Result<Option<Entry>> {
        self.state.repo.file_at(self.state.scan()?.tree, path)
    }

    fn in_base(&self, path: &RepoPath) -> Result<Option<Entry>> {
        self.state.repo.file_at(self.state.base()?.point.tree, path)
    }

    /// The review point passes for read only where the person reads on from it. Otherwise one hunk,
    /// marked after a first comment, would take the rest of its file along. Nor does a first
    /// comment say that the commits before it were read.
    fn start(&self, path: &RepoPath, shown: &ChangedFile) -> Result<Option<Entry>> {
        if let Some(marked) = self.marked(path) {
            return Ok(marked);
        }
        let cause = self.state.progress()?.review_point.map(|point| point.cause);
        let reads_on = self.state.repo.file_at(self.since, path)? == shown.old
            && (shown.worktree.is_some() || cause != Some(ReviewPointCause::FirstComment));
        if reads_on && !self.conflicts.contains(path) { Ok(shown.old) } else { self.in_base(path) }
    }

    fn with_hunks(&self, read: Option<Entry>, shown: &FileHunks) -> Result<Option<Entry>> {
        let (repo, file) = (self.state.repo, &shown.file);
        let is_whole_change =
            file.old == self.in_base(file.old_path())? && file.new == self.now(&file.path)?;
        let change = shown_change(repo, file)?;
        let is_chosen = |hunk: &Hunk| {
            shown.hunks.as_ref().is_none_or(|all| all.iter().any(|it| has_old_lines(it, hunk)))
        };
        let chosen = Vec::from_iter(change.iter().flat_map(|it| &it.hunks).map(is_chosen));
        let is_all = shown.hunks.is_none() || (!chosen.is_empty() && !chosen.contains(&false));
        if is_all && (read == file.old || is_whole_change) {
            return Ok(file.new);
        }
        let (Some(change), Some(earlier), Some(new)) = (change, read, file.new) else {
            return Ok(read);
        };
        let Some(text) = lines_of(repo, &file.path, read)? else { return Ok(read) };
        let after = change.add_to(&text, &chosen, is_whole_change);
        let is_complete = lines_of(repo, &file.path, file.new)?.is_some_and(|new| *new == after);
        // A new mode is read with the last hunk.
        let has_new_mode =
            (is_all || is_complete) && file.old.is_some_and(|it| it.mode == earlier.mode);
        let mode = if has_new_mode { new.mode } else { earlier.mode };
        if is_complete || after == *text {
            return Ok(Some(Entry { id: if is_complete { new.id } else { earlier.id }, mode }));
        }
        stored(repo, &file.path, &after, Entry { mode, ..earlier }).map(Some)
    }
}

/// For each hunk of the file's [`file_diff`], whether its mark has it.
pub fn marked_hunks(
    workspace: &Workspace,
    file: &ChangedFile,
    diff: &FileDiff,
) -> Result<Vec<bool>> {
    let (repo, marks) = (&workspace.repo, rebased_marks(&workspace.current()?)?);
    let mut marked = vec![false; diff.hunks.len()];
    if let Some(mark) = file.paths().find_map(|path| usable_mark(&marks, path))
        && mark.expected != file.old
        && let Some(read) = lines_of(repo, &file.path, mark.expected)?
        && let Some(change) = shown_change(repo, file)?
    {
        let had = change.hunks_in(&read);
        for (is_marked, shown) in marked.iter_mut().zip(&diff.hunks) {
            let mut parts = touching(&change.hunks, &shown.old);
            *is_marked = parts.all(|at| had[at] || !has_old_lines(shown, &change.hunks[at]));
        }
    }
    Ok(marked)
}

/// How a conflict with upstream was settled has not been read, so such a mark is nothing to build on.
fn usable_mark<'m>(marks: &'m RebasedMarks, path: &RepoPath) -> Option<&'m RebasedMark> {
    marks.get(path).filter(|mark| !mark.is_retired && !mark.has_conflict && !mark.is_left_out)
}

/// A filtered file is shown with its new lines numbered as on disk, so hunks are known by their old ones.
fn has_old_lines(shown: &Hunk, stored: &Hunk) -> bool {
    shown.old.start <= stored.old.start && stored.old.end <= shown.old.end
}

/// None if a side has no lines.
fn shown_change(repo: &Repo, file: &ChangedFile) -> Result<Option<ShownChange>> {
    if file.old_is_left_out {
        return Ok(None);
    }
    let old = lines_of(repo, file.old_path(), file.old)?;
    Ok(old.zip(lines_of(repo, &file.path, file.new)?).map(|(old, new)| ShownChange::new(old, new)))
}

/// No file has no lines. None for what cannot be taken apart by lines.
pub fn lines_of(repo: &Repo, path: &RepoPath, entry: Option<Entry>) -> Result<Option<Arc<Text>>> {
    match entry {
        None => Ok(Some(NO_TEXT.clone())),
        Some(entry) if !entry.mode.is_regular_file() => Ok(None),
        Some(entry) => {
            Ok(repo.text_of(git::text_entry(repo, path, entry)?)?.filter(|text| !text.is_binary()))
        }
    }
}

pub fn stored(repo: &Repo, path: &RepoPath, text: &Text, model: Entry) -> Result<Entry> {
    git::stored_entry(repo, path, Entry { id: repo.in_memory(Kind::Blob, text.bytes())?, ..model })
}
