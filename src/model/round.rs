//! Rounds of review. These types are the stored format: see docs/storage.md.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::author::Author;
use super::event::Side;
use super::ids::{Id, Oid, Time};
use super::path::RepoPath;
use super::snapshot::{BasePoint, Capture, Version};

/// One branch's rounds. The one that was requested last comes last.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Rounds {
    pub rounds: Vec<Round>,
}

/// The review of one source, from its first request to its approval.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub id: Id,
    /// Counted from 1 on each branch.
    pub number: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub source: SourceName,
    /// The old side at the latest request. None for the base.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old: Option<Oid>,
    /// The new side at the latest request. None for the working tree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new: Option<Oid>,
    /// Oldest first. None if the person submitted unasked.
    #[serde(default)]
    pub requests: Vec<Request>,
    /// Oldest first.
    #[serde(default)]
    pub submissions: Vec<Submission>,
}

/// The content of a branch's latest approval of the whole change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub at: Time,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<Oid>,
    pub capture: Capture,
    /// The changed files that the snapshot leaves out, known by their ids alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<(RepoPath, Version)>,
    /// Where the work starts that no remote had then.
    pub published: BasePoint,
    /// The branch's commits on the remotes then, which are no push of that work.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remote_tips: Vec<Oid>,
}

/// What makes two requests be for the same source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceName {
    Change,
    Staged,
    Unstaged,
    Range(String),
    Patch(String),
    Files(Vec<String>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub at: Time,
    pub author: Author,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Submission {
    pub at: Time,
    pub author: Author,
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// How many requests the round had had. One more voids this verdict.
    pub requests: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    ChangesRequested,
    Approved,
}

impl Rounds {
    /// The one that commands mean when none is named.
    pub fn current(&self) -> Option<&Round> {
        self.rounds.last()
    }

    pub fn by_id(&self, id: Id) -> Option<&Round> {
        self.rounds.iter().find(|round| round.id == id)
    }

    /// Those that wait for the person.
    pub fn open(&self) -> impl Iterator<Item = &Round> {
        self.rounds.iter().filter(|round| round.submission_in_force().is_none())
    }

    /// Makes the unfinished round on this source the current one, or starts one.
    pub fn resume(&mut self, source: &SourceName) -> &mut Round {
        let unfinished =
            |round: &Round| round.source == *source && round.verdict() != Some(Verdict::Approved);
        let round = match self.rounds.iter().rposition(unfinished) {
            Some(position) => self.rounds.remove(position),
            None => Round {
                id: Id::random(),
                number: self.rounds.iter().map(|round| round.number).max().unwrap_or(0) + 1,
                title: None,
                source: source.clone(),
                old: None,
                new: None,
                requests: Vec::new(),
                submissions: Vec::new(),
            },
        };
        self.rounds.push_mut(round)
    }
}

impl Round {
    /// The latest submission, unless a request has voided it.
    pub fn submission_in_force(&self) -> Option<&Submission> {
        self.submissions.last().filter(|submission| submission.requests == self.requests.len())
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.submission_in_force().map(|submission| submission.verdict)
    }

    /// None where the side is the base or the working tree.
    pub fn tree(&self, side: Side) -> Option<Oid> {
        if side == Side::Old { self.old } else { self.new }
    }
}

impl SourceName {
    /// As JSON spells it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Change => "change",
            Self::Staged => "staged",
            Self::Unstaged => "unstaged",
            Self::Range(_) => "range",
            Self::Patch(_) => "patch",
            Self::Files(_) => "files",
        }
    }
}

/// It holds users' text.
impl fmt::Display for SourceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Change => f.write_str("the whole change"),
            Self::Staged => f.write_str("the staged changes"),
            Self::Unstaged => f.write_str("the unstaged changes"),
            Self::Range(range) => f.write_str(range),
            Self::Patch(name) if name == "-" => f.write_str("a patch"),
            Self::Patch(name) => write!(f, "the patch {name}"),
            Self::Files(names) => match &names[..] {
                [only] => write!(f, "two versions of {only}"),
                several => write!(f, "{} pairs of files", several.len()),
            },
        }
    }
}

impl Verdict {
    pub fn words(self) -> &'static str {
        match self {
            Self::ChangesRequested => "changes requested",
            Self::Approved => "approved",
        }
    }
}
