//! Marks, which are the content of each file as the person read it, as they stand on today's base.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashSet;
use serde::Serialize;

use super::compare::{ChangedFile, Comparison, is_left_out, whole_change};
use super::merge::{RebasedTree, rebase_tree};
use super::rebase::base_move;
use crate::error::Result;
use crate::git;
use crate::model::{BasePoint, LeftOutReason, Mark, RebasedMark, RebasedMarks, RepoPath, Version};
use crate::workspace::BranchState;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewState {
    Unreviewed,
    /// Some of its hunks are marked, and it has not changed since.
    Partial,
    Reviewed,
    /// Marked, and changed since.
    Stale,
}

impl ReviewState {
    pub fn of(file: &ChangedFile, marks: &RebasedMarks) -> Self {
        let mark_at = |path: &RepoPath| marks.get(path).filter(|mark| !mark.is_retired);
        let is_as_marked = |(path, now)| {
            mark_at(path).is_some_and(|mark| mark.expected == now && !mark.has_conflict)
        };
        let has_changed =
            |(path, now)| mark_at(path).is_some_and(|mark| mark.whole != now || mark.has_conflict);
        if file.entries_now().all(is_as_marked) {
            Self::Reviewed
        } else if file.paths().all(|path| mark_at(path).is_none()) {
            Self::Unreviewed
        } else if file.paths().filter_map(mark_at).any(|mark| mark.whole != mark.expected)
            && !file.entries_now().any(has_changed)
        {
            Self::Partial
        } else {
            Self::Stale
        }
    }
}

/// Every mark, rebased onto today's base.
pub fn rebased_marks(state: &BranchState) -> Result<Arc<RebasedMarks>> {
    marks_on(state, state.base()?.point)
}

pub fn marks_on(state: &BranchState, base: BasePoint) -> Result<Arc<RebasedMarks>> {
    state.marks.get(base, || rebase_marks(state, base).map(Arc::new))
}

fn rebase_marks(state: &BranchState, base: BasePoint) -> Result<RebasedMarks> {
    let repo = state.repo;
    let mut by_move: BTreeMap<_, Vec<&Mark>> = BTreeMap::new();
    for mark in &state.progress()?.marks {
        let by = base_move(state, Some(mark.base), mark.head, Some(base))?;
        by_move.entry((by, mark.base.commit)).or_default().push(mark);
    }
    let mut all = RebasedMarks::new();
    for ((by, since), marks) in by_move {
        let contents: Vec<_> = marks.iter().map(|mark| mark.content.map(Version::entry)).collect();
        let mut paths: Vec<&RepoPath> = marks.iter().map(|mark| &mark.path).collect();
        // A mark stays retired when the base moves on past its content.
        let mut had_in_base = HashSet::default();
        if let Some(tip) = base.commit
            && since != base.commit
        {
            had_in_base.extend(git::contents_since(repo, &paths, since, tip)?);
        }
        let (mut rebased, mut expected) = (RebasedTree::unaffected(base.tree), contents.clone());
        let whole_of = |mark: &&Mark| mark.part_of.map_or(mark.content, |whole| whole.content);
        let mut wholes: Vec<_> = marks.iter().map(|it| whole_of(it).map(Version::entry)).collect();
        if let Some(by) = by {
            let mut whole_tree = None;
            if wholes != contents {
                let edit = paths.iter().copied().zip(wholes).collect();
                whole_tree = Some(rebase_tree(repo, repo.edit_tree(by.from, &edit)?, by)?.tree);
            }
            let edit = paths.iter().copied().zip(contents.clone()).collect();
            rebased = rebase_tree(repo, repo.edit_tree(by.from, &edit)?, by)?;
            paths = paths.into_iter().map(|path| rebased.moved.get(path).unwrap_or(path)).collect();
            expected = repo.files_at(rebased.tree, paths.clone())?;
            wholes = repo.files_at(whole_tree.unwrap_or(rebased.tree), paths.clone())?;
        }
        let in_base = repo.files_at(base.tree, paths.clone())?;
        for (at, mark) in marks.into_iter().enumerate() {
            let (path, content, expected) = (paths[at], contents[at], expected[at]);
            let marked = (mark.path.clone(), content.map(|entry| entry.id));
            let rebased_mark = RebasedMark {
                stored_at: mark.path.clone(),
                expected,
                whole: wholes[at],
                is_left_out: expected == content && mark.content.is_some_and(|it| it.left_out),
                has_conflict: rebased.conflicts.contains(path),
                is_retired: expected == in_base[at] || had_in_base.contains(&marked),
                at: mark.at,
            };
            all.insert(path.clone(), rebased_mark);
        }
    }
    Ok(all)
}

/// The whole change, and what must not drop out of sight: marked files that were put back, and
/// dirty submodules.
pub fn files_to_review(state: &BranchState) -> Result<Comparison> {
    let Comparison { mut files, left_out } = whole_change(state.workspace)?;
    let marks = rebased_marks(state)?;
    let marked =
        marks.keys().filter(|path| !marks[path].is_retired && !is_left_out(&left_out, path));
    let dirty = left_out.iter().filter(|item| item.reason == LeftOutReason::DirtySubmodule);
    let mut more: BTreeSet<&RepoPath> = marked.chain(dirty.map(|item| &item.path)).collect();
    for path in files.iter().flat_map(ChangedFile::paths) {
        more.remove(path);
    }
    for (path, entry) in more.iter().zip(state.repo.files_at(state.scan()?.tree, more.clone())?) {
        files.push(ChangedFile::unchanged((*path).clone(), entry));
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(Comparison { files, left_out })
}
