//! One file's diff for a person: coloured, with the changed words picked out.

use std::ops::Range;

use anstyle::Style;

use super::threads::boxed;
use crate::cli::output::Output;
use crate::cli::palette::paint;
use crate::document::{self, Emphasis, Invisible, PlacedThread, Row, RowOptions};
use crate::model::Side;
use crate::text::blocks::{self, Block, DiffLine};
use crate::text::lines::without_ending;
use crate::text::moves::MovedLines;
use crate::text::patch::{FileDiff, NO_NEWLINE};
use crate::text::safe;

pub fn print_rows(
    out: &mut Output,
    file: Option<&FileDiff>,
    threads: &[PlacedThread<'_>],
    remarks: &[String],
    moves: &[MovedLines],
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
            (Row::Line(line), Some(file)) => print_line(out, file, line, moves),
            _ => {}
        }
    }
}

/// What follows a block's header and its remark.
pub fn heading(file: &FileDiff, block: &Block, remark: &str) -> String {
    let gap = if remark.is_empty() { " " } else { " · " };
    let heading = blocks::heading(file.old_text(), 0..block.old.start);
    heading.map_or(String::new(), |it| format!("{gap}{}", safe::file_line(it)))
}

fn print_line(out: &mut Output, file: &FileDiff, line: DiffLine, moves: &[MovedLines]) {
    let ((side, number), text) = (line.place(), without_ending(file.line(line)));
    let (mut style, mut emphasis) = (Style::new(), Emphasis::default());
    if let Some([old, new]) = document::moved_line(moves, line, side).and(out.palette.moved) {
        style = if side == Side::Old { old } else { new };
    } else if line.is_changed {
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
