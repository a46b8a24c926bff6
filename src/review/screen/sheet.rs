//! Everything that the screen shows at one moment. Diffs are worked out later, as they are wanted.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::error::{Code, Error, Result};
use crate::model::round::{Round, Verdict};
use crate::model::{Label, LeftOut, Pinned, RepoPath, Side};
use crate::review::rounds::{Sides, Source};
use crate::review::{
    ChangedFile, Claims, Comparison, Counted, FileStatus, Filter, Report, Review, ReviewState,
    Shown, StatusReport,
};
use crate::text::{Text, diff};

/// Which part of the work is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// A round's source, a range, the staged changes or the like.
    Source,
    Whole,
    SinceReview,
    /// What changed since the review, and answers no thread.
    Unclaimed,
}

/// What [`Scope::Source`] shows.
#[derive(Debug, Clone, Default)]
pub enum Origin {
    /// The round that was requested last, until it is approved.
    #[default]
    LatestRound,
    Round(u32),
    Source(Source),
}

#[derive(Debug, Clone, Default)]
pub struct Wanted {
    /// None for the source that was named or that an agent waits on, or else the whole change.
    pub scope: Option<Scope>,
    pub origin: Origin,
    pub with_resolved: bool,
    /// Files to show whether or not they changed.
    pub opened: BTreeSet<RepoPath>,
}

#[derive(Debug, Clone)]
pub struct SheetFile {
    /// The root's path stands for the review as a whole.
    pub change: ChangedFile,
    /// None for a file that is only there for its threads, or because it was opened.
    pub review: Option<ReviewState>,
    pub is_generated: bool,
    /// The working tree's change has this very content, so that a mark can speak for it.
    pub is_current: bool,
    /// Positions among the sheet's threads.
    pub threads: Vec<usize>,
}

pub struct Sheet {
    pub(super) review: Review,
    pub scope: Scope,
    /// What is compared with what.
    pub title: String,
    /// In the order of their paths.
    pub files: Vec<SheetFile>,
    /// In the order of their labels.
    pub threads: Vec<Shown>,
    pub left_out: Vec<LeftOut>,
    /// Empty for the whole change.
    pub claims: Claims,
    /// Of the whole change, the reviewed files that this scope does not list.
    pub reviewed_elsewhere: usize,
    /// The round that the origin stands for.
    pub round: Option<Round>,
    /// Whether [`Scope::Source`] has anything of its own to show.
    pub has_source: bool,
    sides: Sides,
}

impl Origin {
    /// Its round if it has one, its sides, and its name.
    fn find(&self, review: &Review) -> Result<(Option<Round>, Sides, String)> {
        let is_unfinished = |round: &&Round| round.verdict() != Some(Verdict::Approved);
        let round = match self {
            Self::LatestRound => review.rounds()?.current().filter(is_unfinished).cloned(),
            Self::Round(number) => Some(review.round(Some(*number))?),
            Self::Source(source) => {
                let (rounds, name) = (review.rounds()?.rounds, review.source_name(source));
                let round = rounds.iter().filter(is_unfinished).find(|round| round.source == name);
                return Ok((round.cloned(), review.sides(source)?, name.to_string()));
            }
        };
        let name = round.as_ref().map(|round| round.source.to_string()).unwrap_or_default();
        let sides = round.as_ref().map(Sides::from).unwrap_or_default();
        Ok((round, sides, name))
    }
}

impl Sheet {
    /// The review as it stands now.
    pub fn reopen(&self) -> Result<Review> {
        let review = Review::open(&self.review.context)?;
        review.repo.share_memory_with(&self.review.repo);
        Ok(review)
    }

