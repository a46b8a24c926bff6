//! One thread in a prompt: its conversation, its code, and the hunk that it sits in.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use super::markdown::{code, fenced, quoted};
use crate::error::Result;
use crate::model::{Author, Oid, RepoPath, Side, Status, Thread};
use crate::review::rounds::Sides;
use crate::review::{Review, Shown};
use crate::text::blocks::{CONTEXT, Row};
use crate::text::patch::{FileDiff, row_sign};
use crate::text::{Text, safe};

/// A new file is one hunk, and must not be repeated whole for each of its threads.
const HUNK_ROWS_AROUND: usize = 12;
const MOST_LINES: usize = 200;
const LONGEST_LINE: usize = 400;

/// The file of a source, by that source's trees and the file's path.
type Diffs = HashMap<(Option<Oid>, Option<Oid>, RepoPath), FileDiff>;

impl Review {
    pub(super) fn thread_sections(&self, threads: &[Shown]) -> Result<Vec<String>> {
        let sides: Vec<Sides> =
            threads.iter().map(|shown| self.sides_of(&shown.thread)).collect::<Result<_>>()?;
        let diffs = self.diffs_under(threads, &sides)?;
        let outdated: Vec<Shown> =
            threads.iter().filter(|shown| shown.location.outdated).cloned().collect();
        let fates: HashMap<_, _> = self
            .report(outdated)?
            .into_iter()
            .map(|report| (report.shown.thread.label, report.change))
            .collect();
        let section = |(shown, sides): (&Shown, &Sides)| {
            let mut parts = vec![heading(shown)];
            parts.extend(conversation(&shown.thread));
            let key = shown.location.path.clone().map(|path| (sides.old, sides.new, path));
            match fates.get(&shown.thread.label) {
                Some(change) => parts.extend(fate(&shown.thread, change)),
                None => parts.extend(surroundings(shown, key.and_then(|key| diffs.get(&key)))),
            }
            parts.join("\n")
        };
        Ok(threads.par_iter().zip(&sides).map(section).collect())
    }

    fn diffs_under(&self, threads: &[Shown], sides: &[Sides]) -> Result<Diffs> {
        let mut wanted: HashMap<_, Vec<&RepoPath>> = HashMap::default();
        for (shown, sides) in threads.iter().zip(sides) {
            if let (Some(path), Some(_)) = (&shown.location.path, &shown.location.lines) {
                wanted.entry((sides.old, sides.new)).or_default().push(path);
            }
        }
        let mut diffs = Diffs::default();
        for ((old, new), mut paths) in wanted {
            paths.sort();
            paths.dedup();
            let sides = Sides { old, new, round: None };
            let change = self.comparison(&sides)?;
            let changed: HashMap<_, _> = change
                .files
                .iter()
                .flat_map(|file| file.paths().map(move |path| (path, file)))
                .collect();
            let read = |path: &&RepoPath| {
                let diff = match changed.get(path) {
                    Some(file) => Some(self.file_diff(file)?),
                    None => self.unchanged_on(&sides, path)?,
                };
                Ok(diff.map(|diff| ((old, new, (*path).clone()), diff)))
            };
            diffs.extend(
                paths.par_iter().map(read).collect::<Result<Vec<_>>>()?.into_iter().flatten(),
            );
        }
        Ok(diffs)
    }
}

fn heading(shown: &Shown) -> String {
    let opening = shown.thread.opening();
    let place = match (&shown.location.path, &shown.location.lines) {
        (None, _) => "the whole review".to_owned(),
        (Some(path), None) => code(&path.to_text()),
        (Some(path), Some(lines)) => code(&format!("{}:{}", path.to_text(), span(lines))),
    };
    let remarks = [
        (opening.side == Side::Old, ", on the old side"),
        (opening.pinned.is_some(), ", counted in the version under review and not on disk"),
        (shown.location.outdated, ", outdated"),
        (shown.thread.status() == Status::Handled, ", already handled"),
        (shown.thread.status() == Status::Resolved, ", already resolved"),
    ];
    let remarks: String =
        remarks.iter().filter(|(holds, _)| *holds).map(|(_, text)| *text).collect();
    format!("## {} ({}): {place}{remarks}\n", shown.thread.label, opening.intent.name())
}

fn span(lines: &Range<usize>) -> String {
    match lines.len() {
        0 | 1 => (lines.start + 1).to_string(),
        _ => format!("{}-{}", lines.start + 1, lines.end),
    }
}

fn conversation(thread: &Thread) -> Vec<String> {
    let said = |author: &Author, verb: &str, text: &str| {
        let role = if author.is_agent() { "agent" } else { "reviewer" };
        format!("{} ({role}) {verb}:\n\n{}", code(&author.name), quoted(text))
    };
    // A summary that a reopening dropped is what the reply after it answers.
    let reports = thread.events().iter().filter_map(|event| match &event.action {
        crate::model::Action::Status(change) => {
            Some((event.at, said(&event.author, "reported", change.summary.as_ref()?)))
        }
        _ => None,
    });
    let comments =
        thread.comments().map(|comment| (comment.at, said(comment.author, "wrote", comment.body)));
    let mut turns: Vec<_> = comments.chain(reports).collect();
    turns[1..].sort_by_key(|(at, _)| *at);
    let mut parts: Vec<String> = turns.into_iter().map(|(_, text)| text).collect();
    parts.extend(thread.opening().suggestion.as_ref().map(|text| match text.is_empty() {
        true => "The suggestion is to remove these lines.\n".to_owned(),
        false => format!("The suggested replacement:\n\n{}", fenced("", text)),
    }));
    parts
}

