use clap::Args;

use crate::cli::Invocation;
use crate::cli::filter::labels;
use crate::cli::message::MessageArgs;
use crate::cli::render::{Palette, threads};
use crate::error::Result;
use crate::model::{Label, Thread};
use crate::review::Review;

/// Add to a thread; a person's reply reopens it
#[derive(Args)]
#[command(after_help = "Example:
  git crit reply R1 -m \"The other caller needs it too.\"")]
pub(in crate::cli) struct Arguments {
    /// Labels or id prefixes
    #[arg(value_name = "THREAD", required = true)]
    threads: Vec<String>,
    #[command(flatten)]
    message: MessageArgs,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let mut review = invocation.open()?;
    let labels = labels(&review, &arguments.threads)?;
    let replied = arguments.message.with_text(
        &mut review,
        |review| form(review, "A reply to", &labels),
        |review, body| review.reply(&labels, body),
    )?;
    threads::changed(&mut invocation.out, &review, &replied);
    Ok(())
}

/// An empty text, with the conversations below it.
pub(super) fn form(review: &Review, title: &str, labels: &[Label]) -> Result<(String, String)> {
    let quote = |thread: &Thread| {
        format!(
            "{title} {}\n\n{}\n\n",
            thread.label,
            threads::conversation(&Palette::default(), thread).join("\n")
        )
    };
    Ok((String::new(), review.threads_labelled(labels)?.iter().map(quote).collect()))
}
