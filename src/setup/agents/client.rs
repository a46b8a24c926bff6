//! The clients, and where each keeps its settings.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use jsonc_parser::cst::CstInputValue;
use jsonc_parser::json;

use crate::error::{Code, Error, Result};
use crate::setup::machine::Machine;
use crate::setup::plan::real_path;
use crate::workspace::Context;

pub const SERVER_NAME: &str = "git-crit";

/// Whose settings to change.
pub enum InstallScope<'a> {
    Project(&'a Context),
    User(&'a Machine),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Client {
    Claude,
    Codex,
    Copilot,
    Cursor,
    Gemini,
    Opencode,
    Vscode,
}

/// How a client's settings describe our server.
pub enum ServerEntry {
    /// Under this key at the top.
    Json(&'static str, CstInputValue),
    Toml,
}

pub struct ClientFiles {
    pub server: PathBuf,
    pub server_entry: ServerEntry,
    pub skill: PathBuf,
    /// None if it has no stop hook.
    pub hooks: Option<PathBuf>,
    /// The project's root, or the home folder.
    pub top: PathBuf,
    is_project: bool,
}

/// The servers, the folder of skills, and the hooks.
type Places = (PathBuf, PathBuf, Option<PathBuf>);

impl Client {
    pub(super) fn files(self, scope: &InstallScope<'_>) -> Result<ClientFiles> {
        let (top, (server, skills, hooks)) = match scope {
            InstallScope::Project(context) => {
                let repo = context.open_repo().map_err(|error| match error.code {
                    Code::NotARepository => Error {
                        hint: "run it in a project, or add --user for all your projects".to_owned(),
                        ..error
                    },
                    _ => error,
                })?;
                (repo.root()?.to_owned(), self.project_files(repo.root()?))
            }
            InstallScope::User(machine) => (machine.home()?, self.user_files(machine)?),
        };
        let is_project = matches!(scope, InstallScope::Project(_));
        let (server_entry, skill) =
            (self.server_entry(is_project), skills.join("git-crit/SKILL.md"));
        Ok(ClientFiles { server, server_entry, skill, hooks, top, is_project })
    }

    fn project_files(self, root: &Path) -> Places {
        let (server, skills, hooks) = match self {
            Self::Claude => (".mcp.json", ".claude/skills", ".claude/settings.json"),
            Self::Codex => (".codex/config.toml", ".agents/skills", ".codex/hooks.json"),
            Self::Copilot | Self::Vscode => {
                (".mcp.json", ".github/skills", ".github/hooks/git-crit.json")
            }
            Self::Cursor => (".cursor/mcp.json", ".cursor/skills", ".cursor/hooks.json"),
            Self::Gemini => (".gemini/settings.json", ".gemini/skills", ".gemini/settings.json"),
            Self::Opencode => {
                return (opencode_settings(root), root.join(".opencode/skills"), None);
            }
        };
        (root.join(server), root.join(skills), Some(root.join(hooks)))
    }

    fn user_files(self, machine: &Machine) -> Result<Places> {
        let home = machine.home()?;
        let copilots = |own: PathBuf, servers: PathBuf| {
            (servers, own.join("skills"), Some(own.join("hooks/git-crit.json")))
        };
        Ok(match self {
            Self::Claude => {
                let own = machine.folder_or("CLAUDE_CONFIG_DIR", ".claude")?;
                let servers = machine.folder_or("CLAUDE_CONFIG_DIR", "")?.join(".claude.json");
                (servers, own.join("skills"), Some(own.join("settings.json")))
            }
            Self::Codex => {
                let own = machine.folder_or("CODEX_HOME", ".codex")?;
                (own.join("config.toml"), home.join(".agents/skills"), Some(own.join("hooks.json")))
            }
            Self::Copilot => {
                let own = machine.folder_or("COPILOT_HOME", ".copilot")?;
                copilots(own.clone(), own.join("mcp-config.json"))
            }
            Self::Cursor => self.project_files(&home),
            Self::Gemini => self.project_files(&machine.folder_or("GEMINI_CLI_HOME", "")?),
            Self::Opencode => {
                let own = machine.config()?.join("opencode");
                (opencode_settings(&own), own.join("skills"), None)
            }
            Self::Vscode => {
                let settings = if cfg!(target_os = "macos") {
                    home.join("Library/Application Support")
                } else {
                    machine.config()?
                };
                copilots(home.join(".copilot"), settings.join("Code/User/mcp.json"))
            }
        })
    }

    fn server_entry(self, is_project: bool) -> ServerEntry {
        let plain = json!({ "command": "git", "args": ["crit", "mcp"] });
        match (self, is_project) {
            (Self::Codex, _) => ServerEntry::Toml,
            (Self::Opencode, _) => ServerEntry::Json(
                "mcp",
                json!({ "type": "local", "command": ["git", "crit", "mcp"] }),
            ),
            (Self::Cursor, _) => ServerEntry::Json(
                "mcpServers",
                json!({ "command": "git", "args": ["crit", "mcp", "--workspace", "${workspaceFolder}"] }),
            ),
            // That variable would stop it in a window with no folder, so it is asked for its roots.
            (Self::Vscode, false) => ServerEntry::Json("servers", plain),
            _ => ServerEntry::Json("mcpServers", plain),
        }
    }

    pub(super) fn next_step(self, is_project: bool, has_stop_hook: bool) -> String {
        let start = match (self, is_project) {
            (Self::Claude, true) => "Start Claude Code again and approve the git-crit server",
            (Self::Claude, false) => "Start Claude Code again",
            (Self::Codex, true) => "Start Codex again and trust this project",
            (Self::Codex, false) => "Start Codex again",
            (Self::Copilot, true) => "Start Copilot CLI again and trust this folder",
            (Self::Copilot, false) => "Start Copilot CLI again",
            (Self::Cursor, _) => "Reload Cursor and enable the git-crit server",
            (Self::Gemini, _) => "Start Gemini CLI again and trust the project's folder",
            (Self::Opencode, _) => "Start OpenCode again",
            (Self::Vscode, _) => "Reload VS Code and trust the git-crit server",
        };
        let asks_for_trust = self == Self::Codex && has_stop_hook;
        let trust = if asks_for_trust { " Approve the hook under /hooks." } else { "" };
        format!("{start}.{trust} Then tell the agent: \"ask me for a review with git crit\".")
    }
}

/// It reads both names, so the one that is there is used.
fn opencode_settings(folder: &Path) -> PathBuf {
    let (plain, with_comments) = (folder.join("opencode.json"), folder.join("opencode.jsonc"));
    if with_comments.exists() && !plain.exists() { with_comments } else { plain }
}

impl ClientFiles {
    /// A cloned project may hold a symlink to any file of the person's, so none may lead out of it.
    pub fn check_is_inside(&self, path: &Path) -> Result<()> {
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
        Ok(())
    }

    /// The clients put tokens in the user's own files later.
    pub fn new_mode(&self) -> u32 {
        if self.is_project { 0o666 } else { 0o600 }
    }
}
