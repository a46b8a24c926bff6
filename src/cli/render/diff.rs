//! Diffs: coloured with the changed words picked out for a person, and exact patches for a pipe.

use std::ops::Range;

use anstyle::Style;
use clap::Args;
use rayon::prelude::*;

use super::table;
use super::threads::boxed;
use crate::cli::output::Output;
use crate::cli::palette::paint;
use crate::document::{self, Emphasis, Invisible, PlacedThread, Row, RowOptions};
use crate::error::Result;
use crate::model::Side;
use crate::text::blocks::{self, Block, DiffLine};
use crate::text::lines::without_ending;
use crate::text::patch::{Binary, FileDiff, NO_NEWLINE};
use crate::text::plural::count;
use crate::text::safe;

/// How many files are read and compared at a time, so that a pager starts at once.
const FILES_AT_ONCE: usize = 64;

#[derive(Args, Clone, Copy, Default)]
pub struct FormArgs {
    /// Show only how many lines changed in each file
    #[arg(long, conflicts_with = "name_only")]
    pub stat: bool,
    /// Show only the names of the files
    #[arg(long)]
    pub name_only: bool,
}

/// Calls `visit` with each file and its diff, without holding them all.
pub fn each_diff<F: Sync, D: Send>(
    out: &mut Output,
    files: &[F],
    diff: impl Fn(&F) -> Result<D> + Sync,
    mut visit: impl FnMut(&mut Output, &F, D),
) -> Result<()> {
    for some in files.chunks(FILES_AT_ONCE) {
        if out.is_closed() {
            break;
        }
        let diffs: Vec<D> = some.par_iter().map(&diff).collect::<Result<_>>()?;
        for (file, diff) in some.iter().zip(diffs) {
            visit(out, file, diff);
        }
    }
    Ok(())
}

/// Prints files in the form asked for. A summary needs them all first, so end with [`finish`](Self::finish).
pub struct Printer {
    form: FormArgs,
    /// Whether a patch has each hunk's heading, as the form for a person always has.
    pub has_headings: bool,
    counts: Vec<(String, Option<(usize, usize)>)>,
}

impl Printer {
    pub fn new(form: FormArgs) -> Self {
        Self { form, has_headings: false, counts: Vec::new() }
    }

    pub fn is_summary(&self) -> bool {
        self.form.stat || self.form.name_only
    }

    /// `remarks` has one for each hunk and then one for a change without lines, or is empty.
    pub fn file(&mut self, out: &mut Output, file: &FileDiff, remarks: &[String]) {
        if self.form.name_only {
            out.line(file.path());
        } else if self.form.stat {
            let (old, new) = (file.old_path(), file.path());
            let name = if old == new { new.to_string() } else { format!("{old} => {new}") };
            self.counts
                .push((name, if file.is_binary() { None } else { Some(file.line_counts()) }));
        } else if out.is_terminal || out.palette.has_diff_colors {
            readable(out, Some(file), &[], remarks);
        } else {
            let mut bytes = Vec::new();
            file.write_patch(&mut bytes, Binary::Included, &|block| {
                let remark = block.remark(remarks);
                let heading =
                    if self.has_headings { heading(file, block, &remark) } else { String::new() };
                remark + &heading
            });
            out.bytes(&bytes);
        }
    }

    pub fn finish(self, out: &mut Output) {
        if self.counts.is_empty() {
            return;
        }
        let palette = out.palette;
        let row = |(name, lines): &(String, Option<(usize, usize)>)| match lines {
            Some((added, removed)) => vec![
                (Style::new(), name.clone()),
                (palette.new, format!("+{added}")),
                (palette.old, format!("-{removed}")),
            ],
            None => vec![(Style::new(), name.clone()), (Style::new(), "binary".to_owned())],
        };
        table::print(out, &self.counts.iter().map(row).collect::<Vec<_>>());
        let lines = self.counts.iter().filter_map(|(_, lines)| *lines);
        let added = count(lines.clone().map(|(added, _)| added).sum(), "insertion");
        let removed = count(lines.map(|(_, removed)| removed).sum(), "deletion");
        out.line(format!("{} changed, {added}(+), {removed}(-)", count(self.counts.len(), "file")));
    }
}

/// A file's diff, with its threads under their lines.
pub fn readable(
    out: &mut Output,
    file: Option<&FileDiff>,
    threads: &[PlacedThread<'_>],
    remarks: &[String],
) {
    let palette = out.palette;
    let mut rows = document::rows(file, threads, &RowOptions::default());
    if let Some(file) = file {
        let mut header = file.header();
        // A pager such as delta names a file by these lines, and drops whatever precedes its first `@@`.
        if let Some(first) = rows.iter().position(|row| matches!(row, Row::Block(_))) {
            rows[..=first].rotate_right(1);
        } else if !threads.is_empty() {
            rows.insert(0, Row::Block(Box::default()));
        }
        if file.hunks.is_empty() && !file.is_binary() && !threads.is_empty() {
            header.extend(file.name_lines());
        }
        out.lines(header.iter().map(|line| paint(palette.meta, line.trim_end())));
        out.lines(remarks.get(file.hunks.len()).map(|it| paint(palette.label, it)));
    }
    for row in rows {
        match (row, file) {
            (Row::Thread(thread), _) => boxed(out, thread.located),
            (Row::Block(block), Some(file)) => {
                let remark = block.remark(remarks);
                let header = paint(palette.frag, block.header());
                let heading = heading(file, &block, &remark);
                out.line(header + &paint(palette.label, remark) + &heading);
            }
            (Row::Line(line), Some(file)) => print_line(out, file, line),
            _ => {}
        }
    }
}

/// What follows a block's header and its remark.
fn heading(file: &FileDiff, block: &Block, remark: &str) -> String {
    let gap = if remark.is_empty() { " " } else { " · " };
    let heading = blocks::heading(file.old_text(), 0..block.old.start);
    heading.map_or(String::new(), |it| format!("{gap}{}", safe::file_line(it)))
}

fn print_line(out: &mut Output, file: &FileDiff, line: DiffLine) {
    let ((side, number), text) = (line.place(), without_ending(file.line(line)));
    let (mut style, mut emphasis) = (Style::new(), Emphasis::default());
    if line.is_changed {
        style = if side == Side::Old { out.palette.old } else { out.palette.new };
        emphasis =
            document::emphasis(&file.hunks, [file.old_text(), file.new_text()], side, number)
                .unwrap_or_default();
    }
    let spell =
        |bytes: Range<usize>| safe::line(&String::from_utf8_lossy(&text[bytes])).into_owned();
    let (mut painted, mut done) = (format!("{style}{}", line.sign()), 0);
    if out.palette.has_diff_colors {
        for word in emphasis.words {
            let changed = paint(style.invert(), spell(word.clone()));
            painted += &format!("{}{changed}{style}", spell(done..word.start));
            done = word.end;
        }
    }
    let ending = if emphasis.invisible == Some(Invisible::Crlf) { "^M" } else { "" };
    out.line(format_args!("{painted}{}{ending}{style:#}", spell(done..text.len())));
    if !file.line(line).ends_with(b"\n") {
        out.line(NO_NEWLINE);
    }
}
