//! Moving the cursor, and scrolling to keep it in view.

use super::section::ScreenRow;
use super::{DiffPane, RowPosition};
use crate::model::Label;
use crate::tui::keys::Direction::{self, Back, Forward};

/// Rows kept in view on either side of the cursor.
const MARGIN: usize = 3;

impl DiffPane {
    fn last_row(&self, file: usize) -> RowPosition {
        RowPosition { file, row: self.section(file).rows.len() - 1 }
    }

    fn beside(&self, place: RowPosition, direction: Direction) -> Option<RowPosition> {
        let RowPosition { file, row } = place;
        match direction {
            Back if row > 0 => Some(RowPosition { file, row: row - 1 }),
            Back => Some(self.last_row(file.checked_sub(1)?)),
            Forward if place < self.last_row(file) => Some(RowPosition { file, row: row + 1 }),
            Forward if file + 1 == self.document.files.len() => None,
            Forward => Some(RowPosition { file: file + 1, row: 0 }),
        }
    }

    /// The file this far from the cursor's, going round at the ends.
    pub fn file_at(&self, distance: usize, direction: Direction) -> usize {
        let count = self.document.files.len();
        let ahead = if direction == Forward { distance } else { count - distance % count };
        (self.cursor.file + ahead) % count
    }

    /// This place and those beyond it.
    pub fn walk(
        &self,
        from: RowPosition,
        direction: Direction,
    ) -> impl Iterator<Item = RowPosition> {
        let mut last: Option<RowPosition> = None;
        // Unlike `successors`, this never lays out a file before its first row is asked for.
        std::iter::from_fn(move || {
            last = Some(last.map_or(Some(from), |last| self.beside(last, direction))?);
            last
        })
    }

    /// So many rows on, or as far as there are rows.
    pub fn step(&self, from: RowPosition, direction: Direction, rows: usize) -> RowPosition {
        self.walk(from, direction).take(rows + 1).last().unwrap_or(from)
    }

    /// A selection stays within its file.
    pub fn move_to(&mut self, place: RowPosition) {
        self.cursor = match self.selected_from {
            Some(RowPosition { file, .. }) => {
                place.clamp(RowPosition { file, row: 0 }, self.last_row(file))
            }
            None => place,
        };
    }

    /// Moves, and if the place is off the screen, shows it a third of the way down.
    pub fn jump_to(&mut self, place: RowPosition) {
        self.selected_from = self.selected_from.filter(|start| start.file == place.file);
        self.cursor = place;
        if self.screen_row(place).is_none_or(|row| row > self.height * 2 / 3) {
            self.top = self.step(place, Back, self.height / 3);
        }
    }

    /// Says whether this view has it.
    pub fn jump_to_thread(&mut self, label: Label) -> bool {
        let Some(place) = self.place_of(label) else { return false };
        self.jump_to(place);
        true
    }

    pub fn jump_to_file(&mut self, file: usize) {
        self.selected_from = None;
        self.cursor = RowPosition { file, row: 0 };
        self.top = self.cursor;
    }

    pub fn screen_row(&self, place: RowPosition) -> Option<usize> {
        self.walk(self.top, Forward).take(self.height).position(|row| row == place)
    }

    /// To the next line or thread, however many rows this one takes, unless that would skip unseen text.
    pub fn move_line(&mut self, direction: Direction) {
        let starts_a_line =
            |place: &RowPosition| !self.section(place.file).rows[place.row].is_continuation();
        let near =
            self.walk(self.cursor, direction).skip(1).take(self.height / 2).find(starts_a_line);
        self.move_to(near.unwrap_or_else(|| self.step(self.cursor, direction, self.height / 2)));
        if direction == Forward && self.label().is_some() {
            let reach = self.step(self.cursor, Forward, self.height / 2);
            self.keep_in_view(self.end_of_selection().min(reach), self.height);
        }
    }

    /// Moves the view and the cursor together.
    pub fn page(&mut self, direction: Direction, rows: usize) {
        self.move_to(self.step(self.cursor, direction, rows));
        self.scroll(direction, rows);
    }

