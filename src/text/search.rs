//! Finds runs of lines in a file, in time that is linear even when every line is the same.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::{HashMap, HashMapExt};

use super::lines::{Text, without_ending};
use super::repeats::{Token, longest_at, longest_everywhere, match_lengths};

/// A file's two edges have tokens of their own.
const FILE_START: Token = 0;
const FILE_END: Token = 1;
/// Any line that the indexed file does not have.
const ABSENT: Token = 2;
const NO_POSITION: u32 = u32::MAX;
/// Tables for the whole file cost about as much as widening this many selections one by one.
const TABLES_FROM: usize = 32;

/// How often a text occurs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Found {
    Nowhere,
    Once(usize),
    Several,
}

impl Found {
    pub fn once(self) -> Option<usize> {
        match self {
            Self::Once(position) => Some(position),
            _ => None,
        }
    }
}

/// One file, ready for many searches. Position 0 is the file's start, so line `n` is at `n + 1`.
pub struct LineIndex<'a> {
    text: &'a Text,
    tokens: Vec<Token>,
    by_content: HashMap<&'a [u8], Token>,
    /// For each token, how often it occurs and where it does last.
    occurrences: Vec<(u32, u32)>,
    /// For each position, the one before it with the same token.
    previous: Vec<u32>,
    /// How many selections with twins have been widened.
    widenings: AtomicUsize,
    /// For each position, the longest run upwards and downwards that also occurs elsewhere.
    repeats: OnceLock<(Vec<usize>, Vec<usize>)>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a Text) -> Self {
        let mut by_content = HashMap::with_capacity(text.len());
        let lines = text.contents().map(|content| {
            let unused = ABSENT + 1 + by_content.len() as Token;
            *by_content.entry(content).or_insert(unused)
        });
        let tokens = between_edges(lines);
        let mut occurrences = vec![(0, NO_POSITION); ABSENT as usize + 1 + by_content.len()];
        let link = |(position, &token): (u32, &Token)| {
            let (count, last) = &mut occurrences[token as usize];
            *count += 1;
            std::mem::replace(last, position)
        };
        let previous = (0..).zip(&tokens).map(link).collect();
        let (widenings, repeats) = Default::default();
        Self { text, tokens, by_content, occurrences, previous, widenings, repeats }
    }

    pub fn text(&self) -> &'a Text {
        self.text
    }

    /// Looks for these whole lines, whatever their endings. `Once` has the first line.
    pub fn find_lines(&self, lines: &[u8]) -> Found {
        let lines = lines.split_inclusive(|&byte| byte == b'\n');
        let pattern: Vec<Token> = lines.map(|line| self.token(without_ending(line))).collect();
        match self.find(&pattern) {
            Found::Once(position) => Found::Once(position - 1),
            other => other,
        }
    }

    /// Another version of the file in this one's tokens, edges included.
    pub(super) fn translate(&self, other: &Text) -> Vec<Token> {
        between_edges(other.contents().map(|content| self.token(content)))
    }

    /// `Once` has the position.
    pub(super) fn find(&self, pattern: &[Token]) -> Found {
        let occurrences = |offset: &usize| self.occurrences[pattern[*offset] as usize];
        let Some(rarest) = (0..pattern.len()).min_by_key(|offset| occurrences(offset).0) else {
            return Found::Nowhere;
        };
        let (count, last) = occurrences(&rarest);
        if count as usize * pattern.len() > 8 * self.tokens.len() {
            let lengths = match_lengths(pattern, &self.tokens);
            return tally((0..lengths.len()).filter(|&start| lengths[start] == pattern.len()));
        }
        let known = |position: u32| (position != NO_POSITION).then_some(position as usize);
        let candidates =
            std::iter::successors(known(last), |&position| known(self.previous[position]));
        let starts = candidates.filter_map(|position| position.checked_sub(rarest));
        tally(starts.filter(|&start| self.tokens[start..].starts_with(pattern)))
    }

    pub(super) fn is_unique(&self, lines: Range<usize>) -> bool {
        self.find(&self.tokens[lines.start + 1..lines.end + 1]) != Found::Several
    }

    /// The fewest lines above, and the fewest below, with which these lines are unique.
    pub(super) fn context_needed(&self, lines: Range<usize>) -> (usize, usize) {
        let reversed = || self.tokens.iter().rev().copied().collect::<Vec<_>>();
        let (upwards, downwards) = (self.tokens.len() - 1 - lines.end, lines.start + 1);
        let (above, below) = if self.widenings.fetch_add(1, Ordering::Relaxed) < TABLES_FROM {
            (longest_at(&reversed(), upwards), longest_at(&self.tokens, downwards))
        } else {
            let (above, below) = self.repeats.get_or_init(|| {
                (longest_everywhere(&reversed()), longest_everywhere(&self.tokens))
            });
            (above[upwards], below[downwards])
        };
        ((above + 1).saturating_sub(lines.len()), (below + 1).saturating_sub(lines.len()))
    }

    fn token(&self, content: &[u8]) -> Token {
        self.by_content.get(content).copied().unwrap_or(ABSENT)
    }
}

fn between_edges(lines: impl Iterator<Item = Token>) -> Vec<Token> {
    std::iter::once(FILE_START).chain(lines).chain([FILE_END]).collect()
}

fn tally(mut matches: impl Iterator<Item = usize>) -> Found {
    match (matches.next(), matches.next()) {
        (None, _) => Found::Nowhere,
        (Some(position), None) => Found::Once(position),
        _ => Found::Several,
    }
}
