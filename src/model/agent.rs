//! The agents that we know, and the one name that each has however it introduces itself.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KnownAgent {
    Claude,
    Codex,
    Copilot,
    Cursor,
    Gemini,
    Opencode,
}

struct AgentNames {
    agent: KnownAgent,
    /// Also the name of its program.
    name: &'static str,
    /// What it sets in its shells. `CLAUDECODE` would not do: a person's IDE terminal has it too.
    shell_variable: &'static str,
    /// What it calls itself in `AI_AGENT` and to an MCP server, in lower case.
    aliases: &'static [&'static str],
}

const AGENTS: [AgentNames; 6] = [
    AgentNames {
        agent: KnownAgent::Claude,
        name: "claude",
        shell_variable: "CLAUDE_CODE_CHILD_SESSION",
        aliases: &["claude-code", "claude code"],
    },
    AgentNames {
        agent: KnownAgent::Codex,
        name: "codex",
        shell_variable: "CODEX_THREAD_ID",
        aliases: &["codex-mcp-client"],
    },
    AgentNames {
        agent: KnownAgent::Cursor,
        name: "cursor",
        shell_variable: "CURSOR_AGENT",
        aliases: &["cursor-agent", "cursor-cli", "cursor-vscode"],
    },
    AgentNames {
        agent: KnownAgent::Gemini,
        name: "gemini",
        shell_variable: "GEMINI_CLI",
        aliases: &["gemini-cli", "gemini-cli-mcp-client"],
    },
    AgentNames {
        agent: KnownAgent::Copilot,
        name: "copilot",
        shell_variable: "COPILOT_CLI",
        aliases: &[
            "copilot-cli",
            "github-copilot",
            "github-copilot-cli",
            "github-copilot-developer",
            "github_copilot_vscode_agent",
            "visual studio code",
            "visual studio code - insiders",
        ],
    },
    AgentNames {
        agent: KnownAgent::Opencode,
        name: "opencode",
        shell_variable: "OPENCODE",
        aliases: &[],
    },
];

impl KnownAgent {
    pub fn with_program(program: &str) -> Option<Self> {
        AGENTS.iter().find(|names| names.name == program).map(|names| names.agent)
    }
}

/// The name of the agent whose shell this is. `is_set` says whether a variable is set.
pub fn agent_of_shell(is_set: impl Fn(&str) -> bool) -> Option<&'static str> {
    AGENTS.iter().find(|names| is_set(names.shell_variable)).map(|names| names.name)
}

/// The name of an agent that introduces itself like this. One that we do not know keeps its own.
pub fn agent_name(introduction: &str) -> &str {
    let name = without_version(introduction);
    let is_named = |names: &&AgentNames| {
        names.aliases.iter().chain([&names.name]).any(|known| known.eq_ignore_ascii_case(name))
    };
    AGENTS.iter().find(is_named).map_or(name, |names| names.name)
}

/// A version is written as in `devin@1.2` or `claude-code_2-1-358_agent`.
fn without_version(name: &str) -> &str {
    let starts_version = |&(at, mark): &(usize, &str)| {
        let rest = &name[at + 1..];
        at > 0
            && rest.starts_with(|c: char| c.is_ascii_digit())
            && (mark == "@" || rest.contains('_'))
    };
    name.match_indices(['@', '_']).find(starts_version).map_or(name, |(at, _)| &name[..at])
}
