//! The state of the screen, and what each update does to it.

mod acts;
mod commits;
mod counts;
mod drafting;
pub mod hunks;
pub mod inbox;
mod keyboard;
mod mouse;
pub mod question;

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use ratatui::crossterm::event::{Event, KeyEventKind};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::attention::Attention;
use super::card::Card;
use super::composer::Composer;
use super::files::FileList;
use super::input::{BackgroundAnswer, Received};
use super::keys::{self, KeyAction, key_for};
use super::page::CardPage;
use super::pane::DiffPane;
use super::picker::{Destination, Picker};
use super::question::Question;
use super::search::{Query, Search, SearchOutcome};
use super::syntax::Highlights;
use super::theme::{Background, Colors, Theme};
use super::update::Update;
use super::worker::Worker;
use crate::document::{AgentNews, Document, DocumentRequest, Turn, View, news};
use crate::error::Result;
use crate::model::{Label, Status};
use crate::ops::{self, Rewritten, SavedDraft};

/// From this width of the terminal the file list is always there.
const WIDE_ENOUGH_FOR_FILES: u16 = 100;
/// From this width of the diff its sides stand side by side.
const WIDE_ENOUGH_TO_SPLIT: u16 = 140;

/// What only the owner of the terminal can do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TerminalRequest {
    Quit,
    Repaint,
    Suspend,
    Editor,
    EditFile,
}

/// What has the keys, unless the comment box is open.
pub enum Focus {
    Diff,
    Files,
    Search,
    Filter,
    Picker(Picker),
    Card(Box<Card>),
    Help { top: usize },
}

#[derive(Clone, Copy, Default)]
pub struct Areas {
    pub title: Rect,
    pub body: Rect,
    /// Empty when the list is hidden.
    pub files: Rect,
    pub diff: Rect,
    pub status: Rect,
}

pub struct App {
    pub pane: DiffPane,
    pub files: FileList,
    pub focus: Focus,
    pub composer: Option<Composer>,
    /// It has the keys before anything else.
    pub question: Option<Question>,
    /// What can be undone, the latest last.
    reverted: Vec<(Label, Box<Rewritten>)>,
    /// Drafts that are not in the box, oldest first.
    pub drafts: Vec<SavedDraft>,
    pub query: Query,
    /// What has been typed of a number before a key.
    pub count: String,
    pub turn: Turn,
    pub attention: Attention,
    /// The lines added and removed in this view, once they have been counted.
    pub totals: Option<(usize, usize)>,
    /// It stays above the key hints until the next key.
    pub notice: Option<Result<String>>,
    /// The agent that was started from here, while it runs.
    pub working: Option<String>,
    pub highlights: Highlights,
    pub areas: Areas,
    pub request: Option<TerminalRequest>,
    pub wanted: DocumentRequest,
    worker: Worker,
    updates: Sender<Update>,
    pub search: Option<Search>,
    /// Where to go once the next document has it.
    destination: Option<Destination>,
    /// The thread that the same key again would delete.
    to_confirm: Option<(KeyAction, Label)>,
    /// Threads that were given a verdict since the document was read.
    decided: Vec<Label>,
    /// The threads on this way through the handled ones, in order, with or without a verdict.
    pub stepped: Vec<Label>,
    pages_asked_for: u64,
    /// The person's own choices, which otherwise follow the width.
    shows_files: Option<bool>,
    splits: Option<bool>,
    colors: Colors,
    answer: BackgroundAnswer,
}

impl App {
    pub fn new(
        document: Document,
        mut wanted: DocumentRequest,
        colors: Colors,
        background: Option<Background>,
        updates: Sender<Update>,
    ) -> Self {
        wanted.view = Some(document.view);
        let theme = Theme::new(colors, background.unwrap_or(Background::Dark));
        let sender = updates.clone();
        let mut files = FileList::default();
        files.rebuild(&document);
        let mut app = Self {
            drafts: ops::drafts_left_behind(&document.workspace),
            turn: Turn::of_threads(&document),
            attention: Attention::default(),
            totals: None,
            count: String::new(),
            pane: DiffPane::new(Arc::new(document), theme),
            files,
            focus: Focus::Diff,
            composer: None,
            question: None,
            reverted: Vec::new(),
            query: Query::default(),
            notice: None,
            working: None,
            highlights: Highlights::new(move |chunks| _ = sender.send(Update::Highlighted(chunks))),
            areas: Areas::default(),
            request: None,
            worker: Worker::new(),
            wanted,
            updates,
            search: None,
            destination: None,
            to_confirm: None,
            decided: Vec::new(),
            stepped: Vec::new(),
            pages_asked_for: 0,
            shows_files: None,
            splits: None,
            colors,
            answer: BackgroundAnswer::default(),
        };
        if app.drafts_here().next().is_some() {
            app.say(format!("A draft was kept. {} takes it up.", key_for(KeyAction::Draft)));
        }
        app
    }

