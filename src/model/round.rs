//! Rounds of review. These types are the stored format: see docs/storage.md.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::author::Author;
use super::bytes::is_false;
use super::event::{Follows, Side};
use super::ids::{Id, Oid, Time};
use super::path::RepoPath;
use super::snapshot::{BasePoint, Capture, Version};
use super::thread::Thread;

/// One branch's rounds. The one that was requested last comes last.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Rounds {
    pub rounds: Vec<Round>,
}

/// One agent's review of one source, from its first request to its approval. A document keeps its
/// round after that.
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
    /// The new side at the latest submit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reviewed: Option<Oid>,
    /// The new side is not this working tree's work, so its threads are answered by revising it.
    #[serde(default, rename = "apart", skip_serializing_if = "is_false")]
    pub is_apart: bool,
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
    Document {
        name: RepoPath,
        /// From the root, or absolute. None if it was given as text.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        file: Option<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub at: Time,
    pub author: Author,
    /// The round's, as of this request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The version of a document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<Oid>,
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

    /// The one that this speaker means: an agent's own latest, if it has one.
    pub fn current_for(&self, speaker: &Author) -> Option<&Round> {
        self.rounds.iter().rfind(|round| round.agent() == Some(speaker)).or(self.current())
    }

    /// The one that was requested last, if that is a document which is still to be approved.
    pub fn current_document(&self) -> Option<&Round> {
        self.current().filter(|round| round.is_document() && !round.is_approved())
    }

    pub fn by_id(&self, id: Id) -> Option<&Round> {
        self.rounds.iter().find(|round| round.id == id)
    }

    /// Those that wait for the person.
    pub fn open(&self) -> impl Iterator<Item = &Round> {
        self.rounds.iter().filter(|round| round.submission_in_force().is_none())
    }

    pub fn next_number(&self) -> u32 {
        self.rounds.iter().map(|round| round.number).max().unwrap_or(0) + 1
    }

    /// Makes the round that this speaker goes on with the current one, or starts one.
    pub fn resume(&mut self, source: &SourceName, speaker: &Author) -> &mut Round {
        let known = self.rounds.iter().rposition(|round| round.is_resumed_by(source, speaker));
        let round = match known {
            Some(position) => self.rounds.remove(position),
            None => Round {
                id: Id::random(),
                number: self.next_number(),
                title: None,
                source: source.clone(),
                old: None,
                new: None,
                reviewed: None,
                is_apart: false,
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

    pub fn is_approved(&self) -> bool {
        self.verdict() == Some(Verdict::Approved)
    }

    /// The agent that asked for it last.
    pub fn agent(&self) -> Option<&Author> {
        self.requests.iter().map(|request| &request.author).rfind(|author| author.is_agent())
    }

    /// Whether this speaker's request for this source refreshes it. Another agent's never does,
    /// unless both name the same document on disk.
    pub fn is_resumed_by(&self, source: &SourceName, speaker: &Author) -> bool {
        use SourceName::Document;
        let is_theirs = !speaker.is_agent() || self.agent().is_none_or(|agent| agent == speaker);
        match (&self.source, source) {
            (Document { file: Some(own), .. }, Document { file: Some(file), .. }) => own == file,
            (Document { name: own, .. }, Document { name, .. }) => own == name && is_theirs,
            (own, source) => own == source && is_theirs && !self.is_approved(),
        }
    }

    /// Each request, with the last verdict that it got.
    pub fn history(&self) -> impl Iterator<Item = (&Request, Option<&Submission>)> {
        self.requests.iter().zip(1..).map(|(request, count)| {
            (request, self.submissions.iter().rfind(|submission| submission.requests == count))
        })
    }

    /// A request from a store that kept no title for each has the round's.
    pub fn title_at<'r>(&'r self, request: &'r Request) -> Option<&'r String> {
        if self.requests.iter().any(|it| it.title.is_some()) {
            request.title.as_ref()
        } else {
            self.title.as_ref()
        }
    }

    /// The name of the document that it is on.
    pub fn document(&self) -> Option<&RepoPath> {
        match &self.source {
            SourceName::Document { name, .. } => Some(name),
            _ => None,
        }
    }

    pub fn is_document(&self) -> bool {
        self.document().is_some()
    }

    /// What a thread that is pinned to it follows.
    pub fn follows(&self) -> Follows {
        if self.is_document() {
            Follows::Document
        } else if self.is_apart {
            Follows::Source
        } else {
            Follows::WorkingTree
        }
    }

    /// Whether the thread counts for its verdict: a document's own do, and for code all others.
    pub fn is_decided_by(&self, thread: &Thread) -> bool {
        if self.is_document() {
            thread.followed_round() == Some(self.id)
        } else {
            !thread.is_on_document()
        }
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
            Self::Document { .. } => "document",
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
            Self::Document { name, .. } => write!(f, "the document {name}"),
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
