//! Compares the tracked folders with the index by their files' metadata, in parallel.

use std::borrow::Cow;
use std::ops::Range;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Mutex;

use gix::index::entry::{Flags, Mode as IndexMode, stat};
use rustix::fs::{AtFlags, CWD, Dir, FileType, OFlags, Stat, statat};
use rustix::io::{self, Errno};

use super::content::Candidate;
use super::index::{Child, Index, tree_entry};
use super::untracked_cache::UntrackedCache;
use crate::cache::locked;
use crate::error::{Error, Result};
use crate::git::disk::{DiskTraits, composed};
use crate::git::repo::{Repo, cannot};
use crate::model::RepoPath;

#[derive(Default)]
pub(super) struct Walked {
    /// Tracked files that must be read to know whether they changed.
    pub suspect: Vec<Candidate>,
    /// Files that `git add -N` has announced, and whose content git does not have.
    pub announced: Vec<RepoPath>,
    pub deleted: Vec<RepoPath>,
    /// Files and folders that are not tracked, ignored ones too, and whether each is a folder.
    pub unknown: Vec<(RepoPath, bool)>,
    pub unreadable: Vec<RepoPath>,
}

struct Walk<'a> {
    index: &'a Index,
    root: BorrowedFd<'a>,
    stat: stat::Options,
    disk: DiskTraits,
    cache: Option<UntrackedCache>,
    found: Mutex<Walked>,
}

pub(super) fn walk(repo: &Repo, index: &Index) -> Result<Walked> {
    let root = open_folder(CWD, repo.root()?.as_os_str().as_encoded_bytes())
        .map_err(|cause| Error::io("read the working tree", &cause.into()))?;
    let stat = repo.with(gix::Repository::stat_options);
    let walk = Walk {
        index,
        root: root.as_fd(),
        stat: stat.map_err(cannot("read the repository's settings"))?,
        disk: DiskTraits::of(repo)?,
        cache: UntrackedCache::read(repo, index, root.as_fd()),
        found: Mutex::default(),
    };
    rayon::scope(|scope| walk.folder(scope, RepoPath::default(), index.all()));
    if let Some(cache) = &walk.cache {
        cache.save(repo);
    }
    Ok(std::mem::take(&mut *locked(&walk.found)))
}

pub fn open_folder(from: BorrowedFd<'_>, path: &[u8]) -> io::Result<std::os::fd::OwnedFd> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let path = if path.is_empty() { b"." } else { path };
    rustix::fs::openat(from, path, flags, rustix::fs::Mode::empty())
}

/// Calls `visit` with the name of each file, symlink and folder, and whether it is a folder.
pub fn list(
    folder: &mut Dir,
    precompose: bool,
    mut visit: impl FnMut(&[u8], bool),
) -> io::Result<()> {
    while let Some(entry) = folder.read() {
        let entry = entry?;
        let name = entry.file_name().to_bytes();
        if matches!(name, b"." | b"..") {
            continue;
        }
        let mut kind = entry.file_type();
        if kind == FileType::Unknown
            && let Ok(status) = statat(folder.fd()?, name, AtFlags::SYMLINK_NOFOLLOW)
        {
            kind = FileType::from_raw_mode(status.st_mode);
        }
        if matches!(kind, FileType::RegularFile | FileType::Symlink | FileType::Directory) {
            let name = if precompose { composed(name) } else { name.into() };
            visit(&name, kind == FileType::Directory);
        }
    }
    Ok(())
}

