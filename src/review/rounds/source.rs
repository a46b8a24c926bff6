//! What can be reviewed. Every source comes down to a pair of trees.

use std::collections::BTreeSet;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::error::{Code, Error, Result};
use crate::git::{Kind, TreeEdit};
use crate::limits::{MIB, TEXT_FILE_BYTES};
use crate::model::round::{Round, SourceName};
use crate::model::{Entry, Id, Oid, Pinned, RepoPath, Side, Thread};
use crate::review::locate::in_groups;
use crate::review::{
    ChangedFile, Comparison, Counted, FileStatus, Review, ReviewState, Shown, StatusReport,
};
use crate::text::patch::FileDiff;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Source {
    /// From the base to the working tree.
    #[default]
    Change,
    /// From HEAD to the index.
    Staged,
    /// From the index to the working tree.
    Unstaged,
    /// `A..B`, `A...B`, or one commit.
    Range(String),
    /// `name` tells one patch from another. It is `-` for a patch that came from no file.
    Patch { name: String, content: Vec<u8> },
    /// Old and new files, as typed. `/dev/null` is a side that is not there.
    Files(Vec<(PathBuf, PathBuf)>),
}

/// The two sides of a source. The default is the change under review.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Sides {
    /// None for the base.
    pub old: Option<Oid>,
    /// None for the working tree.
    pub new: Option<Oid>,
    pub round: Option<Id>,
}

impl Source {
    /// As typed. A round goes by [`Review::source_name`].
    pub fn name(&self) -> SourceName {
        match self {
            Self::Change => SourceName::Change,
            Self::Staged => SourceName::Staged,
            Self::Unstaged => SourceName::Unstaged,
            Self::Range(range) => SourceName::Range(range.clone()),
            Self::Patch { name, .. } => SourceName::Patch(name.clone()),
            Self::Files(pairs) => SourceName::Files(
                pairs.iter().map(|pair| naming_side(pair).display().to_string()).collect(),
            ),
        }
    }
}

impl From<&Round> for Sides {
    fn from(round: &Round) -> Self {
        Self { old: round.old, new: round.new, round: Some(round.id) }
    }
}

impl Sides {
    /// How a comment on this side counts its lines.
    pub fn counted(&self, side: Side) -> Counted {
        match (self.tree(side), side) {
            (Some(tree), _) => Counted::Pinned(Pinned { tree, round: self.round }, side),
            (None, Side::Old) => Counted::Old,
            (None, Side::New) => Counted::Worktree,
        }
    }

    fn tree(&self, side: Side) -> Option<Oid> {
        if side == Side::Old { self.old } else { self.new }
    }
}

impl Review {
    /// Files are named the same from every folder, so that asking again finds the round.
    pub fn source_name(&self, source: &Source) -> SourceName {
        let name = |typed: &String| self.file_name(Path::new(typed));
        match source.name() {
            SourceName::Patch(file) if file != "-" => SourceName::Patch(name(&file)),
            SourceName::Files(files) => SourceName::Files(files.iter().map(name).collect()),
            other => other,
        }
    }

    /// From the root, or absolute outside the repository. A pipe has only the name that was typed.
    fn file_name(&self, typed: &Path) -> String {
        let outside = |_| {
            let full = std::fs::canonicalize(self.context.folder.join(typed));
            full.as_deref().unwrap_or(typed).display().to_string()
        };
        self.path(typed).map_or_else(outside, |path| path.to_text().to_string())
    }

    /// The source as it is now. Its trees may exist only in this `Review`'s memory, so ask again
    /// after opening another. A round's sides are `Sides::from(&round)`.
    pub fn sides(&self, source: &Source) -> Result<Sides> {
        let site = self.here()?;
        let staged = || self.require_worktree(&site)?.staged_tree();
        let (old, new) = match source {
            Source::Change => return Ok(Sides::default()),
            Source::Unstaged => return Ok(Sides { old: Some(staged()?), ..Sides::default() }),
            Source::Staged => (self.repo.tree_of(site.head)?, staged()?),
            Source::Range(range) => self.range_trees(range)?,
            Source::Patch { content, .. } => self.patch_trees(content)?,
            Source::Files(pairs) => self.file_trees(pairs)?,
        };
        Ok(Sides { old: Some(old), new: Some(new), round: None })
    }

    /// The files that differ between the sides.
    pub fn comparison(&self, sides: &Sides) -> Result<Comparison> {
        match (sides.old, sides.new) {
            (None, _) => self.whole_change(),
            (Some(old), Some(new)) => self.compare(old, new, Vec::new()),
            (Some(old), None) => {
                let now = self.look(&*self.here()?)?;
                self.compare(old, now.seen, now.left_out.clone())
            }
        }
    }

    /// Like [`status`](Self::status), for the files of a source. A file counts as read only if
    /// the source has the very content that was marked.
    pub fn status_of(&self, sides: &Sides) -> Result<StatusReport> {
        let mut status = self.status()?;
        if sides.old.is_none() {
            return Ok(status);
        }
        let Comparison { files, left_out } = self.comparison(sides)?;
        self.place_on(sides, &mut status.listing.threads)?;
        let marks = self.standings(&*self.here()?)?;
        let mut threads = foldhash::HashMap::<&RepoPath, usize>::default();
        for shown in status.listing.threads.iter().filter(|shown| shown.thread.is_unresolved()) {
            shown.location.path.iter().for_each(|path| *threads.entry(path).or_default() += 1);
        }
        let file_status = |file: ChangedFile| FileStatus {
            review: ReviewState::of(&file, &marks),
            threads: file.paths().filter_map(|path| threads.get(path)).sum(),
            file,
        };
        let files = files.into_iter().map(file_status).collect();
        Ok(StatusReport { files, left_out, ..status })
    }

