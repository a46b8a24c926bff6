//! A comment is on its exact text, or it is outdated. The rules are in docs/anchors.md.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use super::diff::{self, Hunk};
use super::lines::Text;
use super::repeats::Token;
use super::search::LineIndex;
use super::whitespace::indentation;
use crate::model::{Anchor, Bytes, Twins};

/// Text with this many letters and digits is not written twice by chance.
const DISTINCTIVE_LETTERS: usize = 40;
/// This many do if nothing took the text's place. It is git's threshold for `--color-moved`.
const MOVED_LETTERS: usize = 20;
/// As distinctive as a long line: this many lines with words.
const BLOCK_LINES: usize = 2;

/// Selects these lines of the indexed file, which must be there.
pub fn select(file: &LineIndex<'_>, lines: Range<usize>) -> Anchor {
    let twins = (!file.is_unique(lines.clone())).then(|| {
        let (above, below) = file.context_needed(lines.clone());
        Twins { above, below }
    });
    let text = Arc::new(Bytes(file.text().excerpt(lines.clone()).to_vec()));
    Anchor { start: lines.start + 1, end: lines.end, text, twins }
}

/// The version in which anchors were selected, prepared for one later version.
pub struct Earlier {
    text: Arc<Text>,
    tokens: Vec<Token>,
    hunks: OnceCell<Vec<Hunk>>,
}

impl Earlier {
    pub fn new(text: Arc<Text>, now: &LineIndex<'_>) -> Self {
        Self { tokens: now.translate(&text), text, hunks: OnceCell::new() }
    }

    fn hunks(&self, now: &Text) -> &[Hunk] {
        self.hunks.get_or_init(|| diff::content_hunks(&self.text, now))
    }
}

/// The anchor's lines in the file as it is now. Only a selection with twins, or a short one that is
/// on other lines now, asks for `earlier`.
pub fn locate<'e>(
    anchor: &Anchor,
    now: &LineIndex<'_>,
    earlier: impl FnOnce() -> Option<&'e Earlier>,
) -> Option<Range<usize>> {
    let lines = anchor.range();
    let starting_at = |start: usize| start..start + lines.len();
    let (found, earlier) = if let Some(twins) = anchor.twins {
        let earlier = earlier()?;
        (starting_at(locate_twin(lines.clone(), twins, now, earlier)?), earlier)
    } else {
        let found = starting_at(now.find_lines(&anchor.text.0).once()?);
        if found == lines || is_distinctive(now.text(), found.clone()) {
            return Some(found);
        }
        (found, earlier()?)
    };
    is_same_text(earlier, lines, now, found.clone()).then_some(found)
}

/// [`locate`], for a single anchor.
pub fn locate_once(anchor: &Anchor, earlier: &Arc<Text>, now: &Text) -> Option<Range<usize>> {
    let index = LineIndex::new(now);
    let prepared = OnceCell::new();
    locate(anchor, &index, || Some(prepared.get_or_init(|| Earlier::new(earlier.clone(), &index))))
}

fn locate_twin(
    lines: Range<usize>,
    twins: Twins,
    now: &LineIndex<'_>,
    earlier: &Earlier,
) -> Option<usize> {
    let (first, past) = (lines.start + 1, lines.end + 1);
    let upwards = now.find(earlier.tokens.get(first.checked_sub(twins.above)?..past)?).once();
    let downwards = now.find(earlier.tokens.get(first..past + twins.below)?).once();
    let start = match (upwards.map(|position| position + twins.above), downwards) {
        (Some(one), Some(other)) if one != other => return None,
        (one, other) => one.or(other)? - 1,
    };
    let hunks = earlier.hunks(now.text());
    let vetoed = lines.zip(start..).any(|(old, new)| {
        diff::paired_new_line(hunks, old).is_some_and(|paired| paired != new)
            || diff::paired_old_line(hunks, new).is_some_and(|paired| paired != old)
    });
    (!vetoed).then_some(start)
}

/// Whether the `found` lines are the `selected` ones, and not the same words written elsewhere.
fn is_same_text(
    earlier: &Earlier,
    selected: Range<usize>,
    now: &LineIndex<'_>,
    found: Range<usize>,
) -> bool {
    if selected.end > earlier.text.len() {
        return false;
    }
    let (old, new, hunks) = (&*earlier.text, now.text(), earlier.hunks(now.text()));
    if is_distinctive(new, found.clone())
        || has_come_as_block(old, selected.clone(), new, found.clone(), hunks)
    {
        return true;
    }
    let (old_heading, new_heading) = (heading(old, selected.clone()), heading(new, found.clone()));
    let heading_now =
        old_heading.and_then(|line| now.find_lines(old.excerpt(line..line + 1)).once());
    let mut pairs = selected.clone().zip(found.clone());
    if pairs.any(|(old, new)| diff::paired_new_line(hunks, old) == Some(new)) {
        // A diff pairs equal lines across the edges of functions too.
        return heading_now.is_none() || heading_now == new_heading;
    }
    let has_same_heading = old_heading.map(|_| heading_now) == new_heading.map(Some);
    if diff::follow(hunks, selected).is_empty() {
        letters(new.slice(found)) >= if has_same_heading { 1 } else { MOVED_LETTERS }
    } else {
        has_same_heading && is_block(new, found)
    }
}

fn is_distinctive(text: &Text, lines: Range<usize>) -> bool {
    letters(text.slice(lines.clone())) >= DISTINCTIVE_LETTERS
}

/// Whether the lines that came along, selected or beside them, make a block. One that the diff finds
/// elsewhere was copied, and one past the end of the text's indented block belongs to another.
fn has_come_as_block(
    old: &Text,
    selected: Range<usize>,
    new: &Text,
    found: Range<usize>,
    hunks: &[Hunk],
) -> bool {
    let depth = depth(new, found.clone());
    let is_equal = |&(was, is): &(usize, usize)| old.content(was) == new.content(is);
    let is_inside =
        |&(_, is): &(usize, usize)| indentation(new.content(is)).is_none_or(|it| it >= depth);
    let above = (0..selected.start).rev().zip((0..found.start).rev()).take_while(is_equal);
    let below = (selected.end..old.len()).zip(found.end..new.len());
    let neighbours = above.chain(below.take_while(is_equal).take_while(is_inside));
    let came_along = selected
        .zip(found)
        .chain(neighbours)
        .filter(|&(was, is)| diff::paired_new_line(hunks, was).is_none_or(|paired| paired == is));
    is_block(new, came_along.map(|(_, is)| is))
}

fn is_block(text: &Text, lines: impl Iterator<Item = usize>) -> bool {
    lines.filter(|&line| letters(text.content(line)) > 0).nth(BLOCK_LINES - 1).is_some()
}

/// The nearest line above these that is indented less, such as their function's first.
fn heading(text: &Text, lines: Range<usize>) -> Option<usize> {
    let outer = depth(text, lines.clone()).checked_sub(1)?;
    (0..lines.start).rfind(|&line| indentation(text.content(line)).is_some_and(|it| it <= outer))
}

fn depth(text: &Text, lines: Range<usize>) -> usize {
    lines.filter_map(|line| indentation(text.content(line))).min().unwrap_or(0)
}

/// Letters and digits. Any character beyond ASCII counts, once, by its first byte in UTF-8.
fn letters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte.is_ascii_alphanumeric() || byte >= 0xc0).count()
}
