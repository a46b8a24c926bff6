//! A spare copy of what this clone wrote, in plain files that no git command touches: every event,
//! the other JSON files, and the quoted blobs. It has no snapshots. It is written after the ref has
//! moved, so the store never lacks an event of it unless something else has replaced the store.

use std::collections::BTreeSet;
use std::{fs, io};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode, percent_encode};

use super::inventory::Inventory;
use super::layout;
use super::plain_file::PlainFile;
use super::quotes::Quotes;
use super::shard;
use crate::atomic_file;
use crate::error::{Error, Result};
use crate::git::{Kind, Repo};
use crate::model::{Oid, RepoPath};

const EVENTS_FILE: &str = "events.jsonl";
/// It has each other file under its path in the store, with these characters escaped.
const FOLDER: &str = "spare";
const ESCAPED: &AsciiSet = &CONTROLS.add(b'/').add(b'%');

pub struct Spare<'r> {
    repo: &'r Repo,
    events: PlainFile,
}

impl<'r> Spare<'r> {
    pub fn of(repo: &'r Repo) -> Self {
        Self { repo, events: PlainFile::of(repo, EVENTS_FILE) }
    }

    /// The length of the events. None if they were never copied.
    pub(super) fn length(&self) -> Option<u64> {
        self.events.path.metadata().ok().map(|file| file.len())
    }

    /// Whether this file is a part of the copy.
    pub fn includes(&self, file: &std::path::Path) -> bool {
        file == self.events.path || file.starts_with(PlainFile::of(self.repo, FOLDER).path)
    }

    /// The events, as the lines of a shard.
    pub fn events(&self) -> Vec<u8> {
        self.events.read()
    }

    /// The JSON files other than shards.
    pub fn records(&self) -> impl Iterator<Item = (RepoPath, Vec<u8>)> {
        let paths = self.paths().into_iter().filter(layout::is_json);
        paths.map(|path| (path.clone(), self.file(&path).read()))
    }

    /// Puts the quoted blobs in memory.
    pub fn load_quoted_blobs(&self) -> Result<()> {
        for path in self.paths().iter().filter(|path| path.is_under(&layout::KEPT.into())) {
            self.repo.in_memory(Kind::Blob, self.file(path).read())?;
        }
        Ok(())
    }

    /// Adds one write to a copy of the state before it.
    pub(super) fn add(&self, lines: &[u8], records: &[(RepoPath, Option<Vec<u8>>)]) -> Result<()> {
        self.copy_quoted_blobs(lines)?;
        for (path, content) in records {
            self.put(path, content.as_deref())?;
        }
        if lines.is_empty() {
            return Ok(());
        }
        self.events.append(lines).and_then(|file| atomic_file::sync(&file)).map_err(failed)
    }

    /// Makes it a copy of this state and these other lines, and of nothing else.
    pub(super) fn replace(&self, state: &Inventory, other_lines: &[&[u8]]) -> Result<()> {
        let (quotes, mut lines) = (Quotes::new(self.repo), Vec::new());
        for line in state.shard_lines().chain(other_lines.iter().copied()) {
            lines.extend_from_slice(&shard::shortened(line, &quotes)?);
            lines.push(b'\n');
        }
        let mut wanted = self.copy_quoted_blobs(&lines)?;
        let records = state.files.iter().filter(|(path, _)| layout::is_record(path));
        for (path, content) in records {
            self.put(path, Some(content))?;
            wanted.insert(path.clone());
        }
        let is_unreadable = |path: &RepoPath| state.holes.keys().any(|hole| path.is_under(hole));
        for path in self.paths().difference(&wanted).filter(|path| !is_unreadable(path)) {
            self.put(path, None)?;
        }
        let staged = self.events.stage(&lines).map_err(failed)?;
        atomic_file::sync(staged.as_file()).map_err(failed)?;
        staged.persist(&self.events.path).map(drop).map_err(|cause| failed(cause.error))
    }

    pub fn clear(&self) -> Result<()> {
        self.replace(&Inventory::default(), &[])
    }

    /// Returns their paths.
    fn copy_quoted_blobs(&self, lines: &[u8]) -> Result<BTreeSet<RepoPath>> {
        let blobs: BTreeSet<Oid> = shard::lines(lines).filter_map(shard::quoted_blob).collect();
        for &id in blobs.iter().filter(|id| !self.file(&layout::kept(**id)).path.exists()) {
            self.put(&layout::kept(id), self.repo.try_read(id)?.as_deref())?;
        }
        Ok(blobs.into_iter().map(layout::kept).collect())
    }

    /// It is not synced: a repair checks each of these files before it uses one.
    pub(super) fn put(&self, path: &RepoPath, content: Option<&[u8]>) -> Result<()> {
        let file = self.file(path);
        match content {
            Some(content) => file.stage(content).and_then(|staged| {
                staged.persist(&file.path)?;
                Ok(())
            }),
            None if file.path.exists() => fs::remove_file(&file.path),
            None => Ok(()),
        }
        .map_err(failed)
    }

    fn file(&self, path: &RepoPath) -> PlainFile {
        PlainFile::of(self.repo, format!("{FOLDER}/{}", percent_encode(path.as_bytes(), ESCAPED)))
    }

    fn paths(&self) -> BTreeSet<RepoPath> {
        let files = fs::read_dir(PlainFile::of(self.repo, FOLDER).path).into_iter().flatten();
        let names = files.flatten().map(|file| file.file_name().into_encoded_bytes());
        names.map(|name| RepoPath::new(Vec::from_iter(percent_decode(&name)))).collect()
    }
}

fn failed(cause: io::Error) -> Error {
    Error::io("write the review's spare copy in .git/crit", &cause)
}
