//! Commits and their ancestry.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::program::Git;
use super::repo::{Repo, cannot};
use crate::error::{Code, Error, Result};
use crate::model::{Blame, Oid, RepoPath, Time};
use crate::text::lossy;

/// The commit that a revision names, if it names one.
pub fn try_commit(repo: &Repo, revision: &str) -> Result<Option<Oid>> {
    let peeled = format!("{revision}^{{commit}}");
    if !repo.uses_reftable
        && let Ok(id) =
            repo.with(|repo| repo.rev_parse_single(peeled.as_str()).map(|id| id.detach()))
    {
        return Ok(Some(Oid(id)));
    }
    // Git knows spellings that gix does not, and has the last word.
    let answer = repo.git(["rev-parse", "-q", "--verify", "--end-of-options", &peeled]).answer();
    let answer = answer
        .map_err(|cause| no_commit(format!("'{revision}' does not name a commit: {cause}")))?;
    // Git tries `refs/crit` before a tag or branch called `crit`, and finds no commit there.
    if answer.is_none() && !revision.starts_with("refs/") && name_in_revision(revision) == "crit" {
        let tagged = try_commit(repo, &format!("refs/tags/{revision}"))?;
        return tagged.map_or_else(
            || try_commit(repo, &format!("refs/heads/{revision}")),
            |id| Ok(Some(id)),
        );
    }
    Ok(answer.and_then(|id| id.parse().ok()))
}

pub fn find_commit(repo: &Repo, revision: &str) -> Result<Oid> {
    try_commit(repo, revision)?
        .ok_or_else(|| no_commit(format!("'{revision}' does not name a commit")))
}

fn no_commit(message: String) -> Error {
    Code::BadRevision.error(message, "give a branch, a tag or a commit id: see `git branch --all`")
}

/// The commit itself, or the one that an annotated tag points to. None for an object that is not
/// here, or leads to no commit.
pub fn peel_to_commit(repo: &Repo, id: Oid) -> Result<Option<Oid>> {
    repo.with(|repo| {
        let Some(object) = repo.try_find_object(id.0)? else { return Ok(None) };
        let peeled = object.peel_tags_to_end()?;
        Ok(peeled.kind.is_commit().then_some(Oid(peeled.id)))
    })
    .map_err(cannot::<gix::Error>(format_args!("read object {id}")))
}

/// A commit's tree, or the empty tree for none.
pub fn tree_of(repo: &Repo, commit: Option<Oid>) -> Result<Oid> {
    let Some(commit) = commit else { return Ok(repo.empty_tree()) };
    let tree = repo.with(|repo| Ok(Oid(repo.find_commit(commit.0)?.tree_id()?.detach())));
    tree.map_err(cannot::<gix::Error>(format_args!("read commit {commit}")))
}

/// The first parent first.
pub fn parents_of(repo: &Repo, commit: Oid) -> Result<Vec<Oid>> {
    repo.with(|repo| {
        Ok(repo.find_commit(commit.0)?.parent_ids().map(|id| Oid(id.detach())).collect())
    })
    .map_err(cannot::<gix::Error>(format_args!("read commit {commit}")))
}

/// The nearest ancestor that `commit` shares with any of `others`. None if they are unrelated,
/// or if git has pruned the commits themselves.
pub fn merge_base(repo: &Repo, commit: Oid, others: &[Oid]) -> Result<Option<Oid>> {
    if others.contains(&commit) {
        return Ok(Some(commit));
    }
    let here = others.iter().filter(|other| repo.has_object(**other));
    let others: Vec<gix::ObjectId> = here.map(|other| other.0).collect();
    if others.is_empty() || !repo.has_object(commit) {
        return Ok(None);
    }
    repo.with(|repo| {
        Ok(repo.merge_bases_many(commit.0, &others)?.first().map(|id| Oid(id.detach())))
    })
    .map_err(cannot::<gix::Error>(format_args!("walk the history of {commit}")))
}

/// A commit counts as its own ancestor.
pub fn is_ancestor(repo: &Repo, ancestor: Oid, of: Oid) -> Result<bool> {
    Ok(merge_base(repo, of, &[ancestor])? == Some(ancestor))
}

/// The commits that `tip` has and the `known` revisions lack, and the known ones they start from.
pub fn commits_beyond(repo: &Repo, tip: Oid, known: &[String]) -> Result<(HashSet<Oid>, Vec<Oid>)> {
    let tip = tip.to_string();
    let known = known.iter().map(String::as_str);
    let walk = ["rev-list", "--boundary", &tip, "--not"].into_iter().chain(known);
    let listing = lossy(&repo.git(walk).arg("--").run()?);
    let boundary =
        listing.lines().filter_map(|line| line.strip_prefix('-')?.parse().ok()).collect();
    Ok((listing.lines().filter_map(|line| line.parse().ok()).collect(), boundary))
}

/// The commits after `since`, up to `tip`, that are no merges. Newest first.
pub fn plain_commits(repo: &Repo, since: Option<Oid>, tip: Oid) -> Result<Vec<Oid>> {
    let Some(range) = range(repo, since, tip) else { return Ok(Vec::new()) };
    repo.git(["rev-list", "--no-merges", "--topo-order", &range, "--"]).ids()
}

/// The commits after `since`, up to `tip`, that delete any of these files. Oldest first.
pub fn commits_deleting(
    repo: &Repo,
    paths: &[&RepoPath],
    since: Option<Oid>,
    tip: Oid,
) -> Result<Vec<Oid>> {
    let Some(range) = range(repo, since, tip) else { return Ok(Vec::new()) };
    log(repo, &["--reverse", "--diff-filter=D", "--no-patch", "--format=%H"], &range, paths).ids()
}

