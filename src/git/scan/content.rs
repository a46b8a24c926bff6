//! Turns one file that may have changed into a tree entry, through git's filters.

use std::io::Read;

use gix::worktree::stack::state::attributes::Source;
use sha2::Digest;

use super::refused::{fails_fsck, is_inspected};
use crate::cache::locked;
use crate::error::Result;
use crate::git::disk::{self, DiskEntry, DiskTraits, FileContent, file_stamp};
use crate::git::filters::clean_with;
use crate::git::program::Git;
use crate::git::repo::{Kind, Repo, cannot};
use crate::limits::TEXT_FILE_BYTES;
use crate::model::{Entry, LeftOutReason, Mode, Oid, RepoPath};
use crate::text::lossy;

const LFS_POINTER_START: &str = "version https://git-lfs.github.com/spec/v1\n";

pub struct Candidate {
    pub path: RepoPath,
    /// What the index has there.
    pub tracked: Option<Entry>,
}

pub enum Examined {
    Gone,
    /// With a reason if the entry tells only part of the truth.
    Kept(Entry, Option<LeftOutReason>),
    /// With the entry that it would have had, if that is known.
    LeftOut(Option<Entry>, LeftOutReason),
}

const UNREADABLE: Examined = Examined::LeftOut(None, LeftOutReason::Unreadable);

pub struct Cleaner<'a> {
    repo: &'a Repo,
    index: &'a gix::index::State,
    pipeline: gix::filter::Pipeline<'a>,
    /// Only where the LFS filter is set up.
    lfs_attributes: Option<gix::AttributeStack<'a>>,
    disk: DiskTraits,
}

impl<'a> Cleaner<'a> {
    pub fn new(
        repo: &'a Repo,
        handle: &'a gix::Repository,
        index: &'a gix::index::State,
        rule_files: &gix::index::State,
    ) -> Result<Self> {
        let failed = cannot::<gix::Error>("read the attributes and filters");
        let attributes = handle.attributes_only(rule_files, Source::WorktreeThenIdMapping);
        let attributes = attributes.map_err(&failed)?.detach();
        let is_set = |key| repo.config_string(key).is_some();
        let has_lfs = is_set("filter.lfs.clean") || is_set("filter.lfs.process");
        Ok(Self {
            repo,
            index,
            lfs_attributes: has_lfs.then(|| gix::AttributeStack::new(attributes.clone(), handle)),
            pipeline: gix::filter::Pipeline::new(handle, attributes).map_err(failed)?,
            disk: DiskTraits::of(repo)?,
        })
    }

    pub fn examine(
        &mut self,
        candidate: &Candidate,
        as_read: Option<&FileContent>,
        will_save: bool,
    ) -> Result<Examined> {
        let Candidate { path, tracked } = candidate;
        let on_disk = self.repo.root()?.join(path.as_path());
        let (mode, bytes) = match as_read.and_then(|file| Some((file.mode, file.to_bytes()?))) {
            Some((mode, bytes)) => (mode, bytes.into_owned()),
            None => match disk::open(&on_disk) {
                Err(_) => return Ok(UNREADABLE),
                Ok(DiskEntry::Nothing) if on_disk.is_dir() => {
                    return nested_repository(&on_disk, *tracked);
                }
                Ok(DiskEntry::Nothing) => return Ok(Examined::Gone),
                Ok(DiskEntry::Symlink(target)) => (Mode::Symlink, target),
                Ok(DiskEntry::File(file, metadata)) if metadata.len() > TEXT_FILE_BYTES => {
                    return self.examine_large(candidate, file, &metadata, will_save);
                }
                Ok(DiskEntry::File(file, metadata)) => match disk::read_whole(file, &metadata) {
                    Ok(bytes) => (disk::file_mode(&metadata), bytes),
                    Err(_) => return Ok(UNREADABLE),
                },
            },
        };
        let mode = self.recorded_mode(mode, *tracked);
        let is_lfs = mode != Mode::Symlink && self.is_lfs(path);
        if is_lfs && !bytes.is_empty() && !bytes.starts_with(LFS_POINTER_START.as_bytes()) {
            return self.examine_lfs(candidate, mode, bytes.as_slice());
        }
        let cleaned = if mode == Mode::Symlink || is_lfs {
            Ok(bytes)
        } else {
            clean_with(&mut self.pipeline, self.index, path, bytes)
        };
        let Ok(bytes) = cleaned else { return Ok(UNREADABLE) };
        let checked = is_inspected(path.name(), mode).then(|| bytes.clone());
        let id = self.repo.scanned_in_memory(path, bytes, tracked.map(|it| it.id), will_save)?;
        let entry = Entry { id, mode };
        if let Some(bytes) = checked
            && Some(entry) != *tracked
            && fails_fsck(self.repo, path.name(), entry, bytes)?
        {
            return Ok(Examined::LeftOut(Some(entry), LeftOutReason::Rejected));
        }
        Ok(Examined::Kept(entry, None))
    }

