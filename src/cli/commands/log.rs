use anstyle::Style;
use clap::Args;
use serde_json::{Value, json};

use crate::cli::Invocation;
use crate::cli::output::Output;
use crate::cli::render::table::{self, Cell};
use crate::cli::render::threads::{first_line, local_time, speaker};
use crate::error::Result;
use crate::model::Label;
use crate::review::LogEntry;
use crate::review::views::VERSION;

/// Show the review's history: who did what, and when
#[derive(Args)]
#[command(after_help = "Examples:
  git crit log
  git crit log R3")]
pub(in crate::cli) struct Arguments {
    /// Labels or id prefixes; with none, the whole branch
    #[arg(value_name = "THREAD")]
    threads: Vec<String>,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let review = invocation.open()?;
    let labels: Vec<Label> =
        arguments.threads.iter().map(|name| review.label_of(name)).collect::<Result<_>>()?;
    let entries = review.log(&labels)?;
    let out = &mut invocation.out;
    if out.is_json {
        out.json(&json!({ "version": VERSION, "branch": review.branch().name, "events": entries.iter().map(view).collect::<Vec<_>>() }));
    } else if entries.is_empty() {
        out.note("Nothing has happened on this branch yet.");
    } else {
        out.page(&review)?;
        let rows: Vec<Vec<Cell>> = entries.iter().map(|entry| row(out, entry)).collect();
        table::print(out, &rows);
    }
    Ok(())
}

fn view(entry: &LogEntry) -> Value {
    json!({
        "at": entry.at.to_string(),
        "author": entry.author,
        "action": entry.deed,
        "thread": entry.thread,
        "round": entry.round,
        "comment": entry.comment,
        "text": entry.text,
        "head": entry.head,
        "replaced": super::apply::replaced_views(&entry.replaced),
    })
}

fn row(out: &Output, entry: &LogEntry) -> Vec<Cell> {
    let subject = entry
        .thread
        .map(|label| entry.comment.map_or(label.to_string(), |number| format!("{label}.{number}")));
    let kept = entry.replaced.iter().filter_map(|file| {
        Some(format!("{} was blob {}", out.path(&file.path), file.blob?.short()))
    });
    let text: Vec<String> = entry.text.as_deref().map(first_line).into_iter().chain(kept).collect();
    vec![
        (out.palette.faint, local_time(entry.at)),
        (out.palette.strong, speaker(&entry.author)),
        (Style::new(), json!(entry.deed).as_str().unwrap_or_default().replace('_', " ")),
        (
            out.palette.label,
            subject.or(entry.round.map(|number| format!("round {number}"))).unwrap_or_default(),
        ),
        (Style::new(), text.join("; ")),
    ]
}
