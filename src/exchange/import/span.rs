//! The ways in which reports point at text, and what they point at in a file.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;

use crate::text::lines::Text;

/// What a column or an offset counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Bytes,
    CodePoints,
    Utf16,
    /// Code points, but a tab reaches to the next multiple of eight.
    TabStops,
}

/// One way to read columns and offsets.
#[derive(Clone, Copy)]
pub struct Counting {
    pub unit: Unit,
    /// A byte-order mark takes up room.
    pub counts_mark: bool,
}

/// Lines and columns count from 1. An end column is the first one that is left out.
#[derive(Clone, Copy)]
pub enum Span {
    /// Whole lines, both ends included.
    Lines(usize, usize),
    /// Without an end column it runs to the end of its last line.
    Columns {
        start: (usize, usize),
        end: (usize, Option<usize>),
    },
    /// Offsets from the start of the file.
    Characters {
        start: usize,
        length: usize,
    },
    Bytes {
        start: usize,
        length: usize,
    },
}

/// A file's text, ready for many spans.
pub struct Measured {
    pub text: Arc<Text>,
    /// Where each line starts, in code points and in UTF-16 units.
    starts: OnceLock<Vec<(usize, usize)>>,
    /// The first line that some tools take for two.
    pub first_split_line: Option<usize>,
}

impl Span {
    /// For a region that names no line.
    pub const NOWHERE: Self = Self::Lines(0, 0);

    /// The lines that it names, from 0, without a look at the file.
    pub fn stated_lines(self) -> Option<Range<usize>> {
        let (first, last) = match self {
            Self::Lines(first, last) => (first, last),
            Self::Columns { start: (first, _), end: (last, Some(1)), .. } if last > first => {
                (first, last - 1)
            }
            Self::Columns { start: (first, _), end: (last, _), .. } => (first, last),
            Self::Characters { .. } | Self::Bytes { .. } => return None,
        };
        Some(first.checked_sub(1)?..last.max(first))
    }

    /// Whether two places on lines share any text, or start together.
    pub fn overlaps(self, other: Self) -> bool {
        let ends = |span: Self| match span {
            Self::Lines(first, last) => ((first, 1), (last, usize::MAX)),
            Self::Columns { start, end } => (start, (end.0, end.1.unwrap_or(usize::MAX))),
            _ => Default::default(),
        };
        let (one, other) = (ends(self), ends(other));
        one.0 == other.0 || (one.0 < other.1 && other.0 < one.1)
    }
}

impl Measured {
    pub fn new(text: Arc<Text>) -> Self {
        let has_break =
            |line: &[u8]| line.chars().any(|c| matches!(c, '\r' | '\u{2028}' | '\u{2029}'));
        let first_split_line = text.contents().position(has_break);
        Self { text, starts: OnceLock::new(), first_split_line }
    }

    pub fn has_mark(&self) -> bool {
        self.line_start(0) > Some(0)
    }

    /// None unless the file has all of them, and they are the same in each way of counting.
    pub fn lines(&self, span: Span, countings: &[Counting]) -> Option<Range<usize>> {
        let counted =
            |counting: &Counting| Some(self.lines_containing(&self.bytes(span, *counting)?));
        let lines = span.stated_lines().or_else(|| {
            let lines = counted(countings.first()?)?;
            countings.iter().all(|other| counted(other).as_ref() == Some(&lines)).then_some(lines)
        })?;
        (!lines.is_empty() && lines.end <= self.text.len()).then_some(lines)
    }

    /// Whether either end lies within a word, or within an operator such as `==`.
    pub fn cuts_a_word(&self, bytes: &Range<usize>) -> bool {
        [bytes.start, bytes.end].into_iter().any(|at| {
            match self.text.bytes().get(at.saturating_sub(1)..=at) {
                Some([one, next]) if one.is_ascii_alphanumeric() => next.is_ascii_alphanumeric(),
                pair => pair == Some(b"=="),
            }
        })
    }

    /// What stands before these bytes on their first line, and after them on their last.
    pub fn rest_of_lines(&self, bytes: &Range<usize>) -> (&[u8], &[u8]) {
        let (all, lines) = (self.text.bytes(), self.lines_containing(bytes));
        let start = |line: usize| self.line_start(line).unwrap_or_default();
        let end = start(lines.end - 1) + self.text.content(lines.end - 1).len();
        let part = |range: Range<usize>| all.get(range).unwrap_or_default();
        (part(start(lines.start)..bytes.start), part(bytes.end..end))
    }

