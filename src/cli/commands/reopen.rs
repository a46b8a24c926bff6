use clap::Args;

use crate::cli::filter::ThreadNames;
use crate::cli::invocation::Invocation;
use crate::cli::message::MessageArgs;
use crate::cli::render::threads;
use crate::error::Result;
use crate::ops;

/// Open threads again, optionally with a reply
#[derive(Args)]
#[command(after_help = "Example:
  git crit reopen R1 -m \"It still panics on an empty book.\"")]
pub struct ReopenArgs {
    #[command(flatten)]
    threads: ThreadNames,
    #[command(flatten)]
    reply: MessageArgs,
}

pub fn run(arguments: ReopenArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let labels = arguments.threads.labels(&workspace)?;
    let reopened = ops::reopen(&mut workspace, &labels, arguments.reply.given()?.as_deref())?;
    threads::changed(&mut invocation.out, &workspace, &reopened);
    Ok(())
}
