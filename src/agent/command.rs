//! The agent in `crit.agent`, as a command that is ready to run. No shell ever expands the prompt.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};

use crate::error::{Code, Error, Result};
use crate::workspace::Workspace;

/// What to tell someone who has no agent set.
pub const SET_AN_AGENT: &str = "name your agent with `git config --global crit.agent claude` (or codex, copilot, gemini, or any command)";

/// Gemini CLI works unattended only with a prompt argument, which it adds to its input.
const GO_AHEAD: &str = "Do what the text above asks.";
const PLACEHOLDER: &str = "{prompt}";
/// Linux takes no longer argument, and counts its final NUL.
const LONGEST_ARGUMENT: usize = 128 * 1024 - 1;
/// The commands that a preset lets its agent run unasked. None starts another program.
const ALLOWED_COMMANDS: [&str; 7] =
    ["status", "diff", "list", "show", "comment", "reply", "handle"];

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    /// Work on threads, which takes edits.
    Fix,
    /// Leave threads, and edit nothing.
    Review,
}

pub struct AgentCommand {
    /// The name that its comments are signed with.
    pub name: String,
    /// The program and its arguments, with `{prompt}` left as it is.
    pub words: Vec<String>,
    /// Its output goes where ours does, unless the caller says otherwise.
    pub command: Command,
}

/// The agent, about to be given this prompt at the repository's root. None if none is set.
/// `chosen` takes the place of `crit.agent`.
pub fn agent_command(
    workspace: &Workspace,
    chosen: Option<&str>,
    task: Task,
    prompt: &str,
) -> Result<Option<AgentCommand>> {
    let setting = chosen.map(str::to_owned).or_else(|| workspace.git_setting("crit.agent"));
    let Some(setting) = setting.as_deref().map(str::trim).filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    let words = shell_words::split(setting)
        .map_err(|cause| bad_agent(&format!("cannot be read: {cause}"), "close its quotes"))?;
    let program = words.iter().find(|word| !word.contains('='));
    let name = program.and_then(|word| Path::new(word).file_name()?.to_str()).unwrap_or("agent");
    let name = name.to_owned();
    let takes_argument = setting.contains(PLACEHOLDER);
    let words = match preset(setting, task, workspace.repo.common_dir()) {
        Some(arguments) => [words, arguments].concat(),
        None if takes_argument => taking_argument(setting, &words)?,
        None => ["sh", "-c", setting].map(str::to_owned).to_vec(),
    };
    let mut command = Command::new(&words[0]);
    if !takes_argument {
        command.args(&words[1..]).stdin(as_input(prompt)?);
    } else if prompt.len() <= LONGEST_ARGUMENT {
        command.args(words[1..].iter().map(|word| if word == PLACEHOLDER { prompt } else { word }));
    } else {
        return Err(Code::TooLarge.error(
            "the prompt is longer than the 128 KiB that one argument can hold",
            "name fewer threads or paths, or drop {prompt} from crit.agent to use standard input",
        ));
    }
    let root = workspace.current()?.require_worktree()?.root()?;
    command.current_dir(root).env("GIT_CRIT_AGENT", &name);
    // The stop hook would send it back to every open thread, also those that it was not given.
    command.env("GIT_CRIT_NO_STOP_HOOK", "1");
    Ok(Some(AgentCommand { name, words, command }))
}

impl AgentCommand {
    /// Runs it to its end.
    pub fn run(&mut self) -> Result<()> {
        let ended = self.command.status();
        self.outcome(ended)
    }

    /// What it means that it ended like this, for a caller that ran it in its own way.
    pub fn outcome(&self, ended: io::Result<ExitStatus>) -> Result<()> {
        let name = &self.name;
        let missing = || {
            Code::BadConfig.error(
                format!("the agent '{name}' was not found"),
                format!("install it, give its path from the repository's root, or {SET_AN_AGENT}"),
            )
        };
        match ended {
            Ok(status) if status.success() => Ok(()),
            Ok(status) if status.code() == Some(127) => Err(missing()),
            Ok(status) => Err(Code::Io.error(
                format!("the agent '{name}' failed ({status})"),
                "see what it said above; `git crit list` shows how the threads stand",
            )),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Err(missing()),
            Err(cause) => Err(Error::io(format_args!("start the agent '{name}'"), &cause)),
        }
    }
}

/// The arguments with which a known agent reads a prompt from its input, works, and ends.
fn preset(name: &str, task: Task, git_folder: &Path) -> Option<Vec<String>> {
    let allowed = |rule: fn(&str) -> String| ALLOWED_COMMANDS.map(rule).to_vec();
    let by_task = |fix, review| if task == Task::Fix { fix } else { review };
    let (fixed, more): (&[&str], Vec<String>) = match name {
        "claude" => (
            &[
                "--print",
                by_task("--permission-mode", "--disallowedTools"),
                by_task("acceptEdits", "Edit,Write,NotebookEdit"),
                "--allowedTools",
                "mcp__git-crit",
            ],
            allowed(|command| format!("Bash(git crit {command} *)")),
        ),
        // Its sandbox keeps git's folder read-only, and that is where threads are.
        "codex" => (
            &["exec", "--sandbox", "workspace-write", "--add-dir"],
            vec![git_folder.to_string_lossy().into_owned(), "-".to_owned()],
        ),
        "copilot" => (
            &[by_task("--allow-tool=write", "--deny-tool=write"), "--allow-tool=git-crit"],
            // It tells git's commands apart by their first word only.
            vec!["--allow-tool=shell(git crit:*)".to_owned()],
        ),
        "gemini" => (
            &["--prompt", GO_AHEAD, "--approval-mode", by_task("auto_edit", "default")],
            allowed(|command| format!("--allowed-tools=run_shell_command(git crit {command})")),
        ),
        _ => return None,
    };
    Some(fixed.iter().map(|word| (*word).to_owned()).chain(more).collect())
}

/// The shell reads the command, so `~` and variables work, and hands on the prompt as `"$1"`.
fn taking_argument(setting: &str, words: &[String]) -> Result<Vec<String>> {
    // Inside a longer word it could be part of a script, as in `sh -c 'agent {prompt}'`.
    let is_misplaced = |(position, word): (usize, &String)| {
        word.contains(PLACEHOLDER) && (word != PLACEHOLDER || position == 0)
    };
    let spellings = [PLACEHOLDER, "\"{prompt}\"", "'{prompt}'"];
    let parts =
        setting.split(' ').map(|part| if spellings.contains(&part) { "\"$1\"" } else { part });
    let script = parts.collect::<Vec<_>>().join(" ");
    if script.contains(PLACEHOLDER) || words.iter().enumerate().any(is_misplaced) {
        return Err(bad_agent(
            "has {prompt} inside another word",
            "make it an argument of its own, or leave it out to get the prompt on standard input",
        ));
    }
    Ok(["sh", "-c", &script, "sh", PLACEHOLDER].map(str::to_owned).to_vec())
}

/// A file without a name, so that a program need not read it all for us to go on.
pub fn as_input(text: &str) -> Result<File> {
    let write = || {
        let mut file = tempfile::tempfile()?;
        file.write_all(text.as_bytes())?;
        file.rewind()?;
        Ok(file)
    };
    write().map_err(|cause: io::Error| Error::io("write a temporary file", &cause))
}

fn bad_agent(what: &str, hint: &str) -> Error {
    Code::BadConfig.error(format!("the agent's command {what}"), hint)
}
