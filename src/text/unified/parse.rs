//! Reads a patch, and refuses one that tells of a change without showing it.

use std::iter::Peekable;

use bstr::{ByteSlice, LinesWithTerminator};

use super::names::{PatchNames, unquoted};
use super::{ABSENT, FilePatch, Patch, PatchHunk};
use crate::error::{Code, Error, Result};
use crate::text::lines::{lossy, without_ending};
use crate::text::safe;

type PatchLines<'p> = Peekable<LinesWithTerminator<'p>>;

const GIT_START: &str = "diff --git ";
const GIT_FIELDS: [&str; 7] = [
    "old mode ",
    "new mode ",
    "deleted file mode ",
    "new file mode ",
    "index ",
    "similarity index ",
    "dissimilarity index ",
];
const MOVES: [&str; 4] = ["rename from ", "copy from ", "rename to ", "copy to "];
/// What `diff -N` and Subversion write after the name of a file that is not there.
const ABSENT_STAMPS: [&str; 4] =
    ["1970-01-01 ", "1969-12-31 ", "(nonexistent)", "Jan  1 00:00:00 1970"];
const MISCOUNTED: &str = "a hunk must have as many lines as its @@ line says: make the patch again";
const BINARY_HINT: &str = "make the patch with `git diff --binary`";
const MERGE_HINT: &str = "compare a merge with one parent: `git diff MERGE^ MERGE`";
/// How such a line starts, what else it has, and what to do about it.
const UNSHOWN: [(&str, &str, &str); 8] = [
    ("diff --cc ", "", MERGE_HINT),
    ("diff --combined ", "", MERGE_HINT),
    ("*** ", " ****", "give a unified diff: `diff -u`"),
    ("Only in ", ": ", "add -N to `diff`, so that new and deleted files are shown"),
    ("Binary file", "", BINARY_HINT),
    ("Cannot display: ", "binary", BINARY_HINT),
    ("File ", " while file ", "make the patch with `git diff`"),
    ("Submodule ", "..", "make the patch with `git diff --submodule=short`"),
];

pub fn parse(patch: &[u8]) -> Result<Patch> {
    let was_coloured = patch
        .lines()
        .any(|line| line.starts_with(b"\x1b[") && without_colours(line).starts_with(b"@@"));
    let mut text = if was_coloured { without_colours(patch) } else { patch.to_vec() };
    if !text.ends_with(b"\n") {
        text.push(b'\n');
    }
    let mut lines = text.lines_with_terminator().peekable();
    let (mut files, mut is_crlf, mut is_in_message) = (Vec::new(), false, false);
    while let Some(whole) = lines.next() {
        let line = without_ending(whole);
        if let Some(names) = line.strip_prefix(GIT_START.as_bytes()) {
            files.push(FilePatch { starts_mail: is_in_message, ..git_file(names, &mut lines)? });
            (is_crlf, is_in_message) = (whole.ends_with(b"\r\n"), false);
        } else if line.eq_ignore_ascii_case(b"Content-Transfer-Encoding: quoted-printable") {
            return Err(unreadable(
                line,
                "decode the mail first, as `git mailinfo` and `git am` do",
            ));
        } else if is_in_message && !line.starts_with(b"Submodule ") {
            continue;
        } else if line.starts_with(b"From ") && line.ends_with(b" Mon Sep 17 00:00:00 2001") {
            is_in_message = true;
        } else if let Some(sides) = sides(line, &mut lines) {
            is_crlf = whole.ends_with(b"\r\n");
            files.extend(plain_file(sides, hunks(&mut lines)?));
        } else if line.starts_with(b"@@ -") {
            return Err(unreadable(line, MISCOUNTED));
        } else if let Some((.., hint)) = UNSHOWN
            .iter()
            .find(|(start, part, _)| line.starts_with_str(start) && line.contains_str(part))
        {
            return Err(unreadable(line, hint));
        }
    }
    if files.is_empty() {
        let hint = "give a unified diff, as `git diff`, `diff -u` and `jj diff --git` print it";
        return Err(Code::BadInput.error("that is not a patch: it changes no file", hint));
    }
    Ok(Patch { files, was_coloured, is_crlf })
}

fn unreadable(line: &[u8], hint: &str) -> Error {
    let line = safe::file_line(without_ending(line));
    Code::BadInput
        .error(format!("the patch cannot be shown as it is, because of this line:\n  {line}"), hint)
}

fn without_colours(text: &[u8]) -> Vec<u8> {
    let mut parts = text.split_str("\x1b[");
    let mut plain = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        match part.trim_start_with(|c| c.is_ascii_digit() || c == ';').strip_prefix(b"m") {
            Some(rest) => plain.extend(rest),
            None => plain.extend([b"\x1b[", part].concat()),
        }
    }
    plain
}

/// What follows `---` on this line and `+++` on the next.
fn sides<'p>(line: &'p [u8], lines: &mut PatchLines<'p>) -> Option<[&'p [u8]; 2]> {
    let old = line.strip_prefix(b"--- ")?;
    Some([old, without_ending(&lines.next_if(|next| next.starts_with(b"+++ "))?[4..])])
}

