//! Where things go on this machine.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::error::{Code, Result};

/// The environment's variables, as a front end has read them.
pub struct Machine(BTreeMap<OsString, OsString>);

impl Machine {
    pub fn new(variables: impl IntoIterator<Item = (OsString, OsString)>) -> Self {
        Self(variables.into_iter().filter(|(_, value)| !value.is_empty()).collect())
    }

    /// The folder that a variable names. Like the XDG specification, it ignores a relative one.
    pub(super) fn folder(&self, variable: &str) -> Option<PathBuf> {
        self.0.get(OsStr::new(variable)).map(PathBuf::from).filter(|path| path.is_absolute())
    }

    /// The folder that a variable names, or else this one in the home folder.
    pub(super) fn folder_or(&self, variable: &str, in_home: &str) -> Result<PathBuf> {
        self.folder(variable).map_or_else(|| Ok(self.home()?.join(in_home)), Ok)
    }

    pub(super) fn home(&self) -> Result<PathBuf> {
        self.folder("HOME").ok_or_else(|| {
            Code::BadConfig.error(
                "cannot find your home folder: HOME is not set to an absolute path",
                "set HOME and run the command again",
            )
        })
    }

    pub(super) fn data(&self) -> Result<PathBuf> {
        self.folder_or("XDG_DATA_HOME", ".local/share")
    }

    pub(super) fn config(&self) -> Result<PathBuf> {
        self.folder_or("XDG_CONFIG_HOME", ".config")
    }

    /// The entries of a variable such as PATH, empty ones too.
    pub(super) fn search_list(&self, variable: &str) -> Vec<PathBuf> {
        self.0.get(OsStr::new(variable)).into_iter().flat_map(std::env::split_paths).collect()
    }

    /// The first folder of the PATH that has this program.
    pub(super) fn folder_with(&self, program: impl AsRef<Path>) -> Option<PathBuf> {
        let mut folders = self.search_list("PATH").into_iter();
        folders.find(|folder| folder.is_absolute() && folder.join(&program).is_file())
    }
}
