//! Code as words and signs, in any language.

use bstr::ByteSlice;

pub fn is_word(token: &[u8]) -> bool {
    token.first().is_some_and(|&byte| is_word_byte(byte))
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Each word and each sign of a line. Whitespace is a token only between quotes, where it is data.
pub fn tokens(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let (mut rest, mut quote) = (line, None);
    std::iter::from_fn(move || {
        if quote.is_none() {
            rest = rest.trim_ascii_start();
        }
        let first = *rest.first()?;
        let length = match first {
            b'\\' if matches!(rest.get(1), Some(b'\\' | b'"' | b'\'')) => 2,
            _ => rest.iter().take_while(|&&byte| is_word_byte(byte)).count().max(1),
        };
        let (token, after) = rest.split_at(length);
        if quote == Some(first) {
            quote = None;
        } else if quote.is_none() && b"\"'`".contains(&first) && after.find_byte(first).is_some() {
            quote = Some(first);
        }
        rest = after;
        Some(token)
    })
}

pub fn words_of(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| !is_word_byte(byte)).filter(|word| !word.is_empty())
}

/// The names of several parts, such as `parse_rule` and `parseRule`. One part is too often chance.
pub fn compound_names(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let starts_a_part = |pair: &[u8; 2]| {
        (pair[0] != b'_' && pair[1] == b'_')
            || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    };
    words_of(text).filter(move |word| {
        word.len() > 3
            && !word[0].is_ascii_digit()
            && word.trim_end_with(|last| last == '_').array_windows().any(starts_a_part)
    })
}
