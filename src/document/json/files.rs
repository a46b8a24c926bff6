//! Files and their diffs as JSON.

use std::ops::Range;

use serde::Serialize;

use crate::analysis::{ChangeKind, ChangedFile, Claim, ReviewState};
use crate::document::place::path_text;
use crate::model::{FileWork, Label, LeftOut, LeftOutReason, Oid, Reason, Replaced, Side};
use crate::ops::{FileStatus, StatusReport, ThreadSummary};
use crate::text::diff::Hunk;
use crate::text::moves::MovedLines;
use crate::text::patch::{self, FileDiff};
use crate::workspace::BaseSource;

#[derive(Debug, Clone, Serialize)]
pub struct LeftOutView {
    pub path: String,
    pub reason: LeftOutReason,
}

pub fn left_out_views(left_out: &[LeftOut]) -> Vec<LeftOutView> {
    let view = |item: &LeftOut| LeftOutView { path: path_text(&item.path), reason: item.reason };
    left_out.iter().map(view).collect()
}

#[derive(Debug, Serialize)]
pub struct ChangedFileView {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_path: Option<String>,
    change: ChangeKind,
}

impl ChangedFileView {
    pub fn of(file: &ChangedFile) -> Self {
        let old_path = file.renamed_from.as_ref().map(path_text);
        Self { path: path_text(&file.path), old_path, change: file.kind() }
    }
}

#[derive(Debug, Serialize)]
pub struct StatusView {
    base: Option<Oid>,
    base_name: String,
    base_source: BaseSource,
    files: Vec<FileStatusView>,
    left_out: Vec<LeftOutView>,
    summary: ThreadSummary,
    overtaken: Option<Vec<String>>,
    passes_over_team_file: bool,
}

#[derive(Debug, Serialize)]
struct FileStatusView {
    #[serde(flatten)]
    file: ChangedFileView,
    review: ReviewState,
    threads: usize,
}

pub fn status_view(status: &StatusReport, summary: ThreadSummary) -> StatusView {
    let file_view = |FileStatus { file, review, threads }: &FileStatus| FileStatusView {
        file: ChangedFileView::of(file),
        review: *review,
        threads: *threads,
    };
    StatusView {
        base: status.base.point.commit,
        base_name: status.base.name.clone(),
        base_source: status.base.source,
        files: status.files.iter().map(file_view).collect(),
        left_out: left_out_views(&status.left_out),
        summary,
        overtaken: status.overtaken.as_ref().map(|files| files.iter().map(path_text).collect()),
        passes_over_team_file: status.passes_over_team_file,
    }
}

/// One file's diff.
#[derive(Debug, Serialize)]
pub struct DiffView {
    #[serde(flatten)]
    file: ChangedFileView,
    binary: bool,
    hunks: Vec<HunkView>,
    patch: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    moved: Vec<MovedView>,
    /// Of the change that has no lines.
    #[serde(flatten)]
    claim: Option<ClaimView>,
}

#[derive(Debug, Serialize)]
struct MovedView {
    side: Side,
    start: usize,
    lines: usize,
    other_path: String,
    other_start: usize,
}

impl DiffView {
    pub fn with_moves(self, moves: &[MovedLines]) -> Self {
        let view = |moved: &MovedLines| MovedView {
            side: moved.side,
            start: moved.lines.start + 1,
            lines: moved.lines.len(),
            other_path: path_text(&moved.other_path),
            other_start: moved.other_start + 1,
        };
        Self { moved: moves.iter().map(view).collect(), ..self }
    }
}

#[derive(Debug, Serialize)]
struct HunkView {
    #[serde(flatten)]
    lines: HunkLines,
    #[serde(flatten)]
    claim: Option<ClaimView>,
}

#[derive(Debug, Serialize)]
struct ClaimView {
    threads: Vec<Label>,
    /// One for each of those.
    reasons: Vec<Reason>,
    whitespace_only: bool,
    made_with: Vec<Label>,
}

impl ClaimView {
    fn of(claim: &Claim) -> Self {
        let (threads, reasons) = claim.owners.iter().map(|it| (it.label, it.reason)).unzip();
        Self {
            threads,
            reasons,
            whitespace_only: claim.is_whitespace,
            made_with: claim.made_with.clone(),
        }
    }
}

/// One hunk of a thread's work, or with no lines a change that has none.
#[derive(Debug, Clone, Serialize)]
pub struct WorkView {
    path: String,
    reason: Reason,
    #[serde(flatten)]
    lines: Option<HunkLines>,
}

#[derive(Debug, Clone, Serialize)]
struct HunkLines {
    old_start: usize,
    old_lines: usize,
    new_start: usize,
    new_lines: usize,
}

impl HunkLines {
    fn of(old: &Range<usize>, new: &Range<usize>) -> Self {
        Self {
            old_start: old.start + 1,
            old_lines: old.len(),
            new_start: new.start + 1,
            new_lines: new.len(),
        }
    }
}

pub fn work_views(files: &[FileWork]) -> Vec<WorkView> {
    let mut views = Vec::new();
    for file in files {
        let view = |reason, lines| WorkView { path: path_text(&file.path), reason, lines };
        views.extend(file.whole.map(|reason| view(reason, None)));
        views.extend(
            file.hunks.iter().map(|it| view(it.reason, Some(HunkLines::of(&it.old, &it.new)))),
        );
    }
    views
}

/// `claims` has one for each hunk and then one for a change without lines, or is empty.
pub fn claimed_view(diff: &FileDiff, claims: &[Claim]) -> DiffView {
    let mut view = diff_view(diff);
    for (hunk, claim) in view.hunks.iter_mut().zip(claims) {
        hunk.claim = Some(ClaimView::of(claim));
    }
    DiffView { claim: claims.get(diff.hunks.len()).map(ClaimView::of), ..view }
}

pub fn diff_view(file: &FileDiff) -> DiffView {
    let hunk_view =
        |hunk: &Hunk| HunkView { lines: HunkLines::of(&hunk.old, &hunk.new), claim: None };
    let old_path =
        if file.old_path() == file.path() { None } else { Some(path_text(file.old_path())) };
    let change = match (&file.old, &file.new) {
        (None, _) => ChangeKind::Added,
        (_, None) => ChangeKind::Deleted,
        _ if old_path.is_some() => ChangeKind::Renamed,
        _ => ChangeKind::Modified,
    };
    DiffView {
        file: ChangedFileView { path: path_text(file.path()), old_path, change },
        binary: file.is_binary(),
        hunks: file.hunks.iter().map(hunk_view).collect(),
        patch: patch::patch_text([file]),
        moved: Vec::new(),
        claim: None,
    }
}

/// A file as it was before `apply` or `revert`.
#[derive(Debug, Serialize)]
pub struct ReplacedView {
    path: String,
    blob: Option<Oid>,
}

pub fn replaced_views(replaced: &[Replaced]) -> Vec<ReplacedView> {
    let view = |file: &Replaced| ReplacedView { path: path_text(&file.path), blob: file.blob };
    replaced.iter().map(view).collect()
}
