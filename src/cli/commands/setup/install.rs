use clap::Args;

use super::target::{Request, Target};
use crate::cli::Invocation;
use crate::error::{Error, Result};
use crate::setup::hook;

/// Set up the push gate, man pages, completions or an agent
#[derive(Args)]
#[command(after_help = "Example:
  git crit install hook

It can be run again at any time, and `git crit uninstall` undoes it.
It exits 1 if it leaves a step for you to take.")]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    request: Request,
}

pub(super) fn run(Arguments { request }: Arguments, invocation: &mut Invocation) -> Result<()> {
    let program = std::env::current_exe().map_err(|cause| Error::io("find git-crit", &cause))?;
    let plan = match &request.target {
        Target::Hook { shared } => hook::install(&invocation.context, &program, *shared)?,
    };
    request.carry_out(&plan, invocation, "It was installed already.")
}