impl<'a> Walk<'a> {
    fn folder<'s>(&'s self, scope: &rayon::Scope<'s>, path: RepoPath, entries: Range<usize>) {
        match self.compare_folder(scope, &path, entries.clone()) {
            Ok(()) => {}
            Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => self.absent(entries),
            Err(_) => locked(&self.found).unreadable.push(path),
        }
    }

    fn compare_folder<'s>(
        &'s self,
        scope: &rayon::Scope<'s>,
        path: &RepoPath,
        entries: Range<usize>,
    ) -> io::Result<()> {
        let mut folder = Dir::new(open_folder(self.root, path.as_bytes())?)?;
        let children =
            self.index.children(entries, path.as_bytes().len() + usize::from(!path.is_root()));
        self.find_unknown(&mut folder, path, &children)?;
        for child in children {
            if child.is_folder {
                let path = path.join(child.name);
                scope.spawn(move |scope| self.folder(scope, path, child.entries));
            } else {
                self.compare_file(folder.fd()?, &child);
            }
        }
        Ok(())
    }

    fn find_unknown(
        &self,
        folder: &mut Dir,
        path: &RepoPath,
        children: &[Child<'_>],
    ) -> io::Result<()> {
        let expected = children.iter().map(|child| {
            let mode = self.index.file.entries()[child.entries.start].mode;
            (self.folded(child.name), child.is_folder || mode.is_submodule() || mode.is_sparse())
        });
        let spelling = (self.disk.ignore_case, self.disk.precompose_unicode);
        let cache = self.cache.as_ref().and_then(|cache| {
            let names = expected.clone().map(|name| (name, spelling));
            Some((cache, cache.record(folder.fd().ok()?, names)?))
        });
        let mut unknown = Vec::new();
        if !cache.is_some_and(|(cache, record)| cache.knows(&record)) {
            let expected: foldhash::HashSet<_> = expected.collect();
            list(folder, self.disk.precompose_unicode, |name, is_folder| {
                if name != b".git" && !expected.contains(&(self.folded(name), is_folder)) {
                    unknown.push((path.join(name), is_folder));
                }
            })?;
        }
        if !unknown.is_empty() {
            locked(&self.found).unknown.extend(unknown);
        } else if let Some((cache, record)) = cache {
            cache.remember(record);
        }
        Ok(())
    }

    fn folded<'n>(&self, name: &'n [u8]) -> Cow<'n, [u8]> {
        if self.disk.ignore_case { name.to_ascii_lowercase().into() } else { name.into() }
    }

    fn compare_file(&self, folder: BorrowedFd<'_>, child: &Child<'_>) {
        let entry = self.index.best(child.entries.clone());
        // Unlike git, this looks at `assume-unchanged` and `skip-worktree` files: an edit is an edit.
        if entry.mode.is_sparse() {
            return;
        }
        let path = || RepoPath::new(self.index.path(child.entries.start));
        let is_folder = |status: &Stat| FileType::from_raw_mode(status.st_mode).is_dir();
        let is_announced = entry.flags.contains(Flags::INTENT_TO_ADD);
        match statat(folder, child.name, AtFlags::SYMLINK_NOFOLLOW) {
            Ok(status) if self.is_surely_unchanged(entry, &status) => {}
            Ok(status) if is_folder(&status) != entry.mode.is_submodule() => {
                self.absent(child.entries.clone())
            }
            Ok(_) if is_announced && !self.needs_recorded_mode(entry) => {
                locked(&self.found).announced.push(path())
            }
            Ok(_) => {
                let tracked = Some(tree_entry(entry));
                locked(&self.found).suspect.push(Candidate { path: path(), tracked });
            }
            Err(Errno::NOENT | Errno::NOTDIR) => self.absent(child.entries.clone()),
            Err(_) => locked(&self.found).unreadable.push(path()),
        }
    }

    /// Whether the disk cannot tell this entry's mode.
    fn needs_recorded_mode(&self, entry: &gix::index::Entry) -> bool {
        (entry.mode == IndexMode::SYMLINK && !self.disk.symlink)
            || (entry.mode == IndexMode::FILE_EXECUTABLE && !self.disk.executable_bit)
    }

    fn absent(&self, entries: Range<usize>) {
        let expected = entries
            .filter(|&it| !self.index.file.entries()[it].flags.contains(Flags::SKIP_WORKTREE));
        locked(&self.found).deleted.extend(expected.map(|it| RepoPath::new(self.index.path(it))));
    }

    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
    fn is_surely_unchanged(&self, entry: &gix::index::Entry, status: &Stat) -> bool {
        let is_executable = status.st_mode & 0o100 != 0;
        let has_same_mode = match (entry.mode, FileType::from_raw_mode(status.st_mode)) {
            (IndexMode::SYMLINK, kind) => {
                kind.is_symlink() || (kind.is_file() && !self.disk.symlink)
            }
            (IndexMode::FILE | IndexMode::FILE_EXECUTABLE, FileType::RegularFile) => {
                !self.disk.executable_bit
                    || is_executable == (entry.mode == IndexMode::FILE_EXECUTABLE)
            }
            _ => false,
        };
        let now = gix::index::entry::Stat {
            mtime: stat::Time { secs: status.st_mtime as u32, nsecs: status.st_mtime_nsec as u32 },
            ctime: stat::Time { secs: status.st_ctime as u32, nsecs: status.st_ctime_nsec as u32 },
            dev: status.st_dev as u32,
            ino: status.st_ino as u32,
            uid: status.st_uid,
            gid: status.st_gid,
            size: status.st_size as u32,
        };
        // Git zeroes the size of an entry that it found racy and changed.
        let is_smudged = entry.stat.size == 0 && !entry.id.is_empty_blob();
        has_same_mode
            && entry.stage_raw() == 0
            && !entry.flags.contains(Flags::INTENT_TO_ADD)
            && !is_smudged
            && entry.stat.matches(&now, self.stat)
            // A file changed in the instant in which the index was written has the same metadata.
            && !entry.stat.is_racy(self.index.file.timestamp(), self.stat)
    }
}
