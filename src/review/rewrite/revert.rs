//! Takes threads' changes back out of the working tree.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Plan, Rewritten};
use crate::error::{Code, Error, Result};
use crate::git::FileContent;
use crate::model::{Intent, Label, RepoPath, Status, StatusChange, Thread, Time};
use crate::review::{Review, Upstream};
use crate::text::Text;
use crate::text::patch::{FileDiff, FileSide};
use crate::text::rewrite::{self, Edit};

/// One file's part of a thread's change.
struct Fix {
    label: Label,
    /// From the before snapshot to the after snapshot.
    made_between: (Time, Time),
    /// Where the file is now.
    path: RepoPath,
    /// The whole before and after versions, with only the thread's hunks.
    diff: FileDiff,
}

impl Fix {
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
            (Some(now), Some(after)) => crate::text::diff::in_endings_of(after, now) == *after,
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

impl Review {
    /// Undoes just these threads' changes, and reopens them.
    pub fn revert(&mut self, labels: &[Label], dry_run: bool) -> Result<Rewritten> {
        let threads = self.threads_to_rewrite(labels)?;
        let mut fixes = self.fixes(&threads.iter().collect::<Vec<_>>(), None)?;
        let with_a_change: BTreeSet<Label> = fixes.iter().map(|fix| fix.label).collect();
        if let Some(label) = labels.iter().find(|label| !with_a_change.contains(label)) {
            return Err(Error::new(
                Code::Conflict,
                format!("{label} has no change to revert"),
                format!("to ask again, use `git crit reopen {label}`"),
            ));
        }
        let others = self.unnamed_fixes(&with_a_change, &fixes)?;
        let mut plan = Plan::default();
        // A fix that a later one was made on top of is there again once that one is undone.
        while !fixes.is_empty() {
            let count = fixes.len();
            fixes = self.undo_what_is_there(&mut plan, fixes, &others)?;
            if fixes.len() == count {
                let Fix { label, path, .. } = &fixes[0];
                return Err(Error::new(
                    Code::Conflict,
                    format!("the change of {label} is no longer in {path} exactly as it was made"),
                    format!(
                        "see it with `git crit diff {label}` and undo it by hand; nothing was changed"
                    ),
                ));
            }
        }
        self.carry_out(
            "revert",
            (threads, plan),
            dry_run,
            |_, _| Ok(()),
            |draft, thread, (), replaced| {
                draft
                    .set_status(thread, StatusChange { replaced, ..StatusChange::to(Status::Open) })
            },
        )
    }

    /// These threads' changes, in all files or only in some.
    fn fixes(
        &self,
        threads: &[&Thread],
        only_in: Option<&BTreeSet<&RepoPath>>,
    ) -> Result<Vec<Fix>> {
        let site = self.here()?;
        let mut fixes = Vec::new();
        for (thread, path) in threads.iter().zip(self.current_paths(threads)?) {
            let made_between = (
                thread.events()[0].at,
                thread.after_event().map_or(Time(i64::MAX), |(event, _)| event.at),
            );
            let fix = |path: RepoPath, diff: FileDiff| Fix {
                label: thread.label,
                made_between,
                path,
                diff,
            };
            match path {
                Some(path) if only_in.is_some_and(|paths| !paths.contains(&path)) => {}
                Some(path) => {
                    let compared = self.compare_fix(&site, thread, &path)?;
                    if only_in.is_none() {
                        check_is_all_its_own(thread.label, compared.upstream)?;
                    }
                    fixes.extend(compared.diff(&self.repo)?.map(|diff| fix(path, diff)));
                }
                None => {
                    let upstream =
                        self.between_snapshots(&site, thread)?.map(|(_, upstream)| upstream);
                    check_is_all_its_own(thread.label, upstream.unwrap_or_default())?;
                    for diff in self.file_diffs(&self.everything_changed(thread)?.files)? {
                        let on_disk = FileDiff::new(
                            self.as_checked_out(diff.old)?,
                            self.as_checked_out(diff.new)?,
                        );
                        fixes.push(fix(on_disk.path().clone(), on_disk));
                    }
                }
            }
        }
        Ok(fixes)
    }

