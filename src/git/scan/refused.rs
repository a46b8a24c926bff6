//! What `git add` refuses, and what would make the user's `git fsck` fail once a snapshot had it.

use std::sync::Arc;

use bstr::ByteSlice;
use gix::validate::path::component;

use crate::error::Result;
use crate::git::durable::write::pack;
use crate::git::repo::{Kind, Repo};
use crate::model::{Entry, Mode};

/// Whether some system takes this name for `.git`, as it may `.GIT`, `git~1` and `a\.git`.
pub fn is_like_dot_git(name: &[u8]) -> bool {
    let options =
        component::Options { protect_windows: false, protect_hfs: true, protect_ntfs: true };
    name.split_str("\\").any(|part| {
        matches!(component(part.into(), None, options), Err(component::Error::DotGitDir))
    })
}

/// Whether `git fsck` may inspect an entry of this name. It errs towards yes: git has the last word.
pub fn is_inspected(name: &[u8], mode: Mode) -> bool {
    name.split_str("\\").any(|part| {
        // HFS+ skips some invisible characters, and NTFS has short names such as `gitmod~1`.
        let plain = || part.iter().filter(|byte| byte.is_ascii()).map(u8::to_ascii_lowercase);
        let starts = |start: &str| plain().take(start.len()).eq(start.bytes());
        starts(".gitmodules")
            || starts(".gitattributes")
            || (mode == Mode::Symlink && (starts(".gitignore") || starts(".mailmap")))
            || (part.get(6) == Some(&b'~') && (starts("gi") || starts("ma")))
            || (part.len() == 8 && part.contains(&b'~') && part[7].is_ascii_digit())
    })
}

pub fn refuses_folder(repo: &Repo, name: &[u8]) -> Result<bool> {
    Ok(is_like_dot_git(name)
        || (is_inspected(name, Mode::Tree)
            && fails_fsck(repo, name, Entry::tree(repo.empty_tree()), Vec::new())?))
}

/// Lets git's own checks judge an entry, in a scratch folder, rather than copying their rules.
pub fn fails_fsck(repo: &Repo, name: &[u8], entry: Entry, content: Vec<u8>) -> Result<bool> {
    let tree = repo.tree_in_memory(vec![(name, entry)])?;
    let objects = [
        (entry.id, if entry.is_tree() { Kind::Tree } else { Kind::Blob }, Arc::new(content)),
        (tree, Kind::Tree, Arc::new(repo.read(tree, Kind::Tree)?)),
    ];
    // With nowhere to try it, leaving the entry out is the safe answer.
    let Ok(scratch) = tempfile::tempdir() else { return Ok(true) };
    let check =
        repo.git(["unpack-objects", "-q", "--strict"]).env("GIT_OBJECT_DIRECTORY", scratch.path());
    let output = check.input(pack(repo, &objects)?).output()?;
    Ok(!output.status.success() || !output.stderr.is_empty())
}
