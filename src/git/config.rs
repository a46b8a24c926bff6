//! Git's settings, and the ids that tie branches to their reviews.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use super::repo::{Repo, cannot};
use crate::error::{Code, Error, Result};
use crate::model::Id;

impl Repo {
    pub fn config_string(&self, key: &str) -> Option<String> {
        self.with(|repo| repo.config_snapshot().string(key).map(|value| value.to_string()))
    }

    /// Every value of a setting that may be given several times. None if it is not set.
    pub fn config_strings(&self, key: &str) -> Option<Vec<String>> {
        let values = self.with(|repo| repo.config_snapshot().plumbing().strings(key));
        values.map(|values| values.iter().map(ToString::to_string).collect())
    }

    /// The `name` of each `section.name.key`.
    pub(super) fn subsections_of(&self, section: &str) -> Vec<String> {
        self.with(|repo| {
            let config = repo.config_snapshot();
            let sections = config.plumbing().sections_by_name(section).into_iter().flatten();
            sections.filter_map(|it| Some(it.header().subsection_name()?.to_string())).collect()
        })
    }

    /// What `git var` gives, such as the editor's command.
    pub fn var(&self, name: &str) -> Result<Option<String>> {
        self.git(["var", name]).answer()
    }

    pub fn pager(&self, commands: &[&str]) -> Result<Option<String>> {
        let mut own = None;
        for key in commands.iter().map(|command| format!("pager.{command}")) {
            match self.config_bool(&key) {
                Ok(None) => continue,
                Ok(Some(false)) => return Ok(None),
                Ok(Some(true)) => {}
                Err(_) => own = self.config_string(&key).map(|it| format!("core.pager={it}")),
            }
            break;
        }
        let pager =
            self.git_with(&Vec::from_iter(own.as_deref()), ["var", "GIT_PAGER"]).answer()?;
        Ok(pager.filter(|pager| !pager.is_empty() && pager != "cat"))
    }

    /// Whether this setting comes from the user's or the system's file, and so is every repository's.
    pub fn is_set_for_all(&self, key: &str) -> Result<bool> {
        let setting = self.git(["config", "--show-scope", "--get", key]).answer()?;
        Ok(setting.is_some_and(|line| line.starts_with("global") || line.starts_with("system")))
    }

    /// Where git looks for hooks. It may be relative to the top of the working tree.
    pub fn hooks_folder(&self) -> Result<PathBuf> {
        let set = self.with(|repo| repo.config_snapshot().trusted_path("core.hooksPath"));
        Ok(set
            .map_err(cannot("read core.hooksPath"))?
            .unwrap_or_else(|| self.common_dir().join("hooks")))
    }

    pub fn config_bool(&self, key: &str) -> Result<Option<bool>> {
        self.with(|repo| repo.config_snapshot().try_boolean(key))
            .map_err(|_| self.bad_setting(key, "true or false"))
    }

    /// A count or size, with git's suffixes k, m and g.
    pub fn config_number(&self, key: &str) -> Result<Option<u64>> {
        let bad = || self.bad_setting(key, "a number such as 500 or 8m");
        let number =
            self.with(|repo| repo.config_snapshot().try_integer(key)).map_err(|_| bad())?;
        number.map(|number| u64::try_from(number).map_err(|_| bad())).transpose()
    }

    pub fn bad_setting(&self, key: &str, wanted: &str) -> Error {
        let value = self.config_string(key).unwrap_or_default();
        Code::BadConfig.error(
            format!("{key} is '{value}', and must be {wanted}"),
            format!("correct it with `git config {key} VALUE`"),
        )
    }

    /// The name that git would put on a commit, without the address.
    pub fn user_name(&self) -> Option<String> {
        ["gitoxide.author.nameFallback", "author.name", "user.name"]
            .into_iter()
            .find_map(|key| self.config_string(key).filter(|name| !name.is_empty()))
    }

    pub fn remote_names(&self) -> Vec<String> {
        self.with(|repo| repo.remote_names().iter().map(ToString::to_string).collect())
    }

    /// The remotes whose branches are tracked here. Those of a bare or mirror clone are not.
    pub fn tracked_remotes(&self) -> Vec<String> {
        let is_tracked = |remote: &String| {
            let refspecs = self.config_strings(&format!("remote.{remote}.fetch"));
            refspecs.iter().flatten().any(|refspec| refspec.contains(":refs/remotes/"))
        };
        self.remote_names().into_iter().filter(is_tracked).collect()
    }

    /// The full name of the ref that a local branch tracks.
    pub fn upstream_of(&self, branch: &str) -> Option<String> {
        if self.config_string(&format!("branch.{branch}.remote"))? == "." {
            return self.config_string(&format!("branch.{branch}.merge"));
        }
        let name = gix::refs::FullName::try_from(format!("refs/heads/{branch}")).ok()?;
        self.with(|repo| {
            let tracking =
                repo.branch_remote_tracking_ref_name(name.as_ref(), gix::remote::Direction::Fetch);
            Some(tracking?.ok()?.as_bstr().to_string())
        })
    }

    /// Every `branch.<name>.critId`. Git moves that setting with `branch -m` and drops it with
    /// `branch -D`, which no reflog can be relied on to tell. It is read afresh, because another
    /// writer may have added one since the repository was opened.
    pub fn branch_tags(&self) -> Result<BTreeMap<String, Vec<Id>>> {
        let path = self.common_dir().join("config");
        let file = gix::config::File::from_path_no_includes(path, gix::config::Source::Local)
            .map_err(cannot("read the repository's settings"))?;
        let mut tags: BTreeMap<String, Vec<Id>> = BTreeMap::new();
        for section in file.sections_by_name("branch").into_iter().flatten() {
            let Some(name) = section.header().subsection_name() else { continue };
            for id in section.values("critId").iter().filter_map(|id| id.to_string().parse().ok()) {
                tags.entry(name.to_string()).or_default().push(id);
            }
        }
        Ok(tags)
    }

    /// Whether it worked: the settings may be locked by another command, or read-only.
    pub fn tag_branch(&self, name: &str, id: Id, our_lock: &File) -> Result<bool> {
        let (key, id) = (format!("branch.{name}.critId"), id.to_string());
        for _ in 0..5 {
            let set = self.git(["config", "--local", "--replace-all", &key, &id]);
            if set.uninterrupted(our_lock)?.output()?.status.success() {
                return Ok(true);
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(false)
    }
}
