//! What a submit would do, for a front end that asks first.

use super::submit::{SubmitOutcome, Submitted, give_verdict, submit};
use crate::error::Result;
use crate::model::{Oid, Verdict};
use crate::ops::status::reviewed_count;
use crate::workspace::Workspace;

#[derive(Debug, Clone)]
pub struct SubmitPreview {
    pub submitted: Submitted,
    /// Of the whole change, how many files are marked and how many there are. None for a round on a part.
    pub reviewed: Option<(usize, usize)>,
    number: Option<u32>,
    /// The working tree that an approval of the whole change would be of.
    approved: Option<Oid>,
}

pub enum PreviewOutcome {
    Submitted(SubmitOutcome),
    /// It would now do something else, and nothing was written.
    Changed(Box<SubmitPreview>),
}

impl SubmitPreview {
    /// It would approve unclaimed hunks unread, which takes a choice of its own.
    pub fn needs_force(&self) -> bool {
        self.submitted.verdict == Verdict::Approved && !self.submitted.unclaimed.is_empty()
    }

    fn has_effect_of(&self, other: &Self) -> bool {
        let effect = |it: &Self| {
            let Submitted { round, verdict, .. } = &it.submitted;
            (round.number, round.new, *verdict, it.approved, it.needs_force())
        };
        effect(self) == effect(other)
    }
}

/// It runs [`submit`] itself and drops the result, so the two cannot disagree.
pub fn preview_submit(workspace: &mut Workspace, number: Option<u32>) -> Result<SubmitPreview> {
    let SubmitOutcome::Given(submitted) = give_verdict(workspace, number, None, true, true)? else {
        unreachable!("a forced submit is given")
    };
    let (mut reviewed, mut approved) = (None, None);
    if submitted.round.old.is_none() {
        reviewed = Some(reviewed_count(workspace)?);
        if submitted.verdict == Verdict::Approved {
            approved = Some(workspace.current()?.scan()?.tree);
        }
    }
    Ok(SubmitPreview { submitted: *submitted, reviewed, number, approved })
}

/// Submits only what was agreed to: an edit made while the question stood is not approved unseen.
pub fn submit_as_previewed(
    workspace: &mut Workspace,
    shown: &SubmitPreview,
    message: Option<&str>,
    force: bool,
) -> Result<PreviewOutcome> {
    let now = preview_submit(workspace, shown.number)?;
    if !now.has_effect_of(shown) {
        return Ok(PreviewOutcome::Changed(Box::new(now)));
    }
    submit(workspace, shown.number, message, force).map(PreviewOutcome::Submitted)
}
