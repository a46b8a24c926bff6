//! Marking and unmarking files, and moving the review point.

use std::collections::BTreeMap;

use crate::analysis::{self, ChangedFile};
use crate::error::Result;
use crate::model::{
    Capture, Entry, LeftOut, Mark, RebasedMark, RepoPath, ReviewPoint, ReviewPointCause,
    ReviewProgress, Thread, Version,
};
use crate::workspace::{BaseSource, Transaction, Workspace, transact};

/// What `mark` or `unmark` did.
#[derive(Debug, Default)]
pub struct Marked {
    pub files: Vec<RepoPath>,
    /// Named paths under which there was nothing to do.
    pub untouched: Vec<RepoPath>,
    pub left_out: Vec<LeftOut>,
}

/// Records the content of the changed files at or below these paths.
pub fn mark(workspace: &mut Workspace, paths: &[RepoPath]) -> Result<Marked> {
    mark_files(workspace, paths, Marking::Some, |_| true)
}

/// Marks every file, and moves the review point.
pub fn mark_all(workspace: &mut Workspace) -> Result<Marked> {
    mark_files(workspace, &[], Marking::All, |_| true)
}

/// Marks files exactly as they were shown. One that has changed again since is left as it is,
/// so that nothing unread passes for read.
pub fn mark_as_shown(workspace: &mut Workspace, shown: &[ChangedFile]) -> Result<Marked> {
    mark_files(workspace, &[], Marking::Some, is_as_in(shown))
}

/// The same for what git crit wrote itself. That starts no review, so the base still follows HEAD.
pub fn mark_own_writes(workspace: &mut Workspace, written: &[ChangedFile]) -> Result<Marked> {
    mark_files(workspace, &[], Marking::OwnWrites, is_as_in(written))
}

fn is_as_in(files: &[ChangedFile]) -> impl Fn(&ChangedFile) -> bool {
    let seen: BTreeMap<_, _> = files.iter().flat_map(ChangedFile::entries_now).collect();
    move |file| seen.get(&file.path) == Some(&file.new)
}

#[derive(PartialEq)]
enum Marking {
    Some,
    All,
    OwnWrites,
}

fn mark_files(
    workspace: &mut Workspace,
    paths: &[RepoPath],
    marking: Marking,
    wanted: impl Fn(&ChangedFile) -> bool,
) -> Result<Marked> {
    workspace.require_person("change marks")?;
    let is_all = marking == Marking::All;
    let state = workspace.current()?;
    let base = state.base()?.clone();
    let (capture, scan) = state.capture(&[])?;
    let earlier = analysis::rebased_marks(&state)?;
    let mut files = analysis::files_to_review(&state)?.files;
    if !is_all {
        // A file that is back as the base has it may still differ from the review point.
        let listed: foldhash::HashSet<RepoPath> =
            files.iter().flat_map(ChangedFile::paths).cloned().collect();
        let unread = analysis::unread_change(&state)?.comparison.files;
        for (path, entry) in unread.iter().flat_map(ChangedFile::entries_now) {
            if !listed.contains(path) {
                files.push(ChangedFile::unchanged(path.clone(), entry));
            }
        }
    }
    let untouched = analysis::check_paths(workspace, paths, &files)?;
    files.retain(|file| file.is_selected_by(paths) && wanted(file));
    let mut marks = BTreeMap::new();
    for (path, entry) in files.iter().flat_map(ChangedFile::entries_now) {
        let left_out = analysis::is_left_out(&scan.left_out, path)
            && state.repo.file_at(scan.snapshot, path)? != entry;
        let (content, at) =
            (entry.map(|entry| Version { left_out, ..entry.into() }), workspace.context().now());
        marks.insert(
            path,
            Mark { path: path.clone(), content, at, head: state.head, base: base.point },
        );
    }
    transact(workspace, "mark", |transaction| {
        if !marks.is_empty() {
            transaction.changes.keep(Entry::tree(base.point.tree));
        }
        for content in marks.values().filter_map(|mark| mark.content) {
            transaction.changes.keep_version(content);
        }
        // A mark that is no older than its branch's record is that branch's own.
        let (cause, at) = (ReviewPointCause::MarkAll, transaction.now);
        let point =
            if is_all { Some(new_review_point(transaction, cause, capture)?) } else { None };
        transaction.update_progress(|progress| {
            let mut by_path: BTreeMap<RepoPath, Mark> =
                progress.marks.drain(..).map(|mark| (mark.path.clone(), mark)).collect();
            for (path, mark) in earlier.iter() {
                if (mark.is_retired && is_all) || marks.contains_key(path) {
                    by_path.remove(&mark.stored_at);
                }
            }
            by_path.extend(
                marks.values().map(|mark| (mark.path.clone(), Mark { at, ..mark.clone() })),
            );
            progress.marks = by_path.into_values().collect();
            if base.source == BaseSource::Head && !marks.is_empty() && marking != Marking::OwnWrites
            {
                progress.review_start = Some(base.point);
            }
            if let Some(point) = point {
                point.apply(progress);
            }
        })
    })?;
    let left_out =
        scan.left_out.iter().filter(|item| item.path.is_selected_by(paths)).cloned().collect();
    Ok(Marked { files: files.into_iter().map(|file| file.path).collect(), untouched, left_out })
}

