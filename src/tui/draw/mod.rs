//! Draws the state. Only what is on screen is looked at.

mod bars;
mod card;
mod code;
mod diff;
mod files;
mod geometry;
mod inbox;
mod panels;
mod question;

use ratatui::Frame;

use super::app::{App, Focus};

const SMALLEST: (u16, u16) = (30, 8);

pub fn screen(frame: &mut Frame<'_>, app: &mut App) {
    let area = frame.area();
    app.arrange(area);
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        return frame.render_widget("Too small a window", area);
    }
    if matches!(app.focus, Focus::Card(_)) {
        card::card(frame, app);
    } else {
        files::list(frame.buffer_mut(), app);
        diff::pane(frame, app);
    }
    panels::picker(frame, app);
    question::question(frame, app);
    panels::help(frame.buffer_mut(), app);
    bars::title(frame.buffer_mut(), app);
    bars::status(frame, app);
}
