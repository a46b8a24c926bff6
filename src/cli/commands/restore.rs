use clap::Args;

use crate::cli::invocation::Invocation;
use crate::cli::render::threads;
use crate::error::Result;
use crate::ops;

/// Bring back deleted threads or replies
#[derive(Args)]
#[command(after_help = "Examples:
  git crit list --deleted
  git crit restore R3 R1.2")]
pub struct RestoreArgs {
    /// Labels, replies such as R1.2, or id prefixes
    #[arg(value_name = "THREAD", required = true)]
    targets: Vec<String>,
}

pub fn run(arguments: RestoreArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let targets = ops::comments_named(&workspace, &arguments.targets)?;
    let restored = ops::restore(&mut workspace, &targets)?;
    threads::changed(&mut invocation.out, &workspace, &restored);
    Ok(())
}
