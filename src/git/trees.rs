//! Reads, compares and edits trees, held or stored alike.

use std::collections::BTreeMap;

use gix::objs::tree::EntryKind;
use rayon::prelude::*;

use super::{Kind, Repo};
use crate::error::{Error, Result};
use crate::model::{Entry, Mode, Oid, RepoPath};

/// One path that differs between two trees. It is never a folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Delta {
    pub path: RepoPath,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

/// Changes to make to a tree, at any depth.
#[derive(Debug, Default)]
pub struct TreeEdit {
    /// What to put at this very path: `Some(None)` removes it.
    here: Option<Option<Entry>>,
    below: BTreeMap<Vec<u8>, TreeEdit>,
}

impl TreeEdit {
    /// Puts an entry at a path, or with None removes what is there.
    pub fn set(&mut self, path: &RepoPath, entry: Option<Entry>) {
        let node =
            path.components().fold(self, |node, name| node.below.entry(name.to_vec()).or_default());
        node.here = Some(entry);
    }

    pub fn is_empty(&self) -> bool {
        self.below.is_empty()
    }
}

type Entries = Vec<(Vec<u8>, Entry)>;

impl Repo {
    /// Names and entries, in git's order.
    pub fn tree_entries(&self, tree: Oid) -> Result<Entries> {
        let mut entries = Vec::new();
        self.each_entry(tree, |name, entry| entries.push((name.to_vec(), entry)))?;
        Ok(entries)
    }

    fn each_entry(&self, tree: Oid, mut visit: impl FnMut(&[u8], Entry)) -> Result<()> {
        let bytes = self.read(tree, Kind::Tree)?;
        self.parse_tree(tree, &bytes, &mut visit)
    }

    fn parse_tree<'b>(
        &self,
        tree: Oid,
        bytes: &'b [u8],
        mut visit: impl FnMut(&'b [u8], Entry),
    ) -> Result<()> {
        for entry in gix::objs::TreeRefIter::from_bytes(bytes, self.hash) {
            let entry =
                entry.map_err(|cause| Error::git(format_args!("read tree {tree}"), cause))?;
            let mode = match entry.mode.kind() {
                EntryKind::Tree => Mode::Tree,
                EntryKind::Blob => Mode::File,
                EntryKind::BlobExecutable => Mode::Executable,
                EntryKind::Link => Mode::Symlink,
                EntryKind::Commit => Mode::Submodule,
            };
            visit(entry.filename, Entry { id: Oid(entry.oid.to_owned()), mode });
        }
        Ok(())
    }

    /// The file or folder at a path.
    pub fn entry_at(&self, tree: Oid, path: &RepoPath) -> Result<Option<Entry>> {
        let mut found = Some(Entry::tree(tree));
        for wanted in path.components() {
            let Some(folder) = found.take().filter(|entry| entry.is_tree()) else { break };
            self.each_entry(folder.id, |name, entry| {
                if name == wanted {
                    found = Some(entry);
                }
            })?;
        }
        Ok(found)
    }

    /// The entry at a path, unless it is a folder.
    pub fn file_at(&self, tree: Oid, path: &RepoPath) -> Result<Option<Entry>> {
        Ok(self.entry_at(tree, path)?.filter(|entry| !entry.is_tree()))
    }

