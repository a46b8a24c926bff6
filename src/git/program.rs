//! Runs the git program, for what gix cannot do or cannot do safely.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Command, Output, Stdio};

use super::Repo;
use crate::error::{Error, Result};

/// One git command, aimed at one worktree.
pub struct Git {
    command: Command,
    name: String,
    input: Option<Vec<u8>>,
}

impl Repo {
    pub fn git<S: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = S>) -> Git {
        self.git_with(&[], arguments)
    }

    /// With `key=value` settings for this command alone.
    pub fn git_with<S: AsRef<OsStr>>(
        &self,
        settings: &[&str],
        arguments: impl IntoIterator<Item = S>,
    ) -> Git {
        let mut git = Git::at(self.workdir().unwrap_or(self.git_dir()), settings, arguments);
        git.command.env("GIT_DIR", self.git_dir());
        if let Some(workdir) = self.workdir() {
            git.command.env("GIT_WORK_TREE", workdir);
        }
        git
    }
}

impl Git {
    /// In whatever repository holds this folder.
    pub(super) fn at<S: AsRef<OsStr>>(
        folder: &std::path::Path,
        settings: &[&str],
        arguments: impl IntoIterator<Item = S>,
    ) -> Self {
        let mut command = Command::new("git");
        command
            .current_dir(folder)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        for inherited in
            ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"]
        {
            command.env_remove(inherited);
        }
        // No refreshing of the index, no translated output to parse, and no path read as a pattern.
        command.envs([
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("LC_ALL", "C"),
            ("GIT_LITERAL_PATHSPECS", "1"),
        ]);
        command.args(settings.iter().flat_map(|setting| ["-c", setting]));
        let mut arguments = arguments.into_iter().peekable();
        let name = arguments
            .peek()
            .map(|first| first.as_ref().to_string_lossy().into_owned())
            .unwrap_or_default();
        command.args(arguments);
        Self { command, name, input: None }
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(mut self, bytes: Vec<u8>) -> Self {
        self.command.stdin(Stdio::piped());
        self.input = Some(bytes);
        self
    }

    /// For a command that takes one of git's lock files. In a process group of its own it outlives
    /// a Ctrl-C or kill aimed at us, and so removes that file. It also inherits `our_lock`, which
    /// keeps the next writer waiting until it has finished.
    pub fn uninterrupted(mut self, our_lock: &std::fs::File) -> Result<Self> {
        let inherited =
            our_lock.try_clone().map_err(|cause| Error::io("pass on the lock", &cause))?;
        self.command.process_group(0).stdin(inherited);
        Ok(self)
    }

    /// Standard output, or an error with what git said.
    pub fn run(self) -> Result<Vec<u8>> {
        let name = self.name.clone();
        let output = self.output()?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let said = crate::text::lossy(&output.stderr);
        let mut error = Error::git(format_args!("run git {name}"), said.trim());
        // Of a ref that it could not write, git gives no cause.
        if said.contains("No space left") || said.contains("couldn't write") {
            error.hint = Error::io("write", &std::io::ErrorKind::StorageFull.into()).hint;
        }
        Err(error)
    }

    /// Standard output without its last newline, or None if git said no.
    pub fn answer(self) -> Result<Option<String>> {
        let output = self.output()?;
        Ok(output
            .status
            .success()
            .then(|| crate::text::lossy(&output.stdout).trim_end_matches('\n').to_owned()))
    }

    pub fn output(mut self) -> Result<Output> {
        let failed = |cause: std::io::Error| Error {
            hint: "install git and put it on the PATH".to_owned(),
            ..Error::io("run git", &cause)
        };
        let mut child = self.command.spawn().map_err(failed)?;
        let feed = child.stdin.take().zip(self.input);
        std::thread::scope(|scope| {
            if let Some((mut stdin, bytes)) = feed {
                // If git stops reading, its exit status says why.
                scope.spawn(move || stdin.write_all(&bytes));
            }
            child.wait_with_output().map_err(failed)
        })
    }
}
