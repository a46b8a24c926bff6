use clap::Args;
use serde_json::json;

use super::prompt::{Targets, note_no_threads};
use crate::agent::{self, AgentCommand, SET_AN_AGENT, Task};
use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::cli::render::threads;
use crate::error::Result;
use crate::model::{Label, Status};
use crate::text::plural::count;
use crate::workspace::Workspace;
use crate::{analysis, ops};

/// Run your agent on the open threads
#[derive(Args)]
#[command(after_help = "Examples:
  git config --global crit.agent claude     # or codex, copilot, gemini, or any command
  git crit send
  git crit send R2 --with 'claude --model opus'")]
pub struct SendArgs {
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    agent: AgentArgs,
}

#[derive(Args)]
pub struct AgentArgs {
    /// Run this preset or command, and not the one in crit.agent
    #[arg(long, value_name = "AGENT")]
    with: Option<String>,
    /// Print the command and the prompt, and run nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
}

impl AgentArgs {
    /// The agent to run. If there is none, the prompt has been printed instead.
    pub fn prepare(
        &self,
        out: &mut Output,
        workspace: &Workspace,
        task: Task,
        prompt: &str,
    ) -> Result<Option<AgentCommand>> {
        let agent = agent::agent_command(workspace, self.with.as_deref(), task, prompt)?;
        match agent {
            Some(mut agent) if !self.dry_run => {
                if out.is_json {
                    agent.command.stdout(std::io::stderr());
                }
                return Ok(Some(agent));
            }
            _ if out.is_json => {
                let command = agent.as_ref().map(|agent| &agent.words);
                let more = json!({ "agent": null, "command": command, "prompt": prompt });
                threads::json(out, workspace, &[], more);
            }
            Some(agent) => {
                out.note(format!("Would run: {}", shell_words::join(&agent.words)));
                out.bytes(prompt.as_bytes());
            }
            None => {
                out.bytes(prompt.as_bytes());
                out.note("No agent is set, so that is the prompt to paste into one.");
                out.hint(SET_AN_AGENT);
            }
        }
        Ok(None)
    }
}

pub fn run(arguments: SendArgs, invocation: &mut Invocation) -> Result<()> {
    let workspace = invocation.open()?;
    let sent = arguments.targets.threads(&workspace)?;
    let out = &mut invocation.out;
    if sent.is_empty() {
        if out.is_json {
            threads::json(out, &workspace, &[], json!({ "agent": null }));
        }
        note_no_threads(out);
        return Ok(());
    }
    let prompt = agent::prompt_for(&workspace, &sent)?;
    let Some(mut agent) = arguments.agent.prepare(out, &workspace, Task::Fix, &prompt)? else {
        return Ok(());
    };
    out.note(format!("Sending {} to {}…", count(sent.len(), "thread"), agent.name));
    agent.run()?;

    let workspace = invocation.open()?;
    let labels: Vec<Label> = sent.iter().map(|located| located.thread.label).collect();
    let located = analysis::locate_threads(&workspace, ops::stored_threads(&workspace, &labels)?)?;
    let out = &mut invocation.out;
    if out.is_json {
        threads::json(out, &workspace, &located, json!({ "agent": agent.name }));
        return Ok(());
    }
    out.line("");
    threads::list(out, &workspace, &located, false);
    match located.iter().find(|located| located.thread.status() == Status::Handled) {
        Some(located) => {
            out.hint(format!("check the work with `git crit show {}`", located.thread.label))
        }
        None => out.hint("no thread was handled; `git crit diff-since-review` shows any edits"),
    }
    Ok(())
}
