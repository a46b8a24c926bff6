//! Takes threads' changes back out of the working tree.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::plan::{RewritePlan, Rewritten, planned, threads_to_rewrite, write_and_record};
use crate::analysis::{self, Upstream};
use crate::error::{Code, Error, Result};
use crate::git::{self, FileContent, Repo};
use crate::model::{Intent, Label, RepoPath, Status, StatusChange, Thread, Time};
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
        let (now, after) = (
            file.and_then(|file| file.text.as_ref()),
            self.diff.new.as_ref().and_then(|side| side.text.as_ref()),
        );
        if self.is_of_lines() {
            return rewrite::undo(self.diff.old_text(), after?, &self.diff.hunks, now?);
        }
        let is_as_it_was_left = match (now, after) {
            (Some(now), Some(after)) => diff::in_endings_of(after, now) == *after,
            _ => file.is_none() && self.diff.new.is_none(),
        };
        is_as_it_was_left.then(|| {
            vec![Edit {
                lines: 0..now.map_or(0, |now| now.len()),
                bytes: self.diff.old_text().bytes().to_vec(),
            }]
        })
    }

    /// Only changes made over the same time can be the same hunk. Otherwise one came on top of the other.
    fn is_concurrent_with(&self, other: &Self) -> bool {
        self.made_between.0 < other.made_between.1 && other.made_between.0 < self.made_between.1
    }
}

/// Undoes just these threads' changes, and reopens them.
pub fn revert(workspace: &mut Workspace, labels: &[Label], dry_run: bool) -> Result<Rewritten> {
    let threads = threads_to_rewrite(workspace, labels)?;
    let mut fixes = fixes_of(workspace, &threads.iter().collect::<Vec<_>>(), None)?;
    let with_a_change: BTreeSet<Label> = fixes.iter().map(|fix| fix.label).collect();
    if let Some(label) = labels.iter().find(|label| !with_a_change.contains(label)) {
        return Err(Code::Conflict.error(
            format!("{label} has no change to revert"),
            format!("to ask again, use `git crit reopen {label}`"),
        ));
    }
    let others = unnamed_fixes(workspace, &with_a_change, &fixes)?;
    let mut plan = RewritePlan::default();
    // A fix that a later one was made on top of is there again once that one is undone.
    while !fixes.is_empty() {
        let count = fixes.len();
        fixes = undo_what_is_there(workspace, &mut plan, fixes, &others)?;
        if fixes.len() == count {
            let FileFix { label, path, .. } = &fixes[0];
            return Err(Code::Conflict.error(
                format!("the change of {label} is no longer in {path} exactly as it was made"),
                format!(
                    "see it with `git crit diff {label}` and undo it by hand; nothing was changed"
                ),
            ));
        }
    }
    write_and_record(
        workspace,
        "revert",
        (threads, plan),
        dry_run,
        |_, _| Ok(()),
        |transaction, thread, (), replaced| {
            transaction
                .set_status(thread, StatusChange { replaced, ..StatusChange::to(Status::Open) })
        },
    )
}

/// These threads' changes, in all files or only in some.
fn fixes_of(
    workspace: &Workspace,
    threads: &[&Thread],
    only_in: Option<&BTreeSet<&RepoPath>>,
) -> Result<Vec<FileFix>> {
    let state = workspace.current()?;
    let mut fixes = Vec::new();
    for (thread, path) in threads.iter().zip(analysis::current_paths(workspace, threads)?) {
        let made_between = (
            thread.events()[0].at,
            thread.after_event().map_or(Time(i64::MAX), |(event, _)| event.at),
        );
        let fix = |path: RepoPath, diff: FileDiff| FileFix {
            label: thread.label,
            made_between,
            path,
            diff,
        };
        match path {
            Some(path) if only_in.is_some_and(|paths| !paths.contains(&path)) => {}
            Some(path) => {
                let compared = analysis::compare_fix(&state, thread, &path)?;
                if only_in.is_none() {
                    check_is_all_its_own(thread.label, compared.upstream)?;
                }
                fixes.extend(compared.diff(&workspace.repo)?.map(|diff| fix(path, diff)));
            }
            None => {
                let upstream =
                    analysis::between_snapshots(&state, thread)?.map(|(_, upstream)| upstream);
                check_is_all_its_own(thread.label, upstream.unwrap_or_default())?;
                for diff in analysis::file_diffs(
                    &workspace.repo,
                    &analysis::everything_changed(workspace, thread)?.files,
                )? {
                    let on_disk = FileDiff::new(
                        as_checked_out(&workspace.repo, diff.old)?,
                        as_checked_out(&workspace.repo, diff.new)?,
                    );
                    fixes.push(fix(on_disk.path().clone(), on_disk));
                }
            }
        }
    }
    Ok(fixes)
}

