//! Takes threads' changes back out of the working tree.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::files::refusal;
use super::plan::{RewritePlan, Rewritten, write_and_record};
use crate::analysis::{self, Upstream};
use crate::error::{Code, Error, Result};
use crate::git::{self, FileContent};
use crate::model::{FileWork, Intent, Label, Reason, RepoPath, Status, StatusChange, Thread, Time};
use crate::ops::report::everything_as_diffs;
use crate::text::diff;
use crate::text::patch::{FileDiff, FileSide};
use crate::text::rewrite::{self, Edit};
use crate::workspace::Workspace;

/// One file's part of a thread's change.
struct FileFix {
    label: Label,
    /// From the before snapshot to the after snapshot.
    made_between: (Time, Time),
    /// Where the file is now.
    path: RepoPath,
    /// The whole before and after versions, with only the thread's hunks.
    diff: FileDiff,
}

impl FileFix {
    /// Whether it edited lines, and did not add, delete or replace the file.
    fn is_of_lines(&self) -> bool {
        !self.diff.is_binary() && self.diff.old.is_some() && self.diff.new.is_some()
    }

    /// The edits that undo it in this file. None unless its text is there.
    fn undo_in(&self, file: Option<&FileContent>) -> Option<Vec<Edit>> {
        let now = file.and_then(|file| file.text.as_ref());
        let after = self.diff.new.as_ref().and_then(|side| side.text.as_ref());
        if self.is_of_lines() {
            return rewrite::undo(self.diff.old_text(), after?, &self.diff.hunks, now?);
        }
        let is_as_it_was_left = match (now, after) {
            (Some(now), Some(after)) => diff::in_endings_of(after, now) == *after,
            _ => file.is_none() && self.diff.new.is_none(),
        };
        let lines = 0..now.map_or(0, |now| now.len());
        if is_as_it_was_left { Some(vec![Edit { lines, bytes: Vec::new() }]) } else { None }
    }

    /// Only changes made over the same time can be the same hunk. Otherwise one came on top of the other.
    fn is_concurrent_with(&self, other: &Self) -> bool {
        self.made_between.0 < other.made_between.1 && other.made_between.0 < self.made_between.1
    }
}

/// Undoes just these threads' changes, and reopens them.
pub fn revert(workspace: &mut Workspace, labels: &[Label], dry_run: bool) -> Result<Rewritten> {
    let mut plan = RewritePlan::new(workspace, labels)?;
    if let Some(Thread { label, .. }) = plan.threads.iter().find(|it| it.rejection().is_some()) {
        let hint = format!("bring its hunks back with `git crit reject --undo {label}`");
        return Err(Code::BadInput.error(format!("{label} is a rejection, and has no work"), hint));
    }
    let mut fixes = fixes_of(workspace, &plan.threads, None)?;
    let with_a_change: BTreeSet<Label> = fixes.iter().map(|fix| fix.label).collect();
    if let Some(label) = labels.iter().find(|label| !with_a_change.contains(label)) {
        let hint = format!("to ask again, use `git crit reopen {label}`");
        return Err(Code::Conflict.error(format!("{label} has no change to revert"), hint));
    }
    let others = unnamed_fixes(workspace, &with_a_change, &fixes)?;
    // A fix that a later one was made on top of is there again once that one is undone.
    while !fixes.is_empty() {
        let count = fixes.len();
        fixes = undo_what_is_there(workspace, &mut plan, fixes, &others)?;
        if fixes.len() == count {
            let FileFix { label, path, .. } = &fixes[0];
            let message =
                format!("the change of {label} is no longer in {path} exactly as it was made");
            return Err(by_hand(*label, message));
        }
    }
    write_and_record(workspace, "revert", plan, &StatusChange::to(Status::Open), dry_run)
}

