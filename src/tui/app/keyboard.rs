//! What a key does, in each mode.

use ratatui::crossterm::event::KeyEvent;

use super::{App, Destination, Mode, Request};
use crate::model::Side;
use crate::review::screen::Scope;
use crate::tui::Message;
use crate::tui::document::{Place, Row};
use crate::tui::keys::{self, Action, Way};
use crate::tui::picker::{self, Choice, Picker, TABS};
use crate::tui::search::Hunt;

impl App {
    pub(super) fn key(&mut self, key: KeyEvent) {
        if self.composer.is_some() {
            return self.key_in_composer(key);
        }
        let action = keys::action(&key);
        self.doomed.take_if(|_| action != Some(Action::Delete));
        match (&self.mode, action) {
            (Mode::Search, _) => self.key_in_search(&key),
            (Mode::Picker(_), _) => self.key_in_picker(&key),
            (_, Some(action)) => self.act(action),
            (_, None) => {}
        }
    }

    pub(super) fn act(&mut self, action: Action) {
        let height = self.document.height;
        match (&mut self.mode, action) {
            (_, Action::Suspend) => self.request = Some(Request::Suspend),
            (_, Action::Reload) => {
                self.request = Some(Request::Repaint);
                self.want(|_| ());
            }
            (Mode::Help { top }, _) => match action.moves(*top, height) {
                Some(row) => *top = row,
                None => self.mode = Mode::Diff,
            },
            (_, Action::Help) => self.mode = Mode::Help { top: 0 },
            (_, Action::Submit) => self.submit(),
            (_, Action::Send) => self.send(),
            (_, Action::Copy) => self.copy(),
            (_, Action::Threads) => self.list_threads(),
            (_, Action::Reply | Action::Resolve | Action::Revert)
            | (_, Action::Apply | Action::Edit | Action::Delete) => self.act_on_thread(action),
            (Mode::Card(card), _) => match (action.moves(card.top, height), action) {
                (Some(row), _) => card.top = row,
                (
                    _,
                    Action::Match(way)
                    | Action::Across(way)
                    | Action::Hunk(way)
                    | Action::Thread(way),
                ) => {
                    self.step_card(way);
                }
                (_, Action::Handled) => self.step_card(Way::Forward),
                (_, Action::Enter) => {
                    let label = card.label;
                    self.choose(Choice::Thread(label));
                }
                (_, Action::Escape | Action::Quit) => self.mode = Mode::Diff,
                _ => {}
            },
            (Mode::Files, _) => self.act_in_files(action),
            _ => self.act_in_diff(action),
        }
    }

    fn act_in_diff(&mut self, action: Action) {
        let document = &mut self.document;
        let Place { file, row } = document.cursor;
        match action {
            Action::Line(way) => document.move_line(way),
            Action::HalfPage(way) => document.page(way, document.height / 2),
            Action::Page(way) => document.page(way, document.height.saturating_sub(2).max(1)),
            Action::End(way) => document.move_to_end(way),
            Action::Across(way) => {
                document.side = if way == Way::Back { Side::Old } else { Side::New }
            }
            Action::File(way) => document.move_file(way),
            Action::Hunk(way) if !document.move_hunk(way) => {
                self.say("There are no more hunks that way.")
            }
            Action::Thread(way) if !document.move_thread(way) => {
                self.say("This view has no threads.")
            }
            Action::Search => {
                self.query.0.clear();
                self.mode = Mode::Search;
            }
            Action::Match(way) => self.search(way),
            Action::Focus => (self.mode, document.anchor) = (Mode::Files, None),
            Action::Enter => match &document.section(file).rows[row] {
                Row::Header => document.fold(file, !document.is_folded(file)),
                Row::Gap(lines) => document.expand(lines.clone()),
                Row::Thread { label, .. } => self.open_card(*label, false),
                Row::Code { .. } => self.comment(Action::Comment),
                Row::Remark(_) => {}
            },
            Action::Escape => (document.anchor, self.query) = Default::default(),
            Action::Mark => self.mark(file..file + 1),
            Action::Fold => document.fold(file, !document.is_folded(file)),
            Action::WholeFile => document.show_whole_file(!document.shows_whole_file()),
            Action::OpenFile => {
                self.mode = Mode::Picker(Picker::default());
                self.ask(|sheet| Message::Files(sheet.all_files().map(picker::file_candidates)));
            }
            Action::Blame => self.blame(),
            Action::Scope => self.next_scope(),
            Action::Split => self.splits = Some(!document.is_split),
            Action::Tree => {
                self.files.is_flat = !self.files.is_flat;
                self.files.rebuild(&document.sheet);
                self.files.follow(file);
            }
            Action::Pane => {
                (self.shows_files, self.mode) = (Some(self.areas.files.is_empty()), Mode::Diff)
            }
            Action::Select => document.anchor = document.anchor.xor(Some(document.cursor)),
            Action::Comment | Action::Suggest | Action::CommentOnFile | Action::CommentOnReview => {
                self.comment(action);
            }
            Action::Draft => self.take_up_draft(),
            Action::Handled => match self.handled().first() {
                Some(&label) => self.open_card(label, true),
                None => self.say("No thread is handled and waiting for you."),
            },
            Action::Quit => self.request = Some(Request::Quit),
            _ => {}
        }
    }

