//! Diffs: coloured with the changed words picked out for a person, and exact patches for a pipe.

use std::collections::BTreeMap;
use std::ops::Range;

use anstyle::Style;
use clap::Args;
use serde::Serialize;

use super::{count, paint, table};
use crate::cli::output::Output;
use crate::error::Result;
use crate::model::{Label, Side};
use crate::review::views::path_text;
use crate::review::{ChangeKind, ChangedFile, Claims, Review};
use crate::text::blocks::{self, Row};
use crate::text::diff::Hunk;
use crate::text::patch::{self, Binary, FileDiff, NO_NEWLINE, row_sign};
use crate::text::{safe, words};

/// How many files are read and compared at a time, so that a pager starts at once.
const FILES_AT_ONCE: usize = 64;

#[derive(Args, Clone, Copy, Default)]
pub(in crate::cli) struct FormArgs {
    /// Show only how many lines changed in each file
    #[arg(long, conflicts_with = "name_only")]
    pub stat: bool,
    /// Show only the names of the files
    #[arg(long)]
    pub name_only: bool,
}

/// What is shown in a file's diff besides the diff.
#[derive(Default)]
pub(in crate::cli) struct Extras<'a> {
    /// Lines to print first, below the file's header.
    pub at_top: Vec<String>,
    /// Lines to print under a line of the old or the new side, counted from 0.
    pub under: BTreeMap<(bool, usize), Vec<String>>,
    /// Old lines to show although they did not change.
    pub also: Vec<Range<usize>>,
    pub claims: Option<&'a Claims>,
}

impl Extras<'_> {
    pub fn add_under(&mut self, side: Side, line: usize, lines: Vec<String>) {
        self.under.entry((side == Side::Old, line)).or_default().extend(lines);
    }
}

/// Calls `visit` with each file's diff, without holding them all.
pub(in crate::cli) fn each_diff(
    out: &mut Output,
    review: &Review,
    files: &[ChangedFile],
    mut visit: impl FnMut(&mut Output, FileDiff),
) -> Result<()> {
    for some in files.chunks(FILES_AT_ONCE) {
        if out.is_closed() {
            break;
        }
        review.file_diffs(some)?.into_iter().for_each(|file| visit(out, file));
    }
    Ok(())
}

/// Prints files in the form asked for. A summary needs them all first, so end with [`finish`](Self::finish).
pub(in crate::cli) struct Printer {
    form: FormArgs,
    counts: Vec<(String, Option<(usize, usize)>)>,
}

impl Printer {
    pub fn new(form: FormArgs) -> Self {
        Self { form, counts: Vec::new() }
    }

    pub fn is_summary(&self) -> bool {
        self.form.stat || self.form.name_only
    }

    pub fn file(&mut self, out: &mut Output, file: &FileDiff, claims: Option<&Claims>) {
        if self.form.name_only {
            out.line(file.path());
        } else if self.form.stat {
            let renamed = if file.old_path() == file.path() {
                String::new()
            } else {
                format!("{} => ", file.old_path())
            };
            self.counts.push((
                format!("{renamed}{}", file.path()),
                (!file.is_binary()).then(|| file.line_counts()),
            ));
        } else if out.is_terminal || out.palette.has_diff_colors {
            readable(out, file, &Extras { claims, ..Extras::default() });
        } else {
            let mut bytes = Vec::new();
            file.write_patch(&mut bytes, Binary::Included, &|hunks| remark(claims, file, hunks));
            out.bytes(&bytes);
        }
    }

    pub fn finish(self, out: &mut Output) {
        if self.counts.is_empty() {
            return;
        }
        let palette = out.palette;
        let row = |(name, lines): &(String, Option<(usize, usize)>)| match lines {
            Some((added, removed)) => vec![
                (Style::new(), name.clone()),
                (palette.new, format!("+{added}")),
                (palette.old, format!("-{removed}")),
            ],
            None => vec![(Style::new(), name.clone()), (Style::new(), "binary".to_owned())],
        };
        table::print(out, &self.counts.iter().map(row).collect::<Vec<_>>());
        let (added, removed) = self
            .counts
            .iter()
            .filter_map(|(_, lines)| *lines)
            .fold((0, 0), |sum, lines| (sum.0 + lines.0, sum.1 + lines.1));
        out.line(format!(
            "{} changed, {}(+), {}(-)",
            count(self.counts.len(), "file"),
            count(added, "insertion"),
            count(removed, "deletion")
        ));
    }
}

/// What follows `@@`: the threads that these hunks answer.
fn remark(claims: Option<&Claims>, file: &FileDiff, hunks: &[Hunk]) -> String {
    let Some(claims) = claims.filter(|claims| !claims.is_empty()) else { return String::new() };
    let answers: Vec<Vec<Label>> =
        hunks.iter().map(|hunk| claims.answered_by(file, hunk)).collect();
    let labels: std::collections::BTreeSet<&Label> = answers.iter().flatten().collect();
    let unclaimed = answers.iter().any(Vec::is_empty).then(|| "unclaimed".to_owned());
    format!(
        " {}",
        labels.into_iter().map(Label::to_string).chain(unclaimed).collect::<Vec<_>>().join(", ")
    )
}