    /// [`file_at`](Self::file_at) for many paths, reading each folder once.
    pub fn files_at<'p>(
        &self,
        tree: Oid,
        paths: impl IntoIterator<Item = &'p RepoPath>,
    ) -> Result<Vec<Option<Entry>>> {
        let mut folders: foldhash::HashMap<RepoPath, foldhash::HashMap<Vec<u8>, Entry>> =
            Default::default();
        let look_up = |path: &RepoPath| {
            let parent = path.parent();
            if !folders.contains_key(&parent) {
                let folder = self.entry_at(tree, &parent)?.filter(|entry| entry.is_tree());
                let entries = folder.map(|folder| self.tree_entries(folder.id)).transpose()?;
                folders.insert(parent.clone(), entries.into_iter().flatten().collect());
            }
            Ok(folders[&parent].get(path.name()).copied().filter(|entry| !entry.is_tree()))
        };
        paths.into_iter().map(look_up).collect()
    }

    /// Every file in a tree, in the order of their paths.
    pub fn files_in(&self, tree: Oid) -> Result<Vec<(RepoPath, Entry)>> {
        let all = self.diff_trees(self.empty_tree(), tree)?;
        Ok(all.into_iter().filter_map(|delta| Some((delta.path, delta.new?))).collect())
    }

    /// In the order of their paths.
    pub fn diff_trees(&self, old: Oid, new: Oid) -> Result<Vec<Delta>> {
        let mut deltas = self.diff_folder(&RepoPath::default(), Some(old), Some(new))?;
        deltas.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(deltas)
    }

    fn diff_folder(
        &self,
        folder: &RepoPath,
        old: Option<Oid>,
        new: Option<Oid>,
    ) -> Result<Vec<Delta>> {
        if old == new {
            return Ok(Vec::new());
        }
        let read = |tree: Option<Oid>| {
            tree.map(|tree| Ok((tree, self.read(tree, Kind::Tree)?))).transpose()
        };
        let trees = [read(old)?, read(new)?];
        let mut sides: foldhash::HashMap<&[u8], [Option<Entry>; 2]> = Default::default();
        for (side, tree) in trees.iter().enumerate() {
            let Some((tree, bytes)) = tree else { continue };
            self.parse_tree(*tree, bytes, |name, entry| {
                sides.entry(name).or_default()[side] = Some(entry)
            })?;
        }
        let (mut deltas, mut subfolders) = (Vec::new(), Vec::new());
        for (name, pair) in sides.into_iter().filter(|(_, [old, new])| old != new) {
            let path = folder.join(name);
            let trees =
                pair.map(|entry| entry.filter(|entry| entry.is_tree()).map(|entry| entry.id));
            let [old, new] = pair.map(|entry| entry.filter(|entry| !entry.is_tree()));
            subfolders.extend((trees != [None, None]).then(|| (path.clone(), trees)));
            deltas.extend((old != new).then_some(Delta { path, old, new }));
        }
        let below: Result<Vec<_>> = subfolders
            .par_iter()
            .map(|(path, [old, new])| self.diff_folder(path, *old, *new))
            .collect();
        deltas.extend(below?.into_iter().flatten());
        Ok(deltas)
    }

    /// The tree with these changes, held in memory. Folders left empty are dropped.
    pub fn edit_tree(&self, tree: Oid, edit: &TreeEdit) -> Result<Oid> {
        if edit.is_empty() {
            return Ok(tree);
        }
        let bytes = self.read(tree, Kind::Tree)?;
        let (mut entries, mut replaced) = (Vec::new(), foldhash::HashMap::default());
        self.parse_tree(tree, &bytes, |name, entry| match edit.below.contains_key(name) {
            true => drop(replaced.insert(name, entry)),
            false => entries.push((name, entry)),
        })?;
        let edit_one = |(name, edit): (&Vec<u8>, &TreeEdit)| {
            let current = edit.here.unwrap_or_else(|| replaced.get(name.as_slice()).copied());
            let is_put = edit.here.flatten().is_some_and(|entry| !entry.is_tree());
            if edit.is_empty() || is_put {
                return Ok(current);
            }
            let folder =
                current.filter(|entry| entry.is_tree()).map_or(self.empty_tree(), |entry| entry.id);
            let edited = self.edit_tree(folder, edit)?;
            // Removing paths below what is a file leaves that file alone.
            let entry = if edited == self.empty_tree() {
                current.filter(|entry| !entry.is_tree())
            } else {
                Some(Entry::tree(edited))
            };
            Ok(entry)
        };
        let edited: Vec<Option<Entry>> =
            edit.below.par_iter().map(edit_one).collect::<Result<_>>()?;
        let named = edit.below.keys().zip(edited);
        entries.extend(named.filter_map(|(name, entry)| Some((name.as_slice(), entry?))));
        self.hold_tree(entries)
    }

    /// Holds a tree of these entries, whose names must differ.
    pub fn hold_tree(&self, mut entries: Vec<(&[u8], Entry)>) -> Result<Oid> {
        fn sort_key<'a>(
            (name, entry): &(&'a [u8], Entry),
        ) -> impl Iterator<Item = &'a u8> + use<'a> {
            name.iter().chain(entry.is_tree().then_some(&b'/'))
        }
        entries.sort_by(|a, b| sort_key(a).cmp(sort_key(b)));
        let mut bytes = Vec::with_capacity(entries.len() * 64);
        for (name, entry) in entries {
            for part in [entry.mode.octal().as_bytes(), b" ", name, b"\0", entry.id.0.as_bytes()] {
                bytes.extend_from_slice(part);
            }
        }
        self.hold(Kind::Tree, bytes)
    }
}
