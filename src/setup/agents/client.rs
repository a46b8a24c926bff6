//! The clients, and where each keeps its settings.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::error::{Code, Error, Result};
use crate::setup::machine::Machine;
use crate::setup::plan::{read, real_path};
use crate::workspace::Context;

pub const SERVER_NAME: &str = "git-crit";
pub const SERVER_ARGUMENTS: [&str; 2] = ["crit", "mcp"];

/// Whose settings to change.
pub enum InstallScope<'a> {
    Project(&'a Context),
    User(&'a Machine),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Client {
    Claude,
    Codex,
    Cursor,
    Vscode,
}

#[derive(Clone, Copy)]
pub enum ServerFormat {
    /// With the key that holds the servers.
    Json(&'static str),
    Toml,
}

pub struct ClientFiles {
    pub server: PathBuf,
    pub server_format: ServerFormat,
    pub skill: PathBuf,
    pub hooks: PathBuf,
    /// The project's root, or the home folder.
    pub top: PathBuf,
    is_project: bool,
}

impl Client {
    pub(super) fn files(self, scope: &InstallScope<'_>) -> Result<ClientFiles> {
        let (top, [server, skills, hooks]) = match scope {
            InstallScope::Project(context) => {
                let repo = context.open_repo().map_err(|error| match error.code {
                    Code::NotARepository => Error {
                        hint: "run it in a project, or add --user for all your projects".to_owned(),
                        ..error
                    },
                    _ => error,
                })?;
                let root = repo.root()?;
                (root.to_owned(), self.project_files().map(|path| root.join(path)))
            }
            InstallScope::User(machine) => (machine.home()?, self.user_files(machine)?),
        };
        let is_project = matches!(scope, InstallScope::Project(_));
        let server_format = match self {
            Self::Codex => ServerFormat::Toml,
            Self::Vscode if !is_project => ServerFormat::Json("servers"),
            _ => ServerFormat::Json("mcpServers"),
        };
        let skill = skills.join("git-crit/SKILL.md");
        Ok(ClientFiles { server, server_format, skill, hooks, top, is_project })
    }

    /// The servers, the folder of skills, and the hooks.
    fn project_files(self) -> [&'static str; 3] {
        match self {
            Self::Claude => [".mcp.json", ".claude/skills", ".claude/settings.json"],
            Self::Codex => [".codex/config.toml", ".agents/skills", ".codex/hooks.json"],
            Self::Cursor => [".cursor/mcp.json", ".cursor/skills", ".cursor/hooks.json"],
            Self::Vscode => [".mcp.json", ".github/skills", ".github/hooks/git-crit.json"],
        }
    }

    fn user_files(self, machine: &Machine) -> Result<[PathBuf; 3]> {
        let home = machine.home()?;
        Ok(match self {
            Self::Claude => {
                let own = machine.folder_or("CLAUDE_CONFIG_DIR", ".claude")?;
                let servers = machine.folder_or("CLAUDE_CONFIG_DIR", "")?.join(".claude.json");
                [servers, own.join("skills"), own.join("settings.json")]
            }
            Self::Codex => {
                let own = machine.folder_or("CODEX_HOME", ".codex")?;
                [own.join("config.toml"), home.join(".agents/skills"), own.join("hooks.json")]
            }
            Self::Cursor => self.project_files().map(|path| home.join(path)),
            Self::Vscode => {
                let settings = if cfg!(target_os = "macos") {
                    home.join("Library/Application Support")
                } else {
                    machine.config()?
                };
                let (servers, own) = (settings.join("Code/User/mcp.json"), home.join(".copilot"));
                [servers, own.join("skills"), own.join("hooks/git-crit.json")]
            }
        })
    }

    pub(super) fn next_step(self, is_project: bool, has_stop_hook: bool) -> String {
        let start = match (self, is_project) {
            (Self::Claude, true) => "Start Claude Code again and approve the git-crit server",
            (Self::Claude, false) => "Start Claude Code again",
            (Self::Codex, true) => "Start Codex again and trust this project",
            (Self::Codex, false) => "Start Codex again",
            (Self::Cursor, _) => "Reload Cursor and enable the git-crit server",
            (Self::Vscode, _) => "Reload VS Code and trust the git-crit server",
        };
        let asks_for_trust = self == Self::Codex && has_stop_hook;
        let trust = if asks_for_trust { " Approve the hook under /hooks." } else { "" };
        format!("{start}.{trust} Then tell the agent: \"ask me for a review with git crit\".")
    }
}

impl ClientFiles {
    /// A cloned project may hold a symlink to any file of the person's, so none may lead out of it.
    pub fn read(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        let real = real_path(path);
        let is_inside = real
            .strip_prefix(&self.top)
            .is_ok_and(|inside| !inside.iter().any(|name| name.eq_ignore_ascii_case(".git")));
        if self.is_project && !is_inside {
            return Err(Code::BadPath.error(
                format!("{} leads out of the working tree, to {}", path.display(), real.display()),
                "replace the symlink, or add --user to change your own settings",
            ));
        }
        read(path)
    }

    /// The clients put tokens in the user's own files later.
    pub fn new_mode(&self) -> u32 {
        if self.is_project { 0o666 } else { 0o600 }
    }
}
