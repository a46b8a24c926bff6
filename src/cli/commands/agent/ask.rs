use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::send::{AgentArgs, answer};
use crate::cli::Invocation;
use crate::cli::message::MessageArgs;
use crate::cli::render::{count, some_of, threads};
use crate::error::Result;
use crate::review::prompt::{Asked, Task};
use crate::review::views::path_text;

/// Have your agent review the change or some files, and leave threads
#[derive(Args)]
#[command(after_help = "Examples:
  git crit ask
  git crit ask src/ledger.rs -m \"Look for rounding errors.\"")]
pub(in crate::cli) struct Arguments {
    /// Only these files and folders, changed or not
    paths: Vec<PathBuf>,
    #[command(flatten)]
    focus: MessageArgs,
    #[command(flatten)]
    agent: AgentArgs,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let review = invocation.open()?;
    let out = &mut invocation.out;
    let paths = review.paths(&arguments.paths)?;
    let Some(prompt) = review.review_prompt(&paths, arguments.focus.given()?.as_deref())? else {
        if out.is_json {
            answer(out, &review, &[], json!({ "agent": null }));
        }
        out.note("Nothing has changed.");
        out.hint("name the files to review, as in `git crit ask src/`");
        return Ok(());
    };
    let Some(mut agent) = arguments.agent.prepare(out, &review, Task::Review, &prompt)? else {
        return Ok(());
    };
    let before = review.before_asking()?;
    out.note(format!("Asking {} for a review…", agent.name));
    // An agent that failed halfway may have edited files all the same.
    let ended = agent.run();
    let Asked { review, threads: shown, changed_files } = before.compare()?;
    if !changed_files.is_empty() {
        out.warn(format!(
            "{} changed while {} was reviewing: {}",
            count(changed_files.len(), "file"),
            agent.name,
            some_of(changed_files.iter().map(|path| out.path(path)))
        ));
    }
    ended?;
    if out.is_json {
        let changed: Vec<String> = changed_files.iter().map(path_text).collect();
        answer(out, &review, &shown, json!({ "agent": agent.name, "changed_files": changed }));
    } else {
        out.note(format!("{} left {}.", agent.name, count(shown.len(), "thread")));
        threads::list(out, &review, &shown, false);
    }
    Ok(())
}
