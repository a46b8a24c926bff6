//! What the environment says about where we are and who is speaking.

use super::Common;
use crate::error::{Code, Error, Result};
use crate::review::Context;

/// Variables that agents set in their shells. `CLAUDECODE` is not one: a person's IDE terminal has it too.
const AGENT_SHELLS: [(&str, &str); 6] = [
    ("CLAUDE_CODE_CHILD_SESSION", "claude"),
    ("CODEX_THREAD_ID", "codex"),
    ("CURSOR_AGENT", "cursor"),
    ("GEMINI_CLI", "gemini"),
    ("COPILOT_CLI", "copilot"),
    ("OPENCODE", "opencode"),
];

/// A variable that is set and not empty.
pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// What `git -c key=value crit` set. Git writes each as `'key'='value'`, or as `'key'=` for a bare
/// key, which means true.
fn git_settings() -> Vec<String> {
    let quoted = variable("GIT_CONFIG_PARAMETERS").unwrap_or_default() + " ";
    // A quote inside a value is written '\'' and so never follows a character of a key.
    let pieces = quoted.split_inclusive("'= ").map(|piece| match piece.strip_suffix("'= ") {
        Some(start) if start.ends_with(|c: char| c.is_ascii_alphanumeric()) => {
            format!("{start}'=true ")
        }
        _ => piece.to_owned(),
    });
    shell_words::split(&pieces.collect::<String>()).unwrap_or_default()
}

pub(super) fn context(common: &Common) -> Result<Context> {
    let detected = || {
        let by_shell = || {
            AGENT_SHELLS
                .iter()
                .find(|(name, _)| variable(name).is_some())
                .map(|(_, agent)| (*agent).to_owned())
        };
        variable("GIT_CRIT_AGENT").or_else(|| variable("AI_AGENT")).or_else(by_shell)
    };
    let bad_time = |cause: jiff::Error| {
        Error::new(
            Code::BadConfig,
            format!("GIT_CRIT_NOW is not a time: {cause}"),
            "unset it, or write it as 2027-01-02T10:00:00Z",
        )
    };
    Ok(Context {
        folder: std::env::current_dir()
            .map_err(|cause| Error::io("find the current folder", &cause))?,
        follows_git_environment: true,
        git_settings: git_settings(),
        agent: common.agent.clone().or_else(detected).filter(|_| !common.human),
        login_name: variable("USER").or_else(|| variable("LOGNAME")),
        base: common.base.clone(),
        branch: common.branch.clone(),
        fixed_time: variable("GIT_CRIT_NOW")
            .map(|time| time.parse::<jiff::Timestamp>().map_err(bad_time))
            .transpose()?
            .map(Into::into),
    })
}
