//! What is said of rejected hunks.

use crate::model::{RepoPath, Thread};
use crate::ops::Rewritten;
use crate::text::plural::{count, some_labels, some_of};

/// "Rejected 2 hunks of a.py, with R4 for the agent."
pub fn rejected_text(rejected: &Rewritten, spell: impl Fn(&RepoPath) -> String) -> String {
    let hunks = count(rejected.files.iter().map(|file| file.hunks.len()).sum(), "hunk");
    let files = some_of(rejected.files.iter().map(|file| spell(file.path())));
    let labels = Vec::from_iter(rejected.threads.iter().map(|located| located.thread.label));
    format!("Rejected {hunks} of {files}, with {} for the agent.", some_labels(&labels))
}

/// Why a thread that has regressed has.
pub fn regression_cause(thread: &Thread) -> &'static str {
    if thread.opening().rejected.is_some() {
        "what it rejected is back"
    } else {
        "its fix was undone"
    }
}
