//! Single files of the working tree, as the person sees them.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path};
use std::sync::Arc;

use gix::filter::plumbing::encoding::Encoding;
use rustix::fs::OFlags;
use rustix::io::Errno;

use super::encoding::{decode, encode};
use super::environment::paths_ignore_case;
use super::filters::{encoding_of, text_entry};
use super::repo::{Kind, Repo};
use crate::error::{Error, Result};
use crate::limits::TEXT_FILE_BYTES;
use crate::model::{Entry, Mode, Oid, RepoPath, Version};
use crate::text::{Text, stripped};

/// A file from the disk, a tree or the store. A symlink's text is its target's name.
#[derive(Debug, Clone)]
pub struct FileContent {
    pub mode: Mode,
    /// None past the limit on text files, or when the content was not kept.
    pub text: Option<Arc<Text>>,
    /// What identifies content that has no text.
    id: Option<Oid>,
    /// What the text is written in on disk, if that is not UTF-8.
    encoding: Option<Encoding>,
}

impl FileContent {
    pub fn new(mode: Mode, text: Arc<Text>) -> Self {
        Self { mode, text: Some(text), id: None, encoding: None }
    }

    /// The file that has these bytes in the working tree.
    pub fn from_bytes(repo: &Repo, path: &RepoPath, mode: Mode, bytes: Vec<u8>) -> Self {
        let encoding = if mode.is_regular_file() { encoding_of(repo, path) } else { None };
        let (text, encoding) = decode(encoding, bytes);
        Self { encoding, ..Self::new(mode, Arc::new(Text::new(text))) }
    }

    /// The reverse of [`from_bytes`](Self::from_bytes). None if it has no text, or one that its
    /// encoding cannot hold.
    pub fn to_bytes(&self) -> Option<Cow<'_, [u8]>> {
        encode(self.encoding, self.text.as_ref()?.bytes())
    }

    /// Takes the encoding of the file that it replaces, or else the one that git would check out.
    pub fn encode_for(&mut self, repo: &Repo, path: &RepoPath, replaced: Option<&Self>) {
        self.encoding = replaced.map_or_else(|| encoding_of(repo, path), |file| file.encoding);
    }

    /// This stored version with the lines of `on_disk` that a filter strips to leave `cleaned`.
    pub fn with_stripped_lines(self, cleaned: &Self, on_disk: &Text) -> Self {
        let (Some(text), Some(cleaned)) = (self.lines(), cleaned.lines()) else { return self };
        Self::new(self.mode, Arc::new(stripped::put_back(text, cleaned, on_disk)))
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
    read_file(repo, path, |mode, bytes| FileContent::from_bytes(repo, path, mode, bytes))
}

/// The bytes of [`disk_file`], not decoded.
pub fn disk_bytes(repo: &Repo, path: &RepoPath) -> Result<Option<Arc<Text>>> {
    let undecoded = |mode, bytes| FileContent::new(mode, Arc::new(Text::new(bytes)));
    Ok(read_file(repo, path, undecoded)?.and_then(|file| file.text))
}

fn read_file(
    repo: &Repo,
    path: &RepoPath,
    content: impl FnOnce(Mode, Vec<u8>) -> FileContent,
) -> Result<Option<FileContent>> {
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
                return Ok(Some(FileContent { mode, text: None, id, encoding: None }));
            }
            (mode, read_whole(file, &metadata).map_err(failed)?)
        }
    };
    Ok(Some(content(mode, bytes)))
}

/// Hashing gigabytes would stall every command, so size and time stand for the content.
pub fn file_stamp(repo: &Repo, file: &fs::Metadata) -> Result<Oid> {
    let stamp = format!("{} {}.{}", file.len(), file.mtime(), file.mtime_nsec());
    repo.hash_of(Kind::Blob, stamp.as_bytes())
}

/// A typed path as the disk spells it, where only its accents' encoding differs or, on a disk
/// that ignores it or with `git --icase-pathspecs`, its letter case. Otherwise one file could enter
/// a snapshot under two names.
pub fn respell_path(repo: &Repo, typed: &RepoPath) -> Result<RepoPath> {
    let (disk, mut path) = (DiskTraits::of(repo)?, RepoPath::default());
    let Some(root) = repo.workdir() else { return Ok(typed.clone()) };
    let ignores_case = disk.ignore_case || paths_ignore_case();
    if !ignores_case && typed.as_bytes().is_ascii() {
        return Ok(typed.clone());
    }
    for name in typed.components() {
        let inside = fs::read_dir(root.join(path.as_path())).into_iter().flatten().flatten();
        let wanted = composed(name);
        let is_alike = |found: &Vec<u8>| {
            let found = composed(found);
            if ignores_case { found.eq_ignore_ascii_case(&wanted) } else { found == wanted }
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

/// A tree's file as an editor would show it.
pub fn checked_out_file(repo: &Repo, tree: Oid, path: &RepoPath) -> Result<Option<FileContent>> {
    let content = |entry| entry_content(repo, text_entry(repo, path, entry)?);
    repo.file_at(tree, path)?.map(content).transpose()
}

/// A tree's file as git stores it, and so as a push publishes it.
pub fn tree_file(repo: &Repo, tree: Oid, path: &RepoPath) -> Result<Option<FileContent>> {
    repo.file_at(tree, path)?.map(|entry| entry_content(repo, entry)).transpose()
}

fn entry_content(repo: &Repo, entry: Entry) -> Result<FileContent> {
    Ok(FileContent {
        mode: entry.mode,
        text: repo.text_of(entry)?,
        id: Some(entry.id),
        encoding: None,
    })
}

pub fn version_content(repo: &Repo, version: Version) -> Result<FileContent> {
    if version.left_out {
        Ok(FileContent { mode: version.mode, text: None, id: Some(version.blob), encoding: None })
    } else {
        entry_content(repo, version.entry())
    }
}

/// Earlier releases kept a thread's file in its `working-tree-encoding`. This is its text.
pub fn decoded_version(repo: &Repo, path: &RepoPath, kept: Version) -> Result<Version> {
    if kept.left_out || encoding_of(repo, path).is_none() {
        return Ok(kept);
    }
    match repo.try_read(kept.blob)? {
        Some(bytes) if bytes.contains(&0) || str::from_utf8(&bytes).is_err() => {
            version_in_memory(repo, &FileContent::from_bytes(repo, path, kept.mode, bytes))
        }
        _ => Ok(kept),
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
