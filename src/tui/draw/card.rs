//! A card, with the comment box below it.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use super::code::CodePainter;
use super::diff::{gap, name_bar};
use super::files::line_counts;
use super::geometry::{cells, indented, row_of};
use super::panels::{composer, composer_height, frame_of};
use crate::text::patch::FileDiff;
use crate::text::plural::count;
use crate::tui::app::{App, Focus};
use crate::tui::glyphs::fit_path;
use crate::tui::page::CardStop;
use crate::tui::pane::section::{ScreenRow, Shape, WIDEST_BOX};
use crate::tui::theme::Theme;
use crate::tui::threads;

pub fn card(frame: &mut Frame<'_>, app: &mut App) {
    let (theme, mut area) = (app.pane.theme, app.areas.body);
    if let Some(typing) = app.composer.as_ref().filter(|composer| !composer.is_verdict()) {
        let width = usize::from(area.width).min(WIDEST_BOX);
        let height = cells(composer_height(typing, width)).min(area.height * 2 / 3);
        area.height -= height;
        let below = Rect { y: area.bottom(), height, width: cells(width), ..area };
        composer(frame, below, typing, &app.pane);
    }
    let (title, progress) = titles(app, area.width.into());
    let mut block = frame_of(&theme).title(title).title(progress.right_aligned());
    let inside = block.inner(area);
    let is_split = app.is_split_at(inside.width);
    let App { focus: Focus::Card(card), highlights, query, .. } = app else { return };
    card.shape = Some(Shape {
        hides_whitespace: app.pane.hides_whitespace,
        theme,
        width: inside.width.into(),
        is_split,
    });
    card.height = inside.height.into();
    let last_top = card.page.len().saturating_sub(card.height);
    card.top = card.top.min(last_top);
    if card.top < last_top {
        let more = format!(" ↓ {} more ", last_top - card.top);
        block = block.title_bottom(Line::from(more).right_aligned());
    }
    frame.render_widget(block, area);
    if card.page.len() == 0 {
        // An empty card must not pass for one with nothing to show.
        frame.render_widget(Span::styled("reading…", theme.faint), inside);
    }

    for y in 0..card.height {
        let Some((section, row)) = card.page.row(card.top + y) else { break };
        let (buffer, line) = (frame.buffer_mut(), row_of(inside, y));
        let inset = indented(line, section.indent(inside.width.into()));
        match (row, &section.diff) {
            // The first row always says which file this is.
            (row, Some(diff)) if y == 0 || matches!(row, ScreenRow::Header) => {
                header(buffer, line, diff, &theme)
            }
            (ScreenRow::Remark(text), None) => text.as_ref().render(line, buffer),
            (ScreenRow::Remark(text), _) => text.as_ref().render(inset, buffer),
            (ScreenRow::Gap(lines), _) => gap(section, lines, &theme).render(inset, buffer),
            _ => {
                let (theme, selected, cursor) = (&theme, None, None);
                CodePainter { buffer, section, row, theme, query, highlights, selected, cursor }
                    .paint(line);
            }
        }
    }
}

/// What the card is about, and how far along the way it is.
fn titles(app: &App, width: usize) -> (Line<'static>, Line<'static>) {
    let (Focus::Card(card), theme) = (&app.focus, &app.pane.theme) else {
        return Default::default();
    };
    let CardStop::Thread(label) = card.stop else {
        let progress = match app.handled().len() {
            0 => " last stop ".to_owned(),
            left => format!(" last stop, {} without a verdict ", count(left, "thread")),
        };
        return (Span::styled(" Unclaimed ", theme.strong).into(), progress.into());
    };
    let mut progress = Line::default();
    if card.is_stepping
        && let Ok(step) = app.stepped.binary_search(&label)
    {
        progress.push_span(format!(" {} of {} ", step + 1, app.stepped.len()));
    }
    let mut title = Line::from(Span::styled(format!(" {label} "), theme.strong));
    if let Some(located) = app.pane.document.thread(label) {
        let state = threads::state(located, theme);
        title.push_span(state.patch_style(theme.strong));
        let room = width.saturating_sub(title.width() + progress.width() + 7);
        let place = fit_path(&threads::place(located), room);
        title.push_span(Span::styled(format!(" · {place} "), theme.faint));
    }
    (title, progress)
}

fn header(buffer: &mut Buffer, area: Rect, diff: &FileDiff, theme: &Theme) {
    let detail = match (&diff.old, &diff.new) {
        (None, _) => Span::styled("new", theme.good),
        (_, None) => Span::styled("deleted", theme.alarm),
        _ if diff.old_path() == diff.path() => Span::default(),
        _ => Span::styled(format!("renamed from {}", diff.old_path()), theme.agent),
    };
    name_bar(
        buffer,
        area,
        (" ", &diff.path().to_string(), detail),
        &line_counts(diff.line_counts(), theme),
        theme,
    );
}
