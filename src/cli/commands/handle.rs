use clap::Args;
use serde_json::json;

use crate::cli::Invocation;
use crate::cli::filter::labels;
use crate::cli::message::MessageArgs;
use crate::cli::output::Output;
use crate::cli::render::threads;
use crate::error::Result;
use crate::review::{Review, Verdicts};

/// Report the work on a thread, and take its after snapshot
#[derive(Args)]
#[command(after_help = "Examples:
  git crit handle R1 -m \"Returns LedgerError::Missing now.\"
  git crit handle R2 --declined -m \"The caller checks this already.\"")]
pub(in crate::cli) struct Arguments {
    /// Labels or id prefixes
    #[arg(value_name = "THREAD", required = true)]
    threads: Vec<String>,
    #[command(flatten)]
    summary: MessageArgs,
    /// No change was meant; the summary says why
    #[arg(long)]
    declined: bool,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let mut review = invocation.open()?;
    let labels = labels(&review, &arguments.threads)?;
    let form = |review: &Review| super::reply::form(review, "What you did about", &labels);
    let verdicts = arguments.summary.with_text(&mut review, form, |review, summary| {
        review.handle(&labels, summary, arguments.declined)
    })?;
    let lacks_a_change = verdicts.threads.iter().any(|shown| shown.thread.lacks_requested_change());
    report(&mut invocation.out, &review, verdicts);
    if lacks_a_change {
        invocation.out.hint("make the change and handle it again, or say why not with --declined");
    }
    Ok(())
}

/// Prints the threads, and what their snapshots say.
pub(super) fn report(out: &mut Output, review: &Review, verdicts: Verdicts) {
    let Verdicts { threads: shown, without_snapshot, .. } = verdicts;
    // The write has happened, so a failure to describe it must not read as a failure to make it.
    let reports =
        if out.is_json { review.report(shown.clone()) } else { review.findings(shown.clone()) };
    match (&reports, out.is_json) {
        (Ok(reports), true) => {
            let reasons: Vec<_> = without_snapshot
                .iter()
                .map(|(label, why)| json!({ "label": label, "reason": why.message }))
                .collect();
            threads::json(
                out,
                review,
                reports,
                |report| review.report_view(report),
                json!({ "without_snapshot": reasons }),
            );
        }
        _ => threads::changed(out, review, &shown),
    }
    for (label, why) in &without_snapshot {
        out.warn(format!("{label} has no after snapshot: {why}"));
    }
    let reports = reports.unwrap_or_else(|cause| {
        out.warn(format!("the change cannot be shown: {cause}"));
        Vec::new()
    });
    for report in reports.iter().filter(|report| !report.change.is_live) {
        threads::findings(out, report).into_iter().for_each(|finding| out.note(finding));
    }
}
