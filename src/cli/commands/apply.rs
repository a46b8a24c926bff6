use clap::Args;
use serde_json::{Value, json};

use crate::cli::Invocation;
use crate::cli::filter::labels;
use crate::cli::output::Output;
use crate::cli::render::diff::{DiffView, Printer};
use crate::cli::render::threads;
use crate::error::Result;
use crate::model::Replaced;
use crate::review::views::path_text;
use crate::review::{Review, Rewritten};

/// Apply a thread's suggestion, and mark it handled
#[derive(Args)]
#[command(after_help = "Examples:
  git crit apply R3 --dry-run
  git crit apply R3 R4")]
pub(in crate::cli) struct Arguments {
    /// Labels or id prefixes
    #[arg(value_name = "THREAD", required = true)]
    threads: Vec<String>,
    /// Print the patch, and change nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let mut review = invocation.open()?;
    let applied = review.apply(&labels(&review, &arguments.threads)?, arguments.dry_run)?;
    report(&mut invocation.out, &review, &applied, arguments.dry_run);
    Ok(())
}

pub(super) fn replaced_views(replaced: &[Replaced]) -> Vec<Value> {
    replaced
        .iter()
        .map(|file| json!({ "path": path_text(&file.path), "blob": file.blob }))
        .collect()
}

pub(super) fn report(out: &mut Output, review: &Review, rewritten: &Rewritten, dry_run: bool) {
    if out.is_json {
        let files: Vec<DiffView> =
            rewritten.files.iter().map(|file| DiffView::new(file, None)).collect();
        let more = json!({ "dry_run": dry_run, "files": files, "replaced": replaced_views(&rewritten.replaced) });
        threads::json(out, review, &rewritten.threads, |shown| review.thread_view(shown), more);
    } else if dry_run {
        let mut printer = Printer::new(Default::default());
        rewritten.files.iter().for_each(|file| printer.file(out, file, None));
    } else {
        threads::changed(out, review, &rewritten.threads);
        for Replaced { path, blob } in &rewritten.replaced {
            let path = out.path(path);
            blob.iter().for_each(|blob| {
                out.hint(format!(
                    "get the earlier {path} back with `git cat-file blob {blob} > {}`",
                    shell_words::quote(&path)
                ))
            });
        }
    }
}
