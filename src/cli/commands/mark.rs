use std::path::PathBuf;

use clap::Args;

use crate::analysis::Sides;
use crate::cli::invocation::Invocation;
use crate::document;
use crate::error::Result;
use crate::ops::{self, Marked};
use crate::text::plural::count;
use crate::workspace::{Workspace, typed_paths};

/// Record that you have read files as they are now
#[derive(Args)]
#[command(after_help = "Examples:
  git crit mark src/ledger.rs tests/
  git crit mark --all")]
pub struct MarkArgs {
    /// Files and folders
    #[arg(required_unless_present = "all")]
    paths: Vec<PathBuf>,
    /// Every changed file; this also moves the review point
    #[arg(short, long, conflicts_with = "paths")]
    all: bool,
}

pub fn run(arguments: MarkArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let paths = typed_paths(&workspace, &arguments.paths)?;
    let marked = if arguments.all {
        ops::mark_all(&mut workspace)?
    } else {
        ops::mark(&mut workspace, &paths)?
    };
    report(invocation, &workspace, &marked, "Marked", "has no changes to mark")
}

/// With `--json`, the status afterwards.
pub fn report(
    invocation: &mut Invocation,
    workspace: &Workspace,
    marked: &Marked,
    did: &str,
    why_not: &str,
) -> Result<()> {
    let out = &mut invocation.out;
    if out.is_json {
        let status = ops::status(workspace, &Sides::default())?;
        let summary = ops::thread_summary(workspace, &status)?;
        out.answer(workspace, document::status_view(&status, summary));
        return Ok(());
    }
    let (reviewed, all) = ops::reviewed_count(workspace)?;
    out.line(format!("{did} {}; {reviewed}/{all} reviewed", count(marked.files.len(), "file")));
    for path in &marked.untouched {
        out.note(format!("{} {why_not}.", out.path(path)));
    }
    out.note_left_out(&marked.left_out);
    Ok(())
}