/// These threads' work, or for one with none the change in its region. With `only_in`, just that in these files.
fn fixes_of(
    workspace: &Workspace,
    threads: &[Thread],
    only_in: Option<&BTreeSet<&RepoPath>>,
) -> Result<Vec<FileFix>> {
    let (state, threads, mut fixes) = (workspace.current()?, Vec::from_iter(threads), Vec::new());
    let paths = analysis::by_branch(workspace, &threads, analysis::paths_now)?;
    let works = analysis::by_branch(workspace, &threads, analysis::works_of)?;
    for ((thread, own_path), work) in threads.into_iter().zip(paths).zip(works) {
        let is_wanted = |path: &RepoPath| only_in.is_none_or(|paths| paths.contains(path));
        let mut diffs: Vec<(RepoPath, FileDiff)> = Vec::new();
        for file in &work.files {
            let is_own = Some(&file.path) == thread.latest_path();
            let path = if is_own { own_path.as_ref().unwrap_or(&file.path) } else { &file.path };
            if is_wanted(path) {
                diffs.push((
                    path.clone(),
                    as_on_disk(workspace, thread, analysis::diff_of_work(workspace, file)?)?,
                ));
            }
        }
        let mut upstream = Upstream::Unaffected;
        match own_path {
            Some(path) if is_wanted(&path) => {
                let compared = analysis::compare_fix(&state, thread, &path)?;
                upstream = compared.upstream;
                // What is only beside another request's lines is not shared with it.
                if work.files.is_empty() && (only_in.is_none() || !thread.can_have_work()) {
                    diffs.extend(compared.diff(state.repo)?.map(|diff| (path, diff)));
                }
            }
            None if only_in.is_none() && thread.is_on_whole_review() => {
                upstream =
                    analysis::between_snapshots(&state, thread)?.map_or(upstream, |(_, it)| it);
                if work.files.is_empty() {
                    for diff in everything_as_diffs(workspace, thread, &[])? {
                        diffs.push((diff.path().clone(), as_on_disk(workspace, thread, diff)?));
                    }
                }
            }
            _ => {}
        }
        if only_in.is_none() {
            check_is_all_its_own(thread.label, upstream)?;
            leave_unseen_files(workspace, thread, &mut diffs)?;
        }
        let until = thread.after_event().map_or(Time(i64::MAX), |(event, _)| event.at);
        let (label, made_between) = (thread.label, (thread.events()[0].at, until));
        fixes.extend(diffs.into_iter().map(|(path, diff)| FileFix {
            label,
            made_between,
            path,
            diff,
        }));
    }
    Ok(fixes)
}

/// A file that the before snapshot could not see looks new, but may have been there all along.
fn leave_unseen_files(
    workspace: &Workspace,
    thread: &Thread,
    diffs: &mut Vec<(RepoPath, FileDiff)>,
) -> Result<()> {
    // The thread's own file was read whether or not a snapshot would take it.
    let added = diffs.iter().filter(|(_, diff)| {
        diff.old.is_none() && Some(diff.path()) != thread.opening().path.as_ref()
    });
    let unseen = workspace
        .unseen_by(&thread.opening().before, added.map(|(path, _)| path.clone()).collect())?;
    let unseen = BTreeSet::from_iter(unseen);
    diffs.retain(|(path, _)| !unseen.contains(path));
    Ok(())
}

/// A snapshot has git's line endings, and LFS pointers for content. The thread's own file
/// is also kept as it was on disk.
fn as_on_disk(workspace: &Workspace, thread: &Thread, mut diff: FileDiff) -> Result<FileDiff> {
    let own = [thread.opening().before.file, thread.after().and_then(|after| after.capture.file)];
    let mut is_filtered = false;
    for (side, own) in [&mut diff.old, &mut diff.new].into_iter().zip(own) {
        let Some(FileSide { path, entry, text: Some(text) }) = side else { continue };
        if entry.mode.is_regular_file() && own.is_none_or(|own| own.blob != entry.id) {
            let on_disk = git::as_checked_out(&workspace.repo, path, text)?;
            is_filtered |= on_disk.len() != text.len() || on_disk.is_binary();
            *text = on_disk;
        }
    }
    // The hunks are those of the stored lines, which such a filter does not keep apart.
    Ok(if is_filtered { FileDiff::new(diff.old, diff.new) } else { diff })
}

/// The changes in the same files that other threads on lines asked for.
fn unnamed_fixes(
    workspace: &Workspace,
    named: &BTreeSet<Label>,
    fixes: &[FileFix],
) -> Result<Vec<FileFix>> {
    let could_share = |thread: &Thread| {
        let has_stated_work =
            thread.stored_work().iter().flat_map(FileWork::reasons).any(|it| it == Reason::Stated);
        let intent = thread.opening().intent;
        let wants_a_change =
            intent == Intent::Change || (intent == Intent::Note && thread.handling().is_some());
        let is_live_or_changed = (thread.after().is_none_or(|after| after.changed)
            || !thread.stored_work().is_empty())
            && !thread.is_declined()
            && !thread.is_deleted();
        wants_a_change
            && is_live_or_changed
            && (thread.opening().anchor.is_some() || has_stated_work)
            && !named.contains(&thread.label)
            && thread.followed_round().is_none()
    };
    let paths = fixes.iter().map(|fix| &fix.path).collect();
    fixes_of(workspace, &workspace.threads(could_share)?, Some(&paths))
}

