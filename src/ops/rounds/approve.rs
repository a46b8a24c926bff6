//! What a verdict on the whole change takes as read, and what it must not.

use crate::analysis::{self, ChangedFile, Claim};
use crate::error::Result;
use crate::git::{self, TreeEdit};
use crate::model::{
    Action, Approval, Capture, RepoPath, Round, Status, Submission, Thread, Time, Verdict, Version,
};
use crate::workspace::{BranchState, Workspace, published_part, rounds_in};

#[derive(Debug, Clone)]
pub struct UnclaimedFile {
    pub file: ChangedFile,
    pub hunks: usize,
}

/// The branch's files as an approval would keep them.
pub fn new_approval(state: &BranchState, at: Time) -> Result<Approval> {
    let (repo, base) = (state.repo, state.base()?.point);
    let (capture, scan) = state.capture(&[])?;
    let left_out = repo.diff_trees(scan.snapshot, scan.tree)?.into_iter();
    let left_out =
        left_out.filter_map(|it| Some((it.path, Version { left_out: true, ..it.new?.into() })));
    let mut published = base;
    if let Some(head) = state.head.filter(|head| repo.has_object(*head))
        && let out = Vec::from_iter(published_part(repo, head)?.into_iter().chain(base.commit))
        && let Some(commit) = git::merge_base(repo, head, &out)?
    {
        (published.commit, published.tree) = (Some(commit), git::tree_of(repo, Some(commit))?);
    }
    let remote_tips = analysis::remote_tips_of(state, &state.branch)?;
    Ok(Approval {
        at,
        head: state.head,
        capture,
        left_out: left_out.collect(),
        published,
        remote_tips,
    })
}

/// What came in unasked while threads were being handled. A first look needs no marks, so there is
/// none until a thread has been handled since the last approval.
pub fn unclaimed_files(state: &BranchState) -> Result<Vec<UnclaimedFile>> {
    if !has_reports_since_approval(state)? {
        return Ok(Vec::new());
    }
    let count = |(file, claims): (ChangedFile, Vec<Claim>)| UnclaimedFile {
        file,
        hunks: claims.iter().filter(|claim| claim.needs_a_look()).count(),
    };
    Ok(analysis::claims_since_review(state)?
        .into_iter()
        .map(count)
        .filter(|it| it.hunks > 0)
        .collect())
}

fn has_reports_since_approval(state: &BranchState) -> Result<bool> {
    let (workspace, branch, base) = (state.workspace, &state.branch, state.base_point()?);
    let mut approved_at = None;
    for id in branch.inherits.iter().map(|from| from.branch).chain([branch.id]) {
        let rounds = rounds_in(workspace, workspace.store(), id)?.rounds;
        let verdicts = rounds.iter().filter(|it| it.old.is_none()).flat_map(|it| &it.submissions);
        let counts = |at: &Time| id == branch.id || *at < branch.recorded_at;
        let approvals = verdicts.filter(|it| it.verdict == Verdict::Approved).map(|it| it.at);
        approved_at = approved_at.max(approvals.filter(counts).max());
    }
    let is_reported = |thread: &Thread| {
        thread.events().iter().any(|event| {
            let Action::Status(change) = &event.action else { return false };
            // An inherited thread may be from work that has long been in the base.
            let is_of_this_change = thread.updated_at() >= branch.recorded_at
                || change.after.as_ref().is_some_and(|after| after.capture.base == base);
            change.to == Status::Handled && Some(event.at) > approved_at && is_of_this_change
        })
    };
    Ok(!workspace.threads(|it| !it.is_on_document() && is_reported(it))?.is_empty())
}

/// The capture with these files as they were last read, so that their hunks stay unclaimed.
pub fn without_unclaimed(
    state: &BranchState,
    capture: Capture,
    unclaimed: &[UnclaimedFile],
) -> Result<Capture> {
    let Some(snapshot) = capture.snapshot else { return Ok(capture) };
    let mut edit = TreeEdit::default();
    // Content that was never kept comes from a mark, which goes on saying what was read.
    for UnclaimedFile { file, .. } in unclaimed.iter().filter(|it| !it.file.old_is_left_out) {
        edit.set(&file.path, None);
        edit.set(file.old_path(), file.old);
    }
    Ok(Capture { snapshot: Some(state.repo.edit_tree(snapshot, &edit)?), ..capture })
}

/// The files that have changed unread since this verdict on a round, if it is an approval of code.
pub fn overtaken_since(
    workspace: &Workspace,
    round: Option<&Round>,
    submission: Option<&Submission>,
) -> Result<Vec<RepoPath>> {
    if submission.is_none_or(|it| it.verdict != Verdict::Approved)
        || round.is_some_and(Round::is_document)
    {
        return Ok(Vec::new());
    }
    Ok(analysis::overtaken_files(&workspace.current()?)?.unwrap_or_default())
}
