//! The list of what waits on the person, and the way to another worktree's review.

use ratatui::crossterm::event::KeyEvent;

use super::{App, question};
use crate::document::{Document, DocumentRequest, SourceChoice};
use crate::error::Result;
use crate::ops;
use crate::tui::keys::{self, KeyAction};
use crate::tui::question::Question;
use crate::tui::update::Update;

const PAGE: usize = 5;

pub fn list(app: &mut App) {
    question::prepare(app, |workspace| {
        let items = ops::inbox(workspace)?;
        let cursor = items.iter().position(|item| !item.is_here).unwrap_or(0);
        Ok(Question::Inbox { items, cursor })
    });
}

/// Says whether the list is open, and so has taken the key.
pub fn key(app: &mut App, key: &KeyEvent) -> bool {
    let Some(Question::Inbox { items, cursor }) = &mut app.question else { return false };
    let Some(action) = keys::action(key) else { return true };
    match (action, items.get(*cursor).cloned()) {
        (KeyAction::Enter, Some(item)) => {
            app.question = Some(Question::Awaited);
            app.worker.run(move |opened| {
                Update::Opened(opened.and_then(|here| {
                    let workspace = ops::open_item(&here, &item)?;
                    let source = SourceChoice::longest_waiting(&workspace)?;
                    let wanted = DocumentRequest { source, ..DocumentRequest::default() };
                    Ok(Box::new((Document::of(workspace, &wanted)?, wanted)))
                }))
            });
        }
        (KeyAction::Enter | KeyAction::Escape | KeyAction::Quit | KeyAction::Inbox, _) => {
            app.question = None;
        }
        _ => {
            let row = action.moves(*cursor, PAGE).unwrap_or(*cursor);
            *cursor = row.min(items.len().saturating_sub(1));
        }
    }
    true
}

/// Starts afresh on another review, and keeps only how the screen looks.
pub fn show(app: &mut App, opened: Result<Box<(Document, DocumentRequest)>>) {
    app.question = None;
    let (document, wanted) = match opened {
        Ok(opened) => *opened,
        Err(error) => return app.show_outcome(Err(error)),
    };
    let screen = app.areas.title.union(app.areas.status);
    let mut next = App::new(document, wanted, app.colors, None, app.updates.clone());
    (next.worker, next.pane.theme) = (app.worker.hand_over(), app.pane.theme);
    (next.shows_files, next.splits) = (app.shows_files, app.splits);
    next.arrange(screen);
    next.start();
    *app = next;
}