fn name_in(side: &[u8]) -> Option<Vec<u8>> {
    let name = side.split_once_str("\t").map_or(side, |(name, _)| name);
    if name == ABSENT.as_bytes() { None } else { Some(unquoted(name)) }
}

/// None for what has no lines, such as a change of Subversion's properties.
fn plain_file([old, new]: [&[u8]; 2], hunks: Vec<PatchHunk>) -> Option<FilePatch> {
    let is_absent = |side: &[u8]| {
        name_in(side).is_none() || ABSENT_STAMPS.iter().any(|stamp| side.contains_str(stamp))
    };
    let first = hunks.first()?;
    Some(FilePatch {
        names: PatchNames::new([name_in(old), name_in(new)]),
        is_new: is_absent(old) && first.old_start + first.old_lines == 0,
        is_deleted: is_absent(new) && first.old_start + first.new_lines == 0,
        starts_mail: false,
        git_header: None,
        binary: Vec::new(),
        hunks,
    })
}

fn git_file(both_names: &[u8], lines: &mut PatchLines<'_>) -> Result<FilePatch> {
    let (mut header, mut moved, mut binary, mut named) = (Vec::new(), Vec::new(), Vec::new(), None);
    while let Some(line) = lines.peek().copied().map(without_ending) {
        if GIT_FIELDS.iter().any(|field| line.starts_with_str(field)) {
            header.push(lossy(line));
        } else if let Some(field) = MOVES.iter().find(|field| line.starts_with_str(field)) {
            header.push(field.to_string());
            moved.push(unquoted(&line[field.len()..]));
        } else {
            break;
        }
        lines.next();
    }
    if let Some(line) = lines.next_if(|line| line.starts_with(b"--- ")) {
        named = sides(without_ending(line), lines).map(|sides| sides.map(name_in));
    } else if let Some(line) = lines.next_if(|line| line.starts_with(b"GIT binary patch")) {
        binary.extend(line);
        while lines
            .peek()
            .is_some_and(|line| line.starts_with(b"literal ") || line.starts_with(b"delta "))
        {
            binary.extend(lines.take_while(|line| !without_ending(line).is_empty()).flatten());
            binary.push(b'\n');
        }
    }
    let names = match <[Vec<u8>; 2]>::try_from(moved) {
        Ok(paths) => Some(PatchNames::Bare(paths)),
        Err(_) => PatchNames::of_git(both_names).or(named.map(PatchNames::new)),
    };
    let has = |field: &str| header.iter().any(|line| line.starts_with(field));
    Ok(FilePatch {
        names: names
            .ok_or_else(|| unreadable(both_names, "make it with `git diff --default-prefix`"))?,
        is_new: has("new file"),
        is_deleted: has("deleted file"),
        hunks: hunks(lines)?,
        starts_mail: false,
        git_header: Some(header),
        binary,
    })
}

fn hunks(lines: &mut PatchLines<'_>) -> Result<Vec<PatchHunk>> {
    let mut hunks = Vec::new();
    while let Some(header) = lines.next_if(|line| line.starts_with(b"@@ -")) {
        hunks.push(hunk(header, lines).ok_or_else(|| unreadable(header, MISCOUNTED))?);
        // Git would pass over what a hunk has beyond its count.
        if let Some(next) = lines.peek().copied().map(without_ending)
            && matches!(next.first(), Some(b'+' | b'-'))
            && !next.starts_with(b"--")
        {
            return Err(unreadable(next, MISCOUNTED));
        }
    }
    Ok(hunks)
}

fn hunk(header: &[u8], lines: &mut PatchLines<'_>) -> Option<PatchHunk> {
    let span = |text: &[u8]| {
        let text = text.get(1..)?.to_str().ok()?;
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        Some((start.parse::<u32>().ok()? as usize, count.parse::<usize>().ok()?))
    };
    let mut words = header.split_str(" ").skip(1);
    let ((start, old_lines), (_, new_lines)) = (span(words.next()?)?, span(words.next()?)?);
    let old_start = start.checked_sub(usize::from(old_lines > 0))?;
    let (mut old, mut new, mut has_context, mut body) = (old_lines, new_lines, false, Vec::new());
    while old > 0 || new > 0 {
        let line = lines.next()?;
        // Editors and `diff.suppressBlankEmpty` leave out the space before an empty line.
        if without_ending(line).is_empty() {
            body.push(b' ');
        }
        match without_ending(line).first().unwrap_or(&b' ') {
            b' ' => (old, new, has_context) = (old.checked_sub(1)?, new.checked_sub(1)?, true),
            b'-' => old = old.checked_sub(1)?,
            b'+' => new = new.checked_sub(1)?,
            _ => return None,
        }
        body.extend(line);
        body.extend(lines.next_if(|line| line.starts_with(b"\\ ")).unwrap_or_default());
    }
    Some(PatchHunk { old_start, old_lines, new_lines, has_context, body })
}
