//! Sends the open threads to the agent while the screen stays up.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Child;

use super::command::{AgentCommand, SET_AN_AGENT, agent_command};
use super::preset::Task;
use super::prompt::{prompt_for, threads_to_send};
use crate::error::{Code, Error, Result};
use crate::model::Label;
use crate::workspace::Workspace;

pub struct RunningAgent {
    agent: AgentCommand,
    child: Child,
    log: PathBuf,
}

/// The prompt for the open threads, and how many there are.
pub fn prompt_for_open_threads(
    workspace: &Workspace,
    only: Option<Label>,
) -> Result<(String, usize)> {
    let mut threads = threads_to_send(workspace, &[])?;
    if let Some(label) = only {
        threads.retain(|located| located.thread.label == label);
        if threads.is_empty() {
            return Err(
                Code::Usage.error(format!("{label} asks nothing of an agent"), "reply to it first")
            );
        }
    }
    if threads.is_empty() {
        return Err(Code::Usage.error("no thread is open", "write a comment first"));
    }
    Ok((prompt_for(workspace, &threads)?, threads.len()))
}

/// The agent writes to a log, not to the terminal, and goes on if the screen is closed.
pub fn start_agent(workspace: &Workspace, prompt: &str) -> Result<RunningAgent> {
    let mut agent = agent_command(workspace, None, Task::Fix, prompt)?
        .ok_or_else(|| Code::BadConfig.error("no agent is set", SET_AN_AGENT))?;
    // A folder of its own, since a write directly in `crit` wakes whoever waits on the store.
    let folder = workspace.repo.git_dir().join("crit/logs");
    let log = folder.join("agent.log");
    let (output, errors) = fs::create_dir_all(folder)
        .and_then(|()| File::create(&log))
        .and_then(|file| Ok((file.try_clone()?, file)))
        .map_err(|cause| Error::io(format_args!("write {}", log.display()), &cause))?;
    match agent.command.stdout(output).stderr(errors).process_group(0).spawn() {
        Ok(child) => Ok(RunningAgent { agent, child, log }),
        Err(cause) => Err(agent.outcome(Err(cause)).expect_err("it did not start")),
    }
}

impl RunningAgent {
    pub fn name(&self) -> &str {
        &self.agent.name
    }

    pub fn wait(mut self) -> Result<()> {
        self.agent.outcome(self.child.wait()).map_err(|error| match error.code {
            Code::Io => Error { hint: format!("see {}", self.log.display()), ..error },
            _ => error,
        })
    }
}
