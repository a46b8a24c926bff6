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
    let title = format!("# Review of {}", code(workspace.branch().title()));
    let mut parts = vec![title, tally(&threads)];
    for report in ops::reports(workspace, threads)? {
        let thread = &report.located.thread;
        parts.push(format!("## {}: {}", thread.label, Place::of(&report.located).markdown()));
        let kind = match thread.opening().intent {
            Intent::Change => "Change request",
            Intent::Question => "Question",
            Intent::Note => "Note",
        };
        parts.push(format!("{kind}, {}.", ThreadState::of(&report.located).name()));
        if let Some(anchor) = &thread.opening().anchor {
            parts.push(fenced("", &lossy(&anchor.text.0)));
        }
        parts.push(document::conversation_markdown(thread));
        parts.extend(change(&report));
    }
    Ok(parts.join("\n\n") + "\n")
}

fn tally(threads: &[LocatedThread]) -> String {
    let mut counts = Vec::new();
    for status in [Status::Open, Status::Handled, Status::Resolved] {
        let count = threads.iter().filter(|located| located.thread.status() == status).count();
        if count > 0 {
            counts.push(format!("{count} {}", status.name()));
        }
    }
    if counts.is_empty() {
        return "No threads.".to_owned();
    }
    format!("Threads: {}.", counts.join(", "))
}

fn change(report: &ThreadReport) -> Vec<String> {
    let change = &report.change;
    let mut parts = document::warning_texts(report, |path| code(&path.to_text()));
    if change.is_changed() {
        let title = if change.is_live { "The change so far:" } else { "The change:" };
        let diff = fenced("diff", &patch::patch_text(change.patches()));
        parts.insert(0, format!("{title}\n\n{diff}"));
    } else if parts.is_empty() && !change.is_live {
        parts.push("Nothing changed here.".to_owned());
    }
    parts
}