    /// Moves the view, and the cursor only if it would leave it.
    pub fn scroll(&mut self, direction: Direction, rows: usize) {
        let below = self.walk(self.top, Forward).take(self.height + rows).count();
        let rows = if direction == Forward { below.saturating_sub(self.height) } else { rows };
        self.top = self.step(self.top, direction, rows);
        let margin = self.margin(self.height);
        let first = self.step(self.top, Forward, if self.top.row == 0 { 0 } else { margin });
        let last = self.step(self.top, Forward, self.height.saturating_sub(margin + 1));
        let is_at_the_end = self.screen_row(self.cursor).is_some() && rows == 0;
        if !is_at_the_end {
            self.move_to(self.cursor.min(last).max(first));
        }
    }

    pub fn move_to_end(&mut self, direction: Direction) {
        let last = self.document.files.len() - 1;
        self.move_to(if direction == Back { RowPosition::default() } else { self.last_row(last) });
    }

    pub fn move_file(&mut self, direction: Direction) {
        let RowPosition { file, row } = self.cursor;
        match direction {
            Forward if file + 1 < self.document.files.len() => self.jump_to_file(file + 1),
            Forward => {}
            Back => self.jump_to_file(if row > 0 { file } else { file.saturating_sub(1) }),
        }
    }

    /// Says whether there was one.
    pub fn move_hunk(&mut self, direction: Direction) -> bool {
        let starts_a_hunk = |place: &RowPosition| {
            let section = self.section(place.file);
            let mut above =
                section.rows[..place.row].iter().rev().filter(|row| row.label().is_none());
            section.rows[place.row].is_changed() && !above.next().is_some_and(ScreenRow::is_changed)
        };
        let found = self.walk(self.cursor, direction).skip(1).find(starts_a_hunk);
        let Some(place) = found else { return false };
        self.jump_to(place);
        true
    }

    /// Goes round at the ends, and says whether there was one.
    pub fn move_thread(&mut self, direction: Direction) -> bool {
        for distance in 0..=self.document.files.len() {
            let file = self.file_at(distance, direction);
            if self.document.files[file].threads.is_empty() {
                continue;
            }
            let rows = &self.section(file).rows;
            let is_start = |&row: &usize| matches!(rows[row], ScreenRow::Thread { part: 0, .. });
            let mut starts = (0..rows.len()).filter(is_start);
            let found = match direction {
                Forward => starts.find(|&row| distance > 0 || row > self.cursor.row),
                Back => starts.rfind(|&row| distance > 0 || row < self.cursor.row),
            };
            if let Some(row) = found {
                self.jump_to(RowPosition { file, row });
                return true;
            }
        }
        false
    }

    /// The first row of a thread, if this view has it.
    pub fn place_of(&self, label: Label) -> Option<RowPosition> {
        let is_it = |&thread: &usize| self.document.threads[thread].thread.label == label;
        let file = self.document.files.iter().position(|file| file.threads.iter().any(is_it))?;
        let row = self.section(file).rows.iter().position(|row| row.label() == Some(label))?;
        Some(RowPosition { file, row })
    }

    /// The last row of the line, the thread or the selection that the cursor is on.
    pub fn end_of_selection(&self) -> RowPosition {
        let (section, last) = (self.section(self.cursor.file), self.selected_rows().end - 1);
        let more = section.rows[last + 1..].iter().take_while(|row| row.is_continuation()).count();
        RowPosition { row: last + more, ..self.cursor }
    }

    fn margin(&self, height: usize) -> usize {
        if self.is_pointed_at { 0 } else { MARGIN.min(height.saturating_sub(1) / 2) }
    }

    /// Scrolls as little as it takes to have this place among the first so many rows.
    pub fn keep_in_view(&mut self, place: RowPosition, height: usize) {
        let margin = self.margin(height);
        // A file's header may stand at the very top. Other rows there are hidden behind it.
        let highest = self.step(place, Back, margin.min(place.row));
        let lowest = self.step(place, Forward, margin);
        if highest < self.top {
            self.top = highest;
        } else if !self.walk(self.top, Forward).take(height).any(|row| row == lowest) {
            self.top = self.step(lowest, Back, height.saturating_sub(1));
        }
    }
}
