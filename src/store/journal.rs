//! The store's latest ids, in a plain file. A fetch can replace the ref, or delete it with its
//! reflog, and this file is how we then know that a review existed, and where it was.

use std::{fmt, io};

use super::plain_file::PlainFile;
use crate::atomic_file;
use crate::git::Repo;
use crate::model::{Label, Oid};
use crate::text::lossy;

/// At twice this many lines, the older half goes.
const LINES_KEPT: usize = 100;

/// One line for each write.
pub struct Journal(PlainFile);

#[derive(Debug, Clone, Copy)]
pub(super) struct JournalLine {
    pub root: Oid,
    pub next_label: Label,
    /// The length of the spare copy's events, if that copy was brought up to this state.
    pub copied: Option<u64>,
}

impl Journal {
    pub fn of(repo: &Repo) -> Self {
        Self(PlainFile::of(repo, "journal"))
    }

    pub fn exists(&self) -> bool {
        self.0.path.exists()
    }

    /// Oldest first. A line torn by a crash is passed over.
    pub(super) fn lines(&self) -> Vec<JournalLine> {
        let parse = |line: &str| {
            let mut fields = line.split(' ');
            Some(JournalLine {
                root: fields.next()?.parse().ok()?,
                next_label: fields.next()?.parse().ok()?,
                copied: fields.next().and_then(|length| length.parse().ok()),
            })
        };
        lossy(&self.0.read()).lines().filter_map(parse).collect()
    }

    pub fn next_label(&self) -> Label {
        self.lines().iter().map(|line| line.next_label).max().unwrap_or(Label(1))
    }

    /// A write ends with this, so it makes the write's one flush of the drive.
    pub(super) fn note(&self, line: JournalLine) -> io::Result<()> {
        let mut lines = self.lines();
        if lines.is_empty() || lines.len() >= 2 * LINES_KEPT {
            lines.push(line);
            return self.replace(&lines[lines.len().saturating_sub(LINES_KEPT)..]);
        }
        // The newline goes first, so that a torn line cannot swallow this one.
        atomic_file::flush(&self.0.append(format!("\n{line}").as_bytes())?)
    }

    /// Makes these the only lines, in one step.
    pub(super) fn replace(&self, lines: &[JournalLine]) -> io::Result<()> {
        let lines: Vec<String> = lines.iter().map(JournalLine::to_string).collect();
        atomic_file::commit(self.0.stage(lines.join("\n").as_bytes())?, &self.0.path)
    }
}

impl fmt::Display for JournalLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.root, self.next_label)?;
        self.copied.map_or(Ok(()), |length| write!(f, " {length}"))
    }
}
