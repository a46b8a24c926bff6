//! The inbox, over whatever is on screen.

use ratatui::Frame;
use ratatui::layout::Constraint;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph};

use super::bars::hints;
use super::geometry::cells;
use super::panels::frame_of;
use crate::document;
use crate::ops::InboxItem;
use crate::text::safe;
use crate::tui::app::App;
use crate::tui::glyphs::{self, fit, fit_path};

const WIDEST: u16 = 100;

pub fn inbox(frame: &mut Frame<'_>, app: &App, items: &[InboxItem], cursor: usize) {
    let (theme, body) = (&app.pane.theme, app.areas.body);
    let width = body.width.min(WIDEST);
    let (room, mut rows, mut chosen) = (usize::from(width) - 6, Vec::new(), 0..0);
    for (position, item) in items.iter().enumerate() {
        let bar = Span::styled(if position == cursor { "▌ " } else { "  " }, theme.accent);
        let title = format!("{}  ", fit(&safe::line(&item.title()), room / 2));
        let place = if item.is_here { "here".to_owned() } else { item.place() };
        let place = fit_path(&place, room.saturating_sub(glyphs::width(&title)));
        let start = rows.len();
        let heading = [Span::styled(title, theme.strong), Span::styled(place, theme.faint)];
        rows.push(Line::from_iter([bar.clone()].into_iter().chain(heading)));
        for reason in document::inbox_reasons(item) {
            rows.push(Line::from_iter([bar.clone(), fit(&format!("  {reason}"), room).into()]));
        }
        if position == cursor {
            chosen = start..rows.len();
        }
    }
    if items.is_empty() {
        rows.push(Line::from("Nothing waits for you."));
    }
    let area = body.centered(Constraint::Max(width), Constraint::Max(cells(rows.len() + 2)));
    let keys = [("↑↓", "choose"), ("Enter", "review it"), ("Esc", "close")];
    let block = frame_of(theme)
        .title(Span::styled(" Waiting for you ", theme.strong))
        .title_bottom(hints(&keys, room, theme));
    let top = chosen.end.saturating_sub(block.inner(area).height.into()).min(chosen.start);
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(rows).scroll((cells(top), 0)).block(block), area);
}
