//! The targets that `install` and `uninstall` share.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::help::GROUPS;
use super::invocation::Invocation;
use super::render::setup::print_plan;
use crate::error::{Error, Result};
use crate::setup::agents::client::Client;
use crate::setup::agents::{self, InstallScope};
use crate::setup::completions::{self, Shell};
use crate::setup::machine::Machine;
use crate::setup::plan::InstallPlan;
use crate::setup::{hook, man, own_files};

#[derive(Args)]
#[command(
    subcommand_value_name = "TARGET",
    subcommand_help_heading = "Targets",
    disable_help_subcommand = true,
    arg_required_else_help = false
)]
pub struct InstallTargetArgs {
    #[command(subcommand)]
    target: InstallTarget,
    /// Say what would change, and change nothing
    #[arg(short = 'n', long, global = true)]
    dry_run: bool,
}

#[derive(Subcommand)]
enum InstallTarget {
    /// The pre-push hook that runs the gate
    Hook {
        /// Change the hook even if it is tracked, husky's, or used by all your repositories
        #[arg(long)]
        shared: bool,
    },
    /// The manual that `git crit --help` opens
    Man {
        /// Under DIR/share, instead of beside the program
        #[arg(long, value_name = "DIR")]
        prefix: Option<PathBuf>,
    },
    /// Completion of commands, options and threads in bash, zsh and fish
    Completions {
        /// With none, each that you have
        #[arg(value_name = "SHELL")]
        shells: Vec<Shell>,
        /// Under DIR/share, instead of in your home folder
        #[arg(long, value_name = "DIR")]
        prefix: Option<PathBuf>,
    },
    /// The MCP server and the skill, for Claude Code
    Claude(ClientArgs),
    /// The MCP server and the skill, for Codex
    Codex(ClientArgs),
    /// The MCP server and the skill, for Copilot CLI
    Copilot(ClientArgs),
    /// The MCP server and the skill, for Cursor
    Cursor(ClientArgs),
    /// The MCP server and the skill, for Gemini CLI
    Gemini(ClientArgs),
    /// The MCP server and the skill, for OpenCode
    Opencode(ClientArgs),
    /// The MCP server and the skill, for Copilot in VS Code
    Vscode(ClientArgs),
}

#[derive(Args)]
struct ClientArgs {
    /// In your own settings, for every project
    #[arg(long)]
    user: bool,
    /// The hook that sends the agent back while threads wait on it; install adds it, and uninstall removes only it
    #[arg(long)]
    stop_hook: bool,
}

#[derive(Clone, Copy)]
pub enum InstallOrUninstall {
    Install,
    Uninstall,
}

impl InstallTargetArgs {
    pub fn run(self, direction: InstallOrUninstall, invocation: &mut Invocation) -> Result<()> {
        let mut plan = self.target.plan(direction, invocation)?;
        if !self.dry_run {
            own_files::apply_and_mark(&mut plan, &invocation.context)?;
        }
        let if_idle = match direction {
            InstallOrUninstall::Install => "It was installed already.",
            InstallOrUninstall::Uninstall => "It was not installed.",
        };
        print_plan(&plan, self.dry_run, if_idle, &invocation.context.folder, &mut invocation.out);
        Ok(())
    }
}

impl InstallTarget {
    fn plan(self, direction: InstallOrUninstall, invocation: &Invocation) -> Result<InstallPlan> {
        let Invocation { context, definition, .. } = invocation;
        use InstallOrUninstall::{Install, Uninstall};
        let machine = &Machine::new(std::env::vars_os());
        let agent = |client: Client, ClientArgs { user, stop_hook }: ClientArgs| {
            let scope =
                if user { InstallScope::User(machine) } else { InstallScope::Project(context) };
            match direction {
                Install => agents::install(client, &scope, stop_hook),
                Uninstall => agents::uninstall(client, &scope, stop_hook),
            }
        };
        match (self, direction) {
            (Self::Hook { shared }, Install) => {
                let program =
                    std::env::current_exe().map_err(|cause| Error::io("find git-crit", &cause))?;
                hook::install(context, &program, shared)
            }
            (Self::Hook { shared }, Uninstall) => hook::uninstall(context, shared),
            (Self::Man { prefix }, Install) => {
                man::install(definition(), &GROUPS, machine, prefix.as_deref())
            }
            (Self::Man { prefix }, Uninstall) => man::uninstall(machine, prefix.as_deref()),
            (Self::Completions { shells, prefix }, Install) => {
                completions::install(&definition(), machine, &shells, prefix.as_deref())
            }
            (Self::Completions { shells, prefix }, Uninstall) => {
                completions::uninstall(machine, &shells, prefix.as_deref())
            }
            (Self::Claude(options), _) => agent(Client::Claude, options),
            (Self::Codex(options), _) => agent(Client::Codex, options),
            (Self::Copilot(options), _) => agent(Client::Copilot, options),
            (Self::Cursor(options), _) => agent(Client::Cursor, options),
            (Self::Gemini(options), _) => agent(Client::Gemini, options),
            (Self::Opencode(options), _) => agent(Client::Opencode, options),
            (Self::Vscode(options), _) => agent(Client::Vscode, options),
        }
    }
}
