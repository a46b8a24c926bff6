use clap::Args;
use serde_json::json;

use crate::cli::filter::ThreadNames;
use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::cli::render::diff::Printer;
use crate::cli::render::threads;
use crate::document::{self, DiffView};
use crate::error::Result;
use crate::model::Replaced;
use crate::ops::{self, Rewritten};
use crate::workspace::Workspace;

/// Apply a thread's suggestion, and mark it handled
#[derive(Args)]
#[command(after_help = "Examples:
  git crit apply R3 --dry-run
  git crit apply R3 R4")]
pub struct ApplyArgs {
    #[command(flatten)]
    threads: ThreadNames,
    /// Print the patch, and change nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
}

pub fn run(arguments: ApplyArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let labels = arguments.threads.labels(&workspace)?;
    let applied = ops::apply(&mut workspace, &labels, arguments.dry_run)?;
    report(&mut invocation.out, &workspace, &applied, arguments.dry_run);
    Ok(())
}

pub fn report(out: &mut Output, workspace: &Workspace, rewritten: &Rewritten, dry_run: bool) {
    if out.is_json {
        let files: Vec<DiffView> = rewritten.files.iter().map(document::diff_view).collect();
        let more = json!({ "dry_run": dry_run, "files": files, "replaced": document::replaced_views(&rewritten.replaced) });
        threads::json(out, workspace, &rewritten.threads, more);
    } else if dry_run {
        let mut printer = Printer::new(Default::default());
        for file in &rewritten.files {
            printer.file(out, file, &[]);
        }
    } else {
        threads::changed(out, workspace, &rewritten.threads);
        for Replaced { path, blob } in &rewritten.replaced {
            let (path, Some(blob)) = (out.path(path), blob) else { continue };
            let command = format!("git cat-file blob {blob} > {}", shell_words::quote(&path));
            out.hint(format!("get the earlier {path} back with `{command}`"));
        }
    }
}
