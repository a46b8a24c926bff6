//! A branch's own commits: those made on it, as against those it was cut from or rebased onto.

use foldhash::HashSet;

use super::creation::checkout;
use crate::error::Result;
use crate::git::{self, Head, ReflogEntry, Repo};
use crate::model::{Branch, BranchIndex, Oid};

/// Whether this move made the commit, rather than going to one that existed.
pub fn made_a_commit(entry: &ReflogEntry) -> bool {
    let (action, detail) = entry.message.split_once(": ").unwrap_or((&entry.message, ""));
    let is_rebase_step =
        ["(pick)", "(reword)", "(edit)", "(squash)", "(fixup)", "(continue)", "(merge)"]
            .iter()
            .any(|step| action.ends_with(step));
    // A rebase that had nothing to replay ends on the commit that it went onto.
    let is_rebased_tip = action.ends_with("(finish)")
        && detail.rsplit_once(" onto ").is_some_and(|(_, onto)| onto != entry.to.to_string());
    let is_plain = ["commit", "cherry-pick", "revert", "am"]
        .contains(&action.split(' ').next().unwrap_or_default());
    !detail.eq_ignore_ascii_case("fast-forward")
        && (is_plain || is_rebase_step || is_rebased_tip || detail.starts_with("Merge made by"))
}

/// The commits that the reflogs say were made on this branch.
pub fn commits_made_on(repo: &Repo, branch: &Branch) -> Result<HashSet<Oid>> {
    let mut made = HashSet::default();
    // HEAD's log has each step of a rebase, and outlives a deleted branch's.
    for worktree in repo.worktrees() {
        let (mut since_switch, mut current) = (Vec::new(), None);
        for entry in worktree
            .reflog("HEAD")?
            .take_while(|entry| branch.gone_at.is_none_or(|gone| entry.second <= gone.seconds()))
        {
            let (action, detail) = entry.message.split_once(": ").unwrap_or_default();
            let left = match checkout(&entry) {
                Some((from, to)) => {
                    current = Some(to.to_owned());
                    Some(from.to_owned())
                }
                // `git rebase BASE OTHER` switches to the other branch with no checkout.
                None if action.ends_with("(start)") => current.take(),
                None => {
                    let returned = detail.strip_prefix("returning to refs/heads/");
                    current = returned.map(str::to_owned).or(current);
                    if made_a_commit(&entry) {
                        since_switch.push(entry.to);
                    }
                    continue;
                }
            };
            if left.is_some() && left == branch.name {
                made.extend(&since_switch);
            }
            since_switch.clear();
        }
        if is_checked_out(branch, worktree, &worktree.head()?) {
            made.extend(since_switch);
        }
    }
    let log = reflog_of(repo, branch)?.into_iter();
    let in_branch_log: HashSet<Oid> = log.filter(made_a_commit).map(|entry| entry.to).collect();
    // If the branch is gone, a log under its name is a later branch's.
    Ok(if branch.gone_at.is_some() { &made - &in_branch_log } else { &made | &in_branch_log })
}

/// The commits that the reflogs say were made in this repository, on any branch.
pub fn commits_made_here(repo: &Repo, index: &BranchIndex) -> Result<HashSet<Oid>> {
    let mut made: HashSet<Oid> =
        index.branches.iter().flat_map(|branch| branch.own_commits.clone()).collect();
    for worktree in repo.worktrees() {
        made.extend(worktree.reflog("HEAD")?.filter(made_a_commit).map(|entry| entry.to));
    }
    Ok(made)
}

/// Whether the branch is gone, and `head` has some of its commits.
pub fn is_merged_and_deleted(repo: &Repo, branch: &Branch, head: Oid) -> Result<bool> {
    if branch.gone_at.is_none() {
        return Ok(false);
    }
    for &commit in commits_made_on(repo, branch)?.iter().chain(&branch.own_commits) {
        if git::is_ancestor(repo, commit, head)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `head` is the worktree's.
pub fn is_checked_out(branch: &Branch, worktree: &Repo, head: &Head) -> bool {
    head.branch == branch.name
        && branch.detached_in.as_ref().is_none_or(|name| *name == worktree.worktree_name())
}

/// A detached HEAD has none of its own.
pub fn reflog_of(repo: &Repo, branch: &Branch) -> Result<Vec<ReflogEntry>> {
    let Some(name) = &branch.name else { return Ok(Vec::new()) };
    Ok(repo.reflog(&format!("refs/heads/{name}"))?.collect())
}
