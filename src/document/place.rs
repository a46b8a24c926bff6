//! Where a thread is, in words.

use std::ops::Range;

use serde::Serialize;

use crate::analysis::LocatedThread;
use crate::model::{RepoPath, Side};
use crate::text::markdown;

/// What a reader must know before trusting a place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Caveat {
    OldSide,
    Pinned,
    Outdated,
}

/// An outdated thread never has lines, which could be taken for today's.
#[derive(Debug, Clone, Serialize)]
pub struct Place<'t> {
    /// None for the whole review.
    pub path: Option<&'t RepoPath>,
    pub lines: Option<&'t Range<usize>>,
    pub caveats: Vec<Caveat>,
}

impl Caveat {
    pub fn word(self) -> &'static str {
        match self {
            Self::OldSide => "old",
            Self::Pinned => "pinned",
            Self::Outdated => "outdated",
        }
    }

    /// For an agent, which might otherwise edit those lines of the file on disk.
    pub fn explanation(self) -> Option<&'static str> {
        match self {
            Self::OldSide => Some("Lines are counted in the old version."),
            Self::Pinned => Some("Lines are counted in the round's source, not on disk."),
            Self::Outdated => None,
        }
    }
}

impl<'t> Place<'t> {
    pub fn of(LocatedThread { thread, location, .. }: &'t LocatedThread) -> Self {
        let is_fixed = thread.after().is_some_and(|after| after.changed) && !thread.is_declined();
        let caveats = [
            (Caveat::OldSide, thread.opening().side == Side::Old),
            (Caveat::Pinned, thread.opening().pinned.is_some()),
            // A fix is expected to replace the commented text.
            (Caveat::Outdated, location.outdated && !is_fixed),
        ];
        let caveats = caveats.into_iter().filter(|(_, holds)| *holds).map(|(caveat, _)| caveat);
        Self {
            path: location.path.as_ref(),
            lines: location.lines.as_ref(),
            caveats: caveats.collect(),
        }
    }

    /// `src/a.rs:3-4`, as `comment` takes it.
    pub fn target(&self, spell: impl Fn(&RepoPath) -> String) -> Option<String> {
        let path = spell(self.path?);
        Some(self.lines.map_or(path.clone(), |lines| format!("{path}:{}", line_span(lines))))
    }

    /// `src/a.rs:3-4 (old)`
    pub fn label(&self, spell: impl Fn(&RepoPath) -> String) -> String {
        self.target(spell).map_or("(whole review)".to_owned(), |target| self.with_caveats(target))
    }

    pub fn markdown(&self) -> String {
        let target = self.target(path_text).map(|target| markdown::code(&target));
        target.map_or("the whole review".to_owned(), |target| self.with_caveats(target))
    }

    fn with_caveats(&self, target: String) -> String {
        self.caveats.iter().fold(target, |label, caveat| format!("{label} ({})", caveat.word()))
    }
}

/// `3` or `3-5`, for lines that are counted from 0.
pub fn line_span(lines: &Range<usize>) -> String {
    let first = lines.start.saturating_add(1);
    if lines.len() > 1 { format!("{first}-{}", lines.end) } else { first.to_string() }
}

/// A path as JSON and Markdown have it.
pub fn path_text(path: &RepoPath) -> String {
    path.to_text().into_owned()
}
