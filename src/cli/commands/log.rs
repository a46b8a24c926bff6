use anstyle::Style;
use clap::Args;
use rayon::prelude::*;
use serde_json::json;

use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::cli::render::table::{self, Cell};
use crate::cli::render::threads::{first_line, local_time};
use crate::document;
use crate::error::Result;
use crate::ops::{self, LogLine};

/// Show the review's history: who did what, and when
#[derive(Args)]
#[command(after_help = "Examples:
  git crit log
  git crit log R3")]
pub struct LogArgs {
    /// Labels or id prefixes; with none, the whole branch
    #[arg(value_name = "THREAD")]
    threads: Vec<String>,
}

pub fn run(arguments: LogArgs, invocation: &mut Invocation) -> Result<()> {
    let workspace = invocation.open()?;
    let entries = ops::log(&workspace, &ops::labels_of(&workspace, &arguments.threads)?)?;
    let out = &mut invocation.out;
    if out.is_json {
        let events: Vec<_> = entries.iter().map(document::log_view).collect();
        out.answer(&workspace, json!({ "events": events }));
    } else if entries.is_empty() {
        out.note("Nothing has happened on this branch yet.");
    } else {
        out.page(&workspace, "log")?;
        let rows: Vec<Vec<Cell>> = entries.par_iter().map(|entry| row(out, entry)).collect();
        table::print(out, &rows);
    }
    Ok(())
}

fn row(out: &Output, entry: &LogLine) -> Vec<Cell> {
    let subject = match (entry.thread, entry.comment) {
        (Some(label), Some(number)) => format!("{label}.{number}"),
        (Some(label), None) => label.to_string(),
        (None, _) => match (entry.round, entry.request) {
            (Some(round), Some(request @ 2..)) => format!("round {round}, request {request}"),
            (round, _) => round.map(|number| format!("round {number}")).unwrap_or_default(),
        },
    };
    let kept = entry.replaced.iter().filter_map(|file| {
        Some(format!("{} was blob {}", out.path(&file.path), file.blob?.short()))
    });
    let text: Vec<String> = entry.text.as_deref().map(first_line).into_iter().chain(kept).collect();
    vec![
        (out.palette.faint, local_time(entry.at)),
        (out.palette.strong, document::speaker(&entry.author)),
        (Style::new(), json!(entry.action).as_str().unwrap_or_default().replace('_', " ")),
        (out.palette.label, subject),
        (Style::new(), text.join("; ")),
    ]
}
