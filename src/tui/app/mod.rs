//! The state of the screen, and what each message does to it.

mod acts;
mod drafting;
mod keyboard;
mod mouse;

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use ratatui::crossterm::event::{Event, KeyEventKind};
use ratatui::layout::{Constraint, Layout, Rect};

use super::card::Card;
use super::composer::Composer;
use super::document::Document;
use super::files::FilesPane;
use super::input::{BackgroundAnswer, Heard};
use super::keys::{self, Action, key_for};
use super::picker::Picker;
use super::search::{Hunt, Outcome, Query};
use super::syntax::Highlights;
use super::theme::Theme;
use super::worker::Worker;
use super::{Background, Colors, Message, Options, glyphs};
use crate::error::Result;
use crate::model::{Label, RepoPath, Status};
use crate::review::Shown;
use crate::review::screen::{Diffs, KeptDraft, Scope, Sheet, Wanted};

/// From this width of the terminal the files pane is always there.
const WIDE_ENOUGH_FOR_FILES: u16 = 100;
/// From this width of the diff its sides stand side by side.
const WIDE_ENOUGH_TO_SPLIT: u16 = 140;

/// What only the owner of the terminal can do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Request {
    Quit,
    Repaint,
    Suspend,
    Editor,
}

/// What has the keys, unless the comment box is open.
pub(super) enum Mode {
    Diff,
    Files,
    Search,
    Picker(Picker),
    Card(Box<Card>),
    Help { top: usize },
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Areas {
    pub title: Rect,
    pub body: Rect,
    /// Empty when the pane is hidden.
    pub files: Rect,
    pub diff: Rect,
    pub status: Rect,
}

/// Where to go once the next sheet has it.
enum Destination {
    File(RepoPath),
    Thread(Label),
}

pub(super) struct App {
    pub document: Document,
    pub files: FilesPane,
    pub mode: Mode,
    pub composer: Option<Composer>,
    /// Drafts that are not in the box, oldest first.
    pub drafts: Vec<KeptDraft>,
    pub query: Query,
    /// It stays in the status line until the next key.
    pub notice: Option<Result<String>>,
    /// The agent that was started from here, while it runs.
    pub working: Option<String>,
    pub highlights: Highlights,
    pub areas: Areas,
    pub request: Option<Request>,
    wanted: Wanted,
    worker: Worker,
    messages: Sender<Message>,
    hunt: Option<Hunt>,
    destination: Option<Destination>,
    /// The thread that the same key again would delete.
    doomed: Option<Label>,
    /// Threads that were given a verdict since the sheet was read.
    decided: Vec<Label>,
    /// The person's own choices, which otherwise follow the width.
    shows_files: Option<bool>,
    splits: Option<bool>,
    colors: Colors,
    answer: BackgroundAnswer,
}

impl App {
    pub fn new(
        sheet: Sheet,
        mut wanted: Wanted,
        options: &Options,
        messages: Sender<Message>,
    ) -> Self {
        wanted.scope = Some(sheet.scope);
        let diffs = Arc::<Diffs>::default();
        let theme = Theme::new(options.colors, options.background.unwrap_or(Background::Dark));
        let mut files = FilesPane::default();
        files.rebuild(&sheet);
        let mut app = Self {
            drafts: sheet.review().drafts().left_behind(),
            document: Document::new(Arc::new(sheet), diffs.clone(), theme),
            files,
            mode: Mode::Diff,
            composer: None,
            query: Query::default(),
            notice: None,
            working: None,
            highlights: Highlights::new(messages.clone()),
            areas: Areas::default(),
            request: None,
            worker: Worker::new(wanted.clone(), diffs, messages.clone()),
            wanted,
            messages,
            hunt: None,
            destination: None,
            doomed: None,
            decided: Vec::new(),
            shows_files: None,
            splits: None,
            colors: options.colors,
            answer: BackgroundAnswer::default(),
        };
        if app.drafts_here().next().is_some() {
            app.say(format!("A draft was kept. {} takes it up.", key_for(Action::Draft)));
        }
        app
    }

    /// Starts watching. The first frame does not wait for this.
    pub fn start(&mut self) {
        self.worker.start(self.document.sheet.clone());
    }

