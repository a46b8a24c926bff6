//! `crit.*` in git config, over the team's defaults in `.git-crit.toml`.

use std::sync::Arc;

use serde::Deserialize;

use crate::error::{Code, Result};
use crate::git::{self, Repo, UntrackedLimits};
use crate::limits::MIB;
use crate::text::lines::{Text, decode};

const TEAM_FILE: &str = ".git-crit.toml";

/// Which threads hold a push.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GatePolicy {
    #[default]
    Unresolved,
    Open,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub base: Option<String>,
    pub gate: GatePolicy,
    /// Patterns, as in `.gitignore`, for files that need no reading.
    pub generated: Vec<String>,
    pub agents_may_resolve: bool,
    pub untracked: UntrackedLimits,
}

/// Anyone who can commit can write this file, so it names no command and grants agents nothing.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct TeamDefaults {
    base: Option<String>,
    gate: Option<GatePolicy>,
    #[serde(default)]
    generated: Vec<String>,
}

impl Settings {
    pub fn read(repo: &Repo) -> Result<Self> {
        let team = team_defaults(repo)?;
        let gate =
            match repo.config_string("crit.gate").map(|value| value.to_lowercase()).as_deref() {
                None => team.gate.unwrap_or_default(),
                Some("unresolved") => GatePolicy::Unresolved,
                Some("open") => GatePolicy::Open,
                Some(_) => return Err(repo.bad_setting("crit.gate", "unresolved or open")),
            };
        let words =
            |values: Vec<String>| values.join(" ").split_whitespace().map(String::from).collect();
        Ok(Self {
            base: repo.config_string("crit.base").or(team.base).filter(|base| !base.is_empty()),
            gate,
            generated: repo.config_strings("crit.generated").map_or(team.generated, words),
            agents_may_resolve: repo.config_bool("crit.agentsMayResolve")?.unwrap_or(false),
            untracked: UntrackedLimits {
                file_bytes: repo.config_number("crit.maxFileSize")?.unwrap_or(8 * MIB),
                total_files: repo.config_number("crit.maxUntrackedFiles")?.unwrap_or(10_000),
                total_bytes: repo.config_number("crit.maxUntrackedSize")?.unwrap_or(256 * MIB),
            },
        })
    }
}

fn team_defaults(repo: &Repo) -> Result<TeamDefaults> {
    let path = TEAM_FILE.into();
    let mut file = if repo.workdir().is_some() { git::disk_file(repo, &path)? } else { None };
    let has_conflict = |text: &Arc<Text>| text.lines().any(|line| line.starts_with(b"<<<<<<< "));
    // Until the conflict is settled, which may be what the review is about, HEAD's version holds.
    if file.as_ref().and_then(|file| file.text.as_ref()).is_some_and(has_conflict) {
        file = git::tree_file(repo, git::tree_of(repo, repo.head()?.commit)?, &path)?;
    }
    let Some(file) = file else { return Ok(TeamDefaults::default()) };
    let hint = "correct the file: it is UTF-8 TOML and may set base, gate and generated";
    let bad = |cause: &str| {
        Code::BadConfig.error(format!("cannot use {TEAM_FILE}: {}", cause.trim_end()), hint)
    };
    let (Some(text), true) = (file.text, file.mode.is_regular_file()) else {
        return Err(bad("it is not an ordinary text file"));
    };
    let text = decode(text.bytes()).ok_or_else(|| bad("it is not UTF-8"))?;
    toml::from_str(&text).map_err(|cause| bad(&cause.to_string()))
}
