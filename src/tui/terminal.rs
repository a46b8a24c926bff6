//! Takes the terminal over, and gives it back however the program ends.

use std::io::{self, BufWriter, Stdout, Write};
use std::mem::ManuallyDrop;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::terminal::{
    self, BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen,
    LeaveAlternateScreen,
};
use ratatui::crossterm::{cursor, execute, queue};

use super::glyphs::fit;
use super::syntax::THREAD_NAME;
use crate::cache::locked;

/// Presses, drags and the wheel. Crossterm's own command adds every movement, which would wake us.
const MOUSE_ON: &str = "\x1b[?1002h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1002l";
const ASK_FOR_BACKGROUND: &str = "\x1b]11;?\x1b\\";

const SAVE_TITLE: &str = "\x1b[22;2t";
/// A terminal that cannot save a title is left with none, and so shows its own.
const RESTORE_TITLE: &str = "\x1b]2;\x07\x1b[23;2t";

static IS_TAKEN: AtomicBool = AtomicBool::new(false);
/// The title that the window has been given, if any.
static TITLE: Mutex<Option<String>> = Mutex::new(None);

/// The whole terminal, until this is dropped or any thread panics.
/// Ratatui's own clean-up is left out: it panics when the terminal has closed.
pub struct Terminal(ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>);

impl Terminal {
    pub fn take() -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            // A syntax definition that fails only costs its colours.
            if std::thread::current().name() != Some(THREAD_NAME) {
                give_back();
                report(panic);
                std::process::exit(101);
            }
        }));
        let output = BufWriter::with_capacity(1 << 16, io::stdout());
        let backend = CrosstermBackend::new(output);
        let terminal = Self(ManuallyDrop::new(ratatui::Terminal::new(backend)?));
        take_over()?;
        Ok(terminal)
    }

    /// Asks without waiting: the answer arrives among the keys, if the terminal gives one.
    pub fn ask_for_background(&mut self) -> io::Result<()> {
        self.0.backend_mut().write_all(ASK_FOR_BACKGROUND.as_bytes())
    }

    /// It goes out with the next frame.
    pub fn ring(&mut self) -> io::Result<()> {
        self.0.backend_mut().write_all(b"\x07")
    }

    /// It goes out with the next frame.
    pub fn set_title(&mut self, title: &str) -> io::Result<()> {
        let earlier = locked(&TITLE).replace(title.to_owned());
        if earlier.as_deref() == Some(title) {
            return Ok(());
        }
        let save = if earlier.is_none() { SAVE_TITLE } else { "" };
        write!(self.0.backend_mut(), "{save}\x1b]2;{}\x07", fit(title, 200))
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame<'_>)) -> io::Result<()> {
        queue!(self.0.backend_mut(), BeginSynchronizedUpdate)?;
        self.0.draw(draw)?;
        execute!(self.0.backend_mut(), EndSynchronizedUpdate)
    }

    /// Makes the next frame paint every cell.
    pub fn repaint(&mut self) -> io::Result<()> {
        let area = self.0.get_frame().area();
        self.0.resize(area)
    }

    /// Lends the terminal out as it was found.
    pub fn lend<T>(&mut self, work: impl FnOnce() -> T) -> io::Result<T> {
        give_back();
        let result = work();
        take_over()?;
        self.repaint()?;
        Ok(result)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

fn take_over() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    IS_TAKEN.store(true, Ordering::SeqCst);
    queue!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste)?;
    write!(io::stdout(), "{MOUSE_ON}")
}

fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        // If the terminal has closed, there is nothing to restore.
        let title = if locked(&TITLE).take().is_some() { RESTORE_TITLE } else { "" };
        let _ = write!(io::stdout(), "{MOUSE_OFF}{title}");
        let _ = queue!(io::stdout(), EndSynchronizedUpdate, DisableBracketedPaste);
        let _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}
