//! A thread in words, for programs that show text.

use super::markdown;
use crate::model::{Author, Intent, Side, Status, Thread, Time};
use crate::review::Shown;
use crate::text::safe;

/// A comment, or the summary that came with `handle`.
pub(super) struct Remark<'t> {
    pub author: &'t Author,
    pub at: Time,
    pub body: &'t str,
    /// "handled" or "declined", for a summary.
    pub verdict: Option<&'static str>,
}

/// The opening comment, and then the rest in the order in which it was written.
pub(super) fn remarks(thread: &Thread) -> Vec<Remark<'_>> {
    let comments = thread.comments().map(|comment| Remark {
        author: comment.author,
        at: comment.at,
        body: comment.body,
        verdict: None,
    });
    let summary = thread.handling().map(|(event, report)| Remark {
        author: &event.author,
        at: event.at,
        body: report.summary.as_deref().unwrap_or_default(),
        verdict: Some(if report.declined { "declined" } else { "handled" }),
    });
    let mut remarks: Vec<Remark<'_>> = comments.chain(summary).collect();
    remarks[1..].sort_by_key(|remark| remark.at);
    remarks
}

impl Remark<'_> {
    /// Who spoke, and then their words as a quotation.
    pub fn to_markdown(&self) -> String {
        format!(
            "**{}**{}{}, {}\n\n{}",
            markdown::literal(&self.author.name),
            if self.author.is_agent() { " (agent)" } else { "" },
            self.verdict.map(|verdict| format!(" {verdict} it")).unwrap_or_default(),
            self.at,
            markdown::quoted(self.body)
        )
    }
}

/// The remarks and the suggestion, as paragraphs of Markdown.
pub(super) fn paragraphs(thread: &Thread) -> Vec<String> {
    let mut paragraphs: Vec<String> = remarks(thread).iter().map(Remark::to_markdown).collect();
    paragraphs.extend(thread.opening().suggestion.as_deref().map(|text| match text {
        "" => "Suggestion: remove these lines.".to_owned(),
        _ => format!("Suggestion:\n\n{}", markdown::fenced("", &safe::lines(text))),
    }));
    paragraphs
}

pub(super) fn opening_words(thread: &Thread) -> &str {
    thread.comments().next().map_or("", |comment| comment.body)
}

/// What sets a thread apart from an open request for a change on today's lines.
pub(super) fn traits(shown: &Shown) -> Vec<&'static str> {
    let (thread, opening) = (&shown.thread, shown.thread.opening());
    let status = match thread.status() {
        _ if shown.regressed => Some("regressed"),
        Status::Open => None,
        Status::Handled if thread.is_declined() => Some("declined"),
        status => Some(status.name()),
    };
    let place = match (&opening.path, &opening.anchor) {
        _ if shown.location.outdated => Some("outdated"),
        (None, _) => Some("whole review"),
        (_, None) => Some("whole file"),
        _ => (opening.side == Side::Old).then_some("old side"),
    };
    let intent = (opening.intent != Intent::Change).then(|| opening.intent.name());
    [status, intent, place].into_iter().flatten().collect()
}

/// The thread on one line, without its label: "(handled, outdated) Return an error. [+2]".
pub fn headline(shown: &Shown) -> String {
    let traits = traits(shown);
    let mut line =
        if traits.is_empty() { String::new() } else { format!("({}) ", traits.join(", ")) };
    let words: Vec<&str> = opening_words(&shown.thread).split_whitespace().collect();
    line.push_str(&safe::line(&words.join(" ")));
    let replies = shown.thread.comments().count() - 1;
    line.extend((replies > 0).then(|| format!(" [+{replies}]")));
    line
}

/// "3" or "3-5", for lines that count from 0.
pub(super) fn line_span(lines: &std::ops::Range<usize>) -> String {
    match lines.len() {
        0 | 1 => lines.start.saturating_add(1).to_string(),
        _ => format!("{}-{}", lines.start + 1, lines.end),
    }
}
