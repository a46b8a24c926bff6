//! Puts threads' suggestions in place of their lines.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::plan::{RewritePlan, Rewritten, planned, threads_to_rewrite, write_and_record};
use crate::analysis;
use crate::error::{Code, Result};
use crate::git::FileContent;
use crate::model::{Label, RepoPath, Status, StatusChange, Thread};
use crate::ops::resolve::take_after_snapshots;
use crate::text::lines::Text;
use crate::text::rewrite::{self, Edit};
use crate::workspace::Workspace;

const SUMMARY: &str = "Applied the suggestion.";

/// Applies the suggestions and marks their threads handled.
pub fn apply(workspace: &mut Workspace, labels: &[Label], dry_run: bool) -> Result<Rewritten> {
    let threads = threads_to_rewrite(workspace, labels)?;
    let mut by_path: BTreeMap<RepoPath, Vec<&Thread>> = BTreeMap::new();
    let all: Vec<&Thread> = threads.iter().collect();
    for (thread, path) in all.iter().zip(analysis::current_paths(workspace, &all)?) {
        suggestion_of(thread)?;
        by_path.entry(path.unwrap_or_default()).or_default().push(thread);
    }
    let mut plan = RewritePlan::default();
    for (path, threads) in by_path {
        let file = planned(&workspace.repo, &mut plan, &path)?;
        let text = file.was.as_ref().and_then(FileContent::lines).cloned().unwrap_or_default();
        let edits = suggested_edits(workspace, &path, &text, &threads)?;
        file.becomes = file
            .was
            .as_ref()
            .map(|was| FileContent::new(was.mode, Arc::new(rewrite::apply(&text, edits))));
        file.threads = threads.iter().map(|thread| thread.label).collect();
    }
    let take_afters = |workspace: &Workspace, threads: &[Thread]| {
        take_after_snapshots(workspace, &threads.iter().collect::<Vec<_>>())
    };
    write_and_record(
        workspace,
        "apply",
        (threads, plan),
        dry_run,
        take_afters,
        |transaction, thread, afters, replaced| {
            let after = afters[&thread.label].clone().ok();
            transaction.set_status(
                thread,
                StatusChange {
                    summary: Some(SUMMARY.to_owned()),
                    after,
                    replaced,
                    ..StatusChange::to(Status::Handled)
                },
            )
        },
    )
}

/// What these threads' suggestions would do to a text, such as an editor's unsaved buffer.
pub fn suggested_edits(
    workspace: &Workspace,
    path: &RepoPath,
    text: &Arc<Text>,
    threads: &[&Thread],
) -> Result<Vec<Edit>> {
    let mut edits: Vec<(Label, Edit)> = Vec::new();
    for (thread, location) in
        threads.iter().zip(analysis::locate_in_text(workspace, path, text.clone(), threads))
    {
        let label = thread.label;
        let lines = location.lines.ok_or_else(|| {
            Code::Conflict.error(format!("the text that {label} would replace is no longer in {path}"),
                format!("see the suggestion with `git crit show {label}` and make it by hand; nothing was changed"),
            )
        })?;
        edits.push((label, rewrite::suggest(text, lines, suggestion_of(thread)?)));
    }
    edits.sort_by_key(|(_, edit)| edit.lines.start);
    if let Some([(one, _), (other, _)]) =
        edits.array_windows().find(|[(_, a), (_, b)]| a.collides_with(b))
    {
        return Err(Code::Conflict.error(
            format!("the suggestions of {one} and {other} overlap"),
            "apply just one of them; nothing was changed",
        ));
    }
    Ok(edits.into_iter().map(|(_, edit)| edit).collect())
}

fn suggestion_of(thread: &Thread) -> Result<&str> {
    let label = thread.label;
    let suggestion = thread.opening().suggestion.as_deref().ok_or_else(|| {
        Code::BadInput.error(
            format!("{label} has no suggestion"),
            "a suggestion is made with `git crit comment PATH:LINE --suggest TEXT`",
        )
    })?;
    // A suggestion that keeps its own lines could otherwise be applied twice.
    if !thread.is_unresolved() || thread.after().is_some_and(|after| after.changed) {
        let message = format!("{label} is already {}", thread.status().name());
        return Err(Code::Conflict.error(
            message,
            format!("to apply it all the same, first run `git crit reopen {label}`"),
        ));
    }
    Ok(suggestion)
}
