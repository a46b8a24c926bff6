//! Threads as JSON, as rows of a list, and in full.

use anstyle::Style;
use bstr::ByteSlice;
use rayon::prelude::*;
use serde::Serialize;

use super::table::{self, Cell};
use super::{Palette, paint, some_of};
use crate::cli::output::Output;
use crate::model::{Author, Intent, Side, Status, Thread, Time};
use crate::review::views::{ThreadView, VERSION};
use crate::review::{Excerpt, Report, Review, Shown, Upstream};
use crate::text::{Text, safe};

/// `{"version", "branch", "threads"}`, and the fields of `more`.
pub(in crate::cli) fn json<T: Sync>(
    out: &mut Output,
    review: &Review,
    items: &[T],
    view: impl Fn(&T) -> ThreadView + Sync,
    more: impl Serialize,
) {
    #[derive(Serialize)]
    struct Answer<'a, T, M> {
        version: u32,
        branch: Option<&'a str>,
        threads: Vec<T>,
        #[serde(flatten)]
        more: M,
    }
    let (version, branch) = (VERSION, review.branch().name.as_deref());
    if out.is_terminal {
        return out.json(&Answer {
            version,
            branch,
            threads: items.iter().map(view).collect(),
            more,
        });
    }
    // A long list is encoded in parallel and written in parts, between the two halves of an empty one.
    let empty = Answer { version, branch, threads: Vec::<()>::new(), more };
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
    parts
        .enumerate()
        .for_each(|(position, encoded)| out.bytes(&encoded[usize::from(position == 0)..]));
    out.bytes(&[b"]", end, b"\n"].concat());
}

/// The answer of a command that changed these threads.
pub(in crate::cli) fn changed(out: &mut Output, review: &Review, threads: &[Shown]) {
    match out.is_json {
        true => json(out, review, threads, |shown| review.thread_view(shown), ()),
        false => list(out, review, threads, false),
    }
}

pub(in crate::cli) fn list(
    out: &mut Output,
    review: &Review,
    threads: &[Shown],
    with_branches: bool,
) {
    let row = |shown: &Shown| {
        let mut cells = brief(out, shown);
        if with_branches {
            cells.insert(2, (Style::new(), branch_title(review, &shown.thread)));
        }
        cells
    };
    let rows: Vec<Vec<Cell>> = threads.iter().map(row).collect();
    table::print(out, &rows);
}

/// Label, state, place and the start of the first comment.
pub(in crate::cli) fn brief(out: &Output, shown: &Shown) -> Vec<Cell> {
    let comments: Vec<_> = shown.thread.comments().collect();
    let mut gist = first_line(comments[0].body);
    if comments.len() > 1 {
        gist = format!("[+{}] {gist}", comments.len() - 1);
    }
    vec![
        (out.palette.label, shown.thread.label.to_string()),
        state(&out.palette, shown),
        (Style::new(), place(out, shown)),
        (Style::new(), gist),
    ]
}

pub(in crate::cli) fn first_line(text: &str) -> String {
    let mut lines = text.lines();
    let first = safe::line(lines.next().unwrap_or_default().trim()).replace('\t', " ");
    if lines.next().is_some() { first + " …" } else { first }
}

pub(in crate::cli) fn branch_title(review: &Review, thread: &Thread) -> String {
    let Some(branch) = review.branch_by_id(thread.opening().branch) else { return String::new() };
    format!(
        "{}{}",
        safe::line(branch.title()),
        if branch.gone_at.is_some() { " (deleted)" } else { "" }
    )
}

pub(in crate::cli) fn state(palette: &Palette, shown: &Shown) -> Cell {
    let thread = &shown.thread;
    let (style, word) = match thread.status() {
        _ if thread.is_deleted() => (palette.faint, "deleted"),
        _ if shown.regressed => (palette.alarm, "regressed"),
        Status::Open => (palette.strong, "open"),
        Status::Handled => {
            (palette.waiting, if thread.is_declined() { "declined" } else { "handled" })
        }
        Status::Resolved => (palette.good, "resolved"),
    };
    match thread.opening().intent {
        Intent::Change => (style, word.to_owned()),
        intent => (style, format!("{word} {}", intent.name())),
    }
}

fn line_span(lines: &std::ops::Range<usize>) -> String {
    if lines.len() <= 1 {
        (lines.start + 1).to_string()
    } else {
        format!("{}-{}", lines.start + 1, lines.end)
    }
}

/// `src/a.rs:3-4`. An outdated thread never gets a line that could be taken for today's.
pub(in crate::cli) fn place(out: &Output, shown: &Shown) -> String {
    let Some(path) = &shown.location.path else { return "(whole review)".to_owned() };
    let mut place = out.path(path);
    place.extend(shown.location.lines.as_ref().map(|lines| format!(":{}", line_span(lines))));
    place.extend((shown.thread.opening().side == Side::Old).then_some(" (old)"));
    place.extend(shown.thread.opening().pinned.is_some().then_some(" (pinned)"));
    place.extend(shown.location.outdated.then_some(" (outdated)"));
    place
}

pub(in crate::cli) fn speaker(author: &Author) -> String {
    format!("{}{}", safe::line(&author.name), if author.is_agent() { " (agent)" } else { "" })
}