/// Forgets the marks at or below these paths. With none, all of them.
pub fn unmark(workspace: &mut Workspace, paths: &[RepoPath]) -> Result<Marked> {
    workspace.require_person("change marks")?;
    let state = workspace.current()?;
    let marks = analysis::rebased_marks(&state)?;
    let mut wanted = paths.to_vec();
    if !paths.is_empty() && !marks.is_empty() {
        // A renamed file has a mark under each of its names.
        let files = analysis::whole_change(workspace)?.narrowed(paths).files;
        wanted.extend(files.into_iter().filter_map(|file| file.renamed_from));
    }
    let marked = marks.keys().map(|path| ChangedFile::unchanged(path.clone(), None));
    let untouched = analysis::check_paths(workspace, paths, &Vec::from_iter(marked))?;
    let dropped: BTreeMap<&RepoPath, (&RepoPath, &RebasedMark)> = marks
        .iter()
        .filter(|(path, _)| path.is_selected_by(&wanted))
        .map(|(path, mark)| (&mark.stored_at, (path, mark)))
        .collect();
    transact(workspace, "unmark", |transaction| {
        transaction.update_progress(|progress| {
            progress.marks.retain(|mark| !dropped.contains_key(&mark.path));
        })
    })?;
    let files =
        dropped.into_values().filter(|(path, mark)| !mark.is_retired && path.is_selected_by(paths));
    let files = files.map(|(path, _)| path.clone()).collect();
    Ok(Marked { files, untouched, left_out: Vec::new() })
}

/// A review point on its way into a branch's progress.
pub struct NewReviewPoint {
    point: ReviewPoint,
    /// Nothing is blocking, so the review is over and need not keep the base it started from.
    pub is_approval: bool,
}

impl NewReviewPoint {
    pub fn apply(&self, progress: &mut ReviewProgress) {
        progress.review_point = Some(self.point);
        if self.is_approval {
            progress.review_start = None;
        }
    }
}

/// Keeps the snapshot that `submit` or `mark --all` makes the review point.
pub fn new_review_point(
    transaction: &mut Transaction,
    cause: ReviewPointCause,
    capture: Capture,
) -> Result<NewReviewPoint> {
    let workspace = transaction.workspace;
    transaction.changes.keep_capture(&capture);
    let point =
        ReviewPoint { cause, at: transaction.now, head: workspace.current()?.head, capture };
    Ok(NewReviewPoint { point, is_approval: workspace.threads(Thread::is_blocking)?.is_empty() })
}
