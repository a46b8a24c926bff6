//! What the remotes are known to have, by their remote-tracking branches.

use crate::error::Result;
use crate::git::{self, Repo};
use crate::model::Oid;

/// A branch's commit.
#[derive(Debug, Clone)]
pub struct Tip {
    /// Such as `main` or `origin/main`.
    pub name: String,
    pub commit: Oid,
}

pub fn tip_of(repo: &Repo, full_name: &str) -> Result<Option<Tip>> {
    let name = full_name.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/");
    Ok(repo.find_ref(full_name)?.map(|commit| Tip { name: name.to_owned(), commit }))
}

/// Those that the remotes name come first.
pub fn default_branch_names(repo: &Repo) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for remote in repo.remote_names() {
        let folder = format!("refs/remotes/{remote}/");
        let target = repo.symbolic_target(&format!("{folder}HEAD"))?.unwrap_or_default();
        names.extend(target.strip_prefix(&folder).map(str::to_owned));
    }
    let configured = repo.config_string("init.defaultBranch");
    for usual in ["main", "master", "trunk"].map(String::from).into_iter().chain(configured) {
        if !names.contains(&usual) {
            names.push(usual);
        }
    }
    Ok(names)
}

/// The branches of these names on every remote, with `origin`'s first.
pub fn remote_copies(repo: &Repo, names: &[impl AsRef<str>]) -> Result<Vec<Tip>> {
    let (mut remotes, mut tips) = (repo.remote_names(), Vec::new());
    remotes.sort_by_key(|remote| remote != "origin");
    for remote in &remotes {
        for name in names {
            tips.extend(tip_of(repo, &format!("refs/remotes/{remote}/{}", name.as_ref()))?);
        }
    }
    Ok(tips)
}

pub fn local_copies(repo: &Repo, names: &[impl AsRef<str>]) -> Result<Vec<Tip>> {
    let tip = |name: &str| tip_of(repo, &format!("refs/heads/{name}")).transpose();
    names.iter().filter_map(|name| tip(name.as_ref())).collect()
}

/// The latest commit in this one's history that any remote has.
pub fn published_part(repo: &Repo, commit: Oid) -> Result<Option<Oid>> {
    git::merge_base(repo, commit, &Vec::from_iter(repo.remote_branches()?.into_values()))
}

/// A branch's name without its remote, and whether it had one.
pub fn without_remote<'n>(repo: &Repo, name: &'n str) -> (&'n str, bool) {
    let short = name.trim_start_matches("refs/").trim_start_matches("remotes/");
    let on = |remote: &String| short.strip_prefix(remote.as_str())?.strip_prefix('/');
    repo.remote_names().iter().find_map(on).map_or((name, false), |branch| (branch, true))
}