    /// Where the disk cannot be trusted with a mode, the index has it.
    fn recorded_mode(&self, on_disk: Mode, tracked: Option<Entry>) -> Mode {
        match (on_disk, tracked.map(|entry| entry.mode)) {
            (Mode::Symlink, _) => Mode::Symlink,
            (_, Some(Mode::Symlink)) if !self.disk.symlink => Mode::Symlink,
            (_, Some(Mode::Executable)) if !self.disk.executable_bit => Mode::Executable,
            _ if !self.disk.executable_bit => Mode::File,
            _ => on_disk,
        }
    }

    fn is_lfs(&mut self, path: &RepoPath) -> bool {
        let Some(attributes) = &mut self.lfs_attributes else { return false };
        let mut matches = attributes.selected_attribute_matches(["filter"]);
        let found = attributes.at_path(path.as_path(), None);
        found.is_ok_and(|found| found.matching_attributes(&mut matches))
            && matches.iter_selected().any(|it| it.assignment.state.as_bstr() == Some("lfs".into()))
    }

    /// Works out the pointer without the filter, which would copy the content into `.git/lfs`.
    /// A new pointer stays out of snapshots: once `git lfs prune` has deleted its content,
    /// `git lfs fetch --all` would fail on it.
    fn examine_lfs(
        &self,
        candidate: &Candidate,
        mode: Mode,
        mut content: impl Read,
    ) -> Result<Examined> {
        let (mut digest, mut size, mut buffer) = (sha2::Sha256::new(), 0, vec![0; 1 << 16]);
        loop {
            let Ok(count) = content.read(&mut buffer) else { return Ok(UNREADABLE) };
            if count == 0 {
                break;
            }
            digest.update(&buffer[..count]);
            size += count;
        }
        let id = self.repo.in_memory(Kind::Blob, pointer_from(digest, size))?;
        Ok(if candidate.tracked.is_some_and(|entry| entry.id == id) {
            Examined::Kept(Entry { id, mode }, None)
        } else {
            Examined::LeftOut(Some(Entry { id, mode }), LeftOutReason::Lfs)
        })
    }

