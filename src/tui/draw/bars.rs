//! The line above the panes, and the line below.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};

use super::geometry::{both_ends, cells, indented, row_of};
use crate::document::View;
use crate::model::{AuthorKind, Status};
use crate::text::plural::count;
use crate::tui::app::{App, Focus};
use crate::tui::glyphs::{fit, fit_path, prose};
use crate::tui::keys::{Direction, KeyAction, key_for};
use crate::tui::pane::section::ScreenRow;
use crate::tui::question::Question;
use crate::tui::theme::Theme;

const MOST_NOTICE_ROWS: usize = 4;

pub fn title(buffer: &mut Buffer, app: &App) {
    let (pane, area) = (&app.pane, app.areas.title);
    let (document, theme) = (&pane.document, &pane.theme);
    let spaced = |(text, style): (String, Style)| Span::styled(format!(" {text} "), style);
    let shows_round =
        document.has_source == (document.view == View::Source) && document.step.is_none();
    let round = if shows_round { document.round.as_ref() } else { None };
    let view = match (document.view, round) {
        (View::Source, Some(round)) => format!("Round {}", round.number),
        (View::Source, None) => "Source".to_owned(),
        (View::Commit, _) => document.step.as_ref().map(|it| it.name()).unwrap_or_default(),
        (View::Whole, _) => "Whole change".to_owned(),
        (View::SinceReview, _) => "Since review".to_owned(),
        (View::Unclaimed, _) => "Unclaimed".to_owned(),
    };
    let mut left = Line::from(spaced((view, theme.accent.reversed().bold())));
    let about = match round.and_then(|round| round.title.as_ref()) {
        Some(title) => format!(" {} · {title}", document.title),
        None => format!(" {}", document.title),
    };
    let right = facts(app, usize::from(area.width).saturating_sub(left.width()));
    let room = usize::from(area.width).saturating_sub(left.width() + right.width());
    left.push_span(fit(&about, room));
    both_ends(buffer, area, &left, &right);
}

/// Whose turn it is and how the review stands. Where room is short, the highest ranks give way.
fn facts(app: &App, room: usize) -> Line<'static> {
    let (pane, turn, theme) = (&app.pane, &app.turn, &app.pane.theme);
    let mut facts = Vec::new();
    let mut add = |rank: usize, text: &str, style: Style| {
        facts.push((rank, Span::styled(format!(" {} ", fit(text, 30)), style)))
    };
    if let Some(name) = &app.working {
        add(2, &format!("{} is working", fit(name, 19)), theme.agent);
    } else if let Some(name) = turn.name() {
        let is_yours = turn.whose == Some(AuthorKind::Human);
        add(7, name, if is_yours { theme.waiting.reversed().bold() } else { theme.agent });
    }
    for (rank, demand) in (3..).zip(turn.demands()) {
        add(rank, &demand, theme.waiting);
    }
    let (drafts, hidden) = (app.drafts_here().count(), pane.document.hidden);
    if drafts > 0 {
        add(8, &count(drafts, "draft"), theme.alarm);
    }
    if !turn.open.is_empty() {
        add(9, &format!("{} open", turn.open.len()), theme.accent);
    }
    if hidden > 0 {
        add(1, &format!("{hidden} hidden"), theme.strong);
    }
    let (reviewed, all) = pane.progress(0..pane.document.files.len());
    add(
        0,
        &format!("{reviewed}/{all} reviewed"),
        if reviewed == all { theme.good } else { theme.strong },
    );
    for rank in (1..=9).rev() {
        if facts.iter().map(|(_, fact)| fact.width()).sum::<usize>() > room {
            facts.retain(|(own, _)| *own != rank);
        }
    }
    facts.into_iter().map(|(_, fact)| fact).collect()
}

/// Keys and what they do, as many as fit.
pub fn hints(hints: &[(&str, &str)], room: usize, theme: &Theme) -> Line<'static> {
    let mut line = Line::default();
    for (key, what) in hints {
        let spans = [
            Span::styled(format!(" {key}"), theme.accent.bold()),
            Span::styled(format!(" {what} "), theme.faint),
        ];
        if line.width() + spans[0].width() + spans[1].width() <= room {
            line.extend(spans);
        }
    }
    line
}

