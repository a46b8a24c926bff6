//! Says what an install or uninstall changed.

use std::path::Path;

use serde_json::json;

use crate::cli::output::Output;
use crate::document::VERSION;
use crate::setup::plan::{FileAction, FileChange, InstallPlan};
use crate::text::plural::count;
use crate::text::safe;

/// `if_idle` says why there was nothing to do.
pub fn print_plan(
    plan: &InstallPlan,
    dry_run: bool,
    if_idle: &str,
    folder: &Path,
    out: &mut Output,
) {
    if plan.by_hand.is_some() {
        out.answer_no();
    }
    if out.is_json {
        let view = |change: &FileChange| json!({ "path": change.path.to_string_lossy(), "action": change.action, "what": change.what });
        out.json(&json!({
            "version": VERSION,
            "dry_run": dry_run,
            "changes": plan.changes.iter().map(view).collect::<Vec<_>>(),
            "notes": plan.notes,
            "by_hand": plan.by_hand,
        }));
        return;
    }
    // Dozens of man pages are one piece of news.
    let is_alike = |one: &FileChange, next: &FileChange| {
        (one.action, &one.what, one.path.parent()) == (next.action, &next.what, next.path.parent())
    };
    let mut changes: Vec<&FileChange> = plan.changes.iter().collect();
    if changes.iter().all(|change| change.what == changes[0].what) {
        changes.sort_by_key(|change| change.action);
    }
    for alike in changes.chunk_by(|one, next| is_alike(one, next)) {
        let FileChange { path, action, what } = alike[0];
        let (path, what) = match alike.len() {
            1 => (path.as_path(), what.clone()),
            many => (path.parent().unwrap_or(Path::new("")), count(many, what)),
        };
        let path = path.strip_prefix(folder).unwrap_or(path);
        let path = path.to_string_lossy();
        let (done, planned) = verbs(*action);
        let verb = if dry_run { format!("would {planned:<6}") } else { format!("{done:<9}") };
        out.line(format_args!("{verb} {}  ({what})", safe::line(&path)));
    }
    match &plan.by_hand {
        Some(instructions) => out.line(safe::lines(instructions)),
        None if !plan.changes_anything() => out.note(if_idle),
        None => {}
    }
    if !dry_run {
        plan.notes.iter().for_each(|note| out.note(note));
    }
}

fn verbs(action: FileAction) -> (&'static str, &'static str) {
    match action {
        FileAction::Created => ("created", "create"),
        FileAction::Updated => ("updated", "update"),
        FileAction::Removed => ("removed", "remove"),
        FileAction::Moved => ("moved", "move"),
        FileAction::Unchanged => ("unchanged", "keep"),
    }
}
