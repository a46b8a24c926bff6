//! Which branch a thread, a mark and the review point belong to. See docs/branches.md.

mod cuts;
mod names;
mod scope;
mod theirs;

use super::in_each_ref_format;
use crate::sandbox::Sandbox;

impl Sandbox {
    /// Opens a thread on a line that every branch has.
    fn remark(&self) {
        self.crit("comment a.txt:3 -m 'Look at this.'");
    }

    /// Runs git commands, one after each semicolon.
    #[track_caller]
    fn gits(&self, commands: &str) {
        self.sh(&format!("git {}", commands.replace("; ", "; git "))).ok();
    }

    /// The same sandbox, whose reflog entries are dated this many seconds after a day long past.
    fn long_ago(&self, second: u32) -> Self {
        self.env("GIT_COMMITTER_DATE", &format!("{} +0000", 1_600_000_000 + second))
    }

    /// Checks the unresolved threads of these branches, and again once a write has recorded them.
    #[track_caller]
    fn expect_threads(&self, expected: &[(&str, &str)]) {
        for when in ["before", "after"] {
            for (branch, labels) in expected {
                let found = self.labels(&format!("--branch '{branch}'"));
                assert_eq!(found, *labels, "on {branch}, {when} the next write");
            }
            if when == "before" {
                self.crit("reply R1 --agent claude -m 'Any write will do.'");
            }
        }
    }

    #[track_caller]
    fn review_of(&self, path: &str) -> String {
        let status = self.json("status");
        let file = status["files"].as_array().unwrap().iter().find(|file| file["path"] == path);
        file.unwrap()["review"].as_str().unwrap().to_owned()
    }
}
