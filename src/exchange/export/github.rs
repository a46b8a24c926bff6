//! Threads as a pending review of a pull request.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use serde::Serialize;

use super::record::{block, place};
use crate::error::{Code, Error, Result};
use crate::exchange::conversation::{Remark, paragraphs, remarks};
use crate::exchange::markdown::{contained, fenced};
use crate::model::{Id, Intent, Label, Oid, RepoPath, Side, Thread};
use crate::review::{Review, Shown};
use crate::text::blocks::CONTEXT;
use crate::text::patch::FileDiff;

/// An invisible mark, so that importing the pull request's comments does not double the thread.
const MARK: (&str, &str) = ("<!-- git-crit:", " -->");

/// In characters.
const LONGEST_BODY: usize = 65_536;

/// The body of `POST /repos/OWNER/REPO/pulls/NUMBER/reviews`.
#[derive(Debug, Serialize)]
pub struct GithubReview {
    commit_id: Oid,
    body: String,
    comments: Vec<LineComment>,
}

#[derive(Debug, Serialize)]
struct LineComment {
    path: String,
    body: String,
    line: usize,
    side: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    start_line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    start_side: Option<&'static str>,
}

impl GithubReview {
    pub fn is_too_long(&self) -> bool {
        let mut bodies = self.comments.iter().map(|comment| &comment.body).chain([&self.body]);
        bodies.any(|body| body.chars().count() > LONGEST_BODY)
    }
}

pub struct GithubExport {
    pub review: GithubReview,
    /// Threads on lines that the pull request's diff does not show.
    pub in_body: Vec<Label>,
    /// Threads that came from GitHub, and have nothing new to say.
    pub already_there: Vec<Label>,
}

/// The thread that a comment on GitHub was exported from.
pub(in crate::exchange) fn exported_from(body: &str) -> Option<Id> {
    body.trim_end().strip_suffix(MARK.1)?.rsplit_once(MARK.0)?.1.parse().ok()
}

impl Review {
    /// Lines are counted in HEAD and the base, which is all that a pull request has.
    pub fn export_github(&self, threads: &[Shown]) -> Result<GithubExport> {
        let head = self.here()?.head.ok_or_else(|| {
            Error::new(
                Code::BadRevision,
                "this branch has no commit for a review on GitHub to be about",
                "commit the work and push it, or use --format markdown",
            )
        })?;
        let (already_there, threads): (Vec<&Shown>, Vec<&Shown>) =
            threads.iter().partition(|shown| is_wholly_from_github(&shown.thread));
        let mut placed = self.line_comments(head, &threads)?;
        let (mut comments, mut sections, mut in_body) = (Vec::new(), Vec::new(), Vec::new());
        for shown in threads {
            let (thread, anchor) = (&shown.thread, shown.thread.opening().anchor.as_ref());
            if let Some(comment) = placed.remove(&thread.label) {
                comments.push(comment);
                continue;
            }
            in_body.extend(anchor.map(|_| thread.label));
            sections.push(format!("### {}: {}", thread.label, place(shown)));
            sections.extend(anchor.map(|anchor| block("", &anchor.text.0)));
            sections.extend(paragraphs(thread));
        }
        Ok(GithubExport {
            review: GithubReview { commit_id: head, body: sections.join("\n\n"), comments },
            in_body,
            already_there: already_there.iter().map(|shown| shown.thread.label).collect(),
        })
    }

    fn line_comments(&self, head: Oid, threads: &[&Shown]) -> Result<HashMap<Label, LineComment>> {
        let (base, tip) = (self.base()?.point.tree, self.repo.tree_of(Some(head))?);
        let change = self.compare(base, tip, Vec::new())?;
        let mut groups: BTreeMap<(&RepoPath, bool), Vec<&Thread>> = BTreeMap::new();
        for shown in threads {
            let is_old = shown.thread.opening().side == Side::Old;
            if let Some(path) = &shown.location.path {
                groups.entry((path, is_old)).or_default().push(&shown.thread);
            }
        }
        let mut comments = HashMap::default();
        for ((path, is_old), threads) in groups {
            let Ok(position) = change.files.binary_search_by(|file| file.path.cmp(path)) else {
                continue;
            };
            let diff = self.file_diff(&change.files[position])?;
            let version = if is_old { &diff.old } else { &diff.new };
            let Some(text) = version.as_ref().and_then(|side| side.text.clone()) else { continue };
            let shown = shown_lines(&diff, is_old);
            for (thread, location) in threads.iter().zip(self.locate_in_text(path, text, &threads))
            {
                // GitHub refuses the whole review if one comment is not within one hunk.
                let lines = location.lines.filter(|lines| {
                    let hunk = shown.get(shown.partition_point(|hunk| hunk.end <= lines.start));
                    hunk.is_some_and(|hunk| hunk.start <= lines.start && lines.end <= hunk.end)
                });
                comments
                    .extend(lines.map(|lines| (thread.label, line_comment(thread, path, lines))));
            }
        }
        Ok(comments)
    }
}

fn shown_lines(diff: &FileDiff, is_old: bool) -> Vec<Range<usize>> {
    diff.blocks(CONTEXT)
        .into_iter()
        .map(|block| if is_old { block.old } else { block.new })
        .collect()
}

fn is_wholly_from_github(thread: &Thread) -> bool {
    let is_imported = |origin: &Option<String>| {
        origin.as_ref().is_some_and(|origin| origin.starts_with("github:"))
    };
    thread.events().iter().all(|event| is_imported(&event.origin))
}

fn line_comment(thread: &Thread, path: &RepoPath, lines: Range<usize>) -> LineComment {
    let (opening, remarks) = (thread.opening(), remarks(thread));
    let prefix = match opening.intent {
        Intent::Change => "",
        Intent::Question => "**Question**\n\n",
        Intent::Note => "**Note**\n\n",
    };
    let mut parts = vec![format!("{prefix}{}", contained(remarks[0].body))];
    parts.extend(opening.suggestion.as_deref().map(|text| fenced("suggestion", text)));
    parts.extend(remarks[1..].iter().map(Remark::to_markdown));
    parts.push(format!("{}{}{}", MARK.0, thread.id(), MARK.1));
    let side = if opening.side == Side::Old { "LEFT" } else { "RIGHT" };
    let is_range = lines.len() > 1;
    LineComment {
        path: path.to_text().into_owned(),
        body: parts.join("\n\n"),
        line: lines.end,
        side,
        start_line: is_range.then_some(lines.start + 1),
        start_side: is_range.then_some(side),
    }
}
