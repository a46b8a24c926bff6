//! The commit that a line on the screen came from.

use std::ffi::OsStr;

use super::{SeenLines, Sheet};
use crate::error::Result;
use crate::model::{Oid, RepoPath, Side, Time};
use crate::text::{diff, lossy};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Blame {
    pub commit: String,
    pub author: String,
    pub at: Time,
    pub summary: String,
}

impl Sheet {
    /// For the first of these lines. None if no commit has it. It is looked for in HEAD and in the
    /// base, by its place in the text that was shown, so later edits on disk do not matter.
    pub fn blame(&self, seen: &SeenLines) -> Result<Option<Blame>> {
        let review = &self.review;
        let mut commits = [review.here()?.head, review.base()?.point.commit];
        if seen.side == Side::Old {
            commits.reverse();
        }
        for commit in commits.into_iter().flatten() {
            let tree = review.repo.tree_of(Some(commit))?;
            for path in [&seen.path].into_iter().chain(&seen.old_path) {
                let text = review.repo.tree_file(tree, path)?.and_then(|file| file.text);
                let hunks = text.map(|text| diff::content_hunks(&text, &seen.text));
                let line = hunks.and_then(|hunks| diff::paired_old_line(&hunks, seen.lines.start));
                if let Some(line) = line {
                    return self.blame_in(commit, path, line + 1).map(Some);
                }
            }
        }
        Ok(None)
    }

    fn blame_in(&self, commit: Oid, path: &RepoPath, line: usize) -> Result<Blame> {
        let (range, commit) = (format!("-L{line},{line}"), commit.to_string());
        let arguments = ["blame", "--porcelain", "--no-textconv", &range, &commit, "--"];
        let git = self.review.repo.git(arguments.map(OsStr::new)).arg(path.as_path());
        let answer = lossy(&git.run()?);
        let field = |name: &str| {
            let value = answer.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
            value.unwrap_or_default().to_owned()
        };
        Ok(Blame {
            commit: answer.chars().take(7).collect(),
            author: field("author"),
            at: Time(field("author-time").parse::<i64>().unwrap_or(0).saturating_mul(1000)),
            summary: field("summary"),
        })
    }
}
