//! What the index, `.gitignore` and `.gitattributes` say of a path.

use std::path::Path;

use gix::attrs::StateRef;
use gix::index::entry::Mode as IndexMode;
use gix::worktree::stack::state::attributes::Source;

use super::repo::{Repo, cannot};
use crate::error::Result;
use crate::model::RepoPath;

/// Asked of a path, and whether it is a folder. As in git, rules that cannot be read ignore nothing.
type IsIgnored<'r> = dyn FnMut(&RepoPath, bool) -> bool + 'r;

pub fn with_ignore_rules<T>(repo: &Repo, work: impl FnOnce(&mut IsIgnored<'_>) -> T) -> Result<T> {
    with_ignore_rules_of(repo, &gix::index::State::new(repo.hash), work)
}

/// The index supplies the ignore files that a sparse checkout lacks.
pub(super) fn with_ignore_rules_of<T>(
    repo: &Repo,
    index: &gix::index::State,
    work: impl FnOnce(&mut IsIgnored<'_>) -> T,
) -> Result<T> {
    repo.with(|handle| {
        let rules = handle.excludes(index, None, Default::default());
        let mut rules = rules.map_err(cannot("read the ignore rules"))?;
        Ok(work(&mut |path, is_folder| {
            let mode = if is_folder { IndexMode::DIR } else { IndexMode::FILE };
            rules.at_path(path.as_path(), Some(mode)).is_ok_and(|found| found.is_excluded())
        }))
    })
}

/// A yes-or-no attribute of each file. None where it is not specified.
pub fn attribute_flags(repo: &Repo, name: &str, paths: &[&RepoPath]) -> Result<Vec<Option<bool>>> {
    repo.with(|handle| {
        let mut rules = handle
            .attributes_only(&gix::index::State::new(repo.hash), Source::WorktreeThenIdMapping)
            .map_err(cannot("read the attributes"))?;
        let mut matches = rules.selected_attribute_matches([name]);
        let flag = |path: &&RepoPath| {
            rules.at_path(path.as_path(), None).ok()?.matching_attributes(&mut matches);
            match matches.iter_selected().next()?.assignment.state {
                StateRef::Set => Some(true),
                StateRef::Unset => Some(false),
                StateRef::Value(value) => Some(value.as_bstr() != "false"),
                StateRef::Unspecified => None,
            }
        };
        Ok(paths.iter().map(flag).collect())
    })
}

/// Whether each file, or a folder above it, matches these patterns, read as in `.gitignore`.
/// None where no pattern matches.
pub fn match_patterns(patterns: &[&str], paths: &[&RepoPath]) -> Vec<Option<bool>> {
    let search = gix::ignore::Search::from_overrides(patterns, Default::default());
    let matches = |path: &&RepoPath| {
        let bytes = path.as_bytes();
        let folders = memchr::memrchr_iter(b'/', bytes).map(|end| (&bytes[..end], true));
        [(bytes, false)].into_iter().chain(folders).find_map(|(path, is_folder)| {
            let case = gix::glob::pattern::Case::Sensitive;
            let found = search.pattern_matching_relative_path(path.into(), Some(is_folder), case);
            found.map(|found| !found.pattern.is_negative())
        })
    };
    paths.iter().map(matches).collect()
}

/// Whether the index has this file, or any below this folder.
pub fn is_tracked(repo: &Repo, path: &Path) -> Result<bool> {
    Ok(!repo.git(["ls-files", "--"]).arg(path).run()?.is_empty())
}
