//! Brings a workspace's branch records up to date with git's branches.

use foldhash::HashSet;

use super::branch_state::BranchState;
use super::branches::commits::{commits_made_on, made_a_commit, reflog_of};
use super::branches::creation::{checkout, renamed_to};
use super::branches::parent::{ParentFinder, remote_branch_name};
use super::branches::records::Branches;
use super::opened::Workspace;
use crate::error::Result;
use crate::git::{ReflogEntry, Repo};
use crate::model::{Branch, Id, Oid};

/// Works out the branch that commands act on, and no other.
pub fn find_current_branch(workspace: &mut Workspace) -> Result<()> {
    find_branches(workspace, false)?;
    inherit(workspace, workspace.branch().id)
}

/// Works out every branch, as a write must before it records them.
pub fn find_all_branches(workspace: &mut Workspace) -> Result<()> {
    follow_rename(workspace)?;
    find_branches(workspace, true)?;
    note_commits(workspace)?;
    let ids: Vec<Id> = workspace.branches().index.branches.iter().map(|branch| branch.id).collect();
    ids.into_iter().try_for_each(|id| inherit(workspace, id))
}

/// A person may take minutes over a comment, and rename the branch meanwhile.
fn follow_rename(workspace: &mut Workspace) -> Result<()> {
    let branch = workspace.branch();
    let Some(old) = branch.name.clone().filter(|_| branch.gone_at.is_none()) else { return Ok(()) };
    let (repo, was_checked_out) = (&workspace.repo, workspace.head.branch.as_ref() == Some(&old));
    if branch.is_remote || repo.branch_tip(&old)?.is_some() {
        return Ok(());
    }
    let mut new = renamed_to(repo, &old)?;
    // Without a commit or a reflog, HEAD is all that tells.
    if new.is_none() && was_checked_out {
        let head = repo.head()?;
        new = if head.commit == workspace.head.commit && !was_switched_from(repo, &old)? {
            head.branch
        } else {
            None
        };
    }
    if let Some(new) = new {
        workspace.rename_branch(&old, new);
    }
    Ok(())
}

fn was_switched_from(repo: &Repo, name: &str) -> Result<bool> {
    let last = repo.reflog("HEAD")?.filter(|entry| checkout(entry).is_some()).last();
    Ok(last.as_ref().and_then(checkout).is_some_and(|(from, _)| from == name))
}

/// A branch that git has now, with what it inherits.
pub fn branch_named(workspace: &mut Workspace, name: &str) -> Result<Id> {
    let (store, now) = (workspace.store(), workspace.context().now());
    let id = workspace.edit_branches(|repo, branches| {
        ParentFinder::new(repo, store, branches, now).record_for(name)
    })?;
    inherit(workspace, id).map(|()| id)
}

pub fn find_branches(workspace: &mut Workspace, all: bool) -> Result<()> {
    let (store, head, now) = (workspace.store(), workspace.head.clone(), workspace.context().now());
    let asked = workspace.context().branch.clone().filter(|name| name != "HEAD");
    let asked = asked.as_deref().map(|name| name.trim_start_matches("refs/heads/"));
    workspace.edit_branches(|repo, branches| {
        *branches = Branches::read(repo, store, now)?;
        let mut finder = ParentFinder::new(repo, store, branches, now);
        if all {
            finder.adopt_all()?;
        }
        branches.current = match asked.or(head.branch.as_deref()) {
            None => finder.detached(head.commit)?,
            Some(name)
                if Some(name) == head.branch.as_deref() || repo.branch_tip(name)?.is_some() =>
            {
                finder.record_for(name)?
            }
            Some(name) => match finder.remote(name)? {
                Some(id) => id,
                None => branches.former(remote_branch_name(name))?,
            },
        };
        Ok(())
    })
}

/// Decides which of its parent's threads a new branch has, once it is checked out.
fn inherit(workspace: &mut Workspace, id: Id) -> Result<()> {
    if !workspace.branch_by_id(id).is_some_and(|branch| branch.is_inheritance_pending) {
        return Ok(());
    }
    let state = workspace.state(id)?;
    let Some(worktree) = state.worktree_repo() else { return Ok(()) };
    let mut without = Vec::new();
    if is_apart_from_parent(workspace, &state.branch, worktree)? {
        without = (workspace.left_behind)(workspace, id)?;
    }
    workspace.edit_branches(|_, branches| {
        if let Some(branch) = branches.index.get_mut(id) {
            branch.without.extend(without);
            branch.is_inheritance_pending = false;
        }
    });
    Ok(())
}

