//! The keys that call an operation.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{App, Mode};
use crate::error::Result;
use crate::model::round::Verdict;
use crate::model::{Label, Side};
use crate::review::rounds::Submitted;
use crate::review::screen::{Blame, RunningAgent, SheetFile, Subject};
use crate::review::{ChangedFile, CommentRef, Review, ReviewState};
use crate::tui::card::Card;
use crate::tui::glyphs::count;
use crate::tui::keys::{Action, Way, key_for};
use crate::tui::{Message, threads};

impl App {
    /// `work` returns what to say, which may be nothing.
    fn write(&mut self, work: impl FnOnce(&mut Review) -> Result<String> + Send + 'static) {
        let task =
            |review: Result<Review>| Message::Told(review.and_then(|mut review| work(&mut review)));
        self.worker.run(Box::new(task));
    }

    /// Ticks these files, or if all are ticked, takes the ticks away.
    pub(super) fn mark(&mut self, files: Range<usize>) {
        let document = &mut self.document;
        let (reviewed, all) = document.progress(files.clone());
        if all == 0 {
            return self.say("Only a changed file takes a tick.");
        }
        let state = if reviewed == all { ReviewState::Unreviewed } else { ReviewState::Reviewed };
        let differs = |&file: &usize| document.review_state(file).is_some_and(|now| now != state);
        let ticked: Vec<usize> = files.clone().filter(differs).collect();
        let sheet = document.sheet.clone();
        let takes_a_mark = |file: &&SheetFile| file.is_current || sheet.pinned(Side::New).is_none();
        let to_write = ticked.iter().map(|&file| &sheet.files[file]).filter(takes_a_mark);
        let changes: Vec<ChangedFile> = to_write.map(|file| file.change.clone()).collect();
        document.tick(&ticked, state);
        if state == ReviewState::Reviewed {
            let is_unread = |&file: &usize| document.progress(file..file + 1) == (0, 1);
            let next = (files.end..sheet.files.len()).chain(0..files.start).find(is_unread);
            if let (Some(next), Mode::Diff) = (next, &self.mode) {
                document.jump_to_file(next);
            }
            if changes.len() < ticked.len() {
                self.say(
                    "The working tree has another version, so this tick lasts only in this view.",
                );
            }
        }
        match state {
            _ if changes.is_empty() => {}
            ReviewState::Reviewed => self.write(move |review| {
                let marked: BTreeSet<_> =
                    review.mark_as_shown(&changes)?.files.into_iter().collect();
                let missed = changes.iter().find(|change| !marked.contains(&change.path));
                let words = |change: &ChangedFile| {
                    format!("{} has changed again, so it is not ticked.", change.path)
                };
                Ok(missed.map(words).unwrap_or_default())
            }),
            _ => {
                let paths: Vec<_> = changes.into_iter().map(|change| change.path).collect();
                self.write(move |review| review.unmark(&paths).map(|_| String::new()));
            }
        }
    }

    pub(super) fn blame(&mut self) {
        let Some(seen) = self.document.seen() else {
            return self.say("Go to a line to see its blame.");
        };
        self.ask(move |sheet| {
            let now = sheet.review().context().now();
            let words = |Blame { commit, author, at, summary }| {
                format!("{commit} {author}, {}: {summary}", threads::age(at, now))
            };
            let blame = sheet.blame(&seen);
            Message::Told(blame.map(|blame| blame.map_or("Not committed yet.".to_owned(), words)))
        });
    }

    pub(super) fn act_on_thread(&mut self, action: Action) {
        let label = if let Mode::Card(card) = &self.mode {
            Some(card.label)
        } else {
            self.document.label()
        };
        let sheet = self.document.sheet.clone();
        let Some(thread) = label.and_then(|label| sheet.thread(label)).map(|shown| &shown.thread)
        else {
            let key = key_for(Action::Thread(Way::Forward));
            return self.say(format!("That key acts on a thread. {key} goes to the next one."));
        };
        let label = thread.label;
        match action {
            Action::Reply => self.compose(Subject::Reply(label), String::new(), None),
            Action::Edit => {
                match thread.comments().filter(|said| said.author == sheet.review().actor()).last()
                {
                    Some(own) => self.compose(
                        Subject::Edit { label, comment: own.id },
                        own.body.to_owned(),
                        None,
                    ),
                    None => self.say(format!("You have written nothing in {label}.")),
                }
            }
            Action::Resolve => {
                self.decide(label);
                self.write(move |review| {
                    review.resolve(&[label], None).map(|_| format!("Resolved {label}."))
                });
            }
            Action::Revert => {
                self.decide(label);
                let done = format!("Reverted the change of {label}, which is open again.");
                self.write(move |review| review.revert(&[label], false).map(|_| done));
            }
            Action::Apply => {
                let done = format!("Applied the suggestion of {label}.");
                self.write(move |review| review.apply(&[label], false).map(|_| done));
            }
            _ if self.doomed.take() == Some(label) => {
                let whole = CommentRef { label, comment: thread.id() };
                let done = format!("Deleted {label}. `git crit restore {label}` brings it back.");
                self.decide(label);
                self.write(move |review| review.delete(&[whole]).map(|_| done));
            }
            _ => {
                self.doomed = Some(label);
                self.say(format!("Press {} again to delete {label}.", key_for(Action::Delete)));
            }
        }
    }

