//! Picks the nearest merge-base among the branches that count.

use super::landed::has_landed;
use super::parents::{ParentBranches, with_rewritten};
use super::query::{Base, BaseCandidate, BaseQuery, BaseSource, candidates};
use crate::error::{Code, Result};
use crate::git::{self, Repo};
use crate::model::{BasePoint, Oid};
use crate::workspace::branches::cut::was_checked_out;
use crate::workspace::remotes::{
    Tip, default_branch_names, local_copies, published_part, remote_copies, tip_of,
};

/// Not a default branch, but where work is cut from on a remote that has it.
const DEVELOP: &str = "develop";

pub fn find_base(repo: &Repo, query: &BaseQuery<'_>) -> Result<Base> {
    let head = query.head.filter(|&head| repo.has_object(head));
    if let Some(head) = head
        && let Some(base) = merge_base_for(repo, query, head)?
    {
        return Ok(base);
    }
    let (point, source) = match query.review_start {
        Some(point) => (point, BaseSource::ReviewStart),
        None => (point_at(repo, head)?, BaseSource::Head),
    };
    Ok(Base { point, name: "HEAD".to_owned(), source, reviewed_parent: None })
}

fn merge_base_for(repo: &Repo, query: &BaseQuery<'_>, head: Oid) -> Result<Option<Base>> {
    if let Some(typed) = query.option {
        let mut tips = vec![];
        match git::find_commit(repo, typed) {
            Ok(commit) => tips.push(Tip { name: typed.to_owned(), commit }),
            Err(error) if remote_copies(repo, &[typed])?.is_empty() => return Err(error),
            Err(_) => {}
        }
        // A local copy may be stale. `HEAD` is no branch, though a remote has a ref of that name.
        if typed != "HEAD" {
            tips.extend(remote_copies(repo, &[typed])?);
        }
        return named_base(repo, head, typed, &candidates(tips, BaseSource::Option)).map(Some);
    }
    if let Some(base) = stacked_by_setting(repo, query, head)? {
        return Ok(Some(base));
    }
    nearest_published(repo, query, head)
}

/// None without `critBase`, or once the branch that it names has been deleted.
fn stacked_by_setting(repo: &Repo, query: &BaseQuery<'_>, head: Oid) -> Result<Option<Base>> {
    let Some(branch) = &query.branch.name else { return Ok(None) };
    let key = format!("branch.{branch}.critBase");
    let Some(name) = repo.config_string(&key).filter(|name| name != branch) else {
        return Ok(None);
    };
    let remote = with_rewritten(repo, "refs/remotes/", remote_copies(repo, &[&name])?)?;
    let local = with_rewritten(repo, "refs/heads/", local_copies(repo, &[&name])?)?;
    let mut all = candidates(remote, BaseSource::Setting);
    let reviewed_parent = query.branches.live(&name).map(|parent| parent.id);
    for candidate in candidates(local, BaseSource::Setting) {
        all.push(BaseCandidate { reviewed_parent, ..candidate });
    }
    if all.is_empty() {
        if git::try_commit(repo, &name)?.is_none() && was_checked_out(repo, &name)? {
            return Ok(None);
        }
        all = candidates(vec![revision_named_by(repo, &key, &name)?], BaseSource::Setting);
    }
    named_base(repo, head, &name, &all).map(Some)
}

