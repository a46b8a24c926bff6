use std::path::PathBuf;

use clap::Args;

use crate::cli::invocation::Invocation;
use crate::document;
use crate::error::{Code, Result};
use crate::ops::{self, PathsAndLines};

/// Take hunks out of the working tree, and tell the agent
#[derive(Args)]
#[command(after_help = "Examples:
  git crit reject src/ledger.rs:40-52 -m \"No retries here.\"
  git crit reject src/ledger.rs:40 --dry-run
  git crit reject --undo R4")]
pub struct RejectArgs {
    /// The hunks at these lines
    #[arg(value_name = "PATH:LINES", required_unless_present = "undo")]
    places: Vec<PathBuf>,
    /// Why, for the agent
    #[arg(short, long, value_name = "REASON", allow_hyphen_values = true)]
    message: Option<String>,
    /// Put back what these threads rejected, and delete them
    #[arg(long, value_name = "THREAD", num_args = 1.., conflicts_with_all = ["places", "message"])]
    undo: Vec<String>,
    /// Print the patch, and change nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
}

pub fn run(arguments: RejectArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let (out, dry_run) = (&mut invocation.out, arguments.dry_run);
    let rewritten = if arguments.undo.is_empty() {
        let PathsAndLines { paths, lines } = PathsAndLines::typed(&workspace, &arguments.places)?;
        if let Some(path) = paths.first().map(|path| out.path(path)) {
            let hint = format!("name the hunk's lines, as in {path}:12-14");
            return Err(Code::Usage.error(format!("{path} has no lines after it"), hint));
        }
        let hunks = ops::hunks_at(&workspace, &lines)?;
        ops::reject(&mut workspace, &hunks, arguments.message.as_deref(), dry_run)?
    } else {
        let labels = ops::labels_of(&workspace, &arguments.undo)?;
        ops::undo_reject(&mut workspace, &labels, dry_run)?
    };
    if out.is_json || dry_run {
        super::apply::report(out, &workspace, &rewritten, dry_run);
        return Ok(());
    }
    let labels = Vec::from_iter(rewritten.threads.iter().map(|it| it.thread.label.to_string()));
    if !arguments.undo.is_empty() {
        out.line(format!(
            "What {} rejected is back, and the rejection is deleted.",
            labels.join(", ")
        ));
        return Ok(());
    }
    out.line(document::rejected_text(&rewritten, |path| out.path(path)));
    if ops::is_still_committed(&workspace, &rewritten)? {
        out.note("The last commit still has it, which holds a push until you commit again.");
    }
    out.hint(format!("undo this with `git crit reject --undo {}`", labels.join(" ")));
    Ok(())
}
