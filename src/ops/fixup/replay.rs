//! Plays `git rebase --autosquash` through in memory, to see that it would not stop.

use crate::analysis;
use crate::error::{Error, Result};
use crate::git::{self, Repo};
use crate::model::{BaseMove, Commit, Label, Oid, RepoPath};
use crate::ops::rewrite::files::refusal;
use crate::text::merge::merge;
use crate::text::plural::some_labels;
use crate::workspace::BranchState;

/// One commit, for one thread or for those that share a hunk.
pub struct Fixup {
    pub threads: Vec<Label>,
    /// None for a plain commit.
    pub target: Option<Oid>,
    pub files: Vec<RepoPath>,
    /// Its id is unknown until it has been made.
    pub commit: Commit,
}

impl Fixup {
    /// None until it has been made.
    pub fn id(&self) -> Option<Oid> {
        Some(self.commit.id).filter(|id| !id.is_zero())
    }
}

/// The rebase that folds the fixups in, and moves nothing onto another base.
pub struct Rebase {
    /// The parent of the oldest commit to fix. None if that is the root.
    pub onto: Option<Oid>,
    pub has_merges: bool,
    /// Tracked files have other changes, with which git would not start.
    pub needs_stash: bool,
}

/// None if there is nothing to squash. `staged` is the index after the fixups.
pub fn check_autosquash(
    state: &BranchState,
    commits: &[Commit],
    fixups: &[Fixup],
    staged: Oid,
) -> Result<Option<Rebase>> {
    let Some(last) = fixups.last().filter(|_| fixups.iter().any(|it| it.target.is_some())) else {
        return Ok(None);
    };
    let (repo, new) = (state.repo, fixups.iter().map(|fixup| &fixup.commit));
    let line: Vec<Commit> =
        analysis::first_parents(commits).into_iter().chain(new).cloned().collect();
    let (destinations, existing) = (analysis::destinations(&line), line.len() - fixups.len());
    let folded = destinations.iter().enumerate().filter(|(at, destination)| at != *destination);
    let start = folded.map(|(_, destination)| *destination).min().unwrap_or(0);
    let onto = line[start].parents.first().copied();
    let (first_tree, mut order) = (git::tree_of(repo, onto)?, Vec::from_iter(start..line.len()));
    order.sort_by_key(|&at| destinations[at]);

    let stops = |what: String| {
        let labels = Vec::from_iter(
            fixups.iter().filter(|it| it.target.is_some()).flat_map(|it| it.threads.clone()),
        );
        would_stop(&some_labels(&labels), labels.len(), &what)
    };
    let name = |at: usize| match at.checked_sub(existing) {
        Some(new) => format!("the fix of {}", some_labels(&fixups[new].threads)),
        None => format!("commit {}", line[at].id.short()),
    };
    let (mut tree, mut parent) = (first_tree, first_tree);
    for at in order {
        let from = if at == start { first_tree } else { line[at - 1].tree };
        let mut moves = analysis::merged_in(repo, &line[at])?;
        if moves.is_empty() {
            moves.push(BaseMove { from, to: line[at].tree });
        }
        if destinations[at] == at {
            parent = tree;
        }
        for by in moves {
            if let Some(path) = pick(repo, &mut tree, by)? {
                return Err(stops(format!("{} would conflict in {path}", name(at))));
            }
        }
        let was_empty = destinations[at] == at && from == line[at].tree;
        if tree == parent && !was_empty && !line[at].is_merge() {
            return Err(stops(format!("{} would become empty", name(destinations[at]))));
        }
    }
    if tree != last.commit.tree {
        return Err(stops(
            "the files would come out differently, as when a merge has edits of its own".into(),
        ));
    }
    let scan = state.scan()?;
    let others = repo.diff_trees(tree, scan.tree)?;
    Ok(Some(Rebase {
        onto,
        has_merges: line[start..].iter().any(Commit::is_merge),
        needs_stash: others.iter().any(|delta| delta.old.is_some()) || staged != tree,
    }))
}

fn would_stop(labels: &str, threads: usize, what: &str) -> Error {
    let message = format!("`git rebase --autosquash` could not fold in {labels}: {what}");
    let rest = if threads > 1 { ", or try the threads one by one" } else { "" };
    refusal(message, format!("make a plain commit with `git crit fixup --plain`{rest}"))
}

/// Applies a change to the tree. Returns a file in which it conflicts, if there is one.
fn pick(repo: &Repo, tree: &mut Oid, by: BaseMove) -> Result<Option<RepoPath>> {
    // We merge a filtered file's text, but git merges what is stored, which may be encrypted.
    for delta in repo.diff_trees(by.from, by.to)? {
        if git::is_filtered(repo, &delta.path)
            && let (Some(old), Some(ours), Some(new)) =
                (delta.old, repo.file_at(*tree, &delta.path)?, delta.new)
            && ours != old
            && let (Some(old), Some(ours), Some(new)) =
                (repo.text_of(old)?, repo.text_of(ours)?, repo.text_of(new)?)
            && merge(&old, &ours, &new).is_none_or(|merged| !merged.conflicts.is_empty())
        {
            return Ok(Some(delta.path));
        }
    }
    let mut merged = analysis::rebase_tree(repo, *tree, by)?;
    *tree = merged.tree;
    Ok(merged.conflicts.pop_first())
}
