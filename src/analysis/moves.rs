//! The moved code of a whole comparison.

use rayon::prelude::*;

use super::compare::{ChangedFile, file_diff};
use crate::text::moves::{FileDigest, Moves};
use crate::workspace::Workspace;

/// Every file is compared before the first can be shown, which must not keep a pager waiting.
const MOST_FILES: usize = 1000;

/// None if there are too many files. One that cannot be read says so when it is shown.
pub fn moves_among(workspace: &Workspace, files: &[ChangedFile]) -> Option<Moves> {
    let removes_lines = |file: &ChangedFile| file.old.is_some() && file.old != file.new;
    if files.len() > MOST_FILES {
        return None;
    } else if !files.iter().any(removes_lines) {
        return Some(Moves::default());
    }
    let changed = files.par_iter().filter(|file| file.old != file.new);
    let lines =
        changed.filter_map(|it| Some(FileDigest::of(&file_diff(&workspace.repo, it).ok()?)));
    Some(Moves::find(&lines.collect::<Vec<_>>()))
}
