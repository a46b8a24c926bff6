//! What a front end asks a document to show.

use std::collections::BTreeSet;

use serde::Serialize;

use super::commit_view::StepChoice;
use super::files::DocumentFile;
use crate::analysis::{ReviewState, Sides};
use crate::error::Result;
use crate::model::{RepoPath, Round};
use crate::ops::{self, Source};
use crate::workspace::{Workspace, find_round, read_rounds};

/// Which part of the work is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum View {
    /// A round's source, a range, the staged changes or the like.
    Source,
    Whole,
    SinceReview,
    /// What changed since the review, and answers no thread.
    Unclaimed,
    /// One commit of the change, or the work that is not committed.
    Commit,
}

/// What [`View::Source`] shows.
#[derive(Debug, Clone, Default)]
pub enum SourceChoice {
    /// The round that was requested last, until it is approved.
    #[default]
    LatestRound,
    Round(u32),
    Source(Source),
}

#[derive(Debug, Clone, Default)]
pub struct DocumentRequest {
    /// None for the source that was named or that an agent waits on, or else the whole change.
    pub view: Option<View>,
    pub source: SourceChoice,
    /// What [`View::Commit`] shows.
    pub step: StepChoice,
    pub with_resolved: bool,
    /// Files to show whether or not they changed.
    pub opened: BTreeSet<RepoPath>,
    pub only: FileFilter,
}

/// Which files are shown. It narrows what is read, and never what a verdict is about.
#[derive(Debug, Clone, Default)]
pub struct FileFilter {
    /// Those at or below these. With none, all.
    pub paths: Vec<RepoPath>,
    /// A path must have each of these words, in any case, and none that starts with `!`.
    pub words: String,
    pub hides_reviewed: bool,
}

impl FileFilter {
    pub fn takes(&self, file: &DocumentFile) -> bool {
        let has =
            |word: &str| file.change.path.to_text().to_lowercase().contains(&word.to_lowercase());
        let fits = |word: &str| match word.strip_prefix('!') {
            Some(unwanted) => unwanted.is_empty() || !has(unwanted),
            None => has(word),
        };
        file.change.is_selected_by(&self.paths)
            && self.words.split_whitespace().all(fits)
            && !(self.hides_reviewed && file.review == Some(ReviewState::Reviewed))
    }
}

impl SourceChoice {
    /// Of the rounds without a verdict, the one that was requested first.
    pub fn longest_waiting(workspace: &Workspace) -> Result<Self> {
        let rounds = read_rounds(workspace)?;
        let earlier = rounds.open().next().filter(|round| rounds.current() != Some(round));
        Ok(earlier.map_or(Self::LatestRound, |round| Self::Round(round.number)))
    }

    /// Its round if it has one, its sides, and its name.
    pub fn find(&self, workspace: &Workspace) -> Result<(Option<Round>, Sides, String)> {
        let is_unfinished = |round: &&Round| !round.is_approved();
        let round = match self {
            Self::LatestRound => read_rounds(workspace)?.current().filter(is_unfinished).cloned(),
            Self::Round(number) => Some(find_round(workspace, Some(*number))?),
            Self::Source(source) => {
                let (rounds, name) =
                    (read_rounds(workspace)?.rounds, ops::source_name(workspace, source));
                let round = rounds.iter().filter(is_unfinished).rfind(|round| round.source == name);
                let sides = ops::sides_of_source(workspace, source)?;
                return Ok((round.cloned(), sides, name.to_string()));
            }
        };
        let name = round.as_ref().map(|round| round.source.to_string()).unwrap_or_default();
        let sides = round.as_ref().map(Sides::from).unwrap_or_default();
        Ok((round, sides, name))
    }
}

impl View {
    pub fn when_empty(self) -> &'static str {
        match self {
            Self::Source => "The two sides are the same.",
            Self::Whole => "Nothing has changed. Edits appear here as they are made.",
            Self::SinceReview => "Nothing has changed since your review.",
            Self::Commit => "It changes no file.",
            Self::Unclaimed => "Nothing has changed that no thread asked for.",
        }
    }
}
