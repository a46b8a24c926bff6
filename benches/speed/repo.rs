//! The repositories that are measured.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::Bench;

/// `GIT_CRIT_BINARY` names another build to measure.
pub const CRIT: &str = match option_env!("GIT_CRIT_BINARY") {
    Some(binary) => binary,
    None => env!("CARGO_BIN_EXE_git-crit"),
};
pub const LINES: usize = 600;

pub struct Repo {
    pub dir: PathBuf,
    pub home: PathBuf,
    /// The files that differ from `main`.
    pub changed: Vec<String>,
}

/// Text like source code, in which one line in six has twins.
pub fn source(file: usize, lines: usize) -> String {
    let line = |line: usize| match line % 6 {
        5 => "}\n".to_owned(),
        _ => format!(
            "    let value_{line} = compute({file}, {});\n",
            (line * 7919 + file * 31) % 10_007
        ),
    };
    (0..lines).map(line).collect()
}

pub fn file_name(file: usize) -> String {
    format!("src/part{:02}/file{file:04}.rs", file % 25)
}

impl Repo {
    fn at(bench: &Bench, name: &str) -> Self {
        let home = bench.folder.join(name);
        let dir = home.join("repo");
        std::fs::create_dir_all(&dir).expect("the folder can be made");
        let config = "[user]\nname = ana\nemail = ana@example.com\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";
        std::fs::write(home.join(".gitconfig"), config).expect("the folder can be written");
        Self { dir, home, changed: Vec::new() }
    }

    /// `files` generated files, of which `changed` are edited on a branch.
    pub fn generated(bench: &Bench, files: usize, changed: usize) -> Self {
        let _ = std::fs::remove_dir_all(bench.folder.join("generated"));
        let repo = Self::at(bench, "generated");
        (0..files).for_each(|file| repo.write(&file_name(file), &source(file, LINES)));
        repo.sh("git init -q -b main && git add . && git commit -qm start && git repack -adq && git switch -qc work");
        repo.with_changes((0..changed).map(file_name).collect())
    }

    /// The Linux sources. They are committed once, and reset for each use.
    pub fn linux(bench: &Bench, archive: &Path) -> Self {
        let repo = Self::at(bench, "linux");
        if !repo.home.join("ready").exists() {
            eprintln!("Committing the Linux sources, which takes a few minutes the first time.");
            // Debian's .gitignore ends by ignoring everything.
            let unpack = format!(
                "rm -rf .git && tar xf '{}' --strip-components=1 && sed -i '/^\\/\\*$/d' .gitignore",
                archive.display()
            );
            repo.sh(&format!("{unpack} && git init -q -b main && git -c core.bigFileThreshold=1 add -f . && git commit -qm linux && git repack -dq && touch ../ready"));
        }
        repo.sh("git checkout -qf -B work main && git clean -qfdx");
        let sources = repo.sh("git ls-files '*.c'");
        let is_long = |path: &&str| repo.read(path).lines().count() >= LINES;
        let changed =
            sources.lines().step_by(300).filter(is_long).take(20).map(str::to_owned).collect();
        repo.with_changes(changed)
    }

    fn with_changes(mut self, changed: Vec<String>) -> Self {
        self.changed = changed;
        self.forget_review();
        self.edit_all();
        // Git rereads files that are as new as its index, and so do we.
        self.sh(
            "sleep 1.1 && git update-index -q --refresh --force-write-index; git status -s; sync",
        );
        self
    }

    pub fn forget_review(&self) {
        self.sh("git update-ref -d refs/crit && rm -rf .git/crit");
    }

    pub fn read(&self, path: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.dir.join(path)).expect("the file is there"))
            .into_owned()
    }

    pub fn write(&self, path: &str, content: &str) {
        let path = self.dir.join(path);
        std::fs::create_dir_all(path.parent().expect("it is in the repository"))
            .expect("the folder can be made");
        std::fs::write(path, content).expect("the file can be written");
    }

    /// Inserts a new line near the top, which moves every anchor below it.
    pub fn edit(&self, path: &str) {
        let content = self.read(path);
        self.write(path, &content.replacen('\n', &format!("\n// edit {}\n", content.len()), 1));
    }

    pub fn edit_all(&self) {
        self.changed.iter().for_each(|path| self.edit(path));
    }

    /// `count` comments spread over the changed files, as lines of a batch.
    pub fn comments(&self, count: usize) -> Vec<Value> {
        let comment = |number: usize| {
            let line = 2 + number / self.changed.len() * 7 % (LINES - 2);
            let body =
                format!("Please check what happens here when the input is empty ({number}).");
            json!({"path": self.changed[number % self.changed.len()], "start_line": line, "body": body})
        };
        (0..count).map(comment).collect()
    }

    pub fn add_threads(&self, comments: &[Value]) {
        self.feed(
            self.crit("comment --batch"),
            &comments.iter().map(|comment| format!("{comment}\n")).collect::<String>(),
        );
    }

    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(shell_words::split(arguments).expect("the quotes are balanced"))
            .current_dir(&self.dir)
            .env_clear();
        let binaries = Path::new(CRIT).parent().expect("it is in a folder").display();
        command
            .env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap_or_default()))
            .env("HOME", &self.home);
        command.envs([
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("TERM", "xterm-256color"),
            ("LANG", "C.UTF-8"),
        ]);
        command
    }

    pub fn crit(&self, arguments: &str) -> Command {
        self.command(CRIT, arguments)
    }

    pub fn script(&self, script: &str) -> Command {
        let mut command = self.command("sh", "-ec");
        command.arg(script);
        command
    }

    pub fn sh(&self, script: &str) -> String {
        self.feed(self.script(script), "")
    }

    pub fn feed(&self, mut command: Command, input: &str) -> String {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().expect("the program is installed");
        child
            .stdin
            .take()
            .expect("it is piped")
            .write_all(input.as_bytes())
            .expect("it reads its input");
        let output = child.wait_with_output().expect("it ends");
        assert!(
            output.status.success(),
            "{command:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).into_owned()
    }
}
