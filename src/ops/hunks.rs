//! The hunks that a person names as `PATH:LINES`.

use std::ops::Range;
use std::path::PathBuf;

use super::comment::new_thread::CountedIn;
use super::comment::selection::Selection;
use super::comment::target::typed_target;
use crate::analysis::{self, ChangedFile, FileHunks};
use crate::error::{Code, Error, Result};
use crate::model::{Mode, RepoPath, Side};
use crate::text::diff::{self, Hunk};
use crate::text::patch::FileDiff;
use crate::workspace::{Workspace, typed_paths};

const MOST_LISTED: usize = 8;

/// Lines of a file as it is now, or of a deleted one as it was.
#[derive(Debug, Clone)]
pub struct FileLines {
    pub path: RepoPath,
    /// The first and the last, counted from 1.
    pub lines: (usize, usize),
}

/// Arguments that are each a path, with or without lines.
#[derive(Default)]
pub struct PathsAndLines {
    pub paths: Vec<RepoPath>,
    pub lines: Vec<FileLines>,
}

impl PathsAndLines {
    pub fn typed(workspace: &Workspace, typed: &[PathBuf]) -> Result<Self> {
        let (mut whole, mut lines) = (Vec::new(), Vec::new());
        for word in typed {
            if word.to_string_lossy().contains([':', '#'])
                && let (path, Some(found)) =
                    typed_target(workspace, word.as_os_str(), &CountedIn::Worktree)?
            {
                lines.push(FileLines { path, lines: found });
            } else {
                whole.push(word.clone());
            }
        }
        Ok(Self { paths: typed_paths(workspace, &whole)?, lines })
    }
}

impl FileLines {
    /// Counted from 0 on the new side, where a deleted file's are all at its start.
    pub fn range_in(&self, diff: &FileDiff) -> Result<Range<usize>> {
        let path = &self.path;
        if diff.is_binary() {
            let hint = format!("name the whole file, as {path}");
            return Err(Code::BadLines.error(format!("{path} has no lines to compare"), hint));
        }
        let side = if diff.new_text().is_empty() { Side::Old } else { Side::New };
        let lines = Selection::lines(self.lines.0, self.lines.1)
            .find(path, diff.text(side), Mode::File)
            .map_err(|error| Code::BadLines.error(error.message, where_hunks_are(diff)))?;
        Ok(if side == Side::Old { 0..0 } else { lines })
    }

    pub fn lacks(&self, what: &str, hint: String) -> Error {
        let (path, lines) = (&self.path, span(self.lines));
        Code::BadLines.error(format!("there is no {what} at {path}:{lines}"), hint)
    }
}

/// The hunks at these lines: of what changed since the review, or if none is there, of the whole change.
pub fn hunks_at(workspace: &Workspace, places: &[FileLines]) -> Result<Vec<FileHunks>> {
    let mut found: Vec<FileHunks> = Vec::new();
    if places.is_empty() {
        return Ok(found);
    }
    let unread = analysis::unread_change(&workspace.current()?)?.comparison.files;
    let files = [unread, analysis::whole_change(workspace)?.files].concat();
    for place in places {
        let (file, hunks) = first_hunks_at(workspace, &files, place)?;
        match found.iter_mut().find(|earlier| earlier.file == *file) {
            Some(earlier) => earlier.hunks.get_or_insert_default().extend(hunks),
            None => found.push(FileHunks { file: file.clone(), hunks: Some(hunks) }),
        }
    }
    Ok(found)
}

fn first_hunks_at<'f>(
    workspace: &Workspace,
    files: &'f [ChangedFile],
    place: &FileLines,
) -> Result<(&'f ChangedFile, Vec<Hunk>)> {
    let mut hint = None;
    for file in files.iter().filter(|file| file.path == place.path) {
        let diff = analysis::diff_of(workspace, file)?;
        let lines = place.range_in(&diff)?;
        let hunks = diff::at_new_lines(&diff.hunks, &lines).map(|at| diff.hunks[at].clone());
        let hunks = Vec::from_iter(hunks);
        if !hunks.is_empty() {
            return Ok((file, hunks));
        }
        hint.get_or_insert_with(|| where_hunks_are(&diff));
    }
    analysis::check_paths(workspace, std::slice::from_ref(&place.path), files)?;
    let renamed = files.iter().find(|file| file.renamed_from.as_ref() == Some(&place.path));
    let hint = hint.or(renamed.map(|file| format!("it is now called {}", file.path)));
    Err(place.lacks("hunk", hint.unwrap_or("`git crit status` lists the changed files".into())))
}

fn where_hunks_are(diff: &FileDiff) -> String {
    if diff.hunks.is_empty() {
        return format!("no line of it changed: name the whole file, as {}", diff.path());
    }
    let mut spans = Vec::from_iter(diff.hunks.iter().take(MOST_LISTED).map(|it| span_of(&it.new)));
    if diff.hunks.len() > MOST_LISTED {
        spans.push("and more".to_owned());
    }
    format!("the lines that changed are {}", spans.join(", "))
}

/// The first and the last, counted from 1. A deletion is at the line above it.
pub fn typed_lines(lines: &Range<usize>) -> (usize, usize) {
    let last = lines.end.max(1);
    (last.min(lines.start + 1), last)
}

pub fn span_of(lines: &Range<usize>) -> String {
    span(typed_lines(lines))
}

fn span((first, last): (usize, usize)) -> String {
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}