/// Each content that the commits after `since`, up to `tip`, gave these files. None is a deletion.
pub fn contents_since(
    repo: &Repo,
    paths: &[&RepoPath],
    since: Option<Oid>,
    tip: Oid,
) -> Result<Vec<(RepoPath, Option<Oid>)>> {
    let Some(range) = range(repo, since, tip) else { return Ok(Vec::new()) };
    contents_in(log(repo, &RAW_LOG, &range, paths))
}

/// The contents that these files have in the commits of remote-tracking branches. Given `since`,
/// only from where its history meets theirs.
pub fn contents_on_remotes(
    repo: &Repo,
    paths: &[&RepoPath],
    since: Option<Oid>,
) -> Result<HashMap<RepoPath, Vec<Oid>>> {
    let mut contents: HashMap<RepoPath, Vec<Oid>> = HashMap::default();
    if paths.is_empty() {
        return Ok(contents);
    }
    let mut meeting = None;
    if let Some(since) = since.filter(|&since| repo.has_object(since)) {
        let (unpushed, pushed) = commits_beyond(repo, since, &["--remotes".to_owned()])?;
        meeting = if unpushed.is_empty() { Some(since) } else { pushed.first().copied() };
    }
    let entries = repo.files_at(tree_of(repo, meeting)?, paths.iter().copied())?;
    for (&path, entry) in paths.iter().zip(entries) {
        contents.insert(path.clone(), Vec::from_iter(entry.map(|entry| entry.id)));
    }
    let options = [&RAW_LOG[..], &["--remotes", "--full-history", "--diff-merges=first-parent"]];
    // With no remote-tracking branch, `git log` must not fall back on HEAD.
    let excluded = format!("^{}", meeting.unwrap_or(repo.empty_tree()));
    for (path, id) in contents_in(log(repo, &options.concat(), &excluded, paths))? {
        contents.entry(path).or_default().extend(id);
    }
    Ok(contents)
}

const RAW_LOG: [&str; 5] = ["--raw", "-z", "--no-abbrev", "--format=", "--root"];

fn contents_in(raw_log: Git) -> Result<Vec<(RepoPath, Option<Oid>)>> {
    let log = raw_log.run()?;
    // Each change is ":mode mode id id status", then its path.
    let fields: Vec<&[u8]> = log.split(|&byte| byte == 0).collect();
    let change = |pair: &[&[u8]]| {
        let id: Oid = std::str::from_utf8(pair[0]).ok()?.split(' ').nth(3)?.parse().ok()?;
        Some((RepoPath::new(pair[1]), Some(id).filter(|id| !id.is_zero())))
    };
    Ok(fields.chunks_exact(2).filter_map(change).collect())
}

/// The trees of the commits after `since`, up to `tip`, that change this path.
pub fn trees_touching(
    repo: &Repo,
    path: &RepoPath,
    since: Option<Oid>,
    tip: Oid,
) -> Result<Arc<[Oid]>> {
    repo.derived.trees_touching.get((path.clone(), since, tip), || {
        let Some(range) = range(repo, since, tip) else { return Ok(Arc::default()) };
        let walk = repo.git(["rev-list", "--full-history", &range, "--"]).arg(path.as_path());
        walk.ids()?.into_iter().map(|commit| tree_of(repo, Some(commit))).collect()
    })
}

/// The commit that last changed a line. `line` is counted from 1 in the commit's version of the file.
pub fn blame_line(repo: &Repo, commit: Oid, path: &RepoPath, line: usize) -> Result<Blame> {
    let (range, commit) = (format!("-L{line},{line}"), commit.to_string());
    let blame = repo.git(["blame", "--porcelain", "--no-textconv", &range, &commit, "--"]);
    let answer = lossy(&blame.arg(path.as_path()).run()?);
    let field = |name: &str| {
        let value = answer.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        value.unwrap_or_default().to_owned()
    };
    Ok(Blame {
        commit: answer.chars().take(7).collect(),
        author: field("author"),
        at: Time(field("author-time").parse::<i64>().unwrap_or(0).saturating_mul(1000)),
        summary: field("summary"),
    })
}

/// `git log` on these paths, whatever the user's settings for it.
fn log(repo: &Repo, options: &[&str], range: &str, paths: &[&RepoPath]) -> Git {
    let mut input = format!("{range}\n--\n").into_bytes();
    for path in paths.iter().filter(|path| !path.as_bytes().contains(&b'\n')) {
        input.extend([path.as_bytes(), b"\n"].concat());
    }
    let log = ["log", "--stdin", "--no-renames", "--no-show-signature"].iter().chain(options);
    repo.git_with(&["log.follow=false", "diff.relative=false"], log).input(input)
}

/// None if git has pruned either end, as it may a commit that was amended long ago.
pub(super) fn range(repo: &Repo, since: Option<Oid>, tip: Oid) -> Option<String> {
    let is_here = repo.has_object(tip) && since.is_none_or(|since| repo.has_object(since));
    is_here.then(|| since.map_or(tip.to_string(), |since| format!("{since}..{tip}")))
}

/// The name at the start of a revision such as `main~2` or `refs/heads/a@b@{1}`.
pub fn name_in_revision(revision: &str) -> &str {
    let name = revision.strip_prefix("refs/heads/").unwrap_or(revision);
    let name = name.split(['~', '^']).next().unwrap_or_default();
    let name = name.split("@{").next().unwrap_or_default();
    if name == "@" { "HEAD" } else { name }
}
