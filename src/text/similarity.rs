//! Pairs files that vanished with files that appeared, by the lines they share.

use std::hash::BuildHasher;

use foldhash::HashMap;

use super::Text;

/// As in git, a rename keeps at least half of the content.
const LEAST_PERCENT: usize = 50;
/// A line in more new files than this says nothing about which one to look at.
const COMMON_LINE: usize = 20;

/// A file's distinct lines by hash, each with the bytes it accounts for.
#[derive(Debug, Default)]
pub struct Fingerprint {
    lines: HashMap<u64, usize>,
    size: usize,
}

impl Fingerprint {
    pub fn new(text: &Text) -> Self {
        let mut print = Self::default();
        for content in text.contents() {
            let hash = foldhash::quality::FixedState::default().hash_one(content);
            *print.lines.entry(hash).or_default() += content.len() + 1;
            print.size += content.len() + 1;
        }
        print
    }

    /// How much of the larger file is in both, in percent.
    fn likeness(&self, other: &Self) -> usize {
        let shared: usize = self
            .lines
            .iter()
            .filter_map(|(hash, bytes)| Some(*other.lines.get(hash)?.min(bytes)))
            .sum();
        shared * 100 / self.size.max(other.size).max(1)
    }
}

/// Every `(old, new, percent)` that is alike enough to be a rename.
pub fn alike(old: &[&Fingerprint], new: &[&Fingerprint]) -> Vec<(usize, usize, usize)> {
    let mut holders: HashMap<u64, Vec<usize>> = HashMap::default();
    for (position, print) in new.iter().enumerate() {
        print.lines.keys().for_each(|&hash| holders.entry(hash).or_default().push(position));
    }
    let mut pairs = Vec::new();
    for (position, print) in old.iter().enumerate() {
        let telling = print
            .lines
            .keys()
            .filter_map(|hash| holders.get(hash))
            .filter(|files| files.len() <= COMMON_LINE);
        let mut candidates: Vec<usize> = telling.flatten().copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        let scored = candidates
            .into_iter()
            .map(|candidate| (position, candidate, print.likeness(new[candidate])));
        pairs.extend(scored.filter(|(_, _, percent)| *percent >= LEAST_PERCENT));
    }
    pairs
}
