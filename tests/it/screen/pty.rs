//! A terminal for a program under test.

use std::fs::File;
use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, LocalModes, Winsize};

use crate::sandbox::{BINARY, Sandbox};

const PATIENCE: Duration = Duration::from_secs(30);
const END_OF_FRAME: &[u8] = b"\x1b[?2026l";

pub struct Pty {
    pub child: Child,
    master: Option<File>,
    /// Kept open, so that the terminal's settings can be read after the program has ended.
    slave: File,
    parser: vt100::Parser,
    /// All that the program has written, and how much of it the emulator has been given.
    pub output: Vec<u8>,
    parsed: usize,
}

fn cells(count: u16) -> NonZeroU16 {
    NonZeroU16::new(count).unwrap()
}

impl Sandbox {
    /// `git crit review` at 80x24 without colours, once it has drawn all that it opens with.
    pub fn screen(&self, arguments: &str) -> Pty {
        self.env("NO_COLOR", "1").screen_sized(arguments, 80, 24)
    }

    pub fn screen_sized(&self, arguments: &str, columns: u16, rows: u16) -> Pty {
        let mut command = self.std_command(BINARY);
        command.arg("review").args(shell_words::split(arguments).unwrap());
        let mut screen = Pty::start(command, columns, rows);
        // The window gets its title once it is known whose turn it is.
        screen.until("a title", |screen| screen.title().is_some());
        screen
    }
}

