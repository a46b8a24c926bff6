use clap::Args;

use super::target::{Direction, Request};
use crate::cli::Invocation;
use crate::error::Result;

/// Undo an install, and leave everything else as it is
#[derive(Args)]
#[command(after_help = "Examples:
  git crit uninstall hook
  git crit uninstall claude --user

The review itself is kept. It exits 1 if it leaves a step for you to take.")]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    request: Request,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    arguments.request.run(Direction::Uninstall, invocation)
}
