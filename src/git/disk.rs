//! Single files of the working tree, byte for byte as the person sees them.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path};
use std::sync::Arc;

use gix::filter::plumbing::driver::apply::Delay;
use gix::filter::plumbing::pipeline::convert::to_worktree;
use rustix::fs::OFlags;
use rustix::io::Errno;

use super::repo::{Kind, Repo};
use crate::error::{Error, Result};
use crate::limits::TEXT_FILE_BYTES;
use crate::model::{Entry, Mode, Oid, RepoPath, Version};
use crate::text::Text;

/// A file from the disk, a tree or the store. A symlink's text is its target's name.
#[derive(Debug, Clone)]
pub struct FileContent {
    pub mode: Mode,
    /// None past the limit on text files, or when the content was not kept.
    pub text: Option<Arc<Text>>,
    /// What identifies content that has no text.
    id: Option<Oid>,
}

impl FileContent {
    pub fn new(mode: Mode, text: Arc<Text>) -> Self {
        Self { mode, text: Some(text), id: None }
    }

    pub fn has_content_of(&self, other: &Self) -> bool {
        if self.text.is_some() { self.text == other.text } else { self.id == other.id }
    }

    /// The text, if it has lines to comment on.
    pub fn lines(&self) -> Option<&Arc<Text>> {
        self.text.as_ref().filter(|text| !text.is_binary())
    }
}

/// What git found out about the file system when the repository was made.
#[derive(Clone, Copy)]
pub struct DiskTraits {
    pub symlink: bool,
    pub executable_bit: bool,
    pub ignore_case: bool,
    pub precompose_unicode: bool,
}

impl DiskTraits {
    pub fn of(repo: &Repo) -> Result<Self> {
        Ok(Self {
            symlink: repo.config_bool("core.symlinks")?.unwrap_or(true),
            executable_bit: repo.config_bool("core.fileMode")?.unwrap_or(true),
            ignore_case: repo.config_bool("core.ignoreCase")?.unwrap_or(false),
            precompose_unicode: repo.config_bool("core.precomposeUnicode")?.unwrap_or(false),
        })
    }
}

/// What opening a path without following links found.
pub enum DiskEntry {
    File(File, fs::Metadata),
    Symlink(Vec<u8>),
    Nothing,
}

/// Never follows a link in the last component, and never waits on a pipe.
pub(super) fn open(path: &Path) -> io::Result<DiskEntry> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    match rustix::fs::open(path, flags, rustix::fs::Mode::empty()) {
        Ok(descriptor) => {
            let file = File::from(descriptor);
            let status = file.metadata()?;
            Ok(if status.is_file() { DiskEntry::File(file, status) } else { DiskEntry::Nothing })
        }
        Err(Errno::LOOP | Errno::MLINK) => {
            let Ok(target) = fs::read_link(path) else { return Ok(DiskEntry::Nothing) };
            Ok(DiskEntry::Symlink(target.into_os_string().into_vec()))
        }
        Err(Errno::NOENT | Errno::NOTDIR | Errno::NXIO | Errno::NAMETOOLONG | Errno::INVAL) => {
            Ok(DiskEntry::Nothing)
        }
        Err(cause) => Err(cause.into()),
    }
}

pub(super) fn read_whole(file: File, metadata: &fs::Metadata) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    // A file that grows without end is read only as far as any limit could care.
    file.take(metadata.len().max(TEXT_FILE_BYTES)).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A name with each accent and its letter as one character.
pub fn composed(name: &[u8]) -> Cow<'_, [u8]> {
    match str::from_utf8(name).map(|name| gix::utils::str::precompose(name.into())) {
        Ok(Cow::Owned(name)) => name.into_bytes().into(),
        _ => name.into(),
    }
}

pub(super) fn file_mode(file: &fs::Metadata) -> Mode {
    if file.mode() & 0o100 == 0 { Mode::File } else { Mode::Executable }
}

