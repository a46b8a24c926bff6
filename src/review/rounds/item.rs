//! A comment as programs give it: in a batch, with a request, or over MCP.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Code, Error, Result};
use crate::model::{Intent, RepoPath, Side};
use crate::review::{Counted, NewThread, Review, Selection};

// A misspelt field must not turn a line comment into a whole-file one.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Item {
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
    /// Markdown
    body: String,
    /// A note never blocks
    intent: Option<Intent>,
    /// Replacement lines
    suggestion: Option<String>,
}

/// Turns items into threads to create, checking each distinct path once.
pub struct ItemReader<'r> {
    review: &'r Review,
    intent: Intent,
    paths: foldhash::HashMap<String, Result<RepoPath>>,
}

impl<'r> ItemReader<'r> {
    /// `intent` is for the items that give none.
    pub fn new(review: &'r Review, intent: Intent) -> Self {
        Self { review, intent, paths: Default::default() }
    }

    /// `place` says where the item is in its input, for errors.
    pub fn read(&mut self, item: Item, place: String) -> Result<NewThread> {
        if item.start_line.is_none() && item.end_line.is_some() {
            let message = "it has an end_line but no start_line";
            return Err(Error::new(Code::BadInput, message, "give both, or neither").at(place));
        }
        let lines = item.start_line.map(|start| (start, item.end_line.unwrap_or(start)));
        let path = item.path.map(|given| {
            self.paths
                .entry(given)
                .or_insert_with_key(|given| self.review.path_from_root(given))
                .clone()
        });
        Ok(NewThread {
            path: path.transpose().map_err(|error| error.at(&place))?,
            selection: Selection { lines, matching: item.matching },
            counted: if item.side == Some(Side::Old) { Counted::Old } else { Counted::Worktree },
            intent: item.intent.unwrap_or(self.intent),
            body: item.body,
            suggestion: item.suggestion,
            place: Some(place),
            ..NewThread::default()
        })
    }
}
