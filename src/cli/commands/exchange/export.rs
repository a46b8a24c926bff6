use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::json;

use crate::cli::Invocation;
use crate::cli::filter::FilterArgs;
use crate::cli::render::some_labels;
use crate::error::Result;
use crate::review::views::VERSION;

/// Print the review as Markdown, as SARIF, or for GitHub
#[derive(Args)]
#[command(after_help = "Examples:
  git crit export > review.md
  git crit export --format sarif > review.sarif
  git crit export --format github | gh api repos/OWNER/REPO/pulls/12/reviews --input -")]
pub(in crate::cli) struct Arguments {
    /// Only threads on these files and folders
    paths: Vec<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Markdown)]
    format: Format,
    /// Resolved threads too, as the Markdown record has anyway
    #[arg(short, long)]
    all: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Markdown,
    Sarif,
    Github,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let review = invocation.open()?;
    let all = arguments.all || arguments.format == Format::Markdown;
    let threads =
        review.list(&arguments.filter.filter(review.paths(&arguments.paths)?, all))?.threads;
    let out = &mut invocation.out;
    match arguments.format {
        Format::Markdown if out.is_json => {
            out.json(&json!({ "version": VERSION, "markdown": review.export_markdown(threads)? }));
        }
        Format::Markdown => out.bytes(review.export_markdown(threads)?.as_bytes()),
        Format::Sarif => out.json(&review.export_sarif(threads)),
        Format::Github => {
            let export = review.export_github(&threads)?;
            out.json(&export.review);
            if export.review.is_too_long() {
                out.warn("GitHub will refuse a body this long; export fewer threads, with paths or filters");
            }
            for (labels, what) in [
                (
                    &export.in_body,
                    "In the review's body, because the committed diff does not show their lines",
                ),
                (&export.already_there, "Left out, because they came from GitHub"),
            ] {
                if !labels.is_empty() {
                    out.note(format!("{what}: {}", some_labels(labels)));
                }
            }
        }
    }
    Ok(())
}
