use clap::Args;

use crate::cli::invocation::Invocation;
use crate::error::Result;

/// Show threads in an editor, as a language server
#[derive(Args)]
#[command(after_help = "Example, as the command that an editor starts:
  git crit lsp")]
pub struct LspArgs {
    /// Some editors add this by themselves; it is the only transport
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(_: LspArgs, invocation: &mut Invocation) -> Result<()> {
    // The protocol asks for status 1 when the editor leaves without `shutdown`.
    if !crate::lsp::serve(invocation.context.clone())? {
        invocation.out.answer_no();
    }
    Ok(())
}
