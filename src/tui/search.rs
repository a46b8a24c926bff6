//! Search through the diff, a little at a time so that keys are still answered.

use std::ops::Range;
use std::time::{Duration, Instant};

use bstr::ByteSlice;

use super::document::{Document, Place, Row, Section, text_of};
use super::keys::Way;
use crate::model::Side;

const SLICE: Duration = Duration::from_millis(5);

/// Plain text. Without a capital in it, letter case does not matter.
#[derive(Debug, Clone, Default)]
pub(super) struct Query(pub String);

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
pub(super) struct Hunt {
    way: Way,
    files_done: usize,
}

pub(super) enum Outcome {
    Found,
    NotFound,
    Unfinished(Hunt),
}

impl Hunt {
    pub fn new(way: Way) -> Self {
        Self { way, files_done: 0 }
    }

    pub fn go_on(mut self, query: &Query, document: &mut Document) -> Outcome {
        let (started, count) = (Instant::now(), document.sheet.files.len());
        while self.files_done <= count {
            let distance = self.files_done % count;
            let ahead = if self.way == Way::Forward { distance } else { count - distance };
            let file = (document.cursor.file + ahead) % count;
            if document.hides(file, |text| query.is_in(text)) {
                document.fold(file, false);
            }
            let (section, cursor) = (document.section(file), document.cursor.row);
            let path = document.sheet.files[file].change.path.as_bytes();
            let is_match = |&row: &usize| matches(&section, row, path, query);
            let row = match (self.way, self.files_done) {
                (Way::Forward, 0) => (cursor + 1..section.rows.len()).find(is_match),
                (Way::Forward, _) => (0..section.rows.len()).find(is_match),
                (Way::Back, 0) => (0..cursor).rfind(is_match),
                (Way::Back, _) => (0..section.rows.len()).rfind(is_match),
            };
            if let Some(row) = row {
                document.jump_to(Place { file, row });
                return Outcome::Found;
            }
            self.files_done += 1;
            if started.elapsed() > SLICE {
                return Outcome::Unfinished(self);
            }
        }
        Outcome::NotFound
    }
}

/// A match belongs to the row in which it starts.
fn matches(section: &Section, row: usize, path: &[u8], query: &Query) -> bool {
    match (&section.rows[row], &section.diff) {
        (Row::Header, _) => query.is_in(path),
        (Row::Thread { text, .. }, _) => query.is_in(text.to_string().as_bytes()),
        (row, Some(diff)) => [Side::New, Side::Old].into_iter().any(|side| {
            row.piece(side).is_some_and(|piece| {
                let rest = &text_of(diff, side).content(piece.line)[piece.bytes.start..];
                query.is_in(
                    &rest[..rest.len().min(piece.bytes.len() + query.0.len().saturating_sub(1))],
                )
            })
        }),
        _ => false,
    }
}
