//! Finds what is ignored now and was not under earlier rules, so that a new rule hides nothing.

use std::fs;
use std::os::unix::ffi::OsStrExt;

use super::worktree::Scan;
use crate::error::Result;
use crate::git::repo::Repo;
use crate::git::rules::{EarlierRules, repository_wide_rules};
use crate::model::{Bytes, IgnoreFile, LeftOut, LeftOutReason, Oid, RepoPath};

/// Tools mark their caches and environments with these, and make such a folder ignore itself.
const TOOL_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];
/// `git crit mirror` makes this one ignore itself.
const MIRROR_FOLDER: &str = ".review";

impl Scan {
    /// The ignore files that are in force and that no snapshot has.
    pub fn unversioned_rules(&self, repo: &Repo) -> Result<Vec<IgnoreFile>> {
        let (root, mut files) = (repo.root()?, repository_wide_rules(repo)?);
        for (path, _) in self.ignored.iter().filter(|(path, _)| path.name() == IgnoreFile::NAME) {
            let on_disk = root.join(path.as_path());
            if on_disk.symlink_metadata().is_ok_and(|found| found.is_file())
                && let Ok(text) = fs::read(on_disk)
            {
                files.push(IgnoreFile { folder: Some(path.parent()), text: Bytes(text) });
            }
        }
        Ok(files)
    }

    /// Adds to `left_out` what the `.gitignore` files of none of these trees would ignore, with the
    /// `recorded` unversioned rules. With no record, those are taken to be as they are now.
    pub fn name_newly_ignored(
        &mut self,
        repo: &Repo,
        trees: &[Oid],
        recorded: Option<Vec<IgnoreFile>>,
    ) -> Result<()> {
        let Some(&latest) = trees.first() else { return Ok(()) };
        let now = self.unversioned_rules(repo)?;
        let mut then = recorded.unwrap_or_else(|| now.clone());
        for file in &now {
            if self.is_a_tools_own(repo, file)? && !then.contains(file) {
                then.push(file.clone());
            }
        }
        // Rules seldom change, and only the paths below one that did are matched a second time.
        let deltas = repo.diff_trees(latest, self.tree)?;
        let edited = deltas.iter().filter(|delta| delta.path.name() == IgnoreFile::NAME);
        let differing = now.iter().chain(&then).filter(|it| now.contains(it) != then.contains(it));
        let folders = differing.map(|file| file.folder.clone().unwrap_or_default());
        let folders: Vec<RepoPath> = edited.map(|it| it.path.parent()).chain(folders).collect();
        if folders.is_empty() {
            return Ok(());
        }
        let rules = trees.iter().map(|&tree| EarlierRules::new(repo, tree, &then));
        let mut rules = rules.collect::<Result<Vec<_>>>()?;
        let mut hidden = Vec::new();
        for (path, is_folder) in &self.ignored {
            if path.is_selected_by(&folders)
                && !self.left_out.iter().any(|item| item.covers(path))
                && has_unignored_file(repo, &mut rules, path, *is_folder)?
            {
                hidden.push(LeftOut { path: path.clone(), reason: LeftOutReason::NewlyIgnored });
            }
        }
        self.left_out.extend(hidden);
        self.left_out.sort();
        Ok(())
    }

    fn is_a_tools_own(&self, repo: &Repo, file: &IgnoreFile) -> Result<bool> {
        let Some(folder) = file.folder.as_ref().filter(|it| !it.is_root()) else {
            return Ok(false);
        };
        let on_disk = repo.root()?.join(folder.as_path());
        let has_marker = TOOL_MARKERS.iter().any(|name| on_disk.join(name).exists());
        Ok((has_marker || *folder == MIRROR_FOLDER.into())
            && repo.entry_at(self.tree, folder)?.is_none())
    }
}

/// Whether the path is or holds a file that none of these rules ignore. It stops at the first.
fn has_unignored_file(
    repo: &Repo,
    rules: &mut [EarlierRules<'_>],
    path: &RepoPath,
    is_folder: bool,
) -> Result<bool> {
    let mut waiting = vec![(path.clone(), is_folder)];
    'paths: while let Some((path, is_folder)) = waiting.pop() {
        for rules in rules.iter_mut() {
            if rules.ignores(&path, is_folder)? {
                continue 'paths;
            }
        }
        if !is_folder {
            return Ok(true);
        }
        // A folder that cannot be listed may hold anything.
        let Ok(inside) = fs::read_dir(repo.root()?.join(path.as_path())) else { return Ok(true) };
        for entry in inside.flatten() {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            waiting.push((path.join(entry.file_name().as_bytes()), is_folder));
        }
    }
    Ok(false)
}
