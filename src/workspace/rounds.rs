//! Reads rounds, in which an agent requests a review and the person submits one.

use super::opened::Workspace;
use crate::error::{Code, Result};
use crate::model::{Id, Round, Rounds};
use crate::store::{Store, layout};

/// The rounds of the current branch. A new branch starts with none.
pub fn read_rounds(workspace: &Workspace) -> Result<Rounds> {
    rounds_in(workspace, workspace.store(), workspace.branch().id)
}

pub fn rounds_in(workspace: &Workspace, store: Store, branch: Id) -> Result<Rounds> {
    Ok(store.json(&workspace.repo, &layout::rounds(branch))?.unwrap_or_default())
}

/// The round with this number, or with None the latest: for an agent, of its own.
pub fn find_round(workspace: &Workspace, number: Option<u32>) -> Result<Round> {
    let rounds = read_rounds(workspace)?;
    let branch = workspace.branch().title();
    let (found, which, hint) = match number {
        None => (
            rounds.current_for(workspace.actor()),
            String::new(),
            "open one with `git crit request`",
        ),
        Some(number) => (
            rounds.rounds.iter().find(|round| round.number == number),
            format!(" {number}"),
            "see the rounds with `git crit rounds`",
        ),
    };
    found
        .cloned()
        .ok_or_else(|| Code::BadInput.error(format!("there is no round{which} on {branch}"), hint))
}
