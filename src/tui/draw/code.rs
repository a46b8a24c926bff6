//! One row of code: its gutter, its tint, syntax colours, changed words and matches.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::{cells, indented};
use crate::model::Side;
use crate::text::diff::Hunk;
use crate::text::patch::FileDiff;
use crate::text::words::changed_words;
use crate::tui::document::{Piece, Row, Section, text_of};
use crate::tui::glyphs::glyphs;
use crate::tui::search::Query;
use crate::tui::syntax::{Highlights, Token};
use crate::tui::theme::Theme;

/// None if the line did not change. Otherwise the line of the other side that it faces, if any.
pub(in crate::tui) fn partner(hunks: &[Hunk], is_old: bool, line: usize) -> Option<Option<usize>> {
    let sides = |hunk: &Hunk| match is_old {
        true => (hunk.old.clone(), hunk.new.clone()),
        false => (hunk.new.clone(), hunk.old.clone()),
    };
    let (own, mut other) =
        sides(hunks.get(hunks.partition_point(|hunk| sides(hunk).0.end <= line))?);
    Some(other.nth(line.checked_sub(own.start)?))
}

pub(super) struct Brush<'b> {
    pub theme: &'b Theme,
    pub query: &'b Query,
    pub highlights: &'b mut Highlights,
    /// The selected lines, if the row's file has any.
    pub selected: Option<(Side, Range<usize>)>,
    /// The side that has the cursor, if this row has it.
    pub cursor: Option<Side>,
}

