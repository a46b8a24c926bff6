use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::send::AgentArgs;
use crate::agent::{self, Asked, Task};
use crate::cli::invocation::Invocation;
use crate::cli::message::MessageArgs;
use crate::cli::render::threads;
use crate::document;
use crate::error::Result;
use crate::text::plural::count;
use crate::workspace::typed_paths;

/// Have your agent review the change or some files, and leave threads
#[derive(Args)]
#[command(after_help = "Examples:
  git crit ask
  git crit ask src/ledger.rs -m \"Look for rounding errors.\"")]
pub struct AskArgs {
    /// Only these files and folders, changed or not
    paths: Vec<PathBuf>,
    #[command(flatten)]
    focus: MessageArgs,
    #[command(flatten)]
    agent: AgentArgs,
}

pub fn run(arguments: AskArgs, invocation: &mut Invocation) -> Result<()> {
    let workspace = invocation.open()?;
    let out = &mut invocation.out;
    let paths = typed_paths(&workspace, &arguments.paths)?;
    let focus = arguments.focus.given()?;
    let Some(prompt) = agent::review_prompt(&workspace, &paths, focus.as_deref())? else {
        if out.is_json {
            threads::json(out, &workspace, &[], json!({ "agent": null }));
        }
        out.note("Nothing has changed.");
        out.hint("name the files to review, as in `git crit ask src/`");
        return Ok(());
    };
    let Some(mut agent) = arguments.agent.prepare(out, &workspace, Task::Review, &prompt)? else {
        return Ok(());
    };
    let before = agent::before_asking(workspace)?;
    out.note(format!("Asking {} for a review…", agent.name));
    // An agent that failed halfway may have edited files all the same.
    let ended = agent.run();
    let Asked { workspace, threads: located, changed_files } = before.compare()?;
    if !changed_files.is_empty() {
        let (files, which) = (count(changed_files.len(), "file"), out.some_paths(&changed_files));
        out.warn(format!("{files} changed while {} was reviewing: {which}", agent.name));
    }
    ended?;
    if out.is_json {
        let changed: Vec<String> = changed_files.iter().map(document::path_text).collect();
        let more = json!({ "agent": agent.name, "changed_files": changed });
        threads::json(out, &workspace, &located, more);
    } else {
        out.note(format!("{} left {}.", agent.name, count(located.len(), "thread")));
        threads::list(out, &workspace, &located, false);
    }
    Ok(())
}
