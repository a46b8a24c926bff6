//! Where the change under review starts.

use serde::Serialize;

use crate::error::{Code, Result};
use crate::git::{self, Repo};
use crate::model::{BasePoint, Branch, Oid};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Base {
    pub point: BasePoint,
    /// What it is the merge-base with, such as `origin/main`, or else `HEAD`.
    pub name: String,
    pub source: BaseSource,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BaseSource {
    /// `--base`
    Option,
    /// `branch.<name>.critBase` or `crit.base`
    Setting,
    DefaultBranch,
    Upstream,
    /// HEAD as it was when the review began.
    #[serde(rename = "held")]
    ReviewStart,
    Head,
}

/// What decides a branch's base, beside the repository's refs.
pub struct BaseQuery<'q> {
    pub branch: &'q Branch,
    pub head: Option<Oid>,
    /// `--base`
    pub option: Option<&'q str>,
    /// `crit.base`
    pub setting: Option<&'q str>,
    /// HEAD as it was when the review began.
    pub review_start: Option<BasePoint>,
}

pub fn find_base(repo: &Repo, query: &BaseQuery<'_>) -> Result<Base> {
    let head = query.head.filter(|&head| repo.has_object(head));
    if let Some(head) = head
        && let Some(base) = merge_base_for(repo, query, head)?
    {
        return Ok(base);
    }
    let (point, source) = match query.review_start {
        Some(point) => (point, BaseSource::ReviewStart),
        None => (BasePoint { commit: head, tree: git::tree_of(repo, head)? }, BaseSource::Head),
    };
    Ok(Base { point, name: "HEAD".to_owned(), source })
}

fn merge_base_for(repo: &Repo, query: &BaseQuery<'_>, head: Oid) -> Result<Option<Base>> {
    if let Some(typed) = query.option {
        let tips = [(typed.to_owned(), git::find_commit(repo, typed)?)];
        return named_base(repo, head, typed, &tips, BaseSource::Option).map(Some);
    }
    let branch = query.branch.name.as_deref();
    let own_key = branch.map(|name| format!("branch.{name}.critBase"));
    let stacked_on = own_key.as_ref().and_then(|key| repo.config_string(key));
    let set = stacked_on.as_deref().or(query.setting);
    let defaults =
        set.map_or_else(|| default_branch_names(repo), |name| Ok(vec![name.to_owned()]))?;

    if let Some(branch) = branch.filter(|branch| defaults.iter().any(|name| name == branch)) {
        let tip = repo.upstream_of(branch).map(|name| tip_of(repo, &name)).transpose()?.flatten();
        return nearest(repo, head, tip.as_slice(), BaseSource::Upstream);
    }

    let mut tips = Vec::new();
    for name in &defaults {
        tips.extend(tip_of(repo, &format!("refs/heads/{name}"))?);
        for remote in repo.remote_names() {
            tips.extend(tip_of(repo, &format!("refs/remotes/{remote}/{name}"))?);
        }
    }
    let Some(set) = set else { return nearest(repo, head, &tips, BaseSource::DefaultBranch) };
    if tips.is_empty() {
        let key = stacked_on.as_ref().and(own_key.as_deref()).unwrap_or("crit.base");
        let Some(commit) = git::try_commit(repo, set)? else {
            let message = format!("the base '{set}' does not name a commit");
            let hint = format!("fetch it, or name another with `git config {key} BRANCH`");
            return Err(Code::BadConfig.error(message, hint));
        };
        tips.push((set.to_owned(), commit));
    }
    named_base(repo, head, set, &tips, BaseSource::Setting).map(Some)
}

/// A base that someone named must be usable: falling back would show a different change.
fn named_base(
    repo: &Repo,
    head: Oid,
    name: &str,
    tips: &[(String, Oid)],
    source: BaseSource,
) -> Result<Base> {
    let message = format!("the base '{name}' has no commit in common with this branch");
    let hint =
        "name another base; in a shallow clone, fetch more history with `git fetch --deepen=100`";
    nearest(repo, head, tips, source)?.ok_or_else(|| Code::BadRevision.error(message, hint))
}

fn nearest(
    repo: &Repo,
    head: Oid,
    tips: &[(String, Oid)],
    source: BaseSource,
) -> Result<Option<Base>> {
    let commits: Vec<Oid> = tips.iter().map(|(_, commit)| *commit).collect();
    let Some(commit) = git::merge_base(repo, head, &commits)? else { return Ok(None) };
    let point = BasePoint { commit: Some(commit), tree: git::tree_of(repo, Some(commit))? };
    for (name, tip) in tips.iter().filter(|(_, tip)| *tip == commit).chain(tips) {
        if tips.len() == 1 || git::is_ancestor(repo, commit, *tip)? {
            return Ok(Some(Base { point, name: name.clone(), source }));
        }
    }
    Ok(None)
}

fn tip_of(repo: &Repo, full_name: &str) -> Result<Option<(String, Oid)>> {
    let short = full_name.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/");
    Ok(repo.find_ref(full_name)?.map(|commit| (short.to_owned(), commit)))
}

pub fn default_branch_names(repo: &Repo) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for remote in repo.remote_names() {
        let folder = format!("refs/remotes/{remote}/");
        let target = repo.symbolic_target(&format!("{folder}HEAD"))?.unwrap_or_default();
        names.extend(target.strip_prefix(&folder).map(str::to_owned));
    }
    let configured = repo.config_string("init.defaultBranch");
    for usual in ["main", "master"].map(String::from).into_iter().chain(configured) {
        if !names.contains(&usual) {
            names.push(usual);
        }
    }
    Ok(names)
}
