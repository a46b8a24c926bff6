//! Aligned columns. On a terminal the last one is cut to fit.

use anstyle::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::paint;
use crate::cli::output::Output;

/// One long path must not push every row's last column off the screen.
const WIDEST_ALIGNED: usize = 48;
const NARROWEST_LAST: usize = 16;

/// Safe text, and its style.
pub(in crate::cli) type Cell = (Style, String);

pub(in crate::cli) fn print(out: &mut Output, rows: &[Vec<Cell>]) {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widest = |column: usize| {
        rows.iter()
            .filter_map(|row| Some(row.get(column)?.1.width()))
            .filter(|&width| width <= WIDEST_ALIGNED)
            .max()
    };
    let widths: Vec<usize> = (0..columns).map(|column| widest(column).unwrap_or(0)).collect();
    let room = out.width();
    for row in rows {
        let (mut line, mut used, mut column_start) = (String::new(), 0, 0);
        for (column, (style, text)) in row.iter().enumerate() {
            if !text.is_empty() {
                let gap = if used == 0 { column_start } else { column_start.max(used + 2) - used };
                let is_last = column + 1 == columns;
                let text = room.filter(|_| is_last).map_or(text.clone(), |room| {
                    cut(text, room.saturating_sub(used + gap).max(NARROWEST_LAST))
                });
                used += gap + text.width();
                line += &(" ".repeat(gap) + &paint(*style, text));
            }
            column_start += widths[column] + if widths[column] == 0 { 0 } else { 2 };
        }
        out.line(line);
    }
}

fn cut(text: &str, room: usize) -> String {
    if text.width() <= room {
        return text.to_owned();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < room
    };
    text.chars().take_while(fits).chain(['…']).collect()
}
