//! A comment is on its exact text, or it is outdated. The rules are in docs/anchors.md.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use super::diff::{self, Hunk};
use super::lines::Text;
use super::repeats::Token;
use super::search::LineIndex;
use crate::model::{Anchor, Bytes, Twins};

/// Selects these lines of the indexed file, which must be there.
pub fn select(file: &LineIndex<'_>, lines: Range<usize>) -> Anchor {
    let twins = (!file.is_unique(lines.clone())).then(|| {
        let (above, below) = file.context_needed(lines.clone());
        Twins { above, below }
    });
    let text = Bytes(file.text().excerpt(lines.clone()).to_vec());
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
}

/// The anchor's lines in the file as it is now. Only a selection with twins asks for `earlier`.
pub fn locate<'e>(
    anchor: &Anchor,
    now: &LineIndex<'_>,
    earlier: impl FnOnce() -> Option<&'e Earlier>,
) -> Option<Range<usize>> {
    let start = match anchor.twins {
        None => now.find_lines(&anchor.text.0).once()?,
        Some(twins) => locate_twin(anchor.range(), twins, now, earlier()?)?,
    };
    Some(start..start + anchor.range().len())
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
    let hunks = earlier.hunks.get_or_init(|| diff::content_hunks(&earlier.text, now.text()));
    let vetoed = lines.zip(start..).any(|(old, new)| {
        diff::paired_new_line(hunks, old).is_some_and(|paired| paired != new)
            || diff::paired_old_line(hunks, new).is_some_and(|paired| paired != old)
    });
    (!vetoed).then_some(start)
}
