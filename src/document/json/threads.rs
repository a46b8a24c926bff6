//! Threads as JSON.

use schemars::JsonSchema;
use serde::Serialize;

use super::files::{LeftOutView, ReplacedView, left_out_views, replaced_views};
use crate::analysis::{LocatedThread, Upstream};
use crate::document::place::path_text;
use crate::model::{Author, AuthorKind, Comment, Id, Intent, Label, Side, Status};
use crate::ops::{Blocker, GateReason, LogLine, ThreadReport};
use crate::text::lines::lossy;
use crate::text::patch;
use crate::workspace::Workspace;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ThreadView {
    /// The thread's permanent id.
    pub id: Id,
    /// Its short name in this repository, such as R3.
    pub label: Label,
    /// Open waits for work, handled waits for the reviewer, and resolved is closed.
    pub status: Status,
    /// A change asks for an edit, a question for an answer only, and a note for nothing.
    pub intent: Intent,
    /// Who owes the next move. Null once resolved.
    pub turn: Option<AuthorKind>,
    /// The file now, from the repository's root. Null for a thread on the whole review.
    pub path: Option<String>,
    /// Old if the lines are counted in the base version.
    pub side: Side,
    /// The first line now, from 1. Null if the thread is outdated or not on lines.
    pub start_line: Option<usize>,
    /// The last line now.
    pub end_line: Option<usize>,
    /// The commented text is no longer there, as is usual after a fix.
    pub outdated: bool,
    /// Where the thread was written.
    pub original: OriginalPlace,
    /// The commented lines.
    pub anchor_text: Option<String>,
    /// The text proposed in place of those lines.
    pub suggestion: Option<String>,
    /// What was reported on handling it.
    pub summary: Option<String>,
    /// It was handled with no change meant.
    pub declined: bool,
    /// It is resolved, but its fix has been undone.
    pub regressed: bool,
    /// Its lines are counted in a round's or a range's version, not in the file on disk.
    pub pinned: bool,
    /// It was deleted, and can be restored.
    pub deleted: bool,
    /// The branch that it was written on. Null for a detached HEAD.
    pub branch: Option<String>,
    /// The conversation, oldest first.
    pub comments: Vec<CommentView>,
    /// What really changed in its region.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Box<ChangeView>>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct OriginalPlace {
    /// The file, from the repository's root.
    pub path: Option<String>,
    /// The first line, from 1.
    pub start_line: Option<usize>,
    /// The last line.
    pub end_line: Option<usize>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CommentView {
    /// The comment's permanent id.
    pub id: Id,
    /// Who wrote it.
    pub author: Author,
    /// Its text.
    pub body: String,
    /// When it was written, in RFC 3339.
    pub created_at: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ChangeView {
    /// Whether the region differs from the before snapshot.
    pub changed: bool,
    /// The region's lines before. Null unless the thread is on lines.
    pub before: Option<String>,
    /// The region's lines afterwards.
    pub after: Option<String>,
    /// Where those start, from 1.
    pub after_start_line: Option<usize>,
    /// The change as a patch on the before version.
    pub patch: String,
    /// It ends at the files as they are now, because there is no after snapshot.
    pub now: bool,
    /// The region has changed since the after snapshot.
    pub changed_again: bool,
    /// If it was handled with no change in its region, the first 100 files that did change.
    pub changed_elsewhere: Vec<String>,
    /// After a rebase, whether upstream's edits are left out or conflict.
    pub upstream: Upstream,
    /// The snapshots that would tell have been dropped.
    pub unknown: bool,
    /// What the snapshots leave out.
    pub left_out: Vec<LeftOutView>,
}

pub fn thread_view(workspace: &Workspace, located: &LocatedThread) -> ThreadView {
    let LocatedThread { thread, location, regressed } = located;
    let opening = thread.opening();
    let anchor = opening.anchor.as_ref();
    let comment_view = |comment: Comment<'_>| CommentView {
        id: comment.id,
        author: comment.author.clone(),
        body: comment.body.to_owned(),
        created_at: comment.at.to_string(),
    };
    ThreadView {
        id: thread.id(),
        label: thread.label,
        status: thread.status(),
        intent: opening.intent,
        turn: thread.turn(),
        path: location.path.as_ref().map(path_text),
        side: opening.side,
        start_line: location.lines.as_ref().map(|lines| lines.start + 1),
        end_line: location.lines.as_ref().map(|lines| lines.end),
        outdated: location.outdated,
        original: OriginalPlace {
            path: opening.old_path.as_ref().or(opening.path.as_ref()).map(path_text),
            start_line: anchor.map(|anchor| anchor.start),
            end_line: anchor.map(|anchor| anchor.end),
        },
        anchor_text: anchor.map(|anchor| lossy(&anchor.text.0)),
        suggestion: opening.suggestion.clone(),
        summary: thread.summary().map(str::to_owned),
        declined: thread.is_declined(),
        regressed: *regressed,
        pinned: opening.pinned.is_some(),
        deleted: thread.is_deleted(),
        branch: workspace.branch_by_id(opening.branch).and_then(|branch| branch.name.clone()),
        comments: thread.comments().map(comment_view).collect(),
        change: None,
    }
}

/// The thread with its `change`.
pub fn report_view(workspace: &Workspace, report: &ThreadReport) -> ThreadView {
    let change = &report.change;
    let view = ChangeView {
        changed: change.is_changed(),
        before: change.before.as_ref().map(|excerpt| lossy(excerpt.text.bytes())),
        after: change.after.as_ref().map(|excerpt| lossy(excerpt.text.bytes())),
        after_start_line: change.after.as_ref().map(|excerpt| excerpt.start + 1),
        patch: patch::patch_text(&change.files),
        now: change.is_live,
        changed_again: report.changed_again,
        changed_elsewhere: report.changed_elsewhere.iter().take(100).map(path_text).collect(),
        upstream: change.upstream,
        unknown: change.is_unknown,
        left_out: left_out_views(&report.left_out),
    };
    ThreadView { change: Some(Box::new(view)), ..thread_view(workspace, &report.located) }
}

/// One reason why a push is held.
#[derive(Debug, Serialize)]
pub struct BlockerView {
    label: Label,
    reason: GateReason,
    files: Vec<String>,
}

pub fn blocker_view(Blocker { located, reason, files }: &Blocker) -> BlockerView {
    BlockerView {
        label: located.thread.label,
        reason: *reason,
        files: files.iter().map(path_text).collect(),
    }
}

#[derive(Debug, Serialize)]
pub struct LogView<'l> {
    at: String,
    #[serde(flatten)]
    line: &'l LogLine,
    replaced: Vec<ReplacedView>,
}

pub fn log_view(line: &LogLine) -> LogView<'_> {
    LogView { at: line.at.to_string(), line, replaced: replaced_views(&line.replaced) }
}
