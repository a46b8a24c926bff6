//! Diffs in the form asked for: for a person, as exact patches for a pipe, summed up, or as JSON.

use std::borrow::Cow;

use anstyle::Style;
use clap::Args;
use rayon::prelude::*;

use super::diff_rows::{heading, print_rows};
use super::table;
use crate::analysis::{self, ChangedFile, Claim};
use crate::cli::output::Output;
use crate::document::{self, DiffView, PlacedThread};
use crate::error::Result;
use crate::ops::ThreadReport;
use crate::text::hidden_whitespace::WithoutWhitespace;
use crate::text::moves::{MovedLines, Moves};
use crate::text::patch::{Binary, FileDiff};
use crate::text::plural::count;
use crate::workspace::Workspace;

/// How many files are read and compared at a time, so that a pager starts at once.
const FILES_AT_ONCE: usize = 64;

#[derive(Args, Clone, Copy, Default)]
pub struct FormArgs {
    /// Show only how many lines changed in each file
    #[arg(long, conflicts_with = "name_only")]
    pub stat: bool,
    /// Show only the names of the files
    #[arg(long)]
    pub name_only: bool,
    #[command(flatten)]
    pub whitespace: WhitespaceArg,
}

#[derive(Args, Clone, Copy, Default)]
pub struct WhitespaceArg {
    /// Hide changes of whitespace alone
    #[arg(short = 'w', long = "ignore-all-space")]
    pub is_hidden: bool,
}

/// Calls `visit` with each file and its diff, without holding them all.
pub fn each_diff<F: Sync, D: Send>(
    out: &mut Output,
    files: &[F],
    diff: impl Fn(&F) -> Result<D> + Sync,
    mut visit: impl FnMut(&mut Output, &F, D),
) -> Result<()> {
    for some in files.chunks(FILES_AT_ONCE) {
        if out.is_closed() {
            break;
        }
        let diffs: Vec<D> = some.par_iter().map(&diff).collect::<Result<_>>()?;
        for (file, diff) in some.iter().zip(diffs) {
            visit(out, file, diff);
        }
    }
    Ok(())
}

/// Prints files in the form asked for. A summary needs them all first, so end with [`finish`](Self::finish).
#[derive(Default)]
pub struct Printer {
    form: FormArgs,
    /// Whether a patch has each hunk's heading, as the form for a person always has.
    pub has_headings: bool,
    counts: Vec<(String, Option<(usize, usize)>)>,
    /// With None, moves are looked for within each file.
    moves: Option<Moves>,
    /// How many changes of whitespace alone have been left out.
    pub hidden: usize,
    /// The files, if the answer is JSON.
    pub views: Vec<DiffView>,
}

impl Printer {
    pub fn new(form: FormArgs) -> Self {
        Self { form, ..Self::default() }
    }

    /// Looks for code that moved between these files, if that will be shown.
    pub fn follow_moves(&mut self, out: &Output, workspace: &Workspace, files: &[ChangedFile]) {
        if files.len() > 1 && (out.is_json || (out.palette.moved.is_some() && !self.is_summary())) {
            self.moves = analysis::moves_among(workspace, files);
        }
    }

    /// The same among diffs that are at hand.
    pub fn follow_moves_in<'d>(
        &mut self,
        out: &Output,
        diffs: impl IntoIterator<Item = &'d FileDiff>,
    ) {
        self.moves = out.palette.moved.map(|_| Moves::among(diffs));
    }

    pub fn is_summary(&self) -> bool {
        self.form.stat || self.form.name_only
    }

    /// `remarks` has one for each hunk and then one for a change without lines, or is empty.
    pub fn file(&mut self, out: &mut Output, file: &FileDiff, remarks: &[String]) {
        let Some((file, remarks)) = self.visible(file, remarks) else { return };
        let (file, remarks) = (&*file, &remarks[..]);
        if self.form.name_only {
            out.line(file.path());
        } else if self.form.stat {
            let (old, new) = (file.old_path(), file.path());
            let name = if old == new { new.to_string() } else { format!("{old} => {new}") };
            self.counts
                .push((name, if file.is_binary() { None } else { Some(file.line_counts()) }));
        } else if out.is_terminal || out.palette.has_diff_colors {
            self.print_rows(out, Some(file), &[], remarks);
        } else {
            let mut bytes = Vec::new();
            file.write_patch(&mut bytes, Binary::Included, &|block| {
                let remark = block.remark(remarks);
                let heading =
                    if self.has_headings { heading(file, block, &remark) } else { String::new() };
                remark + &heading
            });
            out.bytes(&bytes);
        }
    }

    /// Adds a file to [`views`](Self::views).
    pub fn view(&mut self, file: &FileDiff, claims: &[Claim]) {
        if let Some((file, claims)) = self.visible(file, claims) {
            let view = document::claimed_view(&file, &claims).with_moves(&self.moves_in(&file));
            self.views.push(view);
        }
    }

    /// A file's diff for a person, with its threads under their lines.
    pub fn readable(
        &mut self,
        out: &mut Output,
        file: Option<&FileDiff>,
        threads: &[PlacedThread<'_>],
        remarks: &[String],
    ) {
        match file.and_then(|file| self.visible(file, remarks)) {
            Some((file, remarks)) => self.print_rows(out, Some(&file), threads, &remarks),
            None if threads.is_empty() => {}
            None => {
                let file = file.map(|file| WithoutWhitespace::of(file).diff);
                self.print_rows(out, file.as_ref(), threads, &[]);
            }
        }
    }

    /// What is to be shown of a file, and of what is said about its hunks. None if nothing.
    pub fn visible<'f, T: Clone>(
        &mut self,
        file: &'f FileDiff,
        items: &[T],
    ) -> Option<(Cow<'f, FileDiff>, Vec<T>)> {
        if !self.form.whitespace.is_hidden {
            return Some((Cow::Borrowed(file), items.to_vec()));
        }
        let left = WithoutWhitespace::of(file);
        self.hidden += left.hidden;
        let items = left.kept(items);
        if left.is_all_hidden() { None } else { Some((Cow::Owned(left.diff), items)) }
    }

    /// The same for threads' changes that are printed as JSON.
    pub fn keep_visible(&mut self, reports: &mut [ThreadReport]) {
        for files in reports.iter_mut().map(|report| &mut report.change.files) {
            let visible = files.iter().filter_map(|file| self.visible::<()>(file, &[]));
            *files = visible.map(|(file, _)| file.into_owned()).collect();
        }
    }

    fn moves_in(&self, file: &FileDiff) -> Vec<MovedLines> {
        match &self.moves {
            Some(moves) => moves.in_file(file.path()).to_vec(),
            None => Moves::within(file),
        }
    }

    fn print_rows(
        &self,
        out: &mut Output,
        file: Option<&FileDiff>,
        threads: &[PlacedThread<'_>],
        remarks: &[String],
    ) {
        let moves = out.palette.moved.and(file).map(|file| self.moves_in(file));
        print_rows(out, file, threads, remarks, &moves.unwrap_or_default());
    }

    pub fn finish(&self, out: &mut Output) {
        if let Some(text) = document::hidden_whitespace_text(self.hidden) {
            out.note(text);
        }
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
        let lines = self.counts.iter().filter_map(|(_, lines)| *lines);
        let added = count(lines.clone().map(|(added, _)| added).sum(), "insertion");
        let removed = count(lines.map(|(_, removed)| removed).sum(), "deletion");
        out.line(format!("{} changed, {added}(+), {removed}(-)", count(self.counts.len(), "file")));
    }
}
