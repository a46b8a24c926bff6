use std::path::PathBuf;

use clap::{Args, ValueHint};
use serde_json::json;

use super::SourceArgs;
use crate::cli::Invocation;
use crate::cli::render::{count, threads};
use crate::error::Result;
use crate::model::Intent;
use crate::review::rounds::{NewRequest, Requested};

/// Ask the person for a review: open a round, or refresh it
#[derive(Args)]
#[command(after_help = "Examples:
  git crit request -m \"Add the ledger\"
  git crit request --staged
  git crit request --range main..topic
  echo '{\"path\":\"a.rs\",\"start_line\":3,\"body\":\"Unsure here.\"}' | git crit request --notes -")]
pub(in crate::cli) struct Arguments {
    /// What the work is, in one line
    #[arg(short = 'm', long, alias = "message", value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    /// Add notes for the reviewer, as JSON lines like those of `comment --batch`
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    notes: Option<PathBuf>,
    #[command(flatten)]
    source: SourceArgs,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let mut review = invocation.open()?;
    let notes = arguments
        .notes
        .map(|file| crate::cli::commands::comment::read_batch(&review, &file, Intent::Note));
    let notes = notes.transpose()?.unwrap_or_default();
    let new = NewRequest { title: arguments.title, source: arguments.source.source()?, notes };
    let Requested { round, notes, files } = review.request(&new)?;
    let out = &mut invocation.out;
    if out.is_json {
        let cursor = review.cursor().to_string();
        let more = json!({ "round": review.round_view(&round), "files": files, "cursor": cursor });
        threads::json(out, &review, &notes, |shown| review.thread_view(shown), more);
        return Ok(());
    }
    out.line(format!("{} ({})", super::round_line(&round), count(files, "file")));
    threads::list(out, &review, &notes, false);
    if files == 0 {
        out.warn(format!("nothing differs in {}", round.source));
    }
    let which = match review.rounds()?.open().count() {
        1 => String::new(),
        _ => format!(" --round {}", round.number),
    };
    out.hint(format!("wait for the verdict with `git crit wait{which}`"));
    Ok(())
}