    /// `review` must not have looked at the working tree yet.
    pub fn of(review: Review, wanted: &Wanted) -> Result<Self> {
        if review.actor.is_agent() {
            return Err(Error::new(
                Code::NotAllowed,
                format!("the review screen is for a person, and this is {}", review.actor.name),
                "if you are a person in an agent's shell, add --human",
            ));
        }
        let (round, mut sides, mut title) = wanted.origin.find(&review)?;
        let has_source = sides.old.is_some();
        let is_asked_for = !matches!(wanted.origin, Origin::LatestRound)
            || round.as_ref().is_some_and(|round| round.verdict().is_none());
        let scope = match wanted.scope {
            None | Some(Scope::Source) if !has_source => Scope::Whole,
            None => {
                if is_asked_for {
                    Scope::Source
                } else {
                    Scope::Whole
                }
            }
            Some(scope) => scope,
        };
        let StatusReport { base, files: whole, mut left_out, listing } = review.status()?;
        let mut threads = match wanted.with_resolved {
            true => review.list(&Filter { all: true, ..Filter::default() })?.threads,
            false => listing.threads,
        };
        if scope != Scope::Source {
            sides = Sides::default();
            title = format!("{} against {}", review.branch().title(), base.name);
        }
        let mut claims = Claims::default();
        let changes = match scope {
            Scope::Source => {
                review.place_on(&sides, &mut threads)?;
                let Comparison { files, left_out: lacking } = review.comparison(&sides)?;
                left_out = lacking;
                files
            }
            Scope::Whole => whole.iter().map(|status| status.file.clone()).collect(),
            Scope::SinceReview | Scope::Unclaimed => {
                let mut changes = review.since_review(&[])?.comparison.files;
                claims = review.claims(&changes)?;
                if scope == Scope::Unclaimed && !claims.is_empty() {
                    let is_claimed = |diff| claims.unclaimed(&diff).is_none();
                    changes.retain(|file| !review.file_diff(file).is_ok_and(is_claimed));
                }
                changes
            }
        };
        let mut sheet = Self {
            files: listed(&review, changes, &whole),
            review,
            scope,
            title,
            threads,
            left_out,
            claims,
            reviewed_elsewhere: 0,
            round,
            has_source,
            sides,
        };
        let is_elsewhere =
            |path: &RepoPath| scope != Scope::Source && sheet.position_of(path).is_err();
        sheet.reviewed_elsewhere = whole
            .iter()
            .filter(|status| status.review == ReviewState::Reviewed)
            .filter(|status| is_elsewhere(&status.file.path))
            .count();
        sheet.add_threads_and(&wanted.opened)?;
        Ok(sheet)
    }

    /// Gives each thread to its file, and lists the files that the change lacks.
    fn add_threads_and(&mut self, opened: &BTreeSet<RepoPath>) -> Result<()> {
        let mut places: foldhash::HashMap<RepoPath, usize> = Default::default();
        for (position, file) in self.files.iter().enumerate() {
            places.extend(file.change.renamed_from.clone().map(|path| (path, position)));
        }
        let mut more: BTreeMap<RepoPath, Vec<usize>> =
            opened.iter().map(|path| (path.clone(), Vec::new())).collect();
        if self.files.is_empty() || !self.left_out.is_empty() {
            more.insert(RepoPath::default(), Vec::new());
        }
        for thread in 0..self.threads.len() {
            let path = self.threads[thread].location.path.clone().unwrap_or_default();
            match self.position_of(&path).ok().or(places.get(&path).copied()) {
                Some(position) => self.files[position].threads.push(thread),
                None if self.scope == Scope::Unclaimed && !opened.contains(&path) => {}
                None => more.entry(path).or_default().push(thread),
            }
        }
        more.retain(|path, _| self.position_of(path).is_err());
        for (path, threads) in more {
            let entry = match self.sides.new {
                _ if path.is_root() => None,
                Some(tree) => self.review.repo.file_at(tree, &path)?,
                // A file that cannot be read must not hide its threads.
                None => self
                    .review
                    .unchanged_file(&path)
                    .unwrap_or(None)
                    .and_then(|diff| Some(diff.new?.entry)),
            };
            let change = ChangedFile::unchanged(path, entry);
            self.files.push(SheetFile {
                change,
                review: None,
                is_generated: false,
                is_current: false,
                threads,
            });
        }
        self.files.sort_by(|a, b| a.change.path.cmp(&b.change.path));
        Ok(())
    }

