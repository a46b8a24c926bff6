//! Opening, closing and posting the comment box.

use std::path::Path;

use ratatui::crossterm::event::KeyEvent;

use super::{App, Mode, Request};
use crate::error::{Error, Result};
use crate::limits::{COMMENT_BYTES, KIB};
use crate::model::{Intent, Side};
use crate::review::screen::{Draft, KeptDraft, Subject};
use crate::tui::composer::{Ask, Composer, suggestible};
use crate::tui::keys::{Action, key_for};
use crate::tui::{Message, threads};

impl App {
    /// Positions among the drafts of those that were begun on this branch.
    pub fn drafts_here(&self) -> impl DoubleEndedIterator<Item = usize> {
        let branch = &self.document.sheet.review().branch().name;
        (0..self.drafts.len()).filter(move |&kept| self.drafts[kept].draft.branch == *branch)
    }

    pub(super) fn comment(&mut self, action: Action) {
        let (document, path) = (&self.document, self.document.file().change.path.clone());
        let is_on_lines = matches!(action, Action::Comment | Action::Suggest);
        let seen = document.seen().filter(|_| is_on_lines);
        let suggestion = seen.as_ref().filter(|_| action == Action::Suggest).and_then(suggestible);
        let subject = match (seen, document.label().filter(|_| is_on_lines)) {
            _ if action == Action::Suggest && suggestion.is_none() => {
                return self.say("A suggestion replaces lines of the new side: select some.");
            }
            (Some(seen), _) => Subject::Lines(seen),
            (None, Some(label)) => Subject::Reply(label),
            _ if action == Action::CommentOnReview || path.is_root() => Subject::Review,
            _ => Subject::File { path, pinned: document.sheet.pinned(Side::New) },
        };
        self.mode = Mode::Diff;
        self.compose(subject, String::new(), suggestion);
    }

    /// Opens the box, with the draft on this subject if there is one.
    pub(super) fn compose(&mut self, subject: Subject, body: String, suggestion: Option<String>) {
        let same = self.drafts_here().find(|&kept| self.drafts[kept].draft.subject == subject);
        let kept = same.map(|kept| self.drafts.remove(kept)).unwrap_or_else(|| {
            let review = self.document.sheet.review();
            let branch = review.branch().name.clone();
            review.drafts().start(Draft {
                branch,
                subject,
                intent: Intent::Change,
                body,
                suggestion,
            })
        });
        self.composer = Some(Composer::new(kept));
    }

    pub(super) fn take_up_draft(&mut self) {
        let Some(newest) = self.drafts_here().next_back() else {
            return self.say("There is no draft.");
        };
        let kept = self.drafts.remove(newest);
        let document = &mut self.document;
        match &kept.draft.subject {
            Subject::Review => {}
            Subject::Lines(seen) => document.select(seen),
            Subject::File { path, .. } => {
                document
                    .sheet
                    .position_of(path)
                    .into_iter()
                    .for_each(|file| document.jump_to_file(file));
            }
            Subject::Reply(label) | Subject::Edit { label, .. } => {
                document.place_of(*label).into_iter().for_each(|place| document.jump_to(place));
            }
        }
        (self.mode, self.composer) = (Mode::Diff, Some(Composer::new(kept)));
    }

    /// The box is not opened again unasked: the next keys are already meant for something else.
    pub(super) fn take_back(&mut self, kept: KeptDraft, error: Error) {
        self.drafts.push(kept);
        let message = format!("not saved ({} takes up the draft): {error}", key_for(Action::Draft));
        self.tell(Err(Error { message, ..error }));
    }

    pub(super) fn key_in_composer(&mut self, key: KeyEvent) {
        let Some(ask) = self.composer.as_mut().and_then(|composer| composer.key(key)) else {
            return;
        };
        if let Ask::Editor = ask {
            return self.request = Some(Request::Editor);
        }
        let is_ready = |composer: &mut Composer| !(matches!(ask, Ask::Post) && composer.is_blank());
        let Some(mut composer) = self.composer.take_if(is_ready) else {
            return self.say("Write something first, or close the box with Esc.");
        };
        self.document.anchor = None;
        let (saved, is_blank) = (composer.save(), composer.is_blank());
        let kept = composer.into_draft();
        match ask {
            Ask::Post => self.post(kept),
            Ask::Close if !is_blank => {
                // Last in line, so that the key reaches each draft in turn.
                self.drafts.insert(0, kept);
                let key = key_for(Action::Draft);
                self.tell(saved.map(|()| format!("The draft is kept. {key} takes it up again.")));
            }
            _ => kept.discard(),
        }
    }

    fn post(&mut self, kept: KeptDraft) {
        let is_new = !matches!(kept.draft.subject, Subject::Reply(_) | Subject::Edit { .. });
        if let Subject::Reply(label) = kept.draft.subject {
            self.decide(label);
        }
        self.worker.run(Box::new(move |review| {
            match review.and_then(|mut review| review.post(&kept.draft)) {
                Err(error) => Message::NotPosted(Box::new(kept), error),
                Ok(threads) => {
                    kept.discard();
                    let said = threads.first().map(|shown| match is_new {
                        true => {
                            format!("Saved {} on {}.", shown.thread.label, threads::place(shown))
                        }
                        false => format!(
                            "Saved. {} is {}.",
                            shown.thread.label,
                            shown.thread.status().name()
                        ),
                    });
                    Message::Told(Ok(said.unwrap_or_default()))
                }
            }
        }));
    }

    pub(super) fn paste(&mut self, text: &str) {
        let line = text.lines().next().unwrap_or_default().trim_end();
        match (&mut self.composer, &mut self.mode) {
            _ if text.len() as u64 > COMMENT_BYTES => {
                self.say(format!(
                    "That is over the limit of {} KiB, and was not pasted.",
                    COMMENT_BYTES / KIB
                ));
            }
            (Some(composer), _) => composer.paste(text),
            (None, Mode::Search) => self.query.0.push_str(line),
            (None, Mode::Picker(picker)) => {
                picker.query.push_str(line);
                picker.narrow();
            }
            _ => {}
        }
    }

    pub fn edit_draft(&mut self, edit: impl FnOnce(&Path) -> Result<()>) {
        if let Some(Err(error)) = self.composer.as_mut().map(|composer| composer.edit_with(edit)) {
            self.tell(Err(error));
        }
    }
}