/// Whether the branch was cut into another worktree, and so left its parent's uncommitted work behind.
fn is_apart_from_parent(workspace: &Workspace, branch: &Branch, worktree: &Repo) -> Result<bool> {
    // A branch between the two that was never checked out has no threads of its own to pass on.
    let mut ancestors =
        branch.inherits.iter().filter_map(|from| workspace.branches().stored.get(from.branch));
    let recorded = ancestors.find(|parent| !parent.is_inheritance_pending);
    let Some(recorded) = recorded.filter(|parent| !parent.is_remote) else { return Ok(false) };
    let parent = workspace.state(recorded.id)?;
    let is_parent = |from: &str| match &parent.branch.name {
        Some(name) => from == name || Some(from) == recorded.name.as_deref(),
        None => parent.branch.detached_in == Some(worktree.worktree_name()),
    };
    let was_switched_to = worktree
        .reflog("HEAD")?
        .any(|entry| checkout(&entry).is_some_and(|(from, _)| is_parent(from)));
    Ok(!was_switched_to && (parent.worktree.is_some() || !worktree.worktree_name().is_empty()))
}

/// Notes each branch's tip and latest commits, for when its reflog is gone.
fn note_commits(workspace: &mut Workspace) -> Result<()> {
    const REMEMBERED: usize = 20;
    let mut moved = Vec::new();
    for branch in workspace.branches().index.not_gone() {
        let tip = match branch.ref_name() {
            Some(name) => workspace.repo.find_ref(&name)?,
            None if branch.id == workspace.branch().id => workspace.head.commit,
            None => continue,
        };
        if tip.is_some() && tip != branch.tip {
            let mut own =
                [branch.own_commits.clone(), commits_in_reflog(workspace, branch, tip)?].concat();
            let mut known = HashSet::default();
            own.retain(|commit| known.insert(*commit));
            moved.push((branch.id, tip, own.split_off(own.len().saturating_sub(REMEMBERED))));
        }
    }
    workspace.edit_branches(|_, branches| {
        for (id, tip, own) in moved {
            if let Some(branch) = branches.index.get_mut(id) {
                (branch.tip, branch.own_commits) = (tip, own);
            }
        }
    });
    Ok(())
}

fn commits_in_reflog(workspace: &Workspace, branch: &Branch, tip: Option<Oid>) -> Result<Vec<Oid>> {
    let log = reflog_of(&workspace.repo, branch)?;
    let mut own: Vec<Oid> =
        log.iter().filter(|entry| made_a_commit(entry)).map(|entry| entry.to).collect();
    // Commits made elsewhere and fetched for review are the branch's own too, if the base lacks them.
    let is_fetched = |ReflogEntry { message, .. }: &ReflogEntry| {
        let on_a_remote = format!("/{}", branch.title());
        message.starts_with("fetch")
            || (message.starts_with("branch: Created from") && message.ends_with(&on_a_remote))
    };
    let came_with_commits =
        log.first().map_or(branch.inherits.is_empty() || tip != branch.cut_at, is_fetched);
    if came_with_commits
        && workspace.state(branch.id)?.base_point()?.is_some_and(|base| base.commit != tip)
    {
        own.extend(tip);
    }
    Ok(own)
}

/// Every commit known to be this branch's own.
pub fn own_commits(state: &BranchState) -> Result<HashSet<Oid>> {
    let mut own = commits_made_on(state.repo, &state.branch)?;
    own.extend(&state.branch.own_commits);
    if state.branch.gone_at.is_none() {
        own.extend(commits_in_reflog(state.workspace, &state.branch, state.head)?);
    }
    Ok(own)
}

/// The branch's commit. A deleted branch may have had later ones than its record knows.
pub fn last_commit(state: &BranchState) -> Result<Option<Oid>> {
    let mut last = state.head;
    if state.branch.gone_at.is_some() {
        let own = commits_made_on(state.repo, &state.branch)?;
        for worktree in state.repo.worktrees() {
            let made =
                worktree.reflog("HEAD")?.filter(|it| made_a_commit(it) && own.contains(&it.to));
            last = made.last().map(|entry| entry.to).or(last);
        }
    }
    Ok(last.filter(|commit| state.repo.has_object(*commit)))
}
