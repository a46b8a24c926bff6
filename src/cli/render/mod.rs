//! Turns what operations return into text for people. Users' text is made safe here.

pub(super) mod diff;
mod palette;
pub(super) mod table;
pub(super) mod threads;

pub(super) use palette::{Palette, paint};

use super::output::Output;
use crate::model::{Label, LeftOut};

/// "1 thread", "2 threads".
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few of a list, and how many more there are.
pub(super) fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 8;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

pub(super) fn some_labels(labels: &[Label]) -> String {
    some_of(labels.iter().map(Label::to_string))
}

pub(super) fn left_out_line(out: &Output, item: &LeftOut) -> String {
    format!("{} ({})", out.path(&item.path), item.reason.explain())
}

/// Names what snapshots do not hold, so that it never passes for unchanged.
pub(super) fn note_left_out(out: &mut Output, left_out: &[LeftOut]) {
    if !left_out.is_empty() {
        out.note(format!(
            "Left out of snapshots: {}",
            some_of(left_out.iter().map(|item| left_out_line(out, item)))
        ));
    }
}
