use clap::Args;

use super::target::{AgentArgs, Request, Target};
use crate::cli::Invocation;
use crate::error::Result;
use crate::setup::agents::{self, Client};
use crate::setup::{Machine, completions, hook, man};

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

pub(super) fn run(Arguments { request }: Arguments, invocation: &mut Invocation) -> Result<()> {
    let (context, machine) = (&invocation.context, &Machine::new(std::env::vars_os()));
    let agent = |client: Client, options: &AgentArgs| {
        agents::uninstall(client, &options.scope(context, machine), options.stop_hook)
    };
    let plan = match &request.target {
        Target::Hook { shared } => hook::uninstall(context, *shared),
        Target::Man { prefix } => man::uninstall(machine, prefix.as_deref()),
        Target::Completions { shells, prefix } => {
            completions::uninstall(machine, shells, prefix.as_deref())
        }
        Target::Claude(options) => agent(Client::Claude, options),
        Target::Codex(options) => agent(Client::Codex, options),
        Target::Cursor(options) => agent(Client::Cursor, options),
        Target::Vscode(options) => agent(Client::Vscode, options),
    }?;
    request.carry_out(&plan, invocation, "It was not installed.")
}
