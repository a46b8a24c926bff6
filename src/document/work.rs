//! A thread's work as it is shown: with the reasons, repeats folded, and moves followed.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::place::line_span;
use super::remark::Remark;
use crate::analysis::{self, Claim};
use crate::error::Result;
use crate::model::{FileWork, Label, Reason, RepoPath, Thread, Work};
use crate::text::Text;
use crate::text::diff::{self, Hunk};
use crate::text::links::{self, Digest};
use crate::text::patch::{FileDiff, FileSide};
use crate::text::plural::{count, some_labels, some_of};
use crate::workspace::Workspace;

/// One edit is shown this many times, and the rest of its repeats are counted.
const REPEATS_SHOWN: usize = 3;

pub enum WorkSection {
    Heading(String),
    /// With the file's true context after the work. There is a remark for each hunk and one more
    /// for a change without lines, or none.
    Diff {
        diff: FileDiff,
        remarks: Vec<Remark>,
    },
    /// "The same in 14 more places: …"
    Folded(Remark),
}

impl WorkSection {
    pub fn diff(&self) -> Option<&FileDiff> {
        if let Self::Diff { diff, .. } = self { Some(diff) } else { None }
    }
}

/// Whether there is more to it than the one comparison of its region.
pub fn goes_beyond_region(work: &Work) -> bool {
    work.attempt.is_some() && !work.files.is_empty()
        || work.files.iter().any(FileWork::goes_beyond_region)
}

/// It leads with what the last attempt changed.
pub fn work_sections(
    workspace: &Workspace,
    work: &Work,
    spell: impl Fn(&RepoPath) -> String,
) -> Result<Vec<WorkSection>> {
    let mut sections = Vec::new();
    let mut title = "The work";
    if let Some(attempt) =
        work.attempt.as_ref().filter(|files| !files.is_empty() && **files != work.files)
    {
        sections.push(WorkSection::Heading("Since it was sent back".to_owned()));
        sections.extend(sections_of(workspace, attempt, &spell)?);
        title = "All of the work";
    }
    if !work.files.is_empty() {
        sections.push(WorkSection::Heading(title.to_owned()));
        sections.extend(sections_of(workspace, &work.files, &spell)?);
    }
    Ok(sections)
}

/// One hunk of the work.
struct ShownHunk<'w> {
    diff: &'w FileDiff,
    hunk: &'w Hunk,
    reason: Reason,
    remark: String,
    is_folded: bool,
}

fn sections_of(
    workspace: &Workspace,
    files: &[FileWork],
    spell: &dyn Fn(&RepoPath) -> String,
) -> Result<Vec<WorkSection>> {
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|file| file.reasons().min());
    let diffs: Vec<FileDiff> =
        files.iter().map(|file| analysis::diff_of_work(workspace, file)).collect::<Result<_>>()?;
    let mut pieces = Vec::new();
    for (file, diff) in files.iter().zip(&diffs) {
        for ((hunk, stored), is_whitespace) in
            diff.hunks.iter().zip(&file.hunks).zip(diff.whitespace_only())
        {
            let remark = stored.reason.words().to_owned()
                + if is_whitespace { ", whitespace only" } else { "" };
            pieces.push(ShownHunk { diff, hunk, reason: stored.reason, remark, is_folded: false });
        }
    }
    let (moves, folds) = (follow_moves(&mut pieces, spell), fold_repeats(&mut pieces, spell));
    let (mut sections, mut rest) = (Vec::new(), &pieces[..]);
    for (file, diff) in files.iter().zip(&diffs) {
        let own = rest.split_off(..diff.hunks.len()).unwrap_or_default();
        let shown = own.iter().filter(|piece| !piece.is_folded);
        let (hunks, mut remarks): (Vec<Hunk>, Vec<Remark>) =
            shown.map(|it| (it.hunk.clone(), Remark::on_work(&it.remark, it.reason))).unzip();
        remarks.extend(file.whole.map(|reason| Remark::on_work(reason.words(), reason)));
        if !remarks.is_empty() {
            sections.push(WorkSection::Diff { diff: diff.last(&hunks), remarks });
        }
    }
    Ok(sections.into_iter().chain(folds).chain(moves).collect())
}

