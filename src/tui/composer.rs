//! The box in which a comment is typed.

use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::style::Style;
use ratatui_textarea::{CursorMove, TextArea, WrapMode};

use super::{keys, threads};
use crate::error::Result;
use crate::model::{Intent, Oid, RepoPath, Side};
use crate::ops::{DisplayedLines, DraftTarget, SavedDraft};
use crate::text::safe;

pub struct Composer {
    saved: SavedDraft,
    pub body: TextArea<'static>,
    /// The suggested lines. They are remembered while another kind is chosen.
    code: Option<TextArea<'static>>,
    is_suggestion: bool,
    pub is_in_code: bool,
    is_unsaved: bool,
}

/// What a key asks of the screen around the box.
pub enum Ask {
    Post,
    Close,
    Discard,
    Editor,
}

fn area(text: &str) -> TextArea<'static> {
    let mut area = TextArea::new(text.split('\n').map(str::to_owned).collect());
    area.set_wrap_mode(WrapMode::WordOrGlyph);
    area.set_cursor_line_style(Style::new());
    // The terminal's own cursor stands there, where input methods expect it.
    area.set_cursor_style(Style::new());
    area.move_cursor(CursorMove::Bottom);
    area.move_cursor(CursorMove::End);
    area
}

fn code_area(lines: &str) -> TextArea<'static> {
    let mut area = area(lines.strip_suffix('\n').unwrap_or(lines));
    area.set_hard_tab_indent(lines.contains('\t'));
    area
}

/// The lines as a suggestion would start out. None if they cannot take one.
pub fn suggestible(seen: &DisplayedLines) -> Option<String> {
    let lines = str::from_utf8(seen.text.excerpt(seen.lines.clone())).ok()?;
    (seen.side == Side::New).then(|| lines.replace("\r\n", "\n"))
}

pub fn starts_a_thread(subject: &DraftTarget) -> bool {
    !matches!(subject, DraftTarget::Reply(_) | DraftTarget::Edit { .. } | DraftTarget::Verdict)
}

impl Composer {
    pub fn new(saved: SavedDraft) -> Self {
        let code = saved.draft.suggestion.as_deref().map(code_area);
        let (body, is_suggestion) = (area(&saved.draft.body), code.is_some());
        Self { saved, body, code, is_suggestion, is_in_code: is_suggestion, is_unsaved: false }
    }

    pub fn subject(&self) -> &DraftTarget {
        &self.saved.draft.subject
    }

    /// Then it is part of the question before a submit.
    pub fn is_verdict(&self) -> bool {
        *self.subject() == DraftTarget::Verdict
    }

    pub fn title(&self) -> String {
        match self.subject() {
            DraftTarget::WholeReview => "the whole review".to_owned(),
            DraftTarget::CommitMessage => {
                format!("commit {}", self.saved.draft.commit.map(Oid::short).unwrap_or_default())
            }
            DraftTarget::File { path, .. } => path.to_string(),
            DraftTarget::Lines(seen) => {
                let name = RepoPath::new(seen.path.name());
                format!("{name}, {}", threads::lines_name(seen.side, &seen.lines))
            }
            DraftTarget::Verdict => "Message, if you like".to_owned(),
            DraftTarget::Reply(label) => format!("Reply to {label}"),
            DraftTarget::Edit { label, .. } => format!("Edit your comment in {label}"),
        }
    }

