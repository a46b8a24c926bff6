//! A few words about a hunk or a thread, with how much attention they deserve.

use serde::Serialize;

use crate::analysis::{Claim, Owner};
use crate::model::{Reason, RepoPath, Side};
use crate::text::moves::MovedLines;
use crate::text::plural::{count, some_labels, some_of};

#[derive(Debug, Clone, Serialize)]
pub struct Remark {
    pub text: String,
    pub tone: Tone,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Plain,
    /// It rests on the agent's word.
    Stated,
    Alarm,
}

impl Remark {
    pub fn new(text: impl Into<String>, tone: Tone) -> Self {
        Self { text: text.into(), tone }
    }

    /// "answers R1" or "unclaimed (made with R3)".
    pub fn on_claim(claim: &Claim) -> Self {
        if claim.is_unclaimed() {
            let tone = if claim.is_whitespace { Tone::Plain } else { Tone::Alarm };
            return Self::new(claim_text(claim), tone);
        }
        let tone = if claim.is_stated() { Tone::Stated } else { Tone::Plain };
        Self::new(format!("answers {}", claim_text(claim)), tone)
    }

    /// "moved from src/old.rs:12", or within the file at `path`, "moved to line 40".
    pub fn on_move(moved: &MovedLines, path: &RepoPath) -> Self {
        let (other, line) = (&moved.other_path, moved.other_start + 1);
        let way = if moved.side == Side::Old { "to" } else { "from" };
        let place = if other == path { format!("line {line}") } else { format!("{other}:{line}") };
        Self::new(format!("moved {way} {place}"), Tone::Plain)
    }

    /// About hunks that are in a thread's work for this reason.
    pub fn on_work(text: &str, reason: Reason) -> Self {
        Self::new(text, if reason == Reason::Stated { Tone::Stated } else { Tone::Plain })
    }
}

/// "R1", "R2 (same edit)" or "unclaimed (made with R3)".
pub fn claim_text(claim: &Claim) -> String {
    let owner = |owner: &Owner| match owner.reason {
        Reason::Region => owner.label.to_string(),
        reason => format!("{} ({})", owner.label, reason.words()),
    };
    if !claim.is_unclaimed() {
        return some_of(claim.owners.iter().map(owner));
    }
    let mut details = Vec::new();
    if claim.is_whitespace {
        details.push("whitespace only".to_owned());
    }
    if !claim.made_with.is_empty() {
        details.push(format!("made with {}", some_labels(&claim.made_with)));
    }
    if details.is_empty() {
        "unclaimed".to_owned()
    } else {
        format!("unclaimed ({})", details.join(", "))
    }
}

/// None if nothing was hidden.
pub fn hidden_whitespace_text(hidden: usize) -> Option<String> {
    (hidden > 0).then(|| format!("Hid {} of whitespace alone.", count(hidden, "change")))
}
