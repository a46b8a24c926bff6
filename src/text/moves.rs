//! Blocks of lines that a change removes in one place and adds in another, however they are indented.

use std::ops::Range;

use foldhash::HashMap;

use super::links::{Digest, digest, is_substantial};
use super::patch::FileDiff;
use super::whitespace::indentation;
use crate::model::{RepoPath, Side};

/// A line that was removed in more places than this says little about where an added one came from.
const MOST_SOURCES: usize = 16;
/// A block goes on past this many lines that were changed on the way.
const LONGEST_EDIT: usize = 3;

/// One end of a move. Lines that changed on the way are in none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MovedLines {
    pub side: Side,
    pub lines: Range<usize>,
    pub other_path: RepoPath,
    /// The first of as many lines on the other side.
    pub other_start: usize,
    /// It goes on from the lines before it, after some that changed.
    pub continues: bool,
}

/// By each file's path, in the order of sides and lines.
#[derive(Debug, Default, PartialEq)]
pub struct Moves(HashMap<RepoPath, Vec<MovedLines>>);

/// What is needed of one file's diff, without its texts.
pub struct FileDigest {
    old_path: RepoPath,
    path: RepoPath,
    /// Each hunk's removed lines and added ones.
    hunks: Vec<[HunkSide; 2]>,
}

struct HunkSide {
    start: usize,
    lines: Vec<LineDigest>,
}

struct LineDigest {
    text: Digest,
    /// None if it is blank.
    indentation: Option<usize>,
    is_substantial: bool,
}

impl FileDigest {
    pub fn of(diff: &FileDiff) -> Self {
        let run = |side: Side, lines: &Range<usize>| {
            let line = |number| {
                let content = diff.text(side).content(number);
                let (text, indentation) = (content.trim_ascii(), indentation(content));
                LineDigest { text: digest(text), indentation, is_substantial: is_substantial(text) }
            };
            HunkSide { start: lines.start, lines: lines.clone().map(line).collect() }
        };
        let hunks = diff.hunks.iter().map(|it| [run(Side::Old, &it.old), run(Side::New, &it.new)]);
        Self {
            old_path: diff.old_path().clone(),
            path: diff.path().clone(),
            hunks: hunks.collect(),
        }
    }
}

