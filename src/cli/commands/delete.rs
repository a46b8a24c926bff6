use std::ffi::OsString;

use clap::{Args, ValueHint};

use crate::cli::filter::{FilterArgs, ThreadsAndPaths};
use crate::cli::invocation::Invocation;
use crate::cli::render::threads;
use crate::error::Result;
use crate::model::Thread;
use crate::ops::{self, CommentRef};

/// Delete threads or single replies; restore undoes it
#[derive(Args)]
#[command(after_help = "Examples:
  git crit delete R3
  git crit delete R1.2
  git crit delete --author agent --intent note")]
pub struct DeleteArgs {
    /// Labels, replies such as R1.2, id prefixes, or files and folders whose unresolved threads to delete
    #[arg(value_name = "THREAD|PATH", value_hint = ValueHint::AnyPath)]
    targets: Vec<OsString>,
    /// Every thread, resolved ones too
    #[arg(short, long)]
    all: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(arguments: DeleteArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let words = ThreadsAndPaths::sort(&workspace, &arguments.targets)?;
    let whole = |thread: &Thread| CommentRef { label: thread.label, comment: thread.id() };
    let targets = match arguments.filter.pick(&workspace, &words, arguments.all, "delete")? {
        Some(picked) => picked.iter().map(whole).collect(),
        None => ops::comments_named(&workspace, &words.threads)?,
    };
    let deleted = ops::delete(&mut workspace, &targets)?;
    let out = &mut invocation.out;
    threads::changed(out, &workspace, &deleted);
    if targets.is_empty() {
        out.note("No threads to delete.");
    } else if words.threads.is_empty() {
        out.hint("undo this with `git crit restore` and their labels");
    } else {
        out.hint(format!("undo this with `git crit restore {}`", words.threads.join(" ")));
    }
    Ok(())
}
