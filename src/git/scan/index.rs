//! Git's index: what is tracked, and the tree that is staged.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use bstr::ByteSlice;
use gix::index::Entry as IndexEntry;
use gix::index::entry::{Flags, Mode as IndexMode};
use gix::index::extension::Tree as CachedTree;
use rayon::prelude::*;

use crate::error::Result;
use crate::git::repo::{Repo, cannot};
use crate::model::{Entry, IgnoreFile, Mode, Oid, RepoPath};

pub struct Index {
    pub file: gix::index::File,
    rule_files: OnceLock<gix::index::State>,
}

/// One name in a folder, and the index entries at or below it.
pub struct Child<'a> {
    pub name: &'a [u8],
    pub entries: Range<usize>,
    pub is_folder: bool,
}

impl Index {
    pub fn read(repo: &Repo) -> Result<Self> {
        // Git does not verify the checksum when it reads the index either.
        let file =
            gix::index::File::at_or_default(&repo.index_file, repo.hash, true, Default::default());
        let file = file.map_err(cannot("read the index"))?;
        let mut index = Self { file, rule_files: OnceLock::new() };
        if index.file.is_sparse() {
            index.expand_folders_on_disk(repo)?;
        }
        Ok(index)
    }

    /// A sparse index has one entry for an excluded folder, but someone may have put files there.
    fn expand_folders_on_disk(&mut self, repo: &Repo) -> Result<()> {
        let root = repo.root()?;
        let mut folders = Vec::new();
        self.file.remove_entries(|_, path, entry| {
            let path = RepoPath::new(path.trim_end_with(|c| c == '/'));
            let is_on_disk = entry.mode.is_sparse() && root.join(path.as_path()).is_dir();
            if is_on_disk {
                folders.push((path, Oid(entry.id)));
            }
            is_on_disk
        });
        for (folder, tree) in folders {
            for (path, entry) in repo.files_in(tree)? {
                let mode = match entry.mode {
                    Mode::Executable => IndexMode::FILE_EXECUTABLE,
                    Mode::Symlink => IndexMode::SYMLINK,
                    Mode::Submodule => IndexMode::COMMIT,
                    Mode::File | Mode::Tree => IndexMode::FILE,
                };
                let path = folder.join(path.as_bytes());
                let (stat, flags) = (Default::default(), Flags::SKIP_WORKTREE);
                self.file.dangerously_push_entry(
                    stat,
                    entry.id.0,
                    flags,
                    mode,
                    path.as_bytes().into(),
                );
            }
        }
        self.file.sort_entries();
        Ok(())
    }

    /// Only the ignore and attribute files. gix searches every entry for them each time that it sets up its rules.
    pub fn rule_files(&self) -> &gix::index::State {
        self.rule_files.get_or_init(|| {
            let mut few = gix::index::State::new(self.file.object_hash());
            for entry in self.file.entries() {
                let path = entry.path(&self.file);
                if path.ends_with(IgnoreFile::NAME) || path.ends_with(b".gitattributes") {
                    few.dangerously_push_entry(entry.stat, entry.id, entry.flags, entry.mode, path);
                }
            }
            few
        })
    }

    pub fn all(&self) -> Range<usize> {
        0..self.file.entries().len()
    }

    pub fn path(&self, position: usize) -> &[u8] {
        self.file.entries()[position].path(&self.file)
    }

    /// Of a conflicted path's entries, ours.
    pub fn best(&self, stages: Range<usize>) -> &IndexEntry {
        let stages = &self.file.entries()[stages];
        stages.iter().find(|entry| entry.stage_raw() == 2).unwrap_or(&stages[0])
    }

    pub fn tracked(&self, path: &RepoPath) -> Option<Entry> {
        self.file.entry_range(path.as_bytes().into()).map(|stages| tree_entry(self.best(stages)))
    }

    /// Whether the staged tree is sure to have the path's entry: not announced, and not in conflict.
    pub fn is_staged(&self, path: &RepoPath) -> bool {
        let entry = self.file.entry_by_path(path.as_bytes().into());
        entry.is_some_and(|it| it.stage_raw() == 0 && !it.flags.contains(Flags::INTENT_TO_ADD))
    }

    /// The names in the folder whose entries these are. `prefix` is the length of its path and slash.
    pub fn children(&self, entries: Range<usize>, prefix: usize) -> Vec<Child<'_>> {
        let mut children = Vec::new();
        let mut next = entries.start;
        while next < entries.end {
            let path = self.path(next);
            let slash = memchr::memchr(b'/', &path[prefix..]).map(|offset| prefix + offset);
            let rest = &self.file.entries()[next..entries.end];
            let is_later_stage =
                |it: &&IndexEntry| it.stage_raw() > 0 && it.path(&self.file) == path;
            let count = match slash {
                Some(end) => {
                    rest.partition_point(|it| it.path(&self.file).starts_with(&path[..=end]))
                }
                None => 1 + rest[1..].iter().take_while(is_later_stage).count(),
            };
            let is_folder = slash.is_some_and(|slash| slash + 1 < path.len());
            let name = &path[prefix..slash.unwrap_or(path.len())];
            children.push(Child { name, entries: next..next + count, is_folder });
            next += count;
        }
        children
    }

    pub fn tree(&self, repo: &Repo) -> Result<Oid> {
        self.folder_tree(repo, self.all(), 0, self.file.tree())
    }

    fn folder_tree(
        &self,
        repo: &Repo,
        entries: Range<usize>,
        prefix: usize,
        cached: Option<&CachedTree>,
    ) -> Result<Oid> {
        if let Some(valid) = cached.filter(|cached| cached.num_entries.is_some()) {
            return Ok(Oid(valid.id));
        }
        let subtrees = cached.iter().flat_map(|cached| &cached.children);
        let cached: foldhash::HashMap<&[u8], _> = subtrees.map(|it| (&it.name[..], it)).collect();
        let entry_of = |child: &Child<'_>| {
            if !child.is_folder {
                let entry = self.best(child.entries.clone());
                return Ok((!entry.flags.contains(Flags::INTENT_TO_ADD)).then(|| tree_entry(entry)));
            }
            let (prefix, cached) = (prefix + child.name.len() + 1, cached.get(child.name).copied());
            let tree = self.folder_tree(repo, child.entries.clone(), prefix, cached)?;
            Ok((tree != repo.empty_tree()).then_some(Entry::tree(tree)))
        };
        let children = self.children(entries, prefix);
        let found: Vec<Option<Entry>> = children.par_iter().map(entry_of).collect::<Result<_>>()?;
        // In a conflict one name may be both a file and a folder, and a tree can have only one.
        let named = children.iter().zip(found).filter_map(|(it, entry)| Some((it.name, entry?)));
        repo.tree_in_memory(BTreeMap::from_iter(named).into_iter().collect())
    }
}

pub fn tree_entry(entry: &IndexEntry) -> Entry {
    let mode = match entry.mode {
        IndexMode::FILE_EXECUTABLE => Mode::Executable,
        IndexMode::SYMLINK => Mode::Symlink,
        IndexMode::COMMIT => Mode::Submodule,
        IndexMode::DIR => Mode::Tree,
        _ => Mode::File,
    };
    Entry { id: Oid(entry.id), mode }
}