    /// Git streams what we would have to keep in memory.
    fn examine_large(
        &mut self,
        candidate: &Candidate,
        file: std::fs::File,
        metadata: &std::fs::Metadata,
        will_save: bool,
    ) -> Result<Examined> {
        let Candidate { path, tracked } = candidate;
        let mode = self.recorded_mode(disk::file_mode(metadata), *tracked);
        if tracked.is_none() {
            return Ok(Examined::LeftOut(None, LeftOutReason::LargeFile));
        } else if self.is_lfs(path) {
            return self.examine_lfs(candidate, mode, file);
        }
        let on_disk = |id: Oid| {
            let place = (self.repo.root()?.to_owned(), path.clone());
            locked(&self.repo.pending).on_disk.insert(id, place);
            Ok(Entry { id, mode })
        };
        if self.has_ballooned(*tracked, metadata.len()) {
            let entry = on_disk(file_stamp(self.repo, metadata)?)?;
            return Ok(Examined::LeftOut(Some(entry), LeftOutReason::LargeFile));
        }
        let settings =
            ["core.bigFileThreshold=1m", "core.fsync=objects,pack-metadata", "core.safecrlf=false"];
        let hash = |command: &[&str]| {
            self.repo.git_with(&settings, command).arg(path.as_path()).ids().ok()?.pop()
        };
        let mut id = hash(&["hash-object", "--"]);
        if will_save && id.is_some() && id != tracked.map(|entry| entry.id) {
            id = hash(&["hash-object", "-w", "--"]);
        }
        let Some(id) = id else { return Ok(UNREADABLE) };
        Ok(Examined::Kept(on_disk(id)?, None))
    }

    /// Whether a file has grown as a runaway log does, so that keeping it would bloat the repository.
    fn has_ballooned(&self, earlier: Option<Entry>, size: u64) -> bool {
        let earlier_size = || earlier.and_then(|entry| self.repo.size_of(entry.id)).unwrap_or(0);
        size > TEXT_FILE_BYTES && size - TEXT_FILE_BYTES > earlier_size()
    }

    /// Why a snapshot must not have this entry, although it is staged.
    pub fn objection(
        &mut self,
        path: &RepoPath,
        committed: Option<Entry>,
        entry: Entry,
    ) -> Result<Option<LeftOutReason>> {
        if entry.mode == Mode::Submodule {
            return Ok(None);
        }
        if self.repo.size_of(entry.id).is_some_and(|size| self.has_ballooned(committed, size)) {
            return Ok(Some(LeftOutReason::LargeFile));
        }
        let is_lfs = self.is_lfs(path);
        if !is_lfs && !is_inspected(path.name(), entry.mode) {
            return Ok(None);
        }
        let Some(bytes) = self.repo.try_read(entry.id)? else { return Ok(None) };
        if is_lfs {
            let is_pointer = bytes.starts_with(LFS_POINTER_START.as_bytes());
            return Ok(is_pointer.then_some(LeftOutReason::Lfs));
        }
        Ok(fails_fsck(self.repo, path.name(), entry, bytes)?.then_some(LeftOutReason::Rejected))
    }
}

fn nested_repository(folder: &std::path::Path, tracked: Option<Entry>) -> Result<Examined> {
    let recorded = tracked.filter(|entry| entry.mode == Mode::Submodule);
    if !folder.join(".git").exists() {
        return Ok(recorded.map_or(Examined::Gone, |entry| Examined::Kept(entry, None)));
    }
    let git = Git::at(folder, &[], ["status", "--porcelain=v2", "--branch", "--no-ahead-behind"]);
    let git = git.arg("--untracked-files=normal").arg("--ignore-submodules=none");
    let Ok(status) = git.env("GIT_DIR", ".git").run() else { return Ok(UNREADABLE) };
    let status = lossy(&status);
    let commit = status.lines().find_map(|line| line.strip_prefix("# branch.oid ")?.parse().ok());
    let dirt =
        status.lines().any(|line| !line.starts_with('#')).then_some(LeftOutReason::DirtySubmodule);
    Ok(match commit {
        Some(id) => Examined::Kept(Entry { id, mode: Mode::Submodule }, dirt),
        None => Examined::LeftOut(None, LeftOutReason::Rejected),
    })
}

/// What git stores of this content, if LFS keeps it.
pub fn lfs_pointer(content: &[u8]) -> String {
    pointer_from(sha2::Sha256::new_with_prefix(content), content.len())
}

fn pointer_from(digest: sha2::Sha256, size: usize) -> String {
    let digest: String = digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{LFS_POINTER_START}oid sha256:{digest}\nsize {size}\n")
}
