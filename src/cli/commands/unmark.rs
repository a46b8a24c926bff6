use std::path::PathBuf;

use clap::Args;

use crate::cli::Invocation;
use crate::error::Result;

/// Forget that you have read files
#[derive(Args)]
#[command(after_help = "Example:
  git crit unmark src/ledger.rs")]
pub(in crate::cli) struct Arguments {
    /// Files and folders
    #[arg(required_unless_present = "all")]
    paths: Vec<PathBuf>,
    /// Every file
    #[arg(short, long, conflicts_with = "paths")]
    all: bool,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let mut review = invocation.open()?;
    let unmarked = review.unmark(&review.paths(&arguments.paths)?)?;
    super::mark::report(invocation, &review, &unmarked, "Unmarked", "has no mark")
}
