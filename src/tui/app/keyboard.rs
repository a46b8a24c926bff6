//! What a key does, wherever the focus is.

use ratatui::crossterm::event::KeyEvent;

use super::{App, Focus, TerminalRequest, commits, counts, hunks, inbox, question};
use crate::document::View;
use crate::model::Side;
use crate::tui::keys::Direction::{self, Back, Forward};
use crate::tui::keys::{self, KeyAction};
use crate::tui::page::CardStop;
use crate::tui::pane::RowPosition;
use crate::tui::pane::section::ScreenRow;
use crate::tui::picker::{Destination, Picker, TABS, file_candidates, type_into};
use crate::tui::search::{Query, Search};
use crate::tui::update::Update;

impl App {
    pub fn key(&mut self, key: KeyEvent) {
        if inbox::key(self, &key) || question::key(self, &key) {
            return;
        } else if self.composer.is_some() {
            return self.key_in_composer(key);
        }
        let action = keys::action(&key);
        self.to_confirm.take_if(|(pending, _)| action != Some(*pending));
        match (&self.focus, action) {
            (Focus::Search, _) => self.key_in_search(&key),
            (Focus::Filter, _) => self.key_in_filter(&key),
            (Focus::Picker(_), _) => self.key_in_picker(&key),
            _ => {
                if !counts::key(self, &key)
                    && let Some(action) = action
                {
                    self.act(action);
                }
            }
        }
    }

    pub fn act(&mut self, action: KeyAction) {
        use KeyAction::*;
        let height = self.pane.height;
        match (&mut self.focus, action) {
            (_, Suspend) => self.request = Some(TerminalRequest::Suspend),
            (_, Reload) => {
                self.request = Some(TerminalRequest::Repaint);
                self.load_wanted();
            }
            (Focus::Help { top }, _) => match action.moves(*top, height) {
                Some(row) => *top = row,
                None => self.focus = Focus::Diff,
            },
            (_, Help) => self.focus = Focus::Help { top: 0 },
            (_, Submit) => question::before_submit(self),
            (_, Inbox) => inbox::list(self),
            (_, Undo) => question::undo_revert(self),
            (_, Send) => self.send(None),
            (_, Whitespace) => hunks::toggle_whitespace(self),
            (_, Copy) => self.copy(),
            (_, Threads) => self.list_threads(),
            (_, Reply | Resolve | Revert | Apply | Edit | Delete | SendOne) => {
                self.act_on_thread(action)
            }
            (Focus::Card(_), _) => self.act_in_card(action),
            (Focus::Files, _) => self.act_in_files(action),
            _ => self.act_in_diff(action),
        }
    }

    fn act_in_card(&mut self, action: KeyAction) {
        use KeyAction::*;
        let Focus::Card(card) = &mut self.focus else { return };
        // A page keeps a row in view, since the file's name covers the first.
        let page = card.height.saturating_sub(1).max(1);
        match (action.moves(card.top, page), action, card.stop) {
            (Some(row), ..) => card.top = row,
            (_, Hunk(direction), _) => card.move_hunk(direction),
            (_, File(direction), _) => card.move_file(direction),
            (_, Match(direction) | Across(direction) | Thread(direction), _) => {
                self.step_card(direction)
            }
            (_, Handled, _) => self.step_card(Forward),
            (_, Split, _) => self.splits = card.shape.map(|shape| !shape.is_split),
            (_, Enter, CardStop::Thread(label)) => self.choose(Destination::Thread(label)),
            (_, Enter, CardStop::Unclaimed) => {
                self.destination = card.page.path_from(card.top).cloned().map(Destination::File);
                (self.focus, self.wanted.view) = (Focus::Diff, Some(View::Unclaimed));
                self.load_wanted();
            }
            (_, Escape | Quit, _) => self.focus = Focus::Diff,
            _ => {}
        }
    }

    fn act_in_diff(&mut self, action: KeyAction) {
        use KeyAction::*;
        let pane = &mut self.pane;
        let RowPosition { file, row } = pane.cursor;
        match action {
            Line(direction) => pane.move_line(direction),
            HalfPage(direction) => pane.page(direction, pane.height / 2),
            Page(direction) => pane.page(direction, pane.height.saturating_sub(2).max(1)),
            End(direction) => pane.move_to_end(direction),
            Across(direction) => pane.side = if direction == Back { Side::Old } else { Side::New },
            File(direction) => pane.move_file(direction),
            Hunk(direction) if !pane.move_hunk(direction) => {
                self.say("There are no more hunks that way.")
            }
            Thread(direction) if !pane.move_thread(direction) => {
                self.say("This view has no threads.")
            }
            Search => {
                self.query = Query::default();
                self.focus = Focus::Search;
            }
            Match(direction) => self.search(direction, 1),
            SwitchFocus => (self.focus, pane.selected_from) = (Focus::Files, None),
            Enter => match &pane.section(file).rows[row] {
                ScreenRow::Header => pane.fold(file, !pane.is_folded(file)),
                ScreenRow::Gap(lines) => pane.expand(lines.clone()),
                ScreenRow::Thread { label, .. } => self.open_card(CardStop::Thread(*label), false),
                ScreenRow::Code { .. } => self.comment(Comment),
                ScreenRow::Remark(_) => {}
            },
            Escape => (pane.selected_from, self.query) = Default::default(),
            Mark => self.mark(file..file + 1),
            MarkHunk => hunks::mark(self),
            RejectHunk => hunks::before_reject(self),
            Fold => pane.fold(file, !pane.is_folded(file)),
            WholeFile => pane.show_whole_file(!pane.shows_whole_file()),
            OpenFile => {
                self.focus = Focus::Picker(Picker::default());
                self.spawn_read(|document| {
                    Update::Files(document.all_files().map(file_candidates))
                });
            }
            EditFile => self.request = Some(TerminalRequest::EditFile),
            Filter => self.focus = Focus::Filter,
            HideTicked => {
                self.wanted.only.hides_reviewed ^= true;
                self.wanted.opened.clear();
                self.load_wanted();
            }
            Blame => self.blame(),
            NextView => self.next_view(),
            Commit(direction) => commits::step(self, direction),
            Commits => commits::pick(self),
            Split => self.splits = Some(!pane.is_split),
            Tree => {
                self.files.is_flat = !self.files.is_flat;
                self.files.rebuild(&pane.document);
                self.files.follow(file);
            }
            ToggleFiles => {
                (self.shows_files, self.focus) = (Some(self.areas.files.is_empty()), Focus::Diff)
            }
            Select => pane.selected_from = pane.selected_from.xor(Some(pane.cursor)),
            Comment | Suggest | CommentOnFile | CommentOnReview => self.comment(action),
            Draft => self.take_up_draft(),
            Handled => self.start_stepping(),
            Quit => self.request = Some(TerminalRequest::Quit),
            _ => {}
        }
    }

