//! The threads as an editor needs them: by file, and in text that may not be saved yet.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::comment::new_thread::CountedIn;
use super::comment::place::counted_text;
use super::drafts::DisplayedLines;
use super::list::{Filter, list};
use super::report::region_reports;
use super::resolve::{Handling, handle};
use super::select::stored_threads;
use crate::analysis::{self, LocatedThread, Sides};
use crate::error::{Code, Result};
use crate::git;
use crate::model::{Label, RepoPath, Side, SourceName, Status, Thread};
use crate::text::diff;
use crate::text::lines::Text;
use crate::workspace::{Workspace, read_rounds};

/// The branch's threads that are on files, resolved ones too, as they are on disk.
pub fn threads_by_file(workspace: &Workspace) -> Result<BTreeMap<RepoPath, Vec<LocatedThread>>> {
    let mut files: BTreeMap<RepoPath, Vec<LocatedThread>> = BTreeMap::new();
    let threads = list(workspace, &Filter { all: true, ..Filter::default() })?.threads;
    for located in in_working_tree(workspace, threads) {
        if let Some(path) = located.location.path.clone() {
            files.entry(path).or_default().push(located);
        }
    }
    Ok(files)
}

/// For programs that take every line number for one of the file on disk. A thread on the old
/// side gets no lines, and one from a round on some other version is looked for on disk.
pub fn in_working_tree(
    workspace: &Workspace,
    mut threads: Vec<LocatedThread>,
) -> Vec<LocatedThread> {
    for located in threads.iter_mut().filter(|located| located.thread.opening().side == Side::Old) {
        located.location.lines = None;
    }
    unpin(workspace, &mut threads);
    threads
}

pub fn unpin(workspace: &Workspace, threads: &mut [LocatedThread]) {
    let mut pinned: BTreeMap<RepoPath, Vec<&mut LocatedThread>> = BTreeMap::new();
    for located in threads.iter_mut().filter(|located| located.thread.opening().pinned.is_some()) {
        if let Some(path) = located.location.path.clone() {
            pinned.entry(path).or_default().push(located);
        }
    }
    for (path, threads) in pinned {
        let text = counted_text(workspace, &path, &CountedIn::Worktree).ok().flatten();
        follow_into(workspace, &path, text.unwrap_or_default(), threads);
    }
}

/// Moves one file's threads to where their text is in a buffer.
pub fn follow_into<'s>(
    workspace: &Workspace,
    path: &RepoPath,
    buffer: Arc<Text>,
    threads: impl IntoIterator<Item = &'s mut LocatedThread>,
) {
    let movable: Vec<&mut LocatedThread> =
        threads.into_iter().filter(|located| located.thread.opening().side == Side::New).collect();
    let plain: Vec<&Thread> = movable.iter().map(|located| &located.thread).collect();
    let locations = analysis::locate_in_text(workspace, path, buffer, &plain);
    for (located, location) in movable.into_iter().zip(locations) {
        located.location = location;
    }
}

/// Handles those of these threads whose suggestion an editor has made and then saved.
pub fn handle_applied(workspace: &mut Workspace, labels: &[Label]) -> Result<()> {
    let mut threads = stored_threads(workspace, labels)?;
    threads.retain(|thread| thread.status() == Status::Open && !thread.is_deleted());
    let mut applied = Vec::new();
    for report in region_reports(workspace, analysis::locate_threads(workspace, threads)?)? {
        let (thread, change) = (&report.located.thread, &report.change);
        let suggestion = thread.opening().suggestion.as_deref().unwrap_or_default();
        let wanted: Vec<&[u8]> = suggestion.lines().map(str::as_bytes).collect();
        let there: Vec<&[u8]> =
            change.after.iter().flat_map(|after| after.text.contents()).collect();
        let is_there = if wanted.is_empty() {
            report.located.location.outdated
        } else {
            there.windows(wanted.len()).any(|lines| lines == wanted)
        };
        if change.is_changed() && is_there {
            applied.push(thread.label);
        }
    }
    if !applied.is_empty() {
        let summary = "Applied the suggestion in an editor.";
        handle(workspace, &applied, &Handling { summary, ..Handling::default() })?;
    }
    Ok(())
}

/// The file to open for this path of a comparison, and from 1 the line that stands in it now where
/// these lines were seen.
pub fn place_on_disk(
    workspace: &Workspace,
    sides: &Sides,
    path: &RepoPath,
    seen: Option<&DisplayedLines>,
) -> Result<(PathBuf, usize)> {
    let (root, rounds) = (workspace.repo.root()?, read_rounds(workspace)?);
    let missing =
        || Code::BadPath.error("there is no such file on disk to edit", "comment on it instead");
    let (file, now) = match sides.round.and_then(|id| rounds.by_id(id)).map(|round| &round.source) {
        Some(SourceName::Document { name, file }) if name == path => {
            let file = root.join(file.as_ref().ok_or_else(missing)?);
            let bytes = std::fs::read(&file).map_err(|_| missing())?;
            (file, Some(Arc::new(Text::new(bytes))))
        }
        _ if workspace.current()?.worktree != Some(0) => {
            let message = format!("{} is not checked out here", workspace.branch().title());
            return Err(Code::NoWorktree.error(message, "check it out to edit its files"));
        }
        _ if path.is_root() => return Err(missing()),
        _ => (
            root.join(path.as_path()),
            git::disk_file(&workspace.repo, path)?.ok_or_else(missing)?.text,
        ),
    };
    let line = seen.zip(now).map_or(0, |(seen, now)| {
        diff::follow_line(&diff::content_hunks(&seen.text, &now), seen.lines.start)
    });
    Ok((file, line + 1))
}