    /// The end of the file counts as part of its last line.
    pub fn lines_containing(&self, bytes: &Range<usize>) -> Range<usize> {
        let line = |offset: usize| self.text.line_at(offset).min(self.text.len().saturating_sub(1));
        line(bytes.start)..line(bytes.end.saturating_sub(1).max(bytes.start)) + 1
    }

    /// The exact bytes. None if the file has no such place.
    pub fn bytes(&self, span: Span, counting: Counting) -> Option<Range<usize>> {
        let bytes = match span {
            Span::Lines(first, last) if last <= self.text.len() => {
                self.line_start(first.checked_sub(1)?)?..self.line_start(last)?
            }
            Span::Lines(..) => return None,
            Span::Columns { start, end } => {
                self.at_column(start.0, Some(start.1), counting)?
                    ..self.at_column(end.0, end.1, counting)?
            }
            Span::Characters { start, length } => {
                self.at_offset(start, counting)?
                    ..self.at_offset(start.checked_add(length)?, counting)?
            }
            Span::Bytes { start, length } => start..start.checked_add(length)?,
        };
        self.text.bytes().get(bytes.clone()).map(|_| bytes)
    }

    /// Past a byte-order mark. The line after the last one starts at the end of the file.
    pub fn line_start(&self, line: usize) -> Option<usize> {
        let all = self.text.len();
        (line <= all).then(|| self.text.bytes().len() - self.text.excerpt(line..all).len())
    }

    fn at_column(&self, line: usize, column: Option<usize>, counting: Counting) -> Option<usize> {
        let line = line.checked_sub(1)?;
        let start = self.line_start(line)?;
        let content = if line < self.text.len() { self.text.content(line) } else { &[] };
        let within = match column {
            Some(column) => {
                let mark = if line == 0 { self.mark_width(counting) } else { 0 };
                advance(content, column.checked_sub(1)?.saturating_sub(mark), counting.unit)?
            }
            None => content.len(),
        };
        Some(start + within)
    }

    fn mark_width(&self, Counting { unit, counts_mark }: Counting) -> usize {
        let width = if unit == Unit::Bytes { '\u{feff}'.len_utf8() } else { 1 };
        if counts_mark && self.has_mark() { width } else { 0 }
    }

    fn at_offset(&self, offset: usize, counting: Counting) -> Option<usize> {
        let (offset, unit) = (offset.saturating_sub(self.mark_width(counting)), counting.unit);
        let pick = match unit {
            Unit::Bytes => return self.line_start(0)?.checked_add(offset),
            Unit::CodePoints | Unit::TabStops => |start: &(usize, usize)| start.0,
            Unit::Utf16 => |start: &(usize, usize)| start.1,
        };
        let starts = self.starts.get_or_init(|| self.count_units());
        let line = starts.partition_point(|start| pick(start) <= offset).checked_sub(1)?;
        let within =
            advance(self.text.excerpt(line..line + 1), offset - pick(&starts[line]), unit)?;
        Some(self.line_start(line)? + within)
    }

    fn count_units(&self) -> Vec<(usize, usize)> {
        let (mut starts, mut next) = (Vec::with_capacity(self.text.len()), (0, 0));
        for line in 0..self.text.len() {
            starts.push(next);
            for c in self.text.excerpt(line..line + 1).chars() {
                next = (next.0 + 1, next.1 + c.len_utf16());
            }
        }
        starts
    }
}

/// How many bytes this many units take. None past the end, or inside a character.
fn advance(text: &[u8], units: usize, unit: Unit) -> Option<usize> {
    if unit != Unit::TabStops && text.get(..units)?.is_ascii() {
        return Some(units);
    }
    let mut counted = 0;
    for (start, end, c) in text.char_indices() {
        if counted >= units {
            return (counted == units).then_some(start);
        }
        counted += match unit {
            Unit::Bytes => end - start,
            Unit::Utf16 => c.len_utf16(),
            Unit::TabStops if c == '\t' => 8 - counted % 8,
            Unit::CodePoints | Unit::TabStops => 1,
        };
    }
    (counted == units).then_some(text.len())
}
