//! Clicks, drags and the wheel.

use ratatui::crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::{App, Focus};
use crate::model::Side;
use crate::tui::keys::{Direction, KeyAction};
use crate::tui::pane::section::ScreenRow;

const WHEEL_ROWS: usize = 3;
/// A click this near the start of a row of the file list is on its tick.
const TICK_COLUMNS: u16 = 2;

impl App {
    pub fn mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let is_on_panes = matches!(self.focus, Focus::Diff | Focus::Files);
        match mouse.kind {
            _ if self.composer.is_some() || self.question.is_some() => {}
            MouseEventKind::ScrollDown => self.wheel(at, Direction::Forward),
            MouseEventKind::ScrollUp => self.wheel(at, Direction::Back),
            MouseEventKind::Down(MouseButton::Left) if is_on_panes => {
                self.notice = None;
                if self.areas.files.contains(at) {
                    self.click_in_files(at);
                } else if self.areas.diff.contains(at) {
                    self.click_in_diff(at);
                }
            }
            MouseEventKind::Drag(MouseButton::Left) if matches!(self.focus, Focus::Diff) => {
                let pane = &mut self.pane;
                let row = usize::from(at.y.saturating_sub(self.areas.diff.y));
                pane.selected_from.get_or_insert(pane.cursor);
                pane.move_to(pane.step(pane.top, Direction::Forward, row));
            }
            _ => {}
        }
    }

    fn wheel(&mut self, at: Position, direction: Direction) {
        match &mut self.focus {
            Focus::Diff | Focus::Files if self.areas.files.contains(at) => {
                self.focus = Focus::Files;
                self.act(KeyAction::Line(direction));
            }
            Focus::Diff | Focus::Files => {
                self.focus = Focus::Diff;
                self.pane.scroll(direction, WHEEL_ROWS);
            }
            Focus::Picker(picker) => picker.go(KeyAction::Line(direction)),
            Focus::Card(_) | Focus::Help { .. } => {
                for _ in 0..WHEEL_ROWS {
                    self.act(KeyAction::Line(direction));
                }
            }
            Focus::Search | Focus::Filter => {}
        }
    }

    fn click_in_files(&mut self, at: Position) {
        let row = self.files.top + usize::from(at.y - self.areas.files.y);
        let Some(item) = self.files.items.get(row) else { return };
        let is_folder = item.is_folder;
        self.pane.jump_to_file(item.files.start);
        (self.files.cursor, self.focus) = (row, Focus::Files);
        if at.x - self.areas.files.x <= TICK_COLUMNS {
            self.act(KeyAction::Mark);
        } else if is_folder {
            self.act(KeyAction::Enter);
        }
    }

    fn click_in_diff(&mut self, at: Position) {
        let (pane, area) = (&mut self.pane, self.areas.diff);
        self.focus = Focus::Diff;
        (pane.selected_from, pane.is_pointed_at) = (None, true);
        pane.side = if at.x - area.x < area.width / 2 { Side::Old } else { Side::New };
        pane.cursor = pane.step(pane.top, Direction::Forward, usize::from(at.y - area.y));
        if let ScreenRow::Gap(lines) = &pane.section(pane.cursor.file).rows[pane.cursor.row] {
            pane.expand(lines.clone());
        }
    }
}
