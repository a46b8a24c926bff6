use clap::Args;
use serde_json::json;

use super::prompt::{Targets, note_no_threads};
use crate::cli::Invocation;
use crate::cli::output::Output;
use crate::cli::render::{count, threads};
use crate::error::Result;
use crate::model::{Label, Status};
use crate::review::Review;
use crate::review::prompt::{AgentCommand, SET_AN_AGENT, Task};

/// Run your agent on the open threads
#[derive(Args)]
#[command(after_help = "Examples:
  git config --global crit.agent claude     # or codex, copilot, gemini, or any command
  git crit send
  git crit send R2 --with codex")]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    agent: AgentArgs,
}

#[derive(Args)]
pub(super) struct AgentArgs {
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
        review: &Review,
        task: Task,
        prompt: &str,
    ) -> Result<Option<AgentCommand>> {
        let agent = review.agent_command(self.with.as_deref(), task, prompt)?;
        match agent {
            Some(mut agent) if !self.dry_run => {
                if out.is_json {
                    agent.command.stdout(std::io::stderr());
                }
                return Ok(Some(agent));
            }
            _ if out.is_json => {
                let command = agent.as_ref().map(|agent| &agent.words);
                answer(
                    out,
                    review,
                    &[],
                    json!({ "agent": null, "command": command, "prompt": prompt }),
                );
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

pub(super) fn answer(
    out: &mut Output,
    review: &Review,
    shown: &[crate::review::Shown],
    more: serde_json::Value,
) {
    threads::json(out, review, shown, |shown| review.thread_view(shown), more);
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let review = invocation.open()?;
    let sent = arguments.targets.threads(&review)?;
    let out = &mut invocation.out;
    if sent.is_empty() {
        match out.is_json {
            true => answer(out, &review, &[], json!({ "agent": null })),
            false => note_no_threads(out),
        }
        return Ok(());
    }
    let prompt = review.prompt(&sent)?;
    let Some(mut agent) = arguments.agent.prepare(out, &review, Task::Fix, &prompt)? else {
        return Ok(());
    };
    out.note(format!("Sending {} to {}…", count(sent.len(), "thread"), agent.name));
    agent.run()?;

    let review = invocation.open()?;
    let labels: Vec<Label> = sent.iter().map(|shown| shown.thread.label).collect();
    let shown = review.show_threads(review.stored_threads(&labels)?)?;
    let out = &mut invocation.out;
    if out.is_json {
        answer(out, &review, &shown, json!({ "agent": agent.name }));
        return Ok(());
    }
    out.line("");
    threads::list(out, &review, &shown, false);
    match shown.iter().find(|shown| shown.thread.status() == Status::Handled) {
        Some(shown) => {
            out.hint(format!("check the work with `git crit show {}`", shown.thread.label))
        }
        None => out.hint("no thread was handled; `git crit diff-since-review` shows any edits"),
    }
    Ok(())
}
