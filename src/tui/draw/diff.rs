//! The diff pane, with the comment box in its place among the rows.

use std::ops::Range;

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use super::code::CodePainter;
use super::geometry::{both_ends, cells, indented, row_of};
use super::{files, panels};
use crate::analysis::{ChangeKind, ReviewState};
use crate::text::blocks;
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
    let (indent, box_width) = (columns.start, columns.len());
    let box_height = composer.as_ref().map_or(0, |composer| {
        panels::composer_height(composer, box_width).min(pane.height * 2 / 3)
    });
    let box_after = composer.is_some().then(|| pane.end_of_selection());
    if let Some(place) = box_after {
        pane.keep_in_view(place, pane.height - box_height);
    }

    let has_cursor = !matches!(app.mode, Focus::Files);
    let cursor_side = side.unwrap_or(pane.side);
    let is_selecting = pane.anchor.is_some();
    let mut y = 0;
    for place in pane.walk(pane.top, Direction::Forward) {
        let (section, line) = (pane.section(place.file), row_of(area, y));
        let (buffer, is_here) = (frame.buffer_mut(), place.file == pane.cursor.file);
        let is_cursor = has_cursor && place == pane.cursor;
        // The first row always says which file this is.
        let row = if y == 0 && place != pane.cursor {
            &ScreenRow::Header
        } else {
            &section.rows[place.row]
        };
        match row {
            ScreenRow::Header => header(buffer, line, pane, place.file),
            ScreenRow::Gap(lines) => gap(&section, lines, &theme)
                .render(indented(line, section.indent(pane.width)), buffer),
            ScreenRow::Remark(text) => {
                text.as_ref().render(indented(line, section.indent(pane.width)), buffer)
            }
            ScreenRow::Thread { column, text, .. } => {
                let line = indented(line, *column);
                text.as_ref().render(line, buffer);
                show_matches(buffer, line, text, query, &theme);
            }
            ScreenRow::Code { .. } => {
                let selected = lines.clone().filter(|_| is_here && is_selecting);
                let cursor = is_cursor.then_some(cursor_side);
                CodePainter { theme: &theme, query, highlights, selected, cursor }
                    .row(buffer, line, &section, row);
            }
        }
        if is_cursor && !matches!(row, ScreenRow::Code { .. }) {
            buffer.set_string(line.x, line.y, "▌", theme.accent);
        }
        y += 1;
        if let Some(composer) = composer.as_ref().filter(|_| box_after == Some(place)) {
            let start = indented(row_of(area, y), indent);
            let room = Rect { width: cells(box_width), height: cells(box_height), ..start };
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
    for found in query.find_in(text.as_bytes()) {
        let start = indented(area, columns(0..found.start));
        buffer.set_style(
            Rect { width: cells(columns(found)).min(start.width), ..start },
            theme.found,
        );
    }
}

fn header(buffer: &mut Buffer, area: Rect, pane: &DiffPane, position: usize) {
    let (file, theme) = (&pane.document.files[position], &pane.theme);
    let (change, is_folded) = (&file.change, pane.is_folded(position));
    let mut facts = Line::default();
    let mut fact = |text: String, style| facts.push_span(Span::styled(text + " ", style));
    match pane.review_state(position) {
        Some(ReviewState::Reviewed) => fact(" ✓ reviewed".to_owned(), theme.good),
        Some(ReviewState::Stale) => fact(" ● changed since your tick".to_owned(), theme.waiting),
        _ if file.is_generated => fact(" generated".to_owned(), theme.faint),
        _ => {}
    }
    if let Some(diff) = pane.section(position).diff.as_ref().filter(|_| !is_folded) {
        let (added, removed) = diff.line_counts();
        (added > 0).then(|| fact(format!(" +{added}"), theme.good));
        (removed > 0).then(|| fact(format!("-{removed}"), theme.alarm));
    }
    let name =
        if change.path.is_root() { "Whole review".to_owned() } else { change.path.to_string() };
    let detail = match (&change.renamed_from, change.kind()) {
        _ if change.path.is_root() => String::new(),
        (Some(old), _) => format!("renamed from {old}"),
        _ if change.old.is_none() && change.new.is_none() => "not there".to_owned(),
        (_, ChangeKind::Added) => "new".to_owned(),
        (_, ChangeKind::Deleted) => "deleted".to_owned(),
        (_, ChangeKind::Unchanged) => "unchanged".to_owned(),
        _ => String::new(),
    };
    let room = usize::from(area.width).saturating_sub(facts.width() + 4);
    let mut left = Line::from(vec![
        Span::styled(if is_folded { " ▸ " } else { " ▾ " }, theme.faint),
        Span::styled(fit_path(&name, room), theme.strong),
        Span::styled(format!(" {detail}"), files::kind(change, theme).style),
    ]);
    if !theme.has_color {
        left.push_span(format!("{}{}", if detail.is_empty() { "" } else { " " }, "━".repeat(room)));
    }
    buffer.set_style(area, theme.bar);
    both_ends(buffer, area, &left, &facts);
}

fn gap(section: &Section, lines: &Range<usize>, theme: &Theme) -> Line<'static> {
    let text =
        section.diff.as_ref().map(|diff| diff.new_text()).filter(|text| lines.end < text.len());
    let heading = text
        .and_then(|text| blocks::heading(text, lines.clone()))
        .map(glyphs::plain)
        .unwrap_or_default();
    Line::from(vec![
        Span::styled(format!("⋯ {}  ", count(lines.len(), "line")), theme.accent),
        Span::styled(heading, theme.faint),
    ])
}
