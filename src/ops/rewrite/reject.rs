//! Takes hunks out of the working tree, and leaves the agent a note that says so.

use std::sync::Arc;

use super::checked::CheckedFiles;
use super::files::refusal;
use super::plan::{RewritePlan, Rewritten};
use super::read_without::forget_rejected;
use crate::analysis::{self, FileHunks};
use crate::error::{Code, Result};
use crate::git::{self, FileContent};
use crate::model::{Intent, Label, Rejected, Side, Thread, Version};
use crate::ops::comment::create::prepare_threads;
use crate::ops::comment::new_thread::NewThread;
use crate::ops::comment::selection::Selection;
use crate::ops::hunks::{span_of, typed_lines};
use crate::ops::message::check_message;
use crate::ops::reply::delete;
use crate::ops::select::CommentRef;
use crate::text::diff::{self, Hunk};
use crate::text::markdown::{code, fenced};
use crate::text::patch::{FileDiff, FileSide};
use crate::text::plural::{count, some_of};
use crate::text::{lossy, rewrite, without_ending};
use crate::workspace::{Workspace, transact};

const MOST_QUOTED: usize = 100;
const LONGEST_QUOTED: usize = 400;

/// Puts the old lines of these hunks back, with one thread for each file. It needs no answer.
pub fn reject(
    workspace: &mut Workspace,
    rejected: &[FileHunks],
    reason: Option<&str>,
    dry_run: bool,
) -> Result<Rewritten> {
    workspace.require_person("reject a hunk")?;
    let reason = reason.map(|reason| check_message("reason", reason)).transpose()?;
    workspace.current()?.require_worktree()?;
    let mut plan = RewritePlan::new(workspace, &[])?;
    for FileHunks { file, hunks } in rejected {
        let mut diff = analysis::diff_of(workspace, file)?;
        diff.hunks.retain(|hunk| hunks.as_ref().is_none_or(|hunks| hunks.contains(hunk)));
        let planned = plan.file(&workspace.repo, &file.path)?;
        planned.becomes = with_hunks_undone(workspace, &diff, planned.becomes.as_ref())?;
    }
    let checked = CheckedFiles::new(&workspace.repo, plan.files)?;
    if dry_run {
        return Ok(Rewritten { threads: Vec::new(), files: checked.diffs, replaced: Vec::new() });
    }
    let notes = Vec::from_iter(checked.diffs.iter().map(|diff| note_on(diff, reason.as_deref())));
    let threads = checked.write(workspace, "reject", |workspace| {
        let prepared = prepare_threads(workspace, &notes)?;
        let rejected = Vec::from_iter(notes.iter().flat_map(|note| &note.rejected));
        forget_rejected(workspace, &rejected)?;
        transact(workspace, "reject", |transaction| {
            checked.keep_replaced(transaction)?;
            for version in rejected.iter().flat_map(|it| it.versions()) {
                transaction.changes.keep_version(version);
            }
            prepared.open(transaction)
        })
    })?;
    let threads = analysis::locate_threads(workspace, threads)?;
    Ok(Rewritten { threads, files: checked.diffs, replaced: checked.replaced })
}

/// Puts back what these threads rejected, unless it is back already, and deletes them.
pub fn undo_reject(
    workspace: &mut Workspace,
    labels: &[Label],
    dry_run: bool,
) -> Result<Rewritten> {
    workspace.require_person("undo a rejection")?;
    let mut plan = RewritePlan::new(workspace, labels)?;
    let threads = analysis::locate_threads(workspace, plan.threads.clone())?;
    // A later rejection may have been made beside an earlier one.
    for located in threads.iter().rev() {
        let label = located.thread.label;
        let Some(rejected) = located.thread.rejection() else {
            let hint = format!("to take out a thread's work, use `git crit revert {label}`");
            return Err(Code::BadInput.error(format!("{label} is not a rejection"), hint));
        };
        let path = located.location.path.as_ref().unwrap_or(&rejected.path);
        let planned = plan.file(&workspace.repo, path)?;
        match with_hunks_back(workspace, rejected, planned.becomes.as_ref())? {
            Some(file) => planned.becomes = file,
            None if analysis::has_rejected(workspace, rejected, planned.becomes.as_ref())? => {}
            None => {
                let mut hint = format!("`git crit delete {label}` withdraws the rejection");
                if let Some(Version { blob, .. }) = rejected.with {
                    hint += &format!(", and `git cat-file blob {blob}` prints the file as it was");
                }
                let message = format!("{path} has changed where {label} took something out");
                return Err(refusal(message, hint));
            }
        }
    }
    let checked = CheckedFiles::new(&workspace.repo, plan.files)?;
    if dry_run {
        return Ok(Rewritten { threads, files: checked.diffs, replaced: Vec::new() });
    }
    let whole = |thread: &Thread| CommentRef { label: thread.label, comment: thread.id() };
    let whole = Vec::from_iter(plan.threads.iter().map(whole));
    let threads = checked.write(workspace, "reject", |workspace| delete(workspace, &whole))?;
    Ok(Rewritten { threads, files: checked.diffs, replaced: checked.replaced })
}

