use clap::Args;

use crate::cli::Invocation;
use crate::cli::filter::labels;
use crate::error::Result;

/// Undo one thread's change in the working tree, and reopen it
#[derive(Args)]
#[command(after_help = "Examples:
  git crit revert R3 --dry-run
  git crit revert R3 R4

A hunk that two threads share is reverted only when both are named.")]
pub(in crate::cli) struct Arguments {
    /// Labels or id prefixes
    #[arg(value_name = "THREAD", required = true)]
    threads: Vec<String>,
    /// Print the patch, and change nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let mut review = invocation.open()?;
    let reverted = review.revert(&labels(&review, &arguments.threads)?, arguments.dry_run)?;
    super::apply::report(&mut invocation.out, &review, &reverted, arguments.dry_run);
    Ok(())
}
