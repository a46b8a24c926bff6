//! What git's own variables and installation say, where gix does not look.

use std::env;
use std::ffi::OsString;

use gix::pathspec::{Defaults, MagicSignature};

/// Whether `git -c` has set anything.
pub fn has_command_line_settings() -> bool {
    env::var_os("GIT_CONFIG_PARAMETERS").is_some()
}

/// `git commit -a` gives its hooks an index of their own, with what will be committed.
pub fn index_file() -> Option<OsString> {
    env::var_os("GIT_INDEX_FILE").filter(|file| !file.is_empty())
}

/// The user's value of a variable that we set for the git commands that we run.
pub fn users_own(name: &str) -> Option<OsString> {
    env::var_os(name)
}

/// `git --icase-pathspecs`
pub fn paths_ignore_case() -> bool {
    Defaults::from_environment(&mut |name| env::var_os(name))
        .is_ok_and(|defaults| defaults.signature.contains(MagicSignature::ICASE))
}

/// Whether git's system-wide settings are those that gix reads. Their place is built into git:
/// `/etc` for one in `/usr`, and otherwise that or an `etc` above it. Apple's has a second file.
pub fn has_usual_system_file() -> bool {
    if gix::config::Source::System.storage_location(&mut |name| env::var_os(name)).is_none() {
        // `GIT_CONFIG_NOSYSTEM`
        return true;
    } else if cfg!(target_os = "macos") {
        return false;
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&path).map(|folder| folder.join("git")).find(|git| git.is_file());
    let Some(git) = found.and_then(|git| git.canonicalize().ok()) else { return true };
    (git.starts_with("/usr") && !git.starts_with("/usr/local"))
        || !git.ancestors().any(|prefix| prefix.join("etc/gitconfig").exists())
}
