//! The diff pane, with the comment box in its place among the rows.

use std::ops::Range;

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use super::code::CodePainter;
use super::files::{self, line_counts};
use super::geometry::{both_ends, cells, indented, row_of};
use super::panels;
use crate::analysis::{ChangeKind, ReviewState};
use crate::document;
use crate::text::plural::count;
use crate::tui::app::{App, Focus};
use crate::tui::glyphs::{self, fit_path};
use crate::tui::keys::Direction;
use crate::tui::pane::DiffPane;
use crate::tui::pane::section::{ScreenRow, Section};
use crate::tui::search::Query;
use crate::tui::theme::Theme;

pub fn pane(frame: &mut Frame<'_>, app: &mut App) {
    let App { pane, composer, highlights, query, .. } = app;
    let (area, theme) = (app.areas.diff, pane.theme);
    let lines = pane.selected_lines();
    let side = lines.as_ref().map(|(side, _)| *side);
    let columns = pane.section(pane.cursor.file).box_columns(pane.width, side);
    let (mut box_after, mut box_height) = (None, 0);
    if let Some(composer) = composer.as_ref().filter(|composer| !composer.is_verdict()) {
        let place = pane.end_of_selection();
        box_height = panels::composer_height(composer, columns.len()).min(pane.height * 2 / 3);
        pane.keep_in_view(place, pane.height - box_height);
        box_after = Some(place);
    }

    let has_cursor = !matches!(app.focus, Focus::Files);
    let cursor_side = side.unwrap_or(pane.side);
    let is_selecting = pane.selected_from.is_some();
    let mut y = 0;
    for place in pane.walk(pane.top, Direction::Forward) {
        let (section, line) = (pane.section(place.file), row_of(area, y));
        let (buffer, is_here) = (frame.buffer_mut(), place.file == pane.cursor.file);
        let is_cursor = has_cursor && place == pane.cursor;
        // The first row always says which file this is.
        let is_title = y == 0 && place != pane.cursor;
        let row = if is_title { &ScreenRow::Header } else { &section.rows[place.row] };
        let inset = indented(line, section.indent(pane.width));
        match row {
            ScreenRow::Header => header(buffer, line, pane, place.file),
            ScreenRow::Gap(lines) => gap(&section, lines, &theme).render(inset, buffer),
            ScreenRow::Remark(text) => text.as_ref().render(inset, buffer),
            ScreenRow::Thread { column, text, .. } => {
                let line = indented(line, *column);
                text.as_ref().render(line, buffer);
                show_matches(buffer, line, text, query, &theme);
            }
            ScreenRow::Code { .. } => {
                let selected = if is_here && is_selecting { lines.clone() } else { None };
                let cursor = is_cursor.then_some(cursor_side);
                let section = &*section;
                CodePainter {
                    buffer,
                    section,
                    row,
                    theme: &theme,
                    query,
                    highlights,
                    selected,
                    cursor,
                }
                .paint(line);
            }
        }
        if is_cursor && !matches!(row, ScreenRow::Code { .. }) {
            buffer.set_string(line.x, line.y, "▌", theme.accent);
        }
        y += 1;
        if box_after == Some(place)
            && let Some(composer) = composer
        {
            let start = indented(row_of(area, y), columns.start);
            let room = Rect { width: cells(columns.len()), height: cells(box_height), ..start };
            panels::composer(frame, room.intersection(area), composer, pane);
            y += box_height;
        }
        if y >= pane.height {
            break;
        }
    }
}

fn show_matches(buffer: &mut Buffer, area: Rect, line: &Line<'_>, query: &Query, theme: &Theme) {
    let text = line.to_string();
    let columns = |bytes: Range<usize>| text.get(bytes).map_or(0, glyphs::width);
    for found in query.find_near(text.as_bytes(), &(0..text.len())) {
        let start = indented(area, columns(0..found.start));
        let width = cells(columns(found)).min(start.width);
        buffer.set_style(Rect { width, ..start }, theme.found);
    }
}

fn header(buffer: &mut Buffer, area: Rect, pane: &DiffPane, position: usize) {
    let (file, theme) = (&pane.document.files[position], &pane.theme);
    let (change, is_folded) = (&file.change, pane.is_folded(position));
    let mut facts = Line::default();
    let mut fact = |text: String, style| facts.push_span(Span::styled(text + " ", style));
    match pane.review_state(position) {
        Some(ReviewState::Reviewed) => fact(" ✓ reviewed".to_owned(), theme.good),
        Some(ReviewState::Partial) => fact(" ◐ partly read".to_owned(), theme.good),
        Some(ReviewState::Stale) => fact(" ● changed since your tick".to_owned(), theme.waiting),
        _ if file.is_generated => fact(" generated".to_owned(), theme.faint),
        _ => {}
    }
    if !is_folded && let Some(diff) = &pane.section(position).diff {
        facts.extend(line_counts(diff.line_counts(), theme));
    }
    let root = usize::from(pane.document.files[0].change.path.is_root());
    if position >= root && pane.document.files.len() > root + 1 {
        let place = format!(" {}/{} ", position + 1 - root, pane.document.files.len() - root);
        facts.push_span(Span::styled(place, theme.faint));
    }
    let detail = match (&change.renamed_from, change.kind()) {
        _ if change.path.is_root() => String::new(),
        (Some(old), _) => format!("renamed from {old}"),
        _ if change.old.is_none() && change.new.is_none() => "not there".to_owned(),
        (_, ChangeKind::Added) => "new".to_owned(),
        (_, ChangeKind::Deleted) => "deleted".to_owned(),
        (_, ChangeKind::Unchanged) => "unchanged".to_owned(),
        _ => String::new(),
    };
    let detail = Span::styled(detail, files::kind(change, theme).style);
    let sign = if is_folded { " ▸ " } else { " ▾ " };
    name_bar(buffer, area, (sign, &pane.document.name_of(&change.path), detail), &facts, theme);
}

/// A file's name between a sign and a detail, with facts at the other end.
pub fn name_bar(
    buffer: &mut Buffer,
    area: Rect,
    (sign, name, detail): (&str, &str, Span<'_>),
    facts: &Line<'_>,
    theme: &Theme,
) {
    let room = usize::from(area.width).saturating_sub(facts.width() + 4);
    let mut left = Line::from(vec![
        Span::styled(sign, theme.faint),
        Span::styled(fit_path(name, room), theme.strong),
        Span::styled(format!(" {detail}"), detail.style),
    ]);
    if !theme.has_color {
        let space = if detail.content.is_empty() { "" } else { " " };
        left.push_span(format!("{space}{}", "━".repeat(room)));
    }
    buffer.set_style(area, theme.bar);
    both_ends(buffer, area, &left, facts);
}

pub fn gap(section: &Section, lines: &Range<usize>, theme: &Theme) -> Line<'static> {
    let mut line =
        Line::from(Span::styled(format!("⋯ {}  ", count(lines.len(), "line")), theme.accent));
    if let Some(diff) = &section.diff
        && let Some(heading) = document::gap_heading(diff, lines)
    {
        line.push_span(Span::styled(
            format!("in {}", glyphs::plain(heading)),
            theme.faint.italic(),
        ));
    }
    line
}
