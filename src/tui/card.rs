//! One thread in full: what was said, and beside it what the snapshots show.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::glyphs::{self, prose};
use super::theme::Theme;
use super::threads;
use crate::analysis::Excerpt;
use crate::document::{self, Document, Emphasis, Row, RowOptions};
use crate::error::Result;
use crate::model::{Label, RepoPath, Side, Time};
use crate::ops::ThreadReport;
use crate::text::diff::{self, Hunk};
use crate::text::patch::FileDiff;

/// A thread on the whole review may have the whole change as its own.
const MOST_ROWS: usize = 2000;

pub struct Card {
    pub label: Label,
    /// Whether it is one step on the way through the handled threads.
    pub is_stepping: bool,
    /// None until it has been worked out.
    report: Option<Result<ThreadReport>>,
    pub top: usize,
    /// The rows, and the width that they are for.
    rows: Option<(usize, Vec<Line<'static>>)>,
}

impl Card {
    pub fn new(label: Label, is_stepping: bool) -> Self {
        Self { label, is_stepping, report: None, top: 0, rows: None }
    }

    pub fn set_report(&mut self, report: Result<ThreadReport>) {
        (self.report, self.rows) = (Some(report), None);
    }

    pub fn rows(&mut self, document: &Document, width: usize, theme: &Theme) -> &[Line<'static>] {
        self.rows.take_if(|(made_for, _)| *made_for != width);
        let now = document.workspace.context().now();
        let lay_out = || match &self.report {
            Some(Ok(report)) => CardPage { rows: Vec::new(), width, theme }.of(report, now),
            Some(Err(error)) => prose(&error.message, width).into_iter().map(Line::from).collect(),
            None => Vec::new(),
        };
        &self.rows.get_or_insert_with(|| (width, lay_out())).1
    }
}

struct CardPage<'t> {
    rows: Vec<Line<'static>>,
    width: usize,
    theme: &'t Theme,
}

impl CardPage<'_> {
    fn of(mut self, report: &ThreadReport, now: Time) -> Vec<Line<'static>> {
        let (located, change, theme) = (&report.located, &report.change, self.theme);
        self.rows = threads::conversation(located, self.width, now, theme);
        for warning in document::warning_texts(report, RepoPath::to_string) {
            self.rows.push(Line::default());
            let rows = prose(&format!("! {}", warning.replace('\n', " ")), self.width).into_iter();
            self.rows.extend(rows.map(|row| Line::styled(row, theme.alarm)));
        }
        match (&change.before, &change.after) {
            (Some(before), Some(after)) if change.is_changed() => {
                let hunks = diff::content_hunks(&before.text, &after.text);
                self.excerpt("Before", [before, after], &hunks, Side::Old);
                let title = if change.is_live { "Now" } else { "After" };
                self.excerpt(title, [before, after], &hunks, Side::New);
            }
            _ if change.is_changed() => {
                for file in change.patches() {
                    self.file(&file);
                }
            }
            _ if located.thread.opening().anchor.is_some() => {
                self.heading("The commented lines");
                self.rows.extend(threads::original(located, self.width, theme));
            }
            _ => {}
        }
        if self.rows.len() > MOST_ROWS {
            self.rows.truncate(MOST_ROWS);
            self.heading(&format!("For the rest, run `git crit diff {}`.", located.thread.label));
        }
        self.rows
    }

    fn heading(&mut self, text: &str) {
        self.rows.extend([Line::default(), Line::styled(text.to_owned(), self.theme.strong)]);
    }

    fn excerpt(&mut self, title: &str, [before, after]: [&Excerpt; 2], hunks: &[Hunk], side: Side) {
        let Excerpt { start, text } = if side == Side::Old { before } else { after };
        self.heading(title);
        if text.is_empty() {
            self.rows.push(Line::styled("      (no lines)", self.theme.faint));
        }
        for line in 0..text.len().min(MOST_ROWS) {
            let emphasis = document::emphasis(hunks, [&before.text, &after.text], side, line);
            self.code(start + line, text.content(line), side, emphasis);
        }
    }

    fn file(&mut self, file: &FileDiff) {
        let note = if file.is_binary() { " (binary)" } else { "" };
        self.heading(&format!("{}{note}", file.path()));
        let texts = [file.old_text(), file.new_text()];
        for row in document::rows(Some(file), &[], &RowOptions::default()) {
            match row {
                _ if self.rows.len() > MOST_ROWS => return,
                Row::Block(block) if block.hunks.start > 0 => {
                    self.rows.push(Line::styled("    ⋯", self.theme.faint))
                }
                Row::Line(line) => {
                    let (side, number) = line.place();
                    let emphasis = document::emphasis(&file.hunks, texts, side, number);
                    self.code(number, file.text(side).content(number), side, emphasis);
                }
                _ => {}
            }
        }
    }

    /// A line that did not change has no emphasis.
    fn code(&mut self, line: usize, text: &[u8], side: Side, emphasis: Option<Emphasis>) {
        let theme = self.theme;
        let (sign, tint, word) = match (&emphasis, side) {
            (Some(_), Side::Old) => ('-', theme.removed, theme.removed_word),
            (Some(_), Side::New) => ('+', theme.added, theme.added_word),
            (None, _) => (' ', Style::new(), Style::new()),
        };
        let words = emphasis.unwrap_or_default().words;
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
