//! What every answer about a branch starts with.

use serde::Serialize;

use crate::workspace::Workspace;

/// The `version` of every JSON answer.
pub const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Envelope<'w, T> {
    version: u32,
    branch: Option<&'w str>,
    #[serde(flatten)]
    fields: T,
}

impl<'w, T> Envelope<'w, T> {
    pub fn of(workspace: &'w Workspace, fields: T) -> Self {
        Self { version: VERSION, branch: workspace.branch().name.as_deref(), fields }
    }
}
