use clap::Args;

use crate::cli::Invocation;
use crate::error::Result;

/// Show threads in an editor, as a language server
#[derive(Args)]
#[command(after_help = "Example, as the command that an editor starts:
  git crit lsp")]
pub(in crate::cli) struct Arguments {
    /// Some editors add this by themselves; it is the only transport
    #[arg(long, hide = true)]
    stdio: bool,
}

pub(super) fn run(_: Arguments, invocation: &mut Invocation) -> Result<()> {
    // The protocol asks for status 1 when the editor leaves without `shutdown`.
    if !crate::lsp::serve(invocation.context.clone())? {
        invocation.out.answer_no();
    }
    Ok(())
}
