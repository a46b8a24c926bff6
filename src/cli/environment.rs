//! What the environment and the common options say about where we are and who is speaking.

use clap::{Args, ColorChoice};

use crate::error::{Code, Error, Result};
use crate::model::{agent_name, agent_of_shell};
use crate::workspace::Context;

/// A variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn context(common: &Common) -> Result<Context> {
    let detected = || {
        let by_name = || Some(agent_name(&variable("AI_AGENT")?).to_owned());
        let by_shell = || agent_of_shell(|name| variable(name).is_some()).map(str::to_owned);
        variable("GIT_CRIT_AGENT").or_else(by_name).or_else(by_shell)
    };
    let bad_time = |cause: jiff::Error| {
        Code::BadConfig.error(
            format!("GIT_CRIT_NOW is not a time: {cause}"),
            "unset it, or write it as 2027-01-02T10:00:00Z",
        )
    };
    Ok(Context {
        is_confined: false,
        folder: std::env::current_dir()
            .map_err(|cause| Error::io("find the current folder", &cause))?,
        follows_git_environment: true,
        agent: if common.human { None } else { common.agent.clone().or_else(detected) },
        login_name: variable("USER").or_else(|| variable("LOGNAME")),
        base: common.base.clone(),
        branch: common.branch.clone(),
        fixed_time: variable("GIT_CRIT_NOW")
            .map(|time| time.parse::<jiff::Timestamp>().map_err(bad_time))
            .transpose()?
            .map(Into::into),
    })
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Common {
    /// Print JSON, and errors as JSON too
    #[arg(long, global = true)]
    pub json: bool,
    /// Speak as this agent
    #[arg(long, global = true, value_name = "NAME", conflicts_with = "human", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    agent: Option<String>,
    /// Speak as a person, even in an agent's shell
    #[arg(long, global = true)]
    human: bool,
    /// Act on this branch's review, even if the branch was deleted
    #[arg(long, global = true, value_name = "NAME")]
    branch: Option<String>,
    /// Start the change at the merge-base with this revision
    #[arg(long, global = true, value_name = "REV")]
    base: Option<String>,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", num_args = 0..=1, require_equals = true, default_missing_value = "always")]
    pub color: Option<ColorChoice>,
    /// The same as --color=never
    #[arg(long, global = true, hide = true)]
    pub no_color: bool,
}