    /// Goes on to the next handled thread, without waiting for this one's verdict to be written.
    pub(super) fn decide(&mut self, label: Label) {
        self.decided.push(label);
        if matches!(&self.mode, Mode::Card(card) if card.label == label) {
            self.leave_card();
        }
    }

    pub(super) fn open_card(&mut self, label: Label, is_stepping: bool) {
        self.mode = Mode::Card(Box::new(Card::new(label, is_stepping)));
        self.ask_for_report(label);
    }

    pub(super) fn ask_for_report(&self, label: Label) {
        self.ask(move |sheet| match sheet.report(label).transpose() {
            Some(report) => Message::Report(label, Box::new(report)),
            None => Message::Told(Ok(format!("{label} has been closed meanwhile."))),
        });
    }

    pub(super) fn leave_card(&mut self) {
        match &self.mode {
            Mode::Card(card) if card.is_stepping && !self.handled().is_empty() => {
                self.step_card(Way::Forward)
            }
            _ => self.mode = Mode::Diff,
        }
    }

    /// Goes round the handled threads, or from any other thread's card, round them all.
    pub(super) fn step_card(&mut self, way: Way) {
        let Mode::Card(card) = &self.mode else { return };
        let all = || self.document.sheet.threads.iter().map(|shown| shown.thread.label).collect();
        let labels: Vec<Label> = if card.is_stepping { self.handled() } else { all() };
        let next = match way {
            Way::Forward => labels.iter().find(|&&label| label > card.label).or(labels.first()),
            Way::Back => labels.iter().rfind(|&&label| label < card.label).or(labels.last()),
        };
        if let Some(&label) = next.filter(|&&label| label != card.label) {
            self.open_card(label, card.is_stepping);
        }
    }

    pub(super) fn submit(&mut self) {
        match self.document.sheet.round_to_submit() {
            Ok(round) => self.write(move |review| review.submit(round, None).map(verdict)),
            Err(error) => self.tell(Err(error)),
        }
    }

    pub(super) fn copy(&mut self) {
        self.worker.run(Box::new(|review| {
            match review.and_then(|review| review.prompt_for_open_threads()) {
                Ok((text, threads)) => Message::Prompt(text, threads),
                Err(error) => Message::Told(Err(error)),
            }
        }));
    }

    pub(super) fn send(&mut self) {
        if let Some(name) = &self.working {
            return self.say(format!("{name} is still working."));
        }
        self.working = Some("The agent".to_owned());
        let start = |review: Review| {
            let (prompt, threads) = review.prompt_for_open_threads()?;
            Ok((review.start_agent(&prompt)?, threads))
        };
        self.worker
            .run(Box::new(move |review| Message::AgentStarted(Box::new(review.and_then(start)))));
    }

    pub(super) fn follow_agent(&mut self, started: Result<(RunningAgent, usize)>) {
        let (agent, threads) = match started {
            Ok(started) => started,
            Err(error) => return self.hear(Message::AgentEnded(Err(error))),
        };
        let (name, messages) = (agent.name().to_owned(), self.messages.clone());
        self.say(format!("Sent {} to {name}.", count(threads, "open thread")));
        self.working = Some(name.clone());
        std::thread::spawn(move || {
            messages
                .send(Message::AgentEnded(agent.wait().map(|()| format!("{name} has finished."))))
                .is_ok()
        });
    }
}

fn verdict(submitted: Submitted) -> String {
    let heard = match &submitted.waiting[..] {
        [] if submitted.open.is_empty() => "No agent is waiting.".to_owned(),
        [] => {
            let (send, copy) = (key_for(Action::Send), key_for(Action::Copy));
            format!("No agent is waiting: {send} sends, {copy} copies.")
        }
        names => format!("It went to {}.", names.join(" and ")),
    };
    match (submitted.verdict, submitted.open.len()) {
        (Verdict::Approved, _) => format!("Approved. {heard}"),
        (_, 0) => format!(
            "Not approved until you resolve {}. {heard}",
            count(submitted.handled.len(), "thread")
        ),
        (_, open) => format!("Changes requested in {}. {heard}", count(open, "thread")),
    }
}
