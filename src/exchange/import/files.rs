//! Finds the files that a report names, and the lines that the change touches.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Item;
use super::span::Measured;
use crate::error::Result;
use crate::model::{LeftOut, RepoPath};
use crate::review::{Counted, Review};
use crate::text::diff::Hunk;

/// A file as a report names it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct FileName {
    /// Absolute, or relative to where the tool ran.
    pub path: String,
    /// Its path from the top of the sources, if the report says.
    pub from_top: Option<String>,
}

pub(super) struct File {
    pub path: RepoPath,
    /// None if it has no lines.
    pub measured: Option<Measured>,
}

/// Each named file that is here, read once.
pub(super) struct Files(HashMap<FileName, File>);

impl Files {
    pub fn read<'n>(
        review: &Review,
        names: impl Iterator<Item = &'n FileName>,
        root: Option<&str>,
    ) -> Self {
        let names: Vec<&FileName> = names.collect::<HashSet<_>>().into_iter().collect();
        let read = |name: &FileName| {
            name.readings(review, root).into_iter().find_map(|path| {
                let text = review.counted_text(&path, &Counted::Worktree).ok()?;
                Some((name.clone(), File { path, measured: text.map(Measured::new) }))
            })
        };
        // A missing file costs a walk of the working tree, which every thread would start at once.
        Self(names.into_iter().filter_map(read).collect())
    }

    pub fn get(&self, name: &FileName) -> Option<&File> {
        self.0.get(name)
    }
}

impl FileName {
    /// The paths that it may mean, the likeliest first.
    fn readings(&self, review: &Review, root: Option<&str>) -> Vec<RepoPath> {
        let slashed = self.path.replace('\\', "/");
        let under_root = root.and_then(|root| {
            let root = root.replace('\\', "/");
            // In a URI a drive letter has a slash before it.
            let rest = slashed.trim_start_matches('/').strip_prefix(root.trim_matches('/'))?;
            rest.strip_prefix('/')
        });
        let from_top = |path: &str| review.path_from_root(path).ok();
        let typed = |path: &str| [review.path(path).ok(), from_top(path)];
        let is_absolute = self.path.starts_with('/');
        let mut readings = vec![under_root.and_then(from_top)];
        readings.push(is_absolute.then(|| from_top(&self.path)).flatten());
        readings.push(self.from_top.as_deref().and_then(from_top));
        readings.extend(if is_absolute { [None, None] } else { typed(&self.path) });
        readings.extend(if slashed == self.path { [None, None] } else { typed(&slashed) });
        readings.into_iter().flatten().filter(|path| !path.is_root()).collect()
    }
}

/// The hunks of the change under review, in the files that the items are on.
pub(super) struct ChangedLines {
    hunks: HashMap<RepoPath, Vec<Hunk>>,
    left_out: Vec<LeftOut>,
}

impl ChangedLines {
    pub fn of(review: &Review, items: &[Item]) -> Result<Self> {
        let wanted: HashSet<&RepoPath> =
            items.iter().filter_map(|item| item.new.path.as_ref()).collect();
        let change = review.whole_change()?;
        let files = change.files.par_iter().filter(|file| wanted.contains(&file.path));
        let hunks: Result<Vec<_>> =
            files.map(|file| Ok((file.path.clone(), review.file_diff(file)?.hunks))).collect();
        Ok(Self { hunks: hunks?.into_iter().collect(), left_out: change.left_out })
    }

    /// An item on a whole file counts if the file changed.
    pub fn has(&self, item: &Item) -> bool {
        let Some(path) = &item.new.path else { return false };
        let Some(hunks) = self.hunks.get(path) else {
            return self.left_out.iter().any(|left_out| left_out.covers(path));
        };
        let side = |hunk: &Hunk| -> Range<usize> {
            if item.new.counted == Counted::Old { hunk.old.clone() } else { hunk.new.clone() }
        };
        item.lines.as_ref().is_none_or(|lines| {
            let from = hunks.partition_point(|hunk| side(hunk).end <= lines.start);
            let sides = hunks[from..].iter().map(side);
            sides.take_while(|side| side.start < lines.end).any(|side| !side.is_empty())
        })
    }
}
