//! Which file is this repository's pre-push hook, and who else has a say in it.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::error::{Code, Error, Result};
use crate::git::{self, Repo};
use crate::setup::block;
use crate::setup::plan::{names_in, read, real_path};

/// A program that writes the hook itself, and would write over our lines.
#[derive(Clone, Copy, PartialEq)]
pub enum Manager {
    Husky,
    Lefthook,
    PreCommit,
}

pub struct HookLocation {
    /// The file that our lines belong in.
    pub hook: PathBuf,
    pub manager: Option<Manager>,
    pub is_in_worktree: bool,
    folder: PathBuf,
    root: PathBuf,
}

impl HookLocation {
    pub fn find(repo: &Repo) -> Result<Self> {
        let root = repo.workdir().unwrap_or(repo.git_dir()).to_owned();
        let folder = real_path(&root.join(repo.hooks_folder()?));
        if folder.exists() && !folder.is_dir() {
            return Err(Code::BadConfig.error(
                format!("hooks are turned off: {} is not a folder", folder.display()),
                "see where that is set with `git config --show-origin core.hooksPath`",
            ));
        }
        let manager = manager_of(&folder)?;
        let hook = match manager {
            Some(Manager::Husky) => folder.with_file_name("pre-push"),
            // pre-commit runs this first with all of git's input; its own hooks hear of one ref only.
            Some(Manager::PreCommit) => folder.join("pre-push.legacy"),
            _ => folder.join("pre-push"),
        };
        let is_in_worktree = hook.starts_with(&root) && !hook.starts_with(repo.common_dir());
        Ok(Self { hook, manager, is_in_worktree, folder, root })
    }

    /// Why a change to the hook would reach other people or repositories.
    pub fn why_shared(&self, repo: &Repo) -> Result<Option<String>> {
        if self.manager == Some(Manager::Husky) {
            let reason = "husky runs this repository's hooks from files that are committed";
            return Ok(Some(reason.into()));
        }
        if self.is_in_worktree && git::is_tracked(repo, &self.hook)? {
            let hook = self.relative(&self.hook);
            return Ok(Some(format!("{hook} is tracked, so everyone runs it")));
        }
        let is_for_all = repo.is_set_for_all("core.hooksPath")?;
        let is_ours = self.is_in_worktree || self.hook.starts_with(repo.common_dir());
        let folder = self.folder.display();
        Ok((is_for_all && !is_ours)
            .then(|| format!("core.hooksPath gives all your repositories the hooks in {folder}")))
    }

    /// Where our lines may be by now: pre-commit and lefthook rename the hook that they find.
    pub fn places(&self) -> Vec<PathBuf> {
        let names = ["pre-push", "pre-push.legacy", "pre-push.old"];
        let mut places = Vec::from(names.map(|name| self.folder.join(name)));
        if self.manager == Some(Manager::Husky) {
            places.push(self.hook.clone());
        }
        places
    }

    /// The file in which the person runs the gate with a line of their own.
    pub fn gated_by_hand(&self) -> Result<Option<PathBuf>> {
        if self.manager == Some(Manager::Lefthook) {
            return self.lefthook_settings_with_gate();
        }
        let script = read(&self.hook)?.unwrap_or_default();
        let is_ours = block::is_in(&script) && !self.hook.is_symlink();
        let runs_gate = self.is_run() && !is_ours && mentions(&script, "crit gate");
        Ok(runs_gate.then(|| self.hook.clone()))
    }

    /// By our lines, the person's own, or pre-commit's settings.
    pub fn runs_the_gate(&self) -> Result<bool> {
        let has_gate =
            |file: &Path| Ok::<_, Error>(mentions(&read(file)?.unwrap_or_default(), "crit gate"));
        Ok(match self.manager {
            Some(Manager::Lefthook) => self.lefthook_settings_with_gate()?.is_some(),
            Some(Manager::PreCommit) if has_gate(&self.root.join(".pre-commit-config.yaml"))? => {
                true
            }
            _ => self.folder.join("pre-push").exists() && self.is_run() && has_gate(&self.hook)?,
        })
    }

    /// Git passes over a hook that is not executable. husky does not mind.
    fn is_run(&self) -> bool {
        self.manager == Some(Manager::Husky)
            || rustix::fs::access(&self.hook, rustix::fs::Access::EXEC_OK).is_ok()
    }

    fn lefthook_settings_with_gate(&self) -> Result<Option<PathBuf>> {
        let has_script = |folder: &&str| self.root.join(folder).join("pre-push/git-crit").is_file();
        if ![".lefthook", ".lefthook-local"].iter().any(has_script) {
            return Ok(None);
        }
        for name in names_in(&self.root)? {
            let file = self.root.join(&name);
            let is_settings = name.as_bytes().contains_str("lefthook") && file.is_file();
            if is_settings && mentions(&read(&file)?.unwrap_or_default(), "git-crit") {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    pub fn remark(&self) -> Option<String> {
        let remark = match self.manager {
            Some(Manager::PreCommit) => {
                "pre-commit runs that file before its own hooks. `pre-commit install --overwrite` deletes it."
            }
            _ if self.is_in_worktree => {
                "The hook is in the working tree, so other worktrees have it only once it is committed. \
                 It does nothing for people who do not use git crit."
            }
            _ => return None,
        };
        Some(remark.to_owned())
    }

    pub fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).display().to_string()
    }
}

/// Comments do not count.
fn mentions(text: &[u8], words: &str) -> bool {
    text.lines().any(|line| !line.trim_start().starts_with(b"#") && line.contains_str(words))
}

fn manager_of(folder: &Path) -> Result<Option<Manager>> {
    // In a fresh worktree, husky has not filled its folder yet.
    if folder.ends_with(".husky/_") || (folder.ends_with("_") && folder.join("h").is_file()) {
        return Ok(Some(Manager::Husky));
    }
    let hook = read(&folder.join("pre-push"))?.unwrap_or_default();
    if hook.contains_str("call_lefthook") {
        return Ok(Some(Manager::Lefthook));
    }
    Ok(hook.contains_str("File generated by pre-commit").then_some(Manager::PreCommit))
}
