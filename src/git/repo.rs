//! Opens a repository, and its other worktrees.

use std::ffi::OsStr;
use std::fmt::Display;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;
use gix::filter::plumbing::encoding::Encoding;

use super::program::Git;
use super::reftable::RefTable;
use super::{environment, open};
use crate::cache::{Cache, locked};
use crate::error::{Code, Error, Result};
use crate::model::{Commit, Entry, Oid, RepoPath};
use crate::text::similarity::Fingerprint;

pub use gix::objs::Kind;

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
    pub(super) index_file: PathBuf,
    pub(super) hash: gix::hash::Kind,
    pub(super) uses_reftable: bool,
    pub(super) ref_table: Mutex<Option<Arc<RefTable>>>,
    pub(super) pending: Arc<Mutex<PendingObjects>>,
    pub(super) derived: Derived,
    pub(super) filters: Filters,
    other_worktrees: OnceLock<Vec<Repo>>,
}

/// Objects that are only in memory so far.
#[derive(Default)]
pub(super) struct PendingObjects {
    pub objects: HashMap<Oid, (Kind, Arc<Vec<u8>>)>,
    /// Scanned blobs that did not fit, by their worktree and path.
    pub on_disk: HashMap<Oid, (PathBuf, RepoPath)>,
    pub scanned: Vec<Oid>,
    pub scanned_bytes: usize,
    /// What an earlier scan has. Scanned content that is the same takes no more memory.
    pub earlier: HashMap<Oid, (Kind, Arc<Vec<u8>>)>,
}

/// What follows from object ids alone, and so never goes out of date.
#[derive(Default)]
pub(super) struct Derived {
    /// By tree and path.
    pub entries: Cache<(Oid, RepoPath), Option<Entry>>,
    pub fingerprints: Cache<Oid, Arc<Fingerprint>>,
    /// By the old and the new tree.
    pub renames: Cache<(Oid, Oid), Arc<HashMap<RepoPath, RepoPath>>>,
    /// By the commit that they follow, and the last of them.
    pub commits: Cache<(Option<Oid>, Oid), Arc<[Commit]>>,
    /// By a path, and the commits between which it changed.
    pub trees_touching: Cache<(RepoPath, Option<Oid>, Oid), Arc<[Oid]>>,
}

/// What is known of the attributes, as they were when they were first read.
#[derive(Default)]
pub(super) struct Filters {
    /// The names of those that are set up.
    pub drivers: OnceLock<Vec<String>>,
    pub idle_attributes: Mutex<Vec<gix::worktree::Stack>>,
    pub encodings: Cache<RepoPath, Option<Encoding>>,
    /// By the stored blob, the blob of its text.
    pub texts: Cache<(RepoPath, Oid), Oid>,
}

impl Repo {
    /// The repository that git itself would use from this folder, `GIT_DIR` and all.
    pub fn discover(folder: &Path) -> Result<Self> {
        let mut repo = Self::new(open::discover(folder)?, Arc::default())?;
        if let Some(file) = environment::index_file() {
            repo.index_file = repo.workdir().unwrap_or(folder).join(file);
        }
        Ok(repo)
    }

    /// The repository around this folder, whatever the environment says.
    pub fn open(folder: &Path) -> Result<Self> {
        Self::new(open::around(folder)?, Arc::default())
    }

    fn new(repo: gix::Repository, pending: Arc<Mutex<PendingObjects>>) -> Result<Self> {
        check_extensions(&repo)?;
        let absolute = |path: &Path| {
            std::fs::canonicalize(path)
                .map_err(|cause| Error::io(format_args!("open {}", path.display()), &cause))
        };
        let storage = repo.config_snapshot().string("extensions.refStorage");
        let git_dir = absolute(repo.git_dir())?;
        Ok(Self {
            index_file: git_dir.join("index"),
            git_dir,
            common_dir: absolute(repo.common_dir())?,
            workdir: repo.workdir().map(absolute).transpose()?,
            hash: repo.object_hash(),
            uses_reftable: storage.is_some_and(|name| name == "reftable"),
            shared: repo.clone().into_sync(),
            idle_handles: Mutex::new(vec![repo]),
            ref_table: Mutex::default(),
            pending,
            derived: Derived::default(),
            filters: Filters::default(),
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
            Code::NoWorktree.error(
                "this needs a working tree, and there is none here",
                "run it in a worktree of this repository: see `git worktree list`",
            )
        })
    }

    /// Git's name for this worktree. The main one's is empty.
    pub fn worktree_name(&self) -> String {
        let name = if self.git_dir == self.common_dir { None } else { self.git_dir.file_name() };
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
            let all = opened.filter_map(|other| Self::new(other, self.pending.clone()).ok());
            all.filter(|other| other.git_dir != self.git_dir).collect()
        })
    }

    pub(super) fn git<S: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = S>) -> Git {
        self.git_with(&[], arguments)
    }

    /// With `key=value` settings for this command alone.
    pub(super) fn git_with<S: AsRef<OsStr>>(
        &self,
        settings: &[&str],
        arguments: impl IntoIterator<Item = S>,
    ) -> Git {
        let git = Git::at(self.workdir().unwrap_or(self.git_dir()), settings, arguments);
        let git = git.env("GIT_DIR", self.git_dir()).env("GIT_INDEX_FILE", &self.index_file);
        if let Some(workdir) = self.workdir() { git.env("GIT_WORK_TREE", workdir) } else { git }
    }

    /// The permissions that `core.sharedRepository` gave to the repository's folders.
    pub fn folder_mode(&self) -> u32 {
        let objects = self.common_dir.join("objects").metadata();
        objects.map_or(0o755, |folder| folder.permissions().mode() & 0o7777 | 0o700)
    }

    pub(super) fn with<T>(&self, work: impl FnOnce(&gix::Repository) -> T) -> T {
        let idle = locked(&self.idle_handles).pop();
        let handle = idle.unwrap_or_else(|| self.shared.to_thread_local());
        let result = work(&handle);
        locked(&self.idle_handles).push(handle);
        result
    }
}

/// For `map_err`, on what gix returns.
pub(super) fn cannot<E: Display>(doing: impl Display) -> impl Fn(E) -> Error {
    move |cause| Error::git(&doing, cause)
}

fn check_extensions(repo: &gix::Repository) -> Result<()> {
    let config = repo.config_snapshot();
    // In a repository of format 0, git itself ignores extensions that it does not know.
    if config.integer("core.repositoryFormatVersion").unwrap_or(0) == 0 {
        return Ok(());
    }
    let sections = config.plumbing().sections_by_name("extensions").into_iter().flatten();
    let mut names = sections.flat_map(|section| section.value_names().collect::<Vec<_>>());
    let unknown = names.find(|name| !KNOWN_EXTENSIONS.contains(&&*name.to_ascii_lowercase()));
    let name = match (unknown, config.string("extensions.refStorage")) {
        (Some(name), _) => name,
        (_, Some(name)) if name != "files" && name != "reftable" => format!("refStorage={name}"),
        _ => return Ok(()),
    };
    Err(Code::UnsupportedRepository.error(
        format!("this repository uses extensions.{name}, which git crit does not know"),
        "upgrade git crit; nothing was read or written",
    ))
}
