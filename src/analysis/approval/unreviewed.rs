//! The changes that are in neither the base, an approval's snapshot nor a mark.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::standing::{BranchApproval, approvals_on};
use crate::analysis::marks::marks_on;
use crate::analysis::merge::{RebasedTree, rebase_tree};
use crate::analysis::rebase::rebased_snapshot;
use crate::error::Result;
use crate::git::{self, Delta, Repo};
use crate::model::{BaseMove, BasePoint, Entry, Oid, RebasedMarks, RepoPath};
use crate::text::partial::{has_only_hunks_of, has_only_lines_of};
use crate::workspace::BranchState;

/// What the person was shown, as it stands on one base.
pub struct Reviewed<'s, 'w> {
    state: &'s BranchState<'w>,
    base: BasePoint,
    approvals: &'s [BranchApproval<'w>],
    trees: Vec<RebasedTree>,
    marks: Vec<Arc<RebasedMarks>>,
}

impl<'s, 'w> Reviewed<'s, 'w> {
    /// The marks are those of `state`, and of each branch that was approved.
    pub fn new(
        state: &'s BranchState<'w>,
        base: BasePoint,
        approvals: &'s [BranchApproval<'w>],
    ) -> Result<Self> {
        let (mut trees, mut marks) = (Vec::new(), vec![marks_on(state, base)?]);
        for BranchApproval { state, approval, .. } in approvals {
            trees.extend(rebased_snapshot(state, &approval.capture, approval.head, Some(base))?);
            marks.push(marks_on(state, base)?);
        }
        // Two approved branches may have been merged into one file.
        if trees.len() > 1 {
            let mut merged = base.tree;
            for other in &trees {
                merged =
                    rebase_tree(state.repo, merged, BaseMove { from: base.tree, to: other.tree })?
                        .tree;
            }
            trees.push(RebasedTree {
                conflicts: trees.iter().flat_map(|it| it.conflicts.clone()).collect(),
                ..RebasedTree::unaffected(merged)
            });
        }
        Ok(Self { state, base, approvals, trees, marks })
    }

    /// The files in which this tree has anything else.
    pub fn lacks(&self, tree: Oid) -> Result<Vec<RepoPath>> {
        let repo = self.state.repo;
        let deltas = repo.diff_trees(self.base.tree, tree)?;
        let in_tree =
            |shown: &RebasedTree| repo.files_at(shown.tree, deltas.iter().map(|it| &it.path));
        let in_trees: Vec<_> = self.trees.iter().map(in_tree).collect::<Result<_>>()?;
        let mut lacking = Vec::new();
        for (at, delta) in deltas.iter().enumerate() {
            let (path, mut shown) = (&delta.path, Vec::new());
            // How a conflict with upstream was settled has not been seen.
            for (tree, entries) in self.trees.iter().zip(&in_trees) {
                if !tree.conflicts.contains(path) {
                    shown.push(entries[at]);
                }
            }
            let marks = self.marks.iter().filter_map(|marks| marks.get(path));
            shown.extend(marks.filter(|mark| !mark.has_conflict).map(|mark| mark.expected));
            let left_out = self.approvals.iter().flat_map(|it| &it.approval.left_out);
            shown.extend(left_out.filter(|(it, _)| it == path).map(|(_, it)| Some(it.entry())));
            if !shown.contains(&delta.new) && !self.is_part_of(delta, &shown)? {
                lacking.push(path.clone());
            }
        }
        Ok(lacking)
    }

    /// Whether the new version is on the way to one that was shown, as `git add -p` makes it.
    fn is_part_of(
        &self,
        Delta { path, old, new }: &Delta,
        shown: &[Option<Entry>],
    ) -> Result<bool> {
        let (Some(part), repo) = (*new, self.state.repo) else { return Ok(false) };
        let mut starts = vec![*old];
        starts.extend(shown.iter().filter(|it| it.is_some()));
        for tree in self.trees.iter().filter(|_| old.is_none()) {
            let renames = git::renames_between(repo, self.base.tree, tree.tree)?;
            if let Some((from, _)) = renames.iter().find(|(_, to)| *to == path) {
                starts.push(repo.file_at(self.base.tree, from)?);
            }
        }
        // Less than a hunk is a change of its own, unless the rest is still there to be committed.
        let now = repo.file_at(self.state.scan()?.tree, path)?;
        for (start, end) in
            starts.iter().flat_map(|start| shown.iter().map(move |end| (*start, *end)))
        {
            if is_between(repo, [start, end], part, now == end)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn is_between(repo: &Repo, ends: [Option<Entry>; 2], part: Entry, by_line: bool) -> Result<bool> {
    let there = || ends.iter().flatten();
    if !there().any(|end| end.mode == part.mode) {
        return Ok(false);
    } else if there().any(|end| end.id == part.id) {
        return Ok(true);
    } else if there().chain([&part]).any(|it| !it.mode.is_regular_file() || !repo.has_object(it.id))
    {
        return Ok(false);
    }
    let lines = |entry: Option<Entry>| -> Result<_> {
        let text = entry.map_or(Ok(Some(Arc::default())), |entry| repo.text_of(entry))?;
        Ok(text.filter(|text| !text.is_binary()))
    };
    let (Some(old), Some(part), Some(new)) = (lines(ends[0])?, lines(Some(part))?, lines(ends[1])?)
    else {
        return Ok(false);
    };
    Ok(has_only_hunks_of(&old, &part, &new) || (by_line && has_only_lines_of(&old, &part, &new)))
}

/// The files that have changed unread since a standing approval, on disk or in a commit. None if
/// no approval stands.
pub fn overtaken_files(state: &BranchState) -> Result<Option<Vec<RepoPath>>> {
    let mut approvals = Vec::new();
    for approval in approvals_on(state, state.head)? {
        if approval.stands(state, state.head, None)? {
            approvals.push(approval);
        }
    }
    let Some(latest) = approvals.iter().map(|it| &it.approval).max_by_key(|it| it.at) else {
        return Ok(None);
    };
    let (repo, reviewed) = (state.repo, Reviewed::new(state, state.base()?.point, &approvals)?);
    let mut files = BTreeSet::from_iter(reviewed.lacks(state.scan()?.tree)?);
    if state.head != latest.head {
        let (then, now) =
            (latest.head.filter(|head| repo.has_object(*head)), git::tree_of(repo, state.head)?);
        let then = git::tree_of(repo, then)?;
        for path in reviewed.lacks(now)? {
            if repo.file_at(then, &path)? != repo.file_at(now, &path)? {
                files.insert(path);
            }
        }
    }
    Ok(Some(Vec::from_iter(files)))
}
