use clap::Args;
use serde_json::json;

use crate::cli::filter::ThreadNames;
use crate::cli::invocation::Invocation;
use crate::cli::message::MessageArgs;
use crate::cli::output::Output;
use crate::cli::render::threads;
use crate::error::{Error, Result};
use crate::ops::{self, StatusUpdates};
use crate::workspace::Workspace;

/// Report the work on a thread, and take its after snapshot
#[derive(Args)]
#[command(after_help = "Examples:
  git crit handle R1 -m \"Returns LedgerError::Missing now.\"
  git crit handle R2 --declined -m \"The caller checks this already.\"")]
pub struct HandleArgs {
    #[command(flatten)]
    threads: ThreadNames,
    #[command(flatten)]
    summary: MessageArgs,
    /// No change was meant; the summary says why
    #[arg(long)]
    declined: bool,
}

pub fn run(arguments: HandleArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let labels = arguments.threads.labels(&workspace)?;
    let form = |workspace: &Workspace| super::reply::form(workspace, "What you did about", &labels);
    let updates = arguments.summary.with_text(&mut workspace, form, |workspace, summary| {
        ops::handle(workspace, &labels, summary, arguments.declined)
    })?;
    let lacks_a_change =
        updates.threads.iter().any(|located| located.thread.lacks_requested_change());
    report(&mut invocation.out, &workspace, updates);
    if lacks_a_change {
        invocation.out.hint("make the change and handle it again, or say why not with --declined");
    }
    Ok(())
}

/// Prints the threads, and what their snapshots say.
pub fn report(out: &mut Output, workspace: &Workspace, updates: StatusUpdates) {
    let StatusUpdates { threads: located, without_snapshot, .. } = updates;
    // The write has happened, so a failure to describe it must not read as a failure to make it.
    let report = if out.is_json { ops::reports } else { ops::brief_reports };
    let reports = report(workspace, located.clone());
    if let Ok(reports) = &reports
        && out.is_json
    {
        let reason = |(label, why): &(_, Error)| json!({ "label": label, "reason": why.message });
        let reasons: Vec<_> = without_snapshot.iter().map(reason).collect();
        threads::reports_json(out, workspace, reports, json!({ "without_snapshot": reasons }));
    } else {
        threads::changed(out, workspace, &located);
    }
    for (label, why) in &without_snapshot {
        out.warn(format!("{label} has no after snapshot: {why}"));
    }
    let reports = reports.unwrap_or_else(|cause| {
        out.warn(format!("the change cannot be shown: {cause}"));
        Vec::new()
    });
    for report in reports.iter().filter(|report| !report.change.is_live) {
        out.note_warnings(report);
    }
}
