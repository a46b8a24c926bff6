//! What changed since the person last looked.

use std::collections::BTreeSet;

use super::compare::{ChangedFile, Comparison, compare_trees, paths_without};
use super::marks::{ReviewState, files_to_review, rebased_marks};
use super::merge::rebase_tree;
use super::rebase::base_move;
use crate::error::Result;
use crate::git::TreeEdit;
use crate::model::{RebasedMark, RebasedMarks, RepoPath, ReviewPoint};
use crate::workspace::{BranchState, Workspace};

#[derive(Debug, Clone)]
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
}

/// Compares each file at or below these paths with its mark, or else with the review point.
pub fn since_review(workspace: &Workspace, paths: &[RepoPath]) -> Result<SinceReview> {
    let state = workspace.current()?;
    let marks = rebased_marks(&state)?;
    let mut since = unread_change(&state, &marks)?;
    let whole = files_to_review(&state, &marks)?.files;
    paths_without(workspace, paths, |path| {
        whole
            .iter()
            .chain(&since.comparison.files)
            .any(|file| file.paths().any(|file| file.is_under(path)))
    })?;
    since.comparison = since.comparison.narrowed(paths);
    since.conflicts.retain(|path| path.is_selected_by(paths));
    since.against_marks = since
        .comparison
        .files
        .iter()
        .filter(|file| file.paths().any(|path| marks.contains_key(path)))
        .count();
    since.never_marked = whole
        .iter()
        .filter(|file| {
            file.is_selected_by(paths) && ReviewState::of(file, &marks) == ReviewState::Unreviewed
        })
        .count();
    let conflicted = whole.into_iter().filter(|file| since.conflicts.contains(&file.path));
    // The later entry counts, and it is the one that was shown.
    since.to_mark = conflicted.chain(since.comparison.files.iter().cloned()).collect();
    Ok(since)
}

pub fn unread_change(state: &BranchState, marks: &RebasedMarks) -> Result<SinceReview> {
    let base = state.base()?.point;
    let review_point = state.progress()?.review_point;
    let mut reviewed = review_point.and_then(|point| point.capture.snapshot).unwrap_or(base.tree);
    let mut conflicts = BTreeSet::new();
    let by = review_point
        .map(|point| base_move(state, point.capture.base, point.head, Some(base)))
        .transpose()?
        .flatten();
    if let Some(by) = by {
        let rebased = rebase_tree(state.repo, reviewed, by)?;
        (reviewed, conflicts) = (rebased.tree, rebased.conflicts);
    }
    let mut edit = TreeEdit::default();
    // A retired mark still says what was read, unless the review point is later or there is none.
    let counts = |mark: &RebasedMark| {
        !mark.is_retired || review_point.is_some_and(|point| point.at <= mark.at)
    };
    for (path, mark) in marks.iter().filter(|(_, mark)| counts(mark)) {
        edit.set(path, mark.expected);
        conflicts.remove(path);
        conflicts.extend(mark.has_conflict.then(|| path.clone()));
    }
    let now = state.scan()?;
    let mut comparison = compare_trees(
        state.repo,
        state.repo.edit_tree(reviewed, &edit)?,
        now.tree,
        now.left_out.clone(),
    )?;
    for file in &mut comparison.files {
        file.old_is_left_out = marks
            .get(file.renamed_from.as_ref().unwrap_or(&file.path))
            .is_some_and(|mark| mark.is_left_out && counts(mark));
    }
    Ok(SinceReview {
        comparison,
        review_point,
        against_marks: 0,
        to_mark: Vec::new(),
        never_marked: 0,
        is_rebased: by.is_some(),
        conflicts: conflicts.into_iter().collect(),
    })
}
