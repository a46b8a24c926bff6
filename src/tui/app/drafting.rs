//! Opening, closing and posting the comment box.

use std::path::Path;

use ratatui::crossterm::event::KeyEvent;

use super::{App, Focus, TerminalRequest, question};
use crate::analysis::LocatedThread;
use crate::error::{Error, Result};
use crate::limits::{COMMENT_BYTES, KIB};
use crate::model::{Intent, Side};
use crate::ops::{self, Draft, DraftTarget, SavedDraft};
use crate::tui::composer::{Ask, Composer, starts_a_thread, suggestible};
use crate::tui::keys::{KeyAction, key_for};
use crate::tui::question::Question;
use crate::tui::threads;
use crate::tui::update::Update;

impl App {
    /// Positions among the drafts of those that were begun on this branch.
    pub fn drafts_here(&self) -> impl DoubleEndedIterator<Item = usize> {
        let branch = &self.pane.document.workspace.branch().name;
        (0..self.drafts.len()).filter(move |&at| self.drafts[at].draft.branch == *branch)
    }

    pub fn comment(&mut self, action: KeyAction) {
        let (pane, path) = (&self.pane, self.pane.file().change.path.clone());
        let (mut seen, mut label, mut suggestion) = (None, None, None);
        if matches!(action, KeyAction::Comment | KeyAction::Suggest) {
            (seen, label) = (pane.displayed_lines(), pane.label());
        }
        if action == KeyAction::Suggest {
            suggestion = seen.as_ref().and_then(suggestible);
            if suggestion.is_none() {
                return self.say("A suggestion replaces lines of the new side: select some.");
            }
        }
        let subject = match (seen, label) {
            (Some(seen), _) => DraftTarget::Lines(seen),
            (None, Some(label)) => DraftTarget::Reply(label),
            _ if action == KeyAction::CommentOnReview => DraftTarget::WholeReview,
            _ if path.is_root() && pane.document.commit().is_some() => DraftTarget::CommitMessage,
            _ if path.is_root() => DraftTarget::WholeReview,
            _ => DraftTarget::File { path, pinned: pane.document.sides.pinned(Side::New) },
        };
        self.focus = Focus::Diff;
        self.compose(subject, String::new(), suggestion);
    }

    /// Opens the box, with the draft on this subject if there is one.
    pub fn compose(&mut self, subject: DraftTarget, body: String, suggestion: Option<String>) {
        let commit = match subject {
            DraftTarget::CommitMessage | DraftTarget::File { .. } | DraftTarget::Lines(_) => {
                self.pane.document.commit()
            }
            _ => None,
        };
        let is_same = |draft: &Draft| draft.subject == subject && draft.commit == commit;
        let same = self.drafts_here().find(|&at| is_same(&self.drafts[at].draft));
        let saved = same.map(|at| self.drafts.remove(at)).unwrap_or_else(|| {
            let workspace = &self.pane.document.workspace;
            let branch = workspace.branch().name.clone();
            let draft = Draft { branch, subject, commit, intent: Intent::Change, body, suggestion };
            SavedDraft::new(workspace, draft)
        });
        self.composer = Some(Composer::new(saved));
    }

    pub fn take_up_draft(&mut self) {
        let Some(newest) = self.drafts_here().next_back() else {
            return self.say("There is no draft.");
        };
        if self.drafts[newest].draft.subject == DraftTarget::Verdict {
            return question::before_submit(self);
        }
        let saved = self.drafts.remove(newest);
        let pane = &mut self.pane;
        match &saved.draft.subject {
            DraftTarget::Lines(seen) => pane.select(seen),
            DraftTarget::File { path, .. } if let Ok(file) = pane.document.position_of(path) => {
                pane.jump_to_file(file)
            }
            DraftTarget::Reply(label) | DraftTarget::Edit { label, .. } => {
                pane.jump_to_thread(*label);
            }
            _ => {}
        }
        (self.focus, self.composer) = (Focus::Diff, Some(Composer::new(saved)));
    }

    /// The box is not opened again unasked: the next keys are already meant for something else.
    pub fn take_back(&mut self, saved: SavedDraft, error: Error) {
        self.drafts.push(saved);
        let message =
            format!("not saved ({} takes up the draft): {error}", key_for(KeyAction::Draft));
        self.show_outcome(Err(Error { message, ..error }));
    }

    pub fn key_in_composer(&mut self, key: KeyEvent) {
        let Some(ask) = self.composer.as_mut().and_then(|composer| composer.key(key)) else {
            return;
        };
        if let Ask::Editor = ask {
            return self.request = Some(TerminalRequest::Editor);
        }
        let asked = self.question.take();
        let needs_text = matches!(ask, Ask::Post) && asked.is_none();
        let is_ready = |composer: &mut Composer| !(needs_text && composer.is_blank());
        let Some(mut composer) = self.composer.take_if(is_ready) else {
            return self.say("Write something first, or close the box with Esc.");
        };
        self.pane.selected_from = None;
        let (outcome, is_blank) = (composer.save(), composer.is_blank());
        let saved = composer.into_draft();
        match ask {
            Ask::Post if let Some(asked) = asked => question::submit(self, asked, saved),
            Ask::Post => self.post(saved),
            Ask::Close if !is_blank => {
                // Last in line, so that the key reaches each draft in turn.
                self.drafts.insert(0, saved);
                let key = key_for(KeyAction::Draft);
                self.show_outcome(
                    outcome.map(|()| format!("The draft is kept. {key} takes it up again.")),
                );
            }
            _ => saved.discard(),
        }
    }

    fn post(&mut self, saved: SavedDraft) {
        let is_new = starts_a_thread(&saved.draft.subject);
        if let DraftTarget::Reply(label) = saved.draft.subject {
            self.decide(label);
        }
        self.worker.run(move |workspace| {
            let posted = match workspace.and_then(|mut it| ops::post(&mut it, &saved.draft)) {
                Ok(posted) => posted,
                Err(error) => return Update::NotPosted(Box::new(saved), error),
            };
            saved.discard();
            Update::Outcome(Ok(match posted.first() {
                Some(new) if is_new => {
                    format!("Saved {} on {}.", new.thread.label, threads::place(new))
                }
                Some(LocatedThread { thread, .. }) => {
                    format!("Saved. {} is {}.", thread.label, thread.status().name())
                }
                None => String::new(),
            }))
        });
    }

    pub fn paste(&mut self, text: &str) {
        let line = text.lines().next().unwrap_or_default().trim_end();
        match (&mut self.composer, &mut self.focus) {
            _ if text.len() as u64 > COMMENT_BYTES => {
                let limit = COMMENT_BYTES / KIB;
                self.say(format!("That is over the limit of {limit} KiB, and was not pasted."));
            }
            _ if let Some(Question::Reject { reason, .. }) = &mut self.question => {
                reason.push_str(line)
            }
            (Some(composer), _) => composer.paste(text),
            (None, Focus::Search) => self.query.edit(|text| text.push_str(line)),
            (None, Focus::Filter) => {
                self.wanted.only.words.push_str(line);
                self.load_wanted();
            }
            (None, Focus::Picker(picker)) => {
                picker.query.push_str(line);
                picker.narrow();
            }
            _ => {}
        }
    }

    pub fn edit_draft(&mut self, edit: impl FnOnce(&Path) -> Result<()>) {
        if let Some(Err(error)) = self.composer.as_mut().map(|composer| composer.edit_with(edit)) {
            self.show_outcome(Err(error));
        }
    }
}
