use std::path::PathBuf;

use clap::{Args, ValueHint};
use serde_json::json;

use crate::cli::filter::one_of;
use crate::cli::input::read_input;
use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::cli::render::threads;
use crate::error::Result;
use crate::exchange::{self, ImportFormat, ImportOptions, Imported};
use crate::limits::BATCH_BYTES;
use crate::text::plural::{count, some_labels, some_of};

/// More new threads than this would only scroll the summary out of sight.
const MOST_LISTED: usize = 30;

/// Add a linter's findings or GitHub's review comments as threads
#[derive(Args)]
#[command(after_help = "Examples:
  ruff check --output-format sarif | git crit import --changed-only -
  gh api --paginate repos/OWNER/REPO/pulls/12/comments | git crit import -
  git crit import --root /ci/checkout results.sarif")]
pub struct ImportArgs {
    /// The report, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// The report's format, if it should not be told from the content
    #[arg(long, value_parser = one_of::<ImportFormat>(&["sarif", "rdjson", "rdjsonl", "github"]))]
    format: Option<ImportFormat>,
    /// Only what is on lines of the change under review
    #[arg(long)]
    changed_only: bool,
    /// Where the repository was when the tool ran, if that was elsewhere
    #[arg(long, value_name = "FOLDER")]
    root: Option<String>,
}

pub fn run(arguments: ImportArgs, invocation: &mut Invocation) -> Result<()> {
    let ImportArgs { file, format, changed_only, root } = arguments;
    let report = read_input(&file, BATCH_BYTES, BATCH_BYTES)?;
    let mut workspace = invocation.open()?;
    let imported =
        exchange::import(&mut workspace, &report, &ImportOptions { format, changed_only, root })?;
    let out = &mut invocation.out;
    if out.is_json {
        let counts = json!({
            "imported": imported.threads.len(),
            "replies": imported.replies,
            "already_imported": imported.known,
            "dismissed": imported.remarks.dismissed,
            "outside_change": imported.unchanged,
            "kept_on_file": imported.on_file.len(),
            "kept_on_review": imported.on_review.len(),
            "tool_failures": imported.remarks.failures,
            "tool_warnings": imported.remarks.warnings,
        });
        threads::json(out, &workspace, &imported.threads, counts);
    } else {
        let listed = &imported.threads[..imported.threads.len().min(MOST_LISTED)];
        threads::list(out, &workspace, listed, false);
        summarise(out, &imported);
    }
    for (said, what) in [
        (imported.remarks.failures, "the tool failed, so findings may be missing"),
        (imported.remarks.warnings, "findings may be missing"),
    ] {
        if !said.is_empty() {
            out.warn(format!("{what}: {}", some_of(said.into_iter())));
        }
    }
    if imported.unchanged_without_file > 0 {
        let items = count(imported.unchanged_without_file, "skipped item");
        let advice = "if the tool ran in another folder, give it with --root";
        out.warn(format!("{items} named no file that is here; {advice}"));
    }
    Ok(())
}

fn summarise(out: &mut Output, imported: &Imported) {
    let replies = match imported.replies {
        0 => String::new(),
        1 => " and 1 reply".to_owned(),
        several => format!(" and {several} replies"),
    };
    let skipped = [
        (imported.known, "imported before"),
        (imported.unchanged, "not on changed lines"),
        (imported.remarks.dismissed, "suppressed, passing or empty"),
    ];
    let skipped = skipped.iter().filter(|(number, _)| *number > 0);
    let skipped: String = skipped.map(|(number, why)| format!("; {number} {why}")).collect();
    out.note(format!("Imported {}{replies}{skipped}.", count(imported.threads.len(), "thread")));
    for (labels, place) in [
        (&imported.on_file, "on the whole file, because the lines were not found"),
        (&imported.on_review, "on the whole review, because the file was not found"),
    ] {
        if !labels.is_empty() {
            out.note(format!("{} kept {place}: {}", labels.len(), some_labels(labels)));
        }
    }
    out.note_left_out(&imported.left_out);
    if !imported.on_review.is_empty() {
        out.hint("if the tool ran in another folder, delete those and import again with --root");
    } else if imported.threads.len() > MOST_LISTED {
        out.hint("`git crit list` shows them all");
    }
}
