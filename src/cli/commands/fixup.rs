use anstyle::Style;
use clap::Args;
use serde_json::json;

use crate::cli::invocation::Invocation;
use crate::cli::render::table;
use crate::document;
use crate::error::Result;
use crate::model::Oid;
use crate::ops::{self, Fixup, FixupOptions};
use crate::text::plural::some_labels;
use crate::text::safe;

/// Commit resolved threads' work as fixups of the commits that it mends
#[derive(Args)]
#[command(after_help = "Examples:
  git crit fixup --dry-run
  git crit fixup
  git crit fixup R3 --plain -m \"Return an error for a missing account\"

Other changes, staged or not, stay as they are. It ends with the rebase to run.")]
pub struct FixupArgs {
    /// Labels or ids; with none, every resolved thread whose work is not committed
    #[arg(value_name = "THREAD")]
    threads: Vec<String>,
    /// Say what would be committed, and change nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// Make plain commits, which need no rebase
    #[arg(long)]
    plain: bool,
    /// The message of each plain commit
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
}

pub fn run(arguments: FixupArgs, invocation: &mut Invocation) -> Result<()> {
    let workspace = invocation.open()?;
    let labels = ops::labels_of(&workspace, &arguments.threads)?;
    let options = FixupOptions { is_plain: arguments.plain, message: arguments.message };
    let act = if arguments.dry_run { ops::plan_fixups } else { ops::fixup };
    let (out, plan) = (&mut invocation.out, act(&workspace, &labels, &options)?);
    let rebase = plan.rebase.as_ref().map(document::rebase_command);
    if out.is_json {
        let fields = json!({
            "commits": Vec::from_iter(plan.fixups.iter().map(document::fixup_view)),
            "nothing_to_commit": plan.nothing_to_commit,
            "left_out": document::left_out_views(&plan.left_out),
            "rebase": rebase,
            "dry_run": arguments.dry_run,
        });
        out.answer(&workspace, fields);
        return Ok(());
    }
    for label in &plan.nothing_to_commit {
        out.note(format!("{label} has no uncommitted work."));
    }
    if labels.is_empty() && plan.fixups.is_empty() {
        out.note("No resolved thread has uncommitted work.");
    }
    out.note_left_out(&plan.left_out);
    let row = |fixup: &Fixup| {
        vec![
            (out.palette.label, some_labels(&fixup.threads)),
            (out.palette.label, fixup.id().map_or("would commit".to_owned(), Oid::short)),
            (out.palette.faint, out.some_paths(&fixup.files)),
            (Style::new(), safe::line(&fixup.commit.subject()).replace('\t', " ")),
        ]
    };
    let rows = Vec::from_iter(plan.fixups.iter().map(row));
    table::print(out, &rows);
    if let Some(command) = rebase {
        out.line(format!("\nThen fold them in with:\n  {command}"));
    }
    Ok(())
}
