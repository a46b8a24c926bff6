//! The question and the answer.

use serde::Serialize;

use crate::error::Result;
use crate::model::{BasePoint, Branch, BranchIndex, Id, Oid};
use crate::workspace::remotes::Tip;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Base {
    pub point: BasePoint,
    /// What it is the merge-base with, such as `origin/main`, or else `HEAD`.
    pub name: String,
    pub source: BaseSource,
    /// The branch below this one in a stack, if its unpublished commits are what the base hides.
    pub reviewed_parent: Option<Id>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BaseSource {
    /// `--base`
    Option,
    /// `branch.<name>.critBase` or `crit.base`
    Setting,
    DefaultBranch,
    Upstream,
    /// The branch that this one was cut from, as far as a remote has it.
    Parent,
    /// That branch with its unpublished commits, as it has a review of its own.
    ReviewedParent,
    /// No remote has a branch to start from, so it is as much of the history as any has.
    Published,
    /// HEAD as it was when the review began.
    #[serde(rename = "held")]
    ReviewStart,
    Head,
}

impl BaseSource {
    pub fn explain(self) -> &'static str {
        match self {
            Self::Option => "from --base",
            Self::Setting => "from the settings",
            Self::DefaultBranch => "the default branch",
            Self::Upstream => "its upstream",
            Self::Parent => "which it was cut from",
            Self::ReviewedParent => "which has its own review",
            Self::Published => "which a remote has",
            Self::ReviewStart => "where the review began",
            Self::Head => "as there is no other base",
        }
    }
}

/// What decides a branch's base, beside the repository's refs.
pub struct BaseQuery<'q> {
    pub branch: &'q Branch,
    pub branches: &'q BranchIndex,
    pub head: Option<Oid>,
    /// `--base`
    pub option: Option<&'q str>,
    /// `crit.base`
    pub setting: &'q dyn Fn() -> Result<Option<String>>,
    /// HEAD as it was when the review began.
    pub review_start: Option<BasePoint>,
    /// Whether a person has reviewed on that branch itself.
    pub has_review: &'q dyn Fn(&Branch) -> Result<bool>,
}

/// A commit to take the merge-base with.
pub struct BaseCandidate {
    pub tip: Tip,
    pub source: BaseSource,
    pub reviewed_parent: Option<Id>,
}

pub fn candidates(tips: Vec<Tip>, source: BaseSource) -> Vec<BaseCandidate> {
    tips.into_iter().map(|tip| BaseCandidate { tip, source, reviewed_parent: None }).collect()
}
