//! One file's difference, and its form as a patch that `git apply` accepts.

use std::borrow::Borrow;
use std::ops::Range;
use std::sync::Arc;

use super::binary_patch::literal;
use super::blocks::{self, Block, DiffLine};
use super::diff::{self, Hunk};
use super::lines::{NO_TEXT, Text, lossy};
use super::stripped;
use super::whitespace::whitespace_only;
use crate::model::{Entry, Mode, RepoPath, Side};

/// A file on one side of a difference.
#[derive(Debug, Clone)]
pub struct FileSide {
    pub path: RepoPath,
    pub entry: Entry,
    /// None when the content is too large to compare, or was not kept.
    pub text: Option<Arc<Text>>,
}

/// At least one side is there.
#[derive(Debug, Clone)]
pub struct FileDiff {
    pub old: Option<FileSide>,
    pub new: Option<FileSide>,
    /// Empty for a binary file.
    pub hunks: Vec<Hunk>,
    /// Where else the sides differ: in lines that a clean filter [strips](stripped), or hidden whitespace.
    pub stripped: Vec<Hunk>,
}

/// Whether a patch includes the content of binary files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    Named,
    Included,
}

impl FileDiff {
    pub fn new(old: Option<FileSide>, new: Option<FileSide>) -> Self {
        let mut diff = Self::with_hunks(old, new, Vec::new());
        if !diff.is_binary() {
            diff.hunks = diff::hunks(diff.old_text(), diff.new_text());
        }
        diff
    }

    pub fn with_hunks(old: Option<FileSide>, new: Option<FileSide>, hunks: Vec<Hunk>) -> Self {
        Self { old, new, hunks, stripped: Vec::new() }
    }

    /// The same changes, in the lines of the file of which the new side is what a filter has left.
    pub fn counted_in(mut self, on_disk: &Arc<Text>) -> Self {
        if self.is_binary() {
            return self;
        }
        (self.hunks, self.stripped) = stripped::hunks(self.old_text(), self.new_text(), on_disk);
        self.new = self.new.map(|side| FileSide { text: Some(on_disk.clone()), ..side });
        self
    }

    /// The path now, or the last one of a deleted file.
    pub fn path(&self) -> &RepoPath {
        &self.new.as_ref().or(self.old.as_ref()).expect("a difference has a side").path
    }

    /// The path before, or the first one of a new file.
    pub fn old_path(&self) -> &RepoPath {
        self.old.as_ref().map_or(self.path(), |side| &side.path)
    }

    pub fn old_text(&self) -> &Text {
        self.text(Side::Old)
    }

    pub fn new_text(&self) -> &Text {
        self.text(Side::New)
    }

    pub fn side(&self, side: Side) -> Option<&FileSide> {
        if side == Side::Old { self.old.as_ref() } else { self.new.as_ref() }
    }

    pub fn text(&self, side: Side) -> &Text {
        self.side(side).and_then(|side| side.text.as_deref()).unwrap_or(&NO_TEXT)
    }

    /// For a cache that knows texts by their addresses.
    pub fn shared_text(&self, side: Side) -> Arc<Text> {
        self.side(side).and_then(|side| side.text.clone()).unwrap_or_else(|| NO_TEXT.clone())
    }

    /// Whether there are no lines to compare.
    pub fn is_binary(&self) -> bool {
        self.sides().any(|side| side.text.as_ref().is_none_or(|text| text.is_binary()))
    }

    fn is_content_changed(&self) -> bool {
        let id = |side| self.side(side).map(|file| file.entry.id);
        if self.is_binary() { id(Side::Old) != id(Side::New) } else { !self.hunks.is_empty() }
    }

    /// Whether the sides differ in content, name, mode or existence.
    pub fn is_changed(&self) -> bool {
        let (Some(old), Some(new)) = (&self.old, &self.new) else { return true };
        self.is_content_changed() || old.path != new.path || old.entry.mode != new.entry.mode
    }

    /// Lines added and removed.
    pub fn line_counts(&self) -> (usize, usize) {
        self.hunks.iter().fold((0, 0), |(added, removed), hunk| {
            (added + hunk.new.len(), removed + hunk.old.len())
        })
    }

