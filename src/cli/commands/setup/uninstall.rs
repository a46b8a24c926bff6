use clap::Args;

use super::target::{Request, Target};
use crate::cli::Invocation;
use crate::error::Result;
use crate::setup::hook;

/// Undo an install, and leave everything else as it is
#[derive(Args)]
#[command(after_help = "Example:
  git crit uninstall hook

The review itself is kept. It exits 1 if it leaves a step for you to take.")]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    request: Request,
}

pub(super) fn run(Arguments { request }: Arguments, invocation: &mut Invocation) -> Result<()> {
    let plan = match &request.target {
        Target::Hook { shared } => hook::uninstall(&invocation.context, *shared)?,
    };
    request.carry_out(&plan, invocation, "It was not installed.")
}
