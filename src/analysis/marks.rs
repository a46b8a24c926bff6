//! Marks, which are the content of each file as the person read it, as they stand on today's base.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::compare::{ChangedFile, Comparison, whole_change};
use super::merge::rebase_tree;
use super::rebase::base_move;
use crate::error::Result;
use crate::git::{self, Repo};
use crate::model::{
    BaseMove, LeftOutReason, Mark, Oid, RebasedMark, RebasedMarks, RepoPath, Version,
};
use crate::workspace::BranchState;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReviewState {
    Unreviewed,
    Reviewed,
    /// Marked, and changed since.
    Stale,
}

impl ReviewState {
    pub fn of(file: &ChangedFile, marks: &RebasedMarks) -> Self {
        let now = [file.new, None];
        let fresh = file.paths().zip(now).filter_map(|(path, now)| {
            marks
                .get(path)
                .filter(|mark| !mark.is_retired)
                .map(|mark| mark.expected == now && !mark.has_conflict)
        });
        match fresh.collect::<Vec<bool>>()[..] {
            [] => Self::Unreviewed,
            ref all if all.len() == file.paths().count() && !all.contains(&false) => Self::Reviewed,
            _ => Self::Stale,
        }
    }
}

/// Every mark, carried onto today's base.
pub fn rebased_marks(state: &BranchState) -> Result<Arc<RebasedMarks>> {
    state.marks.get((), || rebase_marks(state).map(Arc::new))
}

fn rebase_marks(state: &BranchState) -> Result<RebasedMarks> {
    let base = state.base()?.point;
    let mut by_move: BTreeMap<Option<BaseMove>, Vec<&Mark>> = BTreeMap::new();
    for mark in &state.progress()?.marks {
        by_move
            .entry(base_move(state, Some(mark.base), mark.head, Some(base))?)
            .or_default()
            .push(mark);
    }
    let mut rebased_marks = RebasedMarks::new();
    for (by, marks) in by_move {
        let rebase = |by: BaseMove| {
            let edit =
                marks.iter().map(|mark| (&mark.path, mark.content.map(Version::entry))).collect();
            rebase_tree(state.repo, state.repo.edit_tree(by.from, &edit)?, by)
        };
        let rebased = by.map(rebase).transpose()?;
        let paths: Vec<&RepoPath> = marks
            .iter()
            .map(|mark| {
                rebased
                    .as_ref()
                    .and_then(|rebased| rebased.moved.get(&mark.path))
                    .unwrap_or(&mark.path)
            })
            .collect();
        let expected = match &rebased {
            Some(rebased) => state.repo.files_at(rebased.tree, paths.iter().copied())?,
            None => marks.iter().map(|mark| mark.content.map(Version::entry)).collect(),
        };
        let in_base = state.repo.files_at(base.tree, paths.iter().copied())?;
        let history = base_history(state.repo, &marks, base.commit)?;
        for (((mark, path), expected), in_base) in
            marks.iter().zip(paths).zip(expected).zip(in_base)
        {
            let content = mark.content.map(Version::entry);
            let is_retired = expected == in_base
                || history.contains(&(
                    mark.base.commit,
                    mark.path.clone(),
                    content.map(|entry| entry.id),
                ));
            let mark = RebasedMark {
                stored_at: mark.path.clone(),
                expected,
                is_left_out: mark.content.is_some_and(|content| content.left_out)
                    && expected == content,
                has_conflict: rebased
                    .as_ref()
                    .is_some_and(|rebased| rebased.conflicts.contains(path)),
                is_retired,
                at: mark.at,
            };
            rebased_marks.insert(path.clone(), mark);
        }
    }
    Ok(rebased_marks)
}

/// The contents that the marked files have had in the base since each mark's own base. A mark
/// stays retired when the base moves on past its content.
fn base_history(repo: &Repo, marks: &[&Mark], base: Option<Oid>) -> Result<History> {
    let mut by_base: BTreeMap<Option<Oid>, Vec<&RepoPath>> = BTreeMap::new();
    marks
        .iter()
        .filter(|mark| mark.base.commit != base)
        .for_each(|mark| by_base.entry(mark.base.commit).or_default().push(&mark.path));
    let mut history = History::default();
    for (since, paths) in by_base {
        let Some(base) = base else { break };
        history.extend(
            git::contents_since(repo, &paths, since, base)?
                .into_iter()
                .map(|(path, blob)| (since, path, blob)),
        );
    }
    Ok(history)
}

/// The base that a mark was made on, its path, and a content that the base has had there since.
type History = foldhash::HashSet<(Option<Oid>, RepoPath, Option<Oid>)>;

pub fn files_to_review(state: &BranchState, marks: &RebasedMarks) -> Result<Comparison> {
    with_marked_files(state, whole_change(state.workspace)?, marks)
}

/// Adds what must not drop out of sight: marked files that were put back, and dirty submodules.
pub fn with_marked_files(
    state: &BranchState,
    mut change: Comparison,
    marks: &RebasedMarks,
) -> Result<Comparison> {
    let listed: foldhash::HashSet<&RepoPath> =
        change.files.iter().flat_map(ChangedFile::paths).collect();
    let marked = marks
        .iter()
        .filter(|(path, mark)| {
            !mark.is_retired && !change.left_out.iter().any(|item| item.covers(path))
        })
        .map(|(path, _)| path);
    let dirty = change
        .left_out
        .iter()
        .filter(|item| item.reason == LeftOutReason::DirtySubmodule)
        .map(|item| &item.path);
    let paths: std::collections::BTreeSet<&RepoPath> =
        marked.chain(dirty).filter(|path| !listed.contains(path)).collect();
    let entries = state.repo.files_at(state.scan()?.tree, paths.iter().copied())?;
    let more: Vec<ChangedFile> = paths
        .into_iter()
        .zip(entries)
        .map(|(path, entry)| ChangedFile::unchanged(path.clone(), entry))
        .collect();
    change.files.extend(more);
    change.files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(change)
}
