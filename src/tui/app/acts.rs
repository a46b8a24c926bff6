//! The keys that call an operation.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{App, Focus, commits, question};
use crate::agent::{self, RunningAgent};
use crate::analysis::{LocatedThread, ReviewState};
use crate::document;
use crate::error::Result;
use crate::model::{Acceptance, Blame, Label, RepoPath, Thread};
use crate::ops::{self, CommentRef, DraftTarget};
use crate::text::plural::count;
use crate::tui::card::Card;
use crate::tui::keys::{Direction, KeyAction, key_for};
use crate::tui::page::CardStop;
use crate::tui::threads;
use crate::tui::update::Update;
use crate::workspace::Workspace;

impl App {
    /// `work` returns what to say, which may be nothing.
    pub fn write(&mut self, work: impl FnOnce(&mut Workspace) -> Result<String> + Send + 'static) {
        self.worker.run(|opened| Update::Outcome(opened.and_then(|mut opened| work(&mut opened))));
    }

    /// Ticks these files, or if all are ticked, takes the ticks away.
    pub fn mark(&mut self, files: Range<usize>) {
        let pane = &mut self.pane;
        let (reviewed, all) = pane.progress(files.clone());
        if all == 0 {
            // The whole review's threads are read as a file is, though there is nothing to record.
            if !self.go_to_unread(files) {
                self.say("No file in this view is left to tick.");
            }
            return;
        }
        let state = if reviewed == all { ReviewState::Unreviewed } else { ReviewState::Reviewed };
        let differs = |&file: &usize| pane.review_state(file).is_some_and(|now| now != state);
        let ticked: Vec<usize> = files.clone().filter(differs).collect();
        let document = pane.document.clone();
        let changes = document.markable(&ticked);
        pane.tick(&ticked, state);
        if state == ReviewState::Reviewed {
            self.go_to_unread(files);
            if changes.len() < ticked.len() {
                self.say(
                    "The working tree has another version, so this tick lasts only in this view.",
                );
            }
        }
        if changes.is_empty() {
            return;
        } else if state == ReviewState::Reviewed && document.step.is_some() {
            return commits::mark(self, changes);
        }
        self.write(move |workspace| {
            if state == ReviewState::Unreviewed {
                let paths: Vec<_> = changes.into_iter().map(|change| change.path).collect();
                return ops::unmark(workspace, &paths).map(|_| String::new());
            }
            let marked = BTreeSet::from_iter(ops::mark_as_shown(workspace, &changes)?.files);
            let missed =
                changes.iter().map(|change| &change.path).find(|path| !marked.contains(path));
            let words = |path| format!("{path} has changed again, so it is not ticked.");
            Ok(missed.map(words).unwrap_or_default())
        });
    }

    /// From the diff, goes to the next file after these that has no tick. Says whether there is one.
    fn go_to_unread(&mut self, after: Range<usize>) -> bool {
        let pane = &mut self.pane;
        let is_unread = |&file: &usize| pane.progress(file..file + 1) == (0, 1);
        let next = (after.end..pane.document.files.len()).chain(0..after.start).find(is_unread);
        if let (Some(next), Focus::Diff) = (next, &self.focus) {
            pane.jump_to_file(next);
        }
        next.is_some()
    }

    pub fn blame(&mut self) {
        let Some(seen) = self.pane.displayed_lines() else {
            return self.say("Go to a line to see its blame.");
        };
        self.spawn_read(move |document| {
            let now = document.workspace.context().now();
            let words = |Blame { commit, author, at, summary }| {
                format!("{commit} {author}, {}: {summary}", threads::age(at, now))
            };
            let blame = ops::blame(&document.workspace, &seen);
            Update::Outcome(blame.map(|blame| blame.map_or("Not committed yet.".to_owned(), words)))
        });
    }

