//! Starts a full-screen program on a pseudo-terminal, and times its first screen.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Child;
use std::time::Instant;

use bstr::ByteSlice;
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};

use crate::measure::milliseconds;
use crate::repo::Repo;

/// What a real terminal answers at once, so that no program waits out a timeout.
const ANSWERS: [(&str, &str); 4] = [
    ("\x1b]10;?", "\x1b]10;rgb:ffff/ffff/ffff\x1b\\"),
    ("\x1b]11;?", "\x1b]11;rgb:0000/0000/0000\x1b\\"),
    ("\x1b[6n", "\x1b[1;1R"),
    ("\x1b[c", "\x1b[?62c"),
];

/// A program that has drawn its first screen. It is killed when this is dropped.
pub struct Screen {
    child: Child,
    _terminal: File,
    pub milliseconds: f64,
}

impl Screen {
    /// Waits until a line of the diff has been drawn.
    pub fn open(repo: &Repo, command_line: &str) -> Self {
        let ours =
            openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).expect("there is a free terminal");
        grantpt(&ours).and_then(|()| unlockpt(&ours)).expect("the terminal is ours");
        tcsetwinsize(&ours, Winsize { ws_row: 50, ws_col: 160, ws_xpixel: 0, ws_ypixel: 0 })
            .expect("it can be sized");
        let name =
            ptsname(&ours, Vec::new()).expect("it has a name").to_string_lossy().into_owned();
        let theirs =
            || File::options().read(true).write(true).open(&name).expect("it can be opened");
        let mut command = repo.command("setsid", &format!("--ctty {command_line}"));
        command.stdin(theirs()).stdout(theirs()).stderr(theirs());
        let mut terminal = File::from(ours);
        let started = Instant::now();
        let child = command.spawn().expect("setsid is installed");
        drop(command);
        let (mut drawn, mut chunk) = (Vec::new(), [0; 1 << 14]);
        while !drawn.contains_str("edit ") {
            let count = terminal.read(&mut chunk).unwrap_or(0);
            assert!(count > 0, "{command_line} ended: {}", drawn.as_bstr());
            for (_, answer) in
                ANSWERS.iter().filter(|(query, _)| chunk[..count].contains_str(query))
            {
                terminal.write_all(answer.as_bytes()).expect("the terminal takes input");
            }
            drawn.extend(&chunk[..count]);
        }
        Self { milliseconds: milliseconds(started), child, _terminal: terminal }
    }

    /// In MB, until now.
    pub fn peak_memory(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))
            .expect("it is running");
        let kilobytes = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?.trim().trim_end_matches(" kB").parse::<f64>().ok()
        });
        kilobytes.expect("Linux reports it") / 1024.0
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
