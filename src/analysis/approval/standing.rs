//! Which approvals a branch is held to. One stands until its work has been pushed.

use crate::analysis::traces::Tracer;
use crate::error::Result;
use crate::git::{self, Delta};
use crate::model::{Approval, Branch, Id, Oid};
use crate::store::{damaged, layout};
use crate::workspace::{
    BranchState, Workspace, default_branch_names, own_commits, published_part, remote_copies,
    tip_of,
};

/// An approval, with the branch on which it was given.
pub struct BranchApproval<'w> {
    pub state: BranchState<'w>,
    pub approval: Approval,
    /// What was approved and on no remote.
    pub work: Vec<Delta>,
}

pub fn stored_approval(workspace: &Workspace, branch: Id) -> Result<Option<Approval>> {
    workspace.store().json(&workspace.repo, &layout::approval(branch))
}

/// The branch's latest approval, spent or not.
pub fn approval_of(workspace: &Workspace, branch: Id) -> Result<Option<BranchApproval<'_>>> {
    let Some(mut approval) = stored_approval(workspace, branch)? else { return Ok(None) };
    let (repo, state) = (&workspace.repo, workspace.state(branch)?);
    let is_lost = |tree: Oid| workspace.store().has_lost(repo, tree);
    if is_lost(approval.published.tree)? {
        approval.published.tree = repo.empty_tree();
    }
    let mut approved = approval.capture.snapshot.unwrap_or(approval.published.tree);
    // Without its snapshot it still stands on the branch's commits, and covers none of them.
    if is_lost(approved)? {
        approval.capture.snapshot = None;
        approved =
            state.head.map_or(Ok(approval.published.tree), |tip| git::tree_of(repo, Some(tip)))?;
    }
    let left_out = approval.left_out.iter().map(|(path, version)| (path, Some(version.entry())));
    let work = repo
        .edit_tree(approved, &left_out.collect())
        .and_then(|all| repo.diff_trees(approval.published.tree, all))
        .map_err(damaged)?;
    Ok(Some(BranchApproval { state, approval, work }))
}

/// Its own, and those that it was cut with, if any of their work came along. They may be spent.
pub fn approvals_on<'w>(
    state: &BranchState<'w>,
    tip: Option<Oid>,
) -> Result<Vec<BranchApproval<'w>>> {
    let mut found = Vec::from_iter(approval_of(state.workspace, state.branch.id)?);
    for from in &state.branch.inherits {
        let is_known = found.iter().any(|it| it.state.branch.id == from.branch);
        if !is_known
            && state.workspace.branch_by_id(from.branch).is_some()
            && let Some(inherited) = approval_of(state.workspace, from.branch)?
            && state.branch.inherits_since(from.branch, inherited.approval.at)
            && inherited.came_along(state, tip)?
        {
            found.push(inherited);
        }
    }
    Ok(found)
}

/// The commits that the remotes have of this branch.
pub fn remote_tips_of(state: &BranchState, branch: &Branch) -> Result<Vec<Oid>> {
    let Some(name) = &branch.name else { return Ok(Vec::new()) };
    let mut tips = remote_copies(state.repo, &[name])?;
    if let Some(upstream) =
        state.repo.upstream_of(name).filter(|it| it.starts_with("refs/remotes/"))
    {
        tips.extend(tip_of(state.repo, &upstream)?);
    }
    Ok(tips.into_iter().map(|tip| tip.commit).collect())
}

