//! The tool with which an agent reports on a thread, and what it is told about its work.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::threads::{Done, report_on};
use super::tool::{Cancelled, Operation};
use crate::analysis;
use crate::document::{self, BriefChange, UNTRUSTED};
use crate::error::Result;
use crate::model::Outcome;
use crate::ops::{self, Handling, ThreadReport};
use crate::text::plural::{count, some_of};
use crate::workspace::Workspace;

const UNEXPLAINED_BYTES: usize = 5000;
const PATHS_BYTES: usize = 2000;
const NAME_OR_MAKE_IT: &str = "If you made the change elsewhere, call handle again with those \
files in also. If not, make it and call handle again.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Handle {
    /// Label, as in R3
    thread: String,
    /// What you did, or the answer
    summary: String,
    /// You chose not to change it
    #[serde(default)]
    declined: bool,
    /// Other files you edited for it: PATH or PATH:LINES
    #[serde(default)]
    also: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Handled {
    #[serde(flatten)]
    done: Done,
    /// changed, changed_elsewhere, whitespace_only, unchanged or unknown
    #[schemars(with = "Option<String>")]
    outcome: Option<Outcome>,
    /// What the snapshots show
    change: Option<BriefChange>,
    /// Hunks of no thread: name in also, or undo
    unexplained: Option<Vec<String>>,
    /// Next step
    hint: String,
}

impl Operation for Handle {
    type Answer = Handled;

    fn run(self, mut workspace: Workspace, _: Cancelled) -> Result<Handled> {
        let label = ops::label_of(&workspace, &self.thread)?;
        let also = ops::statements_from_root(&workspace, &self.also)?;
        let handling = Handling { summary: &self.summary, declined: self.declined, also: &also };
        let updates = ops::handle(&mut workspace, &[label], &handling)?;
        let (done, thread) = (Done::of(&updates.threads), &updates.threads[0].thread);
        // The write has happened, so a failure to describe it must not read as a failure to make it.
        let report = report_on(&workspace, updates.threads.clone());
        let places = analysis::unexplained(&workspace, &[thread])
            .map(|files| document::unexplained_places(&files, document::path_text));
        let unexplained = places
            .as_ref()
            .ok()
            .map(|places| document::fill(places.iter().cloned(), usize::MAX, UNEXPLAINED_BYTES));

        let mut advice = Vec::from_iter(match (&report, updates.without_snapshot.first()) {
            (Err(cause), _) | (_, Some((_, cause))) => {
                Some(format!("It is handled, but its change is not known: {cause}."))
            }
            (Ok(report), _) => advice_on(report),
        });
        if !also.is_empty() && !thread.can_have_work() {
            advice.push("It is not a person's request for a change, so it claims no hunks.".into());
        }
        match places {
            Ok(places) if places.is_empty() => {}
            Ok(places) => advice.push(format!(
                "No thread accounts for {}; unexplained has those that fit. Call handle on the thread \
                 that each belongs to with it in also, or undo it.",
                count(places.len(), "new hunk")
            )),
            Err(cause) => advice.push(format!("The unexplained hunks cannot be listed: {cause}.")),
        }
        if advice.is_empty() {
            advice.push(
                "Take the next open thread, or if there is none, call request_review.".into(),
            );
        }
        Ok(Handled {
            done,
            outcome: thread.outcome(),
            change: report.as_ref().ok().and_then(|it| BriefChange::of(&workspace, it).ok()),
            unexplained,
            hint: format!("{} {UNTRUSTED}", advice.join(" ")),
        })
    }
}

/// None if the report needs nothing more.
fn advice_on(report: &ThreadReport) -> Option<String> {
    let thread = &report.located.thread;
    let is_on_disk = thread.followed_round().is_none();
    if thread.is_on_message() && thread.lacks_requested_change() {
        return Some(format!("Its commit's message did not change. {NAME_OR_MAKE_IT}"));
    } else if !is_on_disk && thread.after().is_none() {
        return Some("When no thread is open, call request_review with the revised source. The change is read from that.".into());
    } else if is_on_disk && thread.opening().pinned.is_some() && thread.opening().commit.is_none() {
        return Some("This change is that of the file on disk. Update the round's source too, and call request_review with it.".into());
    }
    Some(match thread.outcome()? {
        Outcome::Changed | Outcome::ChangedElsewhere => return None,
        Outcome::Unknown => {
            "The snapshots cannot tell what changed for it, so the reviewer has only your summary.".into()
        }
        Outcome::WhitespaceOnly => format!(
            "Only whitespace changed in its lines. If that is what was asked, call handle again with \
             its own file in also. {NAME_OR_MAKE_IT}"
        ),
        Outcome::Unchanged if thread.sent_back().is_some() => {
            format!("Nothing has changed for it since it was sent back. {NAME_OR_MAKE_IT}")
        }
        // Only here can the fix be nowhere, so only here is declining worth a mention.
        Outcome::Unchanged if report.changed_elsewhere.is_empty() && report.left_out.is_empty() => {
            "Its lines did not change. Nothing else did either. Make the edit and call handle again, \
             or say why not with declined."
                .into()
        }
        Outcome::Unchanged if report.changed_elsewhere.is_empty() => {
            format!("Its lines did not change. {NAME_OR_MAKE_IT}")
        }
        Outcome::Unchanged => {
            let files = some_of(report.changed_elsewhere.iter().map(document::path_text));
            let files = document::cut(&files, PATHS_BYTES);
            format!("Its lines did not change. What did: {files}. {NAME_OR_MAKE_IT}")
        }
    })
}
