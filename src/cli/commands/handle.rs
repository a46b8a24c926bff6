use std::ffi::OsString;

use clap::{Args, ValueHint};
use serde_json::{Value, json};

use crate::analysis;
use crate::cli::filter::ThreadNames;
use crate::cli::invocation::Invocation;
use crate::cli::message::MessageArgs;
use crate::cli::output::Output;
use crate::cli::render::threads;
use crate::document;
use crate::error::{Error, Result};
use crate::model::{FileWork, Thread};
use crate::ops::{self, Handling, StatusUpdates};
use crate::text::plural::count;
use crate::workspace::Workspace;

/// `git crit diff-since-review --unclaimed` shows any more than this.
const MOST_LISTED: usize = 50;

/// Report the work on a thread, and take its after snapshot
#[derive(Args)]
#[command(after_help = "Examples:
  git crit handle R1 -m \"Returns LedgerError::Missing now.\"
  git crit handle R1 --also src/errors.rs --also src/cli.rs:40-52 -m \"Added the error, and its message.\"
  git crit handle R2 --declined -m \"The caller checks this already.\"")]
pub struct HandleArgs {
    #[command(flatten)]
    threads: ThreadNames,
    #[command(flatten)]
    summary: MessageArgs,
    /// Another file, folder or PATH:LINES that you edited for it; repeat it for more
    #[arg(long, value_name = "PATH[:LINES]", value_hint = ValueHint::AnyPath, conflicts_with = "declined")]
    also: Vec<OsString>,
    /// No change was meant; the summary says why
    #[arg(long)]
    declined: bool,
}

pub fn run(arguments: HandleArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let labels = arguments.threads.labels(&workspace)?;
    let form = |workspace: &Workspace| super::reply::form(workspace, "What you did about", &labels);
    let also = arguments.also.iter().map(|typed| ops::typed_statement(&workspace, typed));
    let (also, declined) = (also.collect::<Result<Vec<_>>>()?, arguments.declined);
    let updates = arguments.summary.with_text(&mut workspace, form, |workspace, summary| {
        ops::handle(workspace, &labels, &Handling { summary, declined, also: &also })
    })?;
    let out = &mut invocation.out;
    let threads: Vec<&Thread> = updates.threads.iter().map(|located| &located.thread).collect();
    let unexplained = analysis::unexplained(&workspace, &threads).unwrap_or_else(|cause| {
        out.warn(format!("the hunks that belong to no thread cannot be listed: {cause}"));
        Vec::new()
    });
    let in_json = document::unexplained_places(&unexplained, document::path_text);
    report(out, &workspace, &updates, json!({ "unexplained": in_json }));
    for thread in &threads {
        if let Some(work) = document::work_text(thread.stored_work(), |path| out.path(path)) {
            if thread.stored_work().iter().any(FileWork::goes_beyond_region) {
                out.note(format!("The work of {}: {work}", thread.label));
            }
        } else if !also.is_empty() && !thread.can_have_work() {
            out.note(format!(
                "{} is not a person's request for a change, so it claims no hunks.",
                thread.label
            ));
        }
    }
    let places = document::unexplained_places(&unexplained, |path| out.path(path));
    if !places.is_empty() {
        out.note(format!("No thread accounts for {}:", count(places.len(), "new hunk")));
        for place in places.iter().take(MOST_LISTED) {
            out.note(format!("  {place}"));
        }
        out.hint("handle the thread that each belongs to with --also PATH[:LINES], or undo it");
    }
    if threads.iter().any(|thread| thread.lacks_requested_change()) {
        out.hint("make the change and handle it again, name where you made it with --also PATH[:LINES], or say why not with --declined");
    }
    Ok(())
}

/// Prints the threads, and what their snapshots say. `more` has further fields for JSON.
pub fn report(out: &mut Output, workspace: &Workspace, updates: &StatusUpdates, mut more: Value) {
    let StatusUpdates { threads: located, without_snapshot, .. } = updates;
    // The write has happened, so a failure to describe it must not read as a failure to make it.
    let report = if out.is_json { ops::reports } else { ops::brief_reports };
    let reports = report(workspace, located.clone());
    if let Ok(reports) = &reports
        && out.is_json
    {
        let reason = |(label, why): &(_, Error)| json!({ "label": label, "reason": why.message });
        let reasons: Vec<_> = without_snapshot.iter().map(reason).collect();
        more["without_snapshot"] = reasons.into();
        threads::reports_json(out, workspace, reports, more);
    } else {
        threads::changed(out, workspace, located);
    }
    for (label, why) in without_snapshot {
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
