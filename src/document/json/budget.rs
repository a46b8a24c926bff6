//! Answers cost the agent tokens, and clients cut long ones. Sizes here are bytes on the wire,
//! where an answer stands twice: as structured content, and as that JSON inside a string.

use serde::Serialize;

pub fn wire_size(value: &impl Serialize) -> usize {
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
        used += wire_size(item);
        is_first || used <= bytes
    };
    items.take(limit.max(1)).take_while(fits).collect()
}

pub fn cut(text: &str, bytes: usize) -> String {
    match start_of(text, bytes) {
        start if start.len() < text.len() => {
            format!("{start}… [{} more bytes]", text.len() - start.len())
        }
        whole => whole.to_owned(),
    }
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
            assert_eq!(wire_size(&start), wire);
            assert!((287..=300).contains(&(wire - wire_size(&""))), "{wire} for {text:?}");
        }
    }
}
