//! Reads commits, and makes them with git's own `commit`.

use std::fs;
use std::sync::Arc;

use bstr::ByteSlice;

use super::history::{range, try_commit};
use super::repo::{Kind, Repo, cannot};
use crate::error::{Code, Error, Result};
use crate::model::{Commit, Oid, RepoPath};
use crate::text::lossy;

pub fn read_commit(repo: &Repo, id: Oid) -> Result<Commit> {
    let failed = format!("read commit {id}");
    let bytes = repo.read(id, Kind::Commit)?;
    let commit = gix::objs::CommitRef::from_bytes(&bytes, repo.hash).map_err(cannot(&failed))?;
    let (author, authorship) = commit.author.split_once_str(" <").unwrap_or((b"", commit.author));
    Ok(Commit {
        id,
        tree: Oid(commit.tree()),
        parents: commit.parents().map(Oid).collect(),
        author: lossy(author),
        authorship: lossy(authorship).replace('>', ""),
        message: lossy(commit.message),
    })
}

/// The commits after `since`, up to `tip`. Parents come before their children.
pub fn commits_between(repo: &Repo, since: Option<Oid>, tip: Oid) -> Result<Arc<[Commit]>> {
    repo.derived.commits.get((since, tip), || {
        let Some(range) = range(repo, since, tip) else { return Ok(Arc::default()) };
        let ids = repo.git(["rev-list", "--reverse", "--topo-order", &range, "--"]).ids()?;
        ids.into_iter().map(|id| read_commit(repo, id)).collect()
    })
}

/// The git command that has stopped halfway in this worktree, if any.
pub fn operation_under_way(repo: &Repo) -> Result<Option<&'static str>> {
    let files = [
        ("rebase-apply/applying", "am"),
        ("rebase-apply", "rebase"),
        ("rebase-merge", "rebase"),
        ("MERGE_HEAD", "merge"),
        ("BISECT_START", "bisect"),
    ];
    if let Some((_, command)) = files.iter().find(|(file, _)| repo.git_dir().join(file).exists()) {
        return Ok(Some(command));
    }
    // A reftable holds these two, so they need not be files.
    for (name, command) in [("CHERRY_PICK_HEAD", "cherry-pick"), ("REVERT_HEAD", "revert")] {
        if try_commit(repo, name)?.is_some() {
            return Ok(Some(command));
        }
    }
    Ok(None)
}

pub fn has_unmerged_files(repo: &Repo) -> Result<bool> {
    Ok(!repo.git(["ls-files", "--unmerged"]).run()?.is_empty())
}

/// Stores a file of the working tree as `git add` would, LFS content too.
pub fn store_file(repo: &Repo, path: &RepoPath) -> Result<Option<Oid>> {
    Ok(repo.git(["hash-object", "-w", "--"]).arg(path.as_path()).ids()?.pop())
}

/// Commits a saved tree on top of HEAD, with the user's hooks and signing. The index is left alone.
pub fn commit_tree(repo: &Repo, tree: Oid, message: &str) -> Result<()> {
    let failed = |cause| Error::io("make a temporary index", &cause);
    let folder = tempfile::tempdir_in(repo.git_dir()).map_err(failed)?;
    let index = folder.path().join("index");
    // A copy knows which files are unchanged, and which a sparse checkout leaves out.
    if repo.index_file.exists() {
        fs::copy(&repo.index_file, &index).map_err(failed)?;
    }
    let read_tree = repo.git(["read-tree", "--reset", "-i", &tree.to_string()]);
    read_tree.env("GIT_INDEX_FILE", &index).run()?;
    let commit = repo.git(["commit", "--quiet", "--cleanup=whitespace", "--message", message]);
    let output = commit.in_users_environment().env("GIT_INDEX_FILE", &index).output()?;
    if output.status.success() {
        return Ok(());
    }
    let said = lossy(&[output.stdout, output.stderr].concat());
    let cause = if said.trim().is_empty() { "a hook refused it" } else { said.trim() };
    let hint = "see to what git or its hook reports, and run this again";
    Err(Code::Git.error(format!("git commit failed: {cause}"), hint))
}

/// Moves the checked-out branch, unless someone else has moved it.
pub fn move_head(repo: &Repo, from: Oid, to: Oid, reason: &str) -> Result<()> {
    repo.git(["update-ref", "-m", reason, "HEAD", &to.to_string(), &from.to_string()]).run()?;
    repo.forget_refs();
    Ok(())
}

/// Makes in the index the changes that lead from one saved tree to another.
pub fn stage_difference(repo: &Repo, from: Oid, to: Oid) -> Result<()> {
    let (mut deltas, mut input) = (repo.diff_trees(from, to)?, Vec::new());
    // A file must go before a folder can take its name.
    deltas.sort_by_key(|delta| delta.new.is_some());
    for delta in deltas {
        let Some(entry) = delta.new.or(delta.old) else { continue };
        let mode = if delta.new.is_some() { entry.mode.octal() } else { "0" };
        input.extend(format!("{mode} {}\t", entry.id).bytes());
        input.extend([delta.path.as_bytes(), b"\0"].concat());
    }
    repo.git(["update-index", "-z", "--index-info"]).input(input).run().map(drop)
}
