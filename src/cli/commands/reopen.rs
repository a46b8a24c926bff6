use clap::Args;

use crate::cli::Invocation;
use crate::cli::filter::labels;
use crate::cli::message::MessageArgs;
use crate::cli::render::threads;
use crate::error::Result;

/// Open threads again, optionally with a reply
#[derive(Args)]
#[command(after_help = "Example:
  git crit reopen R1 -m \"It still panics on an empty book.\"")]
pub(in crate::cli) struct Arguments {
    /// Labels or id prefixes
    #[arg(value_name = "THREAD", required = true)]
    threads: Vec<String>,
    #[command(flatten)]
    reply: MessageArgs,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let mut review = invocation.open()?;
    let labels = labels(&review, &arguments.threads)?;
    let reopened = review.reopen(&labels, arguments.reply.given()?.as_deref())?;
    threads::changed(&mut invocation.out, &review, &reopened);
    Ok(())
}
