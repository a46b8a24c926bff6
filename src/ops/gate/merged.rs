//! What a push newly sends of other branches, by a merge, a squash or a cherry-pick.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::analysis::{self, Location};
use crate::error::Result;
use crate::git;
use crate::model::{Id, Oid, Side, Thread};
use crate::workspace::{BranchState, Workspace, default_branch_names, own_commits};

/// One commit on its way out, and the branch that it counts as.
pub struct Outgoing {
    pub branch: Option<Id>,
    pub commit: Option<Oid>,
    /// What the remote's ref has now, if that is known here.
    pub remote: Option<Oid>,
}

/// What the remote does not have yet.
#[derive(Default)]
pub struct NewCommits {
    tip: Option<Oid>,
    pub commits: HashSet<Oid>,
    /// The remote's commits that those start from or replace.
    out_already: Vec<Oid>,
}

pub fn new_commits(
    workspace: &Workspace,
    pushed: &Outgoing,
    remote_name: Option<&str>,
) -> Result<NewCommits> {
    let Some(tip) = pushed.commit else { return Ok(NewCommits::default()) };
    let remote_name = remote_name.filter(|name| !name.contains([':', '/']));
    let known = match pushed.remote {
        None => vec![remote_name.map_or("--remotes".into(), |name| format!("--remotes={name}"))],
        Some(remote) => {
            let tips = default_branch_tips(workspace, pushed, remote_name)?;
            tips.iter().chain([&remote]).map(Oid::to_string).collect()
        }
    };
    let (commits, mut out_already) = git::commits_beyond(&workspace.repo, tip, &known)?;
    out_already.extend(pushed.remote.filter(|remote| !out_already.contains(remote)));
    Ok(NewCommits { tip: Some(tip), commits, out_already })
}

/// Only the default branch counts as published: merging any other is what must not slip past.
fn default_branch_tips(
    workspace: &Workspace,
    pushed: &Outgoing,
    remote_name: Option<&str>,
) -> Result<Vec<Oid>> {
    let (repo, mut tips) = (&workspace.repo, Vec::new());
    let names = default_branch_names(repo)?;
    let pushed_name = pushed.branch.and_then(|id| workspace.branch_by_id(id)?.name.as_ref());
    if pushed_name.is_some_and(|name| names.contains(name)) {
        return Ok(tips);
    }
    for remote in remote_name.map_or_else(|| repo.remote_names(), |name| vec![name.to_owned()]) {
        for name in &names {
            tips.extend(repo.find_ref(&format!("refs/remotes/{remote}/{name}"))?);
        }
    }
    Ok(tips)
}

pub fn sends_commits_of(new_commits: &NewCommits, state: &BranchState) -> Result<bool> {
    Ok(!own_commits(state)?.is_disjoint(&new_commits.commits))
}

/// Those of other branches' threads whose commits, text or fix this push would send.
pub fn threads_sent_along<'t>(
    workspace: &Workspace,
    new_commits: &NewCommits,
    foreign: &[&'t Thread],
) -> Result<Vec<&'t Thread>> {
    let Some(tip) = new_commits.tip else { return Ok(Vec::new()) };
    if new_commits.commits.is_empty() {
        return Ok(Vec::new());
    }
    let mut groups: BTreeMap<Id, BTreeMap<Option<Oid>, Vec<&Thread>>> = BTreeMap::new();
    for thread in foreign {
        let of_branch = groups.entry(thread.opening().branch).or_default();
        of_branch.entry(thread.opened_on()).or_default().push(thread);
    }
    let mut sent_along = Vec::new();
    for (id, by_head) in groups {
        let state = workspace.state(id)?;
        if sends_commits_of(new_commits, &state)? {
            sent_along.extend(by_head.into_values().flatten());
            continue;
        }
        for (head, threads) in by_head {
            // Text that the other branch got from the pushed one is not that branch's work.
            let mut fork = None;
            for theirs in [head, state.branch.cut_at].into_iter().flatten() {
                if fork.is_none() {
                    fork = git::merge_base(&workspace.repo, tip, &[theirs])?;
                }
            }
            let earlier: Vec<Oid> = new_commits.out_already.iter().copied().chain(fork).collect();
            sent_along.extend(threads_introduced(&state, &threads, tip, &earlier)?);
        }
    }
    Ok(sent_along)
}

/// The threads whose text or fix is in the commit `tip` and in none of the `earlier` ones.
fn threads_introduced<'t>(
    state: &BranchState,
    threads: &[&'t Thread],
    tip: Oid,
    earlier: &[Oid],
) -> Result<Vec<&'t Thread>> {
    let traces = |commit: Oid| -> Result<Vec<[bool; 2]>> {
        let tree = git::tree_of(state.repo, Some(commit))?;
        let locations = analysis::locate_in_tree(state.repo, tree, threads)?;
        let trace = |(thread, location): (&&Thread, Location)| {
            let opening = thread.opening();
            if opening.path.is_none() {
                return Ok([has_reviewed_work(state.workspace, thread, tree)?, false]);
            }
            let has_text = if opening.anchor.is_some() {
                // A comment on removed lines is about their removal.
                location.outdated == (opening.side == Side::Old)
            } else {
                let version = analysis::version_in(state, thread, tree, None)?;
                !analysis::compare_with_before(state, thread, version)?.is_changed()
            };
            Ok([has_text, analysis::tree_has_fix(state, thread, tree)?])
        };
        threads.iter().zip(locations).map(trace).collect()
    };
    let mut new = traces(tip)?;
    for &commit in earlier {
        for (new, old) in new.iter_mut().zip(traces(commit)?) {
            *new = [new[0] && !old[0], new[1] && !old[1]];
        }
    }
    let introduced = threads.iter().zip(new).filter(|(_, new)| new.contains(&true));
    Ok(introduced.map(|(thread, _)| *thread).collect())
}

/// For a thread on the whole review: whether the tree has any changed file as it was reviewed.
fn has_reviewed_work(workspace: &Workspace, thread: &Thread, tree: Oid) -> Result<bool> {
    for capture in
        [&thread.opening().before].into_iter().chain(thread.after().map(|after| &after.capture))
    {
        let (Some(base), Some(snapshot)) = (capture.base, workspace.snapshot_of(capture)?) else {
            continue;
        };
        let work = workspace.repo.diff_trees(base.tree, snapshot)?;
        let there = workspace.repo.files_at(tree, work.iter().map(|delta| &delta.path))?;
        if work.iter().zip(there).any(|(delta, there)| there.is_some() && there == delta.new) {
            return Ok(true);
        }
    }
    Ok(false)
}
