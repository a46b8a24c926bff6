//! Tells a range from paths, as `git diff` does.

use std::path::PathBuf;

use super::source::{Source, sides_of_source};
use crate::analysis::{self, Sides};
use crate::error::Result;
use crate::git;
use crate::model::RepoPath;
use crate::workspace::{Workspace, typed_paths};

/// The first of `words` is a range if it names commits and no file. `paths` came after `--`.
pub fn range_and_paths(
    workspace: &Workspace,
    mut words: &[PathBuf],
    paths: &[PathBuf],
) -> Result<(Option<Source>, Vec<RepoPath>)> {
    let mut range = None;
    if let Some((first, rest)) = words.split_first()
        && let Some(word) = first.to_str()
        && workspace.context().folder.join(first).symlink_metadata().is_err()
    {
        let has_dots = word.contains("..") && !word.contains("../");
        if has_dots || word.contains('^') || git::try_commit(&workspace.repo, word)?.is_some() {
            (range, words) = (Some(Source::Range(word.to_owned())), rest);
        }
    }
    let (unsure, paths) = (typed_paths(workspace, words)?, typed_paths(workspace, paths)?);
    let state = workspace.current()?;
    if !unsure.iter().all(|path| state.is_on_disk(path)) {
        let sides =
            range.as_ref().map_or(Ok(Sides::default()), |it| sides_of_source(workspace, it))?;
        analysis::check_paths(
            workspace,
            &unsure,
            &analysis::compare_sides(workspace, &sides)?.files,
        )?;
    }
    Ok((range, [unsure, paths].concat()))
}
