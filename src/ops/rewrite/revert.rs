//! Takes threads' changes back out of the working tree.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::files::refusal;
use super::plan::{RewritePlan, Rewritten, write_and_record};
use crate::analysis::{self, Upstream};
use crate::error::{Code, Error, Result};
use crate::git::{self, FileContent, Repo};
use crate::model::{Intent, Label, RepoPath, Status, StatusChange, Thread, Time};
use crate::ops::report::everything_as_diffs;
use crate::text::diff;
use crate::text::lines::Text;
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
    /// Whether it only edited lines, and did not add, delete or rename the file or change its mode.
    fn is_of_lines(&self) -> bool {
        let sides = self.diff.old.as_ref().zip(self.diff.new.as_ref());
        !self.diff.is_binary()
            && sides
                .is_some_and(|(old, new)| old.path == new.path && old.entry.mode == new.entry.mode)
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
        let (lines, bytes) = (0..now.map_or(0, |now| now.len()), self.diff.old_text().bytes());
        is_as_it_was_left.then(|| vec![Edit { lines, bytes: bytes.to_vec() }])
    }

    /// Only changes made over the same time can be the same hunk. Otherwise one came on top of the other.
    fn is_concurrent_with(&self, other: &Self) -> bool {
        self.made_between.0 < other.made_between.1 && other.made_between.0 < self.made_between.1
    }
}

/// Undoes just these threads' changes, and reopens them.
pub fn revert(workspace: &mut Workspace, labels: &[Label], dry_run: bool) -> Result<Rewritten> {
    let mut plan = RewritePlan::new(workspace, labels)?;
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

/// These threads' changes, in all files or only in some.
fn fixes_of(
    workspace: &Workspace,
    threads: &[Thread],
    only_in: Option<&BTreeSet<&RepoPath>>,
) -> Result<Vec<FileFix>> {
    let (state, repo, mut fixes) = (workspace.current()?, &workspace.repo, Vec::new());
    let paths = analysis::by_branch(workspace, &Vec::from_iter(threads), analysis::paths_now)?;
    for (thread, path) in threads.iter().zip(paths) {
        let until = thread.after_event().map_or(Time(i64::MAX), |(event, _)| event.at);
        let (label, made_between) = (thread.label, (thread.events()[0].at, until));
        let Some(path) = path else {
            let upstream = analysis::between_snapshots(&state, thread)?.map(|(_, it)| it);
            check_is_all_its_own(label, upstream.unwrap_or_default())?;
            for diff in everything_as_diffs(workspace, thread, &[])? {
                let diff =
                    FileDiff::new(as_checked_out(repo, diff.old)?, as_checked_out(repo, diff.new)?);
                fixes.push(FileFix { label, made_between, path: diff.path().clone(), diff });
            }
            continue;
        };
        if only_in.is_some_and(|paths| !paths.contains(&path)) {
            continue;
        }
        let compared = analysis::compare_fix(&state, thread, &path)?;
        if only_in.is_none() {
            check_is_all_its_own(label, compared.upstream)?;
        }
        fixes.extend(compared.diff(repo)?.map(|diff| FileFix { label, made_between, path, diff }));
    }
    Ok(fixes)
}

/// A snapshot has content as git stores it, which a filter may have changed.
fn as_checked_out(repo: &Repo, side: Option<FileSide>) -> Result<Option<FileSide>> {
    let Some(mut side) = side else { return Ok(None) };
    if let Some(text) = side.text.take()
        && side.entry.mode.is_regular_file()
    {
        side.text = Some(Arc::new(Text::new(git::checkout_bytes(repo, &side.path, &text)?)));
    }
    Ok(Some(side))
}

/// The changes in the same files that other threads on lines asked for.
fn unnamed_fixes(
    workspace: &Workspace,
    named: &BTreeSet<Label>,
    fixes: &[FileFix],
) -> Result<Vec<FileFix>> {
    let could_share = |thread: &Thread| {
        let intent = thread.opening().intent;
        let wants_a_change =
            intent == Intent::Change || (intent == Intent::Note && thread.handling().is_some());
        let is_live_or_changed = thread.after().is_none_or(|after| after.changed)
            && !thread.is_declined()
            && !thread.is_deleted();
        wants_a_change
            && is_live_or_changed
            && thread.opening().anchor.is_some()
            && !named.contains(&thread.label)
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
        if let Some((whole, _)) = placed.iter().find(|(fix, _)| !fix.is_of_lines()) {
            set(&path, None)?;
            let Some(old) = &whole.diff.old else { continue };
            let home = if old.path == *whole.diff.path() { &path } else { &old.path };
            let Some(text) = old.text.clone() else {
                return Err(cannot_restore(whole.label, home, "its earlier content was not kept"));
            };
            if set(home, Some(FileContent::new(old.entry.mode, text)))?.is_some() {
                return Err(cannot_restore(whole.label, home, "another file is there now"));
            }
        } else if let Some(now) = now
            && !placed.is_empty()
        {
            let text = rewrite::apply(&now.text.unwrap_or_default(), distinct_edits(&placed)?);
            set(&path, Some(FileContent::new(now.mode, Arc::new(text))))?;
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
