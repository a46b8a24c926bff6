//! A few words about a hunk or a thread, with how much attention they deserve.

use serde::Serialize;

use super::work::claim_text;
use crate::analysis::Claim;
use crate::model::Reason;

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

    /// From the words that a [`WorkSection`](super::WorkSection) has for some hunks.
    pub fn on_work(text: String) -> Self {
        let tone = if text.contains(Reason::Stated.words()) { Tone::Stated } else { Tone::Plain };
        Self { text, tone }
    }
}
