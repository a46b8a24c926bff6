//! A path inside the repository.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::bytes::Bytes;

/// Relative to the repository's root, with `/`, in git's own bytes. The root is the empty path.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RepoPath(Bytes);

impl RepoPath {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Self(Bytes(bytes.into()))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0.0
    }

    pub fn as_path(&self) -> &Path {
        Path::new(OsStr::from_bytes(self.as_bytes()))
    }

    pub fn is_root(&self) -> bool {
        self.as_bytes().is_empty()
    }

    pub fn join(&self, name: &[u8]) -> Self {
        if self.is_root() {
            Self::new(name)
        } else {
            Self::new([self.as_bytes(), b"/", name].concat())
        }
    }

    /// The last component.
    pub fn name(&self) -> &[u8] {
        self.as_bytes().rsplit_once_str("/").map_or(self.as_bytes(), |(_, name)| name)
    }

    /// The folder that holds this path.
    pub fn parent(&self) -> Self {
        Self::new(self.as_bytes().rsplit_once_str("/").map_or(&[][..], |(folder, _)| folder))
    }

    pub fn components(&self) -> impl Iterator<Item = &[u8]> {
        self.as_bytes().split_str("/").filter(|component| !component.is_empty())
    }

    /// Whether this is `folder` itself or lies below it.
    pub fn is_under(&self, folder: &Self) -> bool {
        folder.is_root()
            || self
                .as_bytes()
                .strip_prefix(folder.as_bytes())
                .is_some_and(|rest| rest.is_empty() || rest[0] == b'/')
    }

    /// Whether a list of paths that narrows a command lets this one through. An empty list does.
    pub fn is_selected_by(&self, paths: &[Self]) -> bool {
        paths.is_empty() || paths.iter().any(|folder| self.is_under(folder))
    }

    /// The path as JSON reports it: itself, or in git's quoted form when it is not UTF-8.
    pub fn to_text(&self) -> Cow<'_, str> {
        match self.as_bytes().to_str() {
            Ok(text) => text.into(),
            Err(_) => self.quoted().into(),
        }
    }

    /// The reverse of [`to_text`](Self::to_text).
    pub fn from_text(text: &str) -> Self {
        Self::unquoted(text.as_bytes())
            .filter(|path| !path.as_bytes().is_utf8())
            .unwrap_or(text.into())
    }

    /// The reverse of [`quoted`](Self::quoted), if the text has that form and needs it.
    pub fn unquoted(text: &[u8]) -> Option<Self> {
        let (bytes, length) = gix::quote::ansi_c::undo(text.into()).ok()?;
        (text.starts_with(b"\"") && text.contains(&b'\\') && length == text.len())
            .then(|| Self::new(bytes.into_owned()))
    }

    /// The path in double quotes with C escapes, as git prints unusual ones.
    pub fn quoted(&self) -> String {
        gix::quote::ansi_c::quote(self.as_bytes().as_bstr()).to_string()
    }
}

impl From<&str> for RepoPath {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

/// For people: quoted when it holds anything that a terminal would not show as text.
impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_bytes().to_str() {
            Ok(text) if !text.chars().any(is_unsafe) => f.pad(text),
            _ => f.pad(&self.quoted()),
        }
    }
}

/// Control characters, and the marks that reorder the text around them.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
