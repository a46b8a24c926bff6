use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::Args;

use crate::cli::environment::variable;
use crate::cli::invocation::Invocation;
use crate::error::Result;
use crate::mcp::McpServer;
use crate::workspace::Context;

/// Serve the review to an agent over MCP, on standard input and output
#[derive(Args)]
#[command(after_help = "Examples:
  git crit install claude                   # registers it for you
  claude mcp add git-crit -- git crit mcp")]
pub struct McpArgs {
    /// The project, for a client that starts the server elsewhere; passed over if it is in no repository
    #[arg(long, value_name = "DIR")]
    workspace: Option<OsString>,
    #[arg(from_global)]
    agent: Option<String>,
}

pub fn run(arguments: McpArgs, invocation: &mut Invocation) -> Result<()> {
    if std::io::stdin().is_terminal() {
        invocation.out.hint("this waits for an MCP client: register it with `git crit install`");
    }
    let project = find_project(&invocation.context, arguments.workspace.as_deref().map(Path::new));
    let server = McpServer {
        asks_for_roots: project.is_none(),
        context: project.unwrap_or_else(|| invocation.context.clone()),
        name: arguments.agent.or_else(|| variable("GIT_CRIT_AGENT")),
    };
    server.run()
}

/// A server that is registered for every project may be started outside them all.
fn find_project(context: &Context, named: Option<&Path>) -> Option<Context> {
    let home = variable("HOME").map(PathBuf::from).and_then(|home| home.canonicalize().ok());
    // No shell has read the client's settings.
    let named = named.map(|named| match (named.strip_prefix("~"), &home) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => named.to_owned(),
    });
    let at = |folder: PathBuf| context.in_folder(&context.folder.join(folder));
    // The home folder is the clients' default, and may well be a repository of dotfiles.
    let start = (home.as_ref() != Some(&context.folder)).then(|| context.clone());
    let candidates = [named.map(at), start, variable("CLAUDE_PROJECT_DIR").map(Into::into).map(at)];
    candidates.into_iter().flatten().find(|it| it.folder.is_dir() && it.open_repo().is_ok())
}
