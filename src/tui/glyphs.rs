//! Text as terminal cells: tabs, wide characters, bytes that are not text, and wrapping.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;
use ratatui::buffer::CellWidth;

use crate::text::safe;

const TAB: &str = "    ";

/// What stands on screen for one character.
pub struct Glyph<'t> {
    /// Where it starts in the bytes.
    pub at: usize,
    pub text: Cow<'t, str>,
    pub width: usize,
    /// It spells out something that could not be shown.
    pub is_spelled: bool,
}

/// One row's glyphs. Tab stops count from the row's start.
pub fn glyphs(bytes: &[u8]) -> impl Iterator<Item = Glyph<'_>> {
    let mut column = 0;
    bytes.grapheme_indices().map(move |(at, _, grapheme)| {
        let mut text = match grapheme {
            "\t" => TAB[column % TAB.len()..].into(),
            _ => safe::line(grapheme),
        };
        if text.cell_width() == 0 {
            text = text.chars().map(|c| format!("<U+{:04X}>", u32::from(c))).collect();
        }
        let width = usize::from(text.cell_width());
        column += width;
        Glyph { at, width, is_spelled: matches!(text, Cow::Owned(_)), text }
    })
}

pub fn width(text: &str) -> usize {
    glyphs(text.as_bytes()).map(|glyph| glyph.width).sum()
}

/// How far a line's later rows are set in: as far as the line itself, if that leaves room.
pub fn hanging_indent(line: &[u8], width: usize) -> usize {
    let blanks = line.iter().take(width).take_while(|byte| matches!(byte, b' ' | b'\t'));
    let step = |column: usize, &byte: &u8| {
        column + if byte == b'\t' { TAB.len() - column % TAB.len() } else { 1 }
    };
    blanks.fold(0, step).min(width / 2)
}

/// The bytes of each row that a line takes at this width. There is always one, and the others
/// leave room for `indent`.
pub fn wrap(line: &[u8], width: usize, indent: usize) -> impl Iterator<Item = Range<usize>> {
    let row =
        move |start: usize, room: usize| start..start + row_length(&line[start..], room.max(1));
    let next = move |last: &Range<usize>| {
        (last.end < line.len()).then(|| row(last.end, width.saturating_sub(indent)))
    };
    std::iter::successors(Some(row(0, width)), next)
}

fn row_length(rest: &[u8], width: usize) -> usize {
    let start = &rest[..rest.len().min(width + 1)];
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~');
    let tabs = start.iter().take_while(|&&byte| byte == b'\t').count();
    let fitting = if tabs * TAB.len() < width && start[tabs..].iter().all(is_plain) {
        rest.len().min(width - tabs * (TAB.len() - 1))
    } else {
        let mut used = 0;
        let mut overflows = |glyph: &Glyph<'_>| {
            used += glyph.width;
            used > width && glyph.at > 0
        };
        glyphs(rest).find(&mut overflows).map_or(rest.len(), |glyph| glyph.at)
    };
    if fitting == rest.len() {
        return fitting;
    }
    // Scripts of wide characters have no spaces, and break anywhere.
    if glyphs(&rest[fitting..]).next().is_some_and(|glyph| glyph.width > 1 && !glyph.is_spelled) {
        return fitting;
    }
    // A mark that combines with the separator has to stay with it.
    let stands_alone = |at: usize| rest[at..].grapheme_indices().next().is_some_and(|it| it.1 == 1);
    let after_last = |from: usize, is_separator: fn(u8) -> bool| {
        (from..fitting).rfind(|&at| is_separator(rest[at]) && stands_alone(at)).map(|at| at + 1)
    };
    let text_start = rest[..fitting].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
    let is_outside_words =
        |byte: u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && byte != b'_';
    after_last(text_start.max(fitting / 2), |byte| byte == b' ')
        .or_else(|| after_last(text_start + 1, is_outside_words))
        .unwrap_or(fitting)
}

/// Bytes as text that is safe to draw.
pub fn plain(bytes: &[u8]) -> String {
    glyphs(bytes).map(|glyph| glyph.text).collect()
}

/// Someone's words, in rows of this width.
pub fn prose(text: &str, width: usize) -> Vec<String> {
    // Only at spaces, so that a path stays in one piece.
    let options = textwrap::Options::new(width.max(2))
        .wrap_algorithm(textwrap::WrapAlgorithm::FirstFit)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let rows = |line: &str| -> Vec<String> {
        let line = plain(line.as_bytes());
        let indent = " ".repeat(hanging_indent(line.as_bytes(), width));
        let options = options.clone().subsequent_indent(&indent);
        textwrap::wrap(&line, options).into_iter().map(Cow::into_owned).collect()
    };
    text.lines().flat_map(rows).collect()
}

/// Cut at the end, with an ellipsis, if it is too wide.
pub fn fit(text: &str, room: usize) -> String {
    let (mut fitted, mut used, mut before_ellipsis) = (String::new(), 0, 0);
    for glyph in glyphs(text.as_bytes()) {
        used += glyph.width;
        if used > room {
            fitted.truncate(before_ellipsis);
            return fitted + ellipsis(room);
        }
        fitted += &glyph.text;
        if used < room {
            before_ellipsis = fitted.len();
        }
    }
    fitted
}

fn ellipsis(room: usize) -> &'static str {
    if room > 0 { "…" } else { "" }
}

/// Cut at the start, which is the part of a path that says least.
pub fn fit_path(text: &str, room: usize) -> String {
    let mut left = width(text);
    if left <= room {
        return plain(text.as_bytes());
    }
    let is_cut = |glyph: &Glyph<'_>| {
        let is_cut = left + 1 > room;
        left -= glyph.width;
        is_cut
    };
    let kept = glyphs(text.as_bytes()).skip_while(is_cut).map(|glyph| glyph.text);
    [ellipsis(room).into()].into_iter().chain(kept).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_have_every_byte_and_never_overflow() {
        let texts = ["a", "word", " ", "\t", "\x1b", "漢", "e\u{301}", "👩‍💻", "\u{200b}"];
        let mut pieces = texts.map(str::as_bytes).to_vec();
        pieces.insert(5, b"\xff");
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..2000 {
            let kinds = random.usize(1..=pieces.len());
            let chosen = (0..random.usize(..40)).map(|_| pieces[random.usize(..kinds)]);
            let line = Vec::from_iter(chosen).concat();
            let room = random.usize(8..30);
            let rows: Vec<&[u8]> = wrap(&line, room, 0).map(|row| &line[row]).collect();
            assert_eq!(rows.concat(), line);
            for row in rows {
                assert!(glyphs(row).map(|glyph| glyph.width).sum::<usize>() <= room, "{row:?}");
            }
        }
    }

    #[test]
    fn rows_end_between_words() {
        let rows = |line: &'static str| {
            let indent = hanging_indent(line.as_bytes(), 20);
            Vec::from_iter(wrap(line.as_bytes(), 20, indent).map(|row| &line[row]))
        };
        assert_eq!(
            rows("\tlet a = self.long_name.other_name;"),
            ["\tlet a = ", "self.long_name.", "other_name;"]
        );
        assert_eq!(rows("да достопримечательность"), ["да ", "достопримечательност", "ь"]);
    }

    #[test]
    fn cutting_counts_cells() {
        assert_eq!(fit("漢字漢字", 6), "漢字…");
        assert_eq!(fit("abc", 3), "abc");
        assert_eq!(fit_path("src/漢字.rs", 7), "…字.rs");
        assert_eq!((fit("abc", 0), fit_path("abc", 0)), (String::new(), String::new()));
    }
}
