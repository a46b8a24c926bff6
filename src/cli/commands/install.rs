use clap::Args;

use crate::cli::install_target::{InstallOrUninstall, InstallTargetArgs};
use crate::cli::invocation::Invocation;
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
pub struct InstallArgs {
    #[command(flatten)]
    request: InstallTargetArgs,
}

pub fn run(arguments: InstallArgs, invocation: &mut Invocation) -> Result<()> {
    arguments.request.run(InstallOrUninstall::Install, invocation)
}
