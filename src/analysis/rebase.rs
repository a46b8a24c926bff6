//! Rebases what was reviewed onto another base, so that upstream's edits do not show as the agent's.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;

use super::merge::{RebasedTree, rebase_tree};
use crate::error::Result;
use crate::git::{self, Repo};
use crate::model::{BaseMove, BasePoint, Capture, Oid, RepoPath};
use crate::text::diff;
use crate::text::lines::Text;
use crate::text::merge::{self, Merged};
use crate::workspace::{BaseSource, BranchState, Workspace, commits_made_here, commits_made_on};

/// What upstream did between the base of some earlier moment and a later base. `head` is the
/// commit that was checked out at that moment.
pub fn base_move(
    state: &BranchState,
    then: Option<BasePoint>,
    head: Option<Oid>,
    later: Option<BasePoint>,
) -> Result<Option<BaseMove>> {
    let Some((then, later)) = then.zip(later).filter(|(then, later)| then.tree != later.tree)
    else {
        return Ok(None);
    };
    let repo = state.repo;
    state.base_moves.get((then, head, later), || {
        // Pushing moves the base too, over commits that are the agent's and may never have been read.
        let own = match state.usable_base()?.map(|base| base.source) {
            None | Some(BaseSource::Head | BaseSource::ReviewStart) => return Ok(None),
            Some(BaseSource::Upstream | BaseSource::Published) => {
                commits_made_here(repo, &state.workspace.branches().index)?
            }
            Some(_) => commits_made_on(repo, &state.branch)?,
        };
        // Of an earlier moment's history, only its base is known.
        let later_head = if state.base_point()? == Some(later) { state.head } else { later.commit };
        upstreams_part(repo, (then, head), (later, later_head), &own)
    })
}

/// The move between two bases, each with its head, less what the `own` commits did.
fn upstreams_part(
    repo: &Repo,
    (then, head): (BasePoint, Option<Oid>),
    (later, later_head): (BasePoint, Option<Oid>),
    own: &HashSet<Oid>,
) -> Result<Option<BaseMove>> {
    let below_own = |mut commit: Option<Oid>| -> Result<Option<Oid>> {
        while let Some(ours) =
            commit.filter(|commit| own.contains(commit) && repo.has_object(*commit))
        {
            commit = git::parents_of(repo, ours)?.pop();
        }
        Ok(commit.filter(|commit| !own.contains(commit)))
    };
    let Some(mut commit) = below_own(later.commit)? else { return Ok(None) };
    // A `--base` among the branch's own commits is no state of upstream, unless it was pushed since.
    let since = match then.commit {
        Some(then) if git::is_ancestor(repo, then, commit)? => Some(then),
        then => below_own(then)?,
    };
    if let Some(head) = head.or(then.commit)
        && git::is_ancestor(repo, commit, head)?
    {
        // The branch has gained nothing. It has lost only the commits that have left its history,
        // which naming an older base does not do.
        let Some((since, later_head)) = since.zip(later_head) else { return Ok(None) };
        match git::merge_base(repo, later_head, &[since])? {
            Some(kept) if kept != since => commit = kept,
            _ => return Ok(None),
        }
    }
    let tree_of = |commit: Option<Oid>, base: BasePoint| {
        if commit == base.commit { Ok(base.tree) } else { git::tree_of(repo, commit) }
    };
    let by = BaseMove { from: tree_of(since, then)?, to: tree_of(Some(commit), later)? };
    if !repo.has_object(by.from) || !repo.has_object(by.to) {
        return Ok(None);
    }
    let own_between = |since: Option<Oid>, tip: Option<Oid>| -> Result<Vec<Oid>> {
        let mut commits = Vec::new();
        if let Some(tip) = tip
            && !own.is_empty()
        {
            commits = git::plain_commits(repo, since, tip)?;
        }
        commits.retain(|commit| own.contains(commit));
        Ok(commits)
    };
    let reversed = |by: BaseMove| BaseMove { from: by.to, to: by.from };
    let (pushed, dropped) = (own_between(since, Some(commit))?, own_between(Some(commit), since)?);
    let by = reversed(without_commits(repo, reversed(by), dropped)?);
    without_commits(repo, by, pushed).map(Some)
}

/// The move less what these commits did, newest first. Where that cannot be told apart, none of
/// the file's edits count as upstream's.
fn without_commits(repo: &Repo, mut by: BaseMove, commits: Vec<Oid>) -> Result<BaseMove> {
    let mut entangled = BTreeSet::new();
    for commit in commits {
        let undo = BaseMove {
            from: git::tree_of(repo, Some(commit))?,
            to: git::tree_of(repo, git::parents_of(repo, commit)?.pop())?,
        };
        let undone = rebase_tree(repo, by.to, undo)?;
        entangled.extend(undone.conflicts);
        by.to = undone.tree;
    }
    let edit = entangled.iter().zip(repo.files_at(by.from, &entangled)?).collect();
    Ok(BaseMove { to: repo.edit_tree(by.to, &edit)?, ..by })
}

/// One file as it was on disk, with upstream's edits in it. None if they cannot be merged at all.
pub fn rebase_text(
    workspace: &Workspace,
    text: &Arc<Text>,
    paths: [&RepoPath; 2],
    by: BaseMove,
) -> Result<Option<Merged>> {
    let read = |tree: Oid| -> Result<Option<Arc<Text>>> {
        let version =
            workspace.version_at(tree, paths[0])?.or(workspace.version_at(tree, paths[1])?);
        let Some(version) = version else { return Ok(None) };
        Ok(workspace.kept_file(version)?.text)
    };
    let (old, new) = (read(by.from)?, read(by.to)?);
    if old == new {
        return Ok(Some(Merged { text: text.clone(), conflicts: Vec::new() }));
    }
    let (Some(old), Some(new)) = (old, new) else { return Ok(None) };
    Ok(merge::merge(&diff::in_endings_of(text, &old), text, &diff::in_endings_of(text, &new)))
}

/// A capture's snapshot with what upstream did up to a later base. `head` is the commit that was
/// checked out with it. None if `gc` has dropped the snapshot.
pub fn rebased_snapshot(
    state: &BranchState,
    then: &Capture,
    head: Option<Oid>,
    later: Option<BasePoint>,
) -> Result<Option<RebasedTree>> {
    let Some(tree) = state.workspace.snapshot_of(then)? else { return Ok(None) };
    let by = base_move(state, then.base, head, later)?;
    by.map_or(Ok(RebasedTree::unaffected(tree)), |by| rebase_tree(state.repo, tree, by)).map(Some)
}
