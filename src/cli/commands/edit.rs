use clap::Args;

use crate::cli::Invocation;
use crate::cli::message::MessageArgs;
use crate::cli::render::threads;
use crate::error::Result;
use crate::review::Review;

/// Change the text of a comment or a reply
#[derive(Args)]
#[command(after_help = "Examples:
  git crit edit R1 -m \"Return LedgerError::Missing here.\"
  git crit edit R1.2")]
pub(in crate::cli) struct Arguments {
    /// R1 for the opening comment, R1.2 for the first reply, or a prefix of a comment's id
    comment: String,
    #[command(flatten)]
    message: MessageArgs,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let mut review = invocation.open()?;
    let target = review.comment_named(&arguments.comment)?;
    let form = |review: &Review| {
        Ok((review.editable_text(target)?, format!("Editing {}", arguments.comment)))
    };
    let edited =
        arguments.message.with_text(&mut review, form, |review, body| review.edit(target, body))?;
    threads::changed(&mut invocation.out, &review, &edited);
    Ok(())
}
