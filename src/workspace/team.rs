//! The team's defaults in `.git-crit.toml`. The change under review does not set its own rules, so
//! the file counts as it is on the default branch, or as the person marked it.

use serde::Deserialize;

use super::remotes::{default_branch_names, local_copies, remote_copies};
use super::settings::GatePolicy;
use crate::error::{Code, Result};
use crate::git::{self, FileContent, Repo};
use crate::model::{Branch, Entry, Oid, RepoPath, ReviewProgress};
use crate::text::decode;

pub const TEAM_FILE: &str = ".git-crit.toml";

/// Anyone who can commit can write this file, so it names no command and grants agents nothing.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TeamDefaults {
    pub base: Option<String>,
    pub gate: Option<GatePolicy>,
    #[serde(default)]
    pub generated: Vec<String>,
    /// The branch has a version that does not count.
    #[serde(skip)]
    pub is_passed_over: bool,
}

/// `now` is the file as the branch has it.
pub fn team_defaults(
    repo: &Repo,
    (branch, head): (&Branch, Option<Oid>),
    progress: &ReviewProgress,
    now: Option<FileContent>,
) -> Result<TeamDefaults> {
    let path = RepoPath::from(TEAM_FILE);
    let read =
        |entry: Option<Entry>| entry.map(|it| git::version_content(repo, it.into())).transpose();
    let is_now =
        |file: &Option<FileContent>| match (file.as_ref().and_then(FileContent::lines), &now) {
            (Some(text), Some(now)) => {
                now.lines().is_some_and(|now| now.contents().eq(text.contents()))
            }
            _ => file.is_some() == now.is_some(),
        };
    let default = repo.file_at(default_tree(repo, branch, head, progress)?, &path)?;
    let mut file = read(default)?;
    if let Some(mark) = progress.marks.iter().find(|mark| mark.path == path) {
        let marked = mark.content.map(|version| git::version_content(repo, version)).transpose()?;
        // A mark gives way to what the default branch has got since.
        let is_current = is_now(&marked) || repo.file_at(mark.base.tree, &path)? == default;
        // A conflict in it may be what the review is about.
        let lines = marked.as_ref().and_then(FileContent::lines);
        if is_current
            && !lines.is_some_and(|text| text.lines().any(|line| line.starts_with(b"<<<<<<< ")))
        {
            file = marked;
        }
    }
    let is_passed_over = !is_now(&file);
    match file.as_ref().map(parse) {
        Some(Ok(defaults)) => Ok(TeamDefaults { is_passed_over, ..defaults }),
        Some(Err(error)) if !is_passed_over => Err(error),
        // A correction has to be marked, which an error here would prevent.
        _ => Ok(TeamDefaults { is_passed_over, ..TeamDefaults::default() }),
    }
}

/// The default branch as far as a remote has it. Without a remote, as far as it is not under review.
fn default_tree(
    repo: &Repo,
    branch: &Branch,
    head: Option<Oid>,
    progress: &ReviewProgress,
) -> Result<Oid> {
    let names = default_branch_names(repo)?;
    let mut tips = remote_copies(repo, &names)?;
    if tips.is_empty() && repo.tracked_remotes().is_empty() {
        tips = local_copies(repo, &names)?;
        if tips.first().is_none_or(|tip| Some(&tip.name) == branch.name.as_ref()) {
            let head = head.filter(|head| repo.has_object(*head));
            return progress
                .review_start
                .map_or_else(|| git::tree_of(repo, head), |start| Ok(start.tree));
        }
    }
    git::tree_of(repo, tips.first().map(|tip| tip.commit))
}

fn parse(file: &FileContent) -> Result<TeamDefaults> {
    let hint = "correct the file: it is UTF-8 TOML and may set base, gate and generated";
    let bad = |cause: &str| {
        Code::BadConfig.error(format!("cannot use {TEAM_FILE}: {}", cause.trim_end()), hint)
    };
    let (Some(text), true) = (&file.text, file.mode.is_regular_file()) else {
        return Err(bad("it is not an ordinary text file"));
    };
    let text = decode(text.bytes()).ok_or_else(|| bad("it is not UTF-8"))?;
    toml::from_str(&text).map_err(|cause| bad(&cause.to_string()))
}
