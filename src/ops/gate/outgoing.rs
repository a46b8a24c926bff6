//! What one ref of a push sends, and whose review it is.

use foldhash::HashSet;

use super::push::Push;
use crate::error::Result;
use crate::git;
use crate::model::{Id, Oid};
use crate::workspace::{
    BranchState, Workspace, branch_named, default_branch_names, own_commits, remote_copies,
};

/// One commit on its way out, and the branch that it counts as.
#[derive(Clone, Copy)]
pub struct Outgoing<'r> {
    pub branch: Option<Id>,
    /// Another branch, if the commit takes its place on the remote.
    pub destination: Option<Id>,
    pub commit: Option<Oid>,
    /// What the remote's ref has now, if that is known here.
    pub remote: Option<Oid>,
    pub remote_name: Option<&'r str>,
}

/// What the remote does not have yet.
#[derive(Default)]
pub struct NewCommits {
    pub commits: HashSet<Oid>,
    /// The remote's commits that those start from or replace.
    pub out_already: Vec<Oid>,
}

impl<'r> Outgoing<'r> {
    /// The current branch, as if it were pushed to its upstream.
    pub fn current(workspace: &Workspace) -> Result<Self> {
        let (repo, state) = (&workspace.repo, workspace.current()?);
        let upstream = state.branch.name.as_ref().and_then(|name| repo.upstream_of(name));
        let remote = upstream.map(|name| repo.find_ref(&name)).transpose()?.flatten();
        Ok(Self {
            branch: Some(state.branch.id),
            destination: None,
            commit: state.head,
            remote,
            remote_name: None,
        })
    }

    /// None for a deletion, and for what is no commit.
    pub fn of(
        workspace: &mut Workspace,
        remote_name: &'r str,
        push: &Push,
    ) -> Result<Option<Self>> {
        let peeled =
            |id: Option<Oid>| id.map_or(Ok(None), |id| git::peel_to_commit(&workspace.repo, id));
        let (Some(commit), remote) = (peeled(push.local)?, peeled(push.remote)?) else {
            return Ok(None);
        };
        // A push to a URL has that for its remote's name.
        let remote_name =
            workspace.repo.remote_names().iter().any(|it| it == remote_name).then_some(remote_name);
        let mut pushed =
            Self { branch: None, destination: None, commit: Some(commit), remote, remote_name };
        let name = git::name_in_revision(&push.local_ref);
        if workspace.repo.branch_tip(name)?.is_some() {
            pushed.branch = Some(branch_named(workspace, name)?);
        } else if let Some(head) = workspace.head.commit
            && git::is_ancestor(&workspace.repo, commit, head)?
        {
            // A tag or remote-tracking ref on commits that are out already publishes no work.
            if !push.local_ref.starts_with("refs/")
                || !pushed.new_commits(workspace)?.commits.is_empty()
            {
                pushed.branch = Some(workspace.branch().id);
            }
        }
        if let Some(name) = push.remote_ref.strip_prefix("refs/heads/") {
            let local = pushed.branch_at(workspace, name)?.filter(|id| Some(*id) != pushed.branch);
            let index = &workspace.branches().index;
            let reviewed = remote_name.and_then(|remote| index.live(&format!("{remote}/{name}")));
            pushed.destination = local.or(reviewed.map(|branch| branch.id));
        }
        Ok(Some(pushed))
    }

    /// The local branch that stands for the remote's branch of this name.
    fn branch_at(&self, workspace: &mut Workspace, name: &str) -> Result<Option<Id>> {
        if workspace.repo.branch_tip(name)?.is_some() {
            return branch_named(workspace, name).map(Some);
        }
        let Some((remote_name, remote)) = self.remote_name.zip(self.remote) else {
            return Ok(None);
        };
        let tracking = Some(format!("refs/remotes/{remote_name}/{name}"));
        // Any number of branches may track it. The one that pushed it last is the one that it is.
        for branch in workspace.branches().index.not_gone() {
            if branch.name.as_ref().and_then(|name| workspace.repo.upstream_of(name)) == tracking
                && own_commits(&workspace.state(branch.id)?)?.contains(&remote)
            {
                return Ok(Some(branch.id));
            }
        }
        Ok(None)
    }

    /// The unpublished branches below it in a stack, each at the commit on which the next stands.
    pub fn stack_below(&self, workspace: &Workspace) -> Result<Vec<Self>> {
        let mut stack = vec![*self];
        while let Some(&Self { branch: Some(branch), commit, .. }) = stack.last()
            && let state = workspace.state(branch)?
            && state.usable_base()?.is_some()
            && let base = state.base_of(commit)?
            && base.reviewed_parent.is_some()
            && stack.iter().all(|above| above.branch != base.reviewed_parent)
        {
            stack.push(Self {
                branch: base.reviewed_parent,
                destination: None,
                commit: base.point.commit,
                ..*self
            });
        }
        Ok(stack.split_off(1))
    }

    pub fn new_commits(&self, workspace: &Workspace) -> Result<NewCommits> {
        let Some(tip) = self.commit else { return Ok(NewCommits::default()) };
        let known = match self.remote {
            None => vec![
                self.remote_name.map_or("--remotes".into(), |name| format!("--remotes={name}")),
            ],
            Some(remote) => {
                let tips = self.default_branch_tips(workspace)?;
                tips.iter().chain([&remote]).map(Oid::to_string).collect()
            }
        };
        let (commits, mut out_already) = git::commits_beyond(&workspace.repo, tip, &known)?;
        out_already.extend(self.remote.filter(|remote| !out_already.contains(remote)));
        Ok(NewCommits { commits, out_already })
    }

    /// Only the default branch counts as published: merging any other is what must not slip past.
    fn default_branch_tips(&self, workspace: &Workspace) -> Result<Vec<Oid>> {
        let names = default_branch_names(&workspace.repo)?;
        let pushed_name = self.branch.and_then(|id| workspace.branch_by_id(id)?.name.as_ref());
        if pushed_name.is_some_and(|name| names.contains(name)) {
            return Ok(Vec::new());
        }
        let mut tips = remote_copies(&workspace.repo, &names)?;
        tips.retain(|tip| {
            self.remote_name.is_none_or(|name| tip.name.starts_with(&format!("{name}/")))
        });
        Ok(tips.into_iter().map(|tip| tip.commit).collect())
    }
}

impl NewCommits {
    pub fn has_commits_of(&self, state: &BranchState) -> Result<bool> {
        Ok(!own_commits(state)?.is_disjoint(&self.commits))
    }
}
