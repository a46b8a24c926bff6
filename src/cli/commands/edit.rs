use clap::Args;

use crate::cli::invocation::Invocation;
use crate::cli::message::MessageArgs;
use crate::cli::render::threads;
use crate::error::Result;
use crate::ops;
use crate::workspace::Workspace;

/// Change the text of a comment or a reply
#[derive(Args)]
#[command(after_help = "Examples:
  git crit edit R1 -m \"Return LedgerError::Missing here.\"
  git crit edit R1.2")]
pub struct EditArgs {
    /// R1 for the opening comment, R1.2 for the first reply, or a prefix of a comment's id
    comment: String,
    #[command(flatten)]
    message: MessageArgs,
}

pub fn run(arguments: EditArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let target = ops::comment_named(&workspace, &arguments.comment)?;
    let form = |workspace: &Workspace| {
        Ok((ops::editable_text(workspace, target)?, format!("Editing {}", arguments.comment)))
    };
    let edit = |workspace: &mut Workspace, body: &str| ops::edit(workspace, target, body);
    let edited = arguments.message.with_text(&mut workspace, form, edit)?;
    threads::changed(&mut invocation.out, &workspace, &edited);
    Ok(())
}
