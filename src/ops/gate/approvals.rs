//! Holds a pushed commit to the approvals that stand on it.

use super::merged::SentWork;
use super::outgoing::Outgoing;
use super::verdict::{HeldFiles, with_remedies};
use crate::analysis::{self, BranchApproval, Reviewed};
use crate::error::Result;
use crate::git;
use crate::workspace::Workspace;

/// With no approval standing, a branch is gated by its threads alone.
pub fn not_reviewed(
    workspace: &Workspace,
    pushed: &Outgoing,
    sent: &SentWork,
) -> Result<Vec<HeldFiles>> {
    let mut approvals: Vec<BranchApproval> = Vec::new();
    for id in pushed.branch.into_iter().chain(pushed.destination) {
        approvals.extend(analysis::approvals_on(&workspace.state(id)?, pushed.commit)?);
    }
    for branch in &workspace.branches().index.branches {
        if approvals.iter().all(|it| it.state.branch.id != branch.id)
            && let Some(merged) = analysis::approval_of(workspace, branch.id)?
            && sent.has_approved_work(&merged)?
        {
            approvals.push(merged);
        }
    }
    let mut standing = Vec::new();
    for approval in approvals {
        let on = pushed.branch.map_or(Ok(approval.state.clone()), |id| workspace.state(id))?;
        if approval.stands(&on, pushed.commit, pushed.remote)? {
            standing.push(approval);
        }
    }
    let Some(first) = standing.first() else { return Ok(Vec::new()) };
    let state = workspace.state(pushed.branch.unwrap_or(first.state.branch.id))?;
    let (base, tree) =
        (state.base_of(pushed.commit)?, git::tree_of(&workspace.repo, pushed.commit)?);
    with_remedies(&state, tree, &Reviewed::new(&state, base.point, &standing)?.lacks(tree)?)
}
