//! The review loop: threads, anchors, changes, marks, the gate, and checking the agent's work.

mod all_or_nothing;
mod anchors;
mod bad_input;
mod base;
mod changes;
mod checking;
pub mod commits;
mod document;
mod fixup;
mod harmless;
mod hunk_marks;
mod marks;
mod moves;
mod older_base;
mod parents;
mod properties;
mod rebasing;
mod rejecting;
mod rewriting;
mod round;
mod submit;
mod team_file;
pub mod terminal;
mod threads;
mod whitespace_and_moves;
mod work;

use crate::sandbox::{Sandbox, numbered};

/// A branch `feature`, cut from a `main` whose `a.txt` has 30 numbered lines.
pub fn feature() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", &numbered(30)), ("other.txt", "other\n")]);
    repo.git("switch -q -c feature");
    repo
}

impl Sandbox {
    /// Replaces one numbered line of `a.txt`.
    #[track_caller]
    pub fn set_line(&self, number: usize, text: &str) {
        self.replace("a.txt", &format!("line {number}\n"), text);
    }

    /// Where a thread is now: "a.txt:3-4", or "outdated".
    pub fn place(&self, label: &str) -> String {
        let thread = self.thread(label);
        if thread["outdated"] == true {
            return "outdated".to_owned();
        }
        let path = thread["path"].as_str().unwrap();
        format!("{path}:{}-{}", thread["start_line"], thread["end_line"])
    }

    /// Each file of `status`, as "path change review".
    fn files(&self) -> Vec<String> {
        let line = |file: &serde_json::Value| {
            ["path", "change", "review"].map(|key| file[key].as_str().unwrap()).join(" ")
        };
        self.json("status")["files"].as_array().unwrap().iter().map(line).collect()
    }

    /// The added and removed lines that a command prints, joined by `|`.
    #[track_caller]
    pub fn changed_lines(&self, arguments: &str) -> String {
        let is_change = |line: &&str| {
            line.starts_with(['+', '-']) && !line.starts_with("+++") && !line.starts_with("---")
        };
        self.crit(arguments).stdout.lines().filter(is_change).collect::<Vec<_>>().join("|")
    }
}
