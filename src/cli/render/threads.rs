//! Threads as JSON, as rows of a list, and with their conversations.

use anstyle::Style;
use bstr::ByteSlice;
use rayon::prelude::*;
use serde::Serialize;

use super::table::{self, Cell, cut};
use crate::analysis::LocatedThread;
use crate::cli::output::Output;
use crate::cli::palette::{Palette, paint};
use crate::document::{self, Envelope, MessageKind, Place, ThreadState, ThreadView};
use crate::model::{Round, Status, Thread, Time};
use crate::ops::ThreadReport;
use crate::text::safe;
use crate::workspace::Workspace;

/// How much of a request is shown beside the agent's summary.
const REQUEST_COLUMNS: usize = 40;

/// `{"version", "branch", "threads"}`, and the fields of `more`.
pub fn json(
    out: &mut Output,
    workspace: &Workspace,
    threads: &[LocatedThread],
    more: impl Serialize,
) {
    json_of(out, workspace, threads, |located| document::thread_view(workspace, located), more);
}

/// The same, with each thread's change.
pub fn reports_json(
    out: &mut Output,
    workspace: &Workspace,
    reports: &[ThreadReport],
    more: impl Serialize,
) {
    json_of(out, workspace, reports, |report| document::report_view(workspace, report), more);
}

fn json_of<T: Sync>(
    out: &mut Output,
    workspace: &Workspace,
    items: &[T],
    view: impl Fn(&T) -> ThreadView + Sync,
    more: impl Serialize,
) {
    #[derive(Serialize)]
    struct Fields<M> {
        threads: Vec<ThreadView>,
        #[serde(flatten)]
        more: M,
    }
    if out.is_terminal {
        return out.answer(workspace, Fields { threads: items.iter().map(view).collect(), more });
    }
    // A long list is encoded in parallel and written in parts, between the two halves of an empty one.
    let empty = Envelope::of(workspace, Fields { threads: Vec::new(), more });
    let empty = safe::json(serde_json::to_vec(&empty).expect("views are plain data"));
    let (start, end) =
        empty.split_once_str("[]").expect("git allows no bracket in a branch's name");
    let encode = |some: &[T]| {
        let mut encoded = Vec::with_capacity(some.len() * 640);
        for item in some {
            encoded.push(b',');
            serde_json::to_writer(&mut encoded, &view(item)).expect("views are plain data");
        }
        safe::json(encoded)
    };
    out.bytes(&[start, b"["].concat());
    let parts =
        items.chunks(2048).flat_map(|part| part.par_chunks(128).map(encode).collect::<Vec<_>>());
    for (position, encoded) in parts.enumerate() {
        out.bytes(&encoded[usize::from(position == 0)..]);
    }
    out.bytes(&[b"]", end, b"\n"].concat());
}

/// The answer of a command that changed these threads.
pub fn changed(out: &mut Output, workspace: &Workspace, threads: &[LocatedThread]) {
    if out.is_json {
        json(out, workspace, threads, ())
    } else {
        list(out, workspace, threads, false)
    }
}

pub fn list(
    out: &mut Output,
    workspace: &Workspace,
    threads: &[LocatedThread],
    with_branches: bool,
) {
    let row = |located: &LocatedThread| {
        let mut cells = brief(out, located);
        if with_branches {
            cells.insert(2, (Style::new(), branch_title(workspace, &located.thread)));
        }
        cells
    };
    let rows: Vec<Vec<Cell>> = threads.par_iter().map(row).collect();
    table::print(out, &rows);
}

/// Label, state, place and the start of the first comment.
pub fn brief(out: &Output, located: &LocatedThread) -> Vec<Cell> {
    let comments: Vec<_> = located.thread.comments().collect();
    let mut gist = first_line(comments[0].body);
    if comments.len() > 1 {
        gist = format!("[+{}] {gist}", comments.len() - 1);
    }
    if let Some(summary) = located.thread.summary() {
        gist = format!("{} → {}", cut(&gist, REQUEST_COLUMNS), first_line(summary));
    }
    vec![
        (out.palette.label, located.thread.label.to_string()),
        state(&out.palette, located),
        (Style::new(), place(out, located)),
        (Style::new(), gist),
    ]
}

