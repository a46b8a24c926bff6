use clap::Args;

use crate::cli::Invocation;
use crate::cli::render::threads;
use crate::error::Result;
use crate::review::CommentRef;

/// Bring back deleted threads or replies
#[derive(Args)]
#[command(after_help = "Examples:
  git crit list --deleted
  git crit restore R3 R1.2")]
pub(in crate::cli) struct Arguments {
    /// Labels, replies such as R1.2, or id prefixes
    #[arg(value_name = "THREAD", required = true)]
    targets: Vec<String>,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let mut review = invocation.open()?;
    let targets: Vec<CommentRef> =
        arguments.targets.iter().map(|name| review.comment_named(name)).collect::<Result<_>>()?;
    let restored = review.restore(&targets)?;
    threads::changed(&mut invocation.out, &review, &restored);
    Ok(())
}
