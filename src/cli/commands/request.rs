use std::path::PathBuf;

use clap::{Args, ValueHint};
use serde_json::json;

use crate::cli::input::read_batch;
use crate::cli::invocation::Invocation;
use crate::cli::render::threads::{self, round_line};
use crate::cli::source::SourceArgs;
use crate::document;
use crate::error::Result;
use crate::model::Intent;
use crate::ops::{self, NewRequest, Requested};
use crate::text::plural::count;
use crate::workspace::read_rounds;

/// Ask the person for a review: open a round, or refresh it
#[derive(Args)]
#[command(after_help = "Examples:
  git crit request -m \"Add the ledger\"
  git crit request --doc ~/plans/ledger.md
  git crit request --staged
  git crit request --range main..topic
  echo '{\"path\":\"a.rs\",\"start_line\":3,\"body\":\"Unsure here.\"}' | git crit request --notes -")]
pub struct RequestArgs {
    /// What the work is, in one line
    #[arg(short = 'm', long, alias = "message", value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    /// Add notes for the reviewer, as JSON lines like those of `comment --batch`
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    notes: Option<PathBuf>,
    /// A plan or other document, anywhere on disk; its threads hold no push
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "source")]
    doc: Option<PathBuf>,
    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(arguments: RequestArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let notes = arguments.notes.map(|file| read_batch(&workspace, &file, Intent::Note));
    let notes = notes.transpose()?.unwrap_or_default();
    let source = match &arguments.doc {
        Some(file) => ops::document_in_file(&workspace, file)?,
        None => arguments.source.source()?,
    };
    let new = NewRequest { title: arguments.title, source, notes };
    let Requested { round, notes, files } = ops::request(&mut workspace, &new)?;
    let out = &mut invocation.out;
    if out.is_json {
        let cursor = ops::current_cursor(&workspace).to_string();
        let more = json!({ "round": document::round_view(&workspace, &round), "files": files, "cursor": cursor });
        threads::json(out, &workspace, &notes, more);
        return Ok(());
    }
    out.line(format!("{} ({})", round_line(&round), count(files, "file")));
    threads::list(out, &workspace, &notes, false);
    if files == 0 {
        out.warn(format!("nothing differs in {}", round.source));
    }
    let is_only_round = read_rounds(&workspace)?.open().count() == 1;
    let which = if is_only_round { String::new() } else { format!(" --round {}", round.number) };
    out.hint(format!("wait for the verdict with `git crit wait{which}`"));
    Ok(())
}
