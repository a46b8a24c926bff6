//! Numbers and lists in a sentence.

use crate::model::Label;

/// "1 thread", "2 threads".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few of a list, and how many more there are.
pub fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
    const NAMED: usize = 8;
    let more = items.len().saturating_sub(NAMED);
    let named = items.take(NAMED).collect::<Vec<_>>().join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}

pub fn some_labels(labels: &[Label]) -> String {
    some_of(labels.iter().map(Label::to_string))
}
