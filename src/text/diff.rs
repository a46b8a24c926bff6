//! Line diffs as zero-context hunks, and the arithmetic on them.

use std::ops::Range;
use std::sync::Arc;

use gix::diff::blob::{Algorithm, InternedInput, diff_with_slider_heuristics};

use super::lines::{Text, ending_of, without_ending};

/// Histogram gives git's hunks but has no deadline: past this many differing lines Myers takes over.
const HISTOGRAM_LINES: usize = 4000;

/// Lines of the old version replaced by lines of the new one. Either range may be empty.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Hunk {
    pub fn reversed(&self) -> Self {
        Self { old: self.new.clone(), new: self.old.clone() }
    }
}

/// The difference byte for byte, as a patch needs it.
pub fn hunks(old: &Text, new: &Text) -> Vec<Hunk> {
    if old.bytes() == new.bytes() { Vec::new() } else { compare(old.lines(), new.lines()) }
}

/// The difference apart from line endings and a byte-order mark.
pub fn content_hunks(old: &Text, new: &Text) -> Vec<Hunk> {
    if old.bytes() == new.bytes() { Vec::new() } else { compare(old.contents(), new.contents()) }
}

pub fn compare<'a>(
    old: impl ExactSizeIterator<Item = &'a [u8]>,
    new: impl ExactSizeIterator<Item = &'a [u8]>,
) -> Vec<Hunk> {
    let mut input = InternedInput::default();
    input.reserve(old.len() as u32, new.len() as u32);
    input.update_before(old);
    input.update_after(new);
    let (old, new) = (&input.before, &input.after);
    let same_start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let differing = old.len().min(new.len()).saturating_sub(same_start + same_end);
    let algorithm =
        if differing > HISTOGRAM_LINES { Algorithm::Myers } else { Algorithm::Histogram };
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff_with_slider_heuristics(algorithm, &input)
        .hunks()
        .map(|hunk| Hunk { old: widen(hunk.before), new: widen(hunk.after) })
        .collect()
}

/// The new line that the diff pairs with this old one. None if it was removed.
pub fn paired_new_line(hunks: &[Hunk], old: usize) -> Option<usize> {
    match hunks[..hunks.partition_point(|hunk| hunk.old.start <= old)].last() {
        None => Some(old),
        Some(hunk) => old.checked_sub(hunk.old.end).map(|past| hunk.new.end + past),
    }
}

/// The old line that the diff pairs with this new one. None if it was added.
pub fn paired_old_line(hunks: &[Hunk], new: usize) -> Option<usize> {
    match hunks[..hunks.partition_point(|hunk| hunk.new.start <= new)].last() {
        None => Some(new),
        Some(hunk) => new.checked_sub(hunk.new.end).map(|past| hunk.old.end + past),
    }
}

/// The new lines that stand where these old ones stood: the same ones, or what replaced them.
pub fn follow(hunks: &[Hunk], old: Range<usize>) -> Range<usize> {
    let edge = |line: usize, inside: fn(&Hunk) -> usize, past: usize| {
        paired_new_line(hunks, line).map_or_else(
            || inside(&hunks[hunks.partition_point(|hunk| hunk.old.end <= line)]),
            |paired| paired + past,
        )
    };
    let start = edge(old.start, |hunk| hunk.new.start, 0);
    if old.is_empty() { start..start } else { start..edge(old.end - 1, |hunk| hunk.new.end, 1) }
}

/// Whether two edits of the same text cannot both be made. An empty range collides with whatever it touches.
pub fn collide(a: &Range<usize>, b: &Range<usize>) -> bool {
    if a.is_empty() || b.is_empty() {
        a.start <= b.end && b.start <= a.end
    } else {
        a.start < b.end && b.start < a.end
    }
}

/// Which of these hunks overlap the new lines or touch their edges.
pub fn touching_new(hunks: &[Hunk], new: &Range<usize>) -> Range<usize> {
    hunks.partition_point(|hunk| hunk.new.end < new.start)
        ..hunks.partition_point(|hunk| hunk.new.start <= new.end)
}

/// Which hunks are at these new lines. A deletion is at the lines on either side of it.
pub fn at_new_lines(hunks: &[Hunk], new: &Range<usize>) -> impl Iterator<Item = usize> {
    touching_new(hunks, new).filter(move |at| collide(&hunks[*at].new, new))
}

/// `old` with only these hunks applied, and the hunks as they are numbered in that result.
pub fn apply(old: &Text, new: &Text, hunks: &[Hunk]) -> (Text, Vec<Hunk>) {
    let mut bytes = Vec::with_capacity(old.bytes().len());
    let mut applied = Vec::with_capacity(hunks.len());
    let (mut copied, mut written) = (0, 0);
    for hunk in hunks {
        bytes.extend_from_slice(old.slice(copied..hunk.old.start));
        bytes.extend_from_slice(new.slice(hunk.new.clone()));
        let start = written + hunk.old.start - copied;
        (copied, written) = (hunk.old.end, start + hunk.new.len());
        applied.push(Hunk { old: hunk.old.clone(), new: start..written });
    }
    bytes.extend_from_slice(old.slice(copied..old.len()));
    (Text::new(bytes), applied)
}

/// `other` in the line endings of `model`, if an editor or a checkout converted the whole file.
/// Otherwise every line would differ. A single line whose ending changed is left as an edit.
pub fn in_endings_of(model: &Text, other: &Arc<Text>) -> Arc<Text> {
    let has_returns = |text: &Text| memchr::memchr(b'\r', text.bytes()).is_some();
    if !has_returns(model) && !has_returns(other) {
        return other.clone();
    }
    let hunks = content_hunks(model, other);
    let usual = model.ending();
    let mut bytes = Vec::with_capacity(other.bytes().len());
    let mut converted = 0;
    for (number, line) in other.lines().enumerate() {
        let (content, ending) = line.split_at(without_ending(line).len());
        let paired = paired_old_line(&hunks, number).map(|paired| model.line(paired));
        let wanted = paired.filter(|line| line.ends_with(b"\n")).map(ending_of);
        let ended = line.ends_with(b"\n");
        converted += usize::from(ended && wanted.is_some_and(|wanted| wanted != ending));
        bytes.extend_from_slice(content);
        bytes.extend_from_slice(if ended { wanted.unwrap_or(usual) } else { ending });
    }
    if converted > 1 { Arc::new(Text::new(bytes)) } else { other.clone() }
}

/// The line that stands where this one stood: as far into its replacement as it was into its hunk.
pub fn follow_line(hunks: &[Hunk], line: usize) -> usize {
    let now = follow(hunks, line..line + 1);
    let into_hunk = hunks.iter().find(|hunk| hunk.old.contains(&line));
    let offset = into_hunk.map_or(0, |hunk| line - hunk.old.start);
    now.start + offset.min(now.len().saturating_sub(1))
}
