//! One stop of a review: a thread with all of its work, or all that no thread asked for.

use super::keys::Direction;
use super::page::{CardPage, CardStop};
use super::pane::section::{ScreenRow, Shape};
use crate::model::Label;

pub struct Card {
    pub stop: CardStop,
    /// Whether it is one step on the way through the handled threads.
    pub is_stepping: bool,
    /// Empty until it has been laid out.
    pub page: CardPage,
    pub top: usize,
    /// How many rows the last frame had room for.
    pub height: usize,
    /// What the last frame had room for, and what the latest page was asked for.
    pub shape: Option<Shape>,
    pub asked_for: Option<Shape>,
    /// The number of the request that is under way. There is one at a time.
    pub awaited: Option<u64>,
}

impl Card {
    pub fn new(stop: CardStop, is_stepping: bool) -> Self {
        let page = CardPage::default();
        let (shape, asked_for, awaited) = (None, None, None);
        Self { stop, is_stepping, page, top: 0, height: 0, shape, asked_for, awaited }
    }

    pub fn label(&self) -> Option<Label> {
        if let CardStop::Thread(label) = self.stop { Some(label) } else { None }
    }

    /// Scrolls to the next hunk. It stands below the file's name and its own remark.
    pub fn move_hunk(&mut self, direction: Direction) {
        let is_changed = |row| self.page.row(row).is_some_and(|(_, row)| row.is_changed());
        if let Some(top) = self.find(direction, |top| is_changed(top + 3) && !is_changed(top + 2)) {
            self.top = top;
        }
    }

    pub fn move_file(&mut self, direction: Direction) {
        let is_header = |top| matches!(self.page.row(top), Some((_, ScreenRow::Header)));
        if let Some(top) = self.find(direction, is_header) {
            self.top = top;
        }
    }

    /// Going back ends at the start.
    fn find(&self, direction: Direction, is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
        let length = self.page.len();
        match direction {
            Direction::Forward => (self.top..length).skip(1).find(|&top| is_wanted(top)),
            Direction::Back => (0..self.top.min(length)).rfind(|&top| top == 0 || is_wanted(top)),
        }
    }
}