/// Only hunks that make the very same replacements are folded, so that nothing else hides in one.
fn fold_repeats(pieces: &mut [ShownHunk], spell: &dyn Fn(&RepoPath) -> String) -> Vec<WorkSection> {
    let mut repeats: HashMap<Vec<Digest>, Vec<usize>> = HashMap::default();
    for (position, ShownHunk { diff, hunk, .. }) in pieces.iter().enumerate() {
        let made = links::replacements(diff.old_text(), diff.new_text(), hunk);
        let mut edit: Vec<Digest> = made.iter().map(|replacement| replacement.words).collect();
        edit.sort_unstable();
        edit.dedup();
        if !edit.is_empty() && diff.old.is_some() && diff.new.is_some() {
            repeats.entry(edit).or_default().push(position);
        }
    }
    let mut groups: Vec<Vec<usize>> =
        repeats.into_values().filter(|it| it.len() > REPEATS_SHOWN).collect();
    groups.sort();
    let mut sections = Vec::new();
    for mut group in groups {
        group.sort_by_key(|&at| pieces[at].reason != Reason::Region);
        let (first, folded) = (&pieces[group[0]], &group[REPEATS_SHOWN..]);
        let places = some_of(
            folded.iter().map(|&at| place(pieces[at].diff.path(), &pieces[at].hunk.new, spell)),
        );
        let weakest = folded.iter().map(|&at| pieces[at].reason).max().unwrap_or(Reason::SameEdit);
        let basis = if weakest == Reason::Stated {
            format!(", {}", weakest.words())
        } else {
            String::new()
        };
        let (example, more) =
            (place(first.diff.path(), &first.hunk.new, spell), count(folded.len(), "more place"));
        let text = format!("As at {example}, the same in {more}{basis}: {places}");
        sections.push(WorkSection::Folded(Remark::on_work(&text, weakest)));
        for &at in folded {
            pieces[at].is_folded = true;
        }
    }
    sections
}

/// Says at both ends of each move where the other is, and returns what changed on the way.
fn follow_moves(pieces: &mut [ShownHunk], spell: &dyn Fn(&RepoPath) -> String) -> Vec<WorkSection> {
    let novelties: Vec<_> = pieces
        .iter()
        .map(|it| links::novelties(it.diff.old_text(), it.diff.new_text(), it.hunk))
        .collect();
    let mut added_in: HashMap<Digest, usize> = HashMap::default();
    for (position, [_, added]) in novelties.iter().enumerate() {
        added_in.extend(added.lines.iter().map(|line| (*line, position)));
    }
    let mut sections = Vec::new();
    for (from, [removed, _]) in novelties.iter().enumerate() {
        let mut targets: Vec<usize> =
            removed.lines.iter().filter_map(|line| added_in.get(line).copied()).collect();
        targets.sort_unstable();
        let most = targets.chunk_by(|a, b| a == b).max_by_key(|same| same.len());
        let Some(&[to, ..]) =
            most.filter(|same| links::is_move(same.len(), removed, &novelties[same[0]][1]))
        else {
            continue;
        };
        let (source, target) = (&pieces[from], &pieces[to]);
        let (was, is) = (
            place(source.diff.old_path(), &source.hunk.old, spell),
            place(target.diff.path(), &target.hunk.new, spell),
        );
        let on_the_way = changes_on_the_way(source, target);
        let how = if on_the_way.is_some() { "and changed" } else { "unchanged" };
        if let Some(diff) = on_the_way {
            sections.push(WorkSection::Heading(format!("Changed on the way from {was} to {is}")));
            sections.push(WorkSection::Diff { diff, remarks: Vec::new() });
        }
        for (end, remark) in
            [(from, format!("moved to {is}, {how}")), (to, format!("moved from {was}, {how}"))]
        {
            let earlier = &mut pieces[end].remark;
            *earlier = if earlier == Reason::Moved.words() {
                remark
            } else {
                format!("{earlier}; {remark}")
            };
        }
    }
    sections
}

