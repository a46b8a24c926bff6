//! The ways in which reports point at text, and what they point at in a file.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::text::lines::Text;

/// What a column or an offset counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Bytes,
    CodePoints,
    Utf16,
    /// One of the last two. A place that depends on which is not used.
    Unstated,
}

/// Lines and columns count from 1. An end column is the first one that is left out.
#[derive(Clone, Copy)]
pub enum Span {
    /// Whole lines, both ends included.
    Lines(usize, usize),
    /// Without an end column it runs to the end of its last line.
    Columns { start: (usize, usize), end: (usize, Option<usize>), unit: Unit },
    /// Offsets from the start of the file.
    Offsets { start: usize, length: usize, unit: Unit },
}

/// A file's text, ready for many spans.
pub struct Measured {
    pub text: Arc<Text>,
    /// Where each line starts, in code points and in UTF-16 units.
    starts: OnceLock<Vec<(usize, usize)>>,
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
            Self::Offsets { .. } => return None,
        };
        Some(first.checked_sub(1)?..last.max(first))
    }
}

impl Measured {
    pub fn new(text: Arc<Text>) -> Self {
        Self { text, starts: OnceLock::new() }
    }

    /// None unless the file has all of them.
    pub fn lines(&self, span: Span) -> Option<Range<usize>> {
        let lines =
            span.stated_lines().or_else(|| Some(self.lines_containing(&self.bytes(span)?)))?;
        (!lines.is_empty() && lines.end <= self.text.len()).then_some(lines)
    }

    /// The end of the file counts as part of its last line.
    pub fn lines_containing(&self, bytes: &Range<usize>) -> Range<usize> {
        let line = |offset: usize| self.text.line_at(offset).min(self.text.len().saturating_sub(1));
        line(bytes.start)..line(bytes.end.saturating_sub(1).max(bytes.start)) + 1
    }

    /// The exact bytes. None if the file has no such place.
    pub fn bytes(&self, span: Span) -> Option<Range<usize>> {
        let bytes = match span {
            Span::Lines(first, last) if last <= self.text.len() => {
                self.line_start(first.checked_sub(1)?)?..self.line_start(last)?
            }
            Span::Lines(..) => return None,
            Span::Columns { start, end, unit } => {
                self.at_column(start.0, Some(start.1), unit)?..self.at_column(end.0, end.1, unit)?
            }
            Span::Offsets { start, length, unit } => {
                self.at_offset(start, unit)?..self.at_offset(start.checked_add(length)?, unit)?
            }
        };
        (bytes.start <= bytes.end).then_some(bytes)
    }

    /// Past a byte-order mark. The line after the last one starts at the end of the file.
    pub fn line_start(&self, line: usize) -> Option<usize> {
        let all = self.text.len();
        (line <= all).then(|| self.text.bytes().len() - self.text.excerpt(line..all).len())
    }

    fn at_column(&self, line: usize, column: Option<usize>, unit: Unit) -> Option<usize> {
        let line = line.checked_sub(1)?;
        let start = self.line_start(line)?;
        let content = if line < self.text.len() { self.text.content(line) } else { &[] };
        let within = match column {
            Some(column) => advance(content, column.checked_sub(1)?, unit)?,
            None => content.len(),
        };
        Some(start + within)
    }

    fn at_offset(&self, offset: usize, unit: Unit) -> Option<usize> {
        let pick = match unit {
            Unit::Bytes => return (offset <= self.text.bytes().len()).then_some(offset),
            Unit::Unstated => return agreed(|unit| self.at_offset(offset, unit)),
            Unit::CodePoints => |start: &(usize, usize)| start.0,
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
            for c in bstr::ByteSlice::chars(self.text.excerpt(line..line + 1)) {
                next = (next.0 + 1, next.1 + c.len_utf16());
            }
        }
        starts
    }
}

fn agreed(position: impl Fn(Unit) -> Option<usize>) -> Option<usize> {
    position(Unit::CodePoints).filter(|&found| position(Unit::Utf16) == Some(found))
}

/// How many bytes this many units take. None past the end, or inside a character.
fn advance(text: &[u8], units: usize, unit: Unit) -> Option<usize> {
    if unit == Unit::Unstated {
        return agreed(|unit| advance(text, units, unit));
    } else if text.get(..units)?.is_ascii() {
        return Some(units);
    }
    let mut counted = 0;
    for (start, end, c) in bstr::ByteSlice::char_indices(text) {
        if counted >= units {
            return (counted == units).then_some(start);
        }
        counted += match unit {
            Unit::Bytes => end - start,
            Unit::Utf16 => c.len_utf16(),
            _ => 1,
        };
    }
    (counted == units).then_some(text.len())
}
