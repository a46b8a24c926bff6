//! Puts text on the clipboard of the machine that the person sits at.

use std::process::{Command, Stdio};

use base64::Engine;

use crate::error::Result;

/// How the text gets there.
#[derive(Debug, PartialEq, Eq)]
pub enum Delivery {
    /// This program has taken it.
    Done(&'static str),
    /// The caller must write this to the terminal (OSC 52), which works over SSH too.
    Escape(String),
}

/// Each program, and the variable that says that it can reach a clipboard.
const LOCAL_PROGRAMS: [(Option<&str>, &[&str]); 4] = [
    (None, &["pbcopy"]),
    (Some("WAYLAND_DISPLAY"), &["wl-copy"]),
    (Some("DISPLAY"), &["xclip", "-selection", "clipboard"]),
    (Some("DISPLAY"), &["xsel", "--clipboard", "--input"]),
];

/// By default tmux passes on no escape from a program, but sends its own when asked like this.
const TMUX: (Option<&str>, &[&str]) = (Some("TMUX"), &["tmux", "load-buffer", "-w", "-"]);

/// `is_set` says whether an environment variable is set.
pub fn copy(text: &str, is_set: impl Fn(&str) -> bool) -> Result<Delivery> {
    let is_remote = is_set("SSH_CONNECTION") || is_set("SSH_TTY");
    let local = if is_remote { &[][..] } else { &LOCAL_PROGRAMS };
    for (_, words) in local.iter().chain([&TMUX]).filter(|(sign, _)| sign.is_none_or(&is_set)) {
        // Some stay behind to serve the clipboard, and must not keep our streams open.
        let ran = Command::new(words[0])
            .args(&words[1..])
            .stdin(super::command::as_input(text)?)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status();
        if ran.is_ok_and(|status| status.success()) {
            return Ok(Delivery::Done(words[0]));
        }
    }
    let encoded = base64::engine::general_purpose::STANDARD.encode(text);
    Ok(Delivery::Escape(format!("\x1b]52;c;{encoded}\x07")))
}
