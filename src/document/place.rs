//! Where a thread is, in words.

use std::ops::Range;

use serde::Serialize;

use crate::analysis::LocatedThread;
use crate::model::{Oid, RepoPath, Side};
use crate::text::markdown;

/// What a reader must know before trusting a place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Caveat {
    OldSide,
    Pinned,
    /// Pinned to a commit, whose lines the working tree no longer has.
    InCommit,
    Document,
    Outdated,
}

/// An outdated thread never has lines, which could be taken for today's.
#[derive(Debug, Clone, Serialize)]
pub struct Place<'t> {
    /// None for the whole review, or with a commit for its message.
    pub path: Option<&'t RepoPath>,
    pub lines: Option<&'t Range<usize>>,
    /// The commit that it was written on, by its id now if it is still there.
    pub commit: Option<Oid>,
    pub caveats: Vec<Caveat>,
}

impl Caveat {
    pub fn word(self) -> &'static str {
        match self {
            Self::OldSide => "old",
            Self::Pinned | Self::InCommit => "pinned",
            Self::Document => "document",
            Self::Outdated => "outdated",
        }
    }

    /// For an agent, which might otherwise edit those lines of the file on disk.
    pub fn explanation(self) -> Option<&'static str> {
        match self {
            Self::OldSide => Some("Lines are counted in the old version."),
            Self::Pinned => Some("Lines are counted in the round's source, not on disk."),
            Self::InCommit => Some("Lines are counted in its commit, not on disk."),
            Self::Document => Some("It is on the document that was sent for review: revise that."),
            Self::Outdated => None,
        }
    }
}

impl<'t> Place<'t> {
    pub fn of(LocatedThread { thread, location, .. }: &'t LocatedThread) -> Self {
        let is_fixed = thread.after().is_some_and(|after| after.changed) && !thread.is_declined();
        let (commit, is_pinned) =
            (thread.opening().commit.as_ref(), thread.opening().pinned.is_some());
        let caveats = [
            (Caveat::OldSide, thread.opening().side == Side::Old),
            (Caveat::Pinned, is_pinned && commit.is_none() && !thread.is_on_document()),
            (Caveat::InCommit, is_pinned && commit.is_some()),
            (Caveat::Document, thread.is_on_document()),
            // A fix is expected to replace the commented text.
            (Caveat::Outdated, location.outdated && !is_fixed),
        ];
        let caveats = caveats.into_iter().filter(|(_, holds)| *holds).map(|(caveat, _)| caveat);
        Self {
            path: location.path.as_ref(),
            lines: location.lines.as_ref(),
            commit: location.commit.as_ref().map(|now| now.id).or(commit.map(|then| then.id)),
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
        self.described(self.target(spell)).unwrap_or("(whole review)".to_owned())
    }

    pub fn markdown(&self) -> String {
        let target = self.target(path_text).map(|target| markdown::code(&target));
        self.described(target).unwrap_or("the whole review".to_owned())
    }

    /// With its commit and its caveats. None for the whole review.
    fn described(&self, target: Option<String>) -> Option<String> {
        let place = match (target, self.commit.map(Oid::short)) {
            (Some(target), Some(commit)) => format!("{target} (commit {commit})"),
            (None, Some(commit)) => format!("commit {commit}"),
            (target, None) => target?,
        };
        Some(
            self.caveats.iter().fold(place, |label, caveat| format!("{label} ({})", caveat.word())),
        )
    }
}

/// What an agent must know to act on a thread that is on a commit. None for any other.
pub fn advice_on_commit(located: &LocatedThread) -> Option<String> {
    located.thread.opening().commit.as_ref()?;
    let Some(id) = located.location.commit.as_ref().map(|commit| commit.id.short()) else {
        return Some("The commit that it was written on is no longer on the branch.".to_owned());
    };
    Some(if located.thread.is_on_message() {
        format!(
            "It is on the message of commit {id}. To reword that, amend it, or commit \
             \"amend! {id}\", a blank line and the new message with `git commit --allow-empty --only`."
        )
    } else {
        format!("It was written on commit {id}. Make the fix in the working tree.")
    })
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
