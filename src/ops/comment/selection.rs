//! Which lines of a file someone means.

use std::ops::Range;
use std::sync::Arc;

use crate::error::{Code, Result};
use crate::git::FileContent;
use crate::limits::{MIB, TEXT_FILE_BYTES};
use crate::model::{Mode, RepoPath};
use crate::text::lines::{Text, lossy};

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
            return Err(Code::BadLines.error(
                format!("the range {start}-{end} runs backwards"),
                format!("write it as {end}-{start}"),
            ));
        } else if end > text.len() {
            let hint = match (mode, text.len()) {
                (Mode::Symlink, _) => {
                    "it is a symlink: comment on the file that it points to".to_owned()
                }
                (_, 1) if text.content(0).contains(&b'\r') => {
                    "its lines end in CR, which git does not count: convert it to LF or CRLF"
                        .to_owned()
                }
                (_, 0) => "leave out the lines to comment on the whole file".to_owned(),
                (_, last) => format!(
                    "give a line from 1 to {last}, or leave out the lines to comment on the whole file"
                ),
            };
            let length =
                if text.len() == 1 { "1 line".to_owned() } else { format!("{} lines", text.len()) };
            return Err(Code::BadLines
                .error(format!("line {end} is past the end of {path}, which has {length}"), hint));
        }
        self.matching
            .as_ref()
            .map_or(Ok(start - 1..end), |wanted| find_match(path, text, start - 1..end, wanted))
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
    let plain = Text::new(
        within.clone().flat_map(|line| [text.content(line), b"\n"]).collect::<Vec<_>>().concat(),
    );
    let finder = memchr::memmem::Finder::new(&wanted);
    let (mut found, mut from) = (Vec::new(), 0);
    // Each search resumes on the next line, so matches may overlap and one line counts once.
    while let Some(offset) =
        finder.find(plain.slice(from..plain.len())).filter(|_| found.len() <= LISTED)
    {
        let offset = offset + plain.slice(0..from).len();
        from = plain.line_at(offset) + 1;
        found.push(
            within.start + from - 1..within.start + plain.line_at(offset + wanted.len() - 1) + 1,
        );
    }
    match &found[..] {
        [only] => Ok(only.clone()),
        [] => Err(Code::BadLines.error(
            format!("{path} does not have the text '{wanted}'"),
            "copy the text exactly, or give line numbers",
        )),
        several => {
            let shown = |lines: &Range<usize>| {
                lossy(text.content(lines.start)).trim().chars().take(100).collect::<String>()
            };
            let mut listed: Vec<String> = several
                .iter()
                .take(LISTED)
                .map(|lines| format!("  {path}:{}: {}", lines.start + 1, shown(lines)))
                .collect();
            listed.extend((several.len() > LISTED).then(|| "  and more".to_owned()));
            Err(Code::BadLines.error(
                format!("{path} has the text '{wanted}' more than once:\n{}", listed.join("\n")),
                "match a longer text, or give one of those lines",
            ))
        }
    }
}

pub fn lines_of<'f>(path: &RepoPath, file: &'f FileContent) -> Result<&'f Arc<Text>> {
    let hint = "leave out the lines to comment on the whole file";
    file.lines().ok_or_else(|| match file.text {
        Some(_) => Code::BadLines.error(
            format!("{path} is binary (it has NUL bytes, as UTF-16 does too), so it has no lines"),
            hint,
        ),
        None => Code::TooLarge.error(
            format!("{path} is over the {} MiB limit for comments on lines", TEXT_FILE_BYTES / MIB),
            hint,
        ),
    })
}
