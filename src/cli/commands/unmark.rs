use std::path::PathBuf;

use clap::Args;

use crate::cli::invocation::Invocation;
use crate::error::Result;
use crate::ops::{self, Marked, PathsAndLines};

/// Forget that you have read files or hunks
#[derive(Args)]
#[command(after_help = "Examples:
  git crit unmark src/ledger.rs
  git crit unmark src/ledger.rs:40-52")]
pub struct UnmarkArgs {
    /// Files and folders, or PATH:LINES for the hunks at those lines
    #[arg(required_unless_present = "all", value_name = "PATH[:LINES]")]
    paths: Vec<PathBuf>,
    /// Every file
    #[arg(short, long, conflicts_with = "paths")]
    all: bool,
}

pub fn run(arguments: UnmarkArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let PathsAndLines { paths, lines } = PathsAndLines::typed(&workspace, &arguments.paths)?;
    let in_part = ops::unmark_lines(&mut workspace, &lines)?;
    let mut unmarked = Marked::default();
    if arguments.all || !paths.is_empty() {
        unmarked = ops::unmark(&mut workspace, &paths)?;
    }
    super::mark::report(invocation, &workspace, (&unmarked, &in_part), "Unmarked", "has no mark")
}
