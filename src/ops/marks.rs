//! Marking and unmarking files, and moving the review point.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::{self, ChangedFile};
use crate::error::Result;
use crate::model::{
    Capture, Entry, LeftOut, Mark, RebasedMark, RebasedMarks, RepoPath, ReviewPoint,
    ReviewPointCause, ReviewProgress, Thread, Time, Version, WholeFile,
};
use crate::workspace::{Base, BaseSource, BranchState, Transaction, Workspace, transact};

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
    let (is_all, is_installed) = (marking == Marking::All, marking == Marking::OwnWrites);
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
    let read = files.iter().flat_map(ChangedFile::entries_now);
    let marks = read
        .map(|(path, entry)| Ok(Mark { is_installed, ..new_mark(&state, path, entry, entry)? }));
    let marks: Vec<Mark> = marks.collect::<Result<_>>()?;
    transact(workspace, "mark", |transaction| {
        // A mark that is no older than its branch's record is that branch's own.
        let cause = ReviewPointCause::MarkAll;
        let point =
            if is_all { Some(new_review_point(transaction, cause, capture)?) } else { None };
        let retired = earlier.values().filter(|mark| mark.is_retired && is_all);
        let update = MarkUpdate::new(&marks, &earlier, retired);
        update.keep_contents(transaction);
        let at = transaction.now;
        transaction.update_progress(|progress| {
            update.apply(progress, at);
            if !is_installed {
                update.hold_base(progress, &base);
            }
            if let Some(point) = point {
                point.apply(progress);
            }
        })
    })?;
    let left_out =
        scan.left_out.iter().filter(|item| item.path.is_selected_by(paths)).cloned().collect();
    let files = files.into_iter().map(|file| file.path).collect();
    Ok(Marked { files, untouched, left_out })
}

/// A mark of what was `read`, in a file that has `whole`. The working tree must have been captured.
pub fn new_mark(
    state: &BranchState,
    path: &RepoPath,
    read: Option<Entry>,
    whole: Option<Entry>,
) -> Result<Mark> {
    let scan = state.scan()?;
    let is_left_out = analysis::is_left_out(&scan.left_out, path)
        && state.repo.file_at(scan.snapshot, path)? != whole;
    let version = |entry| Version { left_out: is_left_out && Some(entry) == whole, ..entry.into() };
    Ok(Mark {
        path: path.clone(),
        content: read.map(version),
        at: state.workspace.context().now(),
        head: state.head,
        base: state.base()?.point,
        is_installed: false,
        part_of: (read != whole).then(|| WholeFile { content: whole.map(version) }),
    })
}

/// New marks, and the stored ones that give way to them.
pub struct MarkUpdate<'m> {
    marks: &'m [Mark],
    dropped: BTreeSet<&'m RepoPath>,
}

impl<'m> MarkUpdate<'m> {
    pub fn new(
        marks: &'m [Mark],
        earlier: &'m RebasedMarks,
        also_dropped: impl Iterator<Item = &'m RebasedMark>,
    ) -> Self {
        let replaced = marks.iter().filter_map(|mark| earlier.get(&mark.path));
        Self { marks, dropped: replaced.chain(also_dropped).map(|it| &it.stored_at).collect() }
    }

    pub fn keep_contents(&self, transaction: &mut Transaction) {
        if let Some(mark) = self.marks.first() {
            transaction.changes.keep(Entry::tree(mark.base.tree));
        }
        for version in self.marks.iter().flat_map(Mark::versions) {
            transaction.changes.keep_version(version);
        }
    }

    pub fn apply(&self, progress: &mut ReviewProgress, at: Time) {
        let kept = progress.marks.drain(..).filter(|mark| !self.dropped.contains(&mark.path));
        let all = kept.chain(self.marks.iter().map(|mark| Mark { at, ..mark.clone() }));
        let by_path: BTreeMap<_, _> = all.map(|mark| (mark.path.clone(), mark)).collect();
        progress.marks = by_path.into_values().collect();
    }

    /// A review that starts at HEAD stays there when more is committed.
    pub fn hold_base(&self, progress: &mut ReviewProgress, base: &Base) {
        if base.source == BaseSource::Head && !self.marks.is_empty() {
            progress.review_start = Some(base.point);
        }
    }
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
    Ok(Marked { files, untouched, ..Marked::default() })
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
    let blocks = |thread: &Thread| thread.is_blocking() && !thread.is_on_document();
    Ok(NewReviewPoint { point, is_approval: workspace.threads(blocks)?.is_empty() })
}
