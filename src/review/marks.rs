//! Marks: the content of each file as the person read it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::carry::BaseMove;
use super::site::Site;
use super::write::Draft;
use super::{BaseSource, ChangedFile, Review};
use crate::error::{Code, Error, Result};
use crate::git::TreeEdit;
use crate::model::{
    Capture, Entry, LeftOut, Mark, Reading, RepoPath, ReviewPoint, ReviewPointCause, Time, Version,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReviewState {
    Unreviewed,
    Reviewed,
    /// Marked, and changed since.
    Stale,
}

/// What `mark` or `unmark` did.
#[derive(Debug, Default)]
pub struct Marked {
    pub files: Vec<RepoPath>,
    /// Named paths under which there was nothing to do.
    pub untouched: Vec<RepoPath>,
    pub left_out: Vec<LeftOut>,
}

/// A mark as it stands on today's base.
#[derive(Debug, Clone)]
pub(super) struct Standing {
    /// Where it is stored, which differs if upstream has renamed the file.
    pub stored_at: RepoPath,
    /// What the file holds if nothing but upstream's edits has arrived.
    pub expected: Option<Entry>,
    pub is_left_out: bool,
    pub has_conflict: bool,
    /// Its content has reached the base.
    pub is_retired: bool,
    pub at: Time,
}

pub(super) type Standings = BTreeMap<RepoPath, Standing>;

impl ReviewState {
    pub(super) fn of(file: &ChangedFile, marks: &Standings) -> Self {
        let now = [file.new, None];
        let fresh = file.paths().zip(now).filter_map(|(path, now)| {
            marks
                .get(path)
                .filter(|mark| !mark.is_retired)
                .map(|mark| mark.expected == now && !mark.has_conflict)
        });
        match fresh.collect::<Vec<bool>>()[..] {
            [] => Self::Unreviewed,
            ref all if all.len() == file.paths().count() && !all.contains(&false) => Self::Reviewed,
            _ => Self::Stale,
        }
    }
}

impl Review {
    /// Records the content of the changed files at or below these paths.
    pub fn mark(&mut self, paths: &[RepoPath]) -> Result<Marked> {
        self.mark_files(paths, false, |_| true)
    }

    /// Marks every file, and moves the review point.
    pub fn mark_all(&mut self) -> Result<Marked> {
        self.mark_files(&[], true, |_| true)
    }

    /// Marks files exactly as they were shown. One that has changed again since is left as it is,
    /// so that nothing unread passes for read.
    pub fn mark_as_shown(&mut self, shown: &[ChangedFile]) -> Result<Marked> {
        let seen: BTreeMap<&RepoPath, Option<Entry>> =
            shown.iter().map(|file| (&file.path, file.new)).collect();
        let gone: Vec<&RepoPath> =
            shown.iter().filter_map(|file| file.renamed_from.as_ref()).collect();
        self.mark_files(&[], false, |file| {
            seen.get(&file.path) == Some(&file.new)
                || (file.new.is_none() && gone.contains(&&file.path))
        })
    }

    fn mark_files(
        &mut self,
        paths: &[RepoPath],
        is_all: bool,
        wanted: impl Fn(&ChangedFile) -> bool,
    ) -> Result<Marked> {
        self.require_person("change marks")?;
        let site = self.here()?;
        let base = self.base_of(&site)?.clone();
        let (capture, scan) = self.capture(&site, &[])?;
        let standings = self.standings(&site)?;
        let mut files = self.files_to_review(&site, &standings)?.files;
        if !is_all {
            // A file that is back as the base has it may still differ from the review point.
            let listed: foldhash::HashSet<RepoPath> =
                files.iter().flat_map(ChangedFile::paths).cloned().collect();
            for file in self.unread(&site, &standings)?.comparison.files {
                let unlisted =
                    file.paths().zip([file.new, None]).filter(|(path, _)| !listed.contains(*path));
                files.extend(
                    unlisted.map(|(path, entry)| ChangedFile::unchanged(path.clone(), entry)),
                );
            }
        }
        let untouched = self.paths_without(paths, |path| {
            files.iter().any(|file| file.paths().any(|file| file.is_under(path)))
        })?;
        files.retain(|file| file.is_selected_by(paths) && wanted(file));

        let marks = files.iter().flat_map(|file| file.paths().zip([file.new, None])).map(
            |(path, entry)| {
                let left_out = scan.left_out.iter().any(|item| item.covers(path))
                    && entry.is_some_and(|entry| {
                        self.repo.file_at(scan.snapshot, path).ok().flatten() != Some(entry)
                    });
                let content = entry.map(|entry| Version { left_out, ..entry.into() });
                Mark {
                    path: path.clone(),
                    content,
                    at: self.context.now(),
                    head: site.head,
                    base: base.point,
                }
            },
        );
        let marks: Vec<Mark> = marks.collect();
        self.write("mark", |draft| {
            if !marks.is_empty() {
                draft.changes.keep(Entry::tree(base.point.tree));
            }
            marks
                .iter()
                .filter_map(|mark| mark.content)
                .for_each(|content| draft.changes.keep_version(content));
            let point = is_all
                .then(|| draft.new_review_point(ReviewPointCause::MarkAll, capture))
                .transpose()?;
            draft.update_reading(|reading| {
                let mut by_path: BTreeMap<RepoPath, Mark> =
                    reading.marks.drain(..).map(|mark| (mark.path.clone(), mark)).collect();
                let is_spent = |path: &RepoPath, standing: &Standing| {
                    (standing.is_retired && is_all)
                        || (standing.stored_at != *path
                            && marks.iter().any(|mark| mark.path == *path))
                };
                for (_, spent) in
                    standings.iter().filter(|(path, standing)| is_spent(path, standing))
                {
                    by_path.remove(&spent.stored_at);
                }
                by_path.extend(marks.iter().map(|mark| (mark.path.clone(), mark.clone())));
                reading.marks = by_path.into_values().collect();
                if base.source == BaseSource::Head && !marks.is_empty() {
                    reading.held_base = Some(base.point);
                }
                point.into_iter().for_each(|point| point.apply(reading));
                Ok(())
            })
        })?;
        let left_out =
            scan.left_out.iter().filter(|item| item.path.is_selected_by(paths)).cloned().collect();
        Ok(Marked { files: files.into_iter().map(|file| file.path).collect(), untouched, left_out })
    }

    /// Forgets the marks at or below these paths. With none, all of them.
    pub fn unmark(&mut self, paths: &[RepoPath]) -> Result<Marked> {
        self.require_person("change marks")?;
        let site = self.here()?;
        let standings = self.standings(&site)?;
        let mut wanted = paths.to_vec();
        if !paths.is_empty() && !standings.is_empty() {
            // A renamed file has a mark under each of its names.
            wanted.extend(
                self.whole_change()?
                    .narrowed(paths)
                    .files
                    .into_iter()
                    .filter_map(|file| file.renamed_from),
            );
        }
        let untouched =
            self.paths_without(paths, |path| standings.keys().any(|marked| marked.is_under(path)))?;
        let dropped: BTreeMap<&RepoPath, (&RepoPath, &Standing)> = standings
            .iter()
            .filter(|(path, _)| path.is_selected_by(&wanted))
            .map(|(path, standing)| (&standing.stored_at, (path, standing)))
            .collect();
        self.write("unmark", |draft| {
            draft.update_reading(|reading| {
                reading.marks.retain(|mark| !dropped.contains_key(&mark.path));
                Ok(())
            })
        })?;
        let files = dropped
            .into_values()
            .filter(|(path, standing)| !standing.is_retired && path.is_selected_by(paths));
        Ok(Marked {
            files: files.map(|(path, _)| path.clone()).collect(),
            untouched,
            left_out: Vec::new(),
        })
    }

    /// Refuses a path that is neither in this comparison nor anywhere else, as a likely typo.
    pub fn check_paths(&self, paths: &[RepoPath], among: &super::Comparison) -> Result<()> {
        self.paths_without(paths, |path| {
            among.files.iter().any(|file| file.paths().any(|file| file.is_under(path)))
        })
        .map(drop)
    }

    /// The named paths for which `has` does not hold. One that does not exist either is a mistake.
    pub(super) fn paths_without(
        &self,
        paths: &[RepoPath],
        has: impl Fn(&RepoPath) -> bool,
    ) -> Result<Vec<RepoPath>> {
        let without: Vec<RepoPath> = paths.iter().filter(|path| !has(path)).cloned().collect();
        for path in &without {
            let site = self.here()?;
            let is_on_disk = self.worktree_of(&site).is_some_and(|repo| repo.is_on_disk(path));
            let is_in = |tree| Ok::<_, Error>(self.repo.entry_at(tree, path)?.is_some());
            if !is_on_disk
                && !is_in(self.base_of(&site)?.point.tree)?
                && !is_in(self.look(&site)?.seen)?
            {
                return Err(Error::new(
                    Code::BadPath,
                    format!("there is no file or folder {path}"),
                    "check the path: `git crit status` lists the changed files",
                ));
            }
        }
        Ok(without)
    }

    /// Every mark, carried onto today's base.
    pub(super) fn standings(&self, site: &Site) -> Result<Arc<Standings>> {
        site.standings.get((), || self.carry_marks(site).map(Arc::new))
    }

    fn carry_marks(&self, site: &Site) -> Result<Standings> {
        let base = self.base_of(site)?.point;
        let mut by_move: BTreeMap<Option<BaseMove>, Vec<&Mark>> = BTreeMap::new();
        for mark in &self.reading(site)?.marks {
            by_move
                .entry(self.base_move(site, Some(mark.base), mark.head, Some(base))?)
                .or_default()
                .push(mark);
        }
        let mut standings = Standings::new();
        for (by, marks) in by_move {
            let carry = |by: BaseMove| {
                let mut edit = TreeEdit::default();
                marks
                    .iter()
                    .for_each(|mark| edit.set(&mark.path, mark.content.map(Version::entry)));
                self.carry_tree(self.repo.edit_tree(by.from, &edit)?, by)
            };
            let carried = by.map(carry).transpose()?;
            let paths: Vec<&RepoPath> = marks
                .iter()
                .map(|mark| {
                    carried
                        .as_ref()
                        .and_then(|carried| carried.moved.get(&mark.path))
                        .unwrap_or(&mark.path)
                })
                .collect();
            let expected = match &carried {
                Some(carried) => self.repo.files_at(carried.tree, paths.iter().copied())?,
                None => marks.iter().map(|mark| mark.content.map(Version::entry)).collect(),
            };
            let in_base = self.repo.files_at(base.tree, paths.iter().copied())?;
            let history = self.base_history(&marks, base.commit)?;
            for (((mark, path), expected), in_base) in
                marks.iter().zip(paths).zip(expected).zip(in_base)
            {
                let content = mark.content.map(Version::entry);
                let is_retired = expected == in_base
                    || history.contains(&(
                        mark.base.commit,
                        mark.path.clone(),
                        content.map(|entry| entry.id),
                    ));
                let standing = Standing {
                    stored_at: mark.path.clone(),
                    expected,
                    is_left_out: mark.content.is_some_and(|content| content.left_out)
                        && expected == content,
                    has_conflict: carried
                        .as_ref()
                        .is_some_and(|carried| carried.conflicts.contains(path)),
                    is_retired,
                    at: mark.at,
                };
                standings.insert(path.clone(), standing);
            }
        }
        Ok(standings)
    }

    /// The contents that the marked files have had in the base since each mark's own base. A mark
    /// stays retired when the base moves on past its content.
    fn base_history(&self, marks: &[&Mark], base: Option<crate::model::Oid>) -> Result<History> {
        let mut by_base: BTreeMap<Option<crate::model::Oid>, Vec<&RepoPath>> = BTreeMap::new();
        marks
            .iter()
            .filter(|mark| mark.base.commit != base)
            .for_each(|mark| by_base.entry(mark.base.commit).or_default().push(&mark.path));
        let mut history = History::default();
        for (since, paths) in by_base {
            let Some(base) = base else { break };
            history.extend(
                self.repo
                    .contents_since(&paths, since, base)?
                    .into_iter()
                    .map(|(path, blob)| (since, path, blob)),
            );
        }
        Ok(history)
    }
}

/// The base that a mark was made on, its path, and a content that the base has had there since.
type History = foldhash::HashSet<(Option<crate::model::Oid>, RepoPath, Option<crate::model::Oid>)>;

/// A review point on its way into a branch's reading.
pub(crate) struct NewReviewPoint {
    point: ReviewPoint,
    /// Nothing is blocking, so the review is over and a held base can go.
    pub is_approval: bool,
}

impl NewReviewPoint {
    pub fn apply(&self, reading: &mut Reading) {
        reading.review_point = Some(self.point);
        if self.is_approval {
            reading.held_base = None;
        }
    }
}

impl Draft<'_> {
    /// Keeps the snapshot that `submit` or `mark --all` makes the review point.
    pub(crate) fn new_review_point(
        &mut self,
        cause: ReviewPointCause,
        capture: Capture,
    ) -> Result<NewReviewPoint> {
        let review = self.review;
        let blocking = review.store.threads(&review.repo, |thread| {
            thread.is_blocking() && !thread.is_deleted() && review.branch().has(thread)
        })?;
        self.changes.keep_capture(&capture);
        Ok(NewReviewPoint {
            point: ReviewPoint { cause, at: self.now, head: review.here()?.head, capture },
            is_approval: blocking.threads.is_empty(),
        })
    }
}
