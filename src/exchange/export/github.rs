//! Threads as a pending review of a pull request.

use std::ops::Range;

use foldhash::HashMap;
use serde::Serialize;

use super::withhold::{OutgoingThread, Withheld, is_from_github, outgoing};
use crate::analysis::{self, LocatedThread};
use crate::document::{self, MessageKind, Place};
use crate::error::{Code, Result};
use crate::git;
use crate::model::{Id, Intent, Label, Oid, RepoPath, Side, Thread};
use crate::text::lines::lossy;
use crate::text::markdown::{code, contained, fenced};
use crate::workspace::Workspace;

/// An invisible mark, so that importing the pull request's comments does not double the thread.
const MARK: (&str, &str) = ("<!-- git-crit:", " -->");

/// In characters.
const LONGEST_BODY: usize = 65_536;

/// The body of `POST /repos/OWNER/REPO/pulls/NUMBER/reviews`.
#[derive(Serialize)]
pub struct GithubReview {
    commit_id: Oid,
    body: String,
    comments: Vec<LineComment>,
}

#[derive(Serialize)]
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
    pub withheld: Withheld,
}

/// The thread that a comment on GitHub was exported from.
pub fn exported_from(body: &str) -> Option<Id> {
    body.trim_end().strip_suffix(MARK.1)?.rsplit_once(MARK.0)?.1.parse().ok()
}

/// Lines are counted in HEAD and the base, which is all that a pull request has.
pub fn export_github(workspace: &Workspace, threads: Vec<LocatedThread>) -> Result<GithubExport> {
    let head = workspace.current()?.head.ok_or_else(|| {
        Code::BadRevision.error(
            "this branch has no commit for a review on GitHub to be about",
            "commit the work and push it, or use --format markdown",
        )
    })?;
    let (already_there, threads): (Vec<_>, Vec<_>) =
        threads.into_iter().partition(|located| located.thread.events().iter().all(is_from_github));
    let (threads, mut withheld) = outgoing(workspace, threads)?;
    let mut placed = line_comments(workspace, head, &threads)?;
    let (mut comments, mut sections, mut in_body) = (Vec::new(), Vec::new(), Vec::new());
    for OutgoingThread { located, may_quote_lines } in &threads {
        let thread = &located.thread;
        if let Some(comment) = placed.remove(&thread.label) {
            comments.push(comment);
            continue;
        }
        sections.push(format!("### {}: {}", thread.label, Place::of(located).markdown()));
        if let Some(anchor) = &thread.opening().anchor {
            in_body.push(thread.label);
            if *may_quote_lines {
                sections.push(fenced("", &lossy(&anchor.text.0)));
            } else {
                withheld.push(thread.label);
            }
        }
        sections.push(document::conversation_markdown(thread));
        sections.extend(document::outcome_text(thread, |path| code(&path.to_text())));
    }
    Ok(GithubExport {
        review: GithubReview { commit_id: head, body: sections.join("\n\n"), comments },
        in_body,
        already_there: already_there.iter().map(|located| located.thread.label).collect(),
        withheld,
    })
}

fn line_comments(
    workspace: &Workspace,
    head: Oid,
    threads: &[OutgoingThread],
) -> Result<HashMap<Label, LineComment>> {
    let (base, tip) = (workspace.base()?.point.tree, git::tree_of(&workspace.repo, Some(head))?);
    let change = analysis::compare_trees(&workspace.repo, base, tip, &[])?;
    let mut groups: HashMap<(&RepoPath, Side), Vec<&Thread>> = HashMap::default();
    for OutgoingThread { located, .. } in threads {
        if let Some(path) = &located.location.path {
            groups.entry((path, located.thread.opening().side)).or_default().push(&located.thread);
        }
    }
    let mut comments = HashMap::default();
    for ((path, side), threads) in groups {
        let Ok(position) = change.files.binary_search_by(|file| file.path.cmp(path)) else {
            continue;
        };
        let diff = analysis::stored_diff(&workspace.repo, &change.files[position])?;
        let Some(text) = diff.side(side).and_then(|file| file.text.clone()) else { continue };
        let hunks: Vec<_> = diff.blocks().iter().map(|block| block.on(side).clone()).collect();
        let locations = analysis::locate_in_text(workspace, path, text, &threads);
        for (thread, location) in threads.iter().zip(locations) {
            let Some(lines) = location.lines else { continue };
            // GitHub refuses the whole review if one comment is not within one hunk.
            let hunk = hunks.get(hunks.partition_point(|hunk| hunk.end <= lines.start));
            if hunk.is_some_and(|hunk| hunk.start <= lines.start && lines.end <= hunk.end) {
                comments.insert(thread.label, line_comment(thread, path, lines));
            }
        }
    }
    Ok(comments)
}

fn line_comment(thread: &Thread, path: &RepoPath, lines: Range<usize>) -> LineComment {
    let (opening, messages) = (thread.opening(), document::conversation(thread));
    let prefix = match opening.intent {
        Intent::Change => "",
        Intent::Question => "**Question**\n\n",
        Intent::Note => "**Note**\n\n",
    };
    let mut parts = vec![format!("{prefix}{}", contained(messages[0].body))];
    for message in &messages[1..] {
        parts.push(match message.kind {
            MessageKind::Suggestion => fenced("suggestion", message.body),
            _ => message.markdown(),
        });
    }
    parts.extend(document::outcome_text(thread, |path| code(&path.to_text())));
    parts.push(format!("{}{}{}", MARK.0, thread.id(), MARK.1));
    let side = if opening.side == Side::Old { "LEFT" } else { "RIGHT" };
    let is_range = lines.len() > 1;
    LineComment {
        path: document::path_text(path),
        body: parts.join("\n\n"),
        line: lines.end,
        side,
        start_line: is_range.then_some(lines.start + 1),
        start_side: is_range.then_some(side),
    }
}
