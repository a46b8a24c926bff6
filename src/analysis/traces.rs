//! Recognises one change's lines in another, as after a squash, a copy or a partial commit.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::compare::{ChangedFile, file_diff};
use crate::cache::Cache;
use crate::error::Result;
use crate::git::{Delta, Repo};
use crate::model::{Entry, Oid, RepoPath};
use crate::text::Text;
use crate::text::tokens::words_of;

/// What one file's change did, as digests that say nothing of where.
#[derive(Default)]
pub struct Traces {
    /// The lines that it adds. Failing those, the ones that it removes, or else the file itself.
    pub telling: HashSet<u64>,
    all: HashSet<u64>,
}

/// How many of some traces were found.
#[derive(Debug, Default, Clone, Copy)]
pub struct Overlap {
    pub found: usize,
    pub all: usize,
}

/// Remembers traces by the two versions, which many threads and trees have in common.
pub struct Tracer<'r> {
    repo: &'r Repo,
    known: Cache<[Option<Entry>; 2], Arc<Traces>>,
}

impl Traces {
    pub fn has(&self, trace: &u64) -> bool {
        self.all.contains(trace)
    }

    pub fn overlap_with(&self, other: &Self) -> Overlap {
        let found = self.telling.iter().filter(|trace| other.has(trace)).count();
        Overlap { found, all: self.telling.len() }
    }
}

impl Overlap {
    pub fn is_most(self) -> bool {
        self.found * 2 > self.all
    }
}

impl<'r> Tracer<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self { repo, known: Cache::default() }
    }

    /// The change to one path between two trees.
    pub fn between(&self, old: Oid, new: Oid, path: &RepoPath) -> Result<Arc<Traces>> {
        let at = |tree| self.repo.cached_file_at(tree, path);
        self.of(&Delta { path: path.clone(), old: at(old)?, new: at(new)? })
    }

    pub fn of(&self, Delta { path, old, new }: &Delta) -> Result<Arc<Traces>> {
        if old == new {
            return Ok(Arc::default());
        }
        self.known.get([*old, *new], || {
            let hasher = FixedState::default();
            let whole = HashSet::from_iter([hasher.hash_one(new)]);
            // What a snapshot leaves out is known by its id alone.
            if new.is_some_and(|new| !self.repo.has_object(new.id)) {
                return Ok(Arc::new(Traces { telling: whole.clone(), all: whole }));
            }
            let file = ChangedFile { old: *old, ..ChangedFile::unchanged(path.clone(), *new) };
            let diff = file_diff(self.repo, &file)?;
            let digests = |text: &Text, is_added: bool| -> HashSet<u64> {
                let lines = diff
                    .hunks
                    .iter()
                    .flat_map(|it| if is_added { it.new.clone() } else { it.old.clone() });
                let lines = lines.map(|line| text.content(line).trim_ascii());
                // Blank lines and braces are in every change.
                let lines = lines.filter(|line| words_of(line).next().is_some());
                lines.map(|line| hasher.hash_one((is_added, line))).collect()
            };
            let kinds = [digests(diff.new_text(), true), digests(diff.old_text(), false), whole];
            let telling = kinds.iter().find(|kind| !kind.is_empty()).cloned().unwrap_or_default();
            Ok(Arc::new(Traces { telling, all: kinds.into_iter().flatten().collect() }))
        })
    }
}
