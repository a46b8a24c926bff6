use std::ffi::OsString;

use clap::{Args, ValueHint};

use crate::cli::filter::{FilterArgs, ThreadsAndPaths};
use crate::cli::invocation::Invocation;
use crate::cli::message::MessageArgs;
use crate::document;
use crate::error::Result;
use crate::model::{Acceptance, Label, Thread};
use crate::ops;

/// Close threads
#[derive(Args)]
#[command(after_help = "Examples:
  git crit resolve R1 R2
  git crit resolve --status handled src/

Naming only threads that are resolved already accepts their uncommitted fixes or regressions.")]
pub struct ResolveArgs {
    /// Labels or id prefixes, or files and folders whose unresolved threads to close
    #[arg(value_name = "THREAD|PATH", value_hint = ValueHint::AnyPath)]
    targets: Vec<OsString>,
    #[command(flatten)]
    remark: MessageArgs,
    /// Every unresolved thread
    #[arg(short, long)]
    all: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(arguments: ResolveArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let words = ThreadsAndPaths::sort(&workspace, &arguments.targets)?;
    let threads = match arguments.filter.pick(&workspace, &words, arguments.all, "resolve")? {
        // Only a thread that is named is resolved a second time, since that accepts something.
        Some(picked) => picked.into_iter().filter(Thread::is_unresolved).collect(),
        None => ops::threads_named(&workspace, &words.threads)?,
    };
    let labels: Vec<Label> = threads.iter().map(|thread| thread.label).collect();
    let checks = [Acceptance::Regression, Acceptance::UncommittedFix];
    let updates =
        ops::accept(&mut workspace, &labels, arguments.remark.given()?.as_deref(), &checks)?;
    let out = &mut invocation.out;
    super::handle::report(out, &workspace, &updates, serde_json::json!({}));
    let threads = updates.threads.iter().map(|located| &located.thread);
    if let Some(text) = document::stated_text(threads, |path| out.path(path)) {
        out.note(text);
    }
    for (label, what) in updates.accepted {
        let outcome = match what {
            Acceptance::Regression => "its regression is now accepted",
            Acceptance::UncommittedFix => "a push no longer needs its fix to be committed",
        };
        out.note(format!("{label} was resolved already; {outcome}."));
    }
    if labels.is_empty() {
        out.note("No threads to resolve.");
    }
    Ok(())
}
