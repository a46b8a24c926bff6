//! Whether a version of a file has some of a change, and nothing else.

use foldhash::HashSet;
use gix::diff::blob::{Algorithm, Diff, InternedInput};

use super::diff::hunks;
use super::lines::Text;

/// Whether `part` is `old` with some whole hunks of the change to `new`.
pub fn has_only_hunks_of(old: &Text, part: &Text, new: &Text) -> bool {
    let all: HashSet<_> =
        hunks(old, new).into_iter().map(|it| (it.old, new.slice(it.new))).collect();
    hunks(old, part).into_iter().all(|it| all.contains(&(it.old, part.slice(it.new))))
}

/// Whether `part` lies on a shortest way from `old` to `new`, however the lines are paired.
pub fn has_only_lines_of(old: &Text, part: &Text, new: &Text) -> bool {
    // A shortest diff may take long, so what is plainly something else is turned away first.
    let known: HashSet<&[u8]> = old.lines().chain(new.lines()).collect();
    part.lines().all(|line| known.contains(line))
        && distance(old, part) + distance(part, new) == distance(old, new)
}

fn distance(old: &Text, new: &Text) -> u32 {
    let mut input = InternedInput::default();
    input.update_before(old.lines());
    input.update_after(new.lines());
    let diff = Diff::compute(Algorithm::MyersMinimal, &input);
    diff.count_additions() + diff.count_removals()
}
