//! Rows and columns of an area.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Widget;

/// One row of an area.
pub fn row_of(area: Rect, row: usize) -> Rect {
    Rect { y: area.y.saturating_add(cells(row)), height: 1, ..area }.intersection(area)
}

/// An area without its first columns.
pub fn indented(area: Rect, columns: usize) -> Rect {
    let columns = cells(columns).min(area.width);
    Rect { x: area.x + columns, width: area.width - columns, ..area }
}

pub fn cells(count: usize) -> u16 {
    u16::try_from(count).unwrap_or(u16::MAX)
}

/// Text at both ends of a row. Where they meet, the right one wins.
pub fn both_ends(buffer: &mut Buffer, area: Rect, left: &Line<'_>, right: &Line<'_>) {
    let room = usize::from(area.width).saturating_sub(right.width());
    left.render(Rect { width: cells(room), ..area }, buffer);
    right.render(indented(area, room), buffer);
}
