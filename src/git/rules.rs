//! What the index, `.gitignore` and `.gitattributes` say of a path.

use std::path::Path;

use foldhash::HashMap;
use gix::attrs::StateRef;
use gix::glob::pattern::Case;
use gix::ignore::Search;
use gix::index::entry::Mode as IndexMode;
use gix::worktree::stack::state::attributes::Source;

use super::disk::DiskTraits;
use super::repo::{Repo, cannot};
use crate::error::Result;
use crate::model::{Bytes, IgnoreFile, Oid, RepoPath};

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

/// `core.excludesFile` and `info/exclude`, in rising order of precedence.
pub(super) fn repository_wide_rules(repo: &Repo) -> Result<Vec<IgnoreFile>> {
    let set = repo.with(|handle| handle.config_snapshot().trusted_path("core.excludesFile"));
    let usual = || gix::path::env::xdg_config("ignore", &mut gix::path::env::var);
    let (root, users) = (repo.root()?, set.ok().flatten().or_else(usual));
    let paths = users.map(|path| root.join(path)).into_iter();
    let paths = paths.chain([repo.common_dir().join("info/exclude")]);
    let texts = paths.filter_map(|path| std::fs::read(path).ok());
    Ok(texts.map(|text| IgnoreFile { folder: None, text: Bytes(text) }).collect())
}

/// The ignore rules of another time: a tree's `.gitignore` files, and those that no tree has.
pub struct EarlierRules<'a> {
    repo: &'a Repo,
    tree: Oid,
    unversioned: &'a [IgnoreFile],
    case: Case,
    /// Each folder's own, and under None the whole repository's.
    parsed: HashMap<Option<RepoPath>, Search>,
}

impl<'a> EarlierRules<'a> {
    pub fn new(repo: &'a Repo, tree: Oid, unversioned: &'a [IgnoreFile]) -> Result<Self> {
        let case = if DiskTraits::of(repo)?.ignore_case { Case::Fold } else { Case::Sensitive };
        Ok(Self { repo, tree, unversioned, case, parsed: HashMap::default() })
    }

    pub fn ignores(&mut self, path: &RepoPath, is_folder: bool) -> Result<bool> {
        if path.is_root() {
            return Ok(false);
        } else if self.ignores(&path.parent(), true)? {
            return Ok(true);
        }
        let (case, bytes) = (self.case, path.as_bytes());
        let folders = memchr::memrchr_iter(b'/', bytes)
            .map(|slash| (Some(RepoPath::new(&bytes[..slash])), &bytes[slash + 1..]));
        for (folder, below) in folders.chain([(Some(RepoPath::default()), bytes), (None, bytes)]) {
            let rules = self.of_folder(folder)?;
            if let Some(found) =
                rules.pattern_matching_relative_path(below.into(), Some(is_folder), case)
            {
                return Ok(!found.pattern.is_negative());
            }
        }
        Ok(false)
    }

    fn of_folder(&mut self, folder: Option<RepoPath>) -> Result<&Search> {
        if !self.parsed.contains_key(&folder) {
            let unversioned = self.unversioned.iter().filter(|file| file.folder == folder);
            let mut texts: Vec<Vec<u8>> = unversioned.map(|file| file.text.0.clone()).collect();
            // A partial clone is not made to fetch for this.
            if let Some(folder) = &folder
                && let Some(entry) = self.repo.file_at(self.tree, &folder.join(IgnoreFile::NAME))?
                && entry.mode.is_regular_file()
                && self.repo.has_object(entry.id)
            {
                texts = Vec::from_iter(self.repo.try_read(entry.id)?);
            }
            let mut rules = Search::default();
            for text in texts {
                let added = rules.add_patterns_buffer(&text, "", None, Default::default());
                added.map_err(cannot("read the ignore rules"))?;
            }
            self.parsed.insert(folder.clone(), rules);
        }
        Ok(&self.parsed[&folder])
    }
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
    let search = Search::from_overrides(patterns, Default::default());
    let matches = |path: &&RepoPath| {
        let bytes = path.as_bytes();
        let folders = memchr::memrchr_iter(b'/', bytes).map(|end| (&bytes[..end], true));
        [(bytes, false)].into_iter().chain(folders).find_map(|(path, is_folder)| {
            let case = Case::Sensitive;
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
