//! Guesses a new branch's parents from its commit, when the reflogs do not name one.

use std::collections::BTreeSet;

use super::commits::reflog_of;
use super::records::Branches;
use crate::error::Result;
use crate::git::{self, ReflogEntry, Repo};
use crate::model::{Branch, Id, Oid};

/// A branch that was there at the last write. No other has anything to pass on.
struct PossibleParent<'a> {
    record: Option<&'a Branch>,
    name: Option<&'a str>,
    /// Its commit now, and at the last write.
    tips: Vec<Oid>,
}

pub fn likely_parents(repo: &Repo, branches: &Branches, cut_at: Oid) -> Result<Vec<Id>> {
    let tips = repo.branches()?;
    let recorded = branches.stored.not_gone().filter_map(|stored| {
        let record = branches.index.get(stored.id)?;
        let name = if record.gone_at.is_none() { record.name.as_deref() } else { None };
        let now = name.and_then(|name| tips.get(name).copied());
        // One that was deleted since is a parent only if its work lives on, which `is_own` asks.
        // Someone else's that lies further back has been merged there, and is no parent at all.
        let is_own = |tip: &Oid| {
            (record.gone_at.is_none() || record.own_commits.contains(tip))
                && (!record.is_remote || *tip == cut_at)
        };
        let tips = now.into_iter().chain(stored.tip.filter(is_own)).collect();
        Some(PossibleParent { record: Some(record), name, tips })
    });
    let seen = branches.stored.seen.keys().filter_map(|name| {
        Some(PossibleParent { record: None, name: Some(name), tips: vec![*tips.get(name)?] })
    });
    let all: Vec<PossibleParent> = recorded.chain(seen).collect();
    let those = |test: &dyn Fn(&PossibleParent) -> bool| -> Vec<&PossibleParent> {
        all.iter().filter(|other| test(other)).collect()
    };

    let mut likely = those(&|other| other.tips.first() == Some(&cut_at));
    if likely.is_empty() {
        for other in &all {
            if let Some(record) = other.record.filter(|record| !record.is_remote)
                && made(repo, record, cut_at)?
            {
                likely.push(other);
            }
        }
    }
    if likely.is_empty() {
        let named = those(&|other| other.record.is_some_and(|record| record.name.is_some()));
        let mut behind = Vec::new();
        for &tip in named.iter().flat_map(|other| &other.tips) {
            if git::is_ancestor(repo, tip, cut_at)? {
                behind.push(tip);
            }
        }
        let nearest = git::merge_base(repo, cut_at, &behind)?;
        likely = those(&|other| {
            other.record.is_none_or(|record| record.name.is_some())
                && nearest.is_some_and(|nearest| other.tips.contains(&nearest))
        });
    }
    // `git worktree add -b` runs in a worktree, and a branch that is itself new was cut beside it.
    let checked_out = checked_out(repo)?;
    let is_out =
        |other: &&PossibleParent| other.name.is_some_and(|name| checked_out.contains(name));
    if likely.iter().any(is_out) {
        likely.retain(is_out);
    }
    let mut parents: Vec<&Branch> = likely.iter().filter_map(|other| other.record).collect();
    // Of a parent and its child at the same commit, the parent is the likelier start.
    let ids: Vec<Id> = parents.iter().map(|branch| branch.id).collect();
    parents.retain(|branch| !branch.inherits.iter().any(|from| ids.contains(&from.branch)));
    Ok(parents.into_iter().map(|branch| branch.id).collect())
}

/// Whether the commit was made on this branch.
fn made(repo: &Repo, branch: &Branch, commit: Oid) -> Result<bool> {
    let is_its_making =
        |entry: &ReflogEntry| entry.to == commit && entry.message.starts_with("commit");
    Ok(branch.own_commits.contains(&commit) || reflog_of(repo, branch)?.iter().any(is_its_making))
}

pub fn checked_out(repo: &Repo) -> Result<BTreeSet<String>> {
    repo.worktrees()
        .filter_map(|worktree| worktree.head().map(|head| head.branch).transpose())
        .collect()
}

/// The recorded branches that this commit goes on from, the latest first.
pub fn branches_behind(repo: &Repo, branches: &Branches, commit: Oid) -> Result<Vec<Id>> {
    let mut behind = Vec::new();
    for branch in branches.index.not_gone().filter(|branch| !branch.is_remote) {
        let Some(name) = &branch.name else { continue };
        let tips = Vec::from_iter(repo.branch_tip(name)?.into_iter().chain(branch.tip));
        let nearest = git::merge_base(repo, commit, &tips)?;
        if branch.tip.is_none() || nearest.is_some_and(|nearest| tips.contains(&nearest)) {
            behind.insert(0, branch.id);
        }
    }
    Ok(behind)
}
