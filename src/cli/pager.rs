//! Git's pager: the one that we start, and the one that git has started for `pager.crit` or `-p`.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::environment::variable;
use crate::error::{Error, Result};
use crate::workspace::Workspace;

/// The pager that `git COMMAND` would start, if any.
pub fn start(workspace: &Workspace, like_command: &str) -> Result<Option<Child>> {
    let Some(pager) = workspace.git_pager(&["crit", like_command])? else { return Ok(None) };
    super::progress::stop();
    let mut command = Command::new("sh");
    command.args(["-c", &pager]).stdin(Stdio::piped());
    // The same defaults as git's: keep colours, and quit at once if one screen is enough.
    let defaults = [("LESS", "FRX"), ("LV", "-c")].into_iter();
    command.envs(defaults.filter(|(name, _)| std::env::var_os(name).is_none()));
    let failed = |cause| Error::io(format_args!("start the pager '{pager}'"), &cause);
    command.spawn().map(Some).map_err(failed)
}

pub fn is_started_by_git() -> bool {
    variable("GIT_PAGER_IN_USE").is_some()
}

/// For a screen or an editor: writes to the terminal from now on, and not to git's pager.
pub fn bypass() {
    if is_started_by_git()
        && !io::stdout().is_terminal()
        && let Ok(name) = rustix::termios::ttyname(io::stdin(), Vec::new())
        && let Ok(terminal) = File::options().read(true).write(true).open(&*name.to_string_lossy())
    {
        // A pager sets the terminal's modes as it starts, which must not undo ours, and gives no sign.
        std::thread::sleep(Duration::from_millis(200));
        // If this fails, the caller finds no terminal and says so.
        let _ = rustix::stdio::dup2_stdout(&terminal).and(rustix::stdio::dup2_stderr(&terminal));
    }
}
