//! Threads as rows of styled text, for the diff, the list and the card.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::glyphs::{fit, hanging_indent, plain, prose, wrap};
use super::markdown;
use super::theme::Theme;
use crate::analysis::LocatedThread;
use crate::document::{self, Caveat, MessageKind, Place, ThreadState};
use crate::model::{Author, RepoPath, Side, Time};
use crate::text::Text;
use crate::text::plural::count;

/// Of longer original text, only the start is shown.
const MOST_QUOTED_LINES: usize = 8;

pub fn state(located: &LocatedThread, theme: &Theme) -> Span<'static> {
    let style = match ThreadState::of(located) {
        ThreadState::Open => theme.accent,
        ThreadState::Handled if located.thread.lacks_requested_change() => theme.alarm,
        ThreadState::Handled | ThreadState::Declined => theme.waiting,
        ThreadState::Resolved | ThreadState::Deleted => theme.good,
        ThreadState::Regressed => theme.alarm,
    };
    Span::styled(document::state_label(located), style)
}

/// `line 3`, `old lines 3-5`.
pub fn lines_name(side: Side, lines: &Range<usize>) -> String {
    let old = if side == Side::Old { "old " } else { "" };
    let noun = if lines.len() > 1 { "lines" } else { "line" };
    format!("{old}{noun} {}", document::line_span(lines))
}

pub fn place(located: &LocatedThread) -> String {
    Place::of(located).label(RepoPath::to_string)
}

pub fn age(at: Time, now: Time) -> String {
    match (now.seconds() - at.seconds()) / 60 {
        ..1 => "just now".to_owned(),
        minutes @ ..60 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

fn byline(author: &Author, detail: String, theme: &Theme) -> Line<'static> {
    let (badge, style) =
        if author.is_agent() { (" agent ", theme.agent) } else { (" human ", theme.accent) };
    let badge = if theme.has_color {
        Span::styled(badge, style.reversed())
    } else {
        Span::raw(format!("[{}]", badge.trim()))
    };
    let name = Span::styled(format!(" {} ", fit(&author.name, 30)), style.bold());
    Line::from(vec![badge, name, Span::styled(detail, theme.faint)])
}

/// Code in rows of this width, after a sign.
fn code(text: &[u8], sign: &str, style: Style, width: usize) -> Vec<Line<'static>> {
    let text = Text::new(text);
    let room = width.saturating_sub(2);
    let rows = text.contents().flat_map(|line| {
        let indent = hanging_indent(line, room);
        let lead = move |start: usize| " ".repeat(if start > 0 { indent } else { 0 });
        wrap(line, room, indent).map(move |row| lead(row.start) + &plain(&line[row]))
    });
    rows.map(|row| Line::from(Span::styled(format!("{sign} {row}"), style))).collect()
}

/// The lines that the thread was written on: all, or their start and how many more there are.
pub fn original(
    located: &LocatedThread,
    is_whole: bool,
    width: usize,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let Some(anchor) = &located.thread.opening().anchor else { return Vec::new() };
    let mut rows = code(&anchor.text.0, "┆", theme.faint, width);
    if !is_whole && rows.len() > MOST_QUOTED_LINES + 1 {
        let more = count(rows.split_off(MOST_QUOTED_LINES).len(), "more line");
        rows.push(Span::styled(format!("┆ … {more}"), theme.faint).into());
    }
    rows
}

pub fn conversation(
    located: &LocatedThread,
    width: usize,
    now: Time,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let mut rows = Vec::new();
    for message in document::conversation(&located.thread) {
        if message.kind != MessageKind::Suggestion {
            let is_edited = matches!(message.kind, MessageKind::Comment { is_edited: true, .. });
            let did = if is_edited { "edited" } else { message.verb().trim_start() };
            let comma = if did.is_empty() { "" } else { ", " };
            let detail = format!("{did}{comma}{}", age(message.at, now));
            rows.push(byline(message.author, detail, theme));
            rows.extend(markdown::rows(message.body, width, theme));
        } else if message.body.is_empty() {
            rows.push(Span::styled(message.suggestion_title(), theme.alarm).into());
        } else {
            rows.extend(code(message.body.as_bytes(), "+", theme.good, width));
        }
    }
    rows
}

/// A thread in a frame. `lines` is where this diff has its text, if it does.
pub fn boxed(
    located: &LocatedThread,
    lines: Option<&Range<usize>>,
    width: usize,
    now: Time,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let (thread, inner) = (&located.thread, width.saturating_sub(4));
    let (opening, state) = (thread.opening(), state(located, theme));
    let edge = state.style;
    let is_outdated = Place::of(located).caveats.contains(&Caveat::Outdated);
    let place = match (lines, &opening.anchor) {
        (Some(lines), _) => lines_name(opening.side, lines),
        (None, Some(anchor)) if located.location.outdated => {
            let caveat = if is_outdated { "outdated, " } else { "" };
            format!("{caveat}was {}", lines_name(opening.side, &anchor.range()))
        }
        (None, Some(_)) => "on another version".to_owned(),
        (None, None) if is_outdated => "outdated".to_owned(),
        _ if thread.is_on_message() => place(located),
        (None, None) => if opening.path.is_some() { "file" } else { "review" }.to_owned(),
    };
    let mut top = Line::from(vec![
        Span::styled("╭─ ", edge),
        Span::styled(format!("{} ", thread.label), edge.bold()),
        state,
        Span::styled(format!(" · {place} "), theme.faint),
    ]);
    top.push_span(Span::styled("─".repeat(width.saturating_sub(top.width() + 1)) + "╮", edge));

    let mut body = if lines.is_none() { original(located, false, inner, theme) } else { vec![] };
    body.extend(conversation(located, inner, now, theme));
    if let Some(alarm) = document::alarm_text(thread) {
        let rows = prose(&format!("! {alarm}"), inner).into_iter();
        body.extend(rows.map(|row| Span::styled(row, theme.alarm).into()));
    } else if let Some(work) = document::work_text(thread.stored_work(), RepoPath::to_string) {
        body.push(Span::styled(fit(&work, inner), theme.faint).into());
    }
    let framed = |mut row: Line<'static>| {
        let padding = " ".repeat(inner.saturating_sub(row.width()));
        row.spans.insert(0, Span::styled("│ ", edge));
        row.spans.push(Span::styled(padding + " │", edge));
        row
    };
    let bottom = Span::styled(format!("╰{}╯", "─".repeat(width.saturating_sub(2))), edge);
    [top].into_iter().chain(body.into_iter().map(framed)).chain([bottom.into()]).collect()
}
