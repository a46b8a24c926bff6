//! Search through the diff, a little at a time so that keys are still answered.

use std::ops::Range;
use std::time::{Duration, Instant};

use bstr::ByteSlice;

use super::keys::Direction;
use super::pane::section::{ScreenRow, Section};
use super::pane::{DiffPane, RowPosition};
use crate::model::Side;

const SLICE: Duration = Duration::from_millis(5);

/// Plain text. Without a capital in it, letter case does not matter.
#[derive(Clone, Default)]
pub struct Query(pub String);

impl Query {
    pub fn find_in(&self, text: &[u8]) -> Vec<Range<usize>> {
        let find = |text: &[u8]| text.find_iter(&self.0).map(|at| at..at + self.0.len()).collect();
        if self.0.is_empty() {
            Vec::new()
        } else if self.0.chars().any(char::is_uppercase) {
            find(text)
        } else {
            // A few letters change their length with their case, which would shift the ranges.
            let lowercase = Some(text.to_lowercase()).filter(|lower| lower.len() == text.len());
            find(&lowercase.unwrap_or_else(|| text.to_ascii_lowercase()))
        }
    }

    fn is_in(&self, text: &[u8]) -> bool {
        !self.find_in(text).is_empty()
    }
}

/// A search on its way round the files, from the cursor.
pub struct Search {
    direction: Direction,
    files_done: usize,
}

pub enum SearchOutcome {
    Found,
    NotFound,
    Unfinished,
}

impl Search {
    pub fn new(direction: Direction) -> Self {
        Self { direction, files_done: 0 }
    }

    pub fn resume(&mut self, query: &Query, pane: &mut DiffPane) -> SearchOutcome {
        let (started, count) = (Instant::now(), pane.document.files.len());
        while self.files_done <= count {
            let file = pane.file_at(self.files_done, self.direction);
            if pane.hides(file, |text| query.is_in(text)) {
                pane.fold(file, false);
            }
            let (section, cursor) = (pane.section(file), pane.cursor.row);
            let path = pane.document.files[file].change.path.as_bytes();
            let is_match = |&row: &usize| matches(&section, row, path, query);
            let (is_first, all) = (self.files_done == 0, section.rows.len());
            let row = match self.direction {
                Direction::Forward => (if is_first { cursor + 1 } else { 0 }..all).find(is_match),
                Direction::Back => (0..if is_first { cursor } else { all }).rfind(is_match),
            };
            if let Some(row) = row {
                pane.jump_to(RowPosition { file, row });
                return SearchOutcome::Found;
            }
            self.files_done += 1;
            if started.elapsed() > SLICE {
                return SearchOutcome::Unfinished;
            }
        }
        SearchOutcome::NotFound
    }
}

/// A match belongs to the row in which it starts.
fn matches(section: &Section, row: usize, path: &[u8], query: &Query) -> bool {
    match (&section.rows[row], &section.diff) {
        (ScreenRow::Header, _) => query.is_in(path),
        (ScreenRow::Thread { text, .. }, _) => query.is_in(text.to_string().as_bytes()),
        (row, Some(diff)) => [Side::New, Side::Old].into_iter().any(|side| {
            row.piece(side).is_some_and(|piece| {
                let rest = &diff.text(side).content(piece.line)[piece.bytes.start..];
                let end = piece.bytes.len() + query.0.len().saturating_sub(1);
                query.is_in(&rest[..rest.len().min(end)])
            })
        }),
        _ => false,
    }
}
