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
        None => {
            vec![remote_name.map_or("--remotes".to_owned(), |name| format!("--remotes={name}"))]
        }
        // Only the default branch counts beside it: merging any other is what must not slip past.
        Some(remote) => {
            let mut known = vec![remote.to_string()];
            let names = default_branch_names(&workspace.repo)?;
            let is_a_default = pushed
                .branch
                .and_then(|id| workspace.branch_by_id(id)?.name.as_ref())
                .is_some_and(|name| names.contains(name));
            let remotes = remote_name
                .map_or_else(|| workspace.repo.remote_names(), |name| vec![name.to_owned()]);
            if !is_a_default {
                for full_name in remotes.iter().flat_map(|remote| {
                    names.iter().map(move |name| format!("refs/remotes/{remote}/{name}"))
                }) {
                    known.extend(
                        workspace.repo.find_ref(&full_name)?.map(|commit| commit.to_string()),
                    );
                }
            }
            known
        }
    };
    let (commits, mut out_already) = git::commits_beyond(&workspace.repo, tip, &known)?;
    out_already.extend(pushed.remote.filter(|remote| !out_already.contains(remote)));
    Ok(NewCommits { tip: Some(tip), commits, out_already })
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
        groups
            .entry(thread.opening().branch)
            .or_default()
            .entry(thread.events()[0].head)
            .or_default()
            .push(thread);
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
            let earlier = new_commits
                .out_already
                .iter()
                .copied()
                .chain(fork)
                .map(|commit| git::tree_of(&workspace.repo, Some(commit)));
            sent_along.extend(threads_introduced(
                &state,
                &threads,
                git::tree_of(&workspace.repo, Some(tip))?,
                &earlier.collect::<Result<Vec<_>>>()?,
            )?);
        }
    }
    Ok(sent_along)
}

/// The threads whose text or fix is in `tree` and in none of the `earlier` ones.
fn threads_introduced<'t>(
    state: &BranchState,
    threads: &[&'t Thread],
    tree: Oid,
    earlier: &[Oid],
) -> Result<Vec<&'t Thread>> {
    let traces = |tree: Oid| -> Result<Vec<[bool; 2]>> {
        let locations = analysis::locate_in_tree(state.repo, tree, threads)?;
        let trace = |(thread, location): (&&Thread, Location)| {
            let has_text = match (&thread.opening().anchor, &thread.opening().path) {
                // A comment on removed lines is about their removal.
                (Some(_), _) => location.outdated == (thread.opening().side == Side::Old),
                (None, Some(_)) => !analysis::compare_with_before(
                    state,
                    thread,
                    analysis::version_in(state.workspace, thread, tree, None)?,
                )?
                .is_changed(),
                (None, None) => has_reviewed_work(state.workspace, thread, tree)?,
            };
            Ok([
                has_text,
                thread.opening().path.is_some() && analysis::tree_has_fix(state, thread, tree)?,
            ])
        };
        threads.iter().zip(locations).map(trace).collect()
    };
    let mut new = traces(tree)?;
    for &tree in earlier {
        new.iter_mut()
            .zip(traces(tree)?)
            .for_each(|(new, old)| *new = [new[0] && !old[0], new[1] && !old[1]]);
    }
    Ok(threads
        .iter()
        .zip(new)
        .filter(|(_, new)| new.contains(&true))
        .map(|(thread, _)| *thread)
        .collect())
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
