//! Which lines of a file someone means.

use std::ops::Range;
use std::sync::Arc;

use crate::error::{Code, Result};
use crate::git::FileContent;
use crate::limits::{MIB, TEXT_FILE_BYTES};
use crate::model::{Mode, RepoPath};
use crate::text::lines::{Text, lossy};
use crate::text::plural::count;

const WHOLE_FILE_HINT: &str = "leave out the lines to comment on the whole file";

/// With neither field, the whole file.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// First and last line, counted from 1.
    pub lines: Option<(usize, usize)>,
    /// The lines that hold this text, among `lines` if those are given.
    pub matching: Option<String>,
}

impl Selection {
    pub fn lines(start: usize, end: usize) -> Self {
        Self { lines: Some((start, end)), matching: None }
    }

    pub fn is_whole(&self) -> bool {
        self.lines.is_none() && self.matching.is_none()
    }

    pub fn find(&self, path: &RepoPath, text: &Text, mode: Mode) -> Result<Range<usize>> {
        let (start, end) = self.lines.unwrap_or((1, text.len()));
        if start == 0 {
            return Err(Code::BadLines.error("there is no line 0", "count lines from 1"));
        } else if start > end && self.lines.is_some() {
            let message = format!("the range {start}-{end} runs backwards");
            return Err(Code::BadLines.error(message, format!("write it as {end}-{start}")));
        } else if end > text.len() {
            let hint = match (mode, text.len()) {
                (Mode::Symlink, _) => "it is a symlink: comment on the file that it points to",
                (_, 1) if text.content(0).contains(&b'\r') => {
                    "its lines end in CR, which git does not count: convert it to LF or CRLF"
                }
                (_, 0) => WHOLE_FILE_HINT,
                (_, last) => &format!("give a line from 1 to {last}, or {WHOLE_FILE_HINT}"),
            };
            let length = count(text.len(), "line");
            let message = format!("line {end} is past the end of {path}, which has {length}");
            return Err(Code::BadLines.error(message, hint));
        }
        let Some(wanted) = &self.matching else { return Ok(start - 1..end) };
        find_match(path, text, start - 1..end, wanted)
    }
}

fn find_match(
    path: &RepoPath,
    text: &Text,
    within: Range<usize>,
    wanted: &str,
) -> Result<Range<usize>> {
    const LISTED: usize = 10;
    let wanted = wanted.replace("\r\n", "\n");
    if wanted.trim().is_empty() {
        return Err(Code::BadLines
            .error("the text to match is empty", "give some text from the lines that you mean"));
    }
    let contents = within.clone().flat_map(|line| [text.content(line), b"\n"]);
    let plain = Text::new(Vec::from_iter(contents).concat());
    let finder = memchr::memmem::Finder::new(&wanted);
    let (mut found, mut from) = (Vec::new(), 0);
    // Each search resumes on the next line, so matches may overlap and one line counts once.
    while found.len() <= LISTED
        && let Some(offset) = finder.find(plain.slice(from..plain.len()))
    {
        let offset = offset + plain.slice(0..from).len();
        from = plain.line_at(offset) + 1;
        let last = plain.line_at(offset + wanted.len() - 1);
        found.push(within.start + from - 1..within.start + last + 1);
    }
    if found.len() > 1 {
        let mut message = format!("{path} has the text '{wanted}' more than once:");
        for Range { start, .. } in found.iter().take(LISTED) {
            let shown: String = lossy(text.content(*start)).trim().chars().take(100).collect();
            message += &format!("\n  {path}:{}: {shown}", start + 1);
        }
        if found.len() > LISTED {
            message += "\n  and more";
        }
        return Err(
            Code::BadLines.error(message, "match a longer text, or give one of those lines")
        );
    }
    let hint = "copy the text exactly, or give line numbers";
    found.pop().ok_or_else(|| {
        Code::BadLines.error(format!("{path} does not have the text '{wanted}'"), hint)
    })
}

pub fn lines_of<'f>(path: &RepoPath, file: &'f FileContent) -> Result<&'f Arc<Text>> {
    file.lines().ok_or_else(|| {
        if file.text.is_some() {
            let why = "is binary (it has NUL bytes, as UTF-16 has without working-tree-encoding), so it has no lines";
            return Code::BadLines.error(format!("{path} {why}"), WHOLE_FILE_HINT);
        }
        let limit = TEXT_FILE_BYTES / MIB;
        let message = format!("{path} is over the {limit} MiB limit for comments on lines");
        Code::TooLarge.error(message, WHOLE_FILE_HINT)
    })
}