/// The file at a path, ignored or not. None if there is none, or if the path leads through a
/// symlink or upwards: git does not go there either, and it might leave the repository.
pub fn disk_file(repo: &Repo, path: &RepoPath) -> Result<Option<FileContent>> {
    let root = repo.root()?;
    let failed = |cause: io::Error| Error::io(format_args!("read {path}"), &cause);
    let is_plain = path.as_path().components().all(|name| matches!(name, Component::Normal(_)));
    let mut folders = path.as_path().ancestors().skip(1).filter(|it| !it.as_os_str().is_empty());
    if !is_plain || folders.any(|folder| root.join(folder).is_symlink()) {
        return Ok(None);
    }
    let (mode, bytes) = match open(&root.join(path.as_path())).map_err(failed)? {
        DiskEntry::Nothing => return Ok(None),
        DiskEntry::Symlink(target) => (Mode::Symlink, target),
        DiskEntry::File(file, metadata) => {
            let mode = file_mode(&metadata);
            if metadata.len() > TEXT_FILE_BYTES {
                let id = Some(file_stamp(repo, &metadata)?);
                return Ok(Some(FileContent { mode, text: None, id }));
            }
            (mode, read_whole(file, &metadata).map_err(failed)?)
        }
    };
    Ok(Some(FileContent::new(mode, Arc::new(Text::new(bytes)))))
}

/// Hashing gigabytes would stall every command, so size and time stand for the content.
pub fn file_stamp(repo: &Repo, file: &fs::Metadata) -> Result<Oid> {
    let stamp = format!("{} {}.{}", file.len(), file.mtime(), file.mtime_nsec());
    repo.hash_of(Kind::Blob, stamp.as_bytes())
}

/// A typed path as the disk spells it, where only its accents' encoding differs or, on a disk
/// that ignores it, its letter case. Otherwise one file could enter a snapshot under two names.
pub fn respell_path(repo: &Repo, typed: &RepoPath) -> Result<RepoPath> {
    let (disk, mut path) = (DiskTraits::of(repo)?, RepoPath::default());
    let Some(root) = repo.workdir() else { return Ok(typed.clone()) };
    if !disk.ignore_case && typed.as_bytes().is_ascii() {
        return Ok(typed.clone());
    }
    for name in typed.components() {
        let inside = fs::read_dir(root.join(path.as_path())).into_iter().flatten().flatten();
        let wanted = composed(name);
        let is_alike = |found: &Vec<u8>| {
            let found = composed(found);
            if disk.ignore_case { found.eq_ignore_ascii_case(&wanted) } else { found == wanted }
        };
        let alike = Vec::from_iter(inside.map(|it| it.file_name().into_vec()).filter(is_alike));
        let name = if let [only] = &alike[..] { only } else { name };
        path = if disk.precompose_unicode { path.join(&composed(name)) } else { path.join(name) };
    }
    Ok(path)
}

/// Whether anything has this name in the working tree, even a folder or a broken symlink.
pub fn is_on_disk(repo: &Repo, path: &RepoPath) -> bool {
    repo.workdir().is_some_and(|root| root.join(path.as_path()).symlink_metadata().is_ok())
}

pub fn tree_file(repo: &Repo, tree: Oid, path: &RepoPath) -> Result<Option<FileContent>> {
    repo.file_at(tree, path)?.map(|entry| entry_content(repo, entry)).transpose()
}

fn entry_content(repo: &Repo, entry: Entry) -> Result<FileContent> {
    Ok(FileContent { mode: entry.mode, text: repo.text_of(entry)?, id: Some(entry.id) })
}

pub fn version_content(repo: &Repo, version: Version) -> Result<FileContent> {
    if version.left_out {
        Ok(FileContent { mode: version.mode, text: None, id: Some(version.blob) })
    } else {
        entry_content(repo, version.entry())
    }
}

/// Names this content, and puts it in memory so that the store can keep it.
pub fn version_in_memory(repo: &Repo, file: &FileContent) -> Result<Version> {
    let blob = match (&file.text, file.id) {
        (Some(text), _) if file.mode != Mode::Submodule => {
            repo.in_memory(Kind::Blob, text.bytes())?
        }
        (_, id) => id.expect("content without text has an id"),
    };
    Ok(Version { blob, mode: file.mode, left_out: file.text.is_none() })
}

/// Stored content after git's line-ending conversion and smudge filters.
pub fn checkout_bytes(repo: &Repo, path: &RepoPath, stored: &Text) -> Result<Vec<u8>> {
    repo.with(|repo| -> Result<_, Box<dyn std::error::Error>> {
        let (mut pipeline, _) = repo.filter_pipeline(None)?;
        let options = to_worktree::Options { can_delay: Delay::Forbid, ..Default::default() };
        let (name, mut bytes) = (path.as_bytes().into(), Vec::new());
        pipeline.convert_to_worktree(stored.bytes(), name, options)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    })
    .map_err(|cause| Error::git(format_args!("filter {path}"), cause.to_string()))
}
