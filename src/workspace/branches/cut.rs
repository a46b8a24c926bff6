//! Where a branch was cut, by the reflogs: from which branch, and at which commit.

use super::commits::made_a_commit;
use super::creation::{Creation, checkout};
use crate::error::Result;
use crate::git::{self, ReflogEntry, Repo};
use crate::model::Oid;

/// Where a worktree was before `git switch -c`.
pub struct CheckoutTrail {
    pub worktree: String,
    /// The branches, or for a detached HEAD the commit ids, latest first.
    pub left: Vec<String>,
}

/// Reflog times are whole seconds, so if the name was reused an earlier branch may match too.
pub fn checkout_trail(
    repo: &Repo,
    creation: &Creation,
    cut_at: Oid,
    is_name_reused: bool,
) -> Result<Option<CheckoutTrail>> {
    let is_the_switch = |entry: &ReflogEntry| {
        entry.to == cut_at
            && creation
                .second()
                .is_none_or(|created| (created..=created + 2).contains(&entry.second))
            && checkout(entry).is_some_and(|(_, to)| Some(to) == creation.names().next())
    };
    for worktree in repo.worktrees() {
        let log: Vec<ReflogEntry> = worktree.reflog("HEAD")?.collect();
        let switch = if is_name_reused {
            log.iter().rposition(is_the_switch)
        } else {
            log.iter().position(is_the_switch)
        };
        if let Some(switch) = switch {
            let left = log[..=switch].iter().rev().filter_map(checkout);
            let left = left.map(|(from, _)| from.to_owned()).collect();
            return Ok(Some(CheckoutTrail { worktree: worktree.worktree_name(), left }));
        }
    }
    Ok(None)
}

/// The start point's name as it was then, such as `develop` or `origin/develop`. None for `HEAD`
/// where no switch tells what that was, as after `git worktree add -b`.
pub fn cut_from(repo: &Repo, creation: &Creation) -> Result<Option<String>> {
    let Some((entry, source)) = creation.entry.as_ref().zip(creation.source()) else {
        return Ok(None);
    };
    if !creation.is_from_head() {
        return Ok(Some(git::name_in_revision(source).to_owned()));
    }
    Ok(checkout_trail(repo, creation, entry.to, true)?.and_then(|it| it.left.into_iter().next()))
}

/// The other branch that had this commit first, preferring the one on which it was made.
pub fn first_branch_at(repo: &Repo, creation: &Creation, commit: Oid) -> Result<Option<String>> {
    let mut holders = Vec::new();
    for name in repo.branches()?.into_keys().filter(|name| !creation.had_name(name, None)) {
        let mut log = repo.reflog(&format!("refs/heads/{name}"))?;
        if let Some(entry) = log.find(|entry| entry.to == commit)
            && Some(entry.second) <= creation.second()
            && entry.message != "branch: Created from HEAD"
        {
            holders.push((!made_a_commit(&entry), entry.second, name));
        }
    }
    Ok(holders.into_iter().min().map(|(.., name)| name))
}

/// The commit that the branch was last rebased onto, or else cut at.
pub fn start_of(repo: &Repo, name: &str, creation: &Creation) -> Result<Option<Oid>> {
    let onto = |entry: ReflogEntry| {
        entry.message.split_once("(finish): ")?.1.rsplit_once(" onto ")?.1.parse().ok()
    };
    let rebased_onto = repo.reflog(&format!("refs/heads/{name}"))?.filter_map(onto).last();
    Ok(rebased_onto.or(creation.source().and(creation.entry.as_ref()).map(|entry| entry.to)))
}

/// The latest commits that an amend, a rebase or a forced update took from a ref. Those that a
/// reset took are not among them: that is how commits are moved to a new branch.
pub fn rewritten_tips(repo: &Repo, full_name: &str) -> Result<Vec<Oid>> {
    const MOST: usize = 32;
    let log: Vec<ReflogEntry> = repo.reflog(full_name)?.collect();
    let rewrites = |entry: &ReflogEntry| {
        ["commit (amend)", "(finish)", "update by push", "forced-update"]
            .iter()
            .any(|words| entry.message.contains(words))
    };
    let pairs = log.array_windows().rev().filter(|[_, next]| rewrites(next));
    Ok(pairs.map(|[earlier, _]| earlier.to).take(MOST).collect())
}

/// Whether any worktree has had a branch of this name checked out.
pub fn was_checked_out(repo: &Repo, name: &str) -> Result<bool> {
    for worktree in repo.worktrees() {
        let mut log = worktree.reflog("HEAD")?;
        if log.any(|entry| checkout(&entry).is_some_and(|(from, to)| from == name || to == name)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether something other than `git switch` or `git checkout` took HEAD off its branch. jj does so
/// with every commit.
pub fn is_detached_by_a_tool(repo: &Repo) -> Result<bool> {
    let is_a_switch_to_a_commit = |entry: &ReflogEntry| -> Result<bool> {
        checkout(entry).map_or(Ok(true), |(_, to)| Ok(repo.branch_tip(to)?.is_none()))
    };
    if is_run_by_jj(repo) {
        return Ok(true);
    }
    let mut log = repo.reflog("HEAD")?.peekable();
    let has_log = log.peek().is_some();
    let is_a_move =
        |entry: &ReflogEntry| checkout(entry).is_some() || entry.message.contains("(start): ");
    match log.filter(is_a_move).last() {
        Some(entry) => Ok(!is_a_switch_to_a_commit(&entry)?),
        // A linked worktree may have been detached from its start.
        None => Ok(has_log && repo.worktree_name().is_empty()),
    }
}

pub fn is_run_by_jj(repo: &Repo) -> bool {
    repo.workdir().is_some_and(|root| root.join(".jj").is_dir())
}
