use clap::Args;

use crate::cli::Invocation;
use crate::cli::render::threads;
use crate::error::Result;
use crate::review::Filter;

/// Show threads: the conversation, and the text before and after
#[derive(Args)]
#[command(after_help = "Examples:
  git crit show R1
  git crit show R1 R2 --json")]
pub(in crate::cli) struct Arguments {
    /// Labels or id prefixes; with none, every unresolved thread
    #[arg(value_name = "THREAD")]
    threads: Vec<String>,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let review = invocation.open()?;
    let shown = match arguments.threads.is_empty() {
        true => review.list(&Filter::default())?.threads,
        false => review.show_threads(review.threads_named(&arguments.threads)?)?,
    };
    let reports = review.report(shown)?;
    let out = &mut invocation.out;
    if out.is_json {
        threads::json(out, &review, &reports, |report| review.report_view(report), ());
    } else if reports.is_empty() {
        out.note("No unresolved threads.");
    } else {
        out.page(&review)?;
        for (position, report) in reports.iter().enumerate() {
            out.bytes(if position == 0 { b"" } else { b"\n" });
            threads::full(out, report);
        }
    }
    Ok(())
}