    pub fn act_on_thread(&mut self, action: KeyAction) {
        let label =
            if let Focus::Card(card) = &self.focus { card.label() } else { self.pane.label() };
        let document = self.pane.document.clone();
        let Some(LocatedThread { thread, regressed, .. }) =
            label.and_then(|label| document.thread(label))
        else {
            let key = key_for(KeyAction::Thread(Direction::Forward));
            if matches!(&self.focus, Focus::Card(card) if card.stop == CardStop::Unclaimed) {
                let key = key_for(KeyAction::Enter);
                return self.say(format!("That key acts on a thread. {key} goes to the diff."));
            }
            return self.say(format!("That key acts on a thread. {key} goes to the next one."));
        };
        let label = thread.label;
        match action {
            KeyAction::Reply => self.compose(DraftTarget::Reply(label), String::new(), None),
            KeyAction::Edit => {
                let Some(own) = ops::last_own_comment(&document.workspace, thread) else {
                    return self.say(format!("You have written nothing in {label}."));
                };
                let subject = DraftTarget::Edit { label, comment: own.id };
                self.compose(subject, own.body.to_owned(), None);
            }
            KeyAction::Resolve if *regressed => {
                if self.to_confirm.replace((action, label)) != Some((action, label)) {
                    let key = key_for(action);
                    return self.say(format!(
                        "The fix of {label} was undone. Press {key} again to accept that."
                    ));
                }
                let done = format!("Accepted the regression of {label}.");
                self.write(move |workspace| {
                    ops::accept(workspace, &[label], None, &[Acceptance::Regression]).map(|_| done)
                });
            }
            KeyAction::Resolve => {
                self.decide(label);
                self.write(move |workspace| {
                    let resolved = ops::resolve(workspace, &[label], None)?.threads;
                    let threads = resolved.iter().map(|located| &located.thread);
                    Ok(with_stated(format!("Resolved {label}."), threads))
                });
            }
            KeyAction::Revert => question::before_revert(self, label),
            KeyAction::SendOne => self.send(Some(label)),
            KeyAction::Apply => {
                let done = format!("Applied the suggestion of {label}.");
                self.write(move |workspace| ops::apply(workspace, &[label], false).map(|_| done));
            }
            _ if self.to_confirm.take() == Some((action, label)) => {
                let whole = CommentRef { label, comment: thread.id() };
                let done = format!("Deleted {label}. `git crit restore {label}` brings it back.");
                self.decide(label);
                self.write(move |workspace| ops::delete(workspace, &[whole]).map(|_| done));
            }
            _ => {
                self.to_confirm = Some((action, label));
                self.say(format!("Press {} again to delete {label}.", key_for(KeyAction::Delete)));
            }
        }
    }

    /// Goes on to the next handled thread, without waiting for this one's verdict to be written.
    pub fn decide(&mut self, label: Label) {
        self.decided.push(label);
        if matches!(&self.focus, Focus::Card(card) if card.label() == Some(label)) {
            self.leave_card();
        }
    }

    pub fn open_card(&mut self, stop: CardStop, is_stepping: bool) {
        self.focus = Focus::Card(Box::new(Card::new(stop, is_stepping)));
    }

    pub fn start_stepping(&mut self) {
        self.stepped = self.handled();
        self.open_card(
            self.stepped.first().copied().map_or(CardStop::Unclaimed, CardStop::Thread),
            true,
        );
    }

    pub fn leave_card(&mut self) {
        match &self.focus {
            Focus::Card(card) if card.is_stepping => self.step_card(Direction::Forward),
            _ => self.focus = Focus::Diff,
        }
    }

    /// Goes round the handled threads and what is unclaimed, or from any other card, round all threads.
    pub fn step_card(&mut self, direction: Direction) {
        let Focus::Card(card) = &self.focus else { return };
        let stops: Vec<CardStop> = if card.is_stepping {
            self.handled().into_iter().map(CardStop::Thread).chain([CardStop::Unclaimed]).collect()
        } else {
            self.pane.document.threads.iter().map(|it| CardStop::Thread(it.thread.label)).collect()
        };
        let here = card.stop;
        let next = match direction {
            Direction::Forward => stops.iter().find(|&&stop| stop > here).or(stops.first()),
            Direction::Back => stops.iter().rfind(|&&stop| stop < here).or(stops.last()),
        };
        if let Some(&stop) = next.filter(|&&stop| stop != here) {
            self.open_card(stop, card.is_stepping);
        }
    }

    pub fn copy(&mut self) {
        self.worker.run(|workspace| {
            match workspace.and_then(|workspace| agent::prompt_for_open_threads(&workspace, None)) {
                Ok((text, threads)) => Update::Prompt(text, threads),
                Err(error) => Update::Outcome(Err(error)),
            }
        });
    }

    pub fn send(&mut self, only: Option<Label>) {
        if let Some(name) = &self.working {
            return self.say(format!("{name} is still working."));
        }
        self.working = Some("The agent".to_owned());
        let start = move |workspace: Workspace| {
            let (prompt, threads) = agent::prompt_for_open_threads(&workspace, only)?;
            Ok((agent::start_agent(&workspace, &prompt)?, threads))
        };
        self.worker.run(move |opened| Update::AgentStarted(Box::new(opened.and_then(start))));
    }

    pub fn follow_agent(&mut self, started: Result<(RunningAgent, usize)>) {
        let (agent, threads) = match started {
            Ok(started) => started,
            Err(error) => return self.update(Update::AgentEnded(Err(error))),
        };
        let (name, updates) = (agent.name().to_owned(), self.updates.clone());
        self.say(format!("Sent {} to {name}.", count(threads, "open thread")));
        self.working = Some(name.clone());
        std::thread::spawn(move || {
            let outcome = agent.wait().map(|()| format!("{name} has finished."));
            let _ = updates.send(Update::AgentEnded(outcome));
        });
    }
}

/// A verdict on these threads, and what it takes on trust.
fn with_stated<'t>(verdict: String, threads: impl IntoIterator<Item = &'t Thread>) -> String {
    match document::stated_text(threads, RepoPath::to_string) {
        Some(stated) => format!("{verdict} {stated}"),
        None => verdict,
    }
}
