use std::path::PathBuf;

use clap::Args;

use crate::cli::invocation::Invocation;
use crate::error::Result;
use crate::ops;
use crate::workspace::typed_paths;

/// Forget that you have read files
#[derive(Args)]
#[command(after_help = "Example:
  git crit unmark src/ledger.rs")]
pub struct UnmarkArgs {
    /// Files and folders
    #[arg(required_unless_present = "all")]
    paths: Vec<PathBuf>,
    /// Every file
    #[arg(short, long, conflicts_with = "paths")]
    all: bool,
}

pub fn run(arguments: UnmarkArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let paths = typed_paths(&workspace, &arguments.paths)?;
    let unmarked = ops::unmark(&mut workspace, &paths)?;
    super::mark::report(invocation, &workspace, &unmarked, "Unmarked", "has no mark")
}
