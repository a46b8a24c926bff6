//! The JSON that programs rely on: fields may be added, and none is renamed or removed.
//! See docs/json.md.

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    BaseSource, ChangeKind, Report, Review, ReviewState, Shown, StatusReport, ThreadSummary,
    Upstream,
};
use crate::model::{
    Author, AuthorKind, Id, Intent, Label, LeftOut, LeftOutReason, Oid, RepoPath, Side, Status,
};
use crate::text::lossy;
use crate::text::patch::{self, Binary};

/// The `version` of every JSON answer.
pub const VERSION: u32 = 1;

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
    pub original: Place,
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
pub struct Place {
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

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct LeftOutView {
    /// The file or folder, from the repository's root.
    pub path: String,
    /// Why snapshots do not hold it.
    pub reason: LeftOutReason,
}

#[derive(Debug, Serialize)]
pub struct StatusView {
    pub version: u32,
    pub branch: Option<String>,
    pub base: Option<Oid>,
    pub base_name: String,
    pub base_source: BaseSource,
    pub files: Vec<FileView>,
    pub left_out: Vec<LeftOutView>,
    pub summary: ThreadSummary,
}

#[derive(Debug, Serialize)]
pub struct FileView {
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_path: Option<String>,
    pub change: ChangeKind,
    pub review: ReviewState,
    pub threads: usize,
}

pub fn path_text(path: &RepoPath) -> String {
    path.to_text().into_owned()
}

pub fn left_out_views(left_out: &[LeftOut]) -> Vec<LeftOutView> {
    left_out
        .iter()
        .map(|item| LeftOutView { path: path_text(&item.path), reason: item.reason })
        .collect()
}

impl Review {
    pub fn thread_view(&self, shown: &Shown) -> ThreadView {
        let Shown { thread, location, regressed } = shown;
        let opening = thread.opening();
        let anchor = opening.anchor.as_ref();
        let comment_view = |comment: crate::model::Comment<'_>| CommentView {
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
            original: Place {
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
            branch: self.branch_by_id(opening.branch).and_then(|branch| branch.name.clone()),
            comments: thread.comments().map(comment_view).collect(),
            change: None,
        }
    }

    /// The thread with its `change`.
    pub fn report_view(&self, report: &Report) -> ThreadView {
        let change = &report.change;
        let view = ChangeView {
            changed: change.is_changed(),
            before: change.before.as_ref().map(|excerpt| lossy(excerpt.text.bytes())),
            after: change.after.as_ref().map(|excerpt| lossy(excerpt.text.bytes())),
            after_start_line: change.after.as_ref().map(|excerpt| excerpt.start + 1),
            patch: lossy(&patch::patch(&change.files, Binary::Named)),
            now: change.is_live,
            changed_again: report.changed_again,
            changed_elsewhere: report.changed_elsewhere.iter().take(100).map(path_text).collect(),
            upstream: change.upstream,
            unknown: change.is_unknown,
            left_out: left_out_views(&report.left_out),
        };
        ThreadView { change: Some(Box::new(view)), ..self.thread_view(&report.shown) }
    }

    pub fn status_view(&self, status: &StatusReport, summary: ThreadSummary) -> StatusView {
        let file_view = |status: &super::FileStatus| FileView {
            path: path_text(&status.file.path),
            old_path: status.file.renamed_from.as_ref().map(path_text),
            change: status.file.kind(),
            review: status.review,
            threads: status.threads,
        };
        StatusView {
            version: VERSION,
            branch: self.branch().name.clone(),
            base: status.base.point.commit,
            base_name: status.base.name.clone(),
            base_source: status.base.source,
            files: status.files.iter().map(file_view).collect(),
            left_out: left_out_views(&status.left_out),
            summary,
        }
    }
}
