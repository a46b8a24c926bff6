//! A thread that is still to be created.

use std::sync::Arc;

use super::selection::Selection;
use crate::analysis::Sides;
use crate::error::{Code, Error, Result};
use crate::model::{Author, Id, Intent, Oid, Pinned, Rejected, RepoPath, Side};
use crate::text::lines::Text;

#[derive(Debug, Clone, Default)]
pub struct NewThread {
    /// None for the whole review, or with a commit for its message.
    pub path: Option<RepoPath>,
    pub commit: Option<Oid>,
    pub selection: Selection,
    pub counted: CountedIn,
    /// The round that it was asked to be in.
    pub round: Option<Id>,
    pub intent: Intent,
    pub body: String,
    pub suggestion: Option<String>,
    pub rejected: Option<Rejected>,
    /// Someone other than the speaker, such as a linter.
    pub author: Option<Author>,
    /// See [`Event::origin`](crate::model::Event::origin).
    pub origin: Option<String>,
    /// Where in a larger input it came from, for errors: "line 3".
    pub place: Option<String>,
}

/// The version in which a selection's lines are counted.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum CountedIn {
    #[default]
    Worktree,
    /// The working tree's file as the person saw it, whatever has become of it since.
    Seen(Arc<Text>),
    /// The selected text must also be in the working tree, once.
    Revision(String),
    Staged,
    /// The base.
    Old,
    /// One side of a comparison that the thread stays with.
    Pinned(Pinned, Side),
}

impl NewThread {
    pub fn blame(&self, error: Error) -> Error {
        match &self.place {
            Some(place) => error.at(place),
            None => error,
        }
    }

    pub fn check_needs_no_lines(&self, has_path: bool) -> Result<()> {
        if self.suggestion.is_some() {
            let hint = "select them, as in src/main.rs:12-14";
            return Err(Code::Usage.error("a suggestion needs the lines that it replaces", hint));
        } else if !has_path && (!self.selection.is_whole() || self.counted != CountedIn::Worktree) {
            let hint = "give the path of the file that they are in";
            return Err(Code::Usage.error("lines were selected, but no file", hint));
        }
        Ok(())
    }
}

impl CountedIn {
    pub fn side_of(sides: &Sides, side: Side) -> Self {
        match (sides.pinned(side), side) {
            (Some(pinned), _) => Self::Pinned(pinned, side),
            (None, Side::Old) => Self::Old,
            (None, Side::New) => Self::Worktree,
        }
    }
}

/// The same threads, with their lines counted on these sides.
pub fn counted_on(sides: &Sides, mut threads: Vec<NewThread>) -> Vec<NewThread> {
    for new in &mut threads {
        new.round = sides.round;
        if new.path.is_some() && new.commit.is_none() {
            let side = if new.counted == CountedIn::Old { Side::Old } else { Side::New };
            new.counted = CountedIn::side_of(sides, side);
        }
    }
    threads
}
