//! The words that differ between a removed line and the line that replaced it.

use std::ops::Range;

use similar::{Algorithm, DiffTag};
use unicode_segmentation::UnicodeSegmentation;

/// Longer lines are data more than prose, and would be slow to compare.
const LONGEST_LINE: usize = 1000;

/// Byte ranges in the old and in the new line.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct ChangedWords {
    pub old: Vec<Range<usize>>,
    pub new: Vec<Range<usize>>,
}

/// Empty when the lines share too little for the difference to help.
pub fn changed_words(old: &str, new: &str) -> ChangedWords {
    if old.len().max(new.len()) > LONGEST_LINE {
        return ChangedWords::default();
    }
    let (old_words, new_words) = (words(old), words(new));
    let bytes = |words: &[&str], range: Range<usize>| {
        let length = |words: &[&str]| words.iter().map(|word| word.len()).sum::<usize>();
        length(&words[..range.start])..length(&words[..range.end])
    };
    let mut changed = ChangedWords::default();
    let mut shared = 0;
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        let (old_range, new_range) = (bytes(&old_words, old_range), bytes(&new_words, new_range));
        if tag == DiffTag::Equal {
            shared += old[old_range].trim().len();
        } else {
            if !old_range.is_empty() {
                changed.old.push(old_range);
            }
            if !new_range.is_empty() {
                changed.new.push(new_range);
            }
        }
    }
    let shortest = old.trim().len().min(new.trim().len());
    if shared * 3 < shortest { ChangedWords::default() } else { changed }
}

/// Unicode keeps `a.b` and `a:b` together, but in code they are three words.
fn words(line: &str) -> Vec<&str> {
    let is_separator = |c: char| matches!(c, '.' | ':' | ',' | ';' | '\'');
    line.split_word_bounds()
        .flat_map(|word| word.split_inclusive(is_separator))
        .flat_map(|piece| {
            let (word, separator) = piece.split_at(piece.trim_end_matches(is_separator).len());
            [word, separator]
        })
        .filter(|word| !word.is_empty())
        .collect()
}
