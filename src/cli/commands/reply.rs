use clap::Args;

use crate::cli::filter::ThreadNames;
use crate::cli::invocation::Invocation;
use crate::cli::message::MessageArgs;
use crate::cli::palette::Palette;
use crate::cli::render::threads;
use crate::error::Result;
use crate::model::{Label, Thread};
use crate::ops;
use crate::workspace::Workspace;

/// Add to a thread; a person's reply reopens it
#[derive(Args)]
#[command(after_help = "Example:
  git crit reply R1 -m \"The other caller needs it too.\"")]
pub struct ReplyArgs {
    #[command(flatten)]
    threads: ThreadNames,
    #[command(flatten)]
    message: MessageArgs,
}

pub fn run(arguments: ReplyArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let labels = arguments.threads.labels(&workspace)?;
    let replied = arguments.message.with_text(
        &mut workspace,
        |workspace| form(workspace, "A reply to", &labels),
        |workspace, body| ops::reply(workspace, &labels, body),
    )?;
    threads::changed(&mut invocation.out, &workspace, &replied);
    Ok(())
}

/// An empty text, with the conversations below it.
pub fn form(workspace: &Workspace, title: &str, labels: &[Label]) -> Result<(String, String)> {
    let quote = |thread: &Thread| {
        let said = threads::conversation(&Palette::default(), thread).join("\n");
        format!("{title} {}\n\n{said}\n\n", thread.label)
    };
    Ok((String::new(), ops::threads_labelled(workspace, labels)?.iter().map(quote).collect()))
}
