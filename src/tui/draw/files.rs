//! The file list.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Widget};

use super::geometry::{both_ends, row_of};
use crate::analysis::{ChangeKind, ChangedFile, ReviewState};
use crate::tui::app::{App, Focus};
use crate::tui::files::{FileItem, scrolled};
use crate::tui::glyphs::fit_path;
use crate::tui::pane::DiffPane;
use crate::tui::theme::Theme;

pub fn list(buffer: &mut Buffer, app: &mut App) {
    let (files, theme) = (&mut app.files, &app.pane.theme);
    let edge = Block::new().borders(Borders::RIGHT).border_style(theme.faint);
    let area = edge.inner(app.areas.files);
    if area.is_empty() {
        return;
    }
    edge.render(app.areas.files, buffer);
    let [area, foot] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(area);
    if let Some(totals) = app.totals {
        both_ends(
            buffer,
            foot,
            &Span::styled(" In all", theme.faint).into(),
            &line_counts(totals, theme),
        );
    }
    files.top = scrolled(files.top, files.cursor, area.height.into(), files.items.len());
    for (row, item) in files.items[files.top..].iter().take(area.height.into()).enumerate() {
        let (line, is_current) = (row_of(area, row), files.top + row == files.cursor);
        let has_keys = is_current && matches!(app.focus, Focus::Files);
        if is_current {
            buffer.set_style(line, if has_keys { theme.cursor } else { theme.bar.bold() });
        }
        draw_item(buffer, line, item, files.is_closed(item), &app.pane);
        if has_keys {
            buffer.set_string(line.x, line.y, "▌", theme.accent);
        }
    }
}

pub fn line_counts((added, removed): (usize, usize), theme: &Theme) -> Line<'static> {
    let mut counts = Line::default();
    if added > 0 {
        counts.push_span(Span::styled(format!(" +{added} "), theme.good));
    }
    if removed > 0 {
        let space = if added > 0 { "" } else { " " };
        counts.push_span(Span::styled(format!("{space}-{removed} "), theme.alarm));
    }
    counts
}

/// The letter that `git status` would give.
pub fn kind(change: &ChangedFile, theme: &Theme) -> Span<'static> {
    match change.kind() {
        _ if change.old == change.new && change.renamed_from.is_none() => {
            Span::styled(" ", theme.faint)
        }
        ChangeKind::Added => Span::styled("A", theme.good),
        ChangeKind::Deleted => Span::styled("D", theme.alarm),
        ChangeKind::Renamed => Span::styled("R", theme.agent),
        ChangeKind::Modified | ChangeKind::Unchanged => Span::styled("M", theme.faint),
    }
}

fn draw_item(buffer: &mut Buffer, area: Rect, item: &FileItem, is_closed: bool, pane: &DiffPane) {
    let (document, theme) = (&pane.document, &pane.theme);
    let files = &document.files[item.files.clone()];
    let (reviewed, all) = pane.progress(item.files.clone());
    let is_stale = |file: usize| pane.review_state(file) == Some(ReviewState::Stale);
    let is_done = all > 0 && reviewed == all;
    let tick = if is_done {
        Span::styled(" ✓ ", theme.good)
    } else if item.files.clone().any(is_stale) {
        Span::styled(" ● ", theme.waiting)
    } else if item.files.clone().any(|it| pane.review_state(it) == Some(ReviewState::Partial)) {
        Span::styled(" ◐ ", theme.good)
    } else {
        Span::raw("   ")
    };
    let threads = files.iter().flat_map(|file| &file.threads);
    let unresolved = threads.filter(|&&it| document.threads[it].thread.is_unresolved()).count();
    let is_counted = unresolved > 0 && (is_closed || !item.is_folder);
    let threads = if is_counted { format!(" ◆{unresolved} ") } else { " ".to_owned() };
    let right = Line::from(Span::styled(threads, theme.waiting));

    let (sign, style) = if item.is_folder {
        (Span::styled(if is_closed { "▸" } else { "▾" }, theme.faint), theme.accent)
    } else {
        let is_faint = is_done || files[0].is_generated;
        (kind(&files[0].change, theme), if is_faint { theme.faint } else { Style::new() })
    };
    let indent = " ".repeat((2 * item.depth).min(usize::from(area.width) / 3));
    let mut left = Line::from(vec![tick, indent.into(), sign, " ".into()]);
    let room = usize::from(area.width).saturating_sub(left.width() + right.width());
    let name = format!("{}{}", item.name, if item.is_folder { "/" } else { "" });
    left.push_span(Span::styled(fit_path(&name, room), style));
    both_ends(buffer, area, &left, &right);
}