    /// The difference that these hunks alone make to the old side.
    pub fn only(&self, hunks: &[Hunk]) -> Self {
        if self.is_binary() {
            return self.clone();
        }
        let (text, hunks) = diff::apply(self.old_text(), self.new_text(), hunks);
        let new = self.new.clone().map(|side| FileSide { text: Some(Arc::new(text)), ..side });
        Self::with_hunks(self.old.clone(), new, hunks)
    }

    /// The difference that these hunks make once all the others are made, so with the new side's context.
    pub fn last(&self, hunks: &[Hunk]) -> Self {
        if self.is_binary() {
            return self.clone();
        }
        let undoing = Vec::from_iter(hunks.iter().map(Hunk::reversed));
        let (text, hunks) = diff::apply(self.new_text(), self.old_text(), &undoing);
        let old = self.old.clone().map(|side| FileSide { text: Some(Arc::new(text)), ..side });
        Self::with_hunks(old, self.new.clone(), hunks.iter().map(Hunk::reversed).collect())
    }

    /// Whether it renames the file, changes its mode, or has no lines to show.
    pub fn has_change_without_lines(&self) -> bool {
        match (&self.old, &self.new) {
            (Some(old), Some(new)) => {
                old.path != new.path
                    || old.entry.mode != new.entry.mode
                    || (self.is_binary() && self.is_content_changed())
            }
            _ => self.hunks.is_empty(),
        }
    }

    /// For each hunk, whether it changes nothing but whitespace.
    pub fn whitespace_only(&self) -> Vec<bool> {
        if self.old.is_none() || self.new.is_none() {
            return vec![false; self.hunks.len()];
        }
        whitespace_only(self.path(), self.old_text(), self.new_text(), &self.hunks)
    }

    /// The hunks as git groups them.
    pub fn blocks(&self) -> Vec<Block> {
        self.blocks_of(self.hunks.iter().map(|hunk| self.with_context(&hunk.new)), 1)
    }

    /// Groups the `wanted` lines of the new side. Lines are hidden only `shortest_gap` or more at a time.
    pub fn blocks_of(
        &self,
        wanted: impl Iterator<Item = Range<usize>>,
        shortest_gap: usize,
    ) -> Vec<Block> {
        let blocks = blocks::blocks(&self.hunks, self.new_text().len(), wanted, shortest_gap);
        blocks.iter().flat_map(|block| stripped::cut(block, &self.hunks, &self.stripped)).collect()
    }

    pub fn with_context(&self, new: &Range<usize>) -> Range<usize> {
        stripped::with_context(&self.stripped, new)
    }

    /// The new lines that stand where these old ones stood.
    pub fn follow(&self, old: Range<usize>) -> Range<usize> {
        let mut all = [&self.hunks[..], &self.stripped].concat();
        all.sort_by_key(|hunk| (hunk.old.start, hunk.new.start));
        diff::follow(&all, old)
    }

    /// What a hunk removes, or adds.
    pub fn lines_of(&self, hunk: &Hunk, side: Side) -> &[u8] {
        self.text(side).slice(if side == Side::Old { hunk.old.clone() } else { hunk.new.clone() })
    }

    /// The text of a line, with its ending.
    pub fn line(&self, line: DiffLine) -> &[u8] {
        let (side, number) = line.place();
        self.text(side).line(number)
    }

    /// The lines from `diff --git` to just before the first `@@`.
    pub fn header(&self) -> Vec<String> {
        let mut lines = self.preamble();
        if !self.hunks.is_empty() {
            lines.extend(self.name_lines());
        } else if self.is_content_changed() {
            let [old, new] = self.names();
            lines.push(format!("Binary files {old} and {new} differ"));
        }
        lines
    }

    /// `--- a/old` and `+++ b/new`. As in git, a tab ends a name that has spaces.
    pub fn name_lines(&self) -> [String; 2] {
        let [old, new] =
            self.names().map(|name| if name.contains(' ') { name + "\t" } else { name });
        [format!("--- {old}"), format!("+++ {new}")]
    }

    fn names(&self) -> [String; 2] {
        [("a/", &self.old), ("b/", &self.new)].map(|(prefix, side)| {
            side.as_ref().map_or("/dev/null".to_owned(), |side| patch_name(prefix, &side.path))
        })
    }