pub fn status(frame: &mut Frame<'_>, app: &App) {
    let (area, theme) = (app.areas.status, &app.pane.theme);
    let room = usize::from(area.width);
    let prompt = match app.focus {
        Focus::Search => Some(("/", &app.query.text)),
        Focus::Filter => Some(("Only paths with: ", &app.wanted.only.words)),
        _ if !app.count.is_empty() => Some(("", &app.count)),
        _ => None,
    };
    if let Some((lead, text)) = prompt {
        let typed = Line::from(format!("{lead}{}", fit_path(text, room - lead.len() - 1)));
        frame.set_cursor_position((area.x + cells(typed.width()), area.y));
        return frame.render_widget(typed, area);
    }
    let has_own_hints = app.composer.is_some()
        || app.question.is_some()
        || matches!(app.focus, Focus::Picker(_) | Focus::Help { .. });
    if !has_own_hints {
        let mut help = hints(&[(key_for(KeyAction::Help), "help")], room, theme);
        if let Some(rows) = app.query.counted.as_ref().filter(|rows| !rows.is_empty()) {
            let counter = match rows.binary_search(&app.pane.cursor) {
                Ok(position) => format!(" match {} of {} ", position + 1, rows.len()),
                Err(_) => format!(" {} matching ", rows.len()),
            };
            help.spans.insert(0, Span::styled(counter, theme.found));
        }
        let keys = keys_here(app).into_iter().map(|(action, what)| (key_for(action), what));
        let keys = hints(&Vec::from_iter(keys), room.saturating_sub(help.width()), theme);
        both_ends(frame.buffer_mut(), area, &keys, &help);
    }
    let (text, style) = match &app.notice {
        _ if app.search.is_some() => ("Searching…".to_owned(), theme.faint),
        _ if matches!(app.question, Some(Question::Awaited)) => {
            ("Checking…".to_owned(), theme.faint)
        }
        Some(Ok(text)) => (text.clone(), theme.strong),
        Some(Err(error)) => (format!("error: {error}\nhint: {}", error.hint), theme.alarm),
        None => return,
    };
    let mut rows = prose(&text, room - 2);
    rows.truncate(MOST_NOTICE_ROWS);
    let height = cells(rows.len().max(1));
    let bottom = if has_own_hints { area.bottom() } else { area.y };
    let area = Rect { y: bottom - height, height, ..area };
    frame.render_widget(Clear, area);
    frame.buffer_mut().set_style(area, theme.bar);
    for (row, text) in rows.into_iter().enumerate() {
        Span::styled(text, style).render(indented(row_of(area, row), 1), frame.buffer_mut());
    }
}

/// The keys that matter where the cursor is, the most useful first.
fn keys_here(app: &App) -> Vec<(KeyAction, &'static str)> {
    use KeyAction::*;
    let pane = &app.pane;
    let on_thread = |label| {
        let thread = pane.document.thread(label).map(|located| &located.thread);
        if thread.is_some_and(|thread| thread.status() != Status::Open) {
            return vec![(Resolve, "resolve"), (Reply, "reopen"), (Revert, "revert")];
        }
        let mut keys = vec![(Resolve, "resolve"), (Reply, "reply"), (Edit, "edit")];
        if thread.is_some_and(|thread| thread.opening().suggestion.is_some()) {
            keys.push((Apply, "apply"));
        }
        keys.push((SendOne, "send"));
        keys
    };
    let section = pane.section(pane.cursor.file);
    let mut keys = match (&app.focus, &section.rows[pane.cursor.row]) {
        (Focus::Card(card), _) => {
            let (next, close) = ((Match(Direction::Forward), "next"), (Escape, "close"));
            let hunk = (Hunk(Direction::Forward), "hunk");
            let Some(label) = card.label() else {
                let mut keys = vec![(Submit, "submit")];
                if card.page.path_from(0).is_some() {
                    keys.extend([(Enter, "go there to comment"), hunk]);
                }
                if !app.handled().is_empty() {
                    keys.push((Match(Direction::Back), "back"));
                }
                keys.push(close);
                return keys;
            };
            return [on_thread(label), vec![next, hunk, (Enter, "go to it"), close]].concat();
        }
        (Focus::Files, _) => {
            vec![(Mark, "tick"), (Enter, "open"), (Filter, "filter"), (HideTicked, "hide ticked")]
        }
        _ if pane.selected_from.is_some() => {
            return vec![(Comment, "comment"), (Suggest, "suggest"), (Escape, "cancel")];
        }
        (_, ScreenRow::Thread { label, .. }) => {
            [on_thread(*label), vec![(Enter, "its work")]].concat()
        }
        (_, ScreenRow::Gap(_)) => {
            vec![(Enter, "expand"), (WholeFile, "whole file"), (Mark, "tick")]
        }
        (_, ScreenRow::Code { .. }) => {
            vec![(Comment, "comment"), (Select, "select"), (Mark, "tick")]
        }
        _ => vec![(Comment, "comment"), (Mark, "tick"), (Fold, "fold")],
    };
    if !app.handled().is_empty() {
        keys.push((Handled, "handled"));
    }
    keys.push((Submit, "submit"));
    if pane.document.step.is_some() {
        keys.push((Commit(Direction::Forward), "next commit"));
    } else if pane.document.has_commits {
        keys.push((Commits, "commits"));
    }
    keys.push((SwitchFocus, if matches!(app.focus, Focus::Files) { "diff" } else { "files" }));
    keys.extend([(NextView, "view"), (Threads, "threads"), (Quit, "quit")]);
    let is_on_code = matches!(section.rows[pane.cursor.row], ScreenRow::Code { .. });
    if is_on_code && !matches!(app.focus, Focus::Files) {
        keys.extend([(MarkHunk, "tick hunk"), (RejectHunk, "reject")]);
    }
    keys
}