/// Adds to the plan the fixes whose text is there, and returns the rest.
fn undo_what_is_there(
    workspace: &Workspace,
    plan: &mut RewritePlan,
    fixes: Vec<FileFix>,
    others: &[FileFix],
) -> Result<Vec<FileFix>> {
    let mut by_path: BTreeMap<RepoPath, Vec<FileFix>> = BTreeMap::new();
    for fix in fixes {
        by_path.entry(fix.path.clone()).or_default().push(fix);
    }
    let mut waiting = Vec::new();
    for (path, fixes) in by_path {
        let now = plan.file(&workspace.repo, &path)?.becomes.clone();
        let mut placed = Vec::new();
        for fix in fixes {
            match fix.undo_in(now.as_ref()) {
                Some(edits) => placed.push((fix, edits)),
                None => waiting.push(fix),
            }
        }
        let unnamed = others.iter().filter(|other| other.path == path);
        let unnamed = unnamed.filter_map(|other| Some((other, other.undo_in(now.as_ref())?)));
        check_not_shared(&placed, &unnamed.collect::<Vec<_>>())?;
        let labels: Vec<Label> = placed.iter().map(|(fix, _)| fix.label).collect();
        let mut set = |path: &RepoPath, content: Option<FileContent>| {
            let file = plan.file(&workspace.repo, path)?;
            file.threads.extend(&labels);
            Ok::<_, Error>(std::mem::replace(&mut file.becomes, content))
        };
        let replaced = placed.iter().find(|(fix, _)| !fix.is_of_lines());
        let mut text = replaced.and_then(|(fix, _)| fix.diff.old.as_ref()?.text.clone());
        if let (None, Some(now)) = (replaced, &now) {
            let lines = now.text.clone().unwrap_or_default();
            text = Some(Arc::new(rewrite::apply(&lines, distinct_edits(&placed)?)));
        }
        let moved = placed.iter().find(|(fix, _)| fix.diff.has_change_without_lines());
        if let Some((whole, _)) = replaced.or(moved) {
            set(&path, None)?;
            let Some(old) = &whole.diff.old else { continue };
            let home = if old.path == *whole.diff.path() { &path } else { &old.path };
            let Some(text) = text else {
                return Err(cannot_restore(whole.label, home, "its earlier content was not kept"));
            };
            if set(home, Some(FileContent::new(old.entry.mode, text)))?.is_some() {
                return Err(cannot_restore(whole.label, home, "another file is there now"));
            }
        } else if let Some((now, text)) = now.zip(text)
            && !placed.is_empty()
        {
            set(&path, Some(FileContent::new(now.mode, text)))?;
        }
    }
    Ok(waiting)
}

fn check_is_all_its_own(label: Label, upstream: Upstream) -> Result<()> {
    if upstream != Upstream::Conflict {
        return Ok(());
    }
    let why = "is mixed with upstream's edits, which would be undone too";
    Err(by_hand(label, format!("the change of {label} {why}")))
}

fn check_not_shared(
    named: &[(FileFix, Vec<Edit>)],
    unnamed: &[(&FileFix, Vec<Edit>)],
) -> Result<()> {
    for (fix, edits) in named {
        let shares = |(other, theirs): &&(&FileFix, Vec<Edit>)| {
            fix.is_concurrent_with(other)
                && edits.iter().any(|edit| theirs.iter().any(|their| edit.collides_with(their)))
        };
        let sharers: Vec<String> =
            unnamed.iter().filter(shares).map(|(other, _)| other.label.to_string()).collect();
        if !sharers.is_empty() {
            let FileFix { label, path, .. } = fix;
            let message = format!("{label} shares a hunk in {path} with {}", sharers.join(", "));
            let command = format!("git crit revert {label} {}", sharers.join(" "));
            return Err(refusal(message, format!("revert them together with `{command}`")));
        }
    }
    Ok(())
}

/// A hunk that several fixes share is undone once, by the one that has the most of it.
fn distinct_edits(placed: &[(FileFix, Vec<Edit>)]) -> Result<Vec<Edit>> {
    let mut all: Vec<(&FileFix, &Edit)> =
        placed.iter().flat_map(|(fix, edits)| edits.iter().map(move |edit| (fix, edit))).collect();
    all.sort_by_key(|(fix, edit)| {
        (Reverse(edit.lines.len()), fix.made_between.0, Reverse(fix.made_between.1))
    });
    let mut kept: Vec<(&FileFix, &Edit)> = Vec::new();
    for (fix, edit) in all {
        let overlaps =
            |other: &Edit| edit.lines.start < other.lines.end && other.lines.start < edit.lines.end;
        let is_in_the_way = |(other, theirs): &&(&FileFix, &Edit)| {
            overlaps(theirs)
                || (other.label != fix.label
                    && fix.is_concurrent_with(other)
                    && edit.collides_with(theirs))
        };
        match kept.iter().find(is_in_the_way) {
            None => kept.push((fix, edit)),
            Some((_, theirs)) if theirs.contains(edit) => {}
            Some((other, _)) => {
                let why = format!("its change partly overlaps that of {}", other.label);
                return Err(cannot_restore(fix.label, &fix.path, &why));
            }
        }
    }
    Ok(kept.into_iter().map(|(_, edit)| edit.clone()).collect())
}

fn cannot_restore(label: Label, path: &RepoPath, why: &str) -> Error {
    by_hand(label, format!("{path} cannot be put back for {label}: {why}"))
}

fn by_hand(label: Label, message: String) -> Error {
    refusal(message, format!("see it with `git crit diff {label}` and undo it by hand"))
}
