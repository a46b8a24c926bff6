//! What to pick out in a changed line.

use std::ops::Range;

use serde::Serialize;

use crate::model::Side;
use crate::text::diff::Hunk;
use crate::text::lines::{Text, without_ending};
use crate::text::words;

/// Checking megabytes of minified code for each of its rows would show.
const LONGEST_COMPARED: usize = 4096;

#[derive(Debug, Default, Serialize)]
pub struct Emphasis {
    /// The bytes in which it differs from the line that it faces.
    pub words: Vec<Range<usize>>,
    pub invisible: Option<Invisible>,
}

/// Why two lines that look the same are not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Invisible {
    NoNewline,
    Crlf,
    ByteOrderMark,
}

/// None if the line did not change.
pub fn emphasis(
    hunks: &[Hunk],
    [old, new]: [&Text; 2],
    side: Side,
    number: usize,
) -> Option<Emphasis> {
    let is_old = side == Side::Old;
    let sides = |hunk: &Hunk| {
        if is_old {
            (hunk.old.clone(), hunk.new.clone())
        } else {
            (hunk.new.clone(), hunk.old.clone())
        }
    };
    let (own, mut other) =
        sides(hunks.get(hunks.partition_point(|hunk| sides(hunk).0.end <= number))?);
    let (text, other_text) = if is_old { (old, new) } else { (new, old) };
    let facing = other.nth(number.checked_sub(own.start)?).map(|facing| other_text.line(facing));
    let line = text.line(number);

    let words = match comparable(line).zip(facing.and_then(comparable)) {
        Some((old, new)) if is_old => words::changed_words(old, new).old,
        Some((new, old)) => words::changed_words(old, new).new,
        None => Vec::new(),
    };
    let is_only_here =
        |has: fn(&[u8]) -> bool| has(line) && facing.is_some_and(|facing| !has(facing));
    let invisible = if !line.ends_with(b"\n") {
        Some(Invisible::NoNewline)
    } else if is_only_here(|line| line.ends_with(b"\r\n")) {
        Some(Invisible::Crlf)
    } else {
        is_only_here(|line| line.starts_with("\u{feff}".as_bytes()))
            .then_some(Invisible::ByteOrderMark)
    };
    Some(Emphasis { words, invisible })
}

fn comparable(line: &[u8]) -> Option<&str> {
    if line.len() < LONGEST_COMPARED { str::from_utf8(without_ending(line)).ok() } else { None }
}