    /// A snapshot has content as git stores it, which a filter may have changed.
    fn as_checked_out(&self, side: Option<FileSide>) -> Result<Option<FileSide>> {
        let Some(side) = side else { return Ok(None) };
        let text = side.text.filter(|_| side.entry.mode.is_regular_file());
        let text = text
            .map(|text| {
                self.repo.checked_out(&side.path, &text).map(|bytes| Arc::new(Text::new(bytes)))
            })
            .transpose()?;
        Ok(Some(FileSide { text, ..side }))
    }

    /// The changes in the same files that other threads on lines asked for.
    fn unnamed_fixes(&self, named: &BTreeSet<Label>, fixes: &[Fix]) -> Result<Vec<Fix>> {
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
                && self.branch().has(thread)
        };
        let threads = self.store.threads(&self.repo, could_share)?.threads;
        self.fixes(
            &threads.iter().collect::<Vec<_>>(),
            Some(&fixes.iter().map(|fix| &fix.path).collect()),
        )
    }

    /// Adds to the plan the fixes whose text is there, and returns the rest.
    fn undo_what_is_there(
        &self,
        plan: &mut Plan,
        fixes: Vec<Fix>,
        others: &[Fix],
    ) -> Result<Vec<Fix>> {
        let mut by_path: BTreeMap<RepoPath, Vec<Fix>> = BTreeMap::new();
        fixes.into_iter().for_each(|fix| by_path.entry(fix.path.clone()).or_default().push(fix));
        let mut waiting = Vec::new();
        for (path, fixes) in by_path {
            let now = self.planned(plan, &path)?.becomes.clone();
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
                let file = self.planned(plan, path)?;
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
}

fn check_is_all_its_own(label: Label, upstream: Upstream) -> Result<()> {
    if upstream != Upstream::Conflict {
        return Ok(());
    }
    Err(Error::new(
        Code::Conflict,
        format!("the change of {label} is mixed with upstream's edits, which would be undone too"),
        format!("see it with `git crit diff {label}` and undo it by hand; nothing was changed"),
    ))
}

fn check_not_shared(named: &[(Fix, Vec<Edit>)], unnamed: &[(&Fix, Vec<Edit>)]) -> Result<()> {
    for (fix, edits) in named {
        let shares = |(other, theirs): &&(&Fix, Vec<Edit>)| {
            fix.is_concurrent_with(other)
                && edits.iter().any(|edit| theirs.iter().any(|their| edit.collides_with(their)))
        };
        let sharers: Vec<String> =
            unnamed.iter().filter(shares).map(|(other, _)| other.label.to_string()).collect();
        if !sharers.is_empty() {
            return Err(Error::new(
                Code::Conflict,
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
fn distinct_edits(placed: &[(Fix, Vec<Edit>)]) -> Result<Vec<Edit>> {
    let mut all: Vec<(&Fix, &Edit)> =
        placed.iter().flat_map(|(fix, edits)| edits.iter().map(move |edit| (fix, edit))).collect();
    all.sort_by_key(|(fix, edit)| {
        (
            std::cmp::Reverse(edit.lines.len()),
            fix.made_between.0,
            std::cmp::Reverse(fix.made_between.1),
        )
    });
    let mut kept: Vec<(&Fix, &Edit)> = Vec::new();
    for (fix, edit) in all {
        let overlaps =
            |other: &Edit| edit.lines.start < other.lines.end && other.lines.start < edit.lines.end;
        let is_in_the_way = |(other, theirs): &&(&Fix, &Edit)| {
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
    Error::new(
        Code::Conflict,
        format!("{path} cannot be put back for {label}: {why}"),
        format!(
            "see the change with `git crit diff {label}` and undo it by hand; nothing was changed"
        ),
    )
}
