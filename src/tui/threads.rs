//! Threads as rows of styled text, for the diff, the list and the card.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::glyphs::{self, fit, plain, prose, wrap};
use super::theme::Theme;
use crate::model::{Author, Intent, Side, Status, Time};
use crate::review::Shown;
use crate::text::Text;

/// Of longer original text, a box in the diff shows only the start.
const MOST_QUOTED_LINES: usize = 8;

pub(super) fn state(shown: &Shown, theme: &Theme) -> Span<'static> {
    let thread = &shown.thread;
    let (word, style) = match thread.status() {
        _ if shown.regressed => ("regressed", theme.alarm),
        Status::Open => ("open", theme.accent),
        Status::Handled if thread.is_declined() => ("declined", theme.waiting),
        Status::Handled => ("handled", theme.waiting),
        Status::Resolved => ("resolved", theme.good),
    };
    match thread.opening().intent {
        Intent::Change => Span::styled(word, style),
        intent => Span::styled(format!("{word} {}", intent.name()), style),
    }
}

/// `3` or `3-5`, for lines that are counted from 0.
pub(super) fn numbers(lines: &Range<usize>) -> String {
    match lines.len() {
        0 | 1 => (lines.start + 1).to_string(),
        _ => format!("{}-{}", lines.start + 1, lines.end),
    }
}

/// `line 3`, `old lines 3-5`.
pub(super) fn lines_name(side: Side, lines: &Range<usize>) -> String {
    let (old, plural) = (side == Side::Old, lines.len() > 1);
    format!(
        "{}line{} {}",
        if old { "old " } else { "" },
        if plural { "s" } else { "" },
        numbers(lines)
    )
}

pub(super) fn place(shown: &Shown) -> String {
    let Some(path) = &shown.location.path else { return "whole review".to_owned() };
    match &shown.location.lines {
        Some(lines) if shown.thread.opening().side == Side::Old => {
            format!("{path}:{} (old)", numbers(lines))
        }
        Some(lines) => format!("{path}:{}", numbers(lines)),
        None if shown.location.outdated => format!("{path} (outdated)"),
        None => path.to_string(),
    }
}

pub(super) fn age(at: Time, now: Time) -> String {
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
    let badge = match theme.has_color {
        true => Span::styled(badge, style.reversed()),
        false => Span::raw(format!("[{}]", badge.trim())),
    };
    let name = Span::styled(format!(" {} ", fit(&author.name, 30)), style.bold());
    Line::from(vec![badge, name, Span::styled(detail, theme.faint)])
}

/// Code in rows of this width, after a sign.
fn code(text: &[u8], sign: &str, style: Style, width: usize) -> Vec<Line<'static>> {
    let text = Text::new(text);
    let rows = text
        .contents()
        .flat_map(|line| wrap(line, width.saturating_sub(2)).map(move |row| plain(&line[row])));
    rows.map(|row| Line::from(Span::styled(format!("{sign} {row}"), style))).collect()
}

/// The lines that the thread was written on.
pub(super) fn original(shown: &Shown, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let anchor = shown.thread.opening().anchor.as_ref();
    anchor.map(|anchor| code(&anchor.text.0, "┆", theme.faint, width)).unwrap_or_default()
}

/// The comments, the suggestion and the summary, in the order in which they were written.
pub(super) fn conversation(
    shown: &Shown,
    width: usize,
    now: Time,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let thread = &shown.thread;
    let mut said: Vec<(Time, &Author, &str, &str)> = thread
        .comments()
        .map(|said| (said.at, said.author, if said.edited { "edited, " } else { "" }, said.body))
        .collect();
    said.extend(thread.handling().map(|(event, report)| {
        let did = if report.declined { "declined it, " } else { "handled it, " };
        (event.at, &event.author, did, report.summary.as_deref().unwrap_or_default())
    }));
    said[1..].sort_by_key(|(at, ..)| *at);
    let mut rows = Vec::new();
    for (position, (at, author, did, body)) in said.into_iter().enumerate() {
        rows.push(byline(author, format!("{did}{}", age(at, now)), theme));
        rows.extend(prose(body, width).into_iter().map(Line::from));
        match thread.opening().suggestion.as_deref().filter(|_| position == 0) {
            Some("") => rows.push(Span::styled("Suggestion: remove the lines", theme.alarm).into()),
            Some(lines) => rows.extend(code(lines.as_bytes(), "+", theme.good, width)),
            None => {}
        }
    }
    rows
}

/// A thread in a frame. `lines` is where this diff has its text, if it does.
pub(super) fn boxed(
    shown: &Shown,
    lines: Option<&Range<usize>>,
    width: usize,
    now: Time,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let (thread, inner) = (&shown.thread, width.saturating_sub(4));
    let (opening, state) = (thread.opening(), state(shown, theme));
    let edge = state.style;
    let place = match (lines, &opening.anchor) {
        (Some(lines), _) => lines_name(opening.side, lines),
        (None, Some(anchor)) if shown.location.outdated => {
            format!("outdated, was {}", lines_name(opening.side, &anchor.range()))
        }
        (None, Some(_)) => "on another version".to_owned(),
        (None, None) if shown.location.outdated => "outdated".to_owned(),
        (None, None) => if opening.path.is_some() { "file" } else { "review" }.to_owned(),
    };
    let mut top = Line::from(vec![
        Span::styled("╭─ ", edge),
        Span::styled(format!("{} ", thread.label), edge.bold()),
        state,
        Span::styled(format!(" · {place} "), theme.faint),
    ]);
    top.push_span(Span::styled("─".repeat(width.saturating_sub(top.width() + 1)) + "╮", edge));

    let mut body = if lines.is_none() { original(shown, inner, theme) } else { Vec::new() };
    if body.len() > MOST_QUOTED_LINES + 1 {
        let more = glyphs::count(body.split_off(MOST_QUOTED_LINES).len(), "more line");
        body.push(Span::styled(format!("┆ … {more}"), theme.faint).into());
    }
    body.extend(conversation(shown, inner, now, theme));
    if thread.lacks_requested_change() {
        body.push(Span::styled(fit("! Its region did not change.", inner), theme.alarm).into());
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
