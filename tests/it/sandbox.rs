//! A real repository in an emptied environment.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use assert_cmd::Command;
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_git-crit");

/// A folder to run commands in. Clones share one home folder, removed with the last of them.
#[derive(Clone)]
pub struct Sandbox {
    home: Arc<tempfile::TempDir>,
    pub dir: PathBuf,
    env: Vec<(String, String)>,
}

/// What a command did.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    pub bytes: Vec<u8>,
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "it failed:\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Checks for exit 2, the cause, and a next step.
    #[track_caller]
    pub fn fails_with(self, cause: &str) -> Self {
        assert_eq!(self.code, 2, "expected an error:\n{}{}", self.stdout, self.stderr);
        assert!(self.stderr.contains(cause), "expected '{cause}' in:\n{}", self.stderr);
        assert!(self.stderr.contains("hint"), "no next step in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes)
            .unwrap_or_else(|cause| panic!("{cause} in:\n{}{}", self.stdout, self.stderr))
    }

    /// Both streams.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}

impl Sandbox {
    /// An empty folder that is no repository.
    pub fn without_repo() -> Self {
        let home = tempfile::tempdir().unwrap();
        let dir = home.path().canonicalize().unwrap().join("repo");
        std::fs::create_dir(&dir).unwrap();
        let config = "[user]\nname = ana\nemail = ana@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n[protocol \"file\"]\nallow = always\n";
        std::fs::write(home.path().join(".gitconfig"), config).unwrap();
        Self { home: Arc::new(home), dir, env: Vec::new() }
    }

    /// A repository on `main`, with no commit.
    pub fn new() -> Self {
        let sandbox = Self::without_repo();
        sandbox.git("init -q");
        sandbox
    }

    /// A repository with these files committed on `main`.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        files.iter().for_each(|(path, content)| sandbox.write(path, content));
        sandbox.commit("start");
        sandbox
    }

    pub fn home(&self) -> PathBuf {
        self.home.path().canonicalize().unwrap()
    }

    /// The same sandbox, seen from another folder.
    pub fn at(&self, folder: impl AsRef<Path>) -> Self {
        Self { dir: self.dir.join(folder), ..self.clone() }
    }

    pub fn env(&self, name: &str, value: &str) -> Self {
        let mut sandbox = self.clone();
        sandbox.env.push((name.to_owned(), value.to_owned()));
        sandbox
    }

    /// The same sandbox, in an agent's shell.
    pub fn agent(&self) -> Self {
        self.env("GIT_CRIT_AGENT", "claude")
    }

    /// Adds a bare repository as `origin`, and pushes `main` to it.
    pub fn add_remote(&self) {
        self.git("init -q --bare ../origin.git");
        self.git("remote add origin ../origin.git");
        self.git("push -q -u origin main");
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.dir.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.dir.join(path)).unwrap()
    }

    /// Replaces the first occurrence of some text, which must be there.
    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let content = self.read(path);
        assert!(content.contains(old), "{path} has no '{old}'");
        self.write(path, content.replacen(old, new, 1));
    }

    pub fn commit(&self, message: &str) {
        self.git("add -A");
        self.git(&format!("commit -q --allow-empty -m '{message}'"));
    }

    /// A program with nothing of this machine's environment but the PATH, which has our binary first.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        Command::from_std(self.std_command(program))
    }

    /// The same, for a test that needs the live process, or sets its streams or its user.
    pub fn std_command(&self, program: impl AsRef<OsStr>) -> std::process::Command {
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = std::process::Command::new(program);
        command.current_dir(&self.dir).env_clear().env("PATH", path).env("HOME", self.home());
        command.envs([("GIT_CONFIG_NOSYSTEM", "1"), ("TZ", "UTC"), ("LC_ALL", "C.UTF-8")]);
        command.env("GIT_CEILING_DIRECTORIES", self.home()).envs(self.env.iter().cloned());
        command
    }

    pub fn run(&self, command: &mut Command, input: &[u8]) -> Ran {
        let output = command.write_stdin(input).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
            bytes: output.stdout,
        }
    }

    pub fn sh(&self, script: &str) -> Ran {
        self.run(self.command("sh").args(["-ec", script]), b"")
    }

    /// Runs git with these shell-quoted arguments, and returns its output. It must succeed.
    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        self.try_git(arguments).ok().stdout.trim_end().to_owned()
    }

    pub fn try_git(&self, arguments: &str) -> Ran {
        self.run(self.command("git").args(shell_words::split(arguments).unwrap()), b"")
    }

    /// Runs git crit with these shell-quoted arguments. It must succeed.
    #[track_caller]
    pub fn crit(&self, arguments: &str) -> Ran {
        self.try_crit(arguments).ok()
    }

    pub fn try_crit(&self, arguments: &str) -> Ran {
        self.crit_with_input(arguments, b"")
    }

    pub fn crit_with_input(&self, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
        self.run(self.command(BINARY).args(shell_words::split(arguments).unwrap()), input.as_ref())
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        self.crit(&format!("--json {arguments}")).json()
    }

    /// One thread with its change.
    #[track_caller]
    pub fn thread(&self, label: &str) -> Value {
        self.json(&format!("show {label}"))["threads"][0].clone()
    }

    /// The labels that `list` gives with these options, as in "R1 R2".
    #[track_caller]
    pub fn labels(&self, options: &str) -> String {
        let listing = self.json(&format!("list {options}"));
        listing["threads"]
            .as_array()
            .unwrap()
            .iter()
            .map(|thread| thread["label"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The working tree as git itself would record it.
    pub fn git_snapshot(&self) -> String {
        let script = r#"I=$(mktemp -u); index=$(git rev-parse --git-path index); [ ! -e "$index" ] || cp -p "$index" "$I"
            export GIT_INDEX_FILE=$I; git add -A 2>/dev/null; git write-tree; rm -f "$I""#;
        self.sh(script).ok().stdout.trim_end().to_owned()
    }

    /// The before snapshot of the newest thread.
    pub fn last_snapshot(&self) -> String {
        let shards = self.git("ls-tree -r --full-tree --name-only refs/crit threads");
        let lines =
            self.git(&format!("cat-file blob refs/crit:{}", shards.lines().last().unwrap()));
        let mut events =
            lines.lines().rev().map(|line| serde_json::from_str::<Value>(line).unwrap());
        events
            .find_map(|line| {
                line["event"]["kind"]["open"]["before"]["snapshot"].as_str().map(str::to_owned)
            })
            .unwrap()
    }
}

/// "line 1\n" to "line COUNT\n".
pub fn numbered(count: usize) -> String {
    (1..=count).map(|number| format!("line {number}\n")).collect()
}