pub fn first_line(text: &str) -> String {
    let mut lines = text.lines();
    let first = safe::line(lines.next().unwrap_or_default().trim()).replace('\t', " ");
    if lines.next().is_some() { first + " …" } else { first }
}

pub fn branch_title(workspace: &Workspace, thread: &Thread) -> String {
    let Some(branch) = workspace.branch_by_id(thread.opening().branch) else {
        return String::new();
    };
    let gone = if branch.gone_at.is_some() { " (deleted)" } else { "" };
    format!("{}{gone}", safe::line(branch.title()))
}

fn state(palette: &Palette, located: &LocatedThread) -> Cell {
    let style = match ThreadState::of(located) {
        ThreadState::Open => palette.strong,
        ThreadState::Handled | ThreadState::Declined => palette.waiting,
        ThreadState::Resolved => palette.good,
        ThreadState::Regressed => palette.alarm,
        ThreadState::Deleted => palette.faint,
    };
    let is_alarm =
        located.thread.status() == Status::Handled && located.thread.lacks_requested_change();
    (if is_alarm { palette.alarm } else { style }, document::state_label(located))
}

/// With the path as it would be typed here.
pub fn place(out: &Output, located: &LocatedThread) -> String {
    Place::of(located).label(|path| out.path(path))
}

/// Label, state and place.
pub fn heading(out: &Output, located: &LocatedThread) -> String {
    let (style, state) = state(&out.palette, located);
    let label = paint(out.palette.label, located.thread.label);
    format!("{label}  {}  {}", paint(style, state), place(out, located))
}

/// A thread in a frame, for among the lines of a diff.
pub fn boxed(out: &mut Output, located: &LocatedThread) {
    let palette = out.palette;
    // A pager such as delta would count a line that starts with a space as one of the file's.
    let edge = |sign: &str| paint(palette.label, sign);
    out.line(format!("{} {}", edge("┌"), heading(out, located)));
    if let Some(anchor) = &located.thread.opening().anchor
        && located.location.outdated
    {
        for line in anchor.text.0.lines_with_terminator() {
            let was = paint(palette.faint, format_args!("was: {}", safe::file_line(line)));
            out.line(format_args!("{} {was}", edge("│")));
        }
    }
    for line in conversation(&palette, &located.thread) {
        out.line(format_args!("{} {line}", edge("│")));
    }
    out.line(edge("└"));
}

pub fn local_time(at: Time) -> String {
    let timestamp = jiff::Timestamp::from_millisecond(at.0).unwrap_or_default();
    timestamp.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// One string a line.
pub fn conversation(palette: &Palette, thread: &Thread) -> Vec<String> {
    let mut lines = Vec::new();
    for message in document::conversation(thread) {
        let mut details = local_time(message.at);
        if let MessageKind::Comment { number, is_edited } = message.kind {
            if number > 1 {
                details += &format!("  {}.{number}", thread.label);
            }
            if is_edited {
                details += "  edited";
            }
        }
        lines.push(if message.kind == MessageKind::Suggestion {
            paint(palette.strong, message.suggestion_title())
        } else {
            let who = document::speaker(message.author) + message.verb();
            format!("{}  {}", paint(palette.strong, who), paint(palette.faint, details))
        });
        lines.extend(indented(message.body));
    }
    lines
}

pub fn indented(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(|line| {
        if line.is_empty() { String::new() } else { format!("    {}", safe::line(line)) }
    })
}

/// "Round 2, the staged changes: Add the ledger"
pub fn round_line(round: &Round) -> String {
    format!("Round {}, {}", round.number, round_subject(round))
}

pub fn round_subject(round: &Round) -> String {
    let title = round.title.as_ref().map(|title| format!(": {title}")).unwrap_or_default();
    safe::line(&format!("{}{title}", round.source)).into_owned()
}
