//! The full-screen reviewer. One thread answers keys and draws; all else reaches it as an update.

mod app;
mod attention;
mod card;
mod composer;
mod draw;
mod files;
mod glyphs;
mod input;
mod keys;
mod markdown;
mod page;
mod pane;
mod picker;
mod question;
mod search;
mod syntax;
mod terminal;
pub mod theme;
mod threads;
mod update;
mod worker;

use std::collections::VecDeque;
use std::io;
use std::path::Path;

use crossbeam_channel::Receiver;
use signal_hook::consts::{SIGINT, SIGQUIT};

use self::app::{App, TerminalRequest};
use self::update::Update;
use crate::document::{Document, DocumentRequest};
use crate::error::{Code, Error, Result};
use crate::ops;
use crate::text::editors::at_line;
use crate::text::plural::count;
use crate::workspace::Workspace;

pub use self::terminal::Terminal;
pub use self::theme::{Background, Colors};

/// What the command line knows of the surroundings.
pub struct ScreenOptions {
    pub colors: Colors,
    pub hides_whitespace: bool,
    /// None to ask the terminal.
    pub background: Option<Background>,
    /// Runs an editor's command on a file.
    pub run_editor: fn(&str, &Path) -> Result<()>,
    /// Puts text on the clipboard, and says how.
    pub copy: fn(&str) -> Result<String>,
}

/// Shows the review until the person quits. `workspace` must not have looked at the working tree yet.
pub fn run(workspace: Workspace, wanted: DocumentRequest, options: ScreenOptions) -> Result<()> {
    let failed = |cause: io::Error| Error::io("use the terminal", &cause);
    if workspace.actor().is_agent() {
        return Err(Code::NotAllowed.error(
            format!("the review screen is for a person, and this is {}", workspace.actor().name),
            "if you are a person in an agent's shell, add --human",
        ));
    }
    let (sender, updates) = crossbeam_channel::unbounded();
    let document = Document::of(workspace, &wanted)?;
    let mut app = App::new(document, wanted, options.colors, options.background, sender.clone());
    app.pane.hides_whitespace = options.hides_whitespace;
    input::catch_signals(&sender).map_err(failed)?;
    let mut terminal = Terminal::take().map_err(failed)?;
    if options.background.is_none() && options.colors != Colors::None {
        terminal.ask_for_background().map_err(failed)?;
    }
    terminal.draw(|frame| draw::screen(frame, &mut app)).map_err(failed)?;
    app.start();
    let go_on = input::read_keys(sender);
    let mut screen = Screen { app, terminal, updates, options };
    let ending = screen.serve(|| go_on.send(()).unwrap_or_default());

    let Screen { app, terminal, updates, .. } = screen;
    drop(terminal);
    let unfinished = app.finish(&updates);
    if let Some(signal) = ending.map_err(failed)? {
        // The shell should see that the signal was what ended us.
        signal_hook::low_level::emulate_default_handler(signal).map_err(failed)?;
    }
    unfinished
}

struct Screen {
    app: App,
    terminal: Terminal,
    updates: Receiver<Update>,
    options: ScreenOptions,
}

impl Screen {
    /// Returns the signal that ended it, if one did.
    fn serve(&mut self, read_more_keys: impl Fn()) -> io::Result<Option<i32>> {
        let (mut typed, mut was_away) = (VecDeque::new(), false);
        loop {
            self.app.after_frame();
            app::hunks::ask_for_moves(&mut self.app);
            let is_busy =
                self.app.search.is_some() || self.app.count_matches(|| !self.updates.is_empty());
            let first = if is_busy { None } else { self.updates.recv().ok() };
            for update in first.into_iter().chain(self.updates.try_iter()) {
                match update {
                    Update::Input(events) => typed.extend(events),
                    // These keys were pressed for the editor, which shares our process group.
                    Update::Signal(SIGINT | SIGQUIT) if was_away => {}
                    Update::Signal(signal) => return Ok(Some(signal)),
                    Update::Prompt(text, threads) => {
                        let threads = count(threads, "open thread");
                        let copied = |how| format!("Copied a prompt for {threads} {how}.");
                        self.app.show_outcome((self.options.copy)(&text).map(copied));
                    }
                    Update::Rejected(rejected) => app::hunks::after_reject(&mut self.app, rejected),
                    Update::Moves(found) => app::hunks::show_moves(&mut self.app, found),
                    Update::Question(asked) => app::question::ask(&mut self.app, asked),
                    Update::Opened(opened) => app::inbox::show(&mut self.app, opened),
                    Update::Submitted(ended) => {
                        app::question::after_submit(&mut self.app, ended.0, ended.1)
                    }
                    update => self.app.update(update),
                }
            }
            was_away = false;
            self.app.resume_search();
            while let Some(event) = typed.pop_front_if(|event| self.app.is_ready_for(event)) {
                self.app.input(event);
                match self.app.request.take() {
                    Some(TerminalRequest::Quit) => return Ok(None),
                    Some(request) => was_away |= self.handle(request)?,
                    None => {}
                }
                if typed.is_empty() {
                    read_more_keys();
                }
            }
            if std::mem::take(&mut self.app.attention.should_ring) {
                self.terminal.ring()?;
            }
            if let Some(title) = &self.app.attention.title {
                self.terminal.set_title(title)?;
            }
            self.terminal.draw(|frame| draw::screen(frame, &mut self.app))?;
        }
    }

    /// Says whether another program had the terminal.
    fn handle(&mut self, request: TerminalRequest) -> io::Result<bool> {
        self.app.after_frame();
        match request {
            TerminalRequest::Quit | TerminalRequest::Repaint => self.terminal.repaint()?,
            TerminalRequest::Suspend => self.terminal.lend(|| {
                // The whole group, or git would go on waiting for us in the foreground.
                rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)
            })??,
            TerminalRequest::Editor => {
                let editor = self.editor();
                let edit = |file: &Path| (self.options.run_editor)(&editor?, file);
                self.terminal.lend(|| self.app.edit_draft(edit))?;
            }
            TerminalRequest::EditFile => self.edit_file()?,
        }
        Ok(matches!(request, TerminalRequest::Editor | TerminalRequest::EditFile))
    }

    fn edit_file(&mut self) -> io::Result<()> {
        let pane = &self.app.pane;
        let (path, seen) = (&pane.file().change.path, pane.nearest_line());
        let place =
            ops::place_on_disk(&pane.document.workspace, &pane.document.sides, path, seen.as_ref());
        match place.and_then(|(file, line)| Ok(at_line(&self.editor()?, &file, line))) {
            Ok((editor, file)) => {
                if let Err(error) =
                    self.terminal.lend(|| (self.options.run_editor)(&editor, &file))?
                {
                    let hint = "choose another with `git config core.editor`".to_owned();
                    self.app.show_outcome(Err(Error { hint, ..error }));
                }
            }
            Err(error) => self.app.show_outcome(Err(error)),
        }
        Ok(())
    }

    fn editor(&self) -> Result<String> {
        let editor = self.app.pane.document.workspace.git_program("GIT_EDITOR")?;
        Ok(editor.unwrap_or_else(|| "vi".to_owned()))
    }
}
