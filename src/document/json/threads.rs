//! Threads as JSON. `docs/json.md` explains each field.

use serde::Serialize;

use super::files::{
    LeftOutView, ReplacedView, WorkView, left_out_views, replaced_views, work_views,
};
use crate::analysis::{LocatedThread, Upstream};
use crate::document::place::path_text;
use crate::model::{
    Author, AuthorKind, Comment, Id, Intent, Label, Oid, Outcome, Side, Status, subject_of,
};
use crate::ops::{LogLine, ThreadReport};
use crate::text::lines::lossy;
use crate::text::patch;
use crate::workspace::Workspace;

#[derive(Debug, Clone, Serialize)]
pub struct ThreadView {
    pub id: Id,
    pub label: Label,
    pub status: Status,
    pub intent: Intent,
    pub turn: Option<AuthorKind>,
    pub path: Option<String>,
    pub side: Side,
    pub start_line: Option<usize>,
    pub end_line: Option<usize>,
    pub outdated: bool,
    pub commit: Option<CommitView>,
    pub original: OriginalPlace,
    pub anchor_text: Option<String>,
    pub suggestion: Option<String>,
    pub summary: Option<String>,
    pub declined: bool,
    pub outcome: Option<Outcome>,
    pub regressed: bool,
    pub pinned: bool,
    pub deleted: bool,
    pub branch: Option<String>,
    pub comments: Vec<CommentView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Box<ChangeView>>,
}

#[derive(Debug, Clone, Serialize)]
pub struct CommitView {
    /// None if it is gone.
    pub id: Option<Oid>,
    pub original_id: Oid,
    pub subject: String,
    pub message: String,
}

impl CommitView {
    /// The commit as it is now, or else as it was. None for a thread on no commit.
    pub fn of(LocatedThread { thread, location, .. }: &LocatedThread) -> Option<Self> {
        let (then, now) = (thread.opening().commit.as_ref()?, location.commit.as_ref());
        let message = now.map_or(&then.message, |now| &now.message).clone();
        let subject = subject_of(&message);
        Some(Self { id: now.map(|now| now.id), original_id: then.id, subject, message })
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct OriginalPlace {
    pub path: Option<String>,
    pub start_line: Option<usize>,
    pub end_line: Option<usize>,
}

#[derive(Debug, Clone, Serialize)]
pub struct CommentView {
    pub id: Id,
    pub author: Author,
    pub body: String,
    pub created_at: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct ChangeView {
    pub changed: bool,
    pub outcome: Outcome,
    pub work: Vec<WorkView>,
    pub attempt: Option<Vec<WorkView>>,
    pub before: Option<String>,
    pub after: Option<String>,
    pub after_start_line: Option<usize>,
    pub patch: String,
    pub now: bool,
    pub changed_again: bool,
    pub changed_elsewhere: Vec<String>,
    pub upstream: Upstream,
    pub unknown: bool,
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
        commit: CommitView::of(located),
        original: OriginalPlace {
            path: opening.old_path.as_ref().or(opening.path.as_ref()).map(path_text),
            start_line: anchor.map(|anchor| anchor.start),
            end_line: anchor.map(|anchor| anchor.end),
        },
        anchor_text: anchor.map(|anchor| lossy(&anchor.text.0)),
        suggestion: opening.suggestion.clone(),
        summary: thread.summary().map(str::to_owned),
        declined: thread.is_declined(),
        outcome: thread.outcome(),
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
        outcome: report.work.outcome,
        work: work_views(&report.work.files),
        attempt: report.work.attempt.as_deref().map(work_views),
        before: change.before.as_ref().map(|excerpt| lossy(excerpt.text.bytes())),
        after: change.after.as_ref().map(|excerpt| lossy(excerpt.text.bytes())),
        after_start_line: change.after.as_ref().map(|excerpt| excerpt.start + 1),
        patch: patch::patch_text(change.patches()),
        now: change.is_live,
        changed_again: report.changed_again,
        changed_elsewhere: report.changed_elsewhere.iter().take(100).map(path_text).collect(),
        upstream: change.upstream,
        unknown: change.is_unknown,
        left_out: left_out_views(&report.left_out),
    };
    ThreadView { change: Some(Box::new(view)), ..thread_view(workspace, &report.located) }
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
