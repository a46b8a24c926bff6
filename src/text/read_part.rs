//! Moves the version of a file that has been read on by some hunks, or back.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::blocks::with_context;
use super::diff::{self, Hunk};
use super::lines::Text;
use super::region::touching;

/// Two versions whose hunks were shown. What has been read may be either, or neither.
pub struct ShownChange {
    old: Arc<Text>,
    new: Arc<Text>,
    pub hunks: Vec<Hunk>,
}

impl ShownChange {
    pub fn new(old: Arc<Text>, new: Arc<Text>) -> Self {
        Self { hunks: diff::hunks(&old, &new), old, new }
    }

    /// For each hunk, whether `read` has it.
    pub fn hunks_in(&self, read: &Text) -> Vec<bool> {
        self.exact_hunks_in(read).unwrap_or_else(|| {
            let unread = diff::hunks(read, &self.new);
            let is_in = |hunk: &Hunk| diff::at_new_lines(&unread, &hunk.new).next().is_none();
            self.hunks.iter().map(is_in).collect()
        })
    }

    /// `read` with the `chosen` hunks. One that meets other edits of `read` is left out, as what it
    /// would replace was not shown, unless this is the whole change, which outdates any earlier attempt.
    pub fn add_to(&self, read: &Text, chosen: &[bool], is_whole_change: bool) -> Text {
        if let Some(had) = self.exact_hunks_in(read) {
            let wanted = self.hunks.iter().enumerate().filter(|(at, _)| had[*at] || chosen[*at]);
            let wanted = Vec::from_iter(wanted.map(|(_, hunk)| hunk.clone()));
            return diff::apply(&self.old, &self.new, &wanted).0;
        }
        let mut edits = Vec::new();
        if is_whole_change {
            edits = diff::hunks(read, &self.new);
            edits.retain(|edit| self.shows(&edit.new, chosen));
        } else {
            let (others, had) = (diff::hunks(&self.old, read), self.hunks_in(read));
            for (at, hunk) in self.hunks.iter().enumerate() {
                if chosen[at] && !had[at] && !meets(&others, &hunk.old) {
                    let old = diff::follow(&others, hunk.old.clone());
                    edits.push(Hunk { old, new: hunk.new.clone() });
                }
            }
        }
        diff::apply(read, &self.new, &edits).0
    }

    /// Whether these new lines are in sight of the chosen hunks, and at no other.
    fn shows(&self, lines: &Range<usize>, chosen: &[bool]) -> bool {
        let at_lines = Vec::from_iter(diff::at_new_lines(&self.hunks, lines));
        let is_in_sight =
            |line| at_lines.iter().any(|&at| with_context(&self.hunks[at].new).contains(&line));
        !at_lines.is_empty()
            && at_lines.iter().all(|&at| chosen[at])
            && lines.clone().all(is_in_sight)
    }

    /// None unless `read` is the old version with some whole hunks. A diff would not do, since among
    /// repeated lines it may put a hunk elsewhere than it was shown.
    fn exact_hunks_in(&self, read: &Text) -> Option<Vec<bool>> {
        let past = |from: usize, lines: &[u8]| {
            read.bytes()[from..].starts_with(lines).then_some(from + lines.len())
        };
        // For each hunk, the offsets at which it can end, each with the one before and the choice made.
        let mut steps = vec![BTreeMap::from([(0, (0, false))])];
        let mut copied = 0;
        for hunk in &self.hunks {
            let mut ends = BTreeMap::new();
            for &from in steps.last()?.keys() {
                let Some(start) = past(from, self.old.slice(copied..hunk.old.start)) else {
                    continue;
                };
                let sides = [self.new.slice(hunk.new.clone()), self.old.slice(hunk.old.clone())];
                for (lines, is_taken) in sides.into_iter().zip([true, false]) {
                    ends.extend(past(start, lines).map(|end| (end, (from, is_taken))));
                }
            }
            steps.push(ends);
            copied = hunk.old.end;
        }
        let rest = self.old.slice(copied..self.old.len());
        let mut end = *steps.last()?.keys().find(|&&from| &read.bytes()[from..] == rest)?;
        let mut taken = vec![false; self.hunks.len()];
        for (at, step) in steps[1..].iter().enumerate().rev() {
            (end, taken[at]) = step[&end];
        }
        Some(taken)
    }
}

/// `read` without what it has gained over `start` at these lines of `now`. None if that is nothing.
pub fn take_back(start: &Text, read: &Text, now: &Text, lines: &Range<usize>) -> Option<Text> {
    let lines = diff::follow(&diff::hunks(now, read), lines.clone());
    let (gained, unread) = (diff::hunks(start, read), diff::hunks(read, now));
    // Where the file has gone on changing, `start` may be what is there now, and unread.
    let undoing = diff::at_new_lines(&gained, &lines)
        .filter(|&at| !meets(&unread, &gained[at].new))
        .map(|at| gained[at].reversed());
    let undoing = Vec::from_iter(undoing);
    (!undoing.is_empty()).then(|| diff::apply(read, start, &undoing).0)
}

fn meets(edits: &[Hunk], old: &Range<usize>) -> bool {
    edits[touching(edits, old)].iter().any(|edit| diff::collide(&edit.old, old))
}
