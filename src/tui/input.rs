//! Keys, signals and the terminal's closing, each awaited on a thread so that nothing polls.

use std::io;
use std::time::Duration;

use crossbeam_channel::Sender;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use rustix::event::{PollFd, PollFlags};
use rustix::termios::{self, OptionalActions};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::theme::Background;
use super::update::Update;

/// Sends what has been typed, in batches. After each it reads nothing until it is told to go on,
/// so that an editor started by a key has the keyboard to itself.
pub fn read_keys(updates: Sender<Update>) -> Sender<()> {
    let (go_on, permission) = crossbeam_channel::unbounded();
    std::thread::spawn(move || {
        while let Ok(events) = read_batch() {
            if updates.send(Update::Input(events)).is_err() || permission.recv().is_err() {
                return;
            }
        }
        let _ = updates.send(Update::Signal(SIGHUP));
    });
    go_on
}

fn read_batch() -> io::Result<Vec<Event>> {
    let mut events = vec![event::read()?];
    while event::poll(Duration::ZERO)? {
        events.push(event::read()?);
    }
    // Crossterm waits for an edge, and misses what arrived along with a resize or in a long burst.
    // Setting the terminal's modes, even as they are, makes the kernel announce it again.
    if rustix::io::ioctl_fionread(io::stdin())? > 0 {
        termios::tcsetattr(io::stdin(), OptionalActions::Now, &termios::tcgetattr(io::stdin())?)?;
    }
    Ok(events)
}

pub fn catch_signals(updates: &Sender<Update>) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let (on_signal, on_closing) = (updates.clone(), updates.clone());
    std::thread::spawn(move || {
        signals.forever().try_for_each(|signal| on_signal.send(Update::Signal(signal)).ok())
    });
    // SIGHUP does not reach every process of a closed terminal, and crossterm would read on for ever.
    std::thread::spawn(move || {
        let stdin = io::stdin();
        let mut terminal = [PollFd::new(&stdin, PollFlags::empty())];
        let waited = rustix::io::retry_on_intr(|| rustix::event::poll(&mut terminal, None));
        if waited.is_ok() && terminal[0].revents().contains(PollFlags::HUP) {
            let _ = on_closing.send(Update::Signal(SIGHUP));
        }
    });
    Ok(())
}

/// Picks the terminal's answer about its background out of the keys, as which crossterm reads it:
/// Alt-], `11;rgb:RRRR/GGGG/BBBB`, and Alt-\ or Ctrl-G.
#[derive(Default)]
pub struct BackgroundAnswer(Option<String>);

pub enum Received {
    Key,
    PartOfAnswer,
    Answer(Background),
}

impl BackgroundAnswer {
    pub fn read(&mut self, key: &KeyEvent) -> Received {
        let is_plain = key.modifiers.difference(KeyModifiers::SHIFT).is_empty();
        match (self.0.take(), key.code) {
            (_, KeyCode::Char(']')) if key.modifiers == KeyModifiers::ALT => {
                self.0 = Some(String::new());
                Received::PartOfAnswer
            }
            (Some(mut answer), KeyCode::Char(c)) if is_plain && c != '\\' => {
                answer.push(c);
                let is_answer =
                    answer.len() < 40 && answer.bytes().zip(*b"11;").all(|(a, b)| a == b);
                self.0 = is_answer.then_some(answer);
                if is_answer { Received::PartOfAnswer } else { Received::Key }
            }
            (Some(answer), KeyCode::Char('\\' | 'g')) => {
                background_in(&answer).map_or(Received::PartOfAnswer, Received::Answer)
            }
            _ => Received::Key,
        }
    }
}

fn background_in(answer: &str) -> Option<Background> {
    let level = |(digits, weight): (&str, f32)| {
        let full = 16_f32.powi(i32::try_from(digits.len()).ok()?) - 1.0;
        Some(weight * f32::from(u16::from_str_radix(digits, 16).ok()?) / full)
    };
    let channels = answer.split_once(':')?.1.split('/').zip([0.3, 0.59, 0.11]);
    let brightness: f32 = channels.map(level).sum::<Option<f32>>()?;
    Some(if brightness > 0.5 { Background::Light } else { Background::Dark })
}
