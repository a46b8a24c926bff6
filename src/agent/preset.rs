//! The options with which a known agent reads a prompt from its input, works, and ends.

use std::path::{Path, PathBuf};

use crate::model::KnownAgent;

/// Gemini CLI works unattended only with a prompt argument, which it adds to its input.
const GO_AHEAD: &str = "Do what the text above asks.";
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

#[derive(Default)]
pub struct Preset {
    /// Each option is one word with its value, so that it takes none of the person's after it.
    pub arguments: Vec<String>,
    /// How many of the person's own arguments must come before these.
    pub position: usize,
    /// A file that the arguments name, with its content.
    pub file: Option<(PathBuf, String)>,
}

pub struct PresetRequest<'a> {
    pub task: Task,
    /// The arguments in the person's setting. Their choice of a mode stands, but lifts no ban.
    pub given: &'a [String],
    /// The person has said how the prompt is passed, perhaps to a session that they will sit at.
    pub only_ban: bool,
    pub git_folder: &'a Path,
    /// Where the agent runs.
    pub root: &'a Path,
}

impl PresetRequest<'_> {
    pub fn preset(&self, agent: KnownAgent) -> Preset {
        match agent {
            KnownAgent::Claude => self.claude(),
            KnownAgent::Codex => self.codex(),
            KnownAgent::Copilot => self.copilot(),
            KnownAgent::Gemini => self.gemini(),
            KnownAgent::Cursor | KnownAgent::Opencode => Preset::default(),
        }
    }

    fn claude(&self) -> Preset {
        let mut arguments = Vec::new();
        if !self.only_ban {
            let commands = ALLOWED_COMMANDS.map(|command| format!("Bash(git crit {command} *)"));
            arguments.push("--print".to_owned());
            arguments.push(format!("--allowedTools=mcp__git-crit,{}", commands.join(",")));
        }
        if self.task == Task::Review {
            arguments.push("--disallowedTools=Edit,Write,NotebookEdit".to_owned());
        } else if self.lacks(&["--permission-mode", "--dangerously-skip-permissions"]) {
            arguments.push("--permission-mode=acceptEdits".to_owned());
        }
        Preset { arguments, ..Preset::default() }
    }

    /// Its sandbox keeps git's folder read-only, and that is where threads are.
    fn codex(&self) -> Preset {
        let mut preset = Preset::default();
        if self.only_ban {
            return preset;
        }
        match self.given.iter().position(|word| word == "exec" || word == "e") {
            Some(at) => preset.position = at + 1,
            None => preset.arguments.push("exec".to_owned()),
        }
        let without_sandbox = "--dangerously-bypass-approvals-and-sandbox";
        if self.lacks(&["--sandbox", "-s", "--full-auto", "--yolo", without_sandbox]) {
            preset.arguments.push("--sandbox=workspace-write".to_owned());
        }
        preset.arguments.push(format!("--add-dir={}", self.git_folder.display()));
        preset
    }

    fn copilot(&self) -> Preset {
        let mut arguments = Vec::new();
        if !self.only_ban {
            // It tells git's commands apart by their first word only.
            arguments.extend(["--allow-tool=git-crit", "--allow-tool=shell(git crit:*)"]);
        }
        if self.task == Task::Review {
            arguments.push("--deny-tool=write");
        } else if !self.only_ban {
            arguments.push("--allow-tool=write");
        }
        Preset { arguments: arguments.into_iter().map(Into::into).collect(), ..Preset::default() }
    }

    fn gemini(&self) -> Preset {
        if self.only_ban && self.task == Task::Fix {
            return Preset::default();
        }
        // At the lowest priority, so that the person's own rules come first.
        let prefixes = ALLOWED_COMMANDS.map(|command| format!("git crit {command}"));
        let mut policy = toml::toml! {
            [[rule]]
            toolName = "*"
            mcpName = "git-crit"
            decision = "allow"
            priority = 0

            [[rule]]
            toolName = "run_shell_command"
            commandPrefix = (prefixes.to_vec())
            decision = "allow"
            priority = 0
        }
        .to_string();
        let mut name = "gemini-send.toml";
        if self.task == Task::Review {
            name = "gemini-ask.toml";
            let ban = toml::toml! {
                [[rule]]
                toolName = ["write_file", "replace"]
                decision = "deny"
                priority = 999
            };
            policy += &ban.to_string();
        }
        let file = self.git_folder.join("crit/policies").join(name);
        // Relative, because it splits a path at commas.
        let named = pathdiff::diff_paths(&file, self.root).unwrap_or_else(|| file.clone());
        // Naming a policy turns off the person's own, unless those are named too.
        let mut arguments = vec![format!("--policy={},~/.gemini/policies", named.display())];
        if self.lacks(&["--approval-mode", "--yolo", "-y"]) && self.task == Task::Fix {
            arguments.push("--approval-mode=auto_edit".to_owned());
        }
        if self.lacks(&["--prompt", "-p"]) {
            arguments.push(format!("--prompt={GO_AHEAD}"));
        }
        Preset { arguments, position: 0, file: Some((file, policy)) }
    }

    /// Whether it is ours to choose what these options choose.
    fn lacks(&self, options: &[&str]) -> bool {
        let mut names = self.given.iter().filter_map(|word| word.split('=').next());
        !self.only_ban && !names.any(|name| options.contains(&name))
    }
}

/// The next step, where a known agent's exit status tells it.
pub fn hint_for_exit(agent: KnownAgent, status: i32) -> Option<&'static str> {
    (agent == KnownAgent::Gemini && status == 55).then_some(
        "Gemini CLI does not trust this folder: run `gemini` here once and trust it, or add --skip-trust to crit.agent",
    )
}
