//! The files under `.git/crit/`, which everyone who shares the repository must be able to write.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::atomic_file;
use crate::git::Repo;

pub(super) struct PlainFile {
    pub path: PathBuf,
    folder_mode: u32,
}

impl PlainFile {
    pub fn of(repo: &Repo, name: impl AsRef<Path>) -> Self {
        Self { path: repo.common_dir().join("crit").join(name), folder_mode: repo.folder_mode() }
    }

    /// Empty if it is not there.
    pub fn read(&self) -> Vec<u8> {
        fs::read(&self.path).unwrap_or_default()
    }

    /// Opens it to write at its end, and makes it if need be.
    pub fn open(&self) -> io::Result<File> {
        self.make_folder()?;
        let file = OpenOptions::new().read(true).append(true).create(true).open(&self.path)?;
        // Only its owner may do this, and has done it already if that is someone else.
        let _ = file.set_permissions(self.permissions());
        Ok(file)
    }

    pub fn append(&self, bytes: &[u8]) -> io::Result<File> {
        let mut file = self.open()?;
        file.write_all(bytes)?;
        Ok(file)
    }

    /// New content that is ready to take its place.
    pub fn stage(&self, content: &[u8]) -> io::Result<NamedTempFile> {
        self.make_folder()?;
        let staged = atomic_file::stage(&self.path, content, self.permissions().mode())?;
        staged.as_file().set_permissions(self.permissions())?;
        Ok(staged)
    }

    /// A shared repository's permissions count, whatever the umask.
    fn permissions(&self) -> Permissions {
        Permissions::from_mode(self.folder_mode & 0o666)
    }

    fn make_folder(&self) -> io::Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        if fs::create_dir(folder).is_err() {
            return fs::create_dir_all(folder);
        }
        fs::set_permissions(folder, Permissions::from_mode(self.folder_mode))
    }
}
