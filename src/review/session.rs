//! One consistent look at a repository and its review.

use std::path::PathBuf;
use std::sync::Arc;

use super::Settings;
use super::branches::Branches;
use super::memo::Memo;
use super::site::Site;
use crate::error::{Code, Error, Result};
use crate::git::{FileContent, Fingerprints, Head, Repo, Scan};
use crate::model::{Author, Branch, Entry, Id, Oid, RepoPath, Time, Version};
use crate::store::Store;
use crate::text::Text;
use crate::text::region::Revision;

/// Every thread may have versions of its own, and they must not all stay in memory.
const TEXTS_REMEMBERED: usize = 1024;

/// What a front end knows of its surroundings.
#[derive(Debug, Clone, Default)]
pub struct Context {
    /// Where typed paths start. It is absolute.
    pub folder: PathBuf,
    /// Whether `GIT_DIR` and its like apply. They do not once another worktree has been chosen.
    pub follows_git_environment: bool,
    /// `key=value` settings given with `git -c`.
    pub git_settings: Vec<String>,
    /// The agent that is speaking. None for a person.
    pub agent: Option<String>,
    /// The person's name when git has none.
    pub login_name: Option<String>,
    /// `--base`
    pub base: Option<String>,
    /// `--branch`
    pub branch: Option<String>,
    /// A clock that stands still, for output that can be reproduced.
    pub fixed_time: Option<Time>,
}

impl Context {
    pub fn open_repo(&self) -> Result<Repo> {
        match self.follows_git_environment {
            true => Repo::discover(&self.folder, &self.git_settings),
            false => Repo::open(&self.folder, &self.git_settings),
        }
    }

    pub fn now(&self) -> Time {
        self.fixed_time.unwrap_or_else(|| jiff::Timestamp::now().into())
    }
}

/// A review as it stood when it was opened, or after its own last write. It remembers what it has
/// read of the working tree, so a program that runs for long opens a new one for each request.
pub struct Review {
    pub(crate) repo: Repo,
    pub(crate) store: Store,
    pub(super) context: Context,
    pub(super) actor: Author,
    pub(super) settings: Settings,
    pub(super) head: Head,
    pub(super) branches: Branches,
    /// The branch that commands act on.
    pub(super) scope: Id,
    pub(super) sites: Memo<Id, Arc<Site>>,
    pub(super) seen: Seen,
}

/// A path, and the two commits between which its history was searched.
type HistorySearch = (RepoPath, Option<Oid>, Oid);

/// What has been read so far. None of it depends on the store, so it outlasts a write.
#[derive(Default)]
pub(super) struct Seen {
    /// By worktree.
    pub scans: Memo<usize, Arc<Scan>>,
    pub disk_files: Memo<(usize, RepoPath), Option<FileContent>>,
    pub versions: Memo<Version, FileContent, TEXTS_REMEMBERED>,
    /// By the addresses of the two texts, which the value keeps alive.
    pub revisions: Memo<(usize, usize), (Arc<Revision>, Arc<Text>), TEXTS_REMEMBERED>,
    /// By branch.
    pub absorbed: Memo<Id, bool>,
    /// By tree and path.
    pub entries: Memo<(Oid, RepoPath), Option<Entry>>,
    pub histories: Memo<HistorySearch, Arc<Vec<Oid>>>,
    pub renames: Memo<(Oid, Oid), Arc<foldhash::HashMap<RepoPath, RepoPath>>>,
    pub fingerprints: Fingerprints,
}

impl Review {
    pub fn open(context: &Context) -> Result<Self> {
        let repo = context.open_repo()?;
        let actor = match &context.agent {
            Some(name) => Author::agent(name),
            None => Author::human(
                repo.user_name().or(context.login_name.clone()).unwrap_or("reviewer".to_owned()),
            ),
        };
        let mut review = Self {
            store: Store::open(&repo)?,
            settings: Settings::read(&repo)?,
            head: repo.head()?,
            repo,
            context: context.clone(),
            actor,
            branches: Branches::default(),
            scope: Id(0),
            sites: Memo::default(),
            seen: Seen::default(),
        };
        review.find_branches(false)?;
        Ok(review)
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Who is speaking.
    pub fn actor(&self) -> &Author {
        &self.actor
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The branch that commands act on: the current one, unless `--branch` names another.
    pub fn branch(&self) -> &Branch {
        self.branches.index.get(self.scope).expect("the branch in scope has a record")
    }

    /// The top of this working tree.
    pub fn root(&self) -> Result<&std::path::Path> {
        self.repo.root()
    }

    /// Refuses what only a person may do. `doing` completes "an agent cannot …".
    pub(crate) fn require_person(&self, doing: &str) -> Result<()> {
        if !self.actor.is_agent() {
            return Ok(());
        }
        Err(Error::new(
            Code::NotAllowed,
            format!("an agent cannot {doing}"),
            "that is the reviewer's step: report your work with `git crit handle THREAD -m SUMMARY`",
        ))
    }
}
