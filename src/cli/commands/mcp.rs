use std::io::IsTerminal;

use clap::Args;

use crate::cli::environment::variable;
use crate::cli::invocation::Invocation;
use crate::error::Result;

/// Serve the review to an agent over MCP, on standard input and output
#[derive(Args)]
#[command(after_help = "Examples:
  git crit install claude                   # registers it for you
  claude mcp add git-crit -- git crit mcp")]
pub struct McpArgs {
    #[arg(from_global)]
    agent: Option<String>,
}

pub fn run(arguments: McpArgs, invocation: &mut Invocation) -> Result<()> {
    let mut context = invocation.context.clone();
    // A server that is registered for every project may be started outside them all.
    if let Some(project) = variable("CLAUDE_PROJECT_DIR")
        && context.open_repo().is_err()
    {
        context.folder.push(project);
    }
    if std::io::stdin().is_terminal() {
        invocation.out.hint("this waits for an MCP client: register it with `git crit install`");
    }
    crate::mcp::serve(context, arguments.agent.or_else(|| variable("GIT_CRIT_AGENT")))
}
