//! What came of a report, for the places that have room for one sentence and no patch.

use crate::document;
use crate::model::{Reason, RepoPath, Thread};

/// "Outcome: changed elsewhere (2 hunks in a.py, b.py; 1 on the agent's word)."
/// None unless a change was asked for and reported.
pub fn outcome_text(thread: &Thread, spell: impl Fn(&RepoPath) -> String) -> Option<String> {
    let (outcome, files) = (thread.outcome()?, thread.stored_work());
    // After an empty attempt, the work is that of the earlier ones.
    let lead = if outcome.is_alarm() { "earlier work: " } else { "" };
    let reasons = files.iter().flat_map(|file| file.reasons());
    let basis = match reasons.filter(|reason| *reason == Reason::Stated).count() {
        0 => String::new(),
        stated => format!("; {stated} {}", Reason::Stated.words()),
    };
    let work = document::work_text(files, spell).map(|work| format!(" ({lead}{work}{basis})"));
    Some(format!("Outcome: {}{}.", outcome.words(), work.unwrap_or_default()))
}