/// A snapshot has content as git stores it, which a filter may have changed.
fn as_checked_out(repo: &Repo, side: Option<FileSide>) -> Result<Option<FileSide>> {
    let Some(side) = side else { return Ok(None) };
    let text = side.text.filter(|_| side.entry.mode.is_regular_file());
    let text = text
        .map(|text| {
            git::checkout_bytes(repo, &side.path, &text).map(|bytes| Arc::new(Text::new(bytes)))
        })
        .transpose()?;
    Ok(Some(FileSide { text, ..side }))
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
            && workspace.branch().has(thread)
    };
    let threads = workspace.store().threads(&workspace.repo, could_share)?.threads;
    fixes_of(
        workspace,
        &threads.iter().collect::<Vec<_>>(),
        Some(&fixes.iter().map(|fix| &fix.path).collect()),
    )
}

/// Adds to the plan the fixes whose text is there, and returns the rest.
fn undo_what_is_there(
    workspace: &Workspace,
    plan: &mut RewritePlan,
    fixes: Vec<FileFix>,
    others: &[FileFix],
) -> Result<Vec<FileFix>> {
    let mut by_path: BTreeMap<RepoPath, Vec<FileFix>> = BTreeMap::new();
    fixes.into_iter().for_each(|fix| by_path.entry(fix.path.clone()).or_default().push(fix));
    let mut waiting = Vec::new();
    for (path, fixes) in by_path {
        let now = planned(&workspace.repo, plan, &path)?.becomes.clone();
        let mut placed = Vec::new();
        for fix in fixes {
            match fix.undo_in(now.as_ref()) {
                Some(edits) => placed.push((fix, edits)),
                None => waiting.push(fix),
            }
        }
        let unnamed = others
            .iter()
            .filter(|other| other.path == path)
            .filter_map(|other| Some((other, other.undo_in(now.as_ref())?)));
        check_not_shared(&placed, &unnamed.collect::<Vec<_>>())?;
        let labels: Vec<Label> = placed.iter().map(|(fix, _)| fix.label).collect();
        let mut set = |path: &RepoPath, content: Option<FileContent>| {
            let file = planned(&workspace.repo, plan, path)?;
            file.threads.extend(&labels);
            Ok::<_, Error>(std::mem::replace(&mut file.becomes, content))
        };
        if let Some((whole, _)) = placed.iter().find(|(fix, _)| !fix.is_of_lines()) {
            set(&path, None)?;
            let Some(old) = &whole.diff.old else { continue };
            let home = if old.path == *whole.diff.path() { &path } else { &old.path };
            let text = old.text.clone().ok_or_else(|| {
                cannot_restore(whole.label, home, "its earlier content was not kept")
            })?;
            if set(home, Some(FileContent::new(old.entry.mode, text)))?.is_some() {
                return Err(cannot_restore(whole.label, home, "another file is there now"));
            }
        } else if let Some(now) = now.filter(|_| !placed.is_empty()) {
            let text = rewrite::apply(
                now.text.as_deref().unwrap_or(&Text::default()),
                distinct_edits(&placed)?,
            );
            set(&path, Some(FileContent::new(now.mode, Arc::new(text))))?;
        }
    }
    Ok(waiting)
}

fn check_is_all_its_own(label: Label, upstream: Upstream) -> Result<()> {
    if upstream != Upstream::Conflict {
        return Ok(());
    }
    Err(Code::Conflict.error(
        format!("the change of {label} is mixed with upstream's edits, which would be undone too"),
        format!("see it with `git crit diff {label}` and undo it by hand; nothing was changed"),
    ))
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
            return Err(Code::Conflict.error(
                format!("{} shares a hunk in {} with {}", fix.label, fix.path, sharers.join(", ")),
                format!(
                    "revert them together with `git crit revert {} {}`; nothing was changed",
                    fix.label,
                    sharers.join(" ")
                ),
            ));
        }
    }
    Ok(())
}

/// A hunk that several fixes share is undone once, by the one that has the most of it.
fn distinct_edits(placed: &[(FileFix, Vec<Edit>)]) -> Result<Vec<Edit>> {
    let mut all: Vec<(&FileFix, &Edit)> =
        placed.iter().flat_map(|(fix, edits)| edits.iter().map(move |edit| (fix, edit))).collect();
    all.sort_by_key(|(fix, edit)| {
        (
            std::cmp::Reverse(edit.lines.len()),
            fix.made_between.0,
            std::cmp::Reverse(fix.made_between.1),
        )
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
                return Err(cannot_restore(
                    fix.label,
                    &fix.path,
                    &format!("its change partly overlaps that of {}", other.label),
                ));
            }
        }
    }
    Ok(kept.into_iter().map(|(_, edit)| edit.clone()).collect())
}

fn cannot_restore(label: Label, path: &RepoPath, why: &str) -> Error {
    Code::Conflict.error(
        format!("{path} cannot be put back for {label}: {why}"),
        format!(
            "see the change with `git crit diff {label}` and undo it by hand; nothing was changed"
        ),
    )
}