    /// Starts watching. The first frame does not wait for this.
    pub fn start(&self) {
        self.worker.start(&self.pane, self.wanted.clone(), self.updates.clone());
    }

    /// Waits for the writes under way, and returns a failure that nobody has seen.
    pub fn finish(mut self, updates: &Receiver<Update>) -> Result<()> {
        self.worker.finish();
        self.composer.as_mut().map(Composer::save).transpose()?;
        for update in updates.try_iter() {
            if let Update::NotPosted(_, error) | Update::Outcome(Err(error)) = update {
                return Err(error);
            }
        }
        Ok(())
    }

    /// Work that should not come between a key and its frame.
    pub fn after_frame(&mut self) {
        self.highlights.ask();
        self.ask_for_page();
        if let Some(Err(error)) = self.composer.as_mut().map(Composer::save) {
            self.show_outcome(Err(error));
        }
    }

    fn ask_for_page(&mut self) {
        let Focus::Card(card) = &mut self.focus else { return };
        if let Some(shape) = card.shape
            && card.asked_for != card.shape
            && card.awaited.is_none()
        {
            self.pages_asked_for += 1;
            let (request, stop) = (self.pages_asked_for, card.stop);
            (card.asked_for, card.awaited) = (card.shape, Some(request));
            self.spawn_read(move |it| Update::Page(request, CardPage::of(it, stop, &shape)));
        }
    }

    pub fn show_outcome(&mut self, outcome: Result<String>) {
        if !outcome.as_ref().is_ok_and(String::is_empty) {
            self.notice = Some(outcome);
        }
    }

    fn say(&mut self, text: impl Into<String>) {
        self.show_outcome(Ok(text.into()));
    }

    /// Divides the screen, and scrolls the cursor into view.
    pub fn arrange(&mut self, screen: Rect) {
        let [title, body, status] = Layout::vertical([Length(1), Fill(1), Length(1)]).areas(screen);
        let is_in_files = matches!(self.focus, Focus::Files);
        let mut columns = 0;
        if is_in_files || self.shows_files.unwrap_or(screen.width >= WIDE_ENOUGH_FOR_FILES) {
            columns = (screen.width / 4).clamp(28, 40).min(screen.width / 2);
        }
        let [files, diff] = Layout::horizontal([Length(columns), Fill(1)]).areas(body);
        self.areas = Areas { title, body, files, diff, status };

        let is_split = self.is_split_at(diff.width);
        let (pane, shape) = (&mut self.pane, (usize::from(diff.width), is_split));
        pane.height = usize::from(diff.height).max(1);
        if pane.width == 0 {
            (pane.width, pane.is_split) = shape;
        } else if (pane.width, pane.is_split) != shape {
            pane.rearrange(|pane| (pane.width, pane.is_split) = shape);
        }
        pane.keep_in_view(pane.cursor, pane.height);
        // A notice covers the last row.
        if self.notice.is_some()
            && pane.height > 1
            && pane.screen_row(pane.cursor) == Some(pane.height - 1)
        {
            pane.keep_in_view(pane.cursor, pane.height - 1);
        }
        if !is_in_files {
            self.files.follow(pane.cursor.file);
        }
    }

    pub fn is_split_at(&self, width: u16) -> bool {
        self.splits.unwrap_or(width >= WIDE_ENOUGH_TO_SPLIT)
    }

    /// A key that follows a search is meant for the place that it finds, unless it cancels it.
    pub fn is_ready_for(&self, event: &Event) -> bool {
        let action = event.as_key_event().and_then(|key| keys::action(&key));
        !matches!(self.question, Some(Question::Awaited))
            && (self.search.is_none()
                || matches!(action, Some(KeyAction::Escape | KeyAction::Quit)))
    }

