//! What ties one hunk to another: the same edit, the same lines, or the same name.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use bstr::ByteSlice;
use foldhash::HashSet;

use super::diff::{self, Hunk};
use super::lines::Text;
use super::tokens::{compound_names, is_word, tokens, words_of};

/// A longer hunk is a rewrite, in which any replacement might turn up.
const LONGEST_EDIT: usize = 2000;
/// A shorter line, such as `return None`, is written afresh more often than it is moved.
const SUBSTANTIAL_BYTES: usize = 20;
const SUBSTANTIAL_WORDS: usize = 3;
/// Replacing one of these is the same edit only in the same surroundings.
const COMMON_VALUES: [&str; 6] = ["true", "false", "none", "null", "nil", "not"];

/// How lines that import something start.
const IMPORTS: [&str; 6] = ["import ", "from ", "use ", "using ", "require ", "#include "];

/// Stands for some text.
pub type Digest = u64;

pub fn digest(of: impl Hash) -> Digest {
    foldhash::quality::FixedState::default().hash_one(of)
}

/// Some words that a hunk puts in the place of others.
pub struct WordEdit {
    pub words: Digest,
    /// The lines that it is on, on the old side and on the new.
    lines: [Range<usize>; 2],
}

/// Empty if the hunk is too long to tell.
pub fn replacements(old: &Text, new: &Text, hunk: &Hunk) -> Vec<WordEdit> {
    fn words<'t>(text: &'t Text, lines: &Range<usize>) -> (Vec<&'t [u8]>, Vec<usize>) {
        let numbered = |line| tokens(text.content(line)).map(move |token| (token, line));
        lines.clone().flat_map(numbered).take(LONGEST_EDIT).unzip()
    }
    let ((was, old_lines), (is, new_lines)) = (words(old, &hunk.old), words(new, &hunk.new));
    if was.len().max(is.len()) == LONGEST_EDIT {
        return Vec::new();
    }
    let is_name = |word: &&[u8]| {
        let is_common =
            COMMON_VALUES.iter().any(|value| word.eq_ignore_ascii_case(value.as_bytes()));
        is_word(word) && word.len() > 2 && !word[0].is_ascii_digit() && !is_common
    };
    let span = |lines: &[usize]| {
        lines.first().zip(lines.last()).map_or(0..0, |(first, last)| *first..last + 1)
    };
    let replacement = |edit: Hunk| {
        let (removed, added) = (&was[edit.old.clone()], &is[edit.new.clone()]);
        let mut words = digest((removed, added));
        if !removed.iter().chain(added).any(is_name) {
            // `verify = True` and `debug = True` do not make the same edit by both becoming `False`.
            let subject = was[..edit.old.start].iter().copied().rfind(is_name);
            words = digest((words, subject.ok_or((old.bytes().as_ptr(), hunk))));
        }
        WordEdit { words, lines: [span(&old_lines[edit.old]), span(&new_lines[edit.new])] }
    };
    diff::compare(was.iter().copied(), is.iter().copied()).into_iter().map(replacement).collect()
}

/// Whether each line that the hunk changes has a known replacement on it. Any other line is an edit
/// of its own, which must not ride along.
pub fn repeats(replacements: &[WordEdit], known: &HashSet<Digest>) -> bool {
    let (same, other): (Vec<_>, Vec<_>) =
        replacements.iter().partition(|it| known.contains(&it.words));
    let is_shared = |side: usize, line| same.iter().any(|it| it.lines[side].contains(&line));
    other
        .iter()
        .all(|it| (0..2).all(|side| it.lines[side].clone().all(|line| is_shared(side, line))))
}

/// The words that one side of a hunk imports and its other side does not. None unless the hunk is
/// nothing but imports.
pub fn imported_words<'t>(own: &'t [u8], other: &[u8]) -> Option<Vec<&'t [u8]>> {
    let mut lines = own.lines().chain(other.lines()).map(<[u8]>::trim_ascii);
    if !lines.all(|line| line.is_empty() || IMPORTS.iter().any(|start| line.starts_with_str(start)))
    {
        return None;
    }
    let kept: HashSet<&[u8]> = words_of(other).collect();
    let is_keyword =
        |word: &[u8]| IMPORTS.iter().any(|start| start.trim_matches(['#', ' ']).as_bytes() == word);
    Some(words_of(own).filter(|word| !kept.contains(word) && !is_keyword(word)).collect())
}

/// What one side of a hunk has and its other side lacks.
#[derive(Default)]
pub struct Novelty {
    /// The substantial lines, however they are indented.
    pub lines: HashSet<Digest>,
    pub names: HashSet<Digest>,
}

/// Of the removed lines, and of the added ones.
pub fn novelties(old: &Text, new: &Text, hunk: &Hunk) -> [Novelty; 2] {
    let all = |text: &Text, lines: &Range<usize>| {
        let trimmed = lines.clone().map(|line| text.content(line).trim_ascii());
        Novelty {
            lines: trimmed.filter(|line| is_substantial(line)).map(digest).collect(),
            names: compound_names(text.slice(lines.clone())).map(digest).collect(),
        }
    };
    let (removed, added) = (all(old, &hunk.old), all(new, &hunk.new));
    let only = |one: &Novelty, other: &Novelty| Novelty {
        lines: one.lines.difference(&other.lines).copied().collect(),
        names: one.names.difference(&other.names).copied().collect(),
    };
    [only(&removed, &added), only(&added, &removed)]
}

pub fn is_substantial(line: &[u8]) -> bool {
    line.len() >= SUBSTANTIAL_BYTES
        && tokens(line).filter(|token| is_word(token)).nth(SUBSTANTIAL_WORDS - 1).is_some()
}

/// Whether sharing this many lines makes some removed lines and some added ones a move.
pub fn is_move(shared: usize, removed: &Novelty, added: &Novelty) -> bool {
    shared > 0 && shared * 2 >= removed.lines.len().min(added.lines.len())
}
