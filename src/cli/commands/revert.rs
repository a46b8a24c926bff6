use clap::Args;

use crate::cli::filter::ThreadNames;
use crate::cli::invocation::Invocation;
use crate::error::Result;
use crate::ops;

/// Undo one thread's change in the working tree, and reopen it
#[derive(Args)]
#[command(after_help = "Examples:
  git crit revert R3 --dry-run
  git crit revert R3 R4

A hunk that two threads share is reverted only when both are named.")]
pub struct RevertArgs {
    #[command(flatten)]
    threads: ThreadNames,
    /// Print the patch, and change nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
}

pub fn run(arguments: RevertArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let labels = arguments.threads.labels(&workspace)?;
    let reverted = ops::revert(&mut workspace, &labels, arguments.dry_run)?;
    super::apply::report(&mut invocation.out, &workspace, &reverted, arguments.dry_run);
    Ok(())
}
