//! What the snapshots say that an agent's summary might not.

use serde::Serialize;

use super::rejection::regression_cause;
use crate::analysis::Upstream;
use crate::model::{LeftOut, Outcome, RepoPath, Status};
use crate::ops::ThreadReport;
use crate::text::plural::some_of;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Warning<'r> {
    /// `gc` has dropped the snapshots that would tell.
    ChangeUnknown,
    /// A change was asked for and reported, with the files that did change.
    RegionUnchanged(&'r [RepoPath]),
    /// It was sent back, and reported again with nothing new.
    AttemptUnchanged,
    WhitespaceOnly,
    /// What it names, or its own file, cannot be compared.
    OutcomeUnknown,
    NoAfterSnapshot,
    /// It follows a round's source, whose revision comes with the next request.
    AwaitsRevision,
    Regressed,
    /// Since it was given this status.
    ChangedAgain(Status),
    UpstreamConflict,
}

pub fn warnings(report: &ThreadReport) -> Vec<Warning<'_>> {
    let (thread, change) = (&report.located.thread, &report.change);
    let mut warnings = Vec::new();
    match thread.outcome() {
        _ if change.is_unknown && thread.stored_work().is_empty() => {
            warnings.push(Warning::ChangeUnknown)
        }
        Some(Outcome::WhitespaceOnly) => warnings.push(Warning::WhitespaceOnly),
        Some(Outcome::Unchanged) if thread.sent_back().is_some() => {
            warnings.push(Warning::AttemptUnchanged)
        }
        Some(Outcome::Unchanged) => {
            warnings.push(Warning::RegionUnchanged(&report.changed_elsewhere))
        }
        Some(Outcome::Unknown) if !change.is_live && change.upstream != Upstream::Conflict => {
            warnings.push(Warning::OutcomeUnknown)
        }
        _ => {}
    }
    if thread.status() != Status::Open && change.is_live {
        let is_on_source = thread.followed_round().is_some();
        warnings.push(if is_on_source {
            Warning::AwaitsRevision
        } else {
            Warning::NoAfterSnapshot
        });
    }
    if report.located.regressed {
        warnings.push(Warning::Regressed);
    } else if report.changed_again {
        let since = if thread.handling().is_some() { Status::Handled } else { Status::Resolved };
        warnings.push(Warning::ChangedAgain(since));
    }
    if change.upstream == Upstream::Conflict {
        warnings.push(Warning::UpstreamConflict);
    }
    warnings
}

/// Each of a report's warnings in words, a sentence a line.
pub fn warning_texts(report: &ThreadReport, spell: impl Fn(&RepoPath) -> String) -> Vec<String> {
    let label = report.located.thread.label;
    let text = |warning: Warning<'_>| match warning {
        Warning::ChangeUnknown => {
            format!("The snapshots of {label} have been dropped, so its change is not known.")
        }
        Warning::AttemptUnchanged => format!(
            "{label} was handled again, but nothing has changed for it since it was sent back."
        ),
        Warning::WhitespaceOnly => {
            format!("{label} was handled, but only whitespace changed in its region.")
        }
        Warning::OutcomeUnknown => {
            format!("The snapshots leave out what {label} is about, so its change is not known.")
        }
        Warning::RegionUnchanged(_) if report.located.thread.is_on_message() => {
            format!("{label} was handled, but the message of its commit did not change.")
        }
        Warning::RegionUnchanged(_)
            if report.located.thread.after().is_some_and(|after| after.changed)
                && report.located.thread.opening().anchor.is_some() =>
        {
            format!(
                "{label} was handled, but its lines did not change: only what is beside them did."
            )
        }
        Warning::RegionUnchanged([]) => format!(
            "{label} was handled, but its region did not change.\nNothing else changed either."
        ),
        Warning::RegionUnchanged(elsewhere) => format!(
            "{label} was handled, but its region did not change.\nWhat did change: {} (see `git crit diff {label} --all`).",
            some_of(elsewhere.iter().map(&spell))
        ),
        Warning::NoAfterSnapshot => {
            format!("{label} has no after snapshot, so its change runs until now.")
        }
        Warning::AwaitsRevision => {
            format!("The change for {label} will show once the revision is requested for review.")
        }
        Warning::Regressed if report.located.thread.opening().rejected.is_some() => {
            format!("{label} has regressed: {}.", regression_cause(&report.located.thread))
        }
        Warning::Regressed => {
            format!("{label} has regressed: its fix was undone, and the rejected text is back.")
        }
        Warning::ChangedAgain(since) => {
            format!("{label}'s region changed again after it was {}.", since.name())
        }
        Warning::UpstreamConflict => format!(
            "Upstream's edits conflict with what {label} was written on, so they are not left out."
        ),
    };
    warnings(report).into_iter().map(text).collect()
}

/// `big.log (too large)`. What snapshots do not hold is always named, so that it never passes for unchanged.
pub fn left_out_label(item: &LeftOut, spell: impl Fn(&RepoPath) -> String) -> String {
    format!("{} ({})", spell(&item.path), item.reason.explain())
}

/// None if nothing is left out.
pub fn left_out_text(items: &[LeftOut], spell: impl Fn(&RepoPath) -> String) -> Option<String> {
    let labels = some_of(items.iter().map(|item| left_out_label(item, &spell)));
    (!items.is_empty()).then(|| format!("Left out of snapshots: {labels}"))
}
