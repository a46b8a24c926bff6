//! Which hunks change nothing but whitespace.

use std::cell::OnceCell;
use std::ops::Range;

use bstr::ByteSlice;

use super::diff::{self, Hunk};
use super::lines::Text;
use super::tokens::tokens;
use crate::model::RepoPath;

const NESTED_BY_INDENTATION: [&str; 14] = [
    "py", "pyi", "pyx", "yml", "yaml", "hs", "nim", "coffee", "sass", "pug", "haml", "fs", "elm",
    "gd",
];

type Depths = Vec<Option<usize>>;

/// For each hunk.
pub fn whitespace_only(path: &RepoPath, old: &Text, new: &Text, hunks: &[Hunk]) -> Vec<bool> {
    let rule = WhitespaceRule::new(path, old, new);
    hunks.iter().map(|hunk| rule.is_only(hunk)).collect()
}

/// For two versions of a file. Where indentation has meaning, a change of nesting is more than whitespace.
pub struct WhitespaceRule<'t> {
    path: &'t RepoPath,
    texts: [&'t Text; 2],
    depths: OnceCell<Option<(Depths, Depths)>>,
}

impl<'t> WhitespaceRule<'t> {
    pub fn new(path: &'t RepoPath, old: &'t Text, new: &'t Text) -> Self {
        Self { path, texts: [old, new], depths: OnceCell::new() }
    }

    pub fn is_only(&self, hunk: &Hunk) -> bool {
        let [old, new] = self.texts;
        significant(old, &hunk.old).eq(significant(new, &hunk.new))
            && self.depths().is_none_or(|(before, after)| {
                let (before, after) = (&before[hunk.old.clone()], &after[hunk.new.clone()]);
                before.iter().flatten().eq(after.iter().flatten())
            })
    }

    /// The parts of a hunk that are left once lines which differ only in whitespace are paired.
    pub fn beyond_whitespace(&self, hunk: &Hunk) -> Vec<Hunk> {
        if hunk.old.is_empty() || hunk.new.is_empty() {
            return vec![hunk.clone()];
        }
        let keys = |text: &Text, depths: Option<&Depths>, lines: &Range<usize>| {
            let key = |line: usize| {
                let depth = depths.and_then(|it| it[line]).map_or(0, |depth| depth + 1);
                [depth.to_le_bytes().to_vec(), bstr::join("\n", tokens(text.content(line)))]
                    .concat()
            };
            Vec::from_iter(lines.clone().map(key))
        };
        let old = keys(self.texts[0], self.depths().map(|it| &it.0), &hunk.old);
        let new = keys(self.texts[1], self.depths().map(|it| &it.1), &hunk.new);
        let within =
            |all: &Range<usize>, part: Range<usize>| all.start + part.start..all.start + part.end;
        diff::compare(old.iter().map(Vec::as_slice), new.iter().map(Vec::as_slice))
            .into_iter()
            .map(|part| Hunk { old: within(&hunk.old, part.old), new: within(&hunk.new, part.new) })
            .collect()
    }

    fn depths(&self) -> Option<&(Depths, Depths)> {
        let [old, new] = self.texts;
        self.depths.get_or_init(|| nesting(self.path, old).zip(nesting(self.path, new))).as_ref()
    }
}

/// The end of a line counts after a comment, since joining the next line to it would switch that off.
fn significant<'t>(text: &'t Text, lines: &Range<usize>) -> impl Iterator<Item = &'t [u8]> {
    lines.clone().map(|line| text.content(line)).flat_map(|line| {
        let has_comment = line.contains_str("//") || line.contains_str("# ");
        tokens(line).chain(has_comment.then_some(&b"\n"[..]))
    })
}

/// How deep each line is, unless it is blank or goes on from the one above. None for a language in
/// which that means nothing.
fn nesting(path: &RepoPath, text: &Text) -> Option<Depths> {
    let name = path.name().to_str_lossy().to_lowercase();
    let extension = name.rsplit('.').next().unwrap_or_default();
    if extension == "mk" || name.starts_with("makefile") || name == "gnumakefile" {
        let is_recipe = |line: &[u8]| line.trim_ascii().first().map(|_| line.starts_with(b"\t"));
        return Some(text.contents().map(|line| is_recipe(line).map(usize::from)).collect());
    } else if !NESTED_BY_INDENTATION.contains(&extension) {
        return None;
    }
    let (mut levels, mut open_brackets) = (Vec::new(), 0usize);
    let depth = |line: &[u8]| {
        // A bracket in a string or a comment must not swallow the rest of the file.
        if line.first().is_some_and(u8::is_ascii_alphabetic) {
            open_brackets = 0;
        }
        let (width, starts_statement) = (indentation(line)?, open_brackets == 0);
        let count = |signs: &[u8]| line.iter().filter(|byte| signs.contains(byte)).count();
        open_brackets = (open_brackets + count(b"([{")).saturating_sub(count(b")]}"));
        if !starts_statement || line.trim_ascii_start().starts_with(b"#") {
            return None;
        }
        levels.retain(|level| *level < width);
        levels.push(width);
        Some(levels.len())
    };
    Some(text.contents().map(depth).collect())
}

/// In columns. None for a blank line.
pub fn indentation(line: &[u8]) -> Option<usize> {
    let start = line.iter().position(|byte| !byte.is_ascii_whitespace())?;
    Some(line[..start].iter().map(|&byte| if byte == b'\t' { 8 } else { 1 }).sum())
}

/// The first `most` lines of the indented block that these lines open. Empty if they open none.
pub fn block_below(text: &Text, lines: &Range<usize>, most: usize) -> (Range<usize>, usize) {
    let outer = lines.clone().filter_map(|line| indentation(text.content(line))).min();
    let (outer, mut end) = (outer.unwrap_or(usize::MAX), lines.end);
    for line in (lines.end..text.len()).take(most) {
        let content = text.content(line);
        // The end of a long signature, or a brace on a line of its own, still belongs to the head.
        let ends_the_head = matches!(content.trim_ascii(), [b'{'] | [b')' | b'>', .., b'{' | b':']);
        match indentation(content) {
            Some(width) if width > outer => end = line + 1,
            Some(width) if width < outer || !ends_the_head => break,
            _ => {}
        }
    }
    (lines.end..end, outer)
}
