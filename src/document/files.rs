//! The files of a document, each with its threads.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;
use serde::Serialize;

use super::json::files::ChangedFileView;
use crate::analysis::{self, ChangedFile, LocatedThread, ReviewState, Sides};
use crate::error::Result;
use crate::model::{Mode, RepoPath};
use crate::ops::FileStatus;
use crate::text::blocks;
use crate::text::patch::FileDiff;
use crate::workspace::Workspace;

#[derive(Debug, Clone, Serialize)]
pub struct DocumentFile {
    /// The root's path stands for the review as a whole.
    #[serde(flatten, serialize_with = "serialize_change")]
    pub change: ChangedFile,
    /// None for a file that is only there for its threads, or because it was opened.
    pub review: Option<ReviewState>,
    pub is_generated: bool,
    /// The working tree's change has this very content, so that a mark can speak for it.
    pub is_current: bool,
    /// Positions among the document's threads.
    pub threads: Vec<usize>,
}

fn serialize_change<S: serde::Serializer>(change: &ChangedFile, to: S) -> Result<S::Ok, S::Error> {
    ChangedFileView::of(change).serialize(to)
}

impl DocumentFile {
    fn plain(change: ChangedFile) -> Self {
        Self { change, review: None, is_generated: false, is_current: false, threads: Vec::new() }
    }

    /// None for a file that is on neither side.
    pub fn diff(&self, workspace: &Workspace) -> Result<Option<FileDiff>> {
        if self.change.old.is_none() && self.change.new.is_none() {
            return Ok(None);
        }
        analysis::file_diff(&workspace.repo, &self.change).map(Some)
    }
}

/// The changed files, and those that did not change but have threads, in the order of their paths.
pub fn files_with_threads(
    workspace: &Workspace,
    sides: &Sides,
    changes: Vec<ChangedFile>,
    threads: &[LocatedThread],
) -> Result<Vec<DocumentFile>> {
    let mut files = changes.into_iter().map(DocumentFile::plain).collect();
    add_threads(workspace, sides, &mut files, threads, paths_of(threads).collect()).map(|()| files)
}

/// Each thread's file, or the root.
pub fn paths_of(threads: &[LocatedThread]) -> impl Iterator<Item = RepoPath> {
    threads.iter().map(|located| located.location.path.clone().unwrap_or_default())
}

/// Adds those of `more` that the files lack, and gives each thread to its file.
pub fn add_threads(
    workspace: &Workspace,
    sides: &Sides,
    files: &mut Vec<DocumentFile>,
    threads: &[LocatedThread],
    mut more: BTreeSet<RepoPath>,
) -> Result<()> {
    for path in files.iter().flat_map(|file| file.change.paths()) {
        more.remove(path);
    }
    for path in more {
        files.push(DocumentFile::plain(analysis::unchanged_on(workspace, sides, path)?));
    }
    files.sort_by(|a, b| a.change.path.cmp(&b.change.path));
    let old_path = |(file, at): (&DocumentFile, _)| Some((file.change.renamed_from.clone()?, at));
    let renamed: HashMap<RepoPath, usize> = files.iter().zip(0..).filter_map(old_path).collect();
    for (thread, path) in paths_of(threads).enumerate() {
        if let Some(position) = position_in(files, &path).ok().or(renamed.get(&path).copied()) {
            files[position].threads.push(thread);
        }
    }
    Ok(())
}

pub fn position_in(files: &[DocumentFile], path: &RepoPath) -> Result<usize, usize> {
    files.binary_search_by(|file| file.change.path.cmp(path))
}

/// A mark only speaks for the content that the working tree has, which `whole` lists.
pub fn with_marks(
    workspace: &Workspace,
    changes: Vec<ChangedFile>,
    whole: &[FileStatus],
) -> Vec<DocumentFile> {
    let paths: Vec<&RepoPath> = changes.iter().map(|change| &change.path).collect();
    let generated = analysis::are_generated(workspace, &paths);
    let file = |(change, is_generated): (ChangedFile, bool)| {
        let found = whole.binary_search_by(|status| status.file.path.cmp(&change.path)).ok();
        let same =
            found.map(|position| &whole[position]).filter(|same| same.file.new == change.new);
        let review = Some(same.map_or(ReviewState::Unreviewed, |same| same.review));
        DocumentFile { change, review, is_generated, is_current: same.is_some(), threads: vec![] }
    };
    changes.into_iter().zip(generated).map(file).collect()
}

/// What the lines of a diff cannot say.
pub fn file_notes(diff: &FileDiff) -> Vec<String> {
    let mut notes = Vec::new();
    if let (Some(old), Some(new)) = (&diff.old, &diff.new)
        && old.entry.mode != new.entry.mode
    {
        notes.push(format!("Mode {} → {}", old.entry.mode.octal(), new.entry.mode.octal()));
    }
    let sides = || diff.old.iter().chain(&diff.new);
    if sides().any(|side| side.text.is_none()) {
        notes.push("Too large to compare.".to_owned());
    } else if diff.is_binary() {
        notes.push("A binary file.".to_owned());
    } else if sides().any(|side| side.entry.mode == Mode::Symlink) {
        notes.push("A symbolic link.".to_owned());
    } else if diff.old_text().is_empty() && diff.new_text().is_empty() {
        notes.push("An empty file.".to_owned());
    }
    notes
}

/// What the lines after a gap stand under, if the gap hides that.
pub fn gap_heading<'d>(diff: &'d FileDiff, gap: &Range<usize>) -> Option<&'d [u8]> {
    let (text, extension) = (diff.new_text(), diff.path().as_path().extension());
    let extension = extension.unwrap_or_default().to_ascii_lowercase();
    match extension.as_encoded_bytes() {
        _ if gap.end >= text.len() => None,
        b"md" | b"markdown" | b"mdx" => blocks::markdown_heading(text, gap.clone()),
        // In prose, git's rule would pick any line.
        b"txt" | b"rst" | b"adoc" => None,
        _ => blocks::heading(text, gap.clone()),
    }
}
