use std::ffi::OsString;
use std::io::Write;

use clap::{Args, ValueHint};
use serde_json::json;

use crate::cli::Invocation;
use crate::cli::environment::variable;
use crate::cli::filter::Words;
use crate::cli::output::Output;
use crate::cli::render::count;
use crate::error::{Code, Error, Result};
use crate::review::prompt::clipboard::{self, Delivery};
use crate::review::views::VERSION;
use crate::review::{Review, Shown};

/// Print the open threads as Markdown, for any agent
#[derive(Args)]
#[command(after_help = "Examples:
  git crit prompt --copy
  git crit prompt R1 R4
  git crit prompt src/ | my-agent")]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    targets: Targets,
    /// Put it on the clipboard instead, over SSH too
    #[arg(short, long)]
    copy: bool,
}

#[derive(Args)]
pub(super) struct Targets {
    /// These threads, and the open ones on these files and folders; with none, all open threads
    #[arg(value_name = "THREAD|PATH", value_hint = ValueHint::AnyPath)]
    targets: Vec<OsString>,
}

impl Targets {
    pub fn threads(&self, review: &Review) -> Result<Vec<Shown>> {
        let words = Words::sort(review, &self.targets)?;
        let mut threads = review.show_threads(review.threads_named(&words.threads)?)?;
        if words.threads.is_empty() || !words.paths.is_empty() {
            let mut open = review.threads_for_agent(&words.paths)?;
            if open.is_empty() {
                review.check_paths(&words.paths, &Default::default())?;
            }
            open.retain(|shown| {
                threads.iter().all(|named| named.thread.label != shown.thread.label)
            });
            threads.extend(open);
        }
        Ok(threads)
    }
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let review = invocation.open()?;
    let threads = arguments.targets.threads(&review)?;
    let out = &mut invocation.out;
    let prompt = (!threads.is_empty()).then(|| review.prompt(&threads)).transpose()?;
    let copied = prompt.as_deref().filter(|_| arguments.copy).map(copy_text).transpose()?;
    match (&prompt, copied) {
        _ if out.is_json => {
            let labels: Vec<_> = threads.iter().map(|shown| shown.thread.label).collect();
            let branch = &review.branch().name;
            out.json(&json!({ "version": VERSION, "branch": branch, "labels": labels, "prompt": prompt }));
        }
        (None, _) => note_no_threads(out),
        (_, Some(how)) => out.note(format!("Copied {} {how}.", count(threads.len(), "thread"))),
        (Some(prompt), None) => {
            out.page(&review)?;
            out.bytes(prompt.as_bytes());
        }
    }
    Ok(())
}

pub(super) fn note_no_threads(out: &mut Output) {
    out.note("No open threads.");
    out.hint("start one with `git crit comment PATH:LINE -m TEXT`");
}

/// Puts text on the clipboard, and says how: "with pbcopy".
pub(in crate::cli) fn copy_text(text: &str) -> Result<String> {
    let escape = match clipboard::copy(text, |name| variable(name).is_some())? {
        Delivery::Done(program) => return Ok(format!("with {program}")),
        Delivery::Escape(escape) => escape,
    };
    let terminal = std::fs::OpenOptions::new().write(true).open("/dev/tty");
    terminal.and_then(|mut terminal| terminal.write_all(escape.as_bytes())).map_err(|_| {
        Error::new(
            Code::Io,
            "there is no clipboard program and no terminal to copy with",
            "install wl-clipboard or xclip, or leave out --copy and redirect the output",
        )
    })?;
    Ok("through the terminal (OSC 52), if it allows that".to_owned())
}
