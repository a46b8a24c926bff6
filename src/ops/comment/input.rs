//! A comment as programs give it: in a batch, with a request, or over MCP.

use schemars::JsonSchema;
use serde::Deserialize;

use super::new_thread::{CountedIn, NewThread};
use super::on_commit::on_commit;
use super::selection::Selection;
use crate::analysis::{self, Sides};
use crate::error::{Code, Result};
use crate::model::{Intent, RepoPath, Side};
use crate::workspace::{Workspace, path_from_root};

// A misspelt field must not turn a line comment into a whole-file one.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommentInput {
    /// File; omit for the whole review
    path: Option<String>,
    /// From 1; omit for the whole file
    start_line: Option<usize>,
    /// Inclusive
    end_line: Option<usize>,
    /// Unique text, instead of lines
    #[serde(rename = "match")]
    matching: Option<String>,
    /// old: removed lines
    side: Option<Side>,
    /// Count lines in this commit; with no path, its message
    commit: Option<String>,
    /// Markdown
    body: String,
    /// A note never blocks
    intent: Option<Intent>,
    /// Replacement lines
    suggestion: Option<String>,
}

/// Turns items into threads to create, checking each distinct path once.
pub struct CommentReader<'r> {
    workspace: &'r Workspace,
    intent: Intent,
    paths: foldhash::HashMap<String, Result<RepoPath>>,
}

impl<'r> CommentReader<'r> {
    /// `intent` is for the items that give none.
    pub fn new(workspace: &'r Workspace, intent: Intent) -> Self {
        Self { workspace, intent, paths: Default::default() }
    }

    /// `place` says where the item is in its input, for errors.
    pub fn read(&mut self, item: CommentInput, place: String) -> Result<NewThread> {
        if item.start_line.is_none() && item.end_line.is_some() {
            let message = "it has an end_line but no start_line";
            return Err(Code::BadInput.error(message, "give both, or neither").at(place));
        }
        let lines = item.start_line.map(|start| (start, item.end_line.unwrap_or(start)));
        let check = |given: &String| path_from_root(self.workspace, given);
        let path = item.path.map(|given| self.paths.entry(given).or_insert_with_key(check).clone());
        let new = NewThread {
            path: path.transpose().map_err(|error| error.at(&place))?,
            selection: Selection { lines, matching: item.matching },
            counted: CountedIn::side_of(&Sides::default(), item.side.unwrap_or(Side::New)),
            intent: item.intent.unwrap_or(self.intent),
            body: item.body,
            suggestion: item.suggestion,
            place: Some(place.clone()),
            ..NewThread::default()
        };
        let Some(revision) = item.commit else { return Ok(new) };
        let commit =
            analysis::commit_named(self.workspace, &revision).map_err(|it| it.at(place))?;
        on_commit(self.workspace, &commit, new)
    }
}
