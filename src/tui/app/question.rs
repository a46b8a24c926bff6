//! The keys that say what they will do, and ask first: submitting, reverting and rejecting.

use ratatui::crossterm::event::KeyEvent;

use super::App;
use crate::document::{self, NextStep};
use crate::error::Result;
use crate::model::Label;
use crate::ops::{self, DraftTarget, PreviewOutcome, SavedDraft, SubmitOutcome};
use crate::tui::keys::{self, KeyAction, key_for};
use crate::tui::picker::type_into;
use crate::tui::question::Question;
use crate::tui::update::Update;
use crate::workspace::Workspace;

/// It comes after the writes under way, so a comment that was just saved counts.
pub fn prepare(
    app: &mut App,
    question: impl FnOnce(&mut Workspace) -> Result<Question> + Send + 'static,
) {
    app.question = Some(Question::Awaited);
    app.worker.run(|opened| Update::Question(opened.and_then(|mut it| question(&mut it))));
}

pub fn before_submit(app: &mut App) {
    match app.pane.document.round_to_submit() {
        Ok(round) => prepare(app, move |workspace| {
            let preview = Box::new(ops::preview_submit(workspace, round)?);
            Ok(Question::Submit { preview, is_forced: false })
        }),
        Err(error) => app.show_outcome(Err(error)),
    }
}

pub fn before_revert(app: &mut App, label: Label) {
    prepare(app, move |workspace| {
        let files = document::rewrite_remarks(&ops::revert(workspace, &[label], true)?);
        Ok(Question::Revert { label, files })
    });
}

pub fn ask(app: &mut App, question: Result<Question>) {
    app.question = None;
    match question {
        Ok(question) => {
            if matches!(question, Question::Submit { .. }) {
                app.compose(DraftTarget::Verdict, String::new(), None);
            }
            app.question = Some(question);
        }
        Err(error) => app.show_outcome(Err(error)),
    }
}

/// Says whether the key was the question's, and not one for its message.
pub fn key(app: &mut App, key: &KeyEvent) -> bool {
    match (&mut app.question, keys::name(key).as_str()) {
        (None, _) => return false,
        (Some(Question::Submit { preview, is_forced }), name) if preview.needs_force() => match name
        {
            "Tab" => *is_forced = !*is_forced,
            "Enter" | "^S" if !*is_forced => app.say(
                "Not approved. Read those hunks first, or choose with Tab to approve them unread.",
            ),
            _ => return false,
        },
        (Some(Question::Submit { .. }), _) => return false,
        (Some(Question::Revert { label, .. }), "Enter" | "y") => {
            let label = *label;
            app.question = None;
            app.decide(label);
            app.worker.run(move |opened| {
                match opened.and_then(|mut it| ops::revert(&mut it, &[label], false)) {
                    Ok(reverted) => Update::Reverted(label, Box::new(reverted)),
                    Err(error) => Update::Outcome(Err(error)),
                }
            });
        }
        (Some(Question::Reject { .. }), "Enter") => reject(app),
        (Some(Question::Reject { reason, .. }), name) if !matches!(name, "Esc" | "^C") => {
            type_into(reason, key);
        }
        (_, "Esc" | "^C" | "q" | "n") => app.question = None,
        _ => {}
    }
    true
}

fn reject(app: &mut App) {
    let Some(Question::Reject { hunk, reason, .. }) = app.question.take() else { return };
    app.worker.run(move |opened| {
        let reason = Some(reason.as_str()).filter(|it| !it.trim().is_empty());
        match opened.and_then(|mut it| ops::reject(&mut it, &[hunk], reason, false)) {
            Ok(rejected) => Update::Rejected(Box::new(rejected)),
            Err(error) => Update::Outcome(Err(error)),
        }
    });
}

pub fn submit(app: &mut App, question: Question, saved: SavedDraft) {
    let Question::Submit { preview, is_forced } = question else { return };
    // The keys that follow wait, since the question may have to be asked again.
    app.question = Some(Question::Awaited);
    app.worker.run(move |opened| {
        let message = Some(saved.draft.body.as_str()).filter(|body| !body.trim().is_empty());
        let outcome = opened
            .and_then(|mut it| ops::submit_as_previewed(&mut it, &preview, message, is_forced));
        Update::Submitted(Box::new((saved, outcome)))
    });
}

pub fn after_submit(app: &mut App, saved: SavedDraft, outcome: Result<PreviewOutcome>) {
    app.question = None;
    let is_given = matches!(outcome, Ok(PreviewOutcome::Submitted(SubmitOutcome::Given(_))));
    if is_given || saved.draft.body.trim().is_empty() {
        saved.discard();
    } else {
        app.drafts.push(saved);
    }
    match outcome {
        Ok(PreviewOutcome::Changed(preview)) => {
            ask(app, Ok(Question::Submit { preview, is_forced: false }));
            app.say("Not submitted: the files or the threads have changed meanwhile.");
        }
        Ok(PreviewOutcome::Submitted(outcome)) => {
            let mut text = document::submit_outcome_text(&outcome);
            if let SubmitOutcome::Given(submitted) = &outcome
                && document::step_after_submit(submitted) == Some(NextStep::StartAgent)
            {
                let (send, copy) = (key_for(KeyAction::Send), key_for(KeyAction::Copy));
                text += &format!(" {send} sends, {copy} copies.");
            }
            app.say(text);
        }
        Err(error) => app.show_outcome(Err(error)),
    }
}

pub fn undo_revert(app: &mut App) {
    let Some((label, reverted)) = app.reverted.pop() else {
        return app.say("There is no revert or rejection to undo.");
    };
    if reverted.threads.iter().any(|located| located.thread.rejection().is_some()) {
        let done = format!("What {label} rejected is back.");
        return app
            .write(move |workspace| ops::undo_reject(workspace, &[label], false).map(|_| done));
    }
    let done = format!("The work of {label} is back.");
    app.write(move |workspace| ops::undo_revert(workspace, label, &reverted).map(|()| done));
}
