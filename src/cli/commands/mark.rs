use std::path::PathBuf;

use clap::Args;

use crate::analysis::Sides;
use crate::cli::invocation::Invocation;
use crate::document;
use crate::error::Result;
use crate::model::RepoPath;
use crate::ops::{self, Marked, PathsAndLines};
use crate::text::plural::count;
use crate::workspace::Workspace;

/// Record that you have read files or hunks as they are now
#[derive(Args)]
#[command(after_help = "Examples:
  git crit mark src/ledger.rs tests/
  git crit mark src/ledger.rs:40-52     # only the hunks at these lines
  git crit mark --all")]
pub struct MarkArgs {
    /// Files and folders, or PATH:LINES for the hunks at those lines
    #[arg(required_unless_present = "all", value_name = "PATH[:LINES]")]
    paths: Vec<PathBuf>,
    /// Every changed file; this also moves the review point
    #[arg(short, long, conflicts_with = "paths")]
    all: bool,
}

pub fn run(arguments: MarkArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let PathsAndLines { paths, lines } = PathsAndLines::typed(&workspace, &arguments.paths)?;
    let hunks = ops::hunks_at(&workspace, &lines)?;
    let mut marked = Marked::default();
    if arguments.all {
        marked = ops::mark_all(&mut workspace)?;
    } else if !paths.is_empty() {
        marked = ops::mark(&mut workspace, &paths)?;
    }
    let in_part = ops::mark_hunks(&mut workspace, &hunks)?;
    for unchanged in hunks.iter().filter(|it| !in_part.contains(&it.file.path)) {
        let path = invocation.out.path(&unchanged.file.path);
        invocation.out.note(format!("{path} has nothing more to mark at those lines."));
    }
    report(invocation, &workspace, (&marked, &in_part), "Marked", "has no changes to mark")
}

/// With `--json`, the status afterwards.
pub fn report(
    invocation: &mut Invocation,
    workspace: &Workspace,
    (marked, in_part): (&Marked, &[RepoPath]),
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
    let (files, parts) = (count(marked.files.len(), "file"), count(in_part.len(), "file"));
    let what = match (marked.files.len(), in_part.len()) {
        (_, 0) => files,
        (0, _) => format!("hunks of {parts}"),
        _ => format!("{files}, and hunks of {parts}"),
    };
    out.line(format!("{did} {what}; {reviewed}/{all} reviewed"));
    for path in &marked.untouched {
        out.note(format!("{} {why_not}.", out.path(path)));
    }
    out.note_left_out(&marked.left_out);
    Ok(())
}
