//! Asks git which commit last changed a line.

use super::repo::Repo;
use crate::error::Result;
use crate::model::{Blame, Oid, RepoPath, Time};
use crate::text::lines::lossy;

/// `line` is counted from 1 in the commit's version of the file.
pub fn blame_line(repo: &Repo, commit: Oid, path: &RepoPath, line: usize) -> Result<Blame> {
    let (range, commit) = (format!("-L{line},{line}"), commit.to_string());
    let blame = repo.git(["blame", "--porcelain", "--no-textconv", &range, &commit, "--"]);
    let answer = lossy(&blame.arg(path.as_path()).run()?);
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
