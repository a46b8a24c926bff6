//! What can be reviewed. Every source comes down to a pair of trees.

use std::collections::BTreeSet;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::patch::patch_trees;
use crate::analysis::{Sides, compare_sides};
use crate::error::{Code, Error, Result};
use crate::git::{self, FileContent, Repo, TreeEdit};
use crate::limits::{MIB, TEXT_FILE_BYTES};
use crate::model::{Mode, Oid, RepoPath, SourceName};
use crate::ops::comment::documents::tree_with;
use crate::workspace::{Workspace, path_from_root, typed_path};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Source {
    /// From the base to the working tree.
    #[default]
    Change,
    /// From HEAD to the index.
    Staged,
    /// From the index to the working tree.
    Unstaged,
    /// `A..B`, `A...B`, or one commit.
    Range(String),
    /// `name` tells one patch from another. It is `-` for a patch that came from no file.
    Patch { name: String, content: Vec<u8> },
    /// Old and new files, as typed. `/dev/null` is a side that is not there.
    Files(Vec<(PathBuf, PathBuf)>),
    /// See [`SourceName::Document`].
    Document { name: RepoPath, file: Option<String>, content: Vec<u8> },
}

impl Source {
    /// As typed. A round goes by [`source_name`].
    pub fn name(&self) -> SourceName {
        match self {
            Self::Change => SourceName::Change,
            Self::Staged => SourceName::Staged,
            Self::Unstaged => SourceName::Unstaged,
            Self::Range(range) => SourceName::Range(range.clone()),
            Self::Patch { name, .. } => SourceName::Patch(name.clone()),
            Self::Document { name, file, .. } => {
                SourceName::Document { name: name.clone(), file: file.clone() }
            }
            Self::Files(pairs) => SourceName::Files(
                pairs.iter().map(|pair| naming_side(pair).display().to_string()).collect(),
            ),
        }
    }
}

/// Files are named the same from every folder, so that asking again finds the round.
pub fn source_name(workspace: &Workspace, source: &Source) -> SourceName {
    let name = |typed: &String| file_name(workspace, Path::new(typed));
    match source.name() {
        SourceName::Patch(file) if file != "-" => SourceName::Patch(name(&file)),
        SourceName::Files(files) => SourceName::Files(files.iter().map(name).collect()),
        other => other,
    }
}

/// From the root, or absolute outside the repository. A pipe has only the name that was typed.
pub fn file_name(workspace: &Workspace, typed: &Path) -> String {
    let outside = |_| {
        let full = std::fs::canonicalize(workspace.context().folder.join(typed));
        full.as_deref().unwrap_or(typed).display().to_string()
    };
    typed_path(workspace, typed).map_or_else(outside, |path| path.to_text().to_string())
}

/// The source as it is now. Its trees may exist only in this `Workspace`'s memory, so ask again
/// after opening another. A round's sides are `Sides::from(&round)`.
pub fn sides_of_source(workspace: &Workspace, source: &Source) -> Result<Sides> {
    let state = workspace.current()?;
    let staged = || git::staged_tree(state.require_worktree()?);
    let (old, new) = match source {
        Source::Change => return Ok(Sides::default()),
        Source::Unstaged => return Ok(Sides { old: Some(staged()?), ..Sides::default() }),
        Source::Staged => (git::tree_of(&workspace.repo, state.head)?, staged()?),
        Source::Range(range) => {
            let (old, new) = range_ends(&workspace.repo, range)?;
            (git::tree_of(&workspace.repo, old)?, git::tree_of(&workspace.repo, Some(new))?)
        }
        Source::Patch { content, .. } => patch_trees(workspace, content)?,
        Source::Files(pairs) => file_trees(workspace, pairs)?,
        Source::Document { name, content, .. } => {
            (workspace.repo.empty_tree(), tree_with(workspace, name, content.clone())?)
        }
    };
    Ok(Sides { old: Some(old), new: Some(new), round: None })
}

/// Whether the new side is something else than this working tree's work.
pub fn lies_apart(workspace: &Workspace, name: &SourceName, sides: &Sides) -> Result<bool> {
    let (repo, state) = (&workspace.repo, workspace.current()?);
    let is_on_disk = || -> Result<bool> {
        let (files, now) = (compare_sides(workspace, sides)?.files, state.scan()?.tree);
        let entries = repo.files_at(now, files.iter().map(|file| &file.path))?;
        Ok(files.iter().map(|file| file.new).eq(entries))
    };
    Ok(match name {
        SourceName::Document { .. } => true,
        SourceName::Files(files) => files.iter().any(|file| Path::new(file).is_absolute()),
        SourceName::Patch(_) => !is_on_disk()?,
        SourceName::Range(range) => match state.head {
            Some(head) => !git::is_ancestor(repo, range_ends(repo, range)?.1, head)?,
            None => true,
        },
        _ => false,
    })
}

