use std::path::PathBuf;

use clap::Args;

use crate::cli::Invocation;
use crate::cli::render::{self, count};
use crate::error::Result;
use crate::review::{Marked, Review};

/// Record that you have read files as they are now
#[derive(Args)]
#[command(after_help = "Examples:
  git crit mark src/ledger.rs tests/
  git crit mark --all")]
pub(in crate::cli) struct Arguments {
    /// Files and folders
    #[arg(required_unless_present = "all")]
    paths: Vec<PathBuf>,
    /// Every changed file; this also moves the review point
    #[arg(short, long, conflicts_with = "paths")]
    all: bool,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let mut review = invocation.open()?;
    let marked = if arguments.all {
        review.mark_all()?
    } else {
        review.mark(&review.paths(&arguments.paths)?)?
    };
    report(invocation, &review, &marked, "Marked", "has no changes to mark")
}

/// With `--json`, the status afterwards.
pub(super) fn report(
    invocation: &mut Invocation,
    review: &Review,
    marked: &Marked,
    did: &str,
    why_not: &str,
) -> Result<()> {
    let out = &mut invocation.out;
    if out.is_json {
        let status = review.status()?;
        out.json(&review.status_view(&status, review.thread_summary(&status)?));
        return Ok(());
    }
    let (reviewed, all) = review.progress()?;
    out.line(format!("{did} {}; {reviewed}/{all} reviewed", count(marked.files.len(), "file")));
    marked.untouched.iter().for_each(|path| out.note(format!("{} {why_not}.", out.path(path))));
    render::note_left_out(out, &marked.left_out);
    Ok(())
}
