//! The three-way merge of one file.

use gix::diff::blob::InternedInput;
use gix::merge::blob::{Resolution, builtin_driver};

use super::Text;

/// `ours` with the edits that lead from `ancestor` to `theirs`. None if they conflict.
pub fn merge(ancestor: &Text, ours: &Text, theirs: &Text) -> Option<Text> {
    if [ancestor, ours, theirs].iter().any(|text| text.is_binary()) {
        return None;
    }
    let mut merged = Vec::new();
    let resolution = builtin_driver::text(
        &mut merged,
        &mut InternedInput::default(),
        Default::default(),
        ours.bytes(),
        ancestor.bytes(),
        theirs.bytes(),
        Default::default(),
    );
    (resolution == Resolution::Complete).then(|| Text::new(merged))
}
