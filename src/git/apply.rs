//! Applies a patch to a tree. Git does it in a scratch index and object folder that have only the
//! files it names, so the repository gains nothing.

use std::collections::BTreeSet;
use std::path::Path;

use bstr::ByteSlice;

use super::program::Git;
use super::repo::{Kind, Repo};
use super::trees::TreeEdit;
use crate::error::{Error, Result};
use crate::model::{Entry, Mode, Oid, RepoPath};
use crate::text::lossy;

/// Whatever would make the scratch index leave a trace or run a program.
const SCRATCH_SETTINGS: [&str; 4] = [
    "core.splitIndex=false",
    "core.sparseCheckout=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
];

/// What git said against a patch.
type Refusal = String;

pub struct ApplyOptions {
    pub in_reverse: bool,
    pub lacks_context: bool,
}

pub struct AppliedPatch {
    pub tree: Oid,
    /// A hunk was found at another line than the one that it names.
    pub has_moved: bool,
}

pub fn apply_patches(
    repo: &Repo,
    tree: Oid,
    paths: &BTreeSet<RepoPath>,
    patches: &[Vec<u8>],
    options: ApplyOptions,
) -> Result<Result<AppliedPatch, Refusal>> {
    let folder = tempfile::tempdir().map_err(scratch_failed)?;
    let scratch = Scratch { repo, folder: folder.path() };
    let present = paths.iter().zip(repo.files_at(tree, paths)?);
    scratch.fill(present.filter_map(|(path, entry)| Some((path, entry?))))?;
    let direction = if options.in_reverse { "--reverse" } else { "--no-reverse" };
    let context = if options.lacks_context { "--unidiff-zero" } else { "--no-unidiff-zero" };
    let (mut patches, mut has_moved) = (Vec::from_iter(patches), false);
    if options.in_reverse {
        patches.reverse();
    }
    for patch in patches {
        let apply = scratch.git(&["apply", "--cached", "--verbose", "--whitespace=nowarn"]);
        let apply = apply.arg("--no-ignore-whitespace").arg(direction).arg(context);
        let applied = apply.input(patch.clone()).output()?;
        if !applied.status.success() {
            return Ok(Err(lossy(&applied.stderr)));
        }
        has_moved |= applied.stderr.lines().any(|line| line.starts_with(b"Hunk #"));
    }
    let mut edit: TreeEdit = paths.iter().map(|path| (path, None)).collect();
    for (path, entry) in scratch.files()? {
        edit.set(&path, Some(entry));
    }
    Ok(Ok(AppliedPatch { tree: repo.edit_tree(tree, &edit)?, has_moved }))
}

struct Scratch<'a> {
    repo: &'a Repo,
    folder: &'a Path,
}

impl Scratch<'_> {
    fn git(&self, arguments: &[&str]) -> Git {
        let git = self.repo.git_with(&SCRATCH_SETTINGS, arguments);
        git.env("GIT_INDEX_FILE", self.folder.join("index"))
            .env("GIT_OBJECT_DIRECTORY", self.folder)
    }

    fn fill<'p>(&self, files: impl Iterator<Item = (&'p RepoPath, Entry)>) -> Result<()> {
        let (mut copies, mut index) = (String::new(), Vec::new());
        for (path, entry) in files {
            if entry.mode != Mode::Submodule {
                let copy = self.folder.join(entry.id.to_string());
                let content = self.repo.read(entry.id, Kind::Blob)?;
                std::fs::write(&copy, content).map_err(scratch_failed)?;
                copies += &format!("{}\n", copy.display());
            }
            index.extend(format!("{} {}\t", entry.mode.octal(), entry.id).bytes());
            index.extend([path.as_bytes(), b"\0"].concat());
        }
        let hash = self.git(&["hash-object", "-w", "--no-filters", "--stdin-paths"]);
        hash.input(copies.into()).run()?;
        self.git(&["update-index", "-z", "--index-info"]).input(index).run().map(drop)
    }

    /// What the index has, with the contents in memory.
    fn files(&self) -> Result<Vec<(RepoPath, Entry)>> {
        let listing = self.git(&["ls-files", "--stage", "-z"]).run()?;
        let parse = |line: &[u8]| {
            let (about, path) = line.split_once_str("\t")?;
            let mut words = about.to_str().ok()?.split(' ');
            let octal = words.next()?;
            let modes = [Mode::File, Mode::Executable, Mode::Symlink, Mode::Submodule];
            let mode = modes.into_iter().find(|mode| mode.octal() == octal)?;
            Some((RepoPath::new(path), Entry { id: words.next()?.parse().ok()?, mode }))
        };
        let files: Vec<(RepoPath, Entry)> = listing.split_str("\0").filter_map(parse).collect();
        let blobs = files.iter().filter(|(_, entry)| entry.mode != Mode::Submodule);
        let ids: String = blobs.map(|(_, entry)| format!("{}\n", entry.id)).collect();
        let contents = self.git(&["cat-file", "--batch=%(objectsize)"]).input(ids.into()).run()?;
        let mut rest = &contents[..];
        while let Some((size, after)) = rest.split_once_str("\n") {
            let split = lossy(size).parse().ok().and_then(|size| after.split_at_checked(size));
            let (content, after) =
                split.ok_or_else(|| Error::git("apply the patch", lossy(size)))?;
            self.repo.in_memory(Kind::Blob, content)?;
            rest = after.strip_prefix(b"\n").unwrap_or(after);
        }
        Ok(files)
    }
}

fn scratch_failed(cause: std::io::Error) -> Error {
    Error::io("write to a temporary folder", &cause)
}