    /// The suggested lines, while that is the chosen kind.
    pub fn suggestion(&self) -> Option<&TextArea<'static>> {
        if self.is_suggestion { self.code.as_ref() } else { None }
    }

    fn lines_to_replace(&self) -> Option<String> {
        if let DraftTarget::Lines(seen) = self.subject() { suggestible(seen) } else { None }
    }

    /// The kinds of thread that this could be, and whether each is the chosen one.
    pub fn kinds(&self) -> Vec<(&'static str, bool)> {
        let mut kinds = Vec::new();
        if starts_a_thread(self.subject()) {
            for intent in [Intent::Change, Intent::Question, Intent::Note] {
                kinds.push((
                    intent.name(),
                    intent == self.saved.draft.intent && !self.is_suggestion,
                ));
            }
        }
        if self.lines_to_replace().is_some() {
            kinds.push(("suggestion", self.is_suggestion));
        }
        kinds
    }

    fn next_kind(&mut self) {
        let lines = self.lines_to_replace();
        let intent = &mut self.saved.draft.intent;
        (*intent, self.is_suggestion) = match *intent {
            Intent::Change if self.is_suggestion => (Intent::Change, false),
            Intent::Change => (Intent::Question, false),
            Intent::Question => (Intent::Note, false),
            Intent::Note => (Intent::Change, lines.is_some()),
        };
        if self.is_suggestion && self.code.is_none() {
            self.code = lines.as_deref().map(code_area);
        }
    }

    fn focused(&mut self) -> &mut TextArea<'static> {
        self.is_unsaved = true;
        if self.is_in_code
            && let Some(code) = &mut self.code
        {
            code
        } else {
            &mut self.body
        }
    }

    pub fn key(&mut self, key: KeyEvent) -> Option<Ask> {
        match keys::name(&key).as_str() {
            "Enter" if !self.is_in_code => return Some(Ask::Post),
            "^S" => return Some(Ask::Post),
            "Esc" | "^C" => return Some(Ask::Close),
            "^X" => return Some(Ask::Discard),
            "^G" => return Some(Ask::Editor),
            "Enter" | "Alt-Enter" | "^J" => self.focused().insert_newline(),
            "Tab" if !self.is_in_code => {
                self.next_kind();
                self.is_unsaved = true;
            }
            "BackTab" => self.is_in_code = self.is_suggestion && !self.is_in_code,
            // As in a shell. The text area's own choice for these two is undo and redo.
            "^U" => _ = self.focused().delete_line_by_head(),
            "^Z" => _ = self.focused().undo(),
            _ => {
                let before = self.focused().cursor();
                self.focused().input(key);
                let leaves = if self.is_in_code { KeyCode::Down } else { KeyCode::Up };
                if self.is_suggestion && key.code == leaves && self.focused().cursor() == before {
                    self.is_in_code = !self.is_in_code;
                }
            }
        }
        None
    }

    /// Terminals send a pasted newline as a carriage return.
    pub fn paste(&mut self, text: &str) {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        self.focused().insert_str(safe::lines(&text));
    }

    /// Hands the field that has the cursor to an editor.
    pub fn edit_with(&mut self, edit: impl FnOnce(&std::path::Path) -> Result<()>) -> Result<()> {
        let extension = match self.subject() {
            DraftTarget::Lines(seen) if self.is_in_code => seen.path.as_path().extension(),
            _ => Some("md".as_ref()),
        };
        let extension = extension.map_or("txt".into(), |name| name.to_string_lossy().into_owned());
        let text = self.focused().lines().join("\n") + "\n";
        let typed = self.saved.through_file(&text, &extension, edit)?.replace("\r\n", "\n");
        *self.focused() = if self.is_in_code { code_area(&typed) } else { area(typed.trim_end()) };
        Ok(())
    }

    /// Whether closing the box would lose nothing.
    pub fn is_blank(&self) -> bool {
        let is_untouched = |code: &TextArea<'_>| {
            self.lines_to_replace().is_some_and(|lines| lines.lines().eq(code.lines()))
        };
        self.body.lines().iter().all(|line| line.trim().is_empty())
            && self.suggestion().is_none_or(is_untouched)
    }

    /// Brings the draft on disk up to date.
    pub fn save(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.is_unsaved) {
            return Ok(());
        }
        let lines = |code: &TextArea<'_>| {
            if code.is_empty() { String::new() } else { code.lines().join("\n") + "\n" }
        };
        self.saved.draft.body = self.body.lines().join("\n");
        self.saved.draft.suggestion = self.suggestion().map(lines);
        self.saved.save()
    }

    /// The draft as it was last saved.
    pub fn into_draft(self) -> SavedDraft {
        self.saved
    }
}