/// The commit that is the old side. None if none is, or if a round's range has moved since its request.
pub fn base_of_source(
    workspace: &Workspace,
    name: &SourceName,
    sides: &Sides,
) -> Result<Option<Oid>> {
    let Some(old) = sides.old else { return Ok(workspace.base()?.point.commit) };
    let commit = match name {
        SourceName::Range(range) => range_ends(&workspace.repo, range).ok().and_then(|ends| ends.0),
        _ => workspace.current()?.head,
    };
    Ok(if git::tree_of(&workspace.repo, commit)? == old { commit } else { None })
}

/// Ranges are read as `git diff` reads them, and one commit as `git show` does.
fn range_ends(repo: &Repo, range: &str) -> Result<(Option<Oid>, Oid)> {
    let end = |name: &str| git::find_commit(repo, if name.is_empty() { "HEAD" } else { name });
    let (old, new) = if let Some((from, to)) = range.split_once("...") {
        let tip = end(to)?;
        let fork = git::merge_base(repo, tip, &[end(from)?])?;
        if fork.is_none() {
            let message = format!("the two ends of '{range}' have no commit in common");
            let hint = format!("compare them directly with {from}..{to}");
            return Err(Code::BadRevision.error(message, hint));
        }
        (fork, tip)
    } else if let Some((from, to)) = range.split_once("..") {
        (Some(end(from)?), end(to)?)
    } else {
        let commit = git::find_commit(
            repo,
            range.strip_suffix("^!").or(range.strip_suffix("^-")).unwrap_or(range),
        )?;
        (git::parents_of(repo, commit)?.first().copied(), commit)
    };
    Ok((old, new))
}

/// A file's path, or its bare name if it lies elsewhere.
pub fn name_in_review(workspace: &Workspace, typed: &Path) -> Result<RepoPath> {
    let bare = typed.file_name().unwrap_or_default().to_string_lossy();
    typed_path(workspace, typed).or_else(|_| path_from_root(workspace, &bare))
}

/// Both files of a pair go under the new one's name.
fn file_trees(workspace: &Workspace, pairs: &[(PathBuf, PathBuf)]) -> Result<(Oid, Oid)> {
    let (mut old, mut new) = (TreeEdit::default(), TreeEdit::default());
    let mut taken = BTreeSet::<RepoPath>::new();
    for pair in pairs {
        let contents = (loose_file(workspace, &pair.0)?, loose_file(workspace, &pair.1)?);
        let path = name_in_review(workspace, naming_side(pair))?;
        if taken.iter().any(|other| other.is_under(&path) || path.is_under(other)) {
            let message = format!("two pairs of files would both be called {path}");
            return Err(Code::BadPath.error(message, "give each new file a name of its own"));
        }
        for (side, bytes) in [(&mut old, contents.0), (&mut new, contents.1)] {
            let entry = |bytes| {
                let file = FileContent::from_bytes(&workspace.repo, &path, Mode::File, bytes);
                let text = git::version_in_memory(&workspace.repo, &file)?;
                git::stored_entry(&workspace.repo, &path, text.entry())
            };
            side.set(&path, bytes.map(entry).transpose()?);
        }
        taken.insert(path);
    }
    let tree = |edit: &TreeEdit| workspace.repo.edit_tree(workspace.repo.empty_tree(), edit);
    Ok((tree(&old)?, tree(&new)?))
}

/// A symlink in the working tree is its target's name, as it is to git.
fn loose_file(workspace: &Workspace, typed: &Path) -> Result<Option<Vec<u8>>> {
    if typed == Path::new(ABSENT_FILE) {
        return Ok(None);
    }
    let full = workspace.context().folder.join(typed);
    if typed_path(workspace, typed).is_ok()
        && let Ok(target) = std::fs::read_link(&full)
    {
        return Ok(Some(target.as_os_str().as_bytes().to_vec()));
    }
    read_limited(&full, typed).map(Some)
}

pub fn read_limited(full: &Path, typed: &Path) -> Result<Vec<u8>> {
    let failed = |cause| Error::io(format_args!("read {}", typed.display()), &cause);
    let (file, mut content) = (std::fs::File::open(full).map_err(failed)?, Vec::new());
    file.take(TEXT_FILE_BYTES + 1).read_to_end(&mut content).map_err(failed)?;
    check_size(typed, &content).map(|()| content)
}

pub fn check_size(typed: &Path, content: &[u8]) -> Result<()> {
    if content.len() as u64 > TEXT_FILE_BYTES {
        let message =
            format!("{} is over the limit of {} MiB", typed.display(), TEXT_FILE_BYTES / MIB);
        return Err(Code::TooLarge.error(message, "compare a smaller part of it"));
    }
    Ok(())
}

/// Stands for the missing side of a pair of files.
pub const ABSENT_FILE: &str = "/dev/null";

fn naming_side((old, new): &(PathBuf, PathBuf)) -> &Path {
    if new == Path::new(ABSENT_FILE) { old } else { new }
}