impl Brush<'_> {
    pub fn row(&mut self, buffer: &mut Buffer, area: Rect, section: &Section, row: &Row) {
        if section.is_split {
            let half = area.width / 2;
            self.half(buffer, Rect { width: half, ..area }, section, row, &[Side::Old]);
            self.half(buffer, indented(area, half.into()), section, row, &[Side::New]);
        } else {
            self.half(buffer, area, section, row, &[Side::Old, Side::New]);
        }
    }

    /// One column, which has the line numbers of these sides.
    fn half(
        &mut self,
        buffer: &mut Buffer,
        area: Rect,
        section: &Section,
        row: &Row,
        sides: &[Side],
    ) {
        let theme = self.theme;
        let mut pieces = sides.iter().filter_map(|&side| Some((side, row.piece(side)?)));
        let holds = |(side, lines): &(Side, Range<usize>)| {
            sides.contains(side)
                && row.piece(*side).is_some_and(|piece| lines.contains(&piece.line))
        };
        let shown = pieces.next_back();
        let (sign, tint, ink) = match shown.filter(|_| row.is_changed()) {
            Some((Side::Old, _)) => ("-", theme.removed, theme.alarm),
            Some((Side::New, _)) => ("+", theme.added, theme.good),
            None => (" ", Style::new(), theme.faint),
        };
        let is_selected = self.selected.as_ref().is_some_and(holds);
        buffer.set_style(area, if is_selected && theme.has_color { theme.selected } else { tint });

        let number = |&side: &Side| {
            let first = row.piece(side).filter(|piece| piece.bytes.start == 0);
            let number = first.map(|piece| (piece.line + 1).to_string()).unwrap_or_default();
            format!("{number:>0$}", section.digits)
        };
        let numbers = sides.iter().map(number).collect::<Vec<_>>().join(" ");
        let has_cursor = self.cursor.is_some_and(|side| sides.contains(&side));
        let is_commented = section.commented.iter().any(holds);
        let is_first = shown.is_none_or(|(_, piece)| piece.bytes.start == 0);
        let number_style = match (has_cursor, is_selected) {
            (true, _) => theme.cursor.bold(),
            (_, true) => theme.selected,
            _ => theme.faint,
        };
        let parts = [
            (if section.is_split && sides == [Side::New] { "│" } else { " " }, theme.faint),
            (&numbers, number_style),
            (if is_commented { "┃" } else { " " }, theme.waiting),
            if is_first { (sign, ink) } else { ("↪", theme.faint) },
        ];
        let mut x = area.x;
        for (text, style) in parts {
            x = buffer.set_stringn(x, area.y, text, usize::from(area.right() - x), style).0;
        }
        if has_cursor {
            buffer.set_string(area.x, area.y, "▌", theme.accent);
        }
        if let (Some((side, piece)), Some(diff)) = (shown, &section.diff) {
            self.text(buffer, indented(area, section.gutter()), diff, side, piece);
        }
    }

    fn text(
        &mut self,
        buffer: &mut Buffer,
        area: Rect,
        diff: &FileDiff,
        side: Side,
        piece: &Piece,
    ) {
        let (theme, is_old) = (self.theme, side == Side::Old);
        let (text, other) =
            (text_of(diff, side), text_of(diff, if is_old { Side::New } else { Side::Old }));
        let (line, change) = (text.content(piece.line), partner(&diff.hunks, is_old, piece.line));
        let facing = change.flatten();
        let words =
            facing.map(|facing| words_of(line, other.content(facing), is_old)).unwrap_or_default();
        // A match may reach in from the rows above and below.
        let reach = self.query.0.len();
        let near = piece.bytes.start.saturating_sub(reach)..line.len().min(piece.bytes.end + reach);
        let found = self.query.find_in(&line[near.clone()]);
        let file = if is_old { &diff.old } else { &diff.new }.as_ref().filter(|_| theme.has_color);
        let mut runs =
            file.map_or(&[][..], |file| self.highlights.of(file, piece.line)).iter().peekable();

        let mut x = area.x;
        for glyph in glyphs(&line[piece.bytes.clone()]) {
            let at = piece.bytes.start + glyph.at;
            while runs.next_if(|(end, _)| *end <= at).is_some() {}
            let is_changed = words.iter().any(|word| word.contains(&at));
            // A comment's grey would not be readable on a changed word's tint.
            let token = runs
                .peek()
                .map(|(_, token)| *token)
                .filter(|&token| !is_changed || token != Token::Comment);
            let mut style = token.map_or(Style::new(), |token| theme.token(token));
            if glyph.is_spelled {
                style = theme.alarm.reversed();
            }
            if is_changed {
                style = style.patch(if is_old { theme.removed_word } else { theme.added_word });
            }
            if found.iter().any(|found| found.contains(&(at - near.start))) {
                style = style.patch(theme.found);
            }
            if x.saturating_add(cells(glyph.width)) > area.right() {
                return;
            }
            buffer.set_stringn(x, area.y, &glyph.text, glyph.width, style);
            x += cells(glyph.width);
        }
        if change.is_some() && piece.bytes.end == line.len() {
            let remark =
                unseen_difference(text.line(piece.line), facing.map(|facing| other.line(facing)));
            buffer.set_stringn(
                x.min(area.right() - 1),
                area.y,
                remark,
                usize::from(area.right() - x),
                theme.faint,
            );
        }
    }
}

fn words_of(line: &[u8], facing: &[u8], is_old: bool) -> Vec<Range<usize>> {
    // Checking megabytes of minified code for each of its rows would show.
    const LONGEST: usize = 4096;
    let text = |bytes| {
        Some(bytes)
            .filter(|bytes: &&[u8]| bytes.len() < LONGEST)
            .and_then(|bytes| str::from_utf8(bytes).ok())
    };
    match text(line).zip(text(facing)) {
        Some((old, new)) if is_old => changed_words(old, new).old,
        Some((new, old)) => changed_words(old, new).new,
        None => Vec::new(),
    }
}

/// Why two lines that look the same may not be.
fn unseen_difference(line: &[u8], facing: Option<&[u8]>) -> &'static str {
    let only_here = |has: fn(&[u8]) -> bool| has(line) && facing.is_some_and(|facing| !has(facing));
    if !line.ends_with(b"\n") {
        "  (no newline at end)"
    } else if only_here(|line| line.ends_with(b"\r\n")) {
        "  (CRLF)"
    } else if only_here(|line| line.starts_with("\u{feff}".as_bytes())) {
        "  (byte-order mark)"
    } else {
        ""
    }
}
