//! What opens over or among the panes: the comment box, the lists and the help.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Borders, Clear, Padding, Widget};
use ratatui_textarea::TextArea;

use super::bars::hints;
use super::geometry::{both_ends, cells, indented, row_of};
use crate::document::Document;
use crate::ops::DraftTarget;
use crate::tui::app::{App, Focus};
use crate::tui::composer::Composer;
use crate::tui::files::scrolled;
use crate::tui::glyphs::{self, fit, fit_path};
use crate::tui::keys::{Binding, GROUPS};
use crate::tui::pane::DiffPane;
use crate::tui::picker::{Destination, TABS};
use crate::tui::theme::Theme;
use crate::tui::threads;

const HELP_COLUMN: usize = 37;

pub fn frame_of(theme: &Theme) -> Block<'static> {
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(theme.accent)
        .padding(Padding::horizontal(1))
}

/// The one that is chosen stands out, with or without colour.
pub fn choices(
    choices: impl IntoIterator<Item = (&'static str, bool)>,
    theme: &Theme,
) -> Line<'static> {
    let span = |(name, is_chosen): (&str, bool)| {
        let style = if is_chosen { theme.accent.reversed() } else { theme.faint };
        if is_chosen && !theme.has_color {
            Span::styled(format!("[{name}]"), theme.strong)
        } else {
            Span::styled(format!(" {name} "), style)
        }
    };
    choices.into_iter().map(span).collect()
}

fn rows_in(area: &TextArea<'_>, width: usize) -> usize {
    let rows = |line: &String| glyphs::prose(line, width).len().max(1);
    area.lines().iter().take(100).map(rows).sum()
}

/// With a row to spare, since the text area wraps by rules of its own.
pub fn composer_height(composer: &Composer, width: usize) -> usize {
    let rows = |area| rows_in(area, width.saturating_sub(4));
    rows(&composer.body) + composer.suggestion().map_or(0, |code| rows(code) + 1) + 3
}

/// Whether the lines that the box is about are no longer what the cursor is on.
fn has_moved_on(composer: &Composer, pane: &DiffPane) -> bool {
    let DraftTarget::Lines(seen) = composer.subject() else { return false };
    let now = pane.selected_lines().zip(pane.section(pane.cursor.file).diff.clone());
    now.is_none_or(|((side, lines), diff)| {
        diff.text(side).slice(lines) != seen.text.slice(seen.lines.clone())
    })
}

pub fn composer(frame: &mut Frame<'_>, area: Rect, composer: &Composer, pane: &DiffPane) {
    let (theme, room) = (&pane.theme, usize::from(area.width).saturating_sub(2));
    let mut kinds = composer.kinds();
    let mut keys = vec![("Enter", "save"), ("^J", "new line")];
    if composer.is_in_code {
        keys = vec![("^S", "save"), ("↓", "comment")];
    } else if !kinds.is_empty() {
        keys.push(("Tab", "kind"));
    }
    keys.extend([("^G", "editor"), ("Esc", "close"), ("^X", "discard")]);
    let moved_on = if has_moved_on(composer, pane) { ", as you saw it" } else { "" };
    let title = format!("{}{moved_on}", composer.title());
    if glyphs::width(&title) + choices(kinds.clone(), theme).width() + 3 > room {
        kinds.retain(|(_, is_chosen)| *is_chosen);
    }
    let kinds = choices(kinds, theme);
    let title = format!(" {} ", fit_path(&title, room.saturating_sub(kinds.width() + 3)));
    let block = frame_of(theme)
        .title(Span::styled(title, theme.strong))
        .title(kinds.right_aligned())
        .title_bottom(hints(&keys, room, theme));
    let inside = block.inner(area);
    frame.render_widget(block, area);
    let mut field = |text: &TextArea<'_>, area: Rect, has_cursor: bool, around: Block<'_>| {
        let inside = around.inner(area);
        frame.render_widget(around, area);
        frame.render_widget(text, inside);
        if has_cursor {
            place_cursor(frame, text, inside);
        }
    };
    if let Some(code) = composer.suggestion() {
        let height = Constraint::Max(cells(rows_in(code, inside.width.into())));
        let [above, below] = Layout::vertical([height, Constraint::Min(2)]).areas(inside);
        field(code, above, composer.is_in_code, Block::new().style(theme.added));
        let why = Block::new().borders(Borders::TOP).border_style(theme.faint);
        field(&composer.body, below, !composer.is_in_code, why.title("Why, if you like "));
    } else {
        field(&composer.body, inside, true, Block::new());
    }
}

/// Call it once the text has been drawn in this area.
pub fn place_cursor(frame: &mut Frame<'_>, text: &TextArea<'_>, area: Rect) {
    let (cursor, top) = (text.screen_cursor(), text.scroll_offset().0);
    let column = cells(cursor.col).min(area.width);
    let row = cells(cursor.row).saturating_sub(top);
    frame.set_cursor_position((area.x + column, area.y + row));
}

