//! One thread in a prompt: its conversation, its code, and the hunk that it sits in.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::analysis::{self, LocatedThread, Sides};
use crate::document::{self, Caveat, CommitView, DocumentFile, Message, MessageKind, Place};
use crate::error::Result;
use crate::model::{Label, Status};
use crate::ops::{self, ThreadReport};
use crate::text::lines::Text;
use crate::text::markdown::{code, fenced, quoted};
use crate::text::patch::FileDiff;
use crate::text::{blocks, safe};
use crate::workspace::Workspace;

/// A new file is one hunk, and must not be repeated whole for each of its threads.
const HUNK_ROWS_AROUND: usize = 12;
const MOST_LINES: usize = 200;
const LONGEST_LINE: usize = 400;
const SENT_BACK: &str =
    "It was sent back, so a new change is expected: what was edited before that does not count.";

pub fn thread_sections(workspace: &Workspace, threads: &[LocatedThread]) -> Result<Vec<String>> {
    let paths = threads.iter().filter_map(|located| located.location.path.as_ref());
    let ignored = analysis::ignored_among(workspace, paths)?;
    let (in_ignored, others): (Vec<_>, Vec<_>) = threads.iter().partition(|located| {
        located.location.path.as_ref().is_some_and(|path| ignored.contains(path))
    });
    // The rest of an ignored file may be secret.
    let mut code: HashMap<Label, Vec<String>> =
        in_ignored.iter().map(|located| (located.thread.label, lines_alone(located))).collect();
    let outdated =
        others.iter().copied().filter(|it| it.location.outdated && !it.thread.is_on_message());
    for report in ops::region_reports(workspace, outdated.cloned().collect())? {
        code.insert(report.located.thread.label, what_became_of(&report));
    }
    let mut by_source: BTreeMap<_, Vec<LocatedThread>> = BTreeMap::new();
    for located in others.into_iter().filter(|located| located.location.lines.is_some()) {
        let Sides { old, new, .. } = analysis::sides_of_thread(workspace, &located.thread)?;
        by_source.entry((old, new)).or_default().push(located.clone());
    }
    for ((old, new), threads) in by_source {
        let sides = Sides { old, new, round: None };
        let changes = analysis::compare_sides(workspace, &sides)?.files;
        let files = document::files_with_threads(workspace, &sides, changes, &threads)?;
        let in_file = |file: &DocumentFile| {
            let diff = file.diff(workspace)?;
            let on_it = file.threads.par_iter().map(|&position| &threads[position]);
            let code_of =
                |one: &LocatedThread| (one.thread.label, surroundings(one, diff.as_ref()));
            Ok(on_it.map(code_of).collect())
        };
        let commented = files.par_iter().filter(|file| !file.threads.is_empty());
        code.extend(commented.map(in_file).collect::<Result<Vec<Vec<_>>>>()?.into_iter().flatten());
    }
    let section = |located: &LocatedThread| {
        let mut parts = heading(located);
        parts.extend(document::conversation(&located.thread).iter().map(message));
        parts.extend(code.get(&located.thread.label).into_iter().flatten().cloned());
        parts.extend(commit_message(located));
        parts.join("\n\n")
    };
    Ok(threads.par_iter().map(section).collect())
}

fn heading(located: &LocatedThread) -> Vec<String> {
    let (thread, place) = (&located.thread, Place::of(located));
    let already = match thread.status() {
        Status::Open => String::new(),
        status => format!(", already {}", status.name()),
    };
    let intent = thread.opening().intent.name();
    let title = format!("## {} ({intent}): {}{already}", thread.label, place.markdown());
    let explanations = place.caveats.into_iter().filter_map(Caveat::explanation);
    let mut parts: Vec<String> =
        [title].into_iter().chain(explanations.map(str::to_owned)).collect();
    parts.extend(document::advice_on_commit(located));
    if thread.awaits_another_attempt() {
        parts.push(SENT_BACK.to_owned());
    }
    parts
}

/// An agent reads Markdown as it is written, so nothing in a message is escaped.
fn message(message: &Message<'_>) -> String {
    let verb = match message.kind {
        MessageKind::Suggestion if message.body.is_empty() => {
            return "The suggestion is to remove these lines.".to_owned();
        }
        MessageKind::Suggestion => {
            return format!("The suggested replacement:\n\n{}", fenced("", message.body));
        }
        MessageKind::Report { .. } => "reported",
        MessageKind::Comment { .. } => "wrote",
    };
    let role = if message.author.is_agent() { "agent" } else { "reviewer" };
    format!("{} ({role}) {verb}:\n\n{}", code(&message.author.name), quoted(message.body))
}

fn commit_message(located: &LocatedThread) -> Option<String> {
    let commit = CommitView::of(located)?;
    if !located.thread.is_on_message() {
        return Some(format!("The commit's subject: {}", code(&short(commit.subject.as_bytes()))));
    }
    Some(format!("The message:\n\n{}", numbered_excerpt(&Text::new(commit.message), 0, ' ')))
}

fn lines_alone(LocatedThread { thread, location, .. }: &LocatedThread) -> Vec<String> {
    let Some(anchor) = &thread.opening().anchor else { return Vec::new() };
    let (title, start) = match &location.lines {
        Some(lines) => ("The code", lines.start),
        None => ("The lines as they were", anchor.range().start),
    };
    let lines = numbered_excerpt(&Text::new(anchor.text.0.clone()), start, '>');
    vec![format!("{title}:\n\n{lines}")]
}

fn surroundings(located: &LocatedThread, file: Option<&FileDiff>) -> Vec<String> {
    let opening = located.thread.opening();
    let Some((file, lines)) = file.and_then(|file| Some((file, located.lines_in(file)?))) else {
        return lines_alone(located);
    };
    let text = file.text(opening.side);
    let around = blocks::with_context(&lines).take_while(|line| *line < text.len());
    let marked = |line| (line, if lines.contains(&line) { '>' } else { ' ' }, text.content(line));
    let mut parts = vec![format!("The code:\n\n{}", numbered(around.map(marked).collect()))];
    let hunk = document::lines_around(file, (opening.side, &lines), HUNK_ROWS_AROUND, MOST_LINES);
    if let Some((block, lines)) = hunk {
        let mut diff = block.header();
        for line in lines {
            diff += &format!("\n{}{}", line.sign(), short(file.line(line)));
        }
        parts.push(format!("In the diff:\n\n{}", fenced("diff", &diff)));
    }
    parts
}

fn what_became_of(report: &ThreadReport) -> Vec<String> {
    let (thread, change) = (&report.located.thread, &report.change);
    let Some(anchor) = &thread.opening().anchor else {
        return vec!["The file is no longer there.".to_owned()];
    };
    let original = numbered_excerpt(&Text::new(anchor.text.0.clone()), anchor.range().start, '>');
    let is_deleted = change.files.iter().any(|file| file.new.is_none());
    let now = match &change.after {
        _ if is_deleted => "The file has been deleted since.".to_owned(),
        Some(after) if change.is_changed() && after.text.is_empty() => {
            "They have been removed since.".to_owned()
        }
        Some(after) if change.is_changed() => {
            format!("What became of them:\n\n{}", numbered_excerpt(&after.text, after.start, ' '))
        }
        _ => "They can no longer be placed for certain: search for their text.".to_owned(),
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
    if lines.len() > MOST_LINES {
        rows.push(format!("… {} more lines", lines.len() - MOST_LINES));
    }
    fenced("", &rows.join("\n"))
}

fn short(line: &[u8]) -> String {
    let line = safe::file_line(line);
    match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