pub(in crate::cli) fn readable(out: &mut Output, file: &FileDiff, extras: &Extras<'_>) {
    let palette = out.palette;
    file.header().into_iter().for_each(|line| out.line(paint(palette.meta, line.trim_end())));
    extras.at_top.iter().for_each(|line| out.line(line));
    for block in blocks::blocks(&file.hunks, file.old_text().len(), &extras.also, blocks::CONTEXT) {
        let hunks = &file.hunks[block.hunks.clone()];
        let heading = blocks::heading(file.old_text(), 0..block.old.start)
            .map(|line| format!(" {}", safe::file_line(line)));
        let remark = paint(palette.label, remark(extras.claims, file, hunks));
        out.line(paint(palette.frag, block.header()) + &remark + &heading.unwrap_or_default());
        for row in block.rows(&file.hunks) {
            out.line(row_text(out, file, hunks, row));
            if !file.line(row).ends_with(b"\n") {
                out.line(NO_NEWLINE);
            }
            let (old, new) = match row {
                Row::Same { old, new } => (Some(old), Some(new)),
                Row::Removed { old } => (Some(old), None),
                Row::Added { new } => (None, Some(new)),
            };
            let keys =
                old.map(|line| (true, line)).into_iter().chain(new.map(|line| (false, line)));
            keys.filter_map(|key| extras.under.get(&key)).flatten().for_each(|line| out.line(line));
        }
    }
}

fn row_text(out: &Output, file: &FileDiff, hunks: &[Hunk], row: Row) -> String {
    let (style, partner) = match row {
        Row::Same { .. } => (Style::new(), None),
        Row::Removed { old } => (
            out.palette.old,
            partner(hunks, old, |hunk| (&hunk.old, &hunk.new)).map(|new| file.new_text().line(new)),
        ),
        Row::Added { new } => (
            out.palette.new,
            partner(hunks, new, |hunk| (&hunk.new, &hunk.old)).map(|old| file.old_text().line(old)),
        ),
    };
    let line = file.line(row);
    let mut text = safe::file_line(line);
    let other = partner.map(safe::file_line);
    // Otherwise a line whose ending alone changed would look the same on both sides.
    if line.ends_with(b"\r\n") && other.as_ref() == Some(&text) {
        text.push_str("^M");
    }
    let changed = match (row, other.filter(|_| out.palette.has_diff_colors)) {
        (Row::Removed { .. }, Some(new)) => words::changed_words(&text, &new).old,
        (_, Some(old)) => words::changed_words(&old, &text).new,
        _ => Vec::new(),
    };
    let (mut painted, mut done) = (format!("{style}{}", row_sign(row)), 0);
    for range in changed {
        painted += &format!(
            "{}{}{style}",
            &text[done..range.start],
            paint(style.invert(), &text[range.clone()])
        );
        done = range.end;
    }
    format!("{painted}{}{style:#}", &text[done..])
}

/// The line at the same place on the other side of its hunk.
fn partner(
    hunks: &[Hunk],
    line: usize,
    sides: fn(&Hunk) -> (&Range<usize>, &Range<usize>),
) -> Option<usize> {
    let (own, other) = sides(hunks.get(hunks.partition_point(|hunk| sides(hunk).0.end <= line))?);
    other.clone().nth(line - own.start)
}

/// One file's diff in JSON.
#[derive(Serialize)]
pub(in crate::cli) struct DiffView {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_path: Option<String>,
    change: ChangeKind,
    binary: bool,
    hunks: Vec<HunkView>,
    patch: String,
}

#[derive(Serialize)]
struct HunkView {
    old_start: usize,
    old_lines: usize,
    new_start: usize,
    new_lines: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    threads: Option<Vec<Label>>,
}

impl DiffView {
    pub fn new(file: &FileDiff, claims: Option<&Claims>) -> Self {
        let hunk_view = |hunk: &Hunk| HunkView {
            old_start: hunk.old.start + 1,
            old_lines: hunk.old.len(),
            new_start: hunk.new.start + 1,
            new_lines: hunk.new.len(),
            threads: claims.map(|claims| claims.answered_by(file, hunk)),
        };
        let old_path = (file.old_path() != file.path()).then(|| path_text(file.old_path()));
        let change = match (&file.old, &file.new) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Deleted,
            _ if old_path.is_some() => ChangeKind::Renamed,
            _ => ChangeKind::Modified,
        };
        Self {
            path: path_text(file.path()),
            old_path,
            change,
            binary: file.is_binary(),
            hunks: file.hunks.iter().map(hunk_view).collect(),
            patch: crate::text::lossy(&patch::patch([file], Binary::Named)),
        }
    }
}
