//! The one error type: a cause, a stable code for programs, and the next step.

use std::fmt;

use serde::Serialize;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kind of failure, as `error.code` spells it in JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Usage,
    NotARepository,
    UnsupportedRepository,
    NoWorktree,
    BadConfig,
    BadPath,
    BadLines,
    BadMessage,
    BadInput,
    BadRevision,
    UnknownThread,
    UnknownBranch,
    NotAllowed,
    Conflict,
    TooLarge,
    ReadOnly,
    StoreDamaged,
    StoreTooNew,
    Git,
    Io,
}

/// What went wrong and what to do about it.
#[derive(Debug, Clone, Serialize)]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub hint: String,
}

impl Code {
    /// `message` names the cause, and `hint` the next step.
    pub fn error(self, message: impl Into<String>, hint: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), hint: hint.into() }
    }
}

impl Error {
    /// A failed file operation. `doing` completes "cannot …".
    pub fn io(doing: impl fmt::Display, cause: &std::io::Error) -> Self {
        let hint = match cause.kind() {
            std::io::ErrorKind::StorageFull | std::io::ErrorKind::QuotaExceeded => {
                "free some disk space and run the command again"
            }
            _ => "check the path and its permissions, then run the command again",
        };
        Code::Io.error(format!("cannot {doing}: {cause}"), hint)
    }

    /// A failure inside git or gix. `doing` completes "cannot …".
    pub fn git(doing: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Code::Git.error(
            format!("cannot {doing}: {cause:#}"),
            "check the repository with `git status` and `git fsck`, then run the command again",
        )
    }

    /// Says where in a larger input the failure is, as in "line 3: …".
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