pub fn picker(frame: &mut Frame<'_>, app: &mut App) {
    let (Focus::Picker(picker), pane) = (&mut app.focus, &app.pane) else { return };
    let (theme, body) = (&pane.theme, app.areas.body);
    let area = body.centered(Constraint::Max(120), Constraint::Max(30));
    let mut keys = vec![("↑↓", "choose"), ("Enter", "go there"), ("Esc", "close")];
    let (mut title, mut tabs) = (picker.title.unwrap_or(" Open a file "), Line::default());
    if let Some(tab) = picker.tab {
        keys.push(("Tab", "status"));
        (title, tabs) = (" Threads ", choices(TABS.map(|name| (name, name == TABS[tab])), theme));
    }
    let block = frame_of(theme)
        .title(Span::styled(title, theme.strong))
        .title(tabs.right_aligned())
        .title_bottom(hints(&keys, area.width.into(), theme));
    let [field, list] =
        Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(block.inner(area));
    frame.render_widget(Clear, area);
    frame.render_widget(block, area);

    let mut typed =
        Line::from(format!("> {}", fit_path(&picker.query, usize::from(field.width) / 2)));
    frame.set_cursor_position((field.x + cells(typed.width()), field.y));
    if picker.query.is_empty() {
        typed.push_span(Span::styled("type to filter", theme.faint));
    }
    let tally =
        picker.candidates.as_ref().map(|all| format!("{} of {}", picker.matches.len(), all.len()));
    let tally = Span::styled(tally.unwrap_or("reading…".to_owned()), theme.faint);
    both_ends(frame.buffer_mut(), field, &typed, &tally.into());
    picker.top = scrolled(picker.top, picker.cursor, list.height.into(), picker.matches.len());
    let states = pane.document.threads.iter().map(|located| threads::state(located, theme).width());
    let state_width = states.max().unwrap_or(0);
    for row in 0..usize::from(list.height) {
        let Some(choice) = picker.choice(picker.top + row) else { break };
        let (line, is_current) = (row_of(list, row), picker.top + row == picker.cursor);
        let text =
            choice_row(choice, &pane.document, usize::from(list.width) - 2, state_width, theme);
        frame.render_widget(text, indented(line, 2));
        if is_current {
            frame.buffer_mut().set_style(line, Style { fg: None, ..theme.cursor });
            frame.buffer_mut().set_string(line.x, line.y, "▌", theme.accent);
        }
    }
}

fn choice_row(
    choice: &Destination,
    document: &Document,
    room: usize,
    state_width: usize,
    theme: &Theme,
) -> Line<'static> {
    let located = match choice {
        Destination::File(path) => return fit_path(&path.to_string(), room).into(),
        Destination::Commit(_, row) => return fit(row, room).into(),
        Destination::Thread(label) => document.thread(*label),
    };
    let Some(located) = located else { return Line::default() };
    let padded = |text: &str, width: usize| {
        format!("{text}{} ", " ".repeat(width.saturating_sub(glyphs::width(text))))
    };
    let (thread, state) = (&located.thread, threads::state(located, theme));
    let place_width = room.saturating_sub(state_width) / 3;
    let place = fit_path(&threads::place(located), place_width);
    let mut line = Line::from(vec![
        Span::styled(padded(&thread.label.to_string(), 4), theme.strong),
        Span::styled(padded(&state.content, state_width + 1), state.style),
        Span::styled(padded(&place, place_width), theme.faint),
    ]);
    if thread.author().is_agent() {
        line.push_span(Span::styled("agent: ", theme.agent));
    }
    let gist = thread.comments().next().and_then(|first| first.body.lines().next());
    line.push_span(fit(gist.unwrap_or_default(), room.saturating_sub(line.width())));
    line
}

pub fn help(buffer: &mut Buffer, app: &mut App) {
    let (Focus::Help { top }, theme) = (&mut app.focus, &app.pane.theme) else { return };
    let body = app.areas.body;
    let mut columns = vec![Vec::new(); (usize::from(body.width - 4) / HELP_COLUMN).clamp(1, 3)];
    for (name, bindings) in GROUPS {
        let Some(column) = columns.iter_mut().min_by_key(|column| column.len()) else { return };
        if !column.is_empty() {
            column.push(Line::default());
        }
        column.push(Span::styled(name, theme.strong).into());
        let keys_of = |(_, actions): &Binding| {
            actions.iter().map(|(keys, _)| *keys).collect::<Vec<_>>().join(" / ")
        };
        let widest = bindings.iter().map(|line| glyphs::width(&keys_of(line))).max().unwrap_or(0);
        for line in bindings {
            let keys = Span::styled(format!("{:<widest$}  ", keys_of(line)), theme.accent);
            column.push(Line::from(vec![keys, Span::raw(line.0)]));
        }
    }
    let rows = columns.iter().map(Vec::len).max().unwrap_or(0);
    let size = [columns.len() * HELP_COLUMN + 4, rows + 2].map(|size| Constraint::Max(cells(size)));
    let area = body.centered(size[0], size[1]);
    let inside = frame_of(theme).inner(area);
    let hidden = rows.saturating_sub(inside.height.into());
    *top = hidden.min(*top);
    let keys = [("j k", "scroll"), ("Esc", "close")];
    let keys = if hidden > 0 { &keys } else { &keys[1..] };
    Clear.render(area, buffer);
    let mut block = frame_of(theme).title(Span::styled(" Keys ", theme.strong));
    if *top < hidden {
        block =
            block.title_bottom(Line::from(format!(" ↓ {} more ", hidden - *top)).right_aligned());
    }
    block.title_bottom(hints(keys, area.width.into(), theme)).render(area, buffer);
    for (position, column) in columns.iter().enumerate() {
        for (row, line) in column.iter().skip(*top).take(inside.height.into()).enumerate() {
            line.render(indented(row_of(inside, row), position * HELP_COLUMN), buffer);
        }
    }
}
