//! The three-way merge of one file.

use std::sync::Arc;

use gix::diff::blob::InternedInput;
use gix::merge::blob::builtin_driver::text::{Conflict, Options};
use gix::merge::blob::{Resolution, builtin_driver};

use super::diff::{self, Hunk};
use super::lines::Text;

#[derive(Debug, Clone)]
pub struct Merged {
    /// Where the two sides conflict, it has ours.
    pub text: Arc<Text>,
    /// Those places, as hunks from `text` to what it would be with theirs.
    pub conflicts: Vec<Hunk>,
}

/// `ours` with the edits that lead from `ancestor` to `theirs`. None if any is binary.
pub fn merge(ancestor: &Text, ours: &Text, theirs: &Text) -> Option<Merged> {
    if [ancestor, ours, theirs].iter().any(|text| text.is_binary()) {
        return None;
    }
    let run = |conflict: Conflict| {
        let (mut merged, input) = (Vec::new(), &mut InternedInput::default());
        let options = Options { conflict, ..Default::default() };
        let [ours, base, theirs] = [ours, ancestor, theirs].map(Text::bytes);
        let labels = Default::default();
        let resolution =
            builtin_driver::text(&mut merged, input, labels, ours, base, theirs, options);
        (Text::new(merged), resolution == Resolution::Complete)
    };
    let (text, is_clean) = run(Conflict::default());
    if is_clean {
        return Some(Merged { text: Arc::new(text), conflicts: Vec::new() });
    }
    let text = run(Conflict::ResolveWithOurs).0;
    let conflicts = diff::hunks(&text, &run(Conflict::ResolveWithTheirs).0);
    Some(Merged { text: Arc::new(text), conflicts })
}