fn nearest_published(repo: &Repo, query: &BaseQuery<'_>, head: Oid) -> Result<Option<Base>> {
    let (setting, branch) = ((query.setting)()?, query.branch.name.as_ref());
    let mut trunks = default_branch_names(repo)?;
    let (names, mut source) = match &setting {
        Some(name) => (vec![name.clone()], BaseSource::Setting),
        None => (trunks.clone(), BaseSource::DefaultBranch),
    };
    let has_remote = !repo.tracked_remotes().is_empty();
    let (mut remote, mut local) = (Vec::new(), Vec::new());
    let mut parents = ParentBranches::default();
    if let Some(branch) = branch.filter(|branch| names.contains(branch)) {
        source = BaseSource::Upstream;
        let upstream =
            repo.upstream_of(branch).filter(|it| !has_remote || it.starts_with("refs/remotes/"));
        remote.extend(upstream.map(|name| tip_of(repo, &name)).transpose()?.flatten());
    } else {
        local = local_copies(repo, &names)?;
        if setting.is_some() {
            trunks.extend([names[0].clone(), DEVELOP.to_owned()]);
        }
        parents = ParentBranches::of(repo, query, &trunks, has_remote)?;
    }
    remote.extend(remote_copies(repo, &names)?);
    if let Some(name) = setting.as_ref().filter(|_| source == BaseSource::Setting) {
        if remote.is_empty() && local.is_empty() {
            let is_remote = repo.find_ref(&format!("refs/remotes/{name}"))?.is_some();
            let tips = if is_remote { &mut remote } else { &mut local };
            tips.push(revision_named_by(repo, "crit.base", name)?);
        }
        named_base(repo, head, name, &candidates([&remote[..], &local].concat(), source))?;
    }
    if !has_remote {
        remote.splice(0..0, local.clone());
    }
    let mut all = candidates(remote.clone(), source);
    if source == BaseSource::DefaultBranch && branch.is_none_or(|name| name != DEVELOP) {
        all.extend(candidates(remote_copies(repo, &[DEVELOP])?, BaseSource::Parent));
    }
    all.append(&mut parents.candidates);

    let mut base = nearest(repo, head, &all)?;
    if base.is_none() && has_remote {
        let own_start = nearest(repo, head, &candidates(local, source))?;
        let commit =
            published_part(repo, own_start.and_then(|it| it.point.commit).unwrap_or(head))?;
        let (name, source) = ("the remotes".to_owned(), BaseSource::Published);
        base = Some(Base { point: point_at(repo, commit)?, name, source, reviewed_parent: None });
    }
    // A squash leaves the parent's commits in this branch's history, with nothing to publish.
    if let (Some(base), Some(start)) = (&mut base, parents.start)
        && let Some(found) = base.point.commit.filter(|found| *found != start.commit)
        && git::is_ancestor(repo, found, start.commit)?
        && git::is_ancestor(repo, start.commit, head)?
        && has_landed(repo, start.commit, &all)?
    {
        let (point, source) = (point_at(repo, Some(start.commit))?, BaseSource::Parent);
        *base = Base { point, name: start.name, source, reviewed_parent: None };
    }
    Ok(base)
}

fn revision_named_by(repo: &Repo, key: &str, name: &str) -> Result<Tip> {
    let Some(commit) = git::try_commit(repo, name)? else {
        let hint = format!("fetch it, or name another with `git config {key} BRANCH`");
        return Err(
            Code::BadConfig.error(format!("the base '{name}' does not name a commit"), hint)
        );
    };
    Ok(Tip { name: name.to_owned(), commit })
}

/// A base that someone named must be usable: falling back would show a different change.
fn named_base(repo: &Repo, head: Oid, name: &str, all: &[BaseCandidate]) -> Result<Base> {
    let message = format!("the base '{name}' has no commit in common with this branch");
    let hint =
        "name another base; in a shallow clone, fetch more history with `git fetch --deepen=100`";
    nearest(repo, head, all)?.ok_or_else(|| Code::BadRevision.error(message, hint))
}

/// Of those that lead to it, the first gives the base its name.
fn nearest(repo: &Repo, head: Oid, all: &[BaseCandidate]) -> Result<Option<Base>> {
    let commits: Vec<Oid> = all.iter().map(|candidate| candidate.tip.commit).collect();
    let Some(commit) = git::merge_base(repo, head, &commits)? else { return Ok(None) };
    let point = point_at(repo, Some(commit))?;
    for BaseCandidate { tip, source, reviewed_parent } in all {
        if all.len() == 1 || git::is_ancestor(repo, commit, tip.commit)? {
            let (name, source, reviewed_parent) = (tip.name.clone(), *source, *reviewed_parent);
            return Ok(Some(Base { point, name, source, reviewed_parent }));
        }
    }
    Ok(None)
}

fn point_at(repo: &Repo, commit: Option<Oid>) -> Result<BasePoint> {
    Ok(BasePoint { commit, tree: git::tree_of(repo, commit)? })
}
