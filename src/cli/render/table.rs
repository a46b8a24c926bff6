//! Aligned columns. On a terminal the last one is cut to fit.

use std::fmt::Write;

use anstyle::Style;
use comfy_table::{Table, presets};
use rayon::prelude::*;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::cli::output::Output;

/// One long path must not push every row's last column off the screen.
const WIDEST_ALIGNED: usize = 48;
const NARROWEST_LAST: usize = 16;

/// Safe text, and its style.
pub type Cell = (Style, String);

pub fn print(out: &mut Output, rows: &[Vec<Cell>]) {
    let mut widest = vec![""; rows.iter().map(Vec::len).max().unwrap_or(1)];
    for (column, widest) in widest.iter_mut().enumerate().rev().skip(1) {
        let texts =
            rows.iter().filter_map(|row| Some((row.get(column)?.1.width(), &*row[column].1)));
        *widest = texts
            .filter(|(width, _)| *width <= WIDEST_ALIGNED)
            .max_by_key(|it| it.0)
            .unwrap_or_default()
            .1;
    }
    let room = out.width();
    for part in rows.par_chunks(256).map(|rows| lay_out(rows, &widest, room)).collect::<Vec<_>>() {
        out.bytes(part.as_bytes());
    }
}

/// A long table is laid out in parts, which line up because each has the row of the widest cells.
fn lay_out(rows: &[Vec<Cell>], widest: &[&str], room: Option<usize>) -> String {
    let (last, mut printed) = (widest.len() - 1, String::new());
    // The table is laid out in plain text, with a stand-in for each cell that must not widen it.
    let is_aligned = |column: usize, text: &str| {
        text.is_empty() || (column < last && text.width() <= WIDEST_ALIGNED)
    };
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows.iter().map(|row| {
        row.iter().enumerate().map(|(at, (_, text))| if is_aligned(at, text) { text } else { "…" })
    }));
    table.add_row(widest);
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    for (row, laid_out) in rows.iter().zip(table.lines()) {
        let (mut rest, mut used, mut is_pushed) = (&*laid_out, 0, false);
        for (column, (style, text)) in row.iter().enumerate().filter(|(_, cell)| !cell.1.is_empty())
        {
            let stand_in = if is_aligned(column, text) { text } else { "…" };
            let (gap, after) = rest.split_once(stand_in).unwrap_or(("  ", rest));
            let gap = if is_pushed { "  " } else { gap };
            let text = match room {
                Some(room) if column == last => &cut(text, room.saturating_sub(used + gap.len())),
                _ => text,
            };
            (rest, used, is_pushed) =
                (after, used + gap.len() + text.width(), is_pushed || stand_in != text);
            let _ = write!(printed, "{gap}{style}{text}{style:#}");
        }
        printed.push('\n');
    }
    printed
}

pub fn cut(text: &str, room: usize) -> String {
    let (room, mut used) = (room.max(NARROWEST_LAST), 0);
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < room
    };
    if text.width() <= room {
        text.to_owned()
    } else {
        text.chars().take_while(fits).chain(['…']).collect()
    }
}
