//! Where the change under review starts.

use serde::Serialize;

use super::Review;
use super::site::Site;
use crate::error::{Code, Error, Result};
use crate::model::{BasePoint, Oid};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Base {
    pub point: BasePoint,
    /// What it is the merge-base with, such as `origin/main`, or else `HEAD`.
    pub name: String,
    pub source: BaseSource,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BaseSource {
    /// `--base`
    Option,
    /// `branch.<name>.critBase` or `crit.base`
    Setting,
    DefaultBranch,
    Upstream,
    /// HEAD as it was when the review began.
    Held,
    Head,
}

impl Review {
    pub fn base(&self) -> Result<Base> {
        self.base_of(&*self.here()?).cloned()
    }

    /// For work that can do without a base, and so must not fail on one that is set wrongly.
    pub(super) fn base_point(&self, site: &Site) -> Option<BasePoint> {
        self.base_of(site).ok().map(|base| base.point)
    }

    pub(crate) fn base_of<'s>(&self, site: &'s Site) -> Result<&'s Base> {
        site.base.get_or_init(|| self.find_base(site)).as_ref().map_err(Clone::clone)
    }

    fn find_base(&self, site: &Site) -> Result<Base> {
        let head = site.head.filter(|&head| self.repo.has_object(head));
        let found = head.map(|head| self.merge_base_for(site, head)).transpose()?.flatten();
        let (commit, name, source) = match (found, self.reading(site)?.held_base) {
            (Some((commit, name, source)), _) => (Some(commit), name, source),
            (None, Some(point)) => {
                return Ok(Base { point, name: "HEAD".to_owned(), source: BaseSource::Held });
            }
            (None, None) => (head, "HEAD".to_owned(), BaseSource::Head),
        };
        Ok(Base { point: BasePoint { commit, tree: self.repo.tree_of(commit)? }, name, source })
    }

    fn merge_base_for(&self, site: &Site, head: Oid) -> Result<Option<(Oid, String, BaseSource)>> {
        let branch = site.branch.name.as_deref();
        if let Some(typed) = self.context.base.as_ref().filter(|_| site.branch.id == self.scope) {
            return self.named_base(
                head,
                typed,
                vec![(typed.clone(), self.repo.commit(typed)?)],
                BaseSource::Option,
            );
        }
        let stacked_on =
            branch.and_then(|name| self.repo.config_string(&format!("branch.{name}.critBase")));
        let is_stacked = stacked_on.is_some();
        let set = stacked_on.or(self.settings.base.clone());
        let defaults =
            set.clone().map_or_else(|| self.default_branch_names(), |name| Ok(vec![name]))?;

        if let Some(branch) = branch.filter(|branch| defaults.iter().any(|name| name == branch)) {
            let upstream = self.repo.upstream_of(branch);
            let tip = upstream.map(|name| self.tip_of(&name)).transpose()?.flatten();
            return Ok(self.nearest(head, tip.into_iter().collect(), BaseSource::Upstream));
        }
        let mut tips = Vec::new();
        for name in &defaults {
            let remote = self
                .repo
                .remote_names()
                .into_iter()
                .map(|remote| format!("refs/remotes/{remote}/{name}"));
            for full in std::iter::once(format!("refs/heads/{name}")).chain(remote) {
                tips.extend(self.tip_of(&full)?);
            }
        }
        let Some(set) = set else { return Ok(self.nearest(head, tips, BaseSource::DefaultBranch)) };
        if tips.is_empty() {
            let key = if is_stacked {
                format!("branch.{}.critBase", site.branch.title())
            } else {
                "crit.base".to_owned()
            };
            let commit = self.repo.try_commit(&set)?.ok_or_else(|| {
                Error::new(
                    Code::BadConfig,
                    format!("the base '{set}' does not name a commit"),
                    format!("fetch it, or name another with `git config {key} BRANCH`"),
                )
            })?;
            tips.push((set.clone(), commit));
        }
        self.named_base(head, &set, tips, BaseSource::Setting)
    }

    /// A base that someone named must be usable: falling back would show a different change.
    fn named_base(
        &self,
        head: Oid,
        name: &str,
        tips: Vec<(String, Oid)>,
        source: BaseSource,
    ) -> Result<Option<(Oid, String, BaseSource)>> {
        self.nearest(head, tips, source).map(Some).ok_or_else(|| {
            Error::new(
                Code::BadRevision,
                format!("the base '{name}' has no commit in common with this branch"),
                "name another base; in a shallow clone, fetch more history with `git fetch --deepen=100`",
            )
        })
    }

    fn nearest(
        &self,
        head: Oid,
        tips: Vec<(String, Oid)>,
        source: BaseSource,
    ) -> Option<(Oid, String, BaseSource)> {
        let commits: Vec<Oid> = tips.iter().map(|(_, commit)| *commit).collect();
        let base = self.repo.merge_base(head, &commits)?;
        let exact = tips.iter().find(|(_, tip)| *tip == base || tips.len() == 1);
        let (name, _) =
            exact.or_else(|| tips.iter().find(|(_, tip)| self.repo.is_ancestor(base, *tip)))?;
        Some((base, name.clone(), source))
    }

    fn tip_of(&self, full_name: &str) -> Result<Option<(String, Oid)>> {
        let short = full_name.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/");
        Ok(self.repo.find_ref(full_name)?.map(|commit| (short.to_owned(), commit)))
    }

    pub(super) fn default_branch_names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for remote in self.repo.remote_names() {
            let target = self.repo.symbolic_target(&format!("refs/remotes/{remote}/HEAD"))?;
            names.extend(target.and_then(|target| {
                Some(target.strip_prefix(&format!("refs/remotes/{remote}/"))?.to_owned())
            }));
        }
        for usual in ["main".to_owned(), "master".to_owned()]
            .into_iter()
            .chain(self.repo.config_string("init.defaultBranch"))
        {
            if !names.contains(&usual) {
                names.push(usual);
            }
        }
        Ok(names)
    }
}