    /// Where this file is among [`files`](Self::files), or else where it would be.
    pub fn position_of(&self, path: &RepoPath) -> Result<usize, usize> {
        self.files.binary_search_by(|file| file.change.path.cmp(path))
    }

    pub fn thread(&self, label: Label) -> Option<&Shown> {
        let found = self.threads.binary_search_by_key(&label, |shown| shown.thread.label);
        found.ok().map(|position| &self.threads[position])
    }

    /// What a comment on this side stays with. None for the base and the working tree.
    pub fn pinned(&self, side: Side) -> Option<Pinned> {
        if let Counted::Pinned(pinned, _) = self.sides.counted(side) { Some(pinned) } else { None }
    }

    /// The review as it stood when the sheet was made.
    pub fn review(&self) -> &Review {
        &self.review
    }

    /// The lines of this text that have taken the place of an outdated thread's. They say where its
    /// region is, and are not what it is on. None if much more than its lines was rewritten.
    pub fn replacement(&self, shown: &Shown, now: &Text) -> Option<Range<usize>> {
        const MOST_LINES_MORE: usize = 30;
        let opening = shown.thread.opening();
        let lines = opening.anchor.as_ref().filter(|_| shown.location.outdated)?.range();
        let before = opening.before.file.filter(|_| opening.counted_in.is_none())?;
        let before = self.review.kept_file(before).ok()?.lines()?.clone();
        let replacement = diff::follow(&diff::content_hunks(&before, now), lines.clone());
        (replacement.len() <= lines.len() + MOST_LINES_MORE).then_some(replacement)
    }

    /// The round that a submit from this view is for. None leaves the choice to `submit`.
    pub fn round_to_submit(&self) -> Result<Option<u32>> {
        match &self.round {
            Some(round) if self.scope == Scope::Source || round.old.is_none() => {
                Ok(Some(round.number))
            }
            None if self.scope == Scope::Source => Err(Error::new(
                Code::Usage,
                format!("no round asks for a review of {}", self.title),
                "switch to the whole change to submit that",
            )),
            _ => Ok(None),
        }
    }

    pub fn report(&self, label: Label) -> Result<Option<Report>> {
        Ok(self.review.report(self.thread(label).into_iter().cloned().collect())?.pop())
    }

    /// Every file on the new side, changed or not.
    pub fn all_files(&self) -> Result<Vec<RepoPath>> {
        let tree = match self.pinned(Side::New) {
            Some(pinned) => pinned.tree,
            None => self.review.look(&*self.review.here()?)?.seen,
        };
        Ok(self.review.repo.files_in(tree)?.into_iter().map(|(path, _)| path).collect())
    }
}

/// A mark only speaks for the content that the working tree has.
fn listed(review: &Review, changes: Vec<ChangedFile>, whole: &[FileStatus]) -> Vec<SheetFile> {
    let state = |change: &ChangedFile| -> Option<ReviewState> {
        let found = whole.binary_search_by(|status| status.file.path.cmp(&change.path)).ok();
        let same =
            found.map(|position| &whole[position]).filter(|same| same.file.new == change.new);
        same.map(|same| same.review)
    };
    let generated =
        review.generated(&changes.iter().map(|change| &change.path).collect::<Vec<_>>());
    let file = |(change, is_generated): (ChangedFile, bool)| SheetFile {
        review: Some(state(&change).unwrap_or(ReviewState::Unreviewed)),
        is_current: state(&change).is_some(),
        change,
        is_generated,
        threads: Vec::new(),
    };
    changes.into_iter().zip(generated).map(file).collect()
}