fn surroundings(shown: &Shown, file: Option<&FileDiff>) -> Vec<String> {
    let opening = shown.thread.opening();
    let (Some(anchor), Some(at)) = (&opening.anchor, &shown.location.lines) else {
        return Vec::new();
    };
    let Some((file, lines)) = file.and_then(|file| Some((file, shown.lines_in(file)?))) else {
        let alone = numbered_excerpt(&Text::new(anchor.text.0.clone()), at.start, '>');
        return vec![format!("The code:\n\n{alone}")];
    };
    let text = if opening.side == Side::Old { file.old_text() } else { file.new_text() };
    let around = lines.start.saturating_sub(CONTEXT)..text.len().min(lines.end + CONTEXT);
    let marked = |line| (line, if lines.contains(&line) { '>' } else { ' ' }, text.content(line));
    let mut parts = vec![format!("The code:\n\n{}", numbered(around.map(marked).collect()))];
    parts.extend(hunk(file, opening.side, &lines).map(|hunk| format!("In the diff:\n\n{hunk}")));
    parts
}

fn fate(thread: &Thread, change: &crate::review::Change) -> Vec<String> {
    let Some(anchor) = &thread.opening().anchor else {
        return vec!["The file is no longer there.\n".to_owned()];
    };
    let original = numbered_excerpt(&Text::new(anchor.text.0.clone()), anchor.range().start, '>');
    let is_deleted = change.files.iter().any(|file| file.new.is_none());
    let now = match &change.after {
        _ if is_deleted => "The file has been deleted since.\n".to_owned(),
        Some(after) if change.is_changed() && after.text.is_empty() => {
            "They have been removed since.\n".to_owned()
        }
        Some(after) if change.is_changed() => {
            format!("What became of them:\n\n{}", numbered_excerpt(&after.text, after.start, ' '))
        }
        _ => "They can no longer be placed for certain: search for their text.\n".to_owned(),
    };
    vec![format!("The lines as they were:\n\n{original}"), now]
}

fn numbered_excerpt(text: &Text, start: usize, mark: char) -> String {
    numbered(text.contents().zip(start..).map(|(content, line)| (line, mark, content)).collect())
}

fn numbered(lines: Vec<(usize, char, &[u8])>) -> String {
    let digits = lines.last().map_or(1, |(line, ..)| (line + 1).to_string().len());
    let row = |(line, mark, content): &(usize, char, &[u8])| {
        format!("{mark} {:>digits$} | {}", line + 1, short(content)).trim_end().to_owned()
    };
    let mut rows: Vec<String> = lines.iter().take(MOST_LINES).map(row).collect();
    rows.extend(
        (lines.len() > MOST_LINES).then(|| format!("… {} more lines", lines.len() - MOST_LINES)),
    );
    fenced("", &rows.join("\n"))
}

fn short(line: &[u8]) -> String {
    let line = safe::file_line(line);
    match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// The part of the diff around these lines, with a header that counts just that part.
fn hunk(file: &FileDiff, side: Side, lines: &Range<usize>) -> Option<String> {
    let line_of = |row: &Row, side: Side| match (*row, side) {
        (Row::Same { old, .. } | Row::Removed { old }, Side::Old) => Some(old),
        (Row::Same { new, .. } | Row::Added { new }, Side::New) => Some(new),
        _ => None,
    };
    let is_selected = |row: &Row| line_of(row, side).is_some_and(|line| lines.contains(&line));
    let block = file.blocks(CONTEXT).into_iter().find(|block| {
        let covered = if side == Side::Old { &block.old } else { &block.new };
        covered.start < lines.end && lines.start < covered.end
    })?;
    let rows: Vec<Row> = block.rows(&file.hunks).into_iter().collect();
    let (first, last) = (rows.iter().position(is_selected)?, rows.iter().rposition(is_selected)?);
    let start = first.saturating_sub(HUNK_ROWS_AROUND);
    let end = rows.len().min(last + 1 + HUNK_ROWS_AROUND).min(start + MOST_LINES);
    let range = |side: Side, from: usize| {
        let count = |rows: &[Row]| rows.iter().filter(|row| line_of(row, side).is_some()).count();
        let (before, length) = (from + count(&rows[..start]), count(&rows[start..end]));
        format!("{},{length}", before + usize::from(length > 0))
    };
    let header = format!(
        "@@ -{} +{} @@",
        range(Side::Old, block.old.start),
        range(Side::New, block.new.start)
    );
    let body =
        rows[start..end].iter().map(|row| format!("{}{}", row_sign(*row), short(file.line(*row))));
    Some(fenced("diff", &std::iter::once(header).chain(body).collect::<Vec<_>>().join("\n")))
}
