//! The agent in `crit.agent`, as a command that is ready to run. No shell ever expands the prompt.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};

use super::preset::{Preset, PresetRequest, Task, hint_for_exit};
use crate::atomic_file;
use crate::error::{Code, Error, Result};
use crate::model::KnownAgent;
use crate::workspace::Workspace;

/// What to tell someone who has no agent set.
pub const SET_AN_AGENT: &str = "name your agent with `git config --global crit.agent claude` (or codex, copilot, gemini, or any command)";

const PLACEHOLDER: &str = "{prompt}";
/// Linux takes no longer argument, and counts its final NUL.
const LONGEST_ARGUMENT: usize = 128 * 1024 - 1;
/// A command without any of these means the same with no shell.
const SHELL_SYNTAX: &str = "|&;<>()$`*?[#~\n";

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
    let words = split(setting)?;
    // Variables may be set before it.
    let program = words.iter().position(|word| !word.contains('='));
    let name = program.and_then(|at| Path::new(&words[at]).file_name()?.to_str());
    let name = name.unwrap_or("agent").to_owned();
    let takes_argument = setting.contains(PLACEHOLDER);
    let root = workspace.current()?.require_worktree()?.root()?;
    let (mut script, mut needs_shell) = (setting.to_owned(), true);
    if let Some((at, agent)) = program.zip(KnownAgent::with_program(&name)) {
        let (given, git_folder) = (&words[at + 1..], workspace.repo.common_dir());
        let request = PresetRequest { task, given, only_ban: takes_argument, git_folder, root };
        let Preset { arguments, position, file } = request.preset(agent);
        if let Some((path, content)) = file {
            write_file(&path, &content)?;
        }
        script = with_arguments(setting, &words, at + 1 + position, &arguments);
        needs_shell = at > 0 || setting.contains(|c| SHELL_SYNTAX.contains(c));
    }
    let words = if takes_argument {
        taking_argument(&script, &words)?
    } else if needs_shell {
        vec!["sh".to_owned(), "-c".to_owned(), script]
    } else {
        split(&script)?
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
            Ok(status) => {
                let failed = format!("the agent '{name}' failed ({status})");
                let exit = KnownAgent::with_program(name).zip(status.code());
                Err(match exit.and_then(|(agent, code)| hint_for_exit(agent, code)) {
                    Some(hint) => Code::BadConfig.error(failed, hint),
                    None => Code::Io.error(
                        failed,
                        "see what it said above; `git crit list` shows how the threads stand",
                    ),
                })
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Err(missing()),
            Err(cause) => Err(Error::io(format_args!("start the agent '{name}'"), &cause)),
        }
    }
}

/// The command with arguments put in after its first `count` words, and nothing else changed.
fn with_arguments(setting: &str, words: &[String], count: usize, arguments: &[String]) -> String {
    if arguments.is_empty() {
        return setting.to_owned();
    }
    let mut gaps = setting.match_indices(char::is_whitespace).map(|(at, _)| at);
    let is_place =
        |at: &usize| shell_words::split(&setting[..*at]).is_ok_and(|it| it == words[..count]);
    let (before, after) = setting.split_at(gaps.find(is_place).unwrap_or(setting.len()));
    format!("{before} {}{after}", shell_words::join(arguments))
}

fn write_file(path: &Path, content: &str) -> Result<()> {
    atomic_file::stage(path, content.as_bytes(), 0o666)
        .and_then(|staged| atomic_file::commit(staged, path))
        .map_err(|cause| Error::io(format_args!("write {}", path.display()), &cause))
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

fn split(command: &str) -> Result<Vec<String>> {
    shell_words::split(command)
        .map_err(|cause| bad_agent(&format!("cannot be read: {cause}"), "close its quotes"))
}

fn bad_agent(what: &str, hint: &str) -> Error {
    Code::BadConfig.error(format!("the agent's command {what}"), hint)
}
