//! The commits of the change, and what each one does.

use crate::analysis::merge::rebase_tree;
use crate::analysis::sides::Sides;
use crate::error::{Code, Result};
use crate::git::{self, Repo};
use crate::model::{BaseMove, Commit, Oid};
use crate::workspace::{BranchState, Workspace};

/// Oldest first.
pub fn commits_of_change(state: &BranchState) -> Result<Vec<Commit>> {
    let Some(head) = state.head else { return Ok(Vec::new()) };
    git::commits_between(state.repo, state.base()?.point.commit, head).map(|all| all.to_vec())
}

/// The commit of the change that a revision names.
pub fn commit_named(workspace: &Workspace, revision: &str) -> Result<Commit> {
    let (state, id) = (workspace.current()?, git::find_commit(&workspace.repo, revision)?);
    let is_in =
        |tip: Option<Oid>| tip.map_or(Ok(false), |tip| git::is_ancestor(state.repo, id, tip));
    let hint = if !is_in(state.head)? {
        "name one that `git crit commits` lists".to_owned()
    } else if is_in(state.base()?.point.commit)? {
        format!("it is in the base: start the change before it with `--base {}^`", id.short())
    } else {
        return git::read_commit(state.repo, id);
    };
    Err(Code::BadRevision.error(format!("commit {} is not part of the change", id.short()), hint))
}

/// What a commit did itself. For a merge, that is what it has beyond git's own merge of its parents.
pub fn sides_of_commit(repo: &Repo, commit: &Commit) -> Result<Sides> {
    let mut old = git::tree_of(repo, commit.parents.first().copied())?;
    for by in merged_in(repo, commit)? {
        old = rebase_tree(repo, old, by)?.tree;
    }
    Ok(Sides { old: Some(old), new: Some(commit.tree), ..Sides::default() })
}

/// What each parent after the first brings along.
pub fn merged_in(repo: &Repo, commit: &Commit) -> Result<Vec<BaseMove>> {
    let brought_by = |&parent: &Oid| {
        let from = git::tree_of(repo, git::merge_base(repo, commit.parents[0], &[parent])?)?;
        Ok(BaseMove { from, to: git::tree_of(repo, Some(parent))? })
    };
    commit.parents.iter().skip(1).map(brought_by).collect()
}

/// Of commits that end at a tip, the ones on the way from it along first parents. Oldest first.
pub fn first_parents(commits: &[Commit]) -> Vec<&Commit> {
    let mut line: Vec<&Commit> = Vec::new();
    for commit in commits.iter().rev() {
        if line.last().is_none_or(|child| child.parents.first() == Some(&commit.id)) {
            line.push(commit);
        }
    }
    line.reverse();
    line
}
