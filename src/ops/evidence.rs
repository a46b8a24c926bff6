//! The snapshots that are taken with a report, or when a thread is sent back.

use std::ffi::OsStr;

use foldhash::HashMap;
use rayon::prelude::*;

use super::comment::new_thread::CountedIn;
use super::comment::place::is_text_on_disk;
use super::comment::target::typed_target;
use crate::analysis::{self, Evidence};
use crate::error::{Code, Result};
use crate::model::{After, Capture, Label, RepoPath, Stated, Status, Thread, Work};
use crate::workspace::{BranchState, Workspace};

/// A snapshot for each thread, or the reason why there is none.
#[derive(Default)]
pub struct AfterSnapshots(pub HashMap<Label, Result<After>>);

impl AfterSnapshots {
    pub fn of(&self, label: Label) -> Option<After> {
        self.0.get(&label)?.clone().ok()
    }

    /// A declined thread has no work.
    pub fn of_report(&self, label: Label, declined: bool) -> Option<After> {
        let mut after = self.of(label)?;
        if declined && let Some(work) = &mut after.work {
            *work = Work::none(work.outcome);
        }
        Some(after)
    }
}

/// `PATH` or `PATH:LINES`, as typed in the current folder.
pub fn typed_statement(workspace: &Workspace, typed: &OsStr) -> Result<Stated> {
    let (path, lines) = typed_target(workspace, typed, &CountedIn::Worktree)?;
    if let Some((start, end)) = lines
        && (start == 0 || start > end)
    {
        let message = format!("{start}-{end} is not a range of lines");
        return Err(Code::BadLines.error(message, format!("write it as {path}:12 or {path}:12-14")));
    }
    Ok(Stated { path, lines: lines.map(|(start, end)| start - 1..end) })
}

/// The same from JSON, where paths start at the root.
pub fn statements_from_root(workspace: &Workspace, given: &[String]) -> Result<Vec<Stated>> {
    let statement = |given: &String| {
        if given.is_empty() {
            return typed_statement(workspace, OsStr::new(given));
        }
        // An unusual name comes in git's quotes, with any lines after them.
        let (name, lines) = given.split_at(given.rfind('"').map_or(given.len(), |quote| quote + 1));
        let mut typed =
            workspace.root()?.join(RepoPath::from_text(name).as_path()).into_os_string();
        typed.push(lines);
        typed_statement(workspace, &typed)
    };
    given.iter().map(statement).collect()
}

/// One snapshot in each worktree that has some of these threads, and each one's work in it.
pub fn take_after_snapshots(
    workspace: &Workspace,
    threads: &[&Thread],
    also: &[Stated],
) -> Result<AfterSnapshots> {
    if also.iter().any(|stated| stated.path.is_root())
        && let Some(thread) = threads.iter().find(|thread| !thread.is_on_whole_review())
    {
        let message =
            format!("{} is not on the whole review, so it cannot claim every file", thread.label);
        return Err(Code::BadPath.error(message, "name each file or folder that you edited for it"));
    }
    snapshots(workspace, threads, |state, group, afters| {
        let end = |(thread, after): (&&Thread, &After)| {
            (after.capture, after.moved_to.clone().or(thread.opening().path.clone()))
        };
        let (ends, scan) = (group.iter().zip(&*afters).map(end).collect(), state.scan()?);
        let evidence = Evidence {
            ends,
            left_out: &scan.left_out,
            also,
            requests: &state.requests()?,
            is_brief: false,
        };
        match analysis::find_work(state, group, &evidence) {
            Ok(works) => {
                for (after, work) in afters.iter_mut().zip(works) {
                    after.work = Some(work);
                }
                Ok(())
            }
            // A file that cannot be read must not cost the report, unless a statement would go with it.
            Err(_) if also.is_empty() => Ok(()),
            Err(cause) => Err(cause),
        }
    })
}

/// For those of these threads that are not open: the files from which their next attempt starts.
pub fn snapshots_for_sending_back(
    workspace: &Workspace,
    threads: &[Thread],
) -> Result<AfterSnapshots> {
    let closed = threads.iter().filter(|thread| thread.status() != Status::Open);
    snapshots(workspace, &Vec::from_iter(closed), |_, _, _| Ok(()))
}

fn snapshots(
    workspace: &Workspace,
    threads: &[&Thread],
    complete: impl Fn(&BranchState, &[&Thread], &mut [After]) -> Result<()>,
) -> Result<AfterSnapshots> {
    let afters =
        analysis::by_branch(workspace, threads, |state, group| match snapshots_in(state, group) {
            Ok(mut afters) => {
                complete(state, group, &mut afters)?;
                Ok(afters.into_iter().map(Ok).collect())
            }
            Err(cause) => Ok(vec![Err(cause); group.len()]),
        })?;
    Ok(AfterSnapshots(threads.iter().map(|thread| thread.label).zip(afters).collect()))
}

fn snapshots_in(state: &BranchState, threads: &[&Thread]) -> Result<Vec<After>> {
    if !threads.iter().all(|thread| state.shows_work_on(thread)) {
        state.require_worktree()?;
    }
    let paths = analysis::paths_now(state, threads)?;
    let (mut versions, mut as_read) = (HashMap::default(), Vec::new());
    for path in paths.iter().flatten() {
        if versions.contains_key(path) {
            continue;
        }
        let file = state.file_now(path)?;
        versions.insert(path, state.workspace.version_of(file.as_ref())?);
        if let Some(file) = file
            && is_text_on_disk(state, path, &file)
        {
            as_read.push((path.clone(), file));
        }
    }
    let (capture, _) = state.capture(&as_read)?;
    let after = |(thread, path): (&&Thread, &Option<_>)| {
        Ok(After {
            branch: state.branch.id,
            capture: Capture { file: path.as_ref().and_then(|path| versions[path]), ..capture },
            moved_to: if *path == thread.opening().path { None } else { path.clone() },
            changed: analysis::is_changed_now(state, thread, path.as_ref())?,
            work: None,
            commit: analysis::anchor_now(state, thread)?,
        })
    };
    threads.par_iter().zip(&paths).map(after).collect()
}
