//! The branches below this one: `develop`, a release branch or the rest of a stack.

use super::query::{BaseCandidate, BaseQuery, BaseSource, candidates};
use crate::error::Result;
use crate::git::{self, Repo};
use crate::workspace::branches::creation::Creation;
use crate::workspace::branches::cut::{cut_from, first_branch_at, rewritten_tips, start_of};
use crate::workspace::remotes::{Tip, local_copies, remote_copies, without_remote};

/// A branch made again under a used name can lead back to itself, and no stack is this high.
const MOST_PARENTS: usize = 16;

#[derive(Default)]
pub struct ParentBranches {
    /// What the remotes have comes first.
    pub candidates: Vec<BaseCandidate>,
    /// The parent's name, and its commit on which this branch stands.
    pub start: Option<Tip>,
}

impl ParentBranches {
    /// `trunks` are never parents. Without a remote there is nothing to hide from a push.
    pub fn of(
        repo: &Repo,
        query: &BaseQuery<'_>,
        trunks: &[String],
        has_remote: bool,
    ) -> Result<Self> {
        let mut found = Self::default();
        let Some(branch) = &query.branch.name else { return Ok(found) };
        let creation = Creation::of(repo, branch)?;
        let mut names = names_below(repo, &creation, trunks)?;
        // The records know a parent through a rename, and after its reflog has expired.
        let recorded = query.branch.inherits.iter().filter_map(|it| query.branches.get(it.branch));
        names.extend(recorded.filter_map(|parent| parent.name.clone()));
        names.retain(|name| !trunks.contains(name) && !creation.had_name(name, None));
        names.dedup();
        let Some(parent) = names.first() else { return Ok(found) };
        let start = start_of(repo, branch, &creation)?;
        found.start = start.map(|commit| Tip { name: parent.clone(), commit });

        let remote = with_rewritten(repo, "refs/remotes/", remote_copies(repo, &names)?)?;
        found.candidates = candidates(remote, BaseSource::Parent);
        for tip in local_copies(repo, &names)? {
            let record = query.branches.live(&tip.name);
            let (source, reviewed_parent) = match record {
                Some(parent) if (query.has_review)(parent)? => {
                    (BaseSource::ReviewedParent, Some(parent.id))
                }
                _ if has_remote => continue,
                _ => (BaseSource::Parent, None),
            };
            for tip in with_rewritten(repo, "refs/heads/", vec![tip])? {
                found.candidates.push(BaseCandidate { tip, source, reviewed_parent });
            }
        }
        Ok(found)
    }
}

/// The branch that this one was cut from, the one that that was cut from, and so on to a trunk.
fn names_below(repo: &Repo, creation: &Creation, trunks: &[String]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let mut next = parent_of(repo, creation, trunks)?;
    while let Some(typed) = next.take() {
        let (name, is_remote) = without_remote(repo, &typed);
        if trunks.iter().chain(&names).any(|known| known == name) || names.len() == MOST_PARENTS {
            break;
        }
        names.push(name.to_owned());
        if !is_remote {
            next = parent_of(repo, &Creation::of(repo, name)?, trunks)?;
        }
    }
    Ok(names)
}

fn parent_of(repo: &Repo, creation: &Creation, trunks: &[String]) -> Result<Option<String>> {
    let Some(entry) = creation.source().and(creation.entry.as_ref()) else { return Ok(None) };
    let named = cut_from(repo, creation)?;
    if let Some(typed) = &named {
        let name = [without_remote(repo, typed).0];
        if !local_copies(repo, &name)?.is_empty() || !remote_copies(repo, &name)?.is_empty() {
            return Ok(named);
        }
    }
    // Most branches start on a trunk, and finding that out reads no other branch's reflog.
    let on_trunks = [remote_copies(repo, trunks)?, local_copies(repo, trunks)?].concat();
    let on_trunks = Vec::from_iter(on_trunks.iter().map(|tip| tip.commit));
    if git::merge_base(repo, entry.to, &on_trunks)? == Some(entry.to) {
        return Ok(None);
    }
    Ok(first_branch_at(repo, creation, entry.to)?.or(named))
}

/// Adds what each was before it was rewritten, since a child stays on that until it is rebased.
pub fn with_rewritten(repo: &Repo, prefix: &str, mut tips: Vec<Tip>) -> Result<Vec<Tip>> {
    for Tip { name, .. } in tips.clone() {
        let earlier = rewritten_tips(repo, &format!("{prefix}{name}"))?;
        tips.extend(earlier.into_iter().map(|commit| Tip { name: name.clone(), commit }));
    }
    Ok(tips)
}
