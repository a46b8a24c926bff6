//! Finds the files that a report names, and the lines that the change touches.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::item::ImportItem;
use super::span::Measured;
use crate::analysis;
use crate::error::Result;
use crate::model::{LeftOut, RepoPath};
use crate::ops::{self, CountedIn};
use crate::text::diff::Hunk;
use crate::workspace::{Workspace, path_from_root, typed_path};

/// A file as a report names it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FileName {
    /// Absolute, or relative to where the tool ran.
    pub path: String,
    /// Its path from the top of the sources, if the report says.
    pub from_top: Option<String>,
}

pub struct NamedFile {
    pub path: RepoPath,
    /// None if it has no lines.
    pub measured: Option<Measured>,
}

/// Each named file that is here, read once.
pub fn read_named<'n>(
    workspace: &Workspace,
    names: impl Iterator<Item = &'n FileName>,
    root: Option<&str>,
) -> HashMap<FileName, NamedFile> {
    let read = |name: &FileName| {
        name.candidates(workspace, root).into_iter().find_map(|path| {
            let text = ops::counted_text(workspace, &path, &CountedIn::Worktree).ok()?;
            Some((name.clone(), NamedFile { path, measured: text.map(Measured::new) }))
        })
    };
    // A missing file costs a walk of the working tree, which every thread would start at once.
    names.collect::<HashSet<_>>().into_iter().filter_map(read).collect()
}

impl FileName {
    /// The paths that it may mean, the likeliest first.
    fn candidates(&self, workspace: &Workspace, root: Option<&str>) -> Vec<RepoPath> {
        let slashed = self.path.replace('\\', "/");
        let under_root = root.and_then(|root| {
            let root = root.replace('\\', "/");
            // In a URI a drive letter has a slash before it.
            let rest = slashed.trim_start_matches('/').strip_prefix(root.trim_matches('/'))?;
            rest.strip_prefix('/')
        });
        let from_top = |path: &str| path_from_root(workspace, path).ok();
        let typed = |path: &str| [typed_path(workspace, path).ok(), from_top(path)];
        let mut paths = vec![under_root.and_then(from_top)];
        let stated = self.from_top.as_deref().and_then(from_top);
        if self.path.starts_with('/') {
            paths.extend([from_top(&self.path), stated]);
        } else {
            paths.push(stated);
            paths.extend(typed(&self.path));
        }
        if slashed != self.path {
            paths.extend(typed(&slashed));
        }
        paths.into_iter().flatten().filter(|path| !path.is_root()).collect()
    }
}

/// The hunks of the change under review, in the files that the items are on.
pub struct ChangedLines {
    hunks: HashMap<RepoPath, Vec<Hunk>>,
    left_out: Vec<LeftOut>,
}

impl ChangedLines {
    pub fn of(workspace: &Workspace, items: &[ImportItem]) -> Result<Self> {
        let wanted: HashSet<&RepoPath> =
            items.iter().filter_map(|item| item.new.path.as_ref()).collect();
        let change = analysis::whole_change(workspace)?;
        let files = change.files.par_iter().filter(|file| wanted.contains(&file.path));
        let hunks: Result<Vec<_>> = files
            .map(|file| Ok((file.path.clone(), analysis::file_diff(&workspace.repo, file)?.hunks)))
            .collect();
        Ok(Self { hunks: hunks?.into_iter().collect(), left_out: change.left_out })
    }

    /// An item on a whole file counts if the file changed.
    pub fn has(&self, item: &ImportItem) -> bool {
        let Some(path) = &item.new.path else { return false };
        let Some(hunks) = self.hunks.get(path) else {
            return self.left_out.iter().any(|left_out| left_out.covers(path));
        };
        let is_old = item.new.counted == CountedIn::Old;
        let side = |hunk: &Hunk| if is_old { hunk.old.clone() } else { hunk.new.clone() };
        item.lines.as_ref().is_none_or(|lines| {
            let from = hunks.partition_point(|hunk| side(hunk).end <= lines.start);
            let sides = hunks[from..].iter().map(side);
            sides.take_while(|side| side.start < lines.end).any(|side| !side.is_empty())
        })
    }
}
