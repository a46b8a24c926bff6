//! Opens a repository, and its other worktrees.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::objects::Pending;
use super::refs::RefTable;
use crate::error::{Code, Error, Result};

/// Extensions that change nothing we rely on, or that we handle. gix ignores unknown ones.
const KNOWN_EXTENSIONS: [&str; 8] = [
    "noop",
    "noop-v1",
    "objectformat",
    "partialclone",
    "preciousobjects",
    "refstorage",
    "relativeworktrees",
    "worktreeconfig",
];

/// One worktree of a repository, or a bare repository. It may be used from several threads.
pub struct Repo {
    shared: gix::ThreadSafeRepository,
    /// gix handles are for one thread each, and their caches are worth keeping.
    idle_handles: Mutex<Vec<gix::Repository>>,
    git_dir: PathBuf,
    common_dir: PathBuf,
    workdir: Option<PathBuf>,
    pub(super) hash: gix::hash::Kind,
    pub(super) uses_reftable: bool,
    pub(super) ref_table: Mutex<Option<Arc<RefTable>>>,
    pub(super) pending: Arc<Pending>,
    other_worktrees: OnceLock<Vec<Repo>>,
}

impl Repo {
    /// The repository that git itself would use from this folder, `GIT_DIR` and all.
    /// `overrides` are `key=value` settings, as `git -c` gives them.
    pub fn discover(folder: &Path, overrides: &[String]) -> Result<Self> {
        // Git does not mind a ceiling that lies above some other folder.
        let search = gix::discover::upwards::Options {
            match_ceiling_dir_or_error: false,
            ..Default::default()
        };
        Self::found(
            gix::discover_with_environment_overrides_opts(folder, search, open_options(overrides)),
            folder,
        )
    }

    /// The repository that holds this folder, whatever the environment says.
    pub fn open(folder: &Path, overrides: &[String]) -> Result<Self> {
        Self::found(open_options(overrides).discover(folder), folder)
    }

    fn found(result: gix::Result<gix::Repository>, folder: &Path) -> Result<Self> {
        let repo = result.map_err(|cause| explain_failure_to_open(folder, &cause))?;
        Self::new(repo, Arc::default())
    }

    fn new(repo: gix::Repository, pending: Arc<Pending>) -> Result<Self> {
        check_extensions(&repo)?;
        let absolute = |path: &Path| {
            std::fs::canonicalize(path)
                .map_err(|cause| Error::io(format_args!("open {}", path.display()), &cause))
        };
        Ok(Self {
            git_dir: absolute(repo.git_dir())?,
            common_dir: absolute(repo.common_dir())?,
            workdir: repo.workdir().map(absolute).transpose()?,
            hash: repo.object_hash(),
            uses_reftable: repo
                .config_snapshot()
                .string("extensions.refStorage")
                .is_some_and(|name| name == "reftable"),
            shared: repo.clone().into_sync(),
            idle_handles: Mutex::new(vec![repo]),
            ref_table: Mutex::default(),
            pending,
            other_worktrees: OnceLock::new(),
        })
    }

    /// This worktree's own git folder.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The git folder that all worktrees share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    pub fn workdir(&self) -> Option<&Path> {
        self.workdir.as_deref()
    }

    /// The top of the working tree, for work that needs one.
    pub fn root(&self) -> Result<&Path> {
        self.workdir().ok_or_else(|| {
            Error::new(
                Code::NoWorktree,
                "this needs a working tree, and there is none here",
                "run it in a worktree of this repository: see `git worktree list`",
            )
        })
    }

    /// Git's name for this worktree. The main one's is empty.
    pub fn worktree_name(&self) -> String {
        let name = self.git_dir.file_name().filter(|_| self.git_dir != self.common_dir);
        name.unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Every worktree that is on disk, this one first.
    pub fn worktrees(&self) -> impl Iterator<Item = &Repo> {
        let others = std::iter::once(())
            .flat_map(|()| self.other_worktrees.get_or_init(|| self.open_others()));
        std::iter::once(self).chain(others).filter(|repo| repo.workdir.is_some())
    }

    fn open_others(&self) -> Vec<Repo> {
        self.with(|repo| {
            let opened = repo.worktrees_including_main().into_iter().flatten().flatten();
            opened
                .filter_map(|other| Self::new(other, self.pending.clone()).ok())
                .filter(|other| other.git_dir != self.git_dir)
                .collect()
        })
    }

    /// Every value of a setting that may be given several times. None if it is not set.
    pub fn config_strings(&self, key: &str) -> Option<Vec<String>> {
        let values = self.with(|repo| repo.config_snapshot().plumbing().strings(key));
        values.map(|values| values.iter().map(ToString::to_string).collect())
    }

    pub(super) fn with<T>(&self, work: impl FnOnce(&gix::Repository) -> T) -> T {
        let idle = locked(&self.idle_handles).pop();
        let handle = idle.unwrap_or_else(|| self.shared.to_thread_local());
        let result = work(&handle);
        locked(&self.idle_handles).push(handle);
        result
    }
}

/// What these locks guard stays whole even if a thread panics.
pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn open_options(overrides: &[String]) -> gix::open::Options {
    gix::open::Options::default()
        .cli_overrides(overrides.iter().map(String::as_str))
        // A snapshot is never checked out, so an irreversible conversion is no reason to refuse it.
        .config_overrides(["core.safecrlf=false"])
        .bail_if_untrusted(true)
}

/// Git's own words for why it cannot work here are the ones that users can search for.
fn explain_failure_to_open(folder: &Path, cause: &gix::Error) -> Error {
    let asked = std::process::Command::new("git")
        .arg("rev-parse")
        .env("LC_ALL", "C")
        .current_dir(folder)
        .output();
    let said = asked.map(|output| crate::text::lossy(&output.stderr)).unwrap_or_default();
    if said.contains("not a git repository") {
        return Error::new(
            Code::NotARepository,
            format!("{} is not in a git repository", folder.display()),
            "change to the repository that you want to review, or create one with `git init`",
        );
    }
    let reason = if said.is_empty() {
        format!("{cause:#}")
    } else {
        said.trim().trim_start_matches("fatal: ").to_owned()
    };
    Error::new(
        Code::UnsupportedRepository,
        format!("cannot open the repository: {reason}"),
        "see whether `git status` works here",
    )
}

fn check_extensions(repo: &gix::Repository) -> Result<()> {
    let config = repo.config_snapshot();
    // In a repository of format 0, git itself ignores extensions that it does not know.
    if config.integer("core.repositoryFormatVersion").unwrap_or(0) == 0 {
        return Ok(());
    }
    let sections = config.plumbing().sections_by_name("extensions").into_iter().flatten();
    let mut names = sections.flat_map(|section| section.value_names().collect::<Vec<_>>());
    let storage =
        config.string("extensions.refStorage").filter(|name| name != "files" && name != "reftable");
    let unknown = names
        .find(|name| !KNOWN_EXTENSIONS.contains(&name.to_ascii_lowercase().as_str()))
        .or(storage.map(|name| format!("refStorage={name}")));
    unknown.map_or(Ok(()), |name| {
        Err(Error::new(
            Code::UnsupportedRepository,
            format!("this repository uses extensions.{name}, which git crit does not know"),
            "upgrade git crit; nothing was read or written",
        ))
    })
}