/// From the target as a plain move would have left it. New indentation and blank lines are part of any move.
fn changes_on_the_way(source: &ShownHunk, target: &ShownHunk) -> Option<FileDiff> {
    let (old, new) = (source.diff.old_text(), target.diff.new_text());
    let (was, is) =
        (without_blank_ends(old, &source.hunk.old), without_blank_ends(new, &target.hunk.new));
    let outer = |text: &Text, lines: &Range<usize>| {
        let line = text.content(lines.start);
        line[..line.len() - line.trim_ascii_start().len()].to_vec()
    };
    let (from, to) = (outer(old, &was), outer(new, &is));
    let mut plainly_moved = new.slice(0..is.start).to_vec();
    for line in was.map(|line| old.content(line)) {
        if !line.trim_ascii().is_empty() {
            plainly_moved.extend(
                line.strip_prefix(&from[..]).map_or(line.to_vec(), |rest| [&to, rest].concat()),
            );
        }
        plainly_moved.extend(new.ending());
    }
    plainly_moved.extend(new.slice(is.end..new.len()));
    let plainly_moved = Text::new(plainly_moved);
    let (hunks, side) = (diff::content_hunks(&plainly_moved, new), target.diff.new.clone()?);
    let old = Some(FileSide { text: Some(Arc::new(plainly_moved)), ..side.clone() });
    let diff = FileDiff::with_hunks(old, Some(side), hunks);
    if diff.whitespace_only().contains(&false) { Some(diff) } else { None }
}

fn without_blank_ends(text: &Text, lines: &Range<usize>) -> Range<usize> {
    let mut written = lines.clone().filter(|line| !text.content(*line).trim_ascii().is_empty());
    let start = written.next().unwrap_or(lines.start);
    start..written.next_back().unwrap_or(start) + 1
}

/// As `--also` takes it. A deletion is at the line above it.
pub fn place(path: &RepoPath, lines: &Range<usize>, spell: &dyn Fn(&RepoPath) -> String) -> String {
    let start = if lines.is_empty() { lines.start.saturating_sub(1) } else { lines.start };
    format!("{}:{}", spell(path), line_span(&(start..lines.end)))
}

/// "3 hunks in a.py, b.py". None if there is no work.
pub fn work_text(files: &[FileWork], spell: impl Fn(&RepoPath) -> String) -> Option<String> {
    let hunks = count(files.iter().flat_map(FileWork::reasons).count(), "hunk");
    let paths = some_of(files.iter().map(|file| spell(&file.path)));
    if files.is_empty() { None } else { Some(format!("{hunks} in {paths}")) }
}

/// What a verdict on these threads takes on trust. None if nothing.
pub fn stated_text<'t>(
    threads: impl IntoIterator<Item = &'t Thread>,
    spell: impl Fn(&RepoPath) -> String,
) -> Option<String> {
    let (mut labels, mut paths): (Vec<Label>, Vec<&RepoPath>) = Default::default();
    for thread in threads {
        for file in
            thread.stored_work().iter().filter(|it| it.reasons().any(|it| it == Reason::Stated))
        {
            labels.push(thread.label);
            paths.push(&file.path);
        }
    }
    labels.dedup();
    paths.sort();
    paths.dedup();
    let (labels, files) = (some_labels(&labels), some_of(paths.iter().map(|path| spell(path))));
    if paths.is_empty() {
        None
    } else {
        Some(format!("Part of the work of {labels} rests on the agent's word: {files}"))
    }
}

/// Each unclaimed part of these files, as `--also` takes it.
pub fn unexplained_places(
    files: &[analysis::ClaimedDiff],
    spell: impl Fn(&RepoPath) -> String,
) -> Vec<String> {
    let mut places = Vec::new();
    for analysis::ClaimedDiff { diff, hunks, whole } in files {
        if whole.as_ref().is_some_and(Claim::is_unclaimed)
            || diff.old.is_none()
            || diff.new.is_none()
        {
            places.push(spell(diff.path()));
            continue;
        }
        let unclaimed = diff.hunks.iter().zip(hunks).filter(|(_, claim)| claim.is_unclaimed());
        places.extend(unclaimed.map(|(hunk, _)| place(diff.path(), &hunk.new, &spell)));
    }
    places
}

/// "Outcome: changed elsewhere (2 hunks in a.py, b.py; 1 on the agent's word)."
/// None unless a change was asked for and reported.
pub fn outcome_text(thread: &Thread, spell: impl Fn(&RepoPath) -> String) -> Option<String> {
    let (outcome, files) = (thread.outcome()?, thread.stored_work());
    // After an empty attempt, the work is that of the earlier ones.
    let lead = if outcome.is_alarm() { "earlier work: " } else { "" };
    let reasons = files.iter().flat_map(|file| file.reasons());
    let basis = match reasons.filter(|reason| *reason == Reason::Stated).count() {
        0 => String::new(),
        stated => format!("; {stated} {}", Reason::Stated.words()),
    };
    let work = work_text(files, spell).map(|work| format!(" ({lead}{work}{basis})"));
    Some(format!("Outcome: {}{}.", outcome.words(), work.unwrap_or_default()))
}