    /// Waits for the writes under way, and returns a failure that nobody has seen.
    pub fn finish(mut self, messages: &Receiver<Message>) -> Result<()> {
        self.worker.finish();
        self.composer.as_mut().map(Composer::save).transpose()?;
        let failure = messages.try_iter().find_map(|message| match message {
            Message::NotPosted(_, error) | Message::Told(Err(error)) => Some(error),
            _ => None,
        });
        failure.map_or(Ok(()), Err)
    }

    /// Work that should not come between a key and its frame.
    pub fn after_frame(&mut self) {
        self.highlights.ask();
        if let Some(Err(error)) = self.composer.as_mut().map(Composer::save) {
            self.tell(Err(error));
        }
    }

    pub fn tell(&mut self, outcome: Result<String>) {
        if !outcome.as_ref().is_ok_and(String::is_empty) {
            self.notice = Some(outcome);
        }
    }

    fn say(&mut self, text: impl Into<String>) {
        self.tell(Ok(text.into()));
    }

    /// Divides the screen, and scrolls the cursor into view.
    pub fn arrange(&mut self, screen: Rect) {
        let one = Constraint::Length(1);
        let [title, body, status] = Layout::vertical([one, Constraint::Fill(1), one]).areas(screen);
        let shows_files = matches!(self.mode, Mode::Files)
            || self.shows_files.unwrap_or(screen.width >= WIDE_ENOUGH_FOR_FILES);
        let pane =
            if shows_files { (screen.width / 4).clamp(28, 40).min(screen.width / 2) } else { 0 };
        let [files, diff] =
            Layout::horizontal([Constraint::Length(pane), Constraint::Fill(1)]).areas(body);
        self.areas = Areas { title, body, files, diff, status };

        let shape =
            (usize::from(diff.width), self.splits.unwrap_or(diff.width >= WIDE_ENOUGH_TO_SPLIT));
        let document = &mut self.document;
        document.height = usize::from(diff.height).max(1);
        if document.width == 0 {
            (document.width, document.is_split) = shape;
        } else if (document.width, document.is_split) != shape {
            document.rearrange(|document| (document.width, document.is_split) = shape);
        }
        document.keep_in_view(document.cursor, document.height);
        if !matches!(self.mode, Mode::Files) {
            self.files.follow(document.cursor.file);
        }
    }

    /// A key that follows a search is meant for the place that it finds, unless it cancels it.
    pub fn is_ready_for(&self, event: &Event) -> bool {
        let action = event.as_key_event().and_then(|key| keys::action(&key));
        self.hunt.is_none() || matches!(action, Some(Action::Escape | Action::Quit))
    }

    pub fn input(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => match self.answer.hear(&key) {
                Heard::Key => {
                    (self.notice, self.hunt) = (None, None);
                    self.document.is_pointed_at = false;
                    self.key(key);
                }
                Heard::PartOfAnswer => {}
                Heard::Answer(background) => {
                    let theme = Theme::new(self.colors, background);
                    self.document.rearrange(|document| document.theme = theme);
                }
            },
            Event::Paste(text) => self.paste(&text),
            Event::Mouse(mouse) => self.mouse(mouse),
            _ => {}
        }
        // The next key may arrive before the next frame, and must find things as that would show them.
        self.arrange(self.areas.title.union(self.areas.status));
    }

    pub fn hear(&mut self, message: Message) {
        match (message, &mut self.mode) {
            (Message::Loaded { requests, .. }, _) if requests < self.worker.requests => {}
            (Message::Loaded { sheet: Ok(sheet), .. }, _) => self.reload(sheet),
            (Message::Loaded { sheet: Err(error), .. } | Message::Files(Err(error)), _) => {
                self.tell(Err(error))
            }
            (Message::Told(outcome), _) => self.tell(outcome),
            (Message::NotPosted(draft, error), _) => self.take_back(*draft, error),
            (Message::AgentStarted(started), _) => self.follow_agent(*started),
            (Message::AgentEnded(outcome), _) => {
                self.working = None;
                self.tell(outcome);
            }
            (Message::Report(label, report), Mode::Card(card)) if card.label == label => {
                card.learn(*report)
            }
            (Message::Files(Ok(files)), Mode::Picker(picker)) if picker.tab.is_none() => {
                picker.offer(files)
            }
            (Message::Highlighted(chunks), _) => self.highlights.learn(chunks),
            _ => {}
        }
    }

