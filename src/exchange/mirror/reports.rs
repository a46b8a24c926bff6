//! The evidence for the threads that a copy of the file marks as done.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use super::folder::MIRROR_FILE;
use super::format::Also;
use crate::error::{Code, Result};
use crate::model::{Label, Status, StatusChange, Thread};
use crate::ops::{self, AfterSnapshots};
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Reports {
    afters: AfterSnapshots,
    /// Why a thread's `also` was not used.
    refusals: HashMap<Label, String>,
}

/// A thread that was handled without its `also`.
#[derive(Debug, Serialize)]
pub struct RefusedAlso {
    pub label: Label,
    pub reason: String,
}

impl Reports {
    /// A bad `also` costs its threads only the hunks that it names: they are handled without it.
    pub fn take<'a>(
        workspace: &Workspace,
        done: impl Iterator<Item = (&'a Thread, Option<&'a Also>)>,
    ) -> Result<Self> {
        let (mut reports, mut plain) = (Self::default(), Vec::new());
        let mut groups: BTreeMap<&[String], Vec<&Thread>> = BTreeMap::new();
        for (thread, also) in done {
            match also.map(Also::places) {
                None | Some(Some([])) => plain.push(thread),
                Some(Some(places)) => groups.entry(places).or_default().push(thread),
                Some(None) => {
                    let reason = r#"it must be a list of paths, as in ["a.py", "b.py:12-14"]"#;
                    reports.refusals.insert(thread.label, reason.to_owned());
                    plain.push(thread);
                }
            }
        }
        for (places, threads) in groups {
            let taken = ops::statements_from_root(workspace, places)
                .and_then(|also| ops::take_after_snapshots(workspace, &threads, &also));
            match taken {
                Ok(afters) => reports.afters.0.extend(afters.0),
                Err(cause) if matches!(cause.code, Code::BadPath | Code::BadLines) => {
                    let refusal = |thread: &&Thread| (thread.label, cause.message.clone());
                    reports.refusals.extend(threads.iter().map(refusal));
                    plain.extend(threads);
                }
                Err(cause) => return Err(cause),
            }
        }
        reports.afters.0.extend(ops::take_after_snapshots(workspace, &plain, &[])?.0);
        Ok(reports)
    }

    /// A refusal goes into the summary, which every later copy of the file has, and the reviewer sees.
    pub fn status_change(&self, label: Label) -> StatusChange {
        let mut summary = format!("Marked as done in {MIRROR_FILE}.");
        if let Some(reason) = self.refusals.get(&label) {
            summary += &format!(" Its `also` was not used: {reason}.");
        }
        let after = self.afters.of(label);
        StatusChange { summary: Some(summary), after, ..StatusChange::to(Status::Handled) }
    }

    pub fn refusal(&self, label: Label) -> Option<RefusedAlso> {
        Some(RefusedAlso { label, reason: self.refusals.get(&label)?.clone() })
    }
}
