//! A record to read: every thread with its conversation and what really changed.

use crate::analysis::LocatedThread;
use crate::document::{self, Place, ThreadState};
use crate::error::Result;
use crate::model::{Intent, Status};
use crate::ops::{self, ThreadReport};
use crate::text::lines::lossy;
use crate::text::markdown::{code, fenced};
use crate::text::patch;
use crate::workspace::Workspace;

pub fn export_markdown(workspace: &Workspace, threads: Vec<LocatedThread>) -> Result<String> {
    let mut parts =
        vec![format!("# Review of {}", code(workspace.branch().title())), tally(&threads)];
    for report in ops::reports(workspace, threads)? {
        let thread = &report.located.thread;
        parts.push(format!("## {}: {}", thread.label, Place::of(&report.located).markdown()));
        parts.push(state(&report.located));
        parts.extend(
            thread.opening().anchor.as_ref().map(|anchor| fenced("", &lossy(&anchor.text.0))),
        );
        parts.push(document::conversation_markdown(thread));
        parts.extend(change(&report));
    }
    Ok(parts.join("\n\n") + "\n")
}

fn tally(threads: &[LocatedThread]) -> String {
    let counts =
        [Status::Open, Status::Handled, Status::Resolved].into_iter().filter_map(|status| {
            let count = threads.iter().filter(|located| located.thread.status() == status).count();
            (count > 0).then(|| format!("{count} {}", status.name()))
        });
    if threads.is_empty() {
        "No threads.".to_owned()
    } else {
        format!("Threads: {}.", counts.collect::<Vec<_>>().join(", "))
    }
}

fn state(located: &LocatedThread) -> String {
    let thread = &located.thread;
    let kind = match thread.opening().intent {
        Intent::Change => "Change request",
        Intent::Question => "Question",
        Intent::Note => "Note",
    };
    format!("{kind}, {}.", ThreadState::of(located).name())
}

fn change(report: &ThreadReport) -> Vec<String> {
    let change = &report.change;
    let mut parts = document::warning_texts(report, |path| code(&path.to_text()));
    if change.is_changed() {
        let title = if change.is_live { "The change so far:" } else { "The change:" };
        parts
            .insert(0, format!("{title}\n\n{}", fenced("diff", &patch::patch_text(&change.files))));
    } else if parts.is_empty() && !change.is_live {
        parts.push("Nothing changed here.".to_owned());
    }
    parts
}