    fn act_in_files(&mut self, action: Action) {
        let (pane, sheet) = (&mut self.files, &self.document.sheet);
        let (is_folder, is_closed) =
            (pane.item().is_folder, pane.closed.contains(&pane.item().path));
        match (action.moves(pane.cursor, self.document.height), action) {
            (Some(row), _) => pane.cursor = row.min(pane.items.len() - 1),
            (_, Action::Enter | Action::Fold) if is_folder => pane.set_closed(!is_closed, sheet),
            (_, Action::Across(Way::Forward)) if is_folder => pane.set_closed(false, sheet),
            (_, Action::Across(Way::Back)) if is_folder && !is_closed => {
                pane.set_closed(true, sheet)
            }
            (_, Action::Across(Way::Back)) => pane.go_to_parent(),
            (_, Action::Focus | Action::Escape | Action::Enter | Action::Across(_)) => {
                return self.mode = Mode::Diff;
            }
            (_, Action::Mark) => {
                let files = pane.item().files.clone();
                return self.mark(files);
            }
            _ => {
                let file = self.document.cursor.file;
                self.act_in_diff(action);
                if self.document.cursor.file != file {
                    self.files.follow(self.document.cursor.file);
                }
                return;
            }
        }
        self.document.jump_to_file(self.files.item().files.start);
    }

    fn next_scope(&mut self) {
        let next = match self.wanted.scope {
            Some(Scope::Whole) => Scope::SinceReview,
            Some(Scope::SinceReview) => Scope::Unclaimed,
            Some(Scope::Unclaimed) if self.document.sheet.has_source => Scope::Source,
            _ => Scope::Whole,
        };
        self.want(|wanted| wanted.scope = Some(next));
    }

    fn key_in_search(&mut self, key: &KeyEvent) {
        match keys::name(key).as_str() {
            "Enter" => {
                self.mode = Mode::Diff;
                self.search(Way::Forward);
            }
            "Esc" | "^C" => (self.mode, self.query) = (Mode::Diff, Default::default()),
            "Backspace" if self.query.0.is_empty() => self.mode = Mode::Diff,
            _ => _ = picker::type_into(&mut self.query.0, key),
        }
    }

    fn search(&mut self, way: Way) {
        self.hunt = (!self.query.0.is_empty()).then(|| Hunt::new(way));
        self.search_on();
    }

    fn list_threads(&mut self) {
        let tab = if self.wanted.with_resolved { TABS.len() - 1 } else { 0 };
        let mut picker = Picker { tab: Some(tab), ..Picker::default() };
        picker.list_threads(&self.document.sheet);
        self.mode = Mode::Picker(picker);
    }

    fn key_in_picker(&mut self, key: &KeyEvent) {
        let Mode::Picker(picker) = &mut self.mode else { return };
        match (keys::name(key).as_str(), picker.tab) {
            ("Esc" | "^C", _) => self.mode = Mode::Diff,
            ("Enter", _) => {
                if let Some(choice) = picker.choice(picker.cursor).cloned() {
                    self.choose(choice);
                }
            }
            (name @ ("Tab" | "BackTab"), Some(tab)) => {
                picker.tab =
                    Some((tab + if name == "Tab" { 1 } else { TABS.len() - 1 }) % TABS.len());
                picker.list_threads(&self.document.sheet);
                let with_resolved = picker.wants_resolved();
                if with_resolved != self.wanted.with_resolved {
                    self.want(|wanted| wanted.with_resolved = with_resolved);
                }
            }
            _ => picker.key(key),
        }
    }

    pub(super) fn choose(&mut self, choice: Choice) {
        self.mode = Mode::Diff;
        let (path, destination) = match choice {
            Choice::File(path) => (path.clone(), Destination::File(path)),
            Choice::Thread(label) => {
                let path =
                    self.document.sheet.thread(label).and_then(|shown| shown.location.path.clone());
                (path.unwrap_or_default(), Destination::Thread(label))
            }
        };
        if !self.go_to(&destination) {
            self.destination = Some(destination);
            self.want(|wanted| _ = wanted.opened.insert(path));
        }
    }
}