    /// Any file of the new side, changed or not, as a difference with no hunks.
    pub fn unchanged_on(&self, sides: &Sides, path: &RepoPath) -> Result<Option<FileDiff>> {
        let Some(tree) = sides.new else { return self.unchanged_file(path) };
        let file = |entry| self.file_diff(&ChangedFile::unchanged(path.clone(), Some(entry)));
        self.repo.file_at(tree, path)?.map(file).transpose()
    }

    /// Moves each thread to where its text is on these sides, for showing it with their diff.
    pub fn place_on(&self, sides: &Sides, threads: &mut [Shown]) -> Result<()> {
        let site = self.here()?;
        let is_placed =
            |shown: &Shown| sides.old.is_none() && shown.thread.opening().pinned.is_none();
        let mut threads: Vec<&mut Shown> =
            threads.iter_mut().filter(|shown| !is_placed(shown)).collect();
        let locations = in_groups(
            &threads.iter().map(|shown| &shown.thread).collect::<Vec<&Thread>>(),
            |thread| Ok((sides.tree(thread.opening().side), thread.opening().side == Side::Old)),
            |(tree, is_old), group| match (tree, is_old) {
                (Some(tree), _) => self.locate_in_tree(tree, group),
                (None, true) => self.locate_in_tree(self.base_of(&site)?.point.tree, group),
                (None, false) => self.locate_in_files(&site, group),
            },
        )?;
        threads.iter_mut().zip(locations).for_each(|(shown, location)| shown.location = location);
        Ok(())
    }

    /// Ranges are read as `git diff` reads them, and one commit as `git show` does.
    fn range_trees(&self, range: &str) -> Result<(Oid, Oid)> {
        let end = |name: &str| self.repo.commit(if name.is_empty() { "HEAD" } else { name });
        let (old, new) = if let Some((from, to)) = range.split_once("...") {
            let tip = end(to)?;
            let fork = self.repo.merge_base(tip, &[end(from)?]).ok_or_else(|| {
                Error::new(
                    Code::BadRevision,
                    format!("the two ends of '{range}' have no commit in common"),
                    format!("compare them directly with {from}..{to}"),
                )
            })?;
            (Some(fork), tip)
        } else if let Some((from, to)) = range.split_once("..") {
            (Some(end(from)?), end(to)?)
        } else {
            let commit = self.repo.commit(range.strip_suffix("^!").unwrap_or(range))?;
            (self.repo.parents(commit).first().copied(), commit)
        };
        Ok((self.repo.tree_of(old)?, self.repo.tree_of(Some(new))?))
    }

    /// Both files of a pair go under the new one's path, or its bare name if it lies elsewhere.
    fn file_trees(&self, pairs: &[(PathBuf, PathBuf)]) -> Result<(Oid, Oid)> {
        let (mut old, mut new) = (TreeEdit::default(), TreeEdit::default());
        let mut taken = BTreeSet::<RepoPath>::new();
        for pair in pairs {
            let entries = (self.loose_file(&pair.0)?, self.loose_file(&pair.1)?);
            let named = naming_side(pair);
            let bare =
                || self.path_from_root(&named.file_name().unwrap_or_default().to_string_lossy());
            let path = self.path(named).or_else(|_| bare())?;
            if taken.iter().any(|other| other.is_under(&path) || path.is_under(other)) {
                return Err(Error::new(
                    Code::BadPath,
                    format!("two pairs of files would both be called {path}"),
                    "give each new file a name of its own",
                ));
            }
            old.set(&path, entries.0);
            new.set(&path, entries.1);
            taken.insert(path);
        }
        let tree = |edit: &TreeEdit| self.repo.edit_tree(self.repo.empty_tree(), edit);
        Ok((tree(&old)?, tree(&new)?))
    }

    /// A symlink in the working tree is its target's name, as it is to git.
    fn loose_file(&self, typed: &Path) -> Result<Option<Entry>> {
        if typed == Path::new(ABSENT_FILE) {
            return Ok(None);
        }
        let failed = |cause| Error::io(format_args!("read {}", typed.display()), &cause);
        let full = self.context.folder.join(typed);
        let mut content = Vec::new();
        if self.path(typed).is_ok() && full.is_symlink() {
            content.extend(std::fs::read_link(&full).map_err(failed)?.as_os_str().as_bytes());
        } else {
            let file = std::fs::File::open(&full).map_err(failed)?;
            file.take(TEXT_FILE_BYTES + 1).read_to_end(&mut content).map_err(failed)?;
        }
        if content.len() as u64 > TEXT_FILE_BYTES {
            return Err(Error::new(
                Code::TooLarge,
                format!("{} is over the limit of {} MiB", typed.display(), TEXT_FILE_BYTES / MIB),
                "compare a smaller part of it",
            ));
        }
        Ok(Some(Entry::file(self.repo.hold(Kind::Blob, content)?)))
    }
}

/// Stands for the missing side of a pair of files.
pub const ABSENT_FILE: &str = "/dev/null";

fn naming_side((old, new): &(PathBuf, PathBuf)) -> &Path {
    if new == Path::new(ABSENT_FILE) { old } else { new }
}
