//! A number before a key: `5j` moves five times, and `12G` or `:12` goes to that line.

use ratatui::crossterm::event::KeyEvent;

use super::{App, Focus};
use crate::tui::keys::{self, KeyAction};

const MOST_REPEATS: usize = 9999;

/// Says whether the key has been dealt with.
pub fn key(app: &mut App, key: &KeyEvent) -> bool {
    use KeyAction::*;
    let (name, action) = (keys::name(key), keys::action(key));
    let is_on_panes = matches!(app.focus, Focus::Diff | Focus::Files);
    let is_digit = name.bytes().all(|byte| byte.is_ascii_digit());
    if (is_digit && app.count.len() < 9)
        || (action == Some(GoToLine) && is_on_panes && app.count.is_empty())
    {
        app.count += &name;
        return true;
    } else if name == "Backspace" {
        return app.count.pop().is_some();
    }
    let typed = std::mem::take(&mut app.count);
    let Ok(number) = typed.trim_start_matches(':').parse::<usize>() else {
        return !typed.is_empty();
    };
    match action {
        Some(End(_) | Enter) if is_on_panes => {
            app.focus = Focus::Diff;
            if !app.pane.jump_to_line(number.saturating_sub(1)) {
                app.say("This file has no lines.");
            }
        }
        Some(action @ (Line(_) | HalfPage(_) | Page(_) | Hunk(_) | File(_) | Thread(_))) => {
            for _ in 0..number.min(MOST_REPEATS) {
                let before = app.pane.cursor;
                app.act(action);
                if matches!(app.focus, Focus::Diff) && app.pane.cursor == before {
                    break;
                }
            }
        }
        Some(Match(direction)) if is_on_panes => app.search(direction, number.min(MOST_REPEATS)),
        _ => return action == Some(Escape),
    }
    true
}