impl Pty {
    pub fn start(mut command: Command, columns: u16, rows: u16) -> Self {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC).unwrap();
        pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).unwrap();
        let flags =
            rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
        let name = pty::ptsname(&master, Vec::new()).unwrap();
        let slave = File::from(rustix::fs::open(name, flags, rustix::fs::Mode::empty()).unwrap());
        set_size(&slave, columns, rows);
        let end = || slave.try_clone().unwrap();
        command.env("TERM", "xterm-256color").stdin(end()).stdout(end()).stderr(end());
        let terminal = end();
        let take_terminal = move || {
            rustix::process::setsid()?;
            Ok(rustix::process::ioctl_tiocsctty(&terminal)?)
        };
        // SAFETY: between fork and exec this only makes two system calls.
        let child = unsafe { command.pre_exec(take_terminal) }.spawn().unwrap();
        let parser = vt100::Parser::new(cells(rows), cells(columns), 0);
        Self { child, master: Some(master.into()), slave, parser, output: Vec::new(), parsed: 0 }
    }

    pub fn keys(&mut self, keys: &str) -> &mut Self {
        self.master.as_ref().unwrap().write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.parser.set_size(cells(rows), cells(columns));
        set_size(&self.slave, columns, rows);
        self
    }

    /// Says whether anything came.
    pub fn read_for(&mut self, time: Duration) -> bool {
        let Some(mut master) = self.master.as_ref() else { return false };
        let mut waited = [PollFd::new(master, PollFlags::IN)];
        if rustix::event::poll(&mut waited, Some(&Timespec::try_from(time).unwrap())) != Ok(1) {
            return false;
        }
        let mut bytes = [0; 1 << 14];
        let count = master.read(&mut bytes).unwrap_or(0);
        self.output.extend(&bytes[..count]);
        count > 0
    }

    /// Reads to the end of the next frame. The emulator is never shown half of one.
    #[track_caller]
    pub fn next_frame(&mut self, deadline: Instant, wanted: &str) -> Instant {
        loop {
            if let Some(end) = memchr::memmem::find(&self.output[self.parsed..], END_OF_FRAME) {
                let (arrived, end) = (Instant::now(), self.parsed + end + END_OF_FRAME.len());
                self.parser.process(&self.output[self.parsed..end]);
                self.parsed = end;
                return arrived;
            }
            let is_over = !self.read_for(Duration::from_millis(50))
                && self.child.try_wait().unwrap().is_some();
            let rest = String::from_utf8_lossy(&self.output[self.parsed..]);
            assert!(
                !is_over && Instant::now() < deadline,
                "never saw {wanted}:\n{}\n{rest}",
                self.text()
            );
        }
    }

    /// Shows the emulator every frame that has been read.
    pub fn skip_frames(&mut self) {
        while memchr::memmem::find(&self.output[self.parsed..], END_OF_FRAME).is_some() {
            self.next_frame(Instant::now(), "a frame");
        }
    }

    #[track_caller]
    pub fn until(&mut self, wanted: &str, is_met: impl Fn(&Self) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while !is_met(self) {
            self.next_frame(deadline, wanted);
        }
        self
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        self.until(text, |screen| screen.text().contains(text))
    }

    #[track_caller]
    pub fn loses(&mut self, text: &str) -> &mut Self {
        self.until(&format!("the end of {text}"), |screen| !screen.text().contains(text))
    }

    #[track_caller]
    pub fn is_on(&mut self, text: &str) -> &mut Self {
        self.until(&format!("the cursor on {text}"), |screen| screen.cursor_row().1.contains(text))
    }

    /// The window's title as of the last frame that the emulator was shown.
    pub fn title(&self) -> Option<String> {
        let output = String::from_utf8_lossy(&self.output[..self.parsed]);
        Some(output.rsplit_once("\x1b]2;")?.1.split('\x07').next()?.to_owned())
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn text(&self) -> String {
        let rows = self.screen().rows(0, self.screen().size().1.get());
        rows.map(|row| row.trim_end().to_owned() + "\n").collect()
    }

    pub fn cursor_row(&self) -> (usize, String) {
        let text = self.text();
        let found = text.lines().enumerate().find(|(_, row)| row.contains('▌'));
        found.map(|(number, row)| (number, row.to_owned())).unwrap_or_default()
    }

    /// The row and column at which some text starts, if no wide character comes before it.
    #[track_caller]
    pub fn find(&self, text: &str) -> (u16, u16) {
        let place = |(row, line): (usize, &str)| {
            Some((row as u16, line[..line.find(text)?].chars().count() as u16))
        };
        self.text()
            .lines()
            .enumerate()
            .find_map(place)
            .unwrap_or_else(|| panic!("no {text} in\n{}", self.text()))
    }

    #[track_caller]
    pub fn cell(&self, text: &str) -> &vt100::Cell {
        let (row, column) = self.find(text);
        self.screen().cell(row, column).unwrap()
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        rustix::process::kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    /// As closing the window does.
    pub fn hang_up(&mut self) -> &mut Self {
        self.master = None;
        self
    }

    #[track_caller]
    pub fn ends(&mut self) -> ExitStatus {
        let deadline = Instant::now() + PATIENCE;
        while self.child.try_wait().unwrap().is_none() {
            assert!(Instant::now() < deadline, "it did not end:\n{}", self.text());
            if !self.read_for(Duration::ZERO) {
                std::thread::sleep(Duration::from_millis(5));
            }
        }
        while self.read_for(Duration::from_millis(20)) {}
        self.parser.process(&self.output[self.parsed..]);
        self.parsed = self.output.len();
        self.child.wait().unwrap()
    }

    #[track_caller]
    pub fn quit(&mut self) {
        assert!(self.keys("q").ends().success(), "{}", self.text());
    }

    fn is_cooked(&self) -> bool {
        let modes = termios::tcgetattr(&self.slave).unwrap().local_modes;
        modes.contains(LocalModes::ICANON | LocalModes::ECHO)
    }

    /// Waits until the program has written this, in a frame or not.
    #[track_caller]
    pub fn writes(&mut self, text: &str) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while memchr::memmem::find(&self.output, text.as_bytes()).is_none() {
            assert!(Instant::now() < deadline, "it never wrote {text:?}");
            self.read_for(Duration::from_millis(50));
        }
        self
    }

    /// Whether the terminal is as a shell expects it.
    pub fn is_restored(&self) -> bool {
        let screen = self.screen();
        self.is_cooked()
            && !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste())
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    }
}

fn set_size(terminal: &File, columns: u16, rows: u16) {
    let size = Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
    termios::tcsetwinsize(terminal, size).unwrap();
}

impl Drop for Pty {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
