//! Search through the diff, a little at a time so that keys are still answered.

use std::ops::Range;
use std::time::{Duration, Instant};

use regex::bytes::{Regex, RegexBuilder};

use super::keys::Direction;
use super::pane::section::{ScreenRow, Section};
use super::pane::{DiffPane, RowPosition};
use crate::model::Side;

const SLICE: Duration = Duration::from_millis(5);

/// How far beyond its row a match is followed. A line may be megabytes long.
const REACH: usize = 256;

/// It finds its text as typed, and also what that matches as a regular expression. Without a
/// capital in it, letter case does not matter.
#[derive(Default)]
pub struct Query {
    pub text: String,
    pattern: Option<Regex>,
    /// The rows that match, in order, as of the last count that was finished.
    pub counted: Option<Vec<RowPosition>>,
    counting: PartialCount,
}

#[derive(Default)]
struct PartialCount {
    /// The pane's number for the layout that is being counted in.
    layout: u64,
    files_done: usize,
    rows: Vec<RowPosition>,
}

fn pattern_for(text: &str) -> Option<Regex> {
    let is_capital = |(at, c): (usize, char)| c.is_uppercase() && !text[..at].ends_with('\\');
    let ignores_case = !text.char_indices().any(is_capital);
    let build = |pattern: &str| {
        let mut builder = RegexBuilder::new(pattern);
        builder.case_insensitive(ignores_case).multi_line(true).crlf(true).build().ok()
    };
    let literal = regex::escape(text);
    // What matches nothing at all, as `a || b` does, was meant as text.
    let is_pattern = literal != text && build(text).is_some_and(|it| !it.is_match(b""));
    if is_pattern { build(&format!("{literal}|(?:{text})")) } else { build(&literal) }
}

impl Query {
    pub fn edit(&mut self, change: impl FnOnce(&mut String)) {
        let mut text = std::mem::take(&mut self.text);
        change(&mut text);
        let pattern = if text.is_empty() { None } else { pattern_for(&text) };
        *self = Self { text, pattern, ..Self::default() };
    }

    /// The matches in and near these bytes of a line.
    pub fn find_near(&self, line: &[u8], bytes: &Range<usize>) -> Vec<Range<usize>> {
        let line = &line[..line.len().min(bytes.end + REACH)];
        let (mut found, mut from) = (Vec::new(), bytes.start.saturating_sub(REACH));
        while let Some(pattern) = &self.pattern
            && from < bytes.end
            && let Some(next) = pattern.find_at(line, from)
        {
            from = next.end().max(next.start() + 1);
            found.push(next.range());
        }
        found
    }

    fn is_in(&self, text: &[u8]) -> bool {
        self.pattern.as_ref().is_some_and(|pattern| pattern.is_match(text))
    }

    /// Counts a file at a time until told to stop. Says whether there was anything left to count.
    pub fn count_in(&mut self, pane: &DiffPane, should_stop: impl Fn() -> bool) -> bool {
        let files = pane.document.files.len();
        if self.counting.layout != pane.layouts {
            self.counting = PartialCount { layout: pane.layouts, ..PartialCount::default() };
        }
        if self.pattern.is_none() || self.counting.files_done == files {
            return false;
        }
        for file in (self.counting.files_done..files).take_while(|_| !should_stop()) {
            // As the search would show it.
            let is_folded = pane.is_folded(file) && !pane.hides(file, |text| self.is_in(text));
            let section = pane.lay_out(file, is_folded);
            let path = pane.document.files[file].change.path.as_bytes();
            let rows = (0..section.rows.len()).filter(|&row| matches(&section, row, path, self));
            let rows = Vec::from_iter(rows.map(|row| RowPosition { file, row }));
            self.counting.rows.extend(rows);
            self.counting.files_done += 1;
        }
        if self.counting.files_done == files {
            self.counted = Some(std::mem::take(&mut self.counting.rows));
        }
        true
    }
}

/// A search on its way round the files, from the cursor.
pub struct Search {
    direction: Direction,
    /// How many matches on it is to stop.
    times: usize,
    files_done: usize,
}

pub enum SearchOutcome {
    Found,
    NotFound,
    Unfinished,
}

impl Search {
    pub fn new(direction: Direction, times: usize) -> Self {
        Self { direction, times, files_done: 0 }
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
                if self.times <= 1 {
                    return SearchOutcome::Found;
                }
                (self.times, self.files_done) = (self.times - 1, 0);
            } else {
                self.files_done += 1;
            }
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
                let found = query.find_near(diff.text(side).content(piece.line), &piece.bytes);
                found.iter().any(|found| piece.bytes.contains(&found.start))
            })
        }),
        _ => false,
    }
}
