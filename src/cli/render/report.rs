//! One thread in full.

use anstyle::Style;

use super::diff::Printer;
use super::threads;
use crate::analysis::{Excerpt, Location};
use crate::cli::output::Output;
use crate::cli::palette::paint;
use crate::document;
use crate::document::{CommitView, WorkSection};
use crate::error::Result;
use crate::model::{FileWork, Reason};
use crate::ops::ThreadReport;
use crate::text::lines::Text;
use crate::text::safe;
use crate::workspace::Workspace;

/// One thread with its conversation and its change.
pub fn print_report(
    out: &mut Output,
    workspace: &Workspace,
    report: &ThreadReport,
    printer: &mut Printer,
) -> Result<()> {
    let (palette, thread, change) = (out.palette, &report.located.thread, &report.change);
    out.line(threads::heading(out, &report.located));
    out.line("");
    out.lines(threads::conversation(&palette, thread));

    let shows_work = document::goes_beyond_region(&report.work);
    let has_region =
        report.work.files.iter().flat_map(FileWork::reasons).any(|it| it == Reason::Region);
    let is_in_excerpts = thread.opening().counted_in.is_none()
        && if shows_work { has_region } else { change.is_changed() && change.before.is_some() };
    if let Some(anchor) = &thread.opening().anchor
        && !is_in_excerpts
    {
        let Location { lines, outdated, .. } = &report.located.location;
        let start = lines.as_ref().map_or(anchor.range().start, |lines| lines.start);
        let title = format!("The commented lines{}", if *outdated { ", as they were" } else { "" });
        let text = Text::new(anchor.text.0.clone());
        excerpt(out, &title, &Excerpt { start, text }, Style::new());
    }
    if thread.is_on_message()
        && !change.is_changed()
        && let Some(commit) = CommitView::of(&report.located)
    {
        excerpt(
            out,
            "The message",
            &Excerpt { start: 0, text: Text::new(commit.message) },
            Style::new(),
        );
    }
    match (&change.before, &change.after) {
        _ if shows_work => print_work(
            out,
            printer,
            document::work_sections(workspace, &report.work, |path| out.path(path))?,
        ),
        _ if !change.is_changed() => {}
        (Some(before), Some(after)) => {
            excerpt(out, "Before", before, palette.old);
            excerpt(out, if change.is_live { "Now" } else { "After" }, after, palette.new);
        }
        _ => {
            let title = if change.is_live { "Changed until now" } else { "Changed" };
            out.lines(["", &paint(palette.strong, title)]);
            let patches = Vec::from_iter(change.patches());
            printer.follow_moves_in(out, &patches);
            for file in &patches {
                printer.readable(out, Some(file), &[], &[]);
            }
        }
    }
    let warnings = document::warning_texts(report, |path| out.path(path));
    if !warnings.is_empty() {
        out.line(format_args!("\n{}", paint(palette.alarm, warnings.join("\n"))));
    }
    if thread.is_on_whole_review()
        && let Some(left_out) = document::left_out_text(&report.left_out, |path| out.path(path))
    {
        out.line(left_out);
    }
    Ok(())
}

fn print_work(out: &mut Output, printer: &mut Printer, sections: Vec<WorkSection>) {
    // Each heading starts another comparison.
    for part in sections.chunk_by(|_, next| !matches!(next, WorkSection::Heading(_))) {
        printer.follow_moves_in(out, part.iter().filter_map(WorkSection::diff));
        for section in part {
            match section {
                WorkSection::Heading(text) => out.lines(["", &paint(out.palette.strong, text)]),
                WorkSection::Diff { diff, remarks } => printer.readable(
                    out,
                    Some(diff),
                    &[],
                    &Vec::from_iter(remarks.iter().map(|it| it.text.clone())),
                ),
                WorkSection::Folded(remark) => out.line(paint(out.palette.label, &remark.text)),
            }
        }
    }
}

fn excerpt(out: &mut Output, title: &str, excerpt: &Excerpt, style: Style) {
    let palette = out.palette;
    out.lines(["", &paint(palette.strong, title)]);
    if excerpt.text.is_empty() {
        out.line(paint(palette.faint, "    (no lines)"));
    }
    let digits = (excerpt.start + excerpt.text.len()).to_string().len().max(4);
    for (line, number) in excerpt.text.lines().zip(excerpt.start + 1..) {
        let text = format!(" {}", safe::file_line(line));
        let gutter = paint(palette.faint, format_args!("{number:>digits$} │"));
        out.line(gutter + &paint(style, if text == " " { "" } else { &text }));
    }
}
