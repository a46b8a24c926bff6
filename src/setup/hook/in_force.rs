//! Whether a push from here would run the gate.

use serde::Serialize;

use super::location::HookLocation;
use crate::error::{Code, Result};
use crate::setup::{block, plan};
use crate::workspace::{Workspace, is_run_by_jj};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GateOff {
    NotInstalled,
    /// It was installed, but git no longer runs that file.
    Displaced,
    Jj,
}

/// None if the gate is in force. It runs no program.
pub fn why_off(workspace: &Workspace) -> Result<Option<GateOff>> {
    let repo = &workspace.repo;
    if is_run_by_jj(repo) {
        return Ok(Some(GateOff::Jj));
    }
    let mut places = vec![repo.common_dir().join("hooks/pre-push")];
    match HookLocation::find(repo) {
        Ok(location) if location.runs_the_gate()? => return Ok(None),
        Ok(location) => places.extend(location.places()),
        Err(error) if error.code == Code::BadConfig => {}
        Err(error) => return Err(error),
    }
    for place in places {
        if plan::read(&place)?.is_some_and(|script| block::is_in(&script)) {
            return Ok(Some(GateOff::Displaced));
        }
    }
    Ok(Some(GateOff::NotInstalled))
}

impl GateOff {
    /// Someone who never wanted the hook hears of it only when it would hold a push.
    pub fn is_worth_saying(self, workspace: &Workspace, has_something_to_hold: bool) -> bool {
        self != Self::NotInstalled
            || (has_something_to_hold && !workspace.repo.remote_names().is_empty())
    }

    pub fn explain(self) -> &'static str {
        match self {
            Self::NotInstalled => {
                "The gate is off: no hook runs it. `git crit install hook` turns it on."
            }
            Self::Displaced => {
                "The gate is off: git no longer runs the hook that has it, as after setting core.hooksPath. `git crit install hook` turns it on again."
            }
            Self::Jj => {
                "The gate is off for `jj git push`, which runs no hooks. Push with `git crit gate && jj git push`."
            }
        }
    }
}
