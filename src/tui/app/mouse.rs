//! Clicks, drags and the wheel.

use ratatui::crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::{App, Mode};
use crate::model::Side;
use crate::tui::document::Row;
use crate::tui::keys::{Action, Way};

const WHEEL_ROWS: usize = 3;
/// A click this near the start of a row of the files pane is on its tick.
const TICK_COLUMNS: u16 = 2;

impl App {
    pub(super) fn mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let is_on_panes = matches!(self.mode, Mode::Diff | Mode::Files);
        match mouse.kind {
            _ if self.composer.is_some() => {}
            MouseEventKind::ScrollDown => self.wheel(at, Way::Forward),
            MouseEventKind::ScrollUp => self.wheel(at, Way::Back),
            MouseEventKind::Down(MouseButton::Left) if is_on_panes => {
                self.notice = None;
                if self.areas.files.contains(at) {
                    self.click_in_files(at);
                } else if self.areas.diff.contains(at) {
                    self.click_in_diff(at);
                }
            }
            MouseEventKind::Drag(MouseButton::Left) if matches!(self.mode, Mode::Diff) => {
                let document = &mut self.document;
                let row = usize::from(at.y.saturating_sub(self.areas.diff.y));
                document.anchor.get_or_insert(document.cursor);
                document.move_to(document.step(document.top, Way::Forward, row));
            }
            _ => {}
        }
    }

    fn wheel(&mut self, at: Position, way: Way) {
        match &mut self.mode {
            Mode::Diff | Mode::Files if self.areas.files.contains(at) => {
                self.mode = Mode::Files;
                self.act(Action::Line(way));
            }
            Mode::Diff | Mode::Files => {
                self.mode = Mode::Diff;
                self.document.scroll(way, WHEEL_ROWS);
            }
            Mode::Picker(picker) => picker.go(Action::Line(way)),
            Mode::Card(_) | Mode::Help { .. } => {
                (0..WHEEL_ROWS).for_each(|_| self.act(Action::Line(way)))
            }
            Mode::Search => {}
        }
    }

    fn click_in_files(&mut self, at: Position) {
        let row = self.files.top + usize::from(at.y - self.areas.files.y);
        let Some(item) = self.files.items.get(row) else { return };
        let is_folder = item.is_folder;
        self.document.jump_to_file(item.files.start);
        (self.files.cursor, self.mode) = (row, Mode::Files);
        if at.x - self.areas.files.x <= TICK_COLUMNS {
            self.act(Action::Mark);
        } else if is_folder {
            self.act(Action::Enter);
        }
    }

    fn click_in_diff(&mut self, at: Position) {
        let (document, area) = (&mut self.document, self.areas.diff);
        self.mode = Mode::Diff;
        (document.anchor, document.is_pointed_at) = (None, true);
        document.side = if at.x - area.x < area.width / 2 { Side::Old } else { Side::New };
        document.cursor = document.step(document.top, Way::Forward, usize::from(at.y - area.y));
        if let Row::Gap(lines) = &document.section(document.cursor.file).rows[document.cursor.row] {
            document.expand(lines.clone());
        }
    }
}
