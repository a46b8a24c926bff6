//! One row of code: its gutter, its tint, syntax colours, changed words and matches.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::geometry::{cells, indented};
use crate::document::{self, Emphasis, Invisible};
use crate::model::Side;
use crate::text::patch::FileDiff;
use crate::tui::glyphs::glyphs;
use crate::tui::pane::section::{Piece, ScreenRow, Section};
use crate::tui::search::Query;
use crate::tui::syntax::{Highlights, SyntaxToken};
use crate::tui::theme::Theme;

pub struct CodePainter<'b> {
    pub buffer: &'b mut Buffer,
    pub section: &'b Section,
    pub row: &'b ScreenRow,
    pub theme: &'b Theme,
    pub query: &'b Query,
    pub highlights: &'b mut Highlights,
    /// The selected lines, if the row's file has any.
    pub selected: Option<(Side, Range<usize>)>,
    /// The side that has the cursor, if this row has it.
    pub cursor: Option<Side>,
}

impl CodePainter<'_> {
    pub fn paint(&mut self, area: Rect) {
        if self.section.is_split {
            let half = area.width / 2;
            self.column(Rect { width: half, ..area }, &[Side::Old]);
            self.column(indented(area, half.into()), &[Side::New]);
        } else {
            self.column(area, &[Side::Old, Side::New]);
        }
    }

    /// It has the line numbers of these sides.
    fn column(&mut self, area: Rect, sides: &[Side]) {
        let (buffer, section, row, theme) = (&mut *self.buffer, self.section, self.row, self.theme);
        let mut pieces = sides.iter().filter_map(|&side| Some((side, row.piece(side)?)));
        let covers = |(side, lines): &(Side, Range<usize>)| {
            sides.contains(side) && row.piece(*side).is_some_and(|it| lines.contains(&it.line))
        };
        let drawn = pieces.next_back();
        let (sign, mut tint, ink) = match drawn {
            Some((Side::Old, _)) if row.is_changed() => ("-", theme.removed, theme.alarm),
            Some((Side::New, _)) if row.is_changed() => ("+", theme.added, theme.good),
            _ => (" ", Style::new(), theme.faint),
        };
        let is_read = section.hunks.is_read(section.diff.as_deref(), row.line());
        let moved = drawn
            .zip(row.line())
            .and_then(|((side, _), line)| document::moved_line(&section.hunks.moves, line, side));
        if is_read {
            tint = Style::new();
        } else if let Some(moved) = moved {
            tint = if moved.side == Side::Old { theme.moved_away } else { theme.moved_here };
        }
        let is_selected = self.selected.as_ref().is_some_and(covers);
        buffer.set_style(area, if is_selected && theme.has_color { theme.selected } else { tint });

        let number = |&side: &Side| {
            let first = row.piece(side).filter(|piece| piece.bytes.start == 0);
            let number = first.map(|piece| (piece.line + 1).to_string()).unwrap_or_default();
            format!("{number:>0$}", section.digits)
        };
        let numbers = sides.iter().map(number).collect::<Vec<_>>().join(" ");
        let has_cursor = self.cursor.is_some_and(|side| sides.contains(&side));
        let is_commented = section.commented.iter().any(covers);
        let is_first = drawn.is_none_or(|(_, piece)| piece.bytes.start == 0);
        let number_style = if is_selected { theme.selected } else { theme.faint };
        let parts = [
            (if section.is_split && sides == [Side::New] { "│" } else { " " }, theme.faint),
            (&numbers, if has_cursor { theme.cursor.bold() } else { number_style }),
            if is_read && !is_commented && drawn.is_some() {
                ("✓", theme.good)
            } else {
                (if is_commented { "┃" } else { " " }, theme.waiting)
            },
            if is_first { (sign, ink) } else { ("↪", theme.faint) },
        ];
        let mut x = area.x;
        for (text, style) in parts {
            x = buffer.set_stringn(x, area.y, text, usize::from(area.right() - x), style).0;
        }
        if has_cursor {
            buffer.set_string(area.x, area.y, "▌", theme.accent);
        }
        if let (Some((side, piece)), Some(diff)) = (drawn, &section.diff) {
            self.text(
                indented(area, section.gutter() + piece.indent),
                diff,
                (side, piece),
                is_read || moved.is_some(),
            );
        }
    }

    /// No words are picked out in a line that `is_plain`.
    fn text(&mut self, area: Rect, diff: &FileDiff, (side, piece): (Side, &Piece), is_plain: bool) {
        let (theme, is_old) = (self.theme, side == Side::Old);
        let line = diff.text(side).content(piece.line);
        let texts = [diff.old_text(), diff.new_text()];
        let emphasis =
            if is_plain { None } else { document::emphasis(&diff.hunks, texts, side, piece.line) };
        let Emphasis { words, invisible } = emphasis.unwrap_or_default();
        let found = self.query.find_near(line, &piece.bytes);
        let file = if theme.has_color { diff.side(side) } else { None };
        let edition = self.section.editions[usize::from(!is_old)];
        let runs = file.map_or(&[][..], |file| self.highlights.of(file, edition, piece.line));
        let mut runs = runs.iter().peekable();

        let mut x = area.x;
        for glyph in glyphs(&line[piece.bytes.clone()]) {
            let at = piece.bytes.start + glyph.at;
            while runs.next_if(|(end, _)| *end <= at).is_some() {}
            let word = words.iter().find(|word| word.contains(&at));
            let is_changed = word.is_some();
            // A tab and the spaces that replace it would look the same.
            let text = match (line[at], word) {
                (b'\t', Some(_)) => &format!("{:<1$}", "→", glyph.width),
                (b' ', Some(word)) if line[word.clone()].trim_ascii().is_empty() => "·",
                _ => &*glyph.text,
            };
            // A comment's grey would not be readable on a changed word's tint.
            let mut style = match runs.peek() {
                Some((_, SyntaxToken::Comment)) if is_changed => Style::new(),
                run => run.map_or(Style::new(), |(_, token)| theme.token(*token)),
            };
            if glyph.is_spelled {
                style = theme.alarm.reversed();
            }
            if is_changed {
                style = style.patch(if is_old { theme.removed_word } else { theme.added_word });
            }
            if found.iter().any(|found| found.contains(&at)) {
                style = style.patch(theme.found);
            }
            if x.saturating_add(cells(glyph.width)) > area.right() {
                return;
            }
            self.buffer.set_stringn(x, area.y, text, glyph.width, style);
            x += cells(glyph.width);
        }
        if let Some(invisible) = invisible
            && piece.bytes.end == line.len()
        {
            let remark = match invisible {
                Invisible::NoNewline => "  (no newline at end)",
                Invisible::Crlf => "  (CRLF)",
                Invisible::ByteOrderMark => "  (byte-order mark)",
            };
            let room = usize::from(area.right() - x);
            self.buffer.set_stringn(x.min(area.right() - 1), area.y, remark, room, theme.faint);
        }
    }
}
