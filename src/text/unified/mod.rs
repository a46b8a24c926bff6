//! Other programs' unified diffs, and their rewriting into one that `git apply` cannot misread.

mod names;
mod parse;

use bstr::ByteSlice;
use foldhash::HashSet;

pub use self::names::{Naming, PatchNames};
pub use self::parse::parse;
use super::patch::patch_name;
use crate::model::{RepoPath, Side};

pub struct Patch {
    pub files: Vec<FilePatch>,
    /// Colours were taken out, and with them any that the files themselves have.
    pub was_coloured: bool,
    /// Its own lines end in CRLF, so those of the files may not.
    pub is_crlf: bool,
}

pub struct FilePatch {
    pub names: PatchNames,
    is_new: bool,
    is_deleted: bool,
    starts_mail: bool,
    /// Git's lines on modes, ids, renames and copies. None if the patch is not in git's format.
    git_header: Option<Vec<String>>,
    /// What stands for the content of a binary file.
    binary: Vec<u8>,
    hunks: Vec<PatchHunk>,
}

struct PatchHunk {
    /// Counted from 0.
    old_start: usize,
    old_lines: usize,
    new_lines: usize,
    has_context: bool,
    body: Vec<u8>,
}

impl Patch {
    /// Whether only numbers say where its hunks go, as after `diff -U0`.
    pub fn lacks_context(&self) -> bool {
        let mut hunks = self.files.iter().flat_map(|file| &file.hunks);
        hunks.clone().all(|hunk| !hunk.has_context)
            || hunks.any(|hunk| !hunk.has_context && hunk.old_start > 0)
    }

    pub fn only_adds(&self) -> bool {
        self.files.iter().flat_map(|file| &file.hunks).all(|hunk| hunk.old_lines == 0)
    }

    /// As patches to apply in turn, on these old and new paths, a pair for each file. Within one
    /// patch, git would rename a file as it was before that patch's edits.
    pub fn write(&self, paths: &[[RepoPath; 2]], keeps_crlf: bool) -> Vec<Vec<u8>> {
        let (mut patches, mut out, mut edited) = (Vec::new(), Vec::new(), HashSet::default());
        for (file, [old, new]) in self.files.iter().zip(paths) {
            let is_rename = file.git_header.iter().flatten().any(|line| line == "rename from ");
            if !out.is_empty() && (file.starts_mail || (is_rename && edited.contains(old))) {
                patches.push(std::mem::take(&mut out));
                edited.clear();
            }
            if old == new {
                edited.insert(old);
            }
            out.extend(file.header(old, new).bytes());
            out.extend(file.body(keeps_crlf));
        }
        patches.push(out);
        patches
    }
}

impl FilePatch {
    /// The start of the id that git gave for a side's content.
    pub fn stated_id(&self, side: Side) -> Option<&str> {
        let ids = self.git_header.iter().flatten().find_map(|line| line.strip_prefix("index "))?;
        let (old, new) = ids.split(' ').next()?.split_once("..")?;
        let is_absent = if side == Side::Old { self.is_new } else { self.is_deleted };
        if is_absent { None } else { Some(if side == Side::Old { old } else { new }) }
    }

    /// Whether the file is there both before and after.
    pub fn needs_file(&self) -> bool {
        let fills_it = matches!(&self.hunks[..], [hunk] if hunk.old_start + hunk.old_lines == 0);
        !self.is_new && !self.is_deleted && (self.git_header.is_some() || !fills_it)
    }

    fn header(&self, old: &RepoPath, new: &RepoPath) -> String {
        let (old_name, new_name) = (patch_name("a/", old), patch_name("b/", new));
        let mut header = String::new();
        if let Some(lines) = &self.git_header {
            header += &format!("diff --git {old_name} {new_name}\n");
            for line in lines {
                let name = match line.split_once(' ') {
                    Some((_, "from ")) => patch_name("", old),
                    Some((_, "to ")) => patch_name("", new),
                    _ => String::new(),
                };
                header += &format!("{line}{name}\n");
            }
        }
        if !self.hunks.is_empty() {
            let old = if self.is_new { ABSENT } else { &old_name };
            let new = if self.is_deleted { ABSENT } else { &new_name };
            header += &format!("--- {old}\t\n+++ {new}\t\n");
        }
        header
    }

    fn body(&self, keeps_crlf: bool) -> Vec<u8> {
        // Git starts from the line that is named, even for a side that has none.
        let span = |start: usize, lines: usize| {
            format!("{},{lines}", start + usize::from(start + lines > 0))
        };
        let (mut body, mut added, mut removed) = (self.binary.replace("\r", ""), 0, 0);
        for hunk in &self.hunks {
            let old = span(hunk.old_start, hunk.old_lines);
            let new = span((hunk.old_start + added).saturating_sub(removed), hunk.new_lines);
            body.extend(format!("@@ -{old} +{new} @@\n").bytes());
            body.extend(&hunk.body);
            (added, removed) = (added + hunk.new_lines, removed + hunk.old_lines);
        }
        if keeps_crlf { body } else { body.replace("\r\n", "\n") }
    }
}

const ABSENT: &str = "/dev/null";
