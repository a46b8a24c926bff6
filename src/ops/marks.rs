//! Marking and unmarking files, and moving the review point.

use std::collections::BTreeMap;

use crate::analysis::{self, ChangedFile};
use crate::error::Result;
use crate::model::{
    Capture, Entry, LeftOut, Mark, RebasedMark, RepoPath, ReviewPoint, ReviewPointCause,
    ReviewProgress, Version,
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
    mark_files(workspace, paths, false, |_| true)
}

/// Marks every file, and moves the review point.
pub fn mark_all(workspace: &mut Workspace) -> Result<Marked> {
    mark_files(workspace, &[], true, |_| true)
}

/// Marks files exactly as they were shown. One that has changed again since is left as it is,
/// so that nothing unread passes for read.
pub fn mark_as_shown(workspace: &mut Workspace, located: &[ChangedFile]) -> Result<Marked> {
    let seen: BTreeMap<&RepoPath, Option<Entry>> =
        located.iter().map(|file| (&file.path, file.new)).collect();
    let gone: Vec<&RepoPath> =
        located.iter().filter_map(|file| file.renamed_from.as_ref()).collect();
    mark_files(workspace, &[], false, |file| {
        seen.get(&file.path) == Some(&file.new)
            || (file.new.is_none() && gone.contains(&&file.path))
    })
}

fn mark_files(
    workspace: &mut Workspace,
    paths: &[RepoPath],
    is_all: bool,
    wanted: impl Fn(&ChangedFile) -> bool,
) -> Result<Marked> {
    workspace.require_person("change marks")?;
    let state = workspace.current()?;
    let base = state.base()?.clone();
    let (capture, scan) = state.capture(&[])?;
    let earlier = analysis::rebased_marks(&state)?;
    let mut files = analysis::files_to_review(&state, &earlier)?.files;
    if !is_all {
        // A file that is back as the base has it may still differ from the review point.
        let listed: foldhash::HashSet<RepoPath> =
            files.iter().flat_map(ChangedFile::paths).cloned().collect();
        for file in analysis::unread_change(&state, &earlier)?.comparison.files {
            let unlisted =
                file.paths().zip([file.new, None]).filter(|(path, _)| !listed.contains(*path));
            files.extend(unlisted.map(|(path, entry)| ChangedFile::unchanged(path.clone(), entry)));
        }
    }
    let untouched = analysis::paths_without(workspace, paths, |path| {
        files.iter().any(|file| file.paths().any(|file| file.is_under(path)))
    })?;
    files.retain(|file| file.is_selected_by(paths) && wanted(file));

    let marks =
        files.iter().flat_map(|file| file.paths().zip([file.new, None])).map(|(path, entry)| {
            let left_out = scan.left_out.iter().any(|item| item.covers(path))
                && entry.is_some_and(|entry| {
                    workspace.repo.file_at(scan.snapshot, path).ok().flatten() != Some(entry)
                });
            let content = entry.map(|entry| Version { left_out, ..entry.into() });
            Mark {
                path: path.clone(),
                content,
                at: workspace.context().now(),
                head: state.head,
                base: base.point,
            }
        });
    let marks: Vec<Mark> = marks.collect();
    transact(workspace, "mark", |transaction| {
        if !marks.is_empty() {
            transaction.changes.keep(Entry::tree(base.point.tree));
        }
        marks
            .iter()
            .filter_map(|mark| mark.content)
            .for_each(|content| transaction.changes.keep_version(content));
        let point = is_all
            .then(|| transaction.new_review_point(ReviewPointCause::MarkAll, capture))
            .transpose()?;
        transaction.update_progress(|progress| {
            let mut by_path: BTreeMap<RepoPath, Mark> =
                progress.marks.drain(..).map(|mark| (mark.path.clone(), mark)).collect();
            let is_spent = |path: &RepoPath, mark: &RebasedMark| {
                (mark.is_retired && is_all)
                    || (mark.stored_at != *path && marks.iter().any(|mark| mark.path == *path))
            };
            for (_, spent) in earlier.iter().filter(|(path, mark)| is_spent(path, mark)) {
                by_path.remove(&spent.stored_at);
            }
            by_path.extend(marks.iter().map(|mark| (mark.path.clone(), mark.clone())));
            progress.marks = by_path.into_values().collect();
            if base.source == BaseSource::Head && !marks.is_empty() {
                progress.review_start = Some(base.point);
            }
            point.into_iter().for_each(|point| point.apply(progress));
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
        wanted.extend(
            analysis::whole_change(workspace)?
                .narrowed(paths)
                .files
                .into_iter()
                .filter_map(|file| file.renamed_from),
        );
    }
    let untouched = analysis::paths_without(workspace, paths, |path| {
        marks.keys().any(|marked| marked.is_under(path))
    })?;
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
    Ok(Marked {
        files: files.map(|(path, _)| path.clone()).collect(),
        untouched,
        left_out: Vec::new(),
    })
}

/// A review point on its way into a branch's reading.
pub struct NewReviewPoint {
    point: ReviewPoint,
    /// Nothing is blocking, so the review is over and a held base can go.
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

impl Transaction<'_> {
    /// Keeps the snapshot that `submit` or `mark --all` makes the review point.
    pub fn new_review_point(
        &mut self,
        cause: ReviewPointCause,
        capture: Capture,
    ) -> Result<NewReviewPoint> {
        let workspace = self.workspace;
        let blocking = workspace.store().threads(&workspace.repo, |thread| {
            thread.is_blocking() && !thread.is_deleted() && workspace.branch().has(thread)
        })?;
        self.changes.keep_capture(&capture);
        Ok(NewReviewPoint {
            point: ReviewPoint { cause, at: self.now, head: workspace.current()?.head, capture },
            is_approval: blocking.threads.is_empty(),
        })
    }
}
