use std::ffi::OsString;

use clap::{Args, ValueHint};

use crate::cli::Invocation;
use crate::cli::filter::{FilterArgs, Words};
use crate::cli::render::threads;
use crate::error::Result;
use crate::review::CommentRef;

/// Delete threads or single replies; restore undoes it
#[derive(Args)]
#[command(after_help = "Examples:
  git crit delete R3
  git crit delete R1.2
  git crit delete --author agent --intent note")]
pub(in crate::cli) struct Arguments {
    /// Labels, replies such as R1.2, id prefixes, or files and folders whose unresolved threads to delete
    #[arg(value_name = "THREAD|PATH", value_hint = ValueHint::AnyPath)]
    targets: Vec<OsString>,
    /// Every thread, resolved ones too
    #[arg(short, long)]
    all: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let mut review = invocation.open()?;
    let words = Words::sort(&review, &arguments.targets)?;
    let targets: Vec<CommentRef> =
        match arguments.filter.pick(&review, &words, arguments.all, "delete")? {
            Some(picked) => picked
                .iter()
                .map(|thread| CommentRef { label: thread.label, comment: thread.id() })
                .collect(),
            None => words
                .threads
                .iter()
                .map(|name| review.comment_named(name))
                .collect::<Result<_>>()?,
        };
    let deleted = review.delete(&targets)?;
    let out = &mut invocation.out;
    threads::changed(out, &review, &deleted);
    match (targets.is_empty(), words.threads.is_empty()) {
        (true, _) => out.note("No threads to delete."),
        (_, true) => out.hint("undo this with `git crit restore` and their labels"),
        _ => out.hint(format!("undo this with `git crit restore {}`", words.threads.join(" "))),
    }
    Ok(())
}
