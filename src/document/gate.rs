//! Why a push is held, and the step that clears each reason.

use serde::Serialize;

use super::place::path_text;
use crate::model::{Author, Label, RepoPath};
use crate::ops::UnclaimedFile;
use crate::ops::{Blocker, GateReason, GateVerdict, HeldFiles};
use crate::text::plural::count;
use crate::text::plural::some_of;

/// What clears one thread that holds a push.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum GateStep<'b> {
    /// The pushed commit lacks its fix.
    SendFix {
        held: &'b HeldFiles,
        may_accept: bool,
    },
    /// The pushed commit has a rejected hunk. With None, so has the file on disk.
    TakeOut {
        held: Option<&'b HeldFiles>,
        may_accept: bool,
    },
    Handle,
    WaitForReviewer,
    Resolve,
}

/// One reason why a push is held.
#[derive(Debug, Serialize)]
pub struct ReasonView {
    /// None for what is not reviewed.
    label: Option<Label>,
    reason: GateReason,
    files: Vec<String>,
}

pub fn step_for_blocker<'b>(blocker: &'b Blocker, actor: &Author) -> GateStep<'b> {
    if blocker.reason == GateReason::Rejected {
        let held = if blocker.located.regressed { None } else { blocker.held.first() };
        GateStep::TakeOut { held, may_accept: !actor.is_agent() }
    } else if let Some(held) = blocker.held.first() {
        GateStep::SendFix { held, may_accept: !actor.is_agent() }
    } else if !actor.is_agent() {
        GateStep::Resolve
    } else if blocker.located.thread.waits_on_agent() {
        GateStep::Handle
    } else {
        GateStep::WaitForReviewer
    }
}

pub fn reason_views(verdict: &GateVerdict) -> Vec<ReasonView> {
    let view = |label, reason, held: &[HeldFiles]| {
        let mut files: Vec<String> = held.iter().flat_map(|it| &it.files).map(path_text).collect();
        files.sort();
        ReasonView { label, reason, files }
    };
    let of_thread = |it: &Blocker| view(Some(it.located.thread.label), it.reason, &it.held);
    let mut views: Vec<ReasonView> = verdict.blockers.iter().map(of_thread).collect();
    if !verdict.not_reviewed.is_empty() {
        views.push(view(None, GateReason::NotReviewed, &verdict.not_reviewed));
    }
    views
}

/// None if nothing has changed unread since the approval.
pub fn overtaken_text(files: &[RepoPath], name: impl Fn(&RepoPath) -> String) -> Option<String> {
    if files.is_empty() {
        return None;
    }
    Some(format!("The approval is overtaken by changes to {}.", some_of(files.iter().map(name))))
}

/// Why an approval was refused.
pub fn unread_hunks_text(files: &[UnclaimedFile]) -> String {
    let hunks = count(files.iter().map(|file| file.hunks).sum(), "unclaimed hunk");
    format!("you have yet to read {hunks}.")
}