pub(in crate::cli) fn local_time(at: Time) -> String {
    let timestamp = jiff::Timestamp::from_millisecond(at.0).unwrap_or_default();
    timestamp.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// The comments and the summary in the order in which they were written, one string a line.
pub(in crate::cli) fn conversation(palette: &Palette, thread: &Thread) -> Vec<String> {
    let comments = thread.comments().map(|comment| {
        let number = if comment.number == 1 {
            String::new()
        } else {
            format!("  {}.{}", thread.label, comment.number)
        };
        (
            comment.at,
            speaker(comment.author),
            format!("{number}{}", if comment.edited { "  edited" } else { "" }),
            comment.body,
        )
    });
    let summary = thread.handling().map(|(event, report)| {
        let did = if report.declined { "declined" } else { "handled" };
        (
            event.at,
            format!("{} {did} it", speaker(&event.author)),
            String::new(),
            report.summary.as_deref().unwrap_or_default(),
        )
    });
    let mut said: Vec<_> = comments.chain(summary).collect();
    said[1..].sort_by_key(|(at, ..)| *at);
    let mut lines = Vec::new();
    for (at, who, details, body) in said {
        lines.push(format!(
            "{}  {}",
            paint(palette.strong, who),
            paint(palette.faint, local_time(at) + &details)
        ));
        lines.extend(indented(body));
    }
    if let Some(suggestion) = &thread.opening().suggestion {
        lines.push(paint(
            palette.strong,
            if suggestion.is_empty() { "Suggestion: remove these lines" } else { "Suggestion" },
        ));
        lines.extend(indented(suggestion));
    }
    lines
}

fn indented(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(|line| {
        if line.is_empty() { String::new() } else { format!("    {}", safe::line(line)) }
    })
}

/// One thread with its conversation and its change.
pub(in crate::cli) fn full(out: &mut Output, report: &Report) {
    let (palette, thread, change) = (out.palette, &report.shown.thread, &report.change);
    let (style, word) = state(&palette, &report.shown);
    out.line(format!(
        "{}  {}  {}",
        paint(palette.label, thread.label),
        paint(style, word),
        place(out, &report.shown)
    ));
    out.line("");
    conversation(&palette, thread).into_iter().for_each(|line| out.line(line));

    let is_elsewhere = thread.opening().counted_in.is_some();
    if let Some(anchor) = thread
        .opening()
        .anchor
        .as_ref()
        .filter(|_| is_elsewhere || !change.is_changed() || change.before.is_none())
    {
        let start =
            report.shown.location.lines.as_ref().map_or(anchor.range().start, |lines| lines.start);
        let title = if report.shown.location.outdated {
            "The commented lines, as they were"
        } else {
            "The commented lines"
        };
        excerpt(
            out,
            title,
            &Excerpt { start, text: Text::new(anchor.text.0.clone()) },
            Style::new(),
        );
    }
    match (&change.before, &change.after) {
        _ if !change.is_changed() => {}
        (Some(before), Some(after)) => {
            excerpt(out, "Before", before, palette.old);
            excerpt(out, if change.is_live { "Now" } else { "After" }, after, palette.new);
        }
        _ => {
            out.line("");
            out.line(paint(
                palette.strong,
                if change.is_live { "Changed until now" } else { "Changed" },
            ));
            change
                .files
                .iter()
                .for_each(|file| super::diff::readable(out, file, &super::diff::Extras::default()));
        }
    }
    let findings = findings(out, report);
    out.bytes(if findings.is_empty() { b"" } else { b"\n" });
    findings.into_iter().for_each(|finding| out.line(paint(palette.alarm, finding)));
    if !report.left_out.is_empty() && thread.opening().path.is_none() {
        out.line(format!(
            "Left out of snapshots: {}",
            some_of(report.left_out.iter().map(|item| super::left_out_line(out, item)))
        ));
    }
}

fn excerpt(out: &mut Output, title: &str, excerpt: &Excerpt, style: Style) {
    let palette = out.palette;
    out.line("");
    out.line(paint(palette.strong, title));
    if excerpt.text.is_empty() {
        out.line(paint(palette.faint, "    (no lines)"));
    }
    let digits = (excerpt.start + excerpt.text.len()).to_string().len().max(4);
    for (line, number) in excerpt.text.lines().zip(excerpt.start + 1..) {
        let text = format!(" {}", safe::file_line(line));
        out.line(
            paint(palette.faint, format_args!("{number:>digits$} │"))
                + &paint(style, if text == " " { "" } else { &text }),
        );
    }
}

/// What the snapshots say that the summary might not.
pub(in crate::cli) fn findings(out: &Output, report: &Report) -> Vec<String> {
    let (thread, change) = (&report.shown.thread, &report.change);
    let label = thread.label;
    let mut findings = Vec::new();
    if change.is_unknown {
        findings.push(format!(
            "The snapshots of {label} have been dropped, so its change is not known."
        ));
    } else if thread.lacks_requested_change() {
        findings.push(format!("{label} was handled, but its region did not change."));
        findings.push(match report.changed_elsewhere.is_empty() {
            true => "Nothing else changed either.".to_owned(),
            false => format!(
                "What did change: {} (see `git crit diff {label} --all`).",
                some_of(report.changed_elsewhere.iter().map(|path| out.path(path)))
            ),
        });
    }
    if thread.status() != Status::Open && change.is_live {
        findings.push(format!("{label} has no after snapshot, so its change runs until now."));
    }
    if report.shown.regressed {
        findings.push(format!(
            "{label} has regressed: its fix was undone, and the rejected text is back."
        ));
    } else if report.changed_again {
        let since = if thread.handling().is_some() { "handled" } else { "resolved" };
        findings.push(format!("{label}'s region changed again after it was {since}."));
    }
    if change.upstream == Upstream::Conflict {
        findings.push(format!(
            "Upstream's edits conflict with what {label} was written on, so they are not left out."
        ));
    }
    findings
}
