//! Sends the open threads to the agent while the screen stays up.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Child;

use crate::error::{Code, Error, Result};
use crate::review::Review;
use crate::review::prompt::{AgentCommand, SET_AN_AGENT, Task};

pub struct RunningAgent {
    agent: AgentCommand,
    child: Child,
    log: PathBuf,
}

impl Review {
    /// The prompt for the open threads, and how many there are.
    pub fn prompt_for_open_threads(&self) -> Result<(String, usize)> {
        let threads = self.threads_for_agent(&[])?;
        if threads.is_empty() {
            return Err(Error::new(Code::Usage, "no thread is open", "write a comment first"));
        }
        Ok((self.prompt(&threads)?, threads.len()))
    }

    /// The agent writes to a log, not to the terminal, and goes on if the screen is closed.
    pub fn start_agent(&self, prompt: &str) -> Result<RunningAgent> {
        let mut agent = self
            .agent_command(None, Task::Fix, prompt)?
            .ok_or_else(|| Error::new(Code::BadConfig, "no agent is set", SET_AN_AGENT))?;
        // A folder of its own, since a write directly in `crit` wakes whoever waits on the store.
        let folder = self.repo.git_dir().join("crit/logs");
        let log = folder.join("agent.log");
        let file = fs::create_dir_all(folder).and_then(|()| File::create(&log));
        let (output, errors) = file
            .and_then(|file| Ok((file.try_clone()?, file)))
            .map_err(|cause| Error::io(format_args!("write {}", log.display()), &cause))?;
        match agent.command.stdout(output).stderr(errors).process_group(0).spawn() {
            Ok(child) => Ok(RunningAgent { agent, child, log }),
            Err(cause) => Err(agent.outcome(Err(cause)).expect_err("it did not start")),
        }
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
