//! Reads, compares and edits trees, in memory or on disk alike.

use std::collections::BTreeMap;

use foldhash::HashMap;
use gix::diff::tree::{Recorder, State, recorder::Change};
use gix::objs::tree::{EntryKind, EntryMode};
use rayon::prelude::*;

use super::repo::{Kind, Repo, cannot};
use crate::error::Result;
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

impl<'p> FromIterator<(&'p RepoPath, Option<Entry>)> for TreeEdit {
    fn from_iter<I: IntoIterator<Item = (&'p RepoPath, Option<Entry>)>>(entries: I) -> Self {
        let mut edit = Self::default();
        for (path, entry) in entries {
            edit.set(path, entry);
        }
        edit
    }
}

type Entries = Vec<(Vec<u8>, Entry)>;

impl Repo {
    /// Names and entries, in git's order.
    pub fn tree_entries(&self, tree: Oid) -> Result<Entries> {
        let mut entries = Vec::new();
        let bytes = self.read(tree, Kind::Tree)?;
        self.parse_tree(tree, &bytes, |name, entry| entries.push((name.to_vec(), entry)))?;
        Ok(entries)
    }

    fn parse_tree<'b>(
        &self,
        tree: Oid,
        bytes: &'b [u8],
        mut visit: impl FnMut(&'b [u8], Entry),
    ) -> Result<()> {
        for entry in gix::objs::TreeRefIter::from_bytes(bytes, self.hash) {
            let entry = entry.map_err(cannot(format_args!("read tree {tree}")))?;
            visit(entry.filename, entry_of(entry.mode, entry.oid.to_owned()));
        }
        Ok(())
    }

    /// The file or folder at a path.
    pub fn entry_at(&self, tree: Oid, path: &RepoPath) -> Result<Option<Entry>> {
        let mut found = Some(Entry::tree(tree));
        for wanted in path.components() {
            let Some(folder) = found.take().filter(|entry| entry.is_tree()) else { break };
            self.parse_tree(folder.id, &self.read(folder.id, Kind::Tree)?, |name, entry| {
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

    /// [`file_at`](Self::file_at), for when many threads ask about the same file.
    pub fn cached_file_at(&self, tree: Oid, path: &RepoPath) -> Result<Option<Entry>> {
        self.derived.entries.get((tree, path.clone()), || self.file_at(tree, path))
    }

    /// [`file_at`](Self::file_at) for many paths, reading each folder once.
    pub fn files_at<'p>(
        &self,
        tree: Oid,
        paths: impl IntoIterator<Item = &'p RepoPath>,
    ) -> Result<Vec<Option<Entry>>> {
        let mut folders: HashMap<RepoPath, HashMap<Vec<u8>, Entry>> = HashMap::default();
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
        if old == new {
            return Ok(Vec::new());
        }
        let roots = [self.read(old, Kind::Tree)?, self.read(new, Kind::Tree)?];
        let [before, after] =
            roots.each_ref().map(|root| gix::objs::TreeRefIter::from_bytes(root, self.hash));
        let mut changes = Recorder::default();
        gix::diff::tree(before, after, State::default(), TreeReader(self), &mut changes)
            .map_err(cannot(format_args!("compare trees {old} and {new}")))?;
        let mut deltas: Vec<Delta> = changes.records.into_iter().filter_map(delta_of).collect();
        deltas.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(deltas)
    }

    /// The tree with these changes, in memory. Folders left empty are dropped.
    pub fn edit_tree(&self, tree: Oid, edit: &TreeEdit) -> Result<Oid> {
        if edit.is_empty() {
            return Ok(tree);
        }
        let bytes = self.read(tree, Kind::Tree)?;
        let (mut entries, mut replaced) = (Vec::new(), HashMap::default());
        self.parse_tree(tree, &bytes, |name, entry| {
            if edit.below.contains_key(name) {
                replaced.insert(name, entry);
            } else {
                entries.push((name, entry))
            }
        })?;
        let edit_one = |(name, edit): (&Vec<u8>, &TreeEdit)| {
            let current = edit.here.unwrap_or_else(|| replaced.get(name.as_slice()).copied());
            let is_put = edit.here.flatten().is_some_and(|entry| !entry.is_tree());
            if edit.is_empty() || is_put {
                return Ok(current);
            }
            let folder = current.filter(|it| it.is_tree()).map_or(self.empty_tree(), |it| it.id);
            let edited = self.edit_tree(folder, edit)?;
            // Removing paths below what is a file leaves that file alone.
            let file = current.filter(|entry| !entry.is_tree());
            Ok(if edited == self.empty_tree() { file } else { Some(Entry::tree(edited)) })
        };
        let edited: Vec<_> = edit.below.par_iter().map(edit_one).collect::<Result<_>>()?;
        let named = edit.below.keys().zip(edited);
        entries.extend(named.filter_map(|(name, entry)| Some((name.as_slice(), entry?))));
        self.tree_in_memory(entries)
    }

    /// A tree of these entries, whose names must differ.
    pub fn tree_in_memory(&self, mut entries: Vec<(&[u8], Entry)>) -> Result<Oid> {
        fn sort_key<'a>(&(name, entry): &(&'a [u8], Entry)) -> impl Iterator<Item = &'a u8> {
            name.iter().chain(entry.is_tree().then_some(&b'/'))
        }
        entries.sort_by(|a, b| sort_key(a).cmp(sort_key(b)));
        let mut bytes = Vec::with_capacity(entries.len() * 64);
        for (name, entry) in entries {
            for part in [entry.mode.octal().as_bytes(), b" ", name, b"\0", entry.id.0.as_bytes()] {
                bytes.extend_from_slice(part);
            }
        }
        self.in_memory(Kind::Tree, bytes)
    }
}

/// Lets gix read trees as we do: those in memory too, and fetching what a partial clone lacks.
struct TreeReader<'r>(&'r Repo);

impl gix::objs::Find for TreeReader<'_> {
    fn try_find<'a>(
        &self,
        id: &gix::oid,
        buffer: &'a mut Vec<u8>,
    ) -> gix::Result<Option<gix::objs::Data<'a>>> {
        *buffer = self.0.read(Oid(id.to_owned()), Kind::Tree).map_err(gix::Error::from_error)?;
        Ok(Some(gix::objs::Data { kind: Kind::Tree, object_hash: id.kind(), data: buffer }))
    }
}

/// None for a folder, and for two spellings of one mode.
fn delta_of(change: Change) -> Option<Delta> {
    let file = |mode, id| Some(entry_of(mode, id)).filter(|entry| !entry.is_tree());
    let (path, old, new) = match change {
        Change::Addition { path, entry_mode, oid, .. } => (path, None, file(entry_mode, oid)),
        Change::Deletion { path, entry_mode, oid, .. } => (path, file(entry_mode, oid), None),
        Change::Modification { path, previous_entry_mode, previous_oid, entry_mode, oid } => {
            (path, file(previous_entry_mode, previous_oid), file(entry_mode, oid))
        }
    };
    (old != new).then(|| Delta { path: RepoPath::new(path), old, new })
}

fn entry_of(mode: EntryMode, id: gix::ObjectId) -> Entry {
    let mode = match mode.kind() {
        EntryKind::Tree => Mode::Tree,
        EntryKind::Blob => Mode::File,
        EntryKind::BlobExecutable => Mode::Executable,
        EntryKind::Link => Mode::Symlink,
        EntryKind::Commit => Mode::Submodule,
    };
    Entry { id: Oid(id), mode }
}
