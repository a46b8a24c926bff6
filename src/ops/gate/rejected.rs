//! Rejected hunks that a push would send all the same.

use super::merged::SentWork;
use super::outgoing::Outgoing;
use super::verdict::{HeldFiles, with_remedies};
use crate::analysis;
use crate::error::Result;
use crate::git;
use crate::model::{Label, Thread};
use crate::workspace::Workspace;

/// `below` are the branches that the pushed one is stacked on.
pub fn rejected_in_push(
    workspace: &Workspace,
    (pushed, below): (&Outgoing, &[Outgoing]),
    sent: &SentWork,
    rejections: &[Thread],
) -> Result<Vec<(Label, Vec<HeldFiles>)>> {
    let mut found = Vec::new();
    if rejections.is_empty() {
        return Ok(found);
    }
    let tree = git::tree_of(&workspace.repo, pushed.commit)?;
    let homes = rejections.iter().map(|thread| thread.opening().branch);
    for id in sent.branches_among(below, homes)? {
        let state = workspace.state(id)?;
        let own = Vec::from_iter(rejections.iter().filter(|thread| state.branch.has(thread)));
        for (thread, path) in own.iter().zip(analysis::paths_now(&state, &own)?) {
            if let Some(file) =
                analysis::file_with_rejected(&state, thread, path.as_ref(), Some(tree))?
            {
                found.push((thread.label, with_remedies(&state, tree, &[file])?));
            }
        }
    }
    Ok(found)
}
