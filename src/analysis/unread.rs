//! What changed since the person last looked.

use super::compare::{ChangedFile, Comparison, check_paths, compare_with_files};
use super::documents::{document_at, unread_revisions};
use super::marks::{ReviewState, files_to_review, rebased_marks};
use super::merge::{RebasedTree, Upstream, rebase_tree};
use super::rebase::base_move;
use crate::error::Result;
use crate::git::TreeEdit;
use crate::model::{RebasedMark, RebasedMarks, RepoPath, ReviewPoint, Round};
use crate::workspace::{BranchState, Workspace};

#[derive(Debug, Clone, Default)]
pub struct SinceReview {
    pub comparison: Comparison,
    /// What files without a mark were compared with. None if it was the base.
    pub review_point: Option<ReviewPoint>,
    /// How many of the shown files were compared with their marks.
    pub against_marks: usize,
    /// What there was to read: those files, and the conflicts that left no difference.
    pub to_mark: Vec<ChangedFile>,
    /// Files of the whole change that have no mark.
    pub never_marked: usize,
    /// Whether the base has moved and upstream's edits are left out.
    pub is_rebased: bool,
    /// Files in which upstream's edits conflict with what was reviewed, and so are not left out.
    pub conflicts: Vec<RepoPath>,
    /// Those of the files that are a round's documents, compared with the version that was reviewed.
    pub documents: Vec<RepoPath>,
}

/// Compares each file at or below these paths with its mark, or else with the review point.
pub fn since_review(workspace: &Workspace, paths: &[RepoPath]) -> Result<SinceReview> {
    let state = workspace.current()?;
    let (marks, mut since) = (rebased_marks(&state)?, unread_change(&state)?);
    let mut whole = files_to_review(&state)?.files;
    let mut revisions = unread_revisions(&state)?;
    let documents = state.rounds()?.rounds.iter().filter_map(Round::document);
    let documents = Vec::from_iter(documents.map(|it| ChangedFile::unchanged(it.clone(), None)));
    let known = [&whole[..], &since.comparison.files, &revisions, &documents].concat();
    check_paths(workspace, paths, &known)?;
    since.comparison = since.comparison.narrowed(paths);
    since.conflicts.retain(|path| path.is_selected_by(paths));
    whole.retain(|file| file.is_selected_by(paths));
    let files = &since.comparison.files;
    since.against_marks = files.iter().filter(|file| is_marked(file, &marks)).count();
    let states = whole.iter().map(|file| ReviewState::of(file, &marks));
    since.never_marked = states.filter(|state| *state == ReviewState::Unreviewed).count();
    whole.retain(|file| since.conflicts.contains(&file.path));
    // The later entry counts, and it is the one that was shown.
    since.to_mark = [&whole[..], files].concat();
    revisions.retain(|file| file.is_selected_by(paths));
    for revision in revisions {
        let (files, path) = (&mut since.comparison.files, revision.path.clone());
        match files.binary_search_by(|file| file.path.cmp(&path)) {
            Err(position) => files.insert(position, revision),
            // It is a file of the change too, of which the person has read more than the base has.
            Ok(position)
                if since.review_point.is_none()
                    && !marks.contains_key(&path)
                    && document_at(workspace, &path).is_ok_and(|it| it.is_some()) =>
            {
                files[position].old = revision.old;
            }
            Ok(_) => continue,
        }
        since.documents.push(path);
    }
    Ok(since)
}

/// The same, less what is left of a first look: these are the files that may have unclaimed hunks.
pub fn came_in_since_review(workspace: &Workspace, paths: &[RepoPath]) -> Result<SinceReview> {
    let (state, mut since) = (workspace.current()?, since_review(workspace, paths)?);
    drop_first_looks(&state, &mut since.comparison.files)?;
    drop_first_looks(&state, &mut since.to_mark)?;
    Ok(since)
}

/// A file that is being read hunk by hunk, and is as it was at the review point, has unread hunks but
/// none that came in since.
pub fn drop_first_looks(state: &BranchState, files: &mut Vec<ChangedFile>) -> Result<()> {
    let marks = rebased_marks(state)?;
    let is_partial = |file: &ChangedFile| ReviewState::of(file, &marks) == ReviewState::Partial;
    if state.progress()?.review_point.is_none() {
        files.retain(|file| !is_partial(file));
    } else if files.iter().any(is_partial) {
        let then = review_point_tree(state)?.tree;
        let is_as_then = |it: &ChangedFile| state.repo.file_at(then, &it.path).ok() == Some(it.new);
        files.retain(|file| !is_partial(file) || !is_as_then(file));
    }
    Ok(())
}

pub fn is_marked(file: &ChangedFile, marks: &RebasedMarks) -> bool {
    file.paths().any(|path| marks.contains_key(path))
}

pub fn unread_change(state: &BranchState) -> Result<SinceReview> {
    let (review_point, marks) = (state.progress()?.review_point, rebased_marks(state)?);
    let read = read_tree(state)?;
    let mut comparison = compare_with_files(state, read.tree)?;
    for file in &mut comparison.files {
        file.old_is_left_out =
            marks.get(file.old_path()).is_some_and(|it| it.is_left_out && counts(it, review_point));
    }
    let (is_rebased, conflicts) =
        (read.upstream != Upstream::Unaffected, Vec::from_iter(read.conflicts));
    Ok(SinceReview { comparison, review_point, is_rebased, conflicts, ..SinceReview::default() })
}

/// The review point on today's base, or without one the base itself.
pub fn review_point_tree(state: &BranchState) -> Result<RebasedTree> {
    let base = state.base()?.point;
    let Some(ReviewPoint { capture, head, .. }) = state.progress()?.review_point else {
        return Ok(RebasedTree::unaffected(base.tree));
    };
    let tree = capture.snapshot.unwrap_or(base.tree);
    match base_move(state, capture.base, head, Some(base))? {
        Some(by) => rebase_tree(state.repo, tree, by),
        None => Ok(RebasedTree::unaffected(tree)),
    }
}

/// The same, with each marked file as it was marked.
pub fn read_tree(state: &BranchState) -> Result<RebasedTree> {
    let (mut read, review_point) = (review_point_tree(state)?, state.progress()?.review_point);
    let (marks, mut edit) = (rebased_marks(state)?, TreeEdit::default());
    for (path, mark) in marks.iter().filter(|(_, mark)| counts(mark, review_point)) {
        edit.set(path, mark.expected);
        read.conflicts.remove(path);
        if mark.has_conflict {
            read.conflicts.insert(path.clone());
        }
    }
    Ok(RebasedTree { tree: state.repo.edit_tree(read.tree, &edit)?, ..read })
}

/// A retired mark still says what was read, unless the review point is later or there is none.
fn counts(mark: &RebasedMark, review_point: Option<ReviewPoint>) -> bool {
    !mark.is_retired || review_point.is_some_and(|point| point.at <= mark.at)
}
