//! Stepping through the change's commits.

use super::{App, Focus};
use crate::analysis::ChangedFile;
use crate::document::{self, StepChoice, View};
use crate::error::Result;
use crate::ops::{self, StepStatus};
use crate::tui::keys::{Direction, KeyAction, key_for};
use crate::tui::picker::{Destination, Picker, PickerEntry};
use crate::tui::update::Update;
use crate::workspace::Workspace;

/// From any other view, to the first commit or the last.
pub fn step(app: &mut App, direction: Direction) {
    let is_forward = direction == Direction::Forward;
    if app.wanted.view != Some(View::Commit) {
        let position = if is_forward { 0 } else { usize::MAX };
        return show(app, StepChoice { id: None, position });
    }
    let here = app.wanted.step.position;
    let next = if is_forward { here.checked_add(1) } else { here.checked_sub(1) };
    let choice = next.and_then(|position| match &app.pane.document.step {
        Some(shown) => shown.choice_at(position),
        None => Some(StepChoice { id: None, position }),
    });
    let Some(choice) = choice else {
        let (end, key) = (if is_forward { "last" } else { "first" }, key_for(KeyAction::NextView));
        return app.say(format!("This is the {end} step. {key} shows the whole change."));
    };
    show(app, choice);
}

pub fn show(app: &mut App, choice: StepChoice) {
    (app.wanted.view, app.wanted.step) = (Some(View::Commit), choice);
    app.wanted.opened.clear();
    app.load_wanted();
}

pub fn pick(app: &mut App) {
    app.focus = Focus::Picker(Picker { title: Some(" Commits "), ..Picker::default() });
    // After the writes under way, so that the last tick counts.
    app.worker.run(|opened| Update::Files(opened.and_then(|it| candidates(&it))));
}

fn candidates(workspace: &Workspace) -> Result<Vec<PickerEntry>> {
    let entry = |(position, status): (usize, &StepStatus)| {
        let id = status.step.id();
        let row = format!(
            "{:7}  {:10}{:20}{}",
            id.map(|id| id.short()).unwrap_or_default(),
            document::step_progress(status),
            document::step_size(status) + " ",
            document::step_subject(&status.step),
        );
        (row.to_lowercase(), Destination::Commit(StepChoice { id, position }, row))
    };
    Ok(ops::commits(workspace)?.iter().enumerate().map(entry).collect())
}

/// Ticks these files of the step on screen.
pub fn mark(app: &mut App, files: Vec<ChangedFile>) {
    let sides = app.pane.document.sides;
    app.write(move |workspace| {
        let unread = ops::mark_in_step(workspace, sides, &files)?;
        let words = |path| {
            format!(
                "{path} is not ticked: it builds on an earlier commit that you have not ticked."
            )
        };
        Ok(unread.first().map(words).unwrap_or_default())
    });
}
