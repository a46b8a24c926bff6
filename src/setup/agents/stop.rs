//! The stop hook: sends an agent back to work, once, while threads wait on it.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::client::Client;
use crate::agent::ROUTINE;
use crate::error::{Code, Result};
use crate::ops::{self, Filter};
use crate::text::lines::decode;
use crate::workspace::Context;

/// What marks a hook as ours, however the person has spelled the program.
pub(super) const SIGNATURE: &str = "crit gate --stop-hook";

/// The message costs tokens, and the agent lists the threads anyway.
const MOST_LABELS: usize = 20;

/// What the clients tell a stop hook. Cursor has its own names for things.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Stop {
    cwd: Option<PathBuf>,
    stop_hook_active: bool,
    workspace_roots: Vec<PathBuf>,
    loop_count: u64,
    status: Option<String>,
    /// Claude Code and Codex send none.
    timestamp: Option<Value>,
}

pub(super) fn command(client: Client) -> String {
    let dialect = match client {
        Client::Cursor => "=cursor",
        Client::Gemini => "=gemini",
        Client::Copilot | Client::Vscode => "=vscode",
        Client::Claude | Client::Codex | Client::Opencode => "",
    };
    format!("git {SIGNATURE}{dialect}")
}

/// What to print for the client, or None to let the agent stop.
pub fn answer(client: Client, input: &[u8], context: &Context) -> Result<Option<Value>> {
    let text = decode(input).unwrap_or_default();
    let stop: Stop = serde_json::from_str(&text).map_err(|cause| {
        Code::BadInput.error(
            format!("the input is not what an agent gives a stop hook: {cause}"),
            "to try the hook by hand, run `echo {} | git crit gate --stop-hook`",
        )
    })?;
    let was_sent_back = stop.stop_hook_active || stop.loop_count > 0;
    let was_interrupted = stop.status.is_some_and(|status| status != "completed");
    if was_sent_back || was_interrupted {
        return Ok(None);
    }
    // VS Code can read Claude Code's hooks too.
    let is_vscode = client == Client::Claude && stop.timestamp.is_some();
    let client = if is_vscode { Client::Vscode } else { client };
    let mut folders: Vec<PathBuf> = stop.cwd.into_iter().chain(stop.workspace_roots).collect();
    if folders.is_empty() {
        folders.push(PathBuf::new());
    }
    for folder in folders {
        let context = Context { folder: context.folder.join(folder), ..context.clone() };
        if let Some(reason) = reason_to_go_on(&context)? {
            return Ok(Some(in_dialect(client, &reason)));
        }
    }
    Ok(None)
}

fn reason_to_go_on(context: &Context) -> Result<Option<String>> {
    let workspace = match ops::open(context) {
        // A hook in the user's settings runs in every folder.
        Err(error) if error.code == Code::NotARepository => return Ok(None),
        opened => opened?,
    };
    let mut threads = ops::list(&workspace, &Filter::default())?.threads;
    threads.retain(|located| located.thread.waits_on_agent());
    let waiting: Vec<_> = threads.iter().map(|located| located.thread.label.to_string()).collect();
    let Some(first) = waiting.first() else { return Ok(None) };
    let mut labels = waiting[..waiting.len().min(MOST_LABELS)].join(", ");
    if waiting.len() > MOST_LABELS {
        labels += &format!(" and {} more", waiting.len() - MOST_LABELS);
    }
    Ok(Some(format!(
        "The review has threads that wait for you: {labels}. Read them with `git crit prompt`. \
         {ROUTINE} Report as in `git crit handle {first} -m SUMMARY`, with `--also PATH` for each \
         other file, or --declined if you disagree. The git-crit MCP tools do the same."
    )))
}

fn in_dialect(client: Client, reason: &str) -> Value {
    if client == Client::Cursor {
        return json!({ "followup_message": reason });
    }
    let mut answer = json!({ "decision": "block", "reason": reason });
    // VS Code looks only here. Copilot CLI reads the same file, and looks only above.
    // Codex refuses an answer with any other key.
    if matches!(client, Client::Copilot | Client::Vscode) {
        answer["hookSpecificOutput"] =
            json!({ "hookEventName": "Stop", "decision": "block", "reason": reason });
    }
    answer
}
