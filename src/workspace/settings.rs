//! `crit.*` in git config. What is not set there may have a default from the team's file.

use serde::Deserialize;

use crate::error::Result;
use crate::git::{Repo, UntrackedLimits};
use crate::limits::MIB;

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
    pub(super) base: Option<String>,
    pub(super) gate: Option<GatePolicy>,
    pub(super) generated: Option<Vec<String>>,
    pub agents_may_resolve: bool,
    pub untracked: UntrackedLimits,
}

impl Settings {
    pub fn read(repo: &Repo) -> Result<Self> {
        let gate =
            match repo.config_string("crit.gate").map(|value| value.to_lowercase()).as_deref() {
                None => None,
                Some("unresolved") => Some(GatePolicy::Unresolved),
                Some("open") => Some(GatePolicy::Open),
                Some(_) => return Err(repo.bad_setting("crit.gate", "unresolved or open")),
            };
        let words =
            |values: Vec<String>| values.join(" ").split_whitespace().map(String::from).collect();
        Ok(Self {
            base: repo.config_string("crit.base"),
            gate,
            generated: repo.config_strings("crit.generated").map(words),
            agents_may_resolve: repo.config_bool("crit.agentsMayResolve")?.unwrap_or(false),
            untracked: UntrackedLimits {
                file_bytes: repo.config_number("crit.maxFileSize")?.unwrap_or(8 * MIB),
                total_files: repo.config_number("crit.maxUntrackedFiles")?.unwrap_or(10_000),
                total_bytes: repo.config_number("crit.maxUntrackedSize")?.unwrap_or(256 * MIB),
            },
        })
    }
}
