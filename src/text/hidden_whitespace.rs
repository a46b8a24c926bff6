//! A diff without its changes of whitespace alone. Both sides keep their texts and line numbers.

use super::diff::Hunk;
use super::patch::FileDiff;
use super::whitespace::WhitespaceRule;

pub struct WithoutWhitespace {
    pub diff: FileDiff,
    /// How many hunks, or runs of lines in a hunk, are no longer shown as changed.
    pub hidden: usize,
    /// For each hunk the one that it came from, and then the number of those.
    origins: Vec<usize>,
}

impl WithoutWhitespace {
    pub fn of(file: &FileDiff) -> Self {
        let mut diff = FileDiff { hunks: Vec::new(), ..file.clone() };
        let (old, new, mut hidden, mut origins) = (file.old_text(), file.new_text(), 0, Vec::new());
        let (rule, is_edit) =
            (WhitespaceRule::new(file.path(), old, new), file.old.is_some() && file.new.is_some());
        for (at, hunk) in file.hunks.iter().enumerate() {
            if is_edit && rule.is_only(hunk) {
                hidden += 1;
                // Lines that pair up are context, and others put the sides out of step.
                if hunk.old.len() != hunk.new.len() {
                    diff.stripped.push(hunk.clone());
                }
                continue;
            }
            let parts = rule.beyond_whitespace(hunk);
            let ends = parts.iter().map(|part| (part.old.end, part.new.end));
            let starts = parts.iter().map(|part| (part.old.start, part.new.start));
            let froms = [(hunk.old.start, hunk.new.start)].into_iter().chain(ends);
            let between = froms.zip(starts.chain([(hunk.old.end, hunk.new.end)]));
            hidden += between
                .filter(|(from, to)| old.slice(from.0..to.0) != new.slice(from.1..to.1))
                .count();
            origins.extend(parts.iter().map(|_| at));
            diff.hunks.extend(parts);
        }
        diff.stripped.sort_by_key(|Hunk { old, new }| (old.start, new.start));
        origins.push(file.hunks.len());
        Self { diff, hidden, origins }
    }

    /// Whether whitespace is all that changed in the file.
    pub fn is_all_hidden(&self) -> bool {
        self.hidden > 0 && !self.diff.is_changed()
    }

    /// From one item for each hunk, and maybe one for a change without lines, to the same for those left.
    pub fn kept<T: Clone>(&self, items: &[T]) -> Vec<T> {
        self.origins.iter().map_while(|&at| items.get(at).cloned()).collect()
    }
}
