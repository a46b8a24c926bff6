//! The keys that mark a hunk, reject it, and hide whitespace.

use super::{App, question};
use crate::analysis::{FileHunks, ReviewState};
use crate::document;
use crate::model::RepoPath;
use crate::ops::{self, FileLines};
use crate::tui::keys::{Direction, KeyAction, key_for};
use crate::tui::pane::RowPosition;
use crate::tui::pane::hunks::FoundMoves;
use crate::tui::question::Question;
use crate::tui::update::Update;

/// Marks the hunk at the cursor and goes to the next unread one, or takes its mark away.
pub fn mark(app: &mut App) {
    let (position, section) = (app.pane.cursor.file, app.pane.section(app.pane.cursor.file));
    let (Some(at), Some(shown), Some(whole)) =
        (section.hunk_at(app.pane.cursor.row), &section.diff, &section.hunks.whole)
    else {
        return go_to_unread(app);
    };
    let (file, hunk) = (app.pane.file().clone(), shown.hunks[at].clone());
    if section.hunks.read[at] && !file.is_current {
        return app.say("The working tree has another version: take the tick away there.");
    } else if section.hunks.read[at] {
        app.pane.rearrange(|pane| _ = pane.hunks.ticks.remove(&file.change.path));
        let place = FileLines { path: file.change.path, lines: ops::typed_lines(&hunk.new) };
        return app.write(move |it| ops::unmark_lines(it, &[place]).map(|_| String::new()));
    }
    let mut read = section.hunks.read.clone();
    read[at] = true;
    let marked = document::hunks_to_mark(&file, whole, &shown.hunks, &read);
    app.pane.rearrange(|pane| pane.hunks.tick(&file.change, hunk));
    if marked.hunks.is_none() {
        app.pane.tick(&[position], ReviewState::Reviewed);
    }
    if !app.pane.document.markable(&[position]).is_empty() {
        app.write(move |workspace| ops::mark_hunks(workspace, &[marked]).map(|_| String::new()));
    }
    go_to_unread(app);
}

/// Goes round at the end.
fn go_to_unread(app: &mut App) {
    let pane = &mut app.pane;
    let is_unread = |place: &RowPosition| {
        let section = pane.section(place.file);
        pane.review_state(place.file) != Some(ReviewState::Reviewed)
            && section.hunk_at(place.row).is_some_and(|at| !section.hunks.read[at])
    };
    let above =
        pane.walk(RowPosition::default(), Direction::Forward).take_while(|it| *it < pane.cursor);
    let next = pane.walk(pane.cursor, Direction::Forward).chain(above).find(is_unread);
    match next {
        Some(place) => pane.jump_to(place),
        None => app.say("No hunk in view is left to read."),
    }
}

pub fn before_reject(app: &mut App) {
    let section = app.pane.section(app.pane.cursor.file);
    let (Some(at), Some(shown), Some(whole)) =
        (section.hunk_at(app.pane.cursor.row), &section.diff, &section.hunks.whole)
    else {
        return app.say("Go to a changed line to reject its hunk.");
    };
    let hunk = shown.hunks[at].clone();
    if !whole.hunks.contains(&hunk) {
        let key = key_for(KeyAction::Whitespace);
        return app.say(format!("This hunk changes whitespace too. {key} shows all of it."));
    }
    let hunk = FileHunks { file: app.pane.file().change.clone(), hunks: Some(vec![hunk]) };
    question::prepare(app, move |workspace| {
        let would = ops::reject(workspace, std::slice::from_ref(&hunk), None, true)?;
        Ok(Question::Reject {
            hunk,
            files: document::rewrite_remarks(&would),
            reason: String::new(),
        })
    });
}

pub fn after_reject(app: &mut App, rejected: Box<ops::Rewritten>) {
    let (text, key) =
        (document::rejected_text(&rejected, RepoPath::to_string), key_for(KeyAction::Undo));
    app.say(format!("{text} {key} undoes that."));
    if let Some(label) = rejected.threads.first().map(|located| located.thread.label) {
        app.reverted.push((label, rejected));
    }
}

pub fn toggle_whitespace(app: &mut App) {
    app.pane.rearrange(|pane| pane.hides_whitespace = !pane.hides_whitespace);
    let state = if app.pane.hides_whitespace { "hidden" } else { "shown" };
    app.say(format!("Changes of whitespace alone are {state}."));
}

/// One search runs at a time, and none for files that have not changed since the last.
pub fn ask_for_moves(app: &mut App) {
    let looks = &mut app.pane.hunks;
    if looks.has_asked || looks.is_finding {
        return;
    }
    let files = FoundMoves::files_of(&app.pane.document);
    looks.has_asked = true;
    looks.is_finding = !looks.found.as_ref().is_some_and(|found| found.is_for(&files));
    if looks.is_finding {
        app.spawn_read(move |document| Update::Moves(FoundMoves::among(document, files)));
    }
}

pub fn show_moves(app: &mut App, found: FoundMoves) {
    let looks = &mut app.pane.hunks;
    looks.is_finding = false;
    if found.is_empty() && looks.found.as_ref().is_none_or(FoundMoves::is_empty) {
        looks.found = Some(found);
    } else {
        app.pane.rearrange(|pane| pane.hunks.found = Some(found));
    }
}
