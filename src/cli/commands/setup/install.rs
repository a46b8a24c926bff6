use clap::Args;

use super::target::{Direction, Request};
use crate::cli::Invocation;
use crate::error::Result;

/// Set up the push gate, man pages, completions or an agent
#[derive(Args)]
#[command(after_help = "Examples:
  git crit install hook
  git crit install man
  git crit install completions
  git crit install claude --stop-hook
  git crit install codex --user --dry-run

It can be run again at any time, and `git crit uninstall` undoes it.
It exits 1 if it leaves a step for you to take.")]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    request: Request,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    arguments.request.run(Direction::Install, invocation)
}
