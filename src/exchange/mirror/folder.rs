//! The folder on disk. An agent takes no lock, so the file is swapped and never overwritten.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use crate::atomic_file;
use crate::error::{Code, Error, Result};
use crate::git::{self, Repo};
use crate::limits::{BATCH_BYTES, MIB};

pub const MIRROR_FILE: &str = ".review/comments.json";
const FOLDER: &str = ".review";
pub const SPARE_FILE: &str = ".review/.comments.swap";
const IGNORE_FILE: &str = ".review/.gitignore";

/// The right to write the file, until it is dropped.
pub struct Folder {
    root: PathBuf,
    _lock: File,
}

impl Folder {
    /// Makes the folder, hidden from git by its own `.gitignore`, and waits for other mirrors.
    pub fn lock(repo: &Repo) -> Result<Self> {
        let root = repo.root()?.to_owned();
        let refused = |message: String, hint: &str| Err(Code::BadPath.error(message, hint));
        if git::is_tracked(repo, Path::new(FOLDER))? {
            return refused(
                format!("git tracks files in {FOLDER}, so the review would end up in commits"),
                "stop tracking them with `git rm -r --cached .review`",
            );
        }
        let names = [FOLDER, MIRROR_FILE, SPARE_FILE, IGNORE_FILE];
        if let Some(link) = names.iter().find(|name| root.join(name).is_symlink()) {
            return refused(format!("{link} is a symlink"), "remove it, and run the command again");
        }
        let prepare = || {
            fs::create_dir_all(root.join(FOLDER))?;
            let lock = File::open(root.join(FOLDER))?;
            lock.lock()?;
            let rules = read_if_there(&root.join(IGNORE_FILE))?.unwrap_or_default();
            if rules != b"*\n" && !rules.ends_with(b"\n*\n") {
                let gap: &[u8] = if rules.is_empty() { b"" } else { b"\n" };
                fs::write(root.join(IGNORE_FILE), [&rules, gap, b"*\n"].concat())?;
            }
            Ok(lock)
        };
        let lock =
            prepare().map_err(|cause| Error::io(format_args!("prepare {FOLDER}"), &cause))?;
        Ok(Self { root, _lock: lock })
    }

    pub fn read(&self) -> Result<Option<Vec<u8>>> {
        self.content_of(MIRROR_FILE)
    }

    /// The copy that [`replace`](Self::replace) last took away. Whoever had it open may have
    /// written to it since.
    pub fn displaced(&self) -> Result<Option<Vec<u8>>> {
        self.content_of(SPARE_FILE)
    }

    /// Puts `content` in place of the file, which had `expected`. If someone has written to it
    /// since, their text goes to `keep` and the answer is false; if that fails, the text is put back.
    pub fn replace(
        &self,
        expected: Option<&[u8]>,
        content: &[u8],
        mut keep: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<bool> {
        let failed = |cause: io::Error| Error::io(format_args!("write {MIRROR_FILE}"), &cause);
        let (file, spare) = (self.root.join(MIRROR_FILE), self.root.join(SPARE_FILE));
        let staged = atomic_file::stage(&file, content, 0o666).map_err(failed)?;
        atomic_file::commit(staged, &spare).map_err(failed)?;
        if self.read()?.as_deref() != expected {
            return fs::remove_file(&spare).map(|()| false).map_err(failed);
        }
        let flags = if expected.is_some() { RenameFlags::EXCHANGE } else { RenameFlags::NOREPLACE };
        let swap = || renameat_with(CWD, &spare, CWD, &file, flags);
        match swap() {
            Ok(()) if expected.is_none() => return Ok(true),
            Ok(()) => {}
            Err(Errno::EXIST | Errno::NOENT) => return Ok(false),
            // This file system cannot swap, so the look just above has to do.
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {
                return fs::rename(&spare, &file).map(|()| true).map_err(failed);
            }
            Err(cause) => return Err(failed(cause.into())),
        }
        let raced = self.displaced()?.filter(|displaced| Some(&displaced[..]) != expected);
        if let Some(Err(error)) = raced.as_deref().map(&mut keep) {
            // Its writer may not have finished, and still has that very file open.
            swap().map_err(|cause| failed(cause.into()))?;
            return Err(error);
        }
        Ok(raced.is_none())
    }

    fn content_of(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.root.join(name);
        if fs::metadata(&path).is_ok_and(|found| found.len() > BATCH_BYTES || !found.is_file()) {
            return Err(Code::BadInput.error(
                format!("{name} is not a plain file of at most {} MiB", BATCH_BYTES / MIB),
                "delete it to have it written afresh",
            ));
        }
        read_if_there(&path).map_err(|cause| Error::io(format_args!("read {name}"), &cause))
    }
}

fn read_if_there(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}
