//! What `install` and `uninstall` share: their targets, and the report of what changed.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde_json::json;

use crate::cli::Invocation;
use crate::cli::render::count;
use crate::error::Result;
use crate::review::Context;
use crate::setup::agents::Scope;
use crate::setup::completions::Shell;
use crate::setup::{Action, Change, Machine, Plan};
use crate::text::safe;

#[derive(Args)]
#[command(
    subcommand_value_name = "TARGET",
    subcommand_help_heading = "Targets",
    disable_help_subcommand = true
)]
pub(super) struct Request {
    #[command(subcommand)]
    pub target: Target,
    /// Say what would change, and change nothing
    #[arg(short = 'n', long, global = true)]
    dry_run: bool,
}

#[derive(Subcommand)]
pub(super) enum Target {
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
    Claude(AgentArgs),
    /// The MCP server and the skill, for Codex
    Codex(AgentArgs),
    /// The MCP server and the skill, for Cursor
    Cursor(AgentArgs),
    /// The MCP server and the skill, for Copilot in VS Code
    Vscode(AgentArgs),
}

#[derive(Args)]
pub(super) struct AgentArgs {
    /// In your own settings, for every project
    #[arg(long)]
    user: bool,
    /// The hook that sends the agent back while threads wait on it; install adds it, and uninstall removes only it
    #[arg(long)]
    pub stop_hook: bool,
}

impl AgentArgs {
    pub fn scope<'a>(&self, context: &'a Context, machine: &'a Machine) -> Scope<'a> {
        if self.user { Scope::User(machine) } else { Scope::Project(context) }
    }
}

impl Request {
    /// `if_idle` says why there was nothing to do.
    pub fn carry_out(&self, plan: &Plan, invocation: &mut Invocation, if_idle: &str) -> Result<()> {
        if !self.dry_run {
            plan.apply()?;
        }
        let out = &mut invocation.out;
        if plan.by_hand.is_some() {
            out.answer_no();
        }
        if out.is_json {
            let view = |change: &Change| json!({ "path": change.path.to_string_lossy(), "action": change.action, "what": change.what });
            out.json(&json!({
                "version": 1,
                "dry_run": self.dry_run,
                "changes": plan.changes.iter().map(view).collect::<Vec<_>>(),
                "notes": plan.notes,
                "by_hand": plan.by_hand,
            }));
            return Ok(());
        }
        // Dozens of man pages are one piece of news.
        let is_alike = |one: &Change, next: &Change| {
            (one.action, &one.what, one.path.parent())
                == (next.action, &next.what, next.path.parent())
        };
        let mut changes: Vec<&Change> = plan.changes.iter().collect();
        if changes.iter().all(|change| change.what == changes[0].what) {
            changes.sort_by_key(|change| verb(change.action));
        }
        for alike in changes.chunk_by(|one, next| is_alike(one, next)) {
            let Change { path, action, what } = alike[0];
            let (path, what) = match alike.len() {
                1 => (path.as_path(), what.clone()),
                many => (path.parent().unwrap_or(Path::new("")), count(many, what)),
            };
            let path = path.strip_prefix(&invocation.context.folder).unwrap_or(path);
            let path = path.to_string_lossy();
            out.line(format_args!("{:<9} {}  ({what})", verb(*action), safe::line(&path)));
        }
        match &plan.by_hand {
            Some(instructions) => out.line(safe::lines(instructions)),
            None if !plan.changes_anything() => out.note(if_idle),
            None if self.dry_run => out.note("This was a dry run: nothing was changed."),
            None => {}
        }
        plan.notes.iter().filter(|_| !self.dry_run).for_each(|note| out.note(note));
        Ok(())
    }
}

fn verb(action: Action) -> &'static str {
    match action {
        Action::Created => "created",
        Action::Updated => "updated",
        Action::Removed => "removed",
        Action::Moved => "moved",
        Action::Unchanged => "unchanged",
    }
}
