//! Rebases what was reviewed onto a newer base, so that upstream's edits do not show as the agent's.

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
            Some(BaseSource::Upstream) => {
                commits_made_here(repo, &state.workspace.branches().index)?
            }
            Some(_) => commits_made_on(repo, &state.branch)?,
        };
        upstreams_part(repo, then, head, later, &own)
    })
}

/// The move between two bases, less what the `own` commits did.
fn upstreams_part(
    repo: &Repo,
    then: BasePoint,
    head: Option<Oid>,
    later: BasePoint,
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
    let Some(commit) = below_own(later.commit)? else { return Ok(None) };
    if let Some(head) = head.or(then.commit)
        && git::is_ancestor(repo, commit, head)?
    {
        return Ok(None);
    }
    // A `--base` among the branch's own commits is no state of upstream, unless it was pushed since.
    let since = match then.commit {
        Some(then) if git::is_ancestor(repo, then, commit)? => Some(then),
        then => below_own(then)?,
    };
    let tree_of = |commit: Option<Oid>, base: BasePoint| {
        if commit == base.commit { Ok(base.tree) } else { git::tree_of(repo, commit) }
    };
    let by = BaseMove { from: tree_of(since, then)?, to: tree_of(Some(commit), later)? };
    if !repo.has_object(by.from) || !repo.has_object(by.to) {
        return Ok(None);
    }
    let pushed = if own.is_empty() { Vec::new() } else { git::plain_commits(repo, since, commit)? };
    without_commits(repo, by, pushed.into_iter().filter(|commit| own.contains(commit))).map(Some)
}

/// The move less what these commits did, newest first. Where that cannot be told apart, none of
/// the file's edits count as upstream's.
fn without_commits(
    repo: &Repo,
    mut by: BaseMove,
    commits: impl Iterator<Item = Oid>,
) -> Result<BaseMove> {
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
        let entry = workspace
            .repo
            .cached_file_at(tree, paths[0])?
            .or(workspace.repo.cached_file_at(tree, paths[1])?);
        let Some(entry) = entry else { return Ok(None) };
        Ok(workspace.kept_file(entry.into())?.text)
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
