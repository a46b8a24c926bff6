//! Takes a revert back.

use super::files::refusal;
use super::plan::{RewritePlan, Rewritten, write_and_record};
use crate::error::Result;
use crate::git::FileContent;
use crate::model::{Label, Status, StatusChange, Thread};
use crate::text::patch::FileSide;
use crate::workspace::Workspace;

/// Puts the files and the thread back as they were before `reverted`, if neither has changed since.
pub fn undo_revert(workspace: &mut Workspace, label: Label, reverted: &Rewritten) -> Result<()> {
    let mut plan = RewritePlan::new(workspace, &[label])?;
    let refuse = |what: String| {
        let hint = format!("`git crit log {label}` names what the revert replaced");
        Err(refusal(format!("{what} has changed since the revert"), hint))
    };
    let events = plan.threads[0].events();
    if !reverted.threads.iter().any(|located| located.thread.events() == events) {
        return refuse(label.to_string());
    }
    let earlier = Thread::fold(label, events[..events.len() - 1].to_vec());
    let status = earlier.map_or(Status::Open, |thread| thread.status());
    let content = |side: &Option<FileSide>| {
        side.as_ref().and_then(|side| Some(FileContent::new(side.entry.mode, side.text.clone()?)))
    };
    for diff in &reverted.files {
        let file = plan.file(&workspace.repo, diff.path())?;
        let left = content(&diff.new);
        if file.was.as_ref().map(|it| &it.text) != left.as_ref().map(|it| &it.text) {
            return refuse(diff.path().to_string());
        }
        file.becomes = content(&diff.old);
        file.threads.push(label);
    }
    let change = StatusChange { undoes_revert: true, ..StatusChange::to(status) };
    write_and_record(workspace, "undo a revert", plan, &change, false).map(drop)
}
