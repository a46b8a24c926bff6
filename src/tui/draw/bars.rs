//! The line above the panes, and the line below.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};

use super::{both_ends, cells, indented, row_of};
use crate::model::Status;
use crate::review::screen::Scope;
use crate::tui::app::{App, Mode};
use crate::tui::document::Row;
use crate::tui::glyphs::{count, fit, fit_path, prose};
use crate::tui::keys::{Action, Way, key_for};
use crate::tui::theme::Theme;

const MOST_NOTICE_ROWS: usize = 4;

pub(super) fn title(buffer: &mut Buffer, app: &App) {
    let (document, area) = (&app.document, app.areas.title);
    let (sheet, theme) = (&document.sheet, &document.theme);
    let with =
        |status| sheet.threads.iter().filter(|shown| shown.thread.status() == status).count();
    let (open, handled, drafts) =
        (with(Status::Open), with(Status::Handled), app.drafts_here().count());
    let (reviewed, all) = document.progress(0..sheet.files.len());
    let (reviewed, all) = (reviewed + sheet.reviewed_elsewhere, all + sheet.reviewed_elsewhere);
    let facts = [
        app.working.as_ref().map(|name| (format!("{} is working", fit(name, 20)), theme.agent)),
        (drafts > 0).then(|| (count(drafts, "draft"), theme.alarm)),
        (open > 0).then(|| (format!("{open} open"), theme.accent)),
        (handled > 0).then(|| (format!("{handled} handled"), theme.waiting)),
        Some((
            format!("{reviewed}/{all} reviewed"),
            if reviewed == all { theme.good } else { theme.strong },
        )),
    ];
    let spaced = |(text, style): (String, Style)| Span::styled(format!(" {text} "), style);
    let right: Line<'_> = facts.into_iter().flatten().map(spaced).collect();

    let round = sheet.round.as_ref().filter(|_| sheet.has_source == (sheet.scope == Scope::Source));
    let scope = match (sheet.scope, round) {
        (Scope::Source, Some(round)) => format!("Round {}", round.number),
        (Scope::Source, None) => "Source".to_owned(),
        (Scope::Whole, _) => "Whole change".to_owned(),
        (Scope::SinceReview, _) => "Since review".to_owned(),
        (Scope::Unclaimed, _) => "Unclaimed".to_owned(),
    };
    let mut left = Line::from(spaced((scope, theme.accent.reversed().bold())));
    let about = match round.and_then(|round| round.title.as_ref()) {
        Some(title) => format!(" {} · {title}", sheet.title),
        None => format!(" {}", sheet.title),
    };
    left.push_span(fit(
        &about,
        usize::from(area.width).saturating_sub(left.width() + right.width()),
    ));
    both_ends(buffer, area, &left, &right);
}

/// Keys and what they do, as many as fit.
pub(super) fn hints(hints: &[(&str, &str)], room: usize, theme: &Theme) -> Line<'static> {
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

pub(super) fn status(frame: &mut Frame<'_>, app: &App) {
    let (area, theme) = (app.areas.status, &app.document.theme);
    let room = usize::from(area.width);
    if let Mode::Search = app.mode {
        let typed = Line::from(format!("/{}", fit_path(&app.query.0, room - 2)));
        frame.set_cursor_position((area.x + cells(typed.width()), area.y));
        return frame.render_widget(typed, area);
    }
    let (text, style) = match &app.notice {
        _ if app.is_searching() => ("Searching…".to_owned(), theme.faint),
        Some(Ok(text)) => (text.clone(), theme.strong),
        Some(Err(error)) => (format!("error: {error}\nhint: {}", error.hint), theme.alarm),
        None if app.composer.is_some()
            || matches!(app.mode, Mode::Picker(_) | Mode::Help { .. }) =>
        {
            return;
        }
        None => {
            let help = hints(&[(key_for(Action::Help), "help")], room, theme);
            let keys: Vec<_> =
                keys_here(app).into_iter().map(|(action, what)| (key_for(action), what)).collect();
            return both_ends(
                frame.buffer_mut(),
                area,
                &hints(&keys, room - help.width(), theme),
                &help,
            );
        }
    };
    let mut rows = prose(&text, room - 2);
    rows.truncate(MOST_NOTICE_ROWS);
    let height = cells(rows.len().max(1));
    let area = Rect { y: area.bottom() - height, height, ..area };
    frame.render_widget(Clear, area);
    for (row, text) in rows.into_iter().enumerate() {
        Span::styled(text, style).render(indented(row_of(area, row), 1), frame.buffer_mut());
    }
}

/// The keys that matter where the cursor is, the most useful first.
fn keys_here(app: &App) -> Vec<(Action, &'static str)> {
    let document = &app.document;
    let on_thread = |label| {
        let thread = document.sheet.thread(label).map(|shown| &shown.thread);
        let is_open = thread.is_none_or(|thread| thread.status() == Status::Open);
        let has_suggestion = thread.is_some_and(|thread| thread.opening().suggestion.is_some());
        let mut keys = vec![(Action::Resolve, "resolve")];
        keys.extend(match is_open {
            true => [(Action::Reply, "reply"), (Action::Edit, "edit")],
            false => [(Action::Reply, "reopen with a reply"), (Action::Revert, "revert")],
        });
        keys.extend((is_open && has_suggestion).then_some((Action::Apply, "apply")));
        keys
    };
    let section = document.section(document.cursor.file);
    let mut keys = match (&app.mode, &section.rows[document.cursor.row]) {
        (Mode::Card(card), _) => {
            let more = [
                (Action::Match(Way::Forward), "next"),
                (Action::Enter, "go to it"),
                (Action::Escape, "close"),
            ];
            return [on_thread(card.label), more.to_vec()].concat();
        }
        (Mode::Files, _) => {
            vec![(Action::Mark, "tick"), (Action::Enter, "open"), (Action::Tree, "tree or flat")]
        }
        _ if document.anchor.is_some() => {
            return vec![
                (Action::Comment, "comment"),
                (Action::Suggest, "suggest"),
                (Action::Escape, "cancel"),
            ];
        }
        (_, Row::Thread { label, .. }) => {
            [on_thread(*label), vec![(Action::Enter, "its change")]].concat()
        }
        (_, Row::Gap(_)) => vec![
            (Action::Enter, "expand"),
            (Action::WholeFile, "whole file"),
            (Action::Mark, "tick"),
        ],
        (_, Row::Code { .. }) => {
            vec![(Action::Comment, "comment"), (Action::Select, "select"), (Action::Mark, "tick")]
        }
        _ => vec![(Action::Comment, "comment"), (Action::Mark, "tick"), (Action::Fold, "fold")],
    };
    keys.extend((!app.handled().is_empty()).then_some((Action::Handled, "handled")));
    keys.push((Action::Focus, if matches!(app.mode, Mode::Files) { "diff" } else { "files" }));
    keys.extend([
        (Action::Scope, "view"),
        (Action::Submit, "submit"),
        (Action::Threads, "threads"),
        (Action::Quit, "quit"),
    ]);
    keys
}