    /// `remark` gives the text after each `@@`, which `git apply` ignores.
    pub fn write_patch(
        &self,
        out: &mut Vec<u8>,
        binary: Binary,
        remark: &dyn Fn(&Block) -> String,
    ) {
        if let (Some(old), Some(new)) = (&self.old, &self.new)
            && old.entry.mode != new.entry.mode
            && !(old.entry.mode.is_regular_file() && new.entry.mode.is_regular_file())
        {
            // A patch cannot turn one kind of entry into another.
            Self::new(self.old.clone(), None).write_patch(out, binary, remark);
            return Self::new(None, self.new.clone()).write_patch(out, binary, remark);
        }
        let can_include = binary == Binary::Included && self.new.iter().all(|it| it.text.is_some());
        if can_include && self.is_binary() && self.is_content_changed() {
            return self.write_binary_patch(out);
        }
        write_lines(out, self.header());
        for block in self.blocks() {
            write_lines(out, [block.header() + &remark(&block)]);
            for line in block.lines(&self.hunks, false) {
                out.push(line.sign() as u8);
                let line = self.line(line);
                out.extend_from_slice(line);
                if !line.ends_with(b"\n") {
                    write_lines(out, [String::new(), NO_NEWLINE.to_owned()]);
                }
            }
        }
    }

    fn sides(&self) -> impl Iterator<Item = &FileSide> {
        self.old.iter().chain(&self.new)
    }

    fn preamble(&self) -> Vec<String> {
        let (from, to) = (self.old_path(), self.path());
        let mut lines =
            vec![format!("diff --git {} {}", patch_name("a/", from), patch_name("b/", to))];
        match (self.old.as_ref().map(|side| side.entry), self.new.as_ref().map(|side| side.entry)) {
            (None, Some(new)) => lines.push(format!("new file mode {}", new.mode.octal())),
            (Some(old), None) => lines.push(format!("deleted file mode {}", old.mode.octal())),
            (Some(old), Some(new)) if old.mode != new.mode => {
                lines.push(format!("old mode {}", old.mode.octal()));
                lines.push(format!("new mode {}", new.mode.octal()));
            }
            // Without the mode, `git apply` would take a submodule for a file.
            (Some(old), Some(new)) if old.mode == Mode::Submodule && old.id != new.id => {
                let (from, to) = (old.id.short(), new.id.short());
                lines.push(format!("index {from}..{to} {}", old.mode.octal()));
            }
            _ => {}
        }
        if from != to {
            lines.push(format!("rename from {}", patch_name("", from)));
            lines.push(format!("rename to {}", patch_name("", to)));
        }
        lines
    }

    fn write_binary_patch(&self, out: &mut Vec<u8>) {
        let digits = self.sides().next().map_or(0, |side| side.entry.id.to_string().len());
        let id = |side: &Option<FileSide>| {
            side.as_ref().map_or("0".repeat(digits), |side| side.entry.id.to_string())
        };
        write_lines(out, self.preamble());
        let index = format!("index {}..{}", id(&self.old), id(&self.new));
        write_lines(out, [index, "GIT binary patch".into()]);
        write_lines(out, literal(self.new_text().bytes()));
        // `git apply -R` needs the way back.
        if self.old.iter().all(|old| old.text.is_some()) {
            write_lines(out, literal(self.old_text().bytes()));
        }
    }
}

/// What follows a last line that has no ending.
pub const NO_NEWLINE: &str = "\\ No newline at end of file";

/// Several files as one patch to read, in which binary files are only named.
pub fn patch_text(files: impl IntoIterator<Item = impl Borrow<FileDiff>>) -> String {
    let mut out = Vec::new();
    for file in files {
        file.borrow().write_patch(&mut out, Binary::Named, &|_| String::new());
    }
    lossy(&out)
}

pub(super) fn patch_name(prefix: &str, path: &RepoPath) -> String {
    let path = RepoPath::new([prefix.as_bytes(), path.as_bytes()].concat());
    let needs_quotes = path.as_bytes().iter().any(|byte| b"\"\\".contains(byte));
    if needs_quotes { path.quoted() } else { path.to_string() }
}

fn write_lines(out: &mut Vec<u8>, lines: impl IntoIterator<Item = String>) {
    for line in lines {
        out.extend_from_slice(line.as_bytes());
        out.push(b'\n');
    }
}
