//! Whether hunks that were taken out of a file are in another version of it.

use foldhash::HashSet;

use super::diff::{self, Hunk};
use super::lines::Text;
use super::links::is_substantial;
use super::region::touching;

/// Those of the hunks from `without` to `with` that `other` has too: at their place, however they
/// are indented, or anywhere if most of their substantial lines are new in it.
pub fn hunks_back_in(without: &Text, with: &Text, other: &Text) -> Vec<Hunk> {
    fn added<'t>(text: &'t Text, hunks: &[Hunk]) -> HashSet<&'t [u8]> {
        let lines = hunks.iter().flat_map(|hunk| hunk.new.clone());
        lines.map(|line| text.content(line).trim_ascii()).collect()
    }
    let since = diff::content_hunks(without, other);
    let (new_anywhere, known) =
        (added(other, &since), HashSet::from_iter(without.contents().map(<[u8]>::trim_ascii)));
    let is_back = |hunk: &Hunk| {
        let there = &since[touching(&since, &hunk.old)];
        if hunk.new.is_empty() {
            let deletions = there.iter().filter(|edit| edit.new.is_empty());
            return hunk.old.clone().all(|line| deletions.clone().any(|it| it.old.contains(&line)));
        }
        let lines = added(with, std::slice::from_ref(hunk));
        let telling = lines.iter().filter(|line| is_substantial(line) && !known.contains(*line));
        let found = telling.clone().filter(|line| new_anywhere.contains(*line)).count();
        lines.is_subset(&added(other, there)) || found * 2 > telling.count()
    };
    diff::content_hunks(without, with).into_iter().filter(is_back).collect()
}