    fn reload(&mut self, sheet: Arc<Sheet>) {
        if let Some(news) = news(&self.document.sheet, &sheet)
            && !matches!(self.notice, Some(Err(_)))
        {
            self.say(news);
        }
        self.decided.clear();
        self.document.reload(sheet.clone());
        self.files.rebuild(&sheet);
        match &mut self.mode {
            Mode::Picker(picker) if picker.tab.is_some() => picker.list_threads(&sheet),
            Mode::Card(card) if sheet.thread(card.label).is_none() && self.composer.is_none() => {
                self.leave_card();
            }
            Mode::Card(card) => {
                let label = card.label;
                self.ask_for_report(label);
            }
            Mode::Files if !self.files.item().files.contains(&self.document.cursor.file) => {
                self.files.follow(self.document.cursor.file);
            }
            _ => {}
        }
        if let Some(destination) = self.destination.take() {
            self.go_to(&destination);
        }
    }

    /// Says whether this view has it.
    fn go_to(&mut self, destination: &Destination) -> bool {
        let document = &mut self.document;
        match destination {
            Destination::Thread(label) => {
                document.place_of(*label).map(|place| document.jump_to(place)).is_some()
            }
            Destination::File(path) => {
                let Ok(file) = document.sheet.position_of(path) else { return false };
                document.jump_to_file(file);
                document.fold(file, false);
                if document.file().review.is_none() {
                    document.show_whole_file(true);
                }
                true
            }
        }
    }

    fn want(&mut self, change: impl FnOnce(&mut Wanted)) {
        change(&mut self.wanted);
        self.worker.show(self.wanted.clone());
    }

    /// Reads something slow from the sheet on screen.
    fn ask(&self, question: impl FnOnce(&Sheet) -> Message + Send + 'static) {
        let (sheet, messages) = (self.document.sheet.clone(), self.messages.clone());
        std::thread::spawn(move || messages.send(question(&sheet)).is_ok());
    }

    pub fn is_searching(&self) -> bool {
        self.hunt.is_some()
    }

    pub fn search_on(&mut self) {
        match self.hunt.take().map(|hunt| hunt.go_on(&self.query, &mut self.document)) {
            Some(Outcome::Unfinished(hunt)) => self.hunt = Some(hunt),
            Some(Outcome::NotFound) => self.say(format!("'{}' is not in this view.", self.query.0)),
            Some(Outcome::Found) | None => {}
        }
    }

    /// The threads that wait for the person's verdict.
    pub fn handled(&self) -> Vec<Label> {
        let threads = self.document.sheet.threads.iter().map(|shown| &shown.thread);
        let handled = threads.filter(|thread| thread.status() == Status::Handled);
        handled.map(|thread| thread.label).filter(|label| !self.decided.contains(label)).collect()
    }
}

/// What an agent has done between two sheets.
fn news(before: &Sheet, now: &Sheet) -> Option<String> {
    let requests =
        |sheet: &Sheet| sheet.round.as_ref().map(|round| (round.id, round.requests.len()));
    if let Some(round) = now.round.as_ref().filter(|_| requests(before) != requests(now))
        && let Some(request) = round.requests.last().filter(|_| round.verdict().is_none())
    {
        let is_elsewhere = now.has_source && now.scope != Scope::Source;
        let way = is_elsewhere.then(|| format!(" {} goes there.", key_for(Action::Scope)));
        let (name, source) = (&request.author.name, &round.source);
        return Some(format!("{name} asks for a review of {source}.{}", way.unwrap_or_default()));
    }
    let is_news = |shown: &&Shown| {
        let (thread, known) = (&shown.thread, before.thread(shown.thread.label));
        thread.is_unresolved()
            && known.is_none_or(|known| known.thread.events().len() < thread.events().len())
            && thread.events().last().is_some_and(|event| event.author.is_agent())
    };
    let changed: Vec<&Shown> = now.threads.iter().filter(is_news).collect();
    let thread = &changed.last()?.thread;
    let (name, label) = (&thread.events().last()?.author.name, thread.label);
    let did = if thread.status() == Status::Handled { "handled" } else { "wrote in" };
    Some(match changed.len() - 1 {
        0 => format!("{name} {did} {label}."),
        more => {
            format!("{name} {did} {label}, and {} changed.", glyphs::count(more, "more thread"))
        }
    })
}
