//! Puts threads' suggestions in place of their lines.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::files::refusal;
use super::plan::{RewritePlan, Rewritten, write_and_record};
use crate::analysis;
use crate::error::{Code, Result};
use crate::git::FileContent;
use crate::model::{Label, RepoPath, Status, StatusChange, Thread};
use crate::text::lines::Text;
use crate::text::rewrite::{self, Edit};
use crate::workspace::Workspace;

/// Applies the suggestions and marks their threads handled.
pub fn apply(workspace: &mut Workspace, labels: &[Label], dry_run: bool) -> Result<Rewritten> {
    let mut plan = RewritePlan::new(workspace, labels)?;
    let threads = plan.threads.clone();
    let paths = analysis::by_branch(workspace, &Vec::from_iter(&threads), analysis::paths_now)?;
    let mut by_path: BTreeMap<RepoPath, Vec<&Thread>> = BTreeMap::new();
    for (thread, path) in threads.iter().zip(paths) {
        suggestion_of(thread)?;
        by_path.entry(path.unwrap_or_default()).or_default().push(thread);
    }
    for (path, threads) in by_path {
        let file = plan.file(&workspace.repo, &path)?;
        let text = file.was.as_ref().and_then(FileContent::lines).cloned().unwrap_or_default();
        let applied = rewrite::apply(&text, suggested_edits(workspace, &path, &text, &threads)?);
        file.becomes = file.was.as_ref().map(|was| FileContent::new(was.mode, Arc::new(applied)));
        file.threads = threads.iter().map(|thread| thread.label).collect();
    }
    let summary = Some("Applied the suggestion.".to_owned());
    let change = StatusChange { summary, ..StatusChange::to(Status::Handled) };
    write_and_record(workspace, "apply", plan, &change, dry_run)
}

/// What these threads' suggestions would do to a text, such as an editor's unsaved buffer.
pub fn suggested_edits(
    workspace: &Workspace,
    path: &RepoPath,
    text: &Arc<Text>,
    threads: &[&Thread],
) -> Result<Vec<Edit>> {
    let mut edits: Vec<(Label, Edit)> = Vec::new();
    let locations = analysis::locate_in_text(workspace, path, text.clone(), threads);
    for (thread, location) in threads.iter().zip(locations) {
        let label = thread.label;
        let Some(lines) = location.lines else {
            let message = format!("the text that {label} would replace is no longer in {path}");
            let hint =
                format!("see the suggestion with `git crit show {label}` and make it by hand");
            return Err(refusal(message, hint));
        };
        edits.push((label, rewrite::suggest(text, lines, suggestion_of(thread)?)));
    }
    edits.sort_by_key(|(_, edit)| edit.lines.start);
    for [(one, edit), (other, next)] in edits.array_windows() {
        if edit.collides_with(next) {
            let message = format!("the suggestions of {one} and {other} overlap");
            return Err(refusal(message, "apply just one of them"));
        }
    }
    Ok(edits.into_iter().map(|(_, edit)| edit).collect())
}

fn suggestion_of(thread: &Thread) -> Result<&str> {
    let label = thread.label;
    let Some(suggestion) = &thread.opening().suggestion else {
        let hint = "a suggestion is made with `git crit comment PATH:LINE --suggest TEXT`";
        return Err(Code::BadInput.error(format!("{label} has no suggestion"), hint));
    };
    // A suggestion that keeps its own lines could otherwise be applied twice.
    if !thread.is_unresolved() || thread.after().is_some_and(|after| after.changed) {
        let message = format!("{label} is already {}", thread.status().name());
        let hint = format!("to apply it all the same, first run `git crit reopen {label}`");
        return Err(Code::Conflict.error(message, hint));
    }
    Ok(suggestion)
}