impl BranchApproval<'_> {
    /// Whether the commit changes any approved file, or the heir's files have one as approved.
    fn came_along(&self, heir: &BranchState, tip: Option<Oid>) -> Result<bool> {
        let (repo, paths) = (heir.repo, self.work.iter().map(|delta| &delta.path));
        let committed = repo.files_at(git::tree_of(repo, tip)?, paths.clone())?;
        if self.work.iter().zip(committed).any(|(delta, entry)| entry != delta.old) {
            return Ok(true);
        }
        let now = repo.files_at(heir.scan()?.tree, paths)?;
        Ok(self.work.iter().zip(now).any(|(delta, entry)| entry == delta.new))
    }

    /// Whether it still binds `tip`, a commit of the branch `on`. `destination` is the commit that
    /// a push would replace.
    pub fn stands(
        &self,
        on: &BranchState,
        tip: Option<Oid>,
        destination: Option<Oid>,
    ) -> Result<bool> {
        if self.work.is_empty() {
            return Ok(false);
        }
        let (repo, approval) = (on.repo, &self.approval);
        let heirs = on.workspace.branches().index.branches.iter();
        let heirs = heirs.filter(|heir| heir.inherits_since(self.state.branch.id, approval.at));
        let mut out = Vec::new();
        for branch in [&self.state.branch, &on.branch].into_iter().chain(heirs) {
            out.extend(remote_tips_of(on, branch)?);
        }
        out.extend(remote_copies(repo, &default_branch_names(repo)?)?.iter().map(|it| it.commit));
        // Where nothing tracks the remote, the hook's word is all that there is.
        if let Some(commit) = destination
            && repo.tracked_remotes().is_empty()
            && (approval.head == destination
                || git::merge_base(repo, commit, approval.head.as_slice())? != destination)
        {
            out.push(commit);
        }
        let Some(tip) = tip else { return Ok(true) };
        // The usual names settle most cases, and there may be thousands of others.
        Ok(!self.is_spent(on, tip, git::merge_base(repo, tip, &out)?, &out)?
            && !self.is_spent(on, tip, published_part(repo, tip)?, &out)?)
    }

    /// It is spent once the remotes have some of its work, and `tip` has no more of it to send.
    /// `published` is the latest of the tip's commits that they have.
    fn is_spent(
        &self,
        on: &BranchState,
        tip: Oid,
        published: Option<Oid>,
        remote_tips: &[Oid],
    ) -> Result<bool> {
        let (repo, approval) = (on.repo, &self.approval);
        let mut out = Vec::from_iter(remote_tips.iter().copied().chain(published));
        out.retain(|it| {
            !approval.remote_tips.contains(it) && Some(*it) != approval.published.commit
        });
        out.sort_unstable();
        out.dedup();
        if out.is_empty() {
            return Ok(false);
        }
        let tree_of = |commit| git::tree_of(repo, commit);
        let out_trees: Vec<Oid> = out.iter().map(|it| tree_of(Some(*it))).collect::<Result<_>>()?;
        let (tracer, start) = (Tracer::new(repo), approval.published.tree);
        let (published_tree, tip_tree, head_tree) = (
            tree_of(published)?,
            tree_of(Some(tip))?,
            tree_of(approval.head.filter(|it| repo.has_object(*it))).ok(),
        );

        let unsent = repo.diff_trees(published_tree, tip_tree)?;
        for delta in &unsent {
            let Ok(at) = self.work.binary_search_by(|it| it.path.cmp(&delta.path)) else {
                continue;
            };
            let (approved, path) = (&self.work[at], &delta.path);
            let sent = out_trees.iter().map(|tree| tracer.between(start, *tree, path));
            let (sent, to_send) = (sent.collect::<Result<Vec<_>>>()?, tracer.of(delta)?);
            let is_to_send =
                |trace: &u64| to_send.has(trace) && !sent.iter().any(|it| it.has(trace));
            // A file that was committed then counts whatever has been made of it since.
            let was_committed = head_tree
                .map(|tree| repo.file_at(tree, path))
                .transpose()?
                .is_some_and(|it| it != approved.old);
            if tracer.of(approved)?.telling.iter().any(is_to_send)
                || (was_committed && sent.iter().all(|it| it.telling.is_empty()))
            {
                return Ok(false);
            }
        }
        for (delta, tree) in
            self.work.iter().flat_map(|it| out_trees.iter().map(move |tree| (it, *tree)))
        {
            if tracer.of(delta)?.overlap_with(&*tracer.between(start, tree, &delta.path)?).is_most()
            {
                return Ok(true);
            }
        }
        // Its lines may have been rewritten since, but what the branch pushed had to pass the gate.
        let mut own = &own_commits(&self.state)? | &own_commits(on)?;
        own.extend(approval.head);
        let known = approval.published.commit.iter().chain(&approval.remote_tips);
        let known = Vec::from_iter(known.filter(|it| repo.has_object(**it)).map(Oid::to_string));
        for commit in out {
            if !git::commits_beyond(repo, commit, &known)?.0.is_disjoint(&own) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
