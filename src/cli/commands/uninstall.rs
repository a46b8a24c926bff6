use clap::Args;

use crate::cli::install_target::{InstallOrUninstall, InstallTargetArgs};
use crate::cli::invocation::Invocation;
use crate::error::Result;

/// Undo an install, and leave everything else as it is
#[derive(Args)]
#[command(after_help = "Examples:
  git crit uninstall hook
  git crit uninstall claude --user

The review itself is kept. It exits 1 if it leaves a step for you to take.")]
pub struct UninstallArgs {
    #[command(flatten)]
    request: InstallTargetArgs,
}

pub fn run(arguments: UninstallArgs, invocation: &mut Invocation) -> Result<()> {
    arguments.request.run(InstallOrUninstall::Uninstall, invocation)
}
