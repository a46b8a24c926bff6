//! `GIT_CRIT_TRACE`: each git command, how it ended, and how long it took.

use std::ffi::OsStr;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Output};
use std::time::Duration;

use crate::text::safe;

/// As with `GIT_TRACE`, `1` writes to stderr, and an absolute path appends to that file.
pub fn trace(command: &Command, ended: &io::Result<Output>, took: Duration) {
    let Some(target) = std::env::var_os("GIT_CRIT_TRACE") else { return };
    let words = shell_words::join(command.get_args().map(OsStr::to_string_lossy));
    let ended = ended.as_ref().map_or_else(ToString::to_string, |output| output.status.to_string());
    let milliseconds = took.as_secs_f64() * 1000.0;
    let line = format!("trace: git {} ({ended}, {milliseconds:.1} ms)\n", safe::line(&words));
    // A trace that cannot be written must not fail the command.
    if Path::new(&target).is_absolute() {
        let file = OpenOptions::new().create(true).append(true).open(target);
        let _ = file.and_then(|mut file| file.write_all(line.as_bytes()));
    } else if !["", "0", "false"].iter().any(|off| target.eq_ignore_ascii_case(off)) {
        let _ = io::stderr().write_all(line.as_bytes());
    }
}
