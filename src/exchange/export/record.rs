//! A record to read: every thread with its conversation and what really changed.

use crate::error::Result;
use crate::exchange::conversation::{line_span, paragraphs};
use crate::exchange::markdown::{code, fenced};
use crate::model::{Intent, Side, Status};
use crate::review::{Report, Review, Shown};
use crate::text::patch::{self, Binary};
use crate::text::{lossy, safe};

impl Review {
    pub fn export_markdown(&self, threads: Vec<Shown>) -> Result<String> {
        let mut parts =
            vec![format!("# Review of {}", code(self.branch().title())), tally(&threads)];
        for report in self.report(threads)? {
            let thread = &report.shown.thread;
            parts.push(format!("## {}: {}", thread.label, place(&report.shown)));
            parts.push(state(&report.shown));
            parts.extend(thread.opening().anchor.as_ref().map(|anchor| block("", &anchor.text.0)));
            parts.extend(paragraphs(thread));
            parts.extend(change(&report));
        }
        Ok(parts.join("\n\n") + "\n")
    }
}

/// An outdated thread never gets a line that could be taken for today's.
pub(super) fn place(shown: &Shown) -> String {
    let Some(path) = &shown.location.path else { return "the whole review".to_owned() };
    let lines = shown.location.lines.as_ref().map(|lines| format!(":{}", line_span(lines)));
    let mut place = code(&format!("{}{}", path.to_text(), lines.unwrap_or_default()));
    place.extend((shown.thread.opening().side == Side::Old).then_some(" (old side)"));
    place.extend(shown.location.outdated.then_some(" (outdated)"));
    place
}

/// A file's text, whatever its line endings.
pub(super) fn block(language: &str, bytes: &[u8]) -> String {
    fenced(language, &safe::lines(&lossy(bytes).replace("\r\n", "\n")))
}

fn tally(threads: &[Shown]) -> String {
    let counts =
        [Status::Open, Status::Handled, Status::Resolved].into_iter().filter_map(|status| {
            let count = threads.iter().filter(|shown| shown.thread.status() == status).count();
            (count > 0).then(|| format!("{count} {}", status.name()))
        });
    match threads.is_empty() {
        true => "No threads.".to_owned(),
        false => format!("Threads: {}.", counts.collect::<Vec<_>>().join(", ")),
    }
}

fn state(shown: &Shown) -> String {
    let thread = &shown.thread;
    let kind = match thread.opening().intent {
        Intent::Change => "Change request",
        Intent::Question => "Question",
        Intent::Note => "Note",
    };
    let undone = if shown.regressed { ", but its fix has been undone" } else { "" };
    format!("{kind}, {}{undone}.", thread.status().name())
}

fn change(report: &Report) -> Vec<String> {
    let change = &report.change;
    let mut parts = match (change.is_changed(), change.is_live) {
        _ if change.is_unknown => vec!["The snapshots of this change were dropped.".to_owned()],
        (false, true) => Vec::new(),
        (false, false) => vec!["Nothing changed here.".to_owned()],
        (true, is_live) => vec![
            if is_live { "The change so far:" } else { "The change:" }.to_owned(),
            block("diff", &patch::patch(&change.files, Binary::Named)),
        ],
    };
    if !report.changed_elsewhere.is_empty() {
        let paths: Vec<String> =
            report.changed_elsewhere.iter().map(|path| code(&path.to_text())).collect();
        parts.push(format!("Changed elsewhere: {}.", paths.join(", ")));
    }
    parts.extend(report.changed_again.then(|| "It has changed again since.".to_owned()));
    parts
}