    fn act_in_files(&mut self, action: KeyAction) {
        use KeyAction::*;
        let (files, document) = (&mut self.files, &self.pane.document);
        let (is_folder, is_closed) = (files.item().is_folder, files.is_closed(files.item()));
        match (action.moves(files.cursor, self.pane.height), action) {
            (Some(row), _) => files.cursor = row.min(files.items.len() - 1),
            (_, Enter | Fold) if is_folder => files.set_closed(!is_closed, document),
            (_, Across(Forward)) if is_folder => files.set_closed(false, document),
            (_, Across(Back)) if is_folder && !is_closed => files.set_closed(true, document),
            (_, Across(Back)) => files.go_to_parent(),
            (_, SwitchFocus | Escape | Enter | Across(_)) => {
                return self.focus = Focus::Diff;
            }
            (_, Mark) => return self.mark(self.files.item().files.clone()),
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

    fn next_view(&mut self) {
        self.wanted.view = Some(match self.wanted.view {
            Some(View::Whole) => View::SinceReview,
            Some(View::SinceReview) => View::Unclaimed,
            Some(View::Unclaimed) if self.pane.document.has_source => View::Source,
            _ => View::Whole,
        });
        self.load_wanted();
    }

    fn key_in_search(&mut self, key: &KeyEvent) {
        match keys::name(key).as_str() {
            "Enter" => {
                self.focus = Focus::Diff;
                self.search(Forward, 1);
            }
            "Esc" | "^C" => (self.focus, self.query) = (Focus::Diff, Default::default()),
            "Backspace" if self.query.text.is_empty() => self.focus = Focus::Diff,
            _ => self.query.edit(|text| _ = type_into(text, key)),
        }
    }

    /// The files narrow as the words are typed.
    fn key_in_filter(&mut self, key: &KeyEvent) {
        match keys::name(key).as_str() {
            "Enter" => return self.focus = Focus::Diff,
            "Esc" | "^C" => (self.focus, self.wanted.only.words) = (Focus::Diff, String::new()),
            _ => _ = type_into(&mut self.wanted.only.words, key),
        }
        self.wanted.opened.clear();
        self.load_wanted();
    }

    pub fn search(&mut self, direction: Direction, times: usize) {
        self.search = (!self.query.text.is_empty()).then(|| Search::new(direction, times));
        self.resume_search();
    }

    fn list_threads(&mut self) {
        let tab = if self.wanted.with_resolved { TABS.len() - 1 } else { 0 };
        let mut picker = Picker { tab: Some(tab), ..Picker::default() };
        picker.list_threads(&self.pane.document);
        self.focus = Focus::Picker(picker);
    }

    fn key_in_picker(&mut self, key: &KeyEvent) {
        let Focus::Picker(picker) = &mut self.focus else { return };
        match (keys::name(key).as_str(), picker.tab) {
            ("Esc" | "^C", _) => self.focus = Focus::Diff,
            ("Enter", _) => {
                if let Some(choice) = picker.choice(picker.cursor).cloned() {
                    self.choose(choice);
                }
            }
            (name @ ("Tab" | "BackTab"), Some(tab)) => {
                let step = if name == "Tab" { 1 } else { TABS.len() - 1 };
                picker.tab = Some((tab + step) % TABS.len());
                picker.list_threads(&self.pane.document);
                if picker.wants_resolved() != self.wanted.with_resolved {
                    self.wanted.with_resolved = picker.wants_resolved();
                    self.load_wanted();
                }
            }
            _ => picker.key(key),
        }
    }

    fn choose(&mut self, destination: Destination) {
        self.focus = Focus::Diff;
        if self.go_to(&destination) {
            return;
        }
        let thread = |label| self.pane.document.thread(label);
        let path = match &destination {
            Destination::Commit(choice, _) => return commits::show(self, *choice),
            Destination::File(path) => Some(path.clone()),
            Destination::Thread(label) => thread(*label).and_then(|it| it.location.path.clone()),
        };
        self.wanted.opened.insert(path.unwrap_or_default());
        self.destination = Some(destination);
        self.load_wanted();
    }
}
