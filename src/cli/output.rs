//! Data goes to stdout, through git's pager and in git's colours. Talk goes to stderr.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::{Child, ExitCode};
use std::sync::Arc;

use clap::ColorChoice;
use serde::Serialize;

use super::environment::variable;
use super::palette::Palette;
use super::{pager, progress};
use crate::document::{self, Envelope, VERSION};
use crate::error::{Error, Result};
use crate::model::{LeftOut, RepoPath};
use crate::ops::ThreadReport;
use crate::text::plural::some_of;
use crate::text::safe;
use crate::workspace::{Workspace, typed_path};

/// How much is gathered before it is written.
const CHUNK: usize = 1 << 16;

#[derive(Serialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    more: T,
}

pub struct Output {
    pub is_json: bool,
    /// A person is reading, directly or through a pager.
    pub is_terminal: bool,
    pub palette: Palette,
    color: Option<ColorChoice>,
    /// The current folder, from the repository's root.
    folder: PathBuf,
    buffer: Vec<u8>,
    pager: Option<Child>,
    failure: Option<io::Error>,
    is_answer_no: bool,
}

impl Output {
    pub fn new(is_json: bool, color: Option<ColorChoice>) -> Self {
        Self {
            is_json,
            is_terminal: io::stdout().is_terminal() || pager::is_started_by_git(),
            palette: Palette::default(),
            color,
            folder: PathBuf::new(),
            buffer: Vec::new(),
            pager: None,
            failure: None,
            is_answer_no: false,
        }
    }

    pub fn follow_settings(&mut self, workspace: &Workspace) {
        self.folder = typed_path(workspace, ".").unwrap_or_default().as_path().to_owned();
        let is_paged =
            self.pager.is_some() || (pager::is_started_by_git() && !io::stdout().is_terminal());
        let pager_lacks_color = is_paged && workspace.is_git_setting_off("color.pager");
        let is_on = |keys: &[&str]| {
            let set = keys.iter().find_map(|key| Some(workspace.git_setting(key)?.to_lowercase()));
            match (self.color, set.as_deref()) {
                (Some(ColorChoice::Always), _) => true,
                (Some(ColorChoice::Never), _)
                | (None, Some("never" | "false" | "no" | "off" | "0")) => false,
                _ if variable("NO_COLOR").is_some() => false,
                (None, Some("always")) => true,
                _ if pager_lacks_color => false,
                _ => self.is_terminal && variable("TERM").is_some_and(|term| term != "dumb"),
            }
        };
        let (text, diffs) =
            (is_on(&["color.crit", "color.ui"]), is_on(&["color.crit", "color.diff", "color.ui"]));
        self.palette = Palette::new(text, diffs, |key| workspace.git_setting(key));
    }

    /// The columns that a table may fill. Piped output is never cut.
    pub fn width(&self) -> Option<usize> {
        if !self.is_terminal {
            return None;
        }
        let measured = || terminal_size::terminal_size().map(|(width, _)| usize::from(width.0));
        Some(variable("COLUMNS").and_then(|it| it.parse().ok()).or_else(measured).unwrap_or(80))
    }

    /// Git runs a hook at the top, and tells it where the person is.
    pub fn follow_hook_prefix(&mut self) {
        self.folder = variable("GIT_PREFIX").unwrap_or_default().into();
    }

    /// A path as it would be typed here.
    pub fn path(&self, path: &RepoPath) -> String {
        let relative = pathdiff::diff_paths(path.as_path(), &self.folder).unwrap_or_default();
        let relative = RepoPath::new(relative.into_os_string().into_encoded_bytes());
        if relative.is_root() { ".".to_owned() } else { relative.to_string() }
    }

    /// Sends what follows through the pager of that command of git's, if a person is reading.
    pub fn page(&mut self, workspace: &Workspace, like_command: &str) -> Result<()> {
        if !self.is_json && io::stdout().is_terminal() {
            self.pager = pager::start(workspace, like_command)?;
            self.follow_settings(workspace);
        }
        Ok(())
    }

    /// One line of data. The caller has made users' text safe.
    pub fn line(&mut self, line: impl Display) {
        let _ = writeln!(self.buffer, "{line}");
        if self.buffer.len() >= CHUNK {
            self.flush();
        }
    }

