//! The full-screen reviewer. One thread answers keys and draws; all else reaches it as a message.

mod app;
mod card;
mod composer;
mod document;
mod draw;
mod files;
mod glyphs;
mod input;
mod keys;
mod picker;
mod search;
mod syntax;
mod terminal;
mod theme;
mod threads;
mod worker;

use std::collections::VecDeque;
use std::io;
use std::path::Path;
use std::sync::Arc;

use crossbeam_channel::Receiver;
use ratatui::crossterm::event::Event;
use signal_hook::consts::{SIGINT, SIGQUIT};

use self::app::{App, Request};
pub use self::terminal::Terminal;
pub use self::theme::{Background, Colors};
use crate::error::{Error, Result};
use crate::model::Label;
use crate::review::screen::{KeptDraft, RunningAgent, Sheet, Wanted};
use crate::review::{GitProgram, Report, Review};

/// What the command line knows of the surroundings.
pub struct Options {
    pub colors: Colors,
    /// None to ask the terminal.
    pub background: Option<Background>,
    /// Runs an editor's command on a file.
    pub run_editor: fn(&str, &Path) -> Result<()>,
    /// Puts text on the clipboard, and says how.
    pub copy: fn(&str) -> Result<String>,
}

enum Message {
    Input(Vec<Event>),
    Signal(i32),
    /// With how many requests the worker had had by then.
    Loaded {
        sheet: Result<Arc<Sheet>>,
        requests: u64,
    },
    /// How something went, for the status line.
    Told(Result<String>),
    NotPosted(Box<KeptDraft>, Error),
    Prompt(String, usize),
    AgentStarted(Box<Result<(RunningAgent, usize)>>),
    AgentEnded(Result<String>),
    Report(Label, Box<Result<Report>>),
    Files(Result<Vec<picker::Candidate>>),
    Highlighted(Vec<syntax::Chunk>),
}

/// Shows the review until the person quits. `review` must not have looked at the working tree yet.
pub fn run(review: Review, wanted: Wanted, options: Options) -> Result<()> {
    let failed = |cause: io::Error| Error::io("use the terminal", &cause);
    let (sender, messages) = crossbeam_channel::unbounded();
    let mut app = App::new(Sheet::of(review, &wanted)?, wanted, &options, sender.clone());
    input::catch_signals(&sender).map_err(failed)?;
    let mut terminal = Terminal::take().map_err(failed)?;
    if options.background.is_none() && options.colors != Colors::None {
        terminal.ask_for_background().map_err(failed)?;
    }
    terminal.draw(|frame| draw::screen(frame, &mut app)).map_err(failed)?;
    app.start();
    let go_on = input::read_keys(sender);
    let mut screen = Screen { app, terminal, messages, options };
    let ending = screen.serve(|| go_on.send(()).unwrap_or_default());

    let Screen { app, terminal, messages, .. } = screen;
    drop(terminal);
    let unfinished = app.finish(&messages);
    if let Some(signal) = ending.map_err(failed)? {
        // The shell should see that the signal was what ended us.
        signal_hook::low_level::emulate_default_handler(signal).map_err(failed)?;
    }
    unfinished
}

struct Screen {
    app: App,
    terminal: Terminal,
    messages: Receiver<Message>,
    options: Options,
}

impl Screen {
    /// Returns the signal that ended it, if one did.
    fn serve(&mut self, read_more_keys: impl Fn()) -> io::Result<Option<i32>> {
        let (mut typed, mut was_away) = (VecDeque::new(), false);
        loop {
            self.app.after_frame();
            let is_busy = self.app.is_searching() || !typed.is_empty();
            let first = if is_busy { None } else { self.messages.recv().ok() };
            for message in first.into_iter().chain(self.messages.try_iter()) {
                match message {
                    Message::Input(events) => typed.extend(events),
                    // These keys were pressed for the editor, which shares our process group.
                    Message::Signal(SIGINT | SIGQUIT) if was_away => {}
                    Message::Signal(signal) => return Ok(Some(signal)),
                    Message::Prompt(text, threads) => {
                        let threads = glyphs::count(threads, "open thread");
                        let copied = (self.options.copy)(&text);
                        self.app.tell(
                            copied.map(|how| format!("Copied a prompt for {threads} {how}.")),
                        );
                    }
                    message => self.app.hear(message),
                }
            }
            was_away = false;
            self.app.search_on();
            while let Some(event) = typed.pop_front_if(|event| self.app.is_ready_for(event)) {
                self.app.input(event);
                match self.app.request.take() {
                    Some(Request::Quit) => return Ok(None),
                    Some(request) => was_away |= self.grant(request)?,
                    None => {}
                }
                if typed.is_empty() {
                    read_more_keys();
                }
            }
            self.terminal.draw(|frame| draw::screen(frame, &mut self.app))?;
        }
    }

    /// Says whether another program had the terminal.
    fn grant(&mut self, request: Request) -> io::Result<bool> {
        self.app.after_frame();
        match request {
            Request::Quit | Request::Repaint => self.terminal.forget()?,
            Request::Suspend => self.terminal.lend(|| {
                // The whole group, or git would go on waiting for us in the foreground.
                rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)
            })??,
            Request::Editor => {
                let editor = self.app.document.sheet.review().git_program(GitProgram::Editor);
                let edit = |file: &Path| {
                    (self.options.run_editor)(&editor?.unwrap_or_else(|| "vi".to_owned()), file)
                };
                self.terminal.lend(|| self.app.edit_draft(edit))?;
            }
        }
        Ok(request == Request::Editor)
    }
}
