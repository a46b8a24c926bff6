//! Answers cost the agent tokens, and clients cut long ones. Sizes here are bytes on the wire,
//! where an answer stands twice: as structured content, and as that JSON inside a string.

use serde::Serialize;

use crate::error::{Code, Error, Result};

/// What the list in one answer may take. The rest of 24 KB is for the fields around it.
pub const PAGE_BYTES: usize = 20_000;

pub fn size(value: &impl Serialize) -> usize {
    let json = serde_json::to_vec(value).expect("views are plain data");
    2 * (json.len() + 1) + json.iter().filter(|byte| matches!(byte, b'"' | b'\\')).count()
}

/// As much of the text as fits.
pub fn start_of(text: &str, bytes: usize) -> &str {
    let mut used = 0;
    let is_past = |(_, c): &(usize, char)| {
        used += match c {
            '"' | '\\' => 6,
            '\n' | '\t' | '\r' => 5,
            '\0'..' ' => 13,
            _ => 2 * c.len_utf8(),
        };
        used > bytes
    };
    &text[..text.char_indices().find(is_past).map_or(text.len(), |(end, _)| end)]
}

/// The first items that fit, and always one.
pub fn fill<T: Serialize>(items: impl Iterator<Item = T>, limit: usize, bytes: usize) -> Vec<T> {
    let mut used = 0;
    let fits = |item: &T| {
        let is_first = used == 0;
        used += size(item);
        is_first || used <= bytes
    };
    items.take(limit.max(1)).take_while(fits).collect()
}

/// A page of a list that is in the order of its keys. The next one starts at a key and not at a
/// position, so that threads which are handled in between make it skip nothing.
pub fn page<S, K: Ord + ToString + std::str::FromStr, T: Serialize>(
    items: &[S],
    key: impl Fn(&S) -> K,
    view: impl Fn(&S) -> T,
    (from, limit): (Option<&str>, usize),
    bytes: usize,
) -> Result<(Vec<T>, Option<String>)> {
    let from: Option<K> = from.map(|text| text.parse().map_err(|_| bad_page(text))).transpose()?;
    let rest = &items[from.map_or(0, |from| items.partition_point(|item| key(item) < from))..];
    let views = fill(rest.iter().map(view), limit, bytes);
    let next = rest.get(views.len()).map(|item| key(item).to_string());
    Ok((views, next))
}

pub fn bad_page(text: &str) -> Error {
    Error::new(
        Code::BadInput,
        format!("'{text}' is not a page of this list"),
        "give the next_page of the last answer, or leave it out to start again",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_those_on_the_wire() {
        for text in ["plain", "\"quoted\"\\", "tabs\tand\nlines", "\u{1}\u{1b}", "ünï✓"] {
            let text = text.repeat(100);
            let start = start_of(&text, 300);
            let structured = serde_json::to_string(start).unwrap();
            let wire = structured.len() + serde_json::to_string(&structured).unwrap().len();
            assert_eq!(size(&start), wire);
            assert!((287..=300).contains(&(wire - size(&""))), "{wire} for {text:?}");
        }
    }
}
