//! Commits and their ancestry.

use foldhash::HashSet;

use super::Repo;
use crate::error::{Code, Error, Result};
use crate::model::{Oid, RepoPath};

impl Repo {
    /// The commit that a revision names, if it names one.
    pub fn try_commit(&self, revision: &str) -> Result<Option<Oid>> {
        let peeled = format!("{revision}^{{commit}}");
        if !self.uses_reftable
            && let Ok(id) =
                self.with(|repo| repo.rev_parse_single(peeled.as_str()).map(|id| id.detach()))
        {
            return Ok(Some(Oid(id)));
        }
        // Git knows spellings that gix does not, and has the last word.
        let answer =
            self.git(["rev-parse", "-q", "--verify", "--end-of-options", &peeled]).answer()?;
        Ok(answer.and_then(|id| id.parse().ok()))
    }

    pub fn commit(&self, revision: &str) -> Result<Oid> {
        self.try_commit(revision)?.ok_or_else(|| {
            Error::new(
                Code::BadRevision,
                format!("'{revision}' does not name a commit"),
                "give a branch, a tag or a commit id: see `git branch --all`",
            )
        })
    }

    /// The commit itself, or the one that an annotated tag points to.
    pub fn peel_to_commit(&self, id: Oid) -> Option<Oid> {
        self.with(|repo| Some(Oid(repo.find_object(id.0).ok()?.peel_to_commit().ok()?.id)))
    }

    /// A commit's tree, or the empty tree for none.
    pub fn tree_of(&self, commit: Option<Oid>) -> Result<Oid> {
        let Some(commit) = commit else { return Ok(self.empty_tree()) };
        let failed = |cause: String| Error::git(format_args!("read commit {commit}"), cause);
        self.with(|repo| {
            let found = repo.find_commit(commit.0).map_err(|cause| failed(cause.to_string()))?;
            Ok(Oid(found.tree_id().map_err(|cause| failed(cause.to_string()))?.detach()))
        })
    }

    pub fn parents(&self, commit: Oid) -> Vec<Oid> {
        self.with(|repo| {
            let found = repo.find_commit(commit.0);
            found
                .map(|found| found.parent_ids().map(|id| Oid(id.detach())).collect())
                .unwrap_or_default()
        })
    }

    /// The nearest ancestor that `commit` shares with any of `others`. None if they are unrelated,
    /// or if the history that would tell is not here.
    pub fn merge_base(&self, commit: Oid, others: &[Oid]) -> Option<Oid> {
        if others.contains(&commit) || others.is_empty() {
            return others.contains(&commit).then_some(commit);
        }
        let others: Vec<gix::ObjectId> = others.iter().map(|other| other.0).collect();
        self.with(|repo| {
            Some(Oid(repo.merge_bases_many(commit.0, &others).ok()?.first()?.detach()))
        })
    }

    /// A commit counts as its own ancestor.
    pub fn is_ancestor(&self, ancestor: Oid, of: Oid) -> bool {
        self.merge_base(of, &[ancestor]) == Some(ancestor)
    }

    /// The commits that `tip` has and the `known` revisions lack, and the known ones they start from.
    pub fn commits_beyond(&self, tip: Oid, known: &[String]) -> Result<(HashSet<Oid>, Vec<Oid>)> {
        let mut git = self.git(["rev-list", "--boundary", &tip.to_string(), "--not"]);
        for revision in known {
            git = git.arg(revision);
        }
        let listing = crate::text::lossy(&git.arg("--").run()?);
        let boundary =
            listing.lines().filter_map(|line| line.strip_prefix('-')?.parse().ok()).collect();
        Ok((listing.lines().filter_map(|line| line.parse().ok()).collect(), boundary))
    }

    /// The commits after `since`, up to `tip`, that are no merges. Newest first.
    pub fn plain_commits(&self, since: Option<Oid>, tip: Oid) -> Result<Vec<Oid>> {
        let listing = self
            .git(["rev-list", "--no-merges", "--topo-order", &range(since, tip), "--"])
            .answer()?;
        Ok(listing.unwrap_or_default().lines().filter_map(|line| line.parse().ok()).collect())
    }

    /// The commits after `since`, up to `tip`, that delete any of these files. Oldest first.
    pub fn commits_deleting(
        &self,
        paths: &[&RepoPath],
        since: Option<Oid>,
        tip: Oid,
    ) -> Result<Vec<Oid>> {
        let options = [
            "log",
            "--stdin",
            "--reverse",
            "--diff-filter=D",
            "--no-renames",
            "--no-patch",
            "--no-show-signature",
            "--format=%H",
        ];
        let listing = self
            .git_with(&["log.follow=false"], options)
            .input(log_input(paths, since, tip))
            .answer()?;
        Ok(listing.unwrap_or_default().lines().filter_map(|line| line.parse().ok()).collect())
    }

    /// Each content that the commits after `since`, up to `tip`, gave these files. None is a deletion.
    pub fn contents_since(
        &self,
        paths: &[&RepoPath],
        since: Option<Oid>,
        tip: Oid,
    ) -> Result<Vec<(RepoPath, Option<Oid>)>> {
        let input = log_input(paths, since, tip);
        let options = [
            "--stdin",
            "--raw",
            "-z",
            "--no-abbrev",
            "--no-renames",
            "--no-show-signature",
            "--format=",
            "--root",
        ];
        let log = self
            .git_with(&["log.follow=false", "diff.relative=false"], ["log"].iter().chain(&options))
            .input(input)
            .output()?
            .stdout;
        // Each change is ":mode mode id id status", then its path.
        let fields: Vec<&[u8]> = log.split(|&byte| byte == 0).collect();
        let change = |pair: &[&[u8]]| {
            let id: Oid = std::str::from_utf8(pair[0]).ok()?.split(' ').nth(3)?.parse().ok()?;
            Some((RepoPath::new(pair[1]), Some(id).filter(|id| !id.is_zero())))
        };
        Ok(fields.chunks_exact(2).filter_map(change).collect())
    }

    /// The commits after `since`, up to `tip`, that change this path.
    pub fn commits_touching(
        &self,
        path: &RepoPath,
        since: Option<Oid>,
        tip: Oid,
    ) -> Result<Vec<Oid>> {
        let listing = self
            .git(["rev-list", "--ignore-missing", "--full-history", &range(since, tip), "--"])
            .arg(path.as_path())
            .answer()?;
        Ok(listing.unwrap_or_default().lines().filter_map(|line| line.parse().ok()).collect())
    }
}

/// A range and paths, as `git log --stdin` takes them.
fn log_input(paths: &[&RepoPath], since: Option<Oid>, tip: Oid) -> Vec<u8> {
    let mut input = format!("{}\n--\n", range(since, tip)).into_bytes();
    for path in paths.iter().filter(|path| !path.as_bytes().contains(&b'\n')) {
        input.extend([path.as_bytes(), b"\n"].concat());
    }
    input
}

fn range(since: Option<Oid>, tip: Oid) -> String {
    since.map_or(tip.to_string(), |since| format!("{since}..{tip}"))
}

/// The name at the start of a revision such as `main~2` or `refs/heads/a@b@{1}`.
pub fn name_in_revision(revision: &str) -> &str {
    let name = revision.strip_prefix("refs/heads/").unwrap_or(revision);
    let name =
        name.split(['~', '^']).next().and_then(|name| name.split("@{").next()).unwrap_or_default();
    if name == "@" { "HEAD" } else { name }
}
