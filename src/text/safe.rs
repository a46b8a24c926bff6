//! Users' text stays text: nothing in it may act on a terminal.

use std::borrow::Cow;

use super::lines::without_ending;
use crate::model::is_unsafe;

/// One line. Tabs stay; anything else that is unsafe, newlines too, is spelled out.
pub fn line(text: &str) -> Cow<'_, str> {
    spell_out(text, |c| c == '\t')
}

/// Several lines. Tabs and newlines stay.
pub fn lines(text: &str) -> Cow<'_, str> {
    spell_out(text, |c| c == '\t' || c == '\n')
}

/// One line of a file, without its ending.
pub fn file_line(bytes: &[u8]) -> String {
    line(&String::from_utf8_lossy(without_ending(bytes))).into_owned()
}

/// Escapes the unsafe characters that JSON encoders leave alone. The value stays the same.
pub fn json(encoded: Vec<u8>) -> Vec<u8> {
    // Every such character is DEL or starts with one of these two bytes.
    if memchr::memchr3(0x7f, 0xc2, 0xe2, &encoded).is_none() {
        return encoded;
    }
    let mut escaped = String::with_capacity(encoded.len());
    for c in String::from_utf8_lossy(&encoded).chars() {
        if c >= '\u{7f}' && is_unsafe(c) {
            escaped.push_str(&format!("\\u{:04x}", c as u32))
        } else {
            escaped.push(c)
        }
    }
    escaped.into_bytes()
}

fn spell_out(text: &str, stays: impl Fn(char) -> bool) -> Cow<'_, str> {
    if text.chars().all(|c| !is_unsafe(c) || stays(c)) {
        return text.into();
    }
    let mut spelled = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        match c {
            _ if !is_unsafe(c) || stays(c) => spelled.push(c),
            '\0'..='\u{7f}' => spelled.extend(['^', (c as u8 ^ 0x40) as char]),
            _ => spelled.push_str(&format!("<U+{:04X}>", c as u32)),
        }
    }
    spelled.into()
}
