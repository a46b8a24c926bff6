//! Single files of the working tree, byte for byte as the person sees them.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;

use rustix::fs::OFlags;
use rustix::io::Errno;

use super::repo::{Kind, Repo};
use crate::error::{Error, Result};
use crate::limits::TEXT_FILE_BYTES;
use crate::model::{Entry, Mode, Oid, RepoPath, Version};
use crate::text::lines::Text;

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
            let metadata = file.metadata()?;
            Ok(if metadata.is_file() {
                DiskEntry::File(file, metadata)
            } else {
                DiskEntry::Nothing
            })
        }
        Err(Errno::LOOP | Errno::MLINK) => Ok(fs::read_link(path)
            .map_or(DiskEntry::Nothing, |target| {
                DiskEntry::Symlink(target.into_os_string().into_vec())
            })),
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

pub(super) fn file_mode(permissions: u32) -> Mode {
    if permissions & 0o100 == 0 { Mode::File } else { Mode::Executable }
}

/// The file at a path, ignored or not. None if there is none, or if the path leads through a
/// symlink or upwards: git does not go there either, and it might leave the repository.
pub fn disk_file(repo: &Repo, path: &RepoPath) -> Result<Option<FileContent>> {
    let root = repo.root()?;
    let failed = |cause: io::Error| Error::io(format_args!("read {path}"), &cause);
    let is_plain = |name: std::path::Component<'_>| matches!(name, std::path::Component::Normal(_));
    let mut folders =
        path.as_path().ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
    if !path.as_path().components().all(is_plain)
        || folders.any(|folder| root.join(folder).is_symlink())
    {
        return Ok(None);
    }
    Ok(match open(&root.join(path.as_path())).map_err(failed)? {
        DiskEntry::Nothing => None,
        DiskEntry::Symlink(target) => {
            Some(FileContent::new(Mode::Symlink, Arc::new(Text::new(target))))
        }
        DiskEntry::File(_, metadata) if metadata.len() > TEXT_FILE_BYTES => Some(FileContent {
            mode: file_mode(metadata.mode()),
            text: None,
            id: Some(file_stamp(repo, &metadata)?),
        }),
        DiskEntry::File(file, metadata) => {
            let text = Text::new(read_whole(file, &metadata).map_err(failed)?);
            Some(FileContent::new(file_mode(metadata.mode()), Arc::new(text)))
        }
    })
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
    let Some(root) = repo.workdir().filter(|_| disk.ignore_case || !typed.as_bytes().is_ascii())
    else {
        return Ok(typed.clone());
    };
    for name in typed.components() {
        let inside = fs::read_dir(root.join(path.as_path())).into_iter().flatten().flatten();
        let wanted = composed(name);
        let alike: Vec<Vec<u8>> = inside
            .map(|entry| entry.file_name().into_vec())
            .filter(|found| {
                if disk.ignore_case {
                    composed(found).eq_ignore_ascii_case(&wanted)
                } else {
                    composed(found) == wanted
                }
            })
            .collect();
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

pub fn entry_content(repo: &Repo, entry: Entry) -> Result<FileContent> {
    Ok(FileContent { mode: entry.mode, text: repo.text_of(entry)?, id: Some(entry.id) })
}

pub fn version_content(repo: &Repo, version: Version) -> Result<FileContent> {
    if version.left_out {
        Ok(FileContent { mode: version.mode, text: None, id: Some(version.blob) })
    } else {
        entry_content(repo, version.entry())
    }
}

/// Names this content, and holds it so that the store can keep it.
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
    let failed = |cause: String| Error::git(format_args!("filter {path}"), cause);
    repo.with(|repo| {
        let (mut pipeline, _) =
            repo.filter_pipeline(None).map_err(|cause| failed(cause.to_string()))?;
        let options = gix::filter::plumbing::pipeline::convert::to_worktree::Options {
            can_delay: gix::filter::plumbing::driver::apply::Delay::Forbid,
            ..Default::default()
        };
        let converted =
            pipeline.convert_to_worktree(stored.bytes(), path.as_bytes().into(), options);
        let mut bytes = Vec::new();
        converted
            .map_err(|cause| failed(cause.to_string()))?
            .read_to_end(&mut bytes)
            .map_err(|cause| failed(cause.to_string()))?;
        Ok(bytes)
    })
}
