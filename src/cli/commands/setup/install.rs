use clap::Args;

use super::target::{AgentArgs, Request, Target};
use crate::cli::help::GROUPS;
use crate::cli::{Invocation, definition};
use crate::error::{Error, Result};
use crate::setup::agents::{self, Client};
use crate::setup::{Machine, completions, hook, man};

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

pub(super) fn run(Arguments { request }: Arguments, invocation: &mut Invocation) -> Result<()> {
    let (context, machine) = (&invocation.context, &Machine::new(std::env::vars_os()));
    let agent = |client: Client, options: &AgentArgs| {
        agents::install(client, &options.scope(context, machine), options.stop_hook)
    };
    let plan = match &request.target {
        Target::Hook { shared } => {
            let program =
                std::env::current_exe().map_err(|cause| Error::io("find git-crit", &cause))?;
            hook::install(context, &program, *shared)
        }
        Target::Man { prefix } => man::install(definition(), &GROUPS, machine, prefix.as_deref()),
        Target::Completions { shells, prefix } => {
            completions::install(&definition(), machine, shells, prefix.as_deref())
        }
        Target::Claude(options) => agent(Client::Claude, options),
        Target::Codex(options) => agent(Client::Codex, options),
        Target::Cursor(options) => agent(Client::Cursor, options),
        Target::Vscode(options) => agent(Client::Vscode, options),
    }?;
    request.carry_out(&plan, invocation, "It was installed already.")
}
