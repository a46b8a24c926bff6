//! Puts threads' suggestions in place of their lines.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Plan, Rewritten};
use crate::error::{Code, Error, Result};
use crate::git::FileContent;
use crate::model::{Label, RepoPath, Status, StatusChange, Thread};
use crate::review::Review;
use crate::text::Text;
use crate::text::rewrite::{self, Edit};

const SUMMARY: &str = "Applied the suggestion.";

impl Review {
    /// Applies the suggestions and marks their threads handled.
    pub fn apply(&mut self, labels: &[Label], dry_run: bool) -> Result<Rewritten> {
        let threads = self.threads_to_rewrite(labels)?;
        let mut by_path: BTreeMap<RepoPath, Vec<&Thread>> = BTreeMap::new();
        let all: Vec<&Thread> = threads.iter().collect();
        for (thread, path) in all.iter().zip(self.current_paths(&all)?) {
            suggestion_of(thread)?;
            by_path.entry(path.unwrap_or_default()).or_default().push(thread);
        }
        let mut plan = Plan::default();
        for (path, threads) in by_path {
            let file = self.planned(&mut plan, &path)?;
            let text = file.was.as_ref().and_then(FileContent::lines).cloned().unwrap_or_default();
            let edits = self.suggested_edits(&path, &text, &threads)?;
            file.becomes = file
                .was
                .as_ref()
                .map(|was| FileContent::new(was.mode, Arc::new(rewrite::apply(&text, edits))));
            file.threads = threads.iter().map(|thread| thread.label).collect();
        }
        let take_afters = |review: &Review, threads: &[Thread]| {
            review.take_afters(&threads.iter().collect::<Vec<_>>())
        };
        self.carry_out(
            "apply",
            (threads, plan),
            dry_run,
            take_afters,
            |draft, thread, afters, replaced| {
                let after = afters[&thread.label].clone().ok();
                draft.set_status(
                    thread,
                    StatusChange {
                        summary: Some(SUMMARY.to_owned()),
                        after,
                        replaced,
                        ..StatusChange::to(Status::Handled)
                    },
                )
            },
        )
    }

    /// What these threads' suggestions would do to a text, such as an editor's unsaved buffer.
    pub fn suggested_edits(
        &self,
        path: &RepoPath,
        text: &Arc<Text>,
        threads: &[&Thread],
    ) -> Result<Vec<Edit>> {
        let mut edits: Vec<(Label, Edit)> = Vec::new();
        for (thread, location) in
            threads.iter().zip(self.locate_in_text(path, text.clone(), threads))
        {
            let label = thread.label;
            let lines = location.lines.ok_or_else(|| {
                Error::new(
                    Code::Conflict,
                    format!("the text that {label} would replace is no longer in {path}"),
                    format!("see the suggestion with `git crit show {label}` and make it by hand; nothing was changed"),
                )
            })?;
            edits.push((label, rewrite::suggest(text, lines, suggestion_of(thread)?)));
        }
        edits.sort_by_key(|(_, edit)| edit.lines.start);
        if let Some([(one, _), (other, _)]) =
            edits.array_windows().find(|[(_, a), (_, b)]| a.collides_with(b))
        {
            return Err(Error::new(
                Code::Conflict,
                format!("the suggestions of {one} and {other} overlap"),
                "apply just one of them; nothing was changed",
            ));
        }
        Ok(edits.into_iter().map(|(_, edit)| edit).collect())
    }
}

fn suggestion_of(thread: &Thread) -> Result<&str> {
    let label = thread.label;
    let suggestion = thread.opening().suggestion.as_deref().ok_or_else(|| {
        Error::new(
            Code::BadInput,
            format!("{label} has no suggestion"),
            "a suggestion is made with `git crit comment PATH:LINE --suggest TEXT`",
        )
    })?;
    // A suggestion that keeps its own lines could otherwise be applied twice.
    if !thread.is_unresolved() || thread.after().is_some_and(|after| after.changed) {
        let message = format!("{label} is already {}", thread.status().name());
        return Err(Error::new(
            Code::Conflict,
            message,
            format!("to apply it all the same, first run `git crit reopen {label}`"),
        ));
    }
    Ok(suggestion)
}