    pub fn input(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => match self.answer.read(&key) {
                Received::Key => {
                    (self.notice, self.search) = (None, None);
                    self.pane.is_pointed_at = false;
                    self.key(key);
                }
                Received::PartOfAnswer => {}
                Received::Answer(background) => {
                    let theme = Theme::new(self.colors, background);
                    self.pane.rearrange(|pane| pane.theme = theme);
                }
            },
            Event::Paste(text) => self.paste(&text),
            Event::Mouse(mouse) => self.mouse(mouse),
            _ => {}
        }
        // The next key may arrive before the next frame, and must find things as that would show them.
        self.arrange(self.areas.title.union(self.areas.status));
    }

    pub fn update(&mut self, update: Update) {
        match (update, &mut self.focus) {
            (Update::Loaded { requests, .. }, _) if requests < self.worker.requests => {}
            (Update::Loaded { loaded: Ok((document, turn)), .. }, _) => {
                self.turn = turn.unwrap_or_else(|error| {
                    self.notice = Some(Err(error));
                    Turn::of_threads(&document)
                });
                self.attention.follow(&self.turn, &document);
                self.reload(document);
            }
            (Update::Loaded { loaded: Err(error), .. }, _) => self.show_outcome(Err(error)),
            (Update::Totals(totals), _) => self.totals = Some(totals),
            (Update::Files(Err(error)), _) => self.show_outcome(Err(error)),
            (Update::Outcome(outcome), _) => self.show_outcome(outcome),
            (Update::NotPosted(draft, error), _) => self.take_back(*draft, error),
            (Update::Reverted(label, reverted), _) => {
                self.reverted.push((label, reverted));
                let key = key_for(KeyAction::Undo);
                self.say(format!(
                    "Reverted the work of {label}, which is open again. {key} undoes that."
                ));
            }
            (Update::AgentStarted(started), _) => self.follow_agent(*started),
            (Update::AgentEnded(outcome), _) => {
                self.working = None;
                self.show_outcome(outcome);
            }
            (Update::Page(request, page), Focus::Card(card)) if card.awaited == Some(request) => {
                (card.page, card.awaited) = (page, None)
            }
            (Update::Files(Ok(files)), Focus::Picker(picker)) if picker.tab.is_none() => {
                picker.offer(files)
            }
            (Update::Highlighted(chunks), _) => self.highlights.insert(chunks),
            _ => {}
        }
    }

    fn reload(&mut self, document: Arc<Document>) {
        if let Some(AgentNews { mut text, is_in_source }) = news(&self.pane.document, &document)
            && !matches!(self.notice, Some(Err(_)))
        {
            if is_in_source {
                text += &format!(" {} goes there.", key_for(KeyAction::NextView));
            }
            self.say(text);
        }
        self.decided.clear();
        let before = self.pane.document.clone();
        self.pane.reload(document.clone());
        self.follow_step(&before);
        self.files.rebuild(&document);
        match &mut self.focus {
            Focus::Picker(picker) if picker.tab.is_some() => picker.list_threads(&document),
            Focus::Card(card) => {
                card.asked_for = None;
                let is_gone = card.label().is_some_and(|label| document.thread(label).is_none());
                self.stepped.extend(self.handled());
                self.stepped.sort();
                self.stepped.dedup();
                if is_gone && self.composer.is_none() {
                    self.leave_card();
                }
            }
            Focus::Files if !self.files.item().files.contains(&self.pane.cursor.file) => {
                self.files.follow(self.pane.cursor.file);
            }
            _ => {}
        }
        if let Some(destination) = self.destination.take() {
            self.go_to(&destination);
        }
    }

    /// For a document that has just been loaded. Another commit is read from its message on.
    fn follow_step(&mut self, before: &Document) {
        let choice = |it: &Document| it.step.as_ref().and_then(|it| it.choice_at(it.position));
        if let Some(now) = choice(&self.pane.document) {
            self.wanted.step = now;
            if choice(before).is_none_or(|then| then.position != now.position) {
                self.pane.jump_to_file(0);
            }
        } else if self.wanted.view == Some(View::Commit) {
            self.wanted.view = Some(View::Whole);
            self.load_wanted();
            self.say("The change has no commits.");
        }
    }

    /// Says whether this view has it.
    fn go_to(&mut self, destination: &Destination) -> bool {
        let pane = &mut self.pane;
        match destination {
            Destination::Thread(label) => pane.jump_to_thread(*label),
            Destination::Commit(..) => false,
            Destination::File(path) => {
                let Ok(file) = pane.document.position_of(path) else { return false };
                pane.jump_to_file(file);
                pane.fold(file, false);
                if pane.file().review.is_none() {
                    pane.show_whole_file(true);
                }
                true
            }
        }
    }

    fn load_wanted(&mut self) {
        self.worker.show(self.wanted.clone());
    }

    /// Reads something slow from the document on screen.
    fn spawn_read(&self, question: impl FnOnce(&Document) -> Update + Send + 'static) {
        let (document, updates) = (self.pane.document.clone(), self.updates.clone());
        std::thread::spawn(move || updates.send(question(&document)).is_ok());
    }

    pub fn resume_search(&mut self) {
        let Some(search) = &mut self.search else { return };
        match search.resume(&self.query, &mut self.pane) {
            SearchOutcome::Unfinished => return,
            SearchOutcome::NotFound => {
                self.say(format!("'{}' is not in this view.", self.query.text))
            }
            SearchOutcome::Found => {}
        }
        self.search = None;
    }

    /// For while no key waits. Says whether it did anything.
    pub fn count_matches(&mut self, should_stop: impl Fn() -> bool) -> bool {
        !matches!(self.focus, Focus::Search) && self.query.count_in(&self.pane, should_stop)
    }

    /// The threads that wait for the person's verdict.
    pub fn handled(&self) -> Vec<Label> {
        let threads = self.pane.document.threads.iter().map(|located| &located.thread);
        let handled = threads.filter(|thread| thread.status() == Status::Handled);
        handled.map(|thread| thread.label).filter(|label| !self.decided.contains(label)).collect()
    }
}
