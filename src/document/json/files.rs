//! Files and their diffs as JSON.

use serde::Serialize;

use crate::analysis::{ChangeKind, ChangedFile, Claims, ReviewState};
use crate::document::place::path_text;
use crate::model::{Label, LeftOut, LeftOutReason, Oid, Replaced};
use crate::ops::{FileStatus, StatusReport, ThreadSummary};
use crate::text::diff::Hunk;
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
}

#[derive(Debug, Serialize)]
struct HunkView {
    old_start: usize,
    old_lines: usize,
    new_start: usize,
    new_lines: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    threads: Option<Vec<Label>>,
}

pub fn diff_view(file: &FileDiff, claims: Option<&Claims>) -> DiffView {
    let hunk_view = |hunk: &Hunk| HunkView {
        old_start: hunk.old.start + 1,
        old_lines: hunk.old.len(),
        new_start: hunk.new.start + 1,
        new_lines: hunk.new.len(),
        threads: claims.map(|claims| claims.answered_by(file, hunk)),
    };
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
