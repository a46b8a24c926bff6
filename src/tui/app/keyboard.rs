//! What a key does, in each mode.

use ratatui::crossterm::event::KeyEvent;

use super::{App, Destination, Focus, TerminalRequest};
use crate::document::View;
use crate::model::Side;
use crate::tui::keys::{self, Direction, KeyAction};
use crate::tui::pane::RowPosition;
use crate::tui::pane::section::ScreenRow;
use crate::tui::picker::{self, Choice, Picker, TABS};
use crate::tui::search::Search;
use crate::tui::update::Update;

impl App {
    pub fn key(&mut self, key: KeyEvent) {
        if self.composer.is_some() {
            return self.key_in_composer(key);
        }
        let action = keys::action(&key);
        self.to_delete.take_if(|_| action != Some(KeyAction::Delete));
        match (&self.mode, action) {
            (Focus::Search, _) => self.key_in_search(&key),
            (Focus::Picker(_), _) => self.key_in_picker(&key),
            (_, Some(action)) => self.act(action),
            (_, None) => {}
        }
    }

    pub fn act(&mut self, action: KeyAction) {
        let height = self.pane.height;
        match (&mut self.mode, action) {
            (_, KeyAction::Suspend) => self.request = Some(TerminalRequest::Suspend),
            (_, KeyAction::Reload) => {
                self.request = Some(TerminalRequest::Repaint);
                self.want(|_| ());
            }
            (Focus::Help { top }, _) => match action.moves(*top, height) {
                Some(row) => *top = row,
                None => self.mode = Focus::Diff,
            },
            (_, KeyAction::Help) => self.mode = Focus::Help { top: 0 },
            (_, KeyAction::Submit) => self.submit(),
            (_, KeyAction::Send) => self.send(),
            (_, KeyAction::Copy) => self.copy(),
            (_, KeyAction::Threads) => self.list_threads(),
            (_, KeyAction::Reply | KeyAction::Resolve | KeyAction::Revert)
            | (_, KeyAction::Apply | KeyAction::Edit | KeyAction::Delete) => {
                self.act_on_thread(action)
            }
            (Focus::Card(card), _) => match (action.moves(card.top, height), action) {
                (Some(row), _) => card.top = row,
                (
                    _,
                    KeyAction::Match(direction)
                    | KeyAction::Across(direction)
                    | KeyAction::Hunk(direction)
                    | KeyAction::Thread(direction),
                ) => {
                    self.step_card(direction);
                }
                (_, KeyAction::Handled) => self.step_card(Direction::Forward),
                (_, KeyAction::Enter) => {
                    let label = card.label;
                    self.choose(Choice::Thread(label));
                }
                (_, KeyAction::Escape | KeyAction::Quit) => self.mode = Focus::Diff,
                _ => {}
            },
            (Focus::Files, _) => self.act_in_files(action),
            _ => self.act_in_diff(action),
        }
    }

    fn act_in_diff(&mut self, action: KeyAction) {
        let pane = &mut self.pane;
        let RowPosition { file, row } = pane.cursor;
        match action {
            KeyAction::Line(direction) => pane.move_line(direction),
            KeyAction::HalfPage(direction) => pane.page(direction, pane.height / 2),
            KeyAction::Page(direction) => {
                pane.page(direction, pane.height.saturating_sub(2).max(1))
            }
            KeyAction::End(direction) => pane.move_to_end(direction),
            KeyAction::Across(direction) => {
                pane.side = if direction == Direction::Back { Side::Old } else { Side::New }
            }
            KeyAction::File(direction) => pane.move_file(direction),
            KeyAction::Hunk(direction) if !pane.move_hunk(direction) => {
                self.say("There are no more hunks that way.")
            }
            KeyAction::Thread(direction) if !pane.move_thread(direction) => {
                self.say("This view has no threads.")
            }
            KeyAction::Search => {
                self.query.0.clear();
                self.mode = Focus::Search;
            }
            KeyAction::Match(direction) => self.search(direction),
            KeyAction::Focus => (self.mode, pane.anchor) = (Focus::Files, None),
            KeyAction::Enter => match &pane.section(file).rows[row] {
                ScreenRow::Header => pane.fold(file, !pane.is_folded(file)),
                ScreenRow::Gap(lines) => pane.expand(lines.clone()),
                ScreenRow::Thread { label, .. } => self.open_card(*label, false),
                ScreenRow::Code { .. } => self.comment(KeyAction::Comment),
                ScreenRow::Remark(_) => {}
            },
            KeyAction::Escape => (pane.anchor, self.query) = Default::default(),
            KeyAction::Mark => self.mark(file..file + 1),
            KeyAction::Fold => pane.fold(file, !pane.is_folded(file)),
            KeyAction::WholeFile => pane.show_whole_file(!pane.shows_whole_file()),
            KeyAction::OpenFile => {
                self.mode = Focus::Picker(Picker::default());
                self.ask(|document| {
                    Update::Files(document.all_files().map(picker::file_candidates))
                });
            }
            KeyAction::Blame => self.blame(),
            KeyAction::View => self.next_scope(),
            KeyAction::Split => self.splits = Some(!pane.is_split),
            KeyAction::Tree => {
                self.files.is_flat = !self.files.is_flat;
                self.files.rebuild(&pane.document);
                self.files.follow(file);
            }
            KeyAction::Pane => {
                (self.shows_files, self.mode) = (Some(self.areas.files.is_empty()), Focus::Diff)
            }
            KeyAction::Select => pane.anchor = pane.anchor.xor(Some(pane.cursor)),
            KeyAction::Comment
            | KeyAction::Suggest
            | KeyAction::CommentOnFile
            | KeyAction::CommentOnReview => {
                self.comment(action);
            }
            KeyAction::Draft => self.take_up_draft(),
            KeyAction::Handled => match self.handled().first() {
                Some(&label) => self.open_card(label, true),
                None => self.say("No thread is handled and waiting for you."),
            },
            KeyAction::Quit => self.request = Some(TerminalRequest::Quit),
            _ => {}
        }
    }

