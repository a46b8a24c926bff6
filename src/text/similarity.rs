//! Pairs files that vanished with files that appeared, by the lines they share.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;

use super::lines::Text;

/// As in git, a rename keeps at least half of the content.
const LEAST_PERCENT: usize = 50;
/// A line in more new files than this says nothing about which one to look at.
const COMMON_LINE: usize = 20;

/// The hashes of a file's lines, in order of their value, each with the line's length.
#[derive(Debug, Default)]
pub struct Fingerprint {
    lines: Vec<(u32, u32)>,
    size: usize,
}

impl Fingerprint {
    pub fn new(text: &Text) -> Self {
        let hasher = foldhash::quality::FixedState::default();
        let line = |content: &[u8]| (hasher.hash_one(content) as u32, content.len() as u32 + 1);
        let mut lines: Vec<_> = text.contents().map(line).collect();
        lines.sort_unstable_by_key(|&(hash, length)| u64::from(hash) << 32 | u64::from(length));
        Self { size: lines.iter().map(|&(_, length)| length as usize).sum(), lines }
    }

    /// How much of the larger file is in both, in percent.
    pub fn likeness(&self, other: &Self) -> usize {
        let (mut ours, mut theirs, mut shared) = (0, 0, 0);
        while let (Some(a), Some(b)) = (self.lines.get(ours), other.lines.get(theirs)) {
            shared += if a == b { a.1 as usize } else { 0 };
            (ours, theirs) = (ours + usize::from(a <= b), theirs + usize::from(b <= a));
        }
        shared * 100 / self.size.max(other.size).max(1)
    }

    fn distinct_lines(&self) -> impl Iterator<Item = (u32, u32)> {
        self.lines.chunk_by(PartialEq::eq).map(|same| same[0])
    }
}

/// Every `(old, new, percent)` that is alike enough to be a rename.
pub fn alike(old: &[Arc<Fingerprint>], new: &[Arc<Fingerprint>]) -> Vec<(usize, usize, usize)> {
    let mut files_with: HashMap<(u32, u32), Vec<usize>> = HashMap::default();
    for (position, print) in new.iter().enumerate() {
        for line in print.distinct_lines() {
            files_with.entry(line).or_default().push(position);
        }
    }
    let mut pairs = Vec::new();
    for (position, print) in old.iter().enumerate() {
        let files = print.distinct_lines().filter_map(|line| files_with.get(&line));
        let distinctive = files.filter(|files| files.len() <= COMMON_LINE);
        let mut candidates: Vec<usize> = distinctive.flatten().copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        let scored = candidates.into_iter().map(|it| (position, it, print.likeness(&new[it])));
        pairs.extend(scored.filter(|(_, _, percent)| *percent >= LEAST_PERCENT));
    }
    pairs
}