/// Whether the last commit has any of what was just rejected.
pub fn is_still_committed(workspace: &Workspace, rejected: &Rewritten) -> Result<bool> {
    let state = workspace.current()?;
    let tree = git::tree_of(state.repo, state.head)?;
    for located in &rejected.threads {
        if analysis::file_with_rejected(&state, &located.thread, None, Some(tree))?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn with_hunks_undone(
    workspace: &Workspace,
    diff: &FileDiff,
    now: Option<&FileContent>,
) -> Result<Option<FileContent>> {
    let path = diff.path();
    let changed = || {
        let message = format!("{path} does not have that hunk as it was shown");
        refusal(message, "look at the file again, or edit it by hand")
    };
    let shown = diff.shared_text(Side::New);
    match (&diff.old, &diff.new, now) {
        _ if diff.hunks.is_empty() => Err(changed()),
        (Some(old), None, None) => {
            let text = git::as_checked_out(&workspace.repo, path, &diff.shared_text(Side::Old))?;
            Ok(Some(FileContent::new(old.entry.mode, text)))
        }
        (None, Some(_), Some(now)) => {
            let is_as_shown = now.lines().is_some_and(|now| now.contents().eq(shown.contents()));
            if is_as_shown { Ok(None) } else { Err(changed()) }
        }
        (Some(_), Some(_), Some(now)) => {
            let text = now.lines().ok_or_else(changed)?;
            let edits =
                rewrite::undo(diff.old_text(), &shown, &diff.hunks, text).ok_or_else(changed)?;
            Ok(Some(FileContent::new(now.mode, Arc::new(rewrite::apply(text, edits)))))
        }
        _ => Err(changed()),
    }
}

/// None unless the file still has what the rejection left.
fn with_hunks_back(
    workspace: &Workspace,
    rejected: &Rejected,
    now: Option<&FileContent>,
) -> Result<Option<Option<FileContent>>> {
    let Some([without, with]) = analysis::rejected_texts(workspace, rejected)? else {
        return Ok(None);
    };
    let whole = rejected.with.map(|version| FileContent::new(version.mode, with.clone()));
    let Some((now, text)) = now.and_then(|now| Some((now, now.lines()?))) else {
        return Ok((now.is_none() && rejected.without.is_none()).then_some(whole));
    };
    if rejected.with.is_none() || rejected.without.is_none() {
        return Ok((*text == without).then_some(whole));
    }
    let edits = rewrite::undo(&with, &without, &diff::hunks(&with, &without), text);
    Ok(edits.map(|edits| Some(FileContent::new(now.mode, Arc::new(rewrite::apply(text, edits))))))
}

/// `undoing` leads from the file with the hunks to the file without them.
fn note_on(undoing: &FileDiff, reason: Option<&str>) -> NewThread {
    let (path, (with, without)) = (undoing.path(), (undoing.old_text(), undoing.new_text()));
    let mut quoted = Vec::new();
    for Hunk { old, new } in &undoing.hunks {
        let lines = new.clone().map(|line| ('-', without.line(line)));
        for (sign, line) in lines.chain(old.clone().map(|line| ('+', with.line(line)))) {
            let line = lossy(without_ending(line));
            quoted.push(String::from_iter(
                [sign].into_iter().chain(line.chars().take(LONGEST_QUOTED)),
            ));
        }
    }
    if quoted.len() > MOST_QUOTED {
        let more = quoted.split_off(MOST_QUOTED).len();
        quoted.push(format!("… and {}", count(more, "more line")));
    }
    let name = code(&path.to_text());
    let what = match (&undoing.old, &undoing.new) {
        (_, None) => format!("the new file {name}, and removed it"),
        (None, _) => format!("the deletion of {name}, and put the file back"),
        _ => {
            let lines = some_of(undoing.hunks.iter().map(|hunk| span_of(&hunk.new)));
            let word = if lines.parse::<usize>().is_ok() { "line" } else { "lines" };
            format!("this change to {name}, and took it out at {word} {lines}")
        }
    };
    let told = format!(
        "I rejected {what}. Do not bring it back.\n\n{}",
        fenced("diff", &quoted.join("\n"))
    );
    let mut lines = None;
    if undoing.old.is_some() && !without.is_empty() {
        lines = undoing.hunks.first().map(|hunk| typed_lines(&hunk.new));
    }
    let version = |side: &Option<FileSide>| side.as_ref().map(|it| it.entry.into());
    NewThread {
        path: undoing.new.as_ref().map(|side| side.path.clone()),
        selection: Selection { lines, matching: None },
        intent: Intent::Note,
        body: Vec::from_iter(reason.into_iter().chain([told.as_str()])).join("\n\n"),
        rejected: Some(Rejected {
            path: path.clone(),
            with: version(&undoing.old),
            without: version(&undoing.new),
        }),
        ..NewThread::default()
    }
}