    pub fn lines(&mut self, lines: impl IntoIterator<Item = impl Display>) {
        for line in lines {
            self.line(line);
        }
    }

    /// Data exactly as given, such as a patch for `git apply`.
    pub fn bytes(&mut self, bytes: &[u8]) {
        if self.buffer.len() + bytes.len() < CHUNK {
            return self.buffer.extend_from_slice(bytes);
        }
        self.flush();
        self.write(bytes);
    }

    /// Indented for a person, and on one line for a program.
    pub fn json(&mut self, value: &impl Serialize) {
        let encode = if self.is_terminal { serde_json::to_vec_pretty } else { serde_json::to_vec };
        self.bytes(&safe::json(encode(value).expect("views are plain data")));
        self.bytes(b"\n");
    }

    /// `{"version", "branch"}`, and the fields of `more`.
    pub fn answer(&mut self, workspace: &Workspace, more: impl Serialize) {
        self.json(&Envelope::of(workspace, more));
    }

    /// `{"version"}`, and the fields of `more`, for an answer that is about no branch.
    pub fn versioned(&mut self, more: impl Serialize) {
        self.json(&Versioned { version: VERSION, more });
    }

    /// The first few of these paths.
    pub fn some_paths(&self, paths: &[RepoPath]) -> String {
        some_of(paths.iter().map(|path| self.path(path)))
    }

    pub fn note_warnings(&mut self, report: &ThreadReport) {
        for warning in document::warning_texts(report, |path| self.path(path)) {
            self.note(warning);
        }
    }

    pub fn note_left_out(&mut self, left_out: &[LeftOut]) {
        if let Some(text) = document::left_out_text(left_out, |path| self.path(path)) {
            self.note(text);
        }
    }

    /// A remark for a person. With `--json` there are none.
    pub fn note(&mut self, text: impl Display) {
        if !self.is_json {
            self.flush();
            say("", &text.to_string());
        }
    }

    /// What to do next.
    pub fn hint(&mut self, text: impl Display) {
        self.note(format_args!("hint: {text}"));
    }

    /// Something that a program's user must hear of too.
    pub fn warn(&mut self, text: impl Display) {
        self.flush();
        say("warning: ", &text.to_string());
    }

    /// Makes the exit status 1.
    pub fn answer_no(&mut self) {
        self.is_answer_no = true;
    }

    /// Whether the reader has gone, so that there is no point in rendering more.
    pub fn is_closed(&self) -> bool {
        self.failure.is_some()
    }

    pub fn flush(&mut self) {
        let mut buffer = std::mem::take(&mut self.buffer);
        self.write(&buffer);
        buffer.clear();
        self.buffer = buffer;
    }

    fn write(&mut self, bytes: &[u8]) {
        if self.failure.is_none() && !bytes.is_empty() {
            progress::stop();
            let written = match self.pager.as_mut().and_then(|pager| pager.stdin.as_mut()) {
                Some(pager) => pager.write_all(bytes),
                None => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            };
            self.failure = written.err();
        }
    }

    pub fn finish(mut self, result: Result<()>) -> ExitCode {
        progress::stop();
        self.flush();
        if let Some(mut pager) = self.pager.take() {
            // Ctrl-C is the pager's to answer: if we left first, the shell would take the terminal from it.
            let _ = signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::default());
            let _ = pager.wait();
        }
        let unwritten =
            self.failure.take().filter(|cause| cause.kind() != io::ErrorKind::BrokenPipe);
        let unwritten = unwritten.map(|cause| Error::io("write the output", &cause));
        let Some(error) = result.err().or(unwritten) else {
            return ExitCode::from(u8::from(self.is_answer_no));
        };
        if self.is_json {
            let encoded =
                safe::json(serde_json::json!({ "error": error }).to_string().into_bytes());
            let _ = io::stderr().write_all(&[&encoded[..], b"\n"].concat());
        } else {
            say("error: ", &error.message);
            for line in error.hint.lines() {
                say("hint: ", line);
            }
        }
        ExitCode::from(2)
    }
}

fn say(prefix: &str, text: &str) {
    progress::stop();
    // With stderr closed there is nobody to tell.
    let _ = io::stderr().write_all(format!("{prefix}{}\n", safe::lines(text)).as_bytes());
}