impl Moves {
    pub fn among<'d>(diffs: impl IntoIterator<Item = &'d FileDiff>) -> Self {
        Self::find(&Vec::from_iter(diffs.into_iter().map(FileDigest::of)))
    }

    /// Those that stay in one file.
    pub fn within(diff: &FileDiff) -> Vec<MovedLines> {
        Self::among([diff]).in_file(diff.path()).to_vec()
    }

    pub fn find(files: &[FileDigest]) -> Self {
        let hunks = files.iter().flat_map(|file| file.hunks.iter().map(move |runs| (file, runs)));
        let hunks = Vec::from_iter(hunks);
        let mut sources: HashMap<Digest, Vec<(usize, usize)>> = HashMap::default();
        for (from, (_, [removed, _])) in hunks.iter().enumerate() {
            for (at, line) in removed.lines.iter().enumerate().filter(|(_, it)| it.is_substantial) {
                sources.entry(line.text).or_default().push((from, at));
            }
        }
        // A removed line moves once: a second copy of it is new code.
        let mut is_free = Vec::from_iter(hunks.iter().map(|(_, it)| vec![true; it[0].lines.len()]));
        let mut moves = Self::default();
        for (to, (file, [_, added])) in hunks.iter().enumerate() {
            let mut done = 0;
            for (at, line) in added.lines.iter().enumerate() {
                let Some(places) = sources.get(&line.text) else { continue };
                // A line that its own hunk removes too has only been indented.
                if at < done || places.len() > MOST_SOURCES || places.iter().any(|it| it.0 == to) {
                    continue;
                }
                let block = |&(from, seed): &(usize, usize)| {
                    let removed = (&hunks[from].1[0].lines[..], &is_free[from][..]);
                    (from, block_around(removed, (&added.lines, done), (seed, at)))
                };
                let longest = places.iter().map(block).max_by_key(|(_, pairs)| pairs.len());
                let Some((from, pairs)) = longest else { continue };
                if pairs.iter().filter(|it| added.lines[it.1].indentation.is_some()).count() < 2 {
                    continue;
                }
                for &(old, new) in &pairs {
                    (is_free[from][old], done) = (false, new + 1);
                }
                let (source, [removed, _]) = hunks[from];
                moves.add((source, removed.start), (file, added.start), &pairs);
            }
        }
        for ends in moves.0.values_mut() {
            ends.sort_by_key(|end| (end.side == Side::New, end.lines.start));
        }
        moves
    }

    pub fn in_file(&self, path: &RepoPath) -> &[MovedLines] {
        self.0.get(path).map_or(&[], Vec::as_slice)
    }

    fn add(
        &mut self,
        (source, old_start): (&FileDigest, usize),
        (target, new_start): (&FileDigest, usize),
        pairs: &[(usize, usize)],
    ) {
        for (position, run) in pairs.chunk_by(|a, b| (a.0 + 1, a.1 + 1) == *b).enumerate() {
            let (old, new) = (old_start + run[0].0, new_start + run[0].1);
            for (file, side, start, other_path, other_start) in [
                (source, Side::Old, old, &target.path, new),
                (target, Side::New, new, &source.old_path, old),
            ] {
                let (lines, other_path) = (start..start + run.len(), other_path.clone());
                let end =
                    MovedLines { side, lines, other_path, other_start, continues: position > 0 };
                self.0.entry(file.path.clone()).or_default().push(end);
            }
        }
    }
}

/// The move that this line is in, among those of its file.
pub fn move_at(moves: &[MovedLines], side: Side, line: usize) -> Option<&MovedLines> {
    let order = |side, line| (side == Side::New, line);
    let at = moves.partition_point(|it| order(it.side, it.lines.end) <= order(side, line));
    moves.get(at).filter(|it| it.side == side && it.lines.contains(&line))
}

/// The removed and added lines that pair up around the seed, among added ones from `first` on. All
/// are indented by as much, so that a line which has left its block stands out.
fn block_around(
    (removed, is_free): (&[LineDigest], &[bool]),
    (added, first): (&[LineDigest], usize),
    seed: (usize, usize),
) -> Vec<(usize, usize)> {
    let shift = |(old, new): (usize, usize)| {
        Some(added[new].indentation?.wrapping_sub(removed[old].indentation?))
    };
    let is_pair = |&(old, new): &(usize, usize)| {
        is_free.get(old) == Some(&true)
            && (first..added.len()).contains(&new)
            && removed[old].text == added[new].text
            && shift((old, new)).is_none_or(|by| Some(by) == shift(seed))
    };
    let next = |(old, new): (usize, usize), direction: isize| {
        let steps = 1..=LONGEST_EDIT as isize + 1;
        let reach = |(a, b): (isize, isize)| {
            let pair =
                (old.checked_add_signed(a * direction)?, new.checked_add_signed(b * direction)?);
            // A blank line alone is no sign that the block goes on.
            (is_pair(&pair) && (a + b == 2 || shift(pair).is_some())).then_some((a + b, pair))
        };
        let all = steps.clone().flat_map(|a| steps.clone().map(move |b| (a, b)));
        all.filter_map(reach).min().map(|(_, pair)| pair)
    };
    if !is_pair(&seed) {
        return Vec::new();
    }
    let mut pairs = Vec::from_iter(std::iter::successors(Some(seed), |&pair| next(pair, -1)));
    pairs.reverse();
    pairs.extend(std::iter::successors(next(seed, 1), |&pair| next(pair, 1)));
    pairs
}
