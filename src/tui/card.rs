//! One thread in full: what was said, and beside it what the snapshots show.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::glyphs::{self, count, prose};
use super::theme::Theme;
use super::threads;
use crate::error::Result;
use crate::model::{Label, Status, Time};
use crate::review::screen::Sheet;
use crate::review::{Excerpt, Report, Upstream};
use crate::text::blocks::{CONTEXT, Row};
use crate::text::lossy;
use crate::text::patch::FileDiff;
use crate::text::words::changed_words;

/// A thread on the whole review may have the whole change as its own.
const MOST_ROWS: usize = 2000;

pub(super) struct Card {
    pub label: Label,
    /// Whether it is one step on the way through the handled threads.
    pub is_stepping: bool,
    /// None until it has been worked out.
    pub report: Option<Result<Report>>,
    pub top: usize,
    /// The rows, and the width that they are for.
    rows: Option<(usize, Vec<Line<'static>>)>,
}

impl Card {
    pub fn new(label: Label, is_stepping: bool) -> Self {
        Self { label, is_stepping, report: None, top: 0, rows: None }
    }

    pub fn learn(&mut self, report: Result<Report>) {
        (self.report, self.rows) = (Some(report), None);
    }

    pub fn rows(&mut self, sheet: &Sheet, width: usize, theme: &Theme) -> &[Line<'static>] {
        self.rows.take_if(|(made_for, _)| *made_for != width);
        let now = sheet.review().context().now();
        let lay_out = || match &self.report {
            Some(Ok(report)) => Page { rows: Vec::new(), width, theme }.of(report, now),
            Some(Err(error)) => prose(&error.message, width).into_iter().map(Line::from).collect(),
            None => Vec::new(),
        };
        &self.rows.get_or_insert_with(|| (width, lay_out())).1
    }
}

struct Page<'t> {
    rows: Vec<Line<'static>>,
    width: usize,
    theme: &'t Theme,
}

impl Page<'_> {
    fn of(mut self, report: &Report, now: Time) -> Vec<Line<'static>> {
        let (shown, change, theme) = (&report.shown, &report.change, self.theme);
        self.rows = threads::conversation(shown, self.width, now, theme);
        for finding in findings(report) {
            self.rows.push(Line::default());
            let rows = prose(&format!("! {finding}"), self.width).into_iter();
            self.rows.extend(rows.map(|row| Line::styled(row, theme.alarm)));
        }
        match (&change.before, &change.after) {
            (Some(before), Some(after)) if change.is_changed() => {
                self.excerpt("Before", before, after, true);
                self.excerpt(if change.is_live { "Now" } else { "After" }, after, before, false);
            }
            _ if change.is_changed() => change.files.iter().for_each(|file| self.file(file)),
            _ if shown.thread.opening().anchor.is_some() => {
                self.heading("The commented lines");
                self.rows.extend(threads::original(shown, self.width, theme));
            }
            _ => {}
        }
        if self.rows.len() > MOST_ROWS {
            self.rows.truncate(MOST_ROWS);
            self.heading(&format!("For the rest, run `git crit diff {}`.", shown.thread.label));
        }
        self.rows
    }

    fn heading(&mut self, text: &str) {
        self.rows.extend([Line::default(), Line::styled(text.to_owned(), self.theme.strong)]);
    }

    fn excerpt(&mut self, title: &str, excerpt: &Excerpt, other: &Excerpt, is_old: bool) {
        self.heading(title);
        if excerpt.text.is_empty() {
            self.rows.push(Line::styled("      (no lines)", self.theme.faint));
        }
        let (old, new) = if is_old { (excerpt, other) } else { (other, excerpt) };
        let hunks = crate::text::diff::content_hunks(&old.text, &new.text);
        for line in 0..excerpt.text.len().min(MOST_ROWS) {
            let paired = super::draw::partner(&hunks, is_old, line);
            let words = paired.flatten().map(|partner| {
                let (old_line, new_line) = if is_old { (line, partner) } else { (partner, line) };
                let words = changed_words(
                    &lossy(old.text.content(old_line)),
                    &lossy(new.text.content(new_line)),
                );
                if is_old { words.old } else { words.new }
            });
            let change = paired.map(|_| is_old);
            self.code(
                excerpt.start + line,
                excerpt.text.content(line),
                change,
                &words.unwrap_or_default(),
            );
        }
    }

    fn file(&mut self, file: &FileDiff) {
        self.heading(&format!(
            "{}{}",
            file.path(),
            if file.is_binary() { " (binary)" } else { "" }
        ));
        for (position, block) in file.blocks(CONTEXT).iter().enumerate() {
            self.rows.extend((position > 0).then(|| Line::styled("    ⋯", self.theme.faint)));
            for row in block.rows(&file.hunks) {
                match row {
                    _ if self.rows.len() > MOST_ROWS => return,
                    Row::Same { new, .. } => {
                        self.code(new, file.new_text().content(new), None, &[])
                    }
                    Row::Removed { old } => {
                        self.code(old, file.old_text().content(old), Some(true), &[])
                    }
                    Row::Added { new } => {
                        self.code(new, file.new_text().content(new), Some(false), &[])
                    }
                }
            }
        }
    }

    /// `is_removed` is None for a line that did not change.
    fn code(&mut self, line: usize, text: &[u8], is_removed: Option<bool>, words: &[Range<usize>]) {
        let theme = self.theme;
        let (sign, tint, word) = match is_removed {
            Some(true) => ('-', theme.removed, theme.removed_word),
            Some(false) => ('+', theme.added, theme.added_word),
            None => (' ', Style::new(), Style::new()),
        };
        for bytes in glyphs::wrap(text, self.width.saturating_sub(8)).take(MOST_ROWS) {
            let number = if bytes.start == 0 { (line + 1).to_string() } else { String::new() };
            let mut row = Line::from(Span::styled(format!("{number:>5} {sign} "), theme.faint));
            for glyph in glyphs::glyphs(&text[bytes.clone()]) {
                let is_changed = words.iter().any(|word| word.contains(&(bytes.start + glyph.at)));
                let style = if is_changed { word } else { Style::new() };
                match row.spans.last_mut().filter(|last| last.style == style) {
                    Some(last) => last.content.to_mut().push_str(&glyph.text),
                    None => row.push_span(Span::styled(glyph.text.into_owned(), style)),
                }
            }
            self.rows.push(row.style(tint));
        }
    }
}

/// What the snapshots say that the summary might not.
fn findings(report: &Report) -> Vec<String> {
    let (thread, change, elsewhere) =
        (&report.shown.thread, &report.change, &report.changed_elsewhere);
    let unchanged = match &elsewhere[..] {
        [] => "Its region did not change, and nor did anything else.".to_owned(),
        [only] => format!("Its region did not change. {only} did."),
        [first, rest @ ..] => {
            format!(
                "Its region did not change. {first} and {} did.",
                count(rest.len(), "more file")
            )
        }
    };
    let findings = [
        (change.is_unknown, "Its snapshots have been dropped, so its change is not known."),
        (thread.lacks_requested_change(), &unchanged),
        (thread.status() != Status::Open && change.is_live, "It has no after snapshot."),
        (report.shown.regressed, "Its fix was undone, and the rejected text is back."),
        (report.changed_again && !report.shown.regressed, "Its region has changed again since."),
        (change.upstream == Upstream::Conflict, "Upstream's edits conflict, and are shown too."),
    ];
    findings.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| text.to_owned()).collect()
}