    fn act_in_files(&mut self, action: KeyAction) {
        let (pane, document) = (&mut self.files, &self.pane.document);
        let (is_folder, is_closed) =
            (pane.item().is_folder, pane.closed.contains(&pane.item().path));
        match (action.moves(pane.cursor, self.pane.height), action) {
            (Some(row), _) => pane.cursor = row.min(pane.items.len() - 1),
            (_, KeyAction::Enter | KeyAction::Fold) if is_folder => {
                pane.set_closed(!is_closed, document)
            }
            (_, KeyAction::Across(Direction::Forward)) if is_folder => {
                pane.set_closed(false, document)
            }
            (_, KeyAction::Across(Direction::Back)) if is_folder && !is_closed => {
                pane.set_closed(true, document)
            }
            (_, KeyAction::Across(Direction::Back)) => pane.go_to_parent(),
            (_, KeyAction::Focus | KeyAction::Escape | KeyAction::Enter | KeyAction::Across(_)) => {
                return self.mode = Focus::Diff;
            }
            (_, KeyAction::Mark) => {
                let files = pane.item().files.clone();
                return self.mark(files);
            }
            _ => {
                let file = self.pane.cursor.file;
                self.act_in_diff(action);
                if self.pane.cursor.file != file {
                    self.files.follow(self.pane.cursor.file);
                }
                return;
            }
        }
        self.pane.jump_to_file(self.files.item().files.start);
    }

    fn next_scope(&mut self) {
        let next = match self.wanted.view {
            Some(View::Whole) => View::SinceReview,
            Some(View::SinceReview) => View::Unclaimed,
            Some(View::Unclaimed) if self.pane.document.has_source => View::Source,
            _ => View::Whole,
        };
        self.want(|wanted| wanted.view = Some(next));
    }

    fn key_in_search(&mut self, key: &KeyEvent) {
        match keys::name(key).as_str() {
            "Enter" => {
                self.mode = Focus::Diff;
                self.search(Direction::Forward);
            }
            "Esc" | "^C" => (self.mode, self.query) = (Focus::Diff, Default::default()),
            "Backspace" if self.query.0.is_empty() => self.mode = Focus::Diff,
            _ => _ = picker::type_into(&mut self.query.0, key),
        }
    }

    fn search(&mut self, direction: Direction) {
        self.search = (!self.query.0.is_empty()).then(|| Search::new(direction));
        self.search_on();
    }

    fn list_threads(&mut self) {
        let tab = if self.wanted.with_resolved { TABS.len() - 1 } else { 0 };
        let mut picker = Picker { tab: Some(tab), ..Picker::default() };
        picker.list_threads(&self.pane.document);
        self.mode = Focus::Picker(picker);
    }

    fn key_in_picker(&mut self, key: &KeyEvent) {
        let Focus::Picker(picker) = &mut self.mode else { return };
        match (keys::name(key).as_str(), picker.tab) {
            ("Esc" | "^C", _) => self.mode = Focus::Diff,
            ("Enter", _) => {
                if let Some(choice) = picker.choice(picker.cursor).cloned() {
                    self.choose(choice);
                }
            }
            (name @ ("Tab" | "BackTab"), Some(tab)) => {
                picker.tab =
                    Some((tab + if name == "Tab" { 1 } else { TABS.len() - 1 }) % TABS.len());
                picker.list_threads(&self.pane.document);
                let with_resolved = picker.wants_resolved();
                if with_resolved != self.wanted.with_resolved {
                    self.want(|wanted| wanted.with_resolved = with_resolved);
                }
            }
            _ => picker.key(key),
        }
    }

    pub fn choose(&mut self, choice: Choice) {
        self.mode = Focus::Diff;
        let (path, destination) = match choice {
            Choice::File(path) => (path.clone(), Destination::File(path)),
            Choice::Thread(label) => {
                let path = self
                    .pane
                    .document
                    .thread(label)
                    .and_then(|located| located.location.path.clone());
                (path.unwrap_or_default(), Destination::Thread(label))
            }
        };
        if !self.go_to(&destination) {
            self.destination = Some(destination);
            self.want(|wanted| _ = wanted.opened.insert(path));
        }
    }
}
