use std::ffi::OsString;
use std::io::Write;

use clap::{Args, ValueHint};
use serde_json::json;

use crate::agent::{self, Delivery, clipboard};
use crate::analysis::{self, LocatedThread};
use crate::cli::environment::variable;
use crate::cli::filter::ThreadsAndPaths;
use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::error::{Code, Result};
use crate::ops;
use crate::text::plural::count;
use crate::workspace::Workspace;

/// Print the open threads as Markdown, for any agent
#[derive(Args)]
#[command(after_help = "Examples:
  git crit prompt --copy
  git crit prompt R1 R4
  git crit prompt src/ | my-agent")]
pub struct PromptArgs {
    #[command(flatten)]
    targets: Targets,
    /// Put it on the clipboard instead, over SSH too
    #[arg(short, long)]
    copy: bool,
}

#[derive(Args)]
pub struct Targets {
    /// These threads, and the open ones on these files and folders; with none, all open threads
    #[arg(value_name = "THREAD|PATH", value_hint = ValueHint::AnyPath)]
    targets: Vec<OsString>,
}

impl Targets {
    pub fn threads(&self, workspace: &Workspace) -> Result<Vec<LocatedThread>> {
        let words = ThreadsAndPaths::sort(workspace, &self.targets)?;
        let mut threads = ops::locate_named(workspace, &words.threads)?;
        if words.threads.is_empty() || !words.paths.is_empty() {
            let mut open = agent::threads_to_send(workspace, &words.paths)?;
            if open.is_empty() {
                analysis::check_paths(workspace, &words.paths, &[])?;
            }
            open.retain(|located| {
                threads.iter().all(|named| named.thread.label != located.thread.label)
            });
            threads.extend(open);
        }
        Ok(threads)
    }
}

pub fn run(arguments: PromptArgs, invocation: &mut Invocation) -> Result<()> {
    let workspace = invocation.open()?;
    let threads = arguments.targets.threads(&workspace)?;
    let out = &mut invocation.out;
    let prompt =
        if threads.is_empty() { None } else { Some(agent::prompt_for(&workspace, &threads)?) };
    let copied = if arguments.copy { prompt.as_deref().map(copy_text).transpose()? } else { None };
    match (&prompt, copied) {
        _ if out.is_json => {
            let labels: Vec<_> = threads.iter().map(|located| located.thread.label).collect();
            out.answer(&workspace, json!({ "labels": labels, "prompt": prompt }));
        }
        (None, _) => note_no_threads(out),
        (_, Some(how)) => out.note(format!("Copied {} {how}.", count(threads.len(), "thread"))),
        (Some(prompt), None) => {
            out.page(&workspace, "crit")?;
            out.bytes(prompt.as_bytes());
        }
    }
    Ok(())
}

pub fn note_no_threads(out: &mut Output) {
    out.note("No open threads.");
    out.hint("start one with `git crit comment PATH:LINE -m TEXT`");
}

/// Puts text on the clipboard, and says how: "with pbcopy".
pub fn copy_text(text: &str) -> Result<String> {
    let escape = match clipboard::copy(text, |name| variable(name).is_some())? {
        Delivery::Done(program) => return Ok(format!("with {program}")),
        Delivery::Escape(escape) => escape,
    };
    let terminal = std::fs::OpenOptions::new().write(true).open("/dev/tty");
    terminal.and_then(|mut terminal| terminal.write_all(escape.as_bytes())).map_err(|_| {
        Code::Io.error(
            "there is no clipboard program and no terminal to copy with",
            "install wl-clipboard or xclip, or leave out --copy and redirect the output",
        )
    })?;
    Ok("through the terminal (OSC 52), if it allows that".to_owned())
}
