use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::json;

use crate::cli::filter::FilterArgs;
use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::error::Result;
use crate::model::Label;
use crate::text::plural::{count, some_labels};
use crate::workspace::typed_paths;
use crate::{exchange, ops};

/// Print the review as Markdown, as SARIF, or for GitHub
#[derive(Args)]
#[command(after_help = "Examples:
  git crit export > review.md
  git crit export --format sarif > review.sarif
  git crit export --format github | gh api repos/OWNER/REPO/pulls/12/reviews --input -")]
pub struct ExportArgs {
    /// Only threads on these files and folders
    paths: Vec<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t = ExportFormat::Markdown)]
    format: ExportFormat,
    /// Resolved threads too, as the Markdown record has anyway
    #[arg(short, long)]
    all: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ExportFormat {
    Markdown,
    Sarif,
    Github,
}

pub fn run(arguments: ExportArgs, invocation: &mut Invocation) -> Result<()> {
    let workspace = invocation.open()?;
    let all = arguments.all || arguments.format == ExportFormat::Markdown;
    let filter = arguments.filter.filter(typed_paths(&workspace, &arguments.paths)?, all);
    let threads = ops::list(&workspace, &filter)?.threads;
    let out = &mut invocation.out;
    match arguments.format {
        ExportFormat::Markdown if out.is_json => {
            out.versioned(json!({ "markdown": exchange::export_markdown(&workspace, threads)? }));
        }
        ExportFormat::Markdown => {
            out.bytes(exchange::export_markdown(&workspace, threads)?.as_bytes())
        }
        ExportFormat::Sarif => {
            let (log, withheld) = exchange::export_sarif(&workspace, threads)?;
            out.json(&log);
            note_withheld(out, withheld);
        }
        ExportFormat::Github => {
            let export = exchange::export_github(&workspace, threads)?;
            out.json(&export.review);
            if export.review.is_too_long() {
                out.warn("GitHub will refuse a body this long; export fewer threads, with paths or filters");
            }
            let in_body =
                "In the review's body, because the committed diff does not show their lines";
            let left_out = "Left out, because they came from GitHub";
            for (labels, what) in [(&export.in_body, in_body), (&export.already_there, left_out)] {
                if !labels.is_empty() {
                    out.note(format!("{what}: {}", some_labels(labels)));
                }
            }
            note_withheld(out, export.withheld);
        }
    }
    Ok(())
}

fn note_withheld(out: &mut Output, mut labels: Vec<Label>) {
    if labels.is_empty() {
        return;
    }
    let quotations = count(labels.len(), "quotation");
    labels.sort();
    labels.dedup();
    let why = "of text that is not pushed, or is in an ignored or filtered file";
    out.note(format!("Withheld {quotations} {why}: {}", some_labels(&labels)));
}
