//! One table gives the keys their actions and the help its text.

use Direction::{Back, Forward};
use KeyAction as A;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Back,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeyAction {
    Line(Direction),
    HalfPage(Direction),
    Page(Direction),
    End(Direction),
    Across(Direction),
    Hunk(Direction),
    File(Direction),
    Thread(Direction),
    Commit(Direction),
    Commits,
    Match(Direction),
    Search,
    SwitchFocus,
    Enter,
    Escape,
    Mark,
    MarkHunk,
    RejectHunk,
    Whitespace,
    Fold,
    WholeFile,
    OpenFile,
    EditFile,
    Filter,
    HideTicked,
    GoToLine,
    Blame,
    NextView,
    Split,
    Tree,
    ToggleFiles,
    Select,
    Comment,
    Suggest,
    CommentOnFile,
    CommentOnReview,
    Draft,
    Threads,
    Inbox,
    Handled,
    Reply,
    Resolve,
    Revert,
    Undo,
    Apply,
    Edit,
    Delete,
    Submit,
    Send,
    SendOne,
    Copy,
    Reload,
    Suspend,
    Help,
    Quit,
}

impl KeyAction {
    /// A row of a list or a page after a moving key. None for other keys. It may be past the end.
    pub fn moves(self, row: usize, height: usize) -> Option<usize> {
        let (direction, rows) = match self {
            Self::Line(direction) => (direction, 1),
            Self::HalfPage(direction) => (direction, height / 2),
            Self::Page(direction) => (direction, height),
            Self::End(direction) => (direction, usize::MAX),
            _ => return None,
        };
        Some(if direction == Forward { row.saturating_add(rows) } else { row.saturating_sub(rows) })
    }
}

/// One line of the help: what it says, and each action with its keys, parted by spaces.
pub type Binding = (&'static str, &'static [(&'static str, KeyAction)]);

/// In the order of the help, whose first page should have what nobody would guess.
#[rustfmt::skip]
pub const GROUPS: [(&str, &[Binding]); 5] = [
    ("Finish", &[
        ("submit the review", &[("S", A::Submit)]),
        ("send all; this thread", &[("!", A::Send), ("@", A::SendOne)]),
        ("copy as a prompt", &[("y", A::Copy)]),
        ("inbox: other reviews", &[("I", A::Inbox)]),
        ("reload and repaint", &[("^L", A::Reload)]),
        ("suspend", &[("^Z", A::Suspend)]),
        ("cancel", &[("Esc", A::Escape)]),
        ("help", &[("?", A::Help)]),
        ("close, or quit", &[("q ^C", A::Quit)]),
    ]),
    ("Comment", &[
        ("select lines", &[("v V", A::Select)]),
        ("on the lines", &[("c", A::Comment)]),
        ("suggest other lines", &[("s", A::Suggest)]),
        ("on the file", &[("C", A::CommentOnFile)]),
        ("on the whole review", &[("A", A::CommentOnReview)]),
        ("take up a draft", &[("D", A::Draft)]),
    ]),
    ("Read", &[
        ("tick as reviewed", &[("Space m", A::Mark)]),
        ("hunk: tick; reject", &[("M", A::MarkHunk), ("X", A::RejectHunk)]),
        ("expand, or open", &[("Enter", A::Enter)]),
        ("fold the file", &[("z", A::Fold)]),
        ("show the whole file", &[("Z", A::WholeFile)]),
        ("open any file", &[("o", A::OpenFile)]),
        ("edit the file here", &[("E", A::EditFile)]),
        ("filter; hide ticked", &[("&", A::Filter), ("T", A::HideTicked)]),
        ("blame the line", &[("b", A::Blame)]),
        ("whole, since, unclaimed", &[("w", A::NextView)]),
        ("split; hide whitespace", &[("|", A::Split), ("W", A::Whitespace)]),
        ("files: tree or flat", &[("f", A::Tree)]),
        ("files: show or hide", &[("F", A::ToggleFiles)]),
    ]),
    ("Threads", &[
        ("list", &[("t", A::Threads)]),
        ("step through handled", &[("H", A::Handled)]),
        ("resolve", &[("x", A::Resolve)]),
        ("reply, and so reopen", &[("r", A::Reply)]),
        ("revert its work; undo", &[("U", A::Revert), ("u", A::Undo)]),
        ("apply its suggestion", &[("a", A::Apply)]),
        ("edit your last comment", &[("e", A::Edit)]),
        ("delete", &[("d", A::Delete)]),
    ]),
    ("Move", &[
        ("line", &[("j ↓", A::Line(Forward)), ("k ↑", A::Line(Back))]),
        ("half a page", &[("^D", A::HalfPage(Forward)), ("^U", A::HalfPage(Back))]),
        ("page", &[("^F PgDn", A::Page(Forward)), ("^B PgUp", A::Page(Back))]),
        ("start, end", &[("g Home", A::End(Back)), ("G End", A::End(Forward))]),
        ("side, or folder", &[("h ←", A::Across(Back)), ("l →", A::Across(Forward))]),
        ("hunk", &[("]", A::Hunk(Forward)), ("[", A::Hunk(Back))]),
        ("file", &[("J }", A::File(Forward)), ("K {", A::File(Back))]),
        ("thread", &[(")", A::Thread(Forward)), ("(", A::Thread(Back))]),
        ("line :42; also 5j", &[(":", A::GoToLine)]),
        ("commit, or pick", &[(">", A::Commit(Forward)), ("<", A::Commit(Back)), ("L", A::Commits)]),
        ("search", &[("/", A::Search)]),
        ("match", &[("n", A::Match(Forward)), ("N p", A::Match(Back))]),
        ("files or diff", &[("Tab", A::SwitchFocus)]),
    ]),
];

/// A key as the table spells it.
pub fn name(key: &KeyEvent) -> String {
    let plain = match key.code {
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            format!("^{}", c.to_ascii_uppercase())
        }
        KeyCode::Char(' ') => "Space".to_owned(),
        KeyCode::Char(c) => c.to_string(),
        KeyCode::Up => "↑".to_owned(),
        KeyCode::Down => "↓".to_owned(),
        KeyCode::Left => "←".to_owned(),
        KeyCode::Right => "→".to_owned(),
        KeyCode::PageUp => "PgUp".to_owned(),
        KeyCode::PageDown => "PgDn".to_owned(),
        other => format!("{other:?}"),
    };
    if key.modifiers.contains(KeyModifiers::ALT) { format!("Alt-{plain}") } else { plain }
}

fn bindings() -> impl Iterator<Item = &'static (&'static str, KeyAction)> {
    GROUPS.iter().flat_map(|(_, bindings)| *bindings).flat_map(|(_, actions)| *actions)
}

pub fn action(key: &KeyEvent) -> Option<KeyAction> {
    let name = name(key);
    bindings().find(|(keys, _)| keys.split(' ').any(|key| key == name)).map(|(_, action)| *action)
}

/// The key to name in a hint.
pub fn key_for(action: KeyAction) -> &'static str {
    let keys = bindings().find(|(_, bound)| *bound == action).map(|(keys, _)| *keys);
    keys.and_then(|keys| keys.split(' ').next()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_meanings_and_the_manual_has_them_all() {
        let manual = include_str!("../../docs/review.md").replace("\\|", "|");
        let mut seen = std::collections::BTreeSet::new();
        for key in bindings().flat_map(|(keys, _)| keys.split(' ')) {
            assert!(seen.insert(key), "{key} is bound twice");
            assert!(manual.contains(&format!("`{key}`")), "docs/review.md lacks {key}");
        }
    }
}
