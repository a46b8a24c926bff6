//! What every command is given.

use super::output::Output;
use crate::error::Result;
use crate::ops;
use crate::workspace::{Context, Workspace};

pub struct Invocation {
    pub context: Context,
    pub out: Output,
    /// The whole command line, from which man pages and completions are made.
    pub definition: fn() -> clap::Command,
}

impl Invocation {
    /// Opens the review, and takes git's colour settings from its repository.
    pub fn open(&mut self) -> Result<Workspace> {
        let workspace = ops::open(&self.context)?;
        self.out.follow_settings(&workspace);
        Ok(workspace)
    }
}
