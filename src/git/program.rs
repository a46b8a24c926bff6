//! Runs the git program, for what gix cannot do or cannot do safely.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::Instant;

use super::environment;
use super::trace::trace;
use crate::error::{Error, Result};
use crate::model::Oid;
use crate::text::lossy;

/// One git command, aimed at one worktree.
pub struct Git {
    command: Command,
    name: String,
    input: Option<Vec<u8>>,
}

impl Git {
    /// In whatever repository is around this folder.
    pub(super) fn at<S: AsRef<OsStr>>(
        folder: &Path,
        settings: &[&str],
        arguments: impl IntoIterator<Item = S>,
    ) -> Self {
        let mut git = Self::as_the_user(folder, settings, arguments);
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"] {
            git.command.env_remove(name);
        }
        git
    }

    /// In the repository that the user's own commands would find from this folder.
    pub fn as_the_user<S: AsRef<OsStr>>(
        folder: &Path,
        settings: &[&str],
        arguments: impl IntoIterator<Item = S>,
    ) -> Self {
        let mut command = Command::new("git");
        command.current_dir(folder).stdin(Stdio::null());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        // No refreshing of the index, no translated output to parse, and no path read as a pattern.
        command.env("GIT_OPTIONAL_LOCKS", "0").env("LC_ALL", "C").env("GIT_LITERAL_PATHSPECS", "1");
        // Git refuses literal paths beside any other way to read them, and `GIT_CONFIG` would point
        // `git config` alone at another file.
        for name in
            ["GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_CONFIG"]
        {
            command.env_remove(name);
        }
        command.args(settings.iter().flat_map(|setting| ["-c", setting]));
        command.args(arguments);
        let name = command.get_args().nth(2 * settings.len()).unwrap_or_default();
        Self { name: name.to_string_lossy().into_owned(), command, input: None }
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// For a command that runs the user's hooks, which must not see our settings.
    pub fn in_users_environment(mut self) -> Self {
        for name in ["GIT_OPTIONAL_LOCKS", "LC_ALL", "GIT_LITERAL_PATHSPECS"] {
            match environment::users_own(name) {
                Some(value) => self.command.env(name, value),
                None => self.command.env_remove(name),
            };
        }
        if ["GIT_DIR", "GIT_WORK_TREE"]
            .into_iter()
            .all(|name| environment::users_own(name).is_none())
        {
            self.command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
        }
        // gpg finds the terminal for its passphrase through standard input.
        self.command.stdin(Stdio::inherit());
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
        successful(&name, self.output()?)
    }

    /// Standard output without its last newline. None if git said no, which it does with status 1.
    pub fn answer(self) -> Result<Option<String>> {
        let name = self.name.clone();
        let output = self.output()?;
        if output.status.code() == Some(1) {
            return Ok(None);
        }
        Ok(Some(lossy(&successful(&name, output)?).trim_end_matches('\n').to_owned()))
    }

    /// The object ids that it prints, one a line.
    pub fn ids(self) -> Result<Vec<Oid>> {
        Ok(lossy(&self.run()?).lines().filter_map(|line| line.parse().ok()).collect())
    }

    /// For a command whose failure is itself the finding.
    pub fn output(mut self) -> Result<Output> {
        let started = Instant::now();
        let ended = self.command.spawn().and_then(|mut child| {
            std::thread::scope(|scope| {
                if let Some((mut stdin, bytes)) = child.stdin.take().zip(self.input) {
                    // If git stops reading, its exit status says why.
                    scope.spawn(move || stdin.write_all(&bytes));
                }
                child.wait_with_output()
            })
        });
        trace(&self.command, &ended, started.elapsed());
        ended.map_err(|cause| Error {
            hint: "install git and put it on the PATH".to_owned(),
            ..Error::io("run git", &cause)
        })
    }
}

fn successful(name: &str, output: Output) -> Result<Vec<u8>> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = lossy(&output.stderr);
    let cause = if said.is_empty() { output.status.to_string() } else { said.trim().to_owned() };
    let mut error = Error::git(format_args!("run git {name}"), cause);
    // Of a ref that it could not write, git gives no cause.
    if said.contains("No space left") || said.contains("couldn't write") {
        error.hint = Error::io("write", &std::io::ErrorKind::StorageFull.into()).hint;
    }
    Err(error)
}
