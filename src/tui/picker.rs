//! A list that narrows as one types: of threads, of commits, or of all the files.

use std::cmp::Reverse;

use frizbee::{Config, Matcher};
use ratatui::crossterm::event::{KeyCode, KeyEvent};

use super::keys::{self, Direction, KeyAction};
use super::threads;
use crate::analysis::LocatedThread;
use crate::document::{Document, StepChoice};
use crate::model::{Label, RepoPath, Status};
use crate::ops::Filter;

const PAGE: usize = 10;
/// The statuses that Tab goes through. The last takes any.
pub const TABS: [&str; 5] = ["unresolved", "open", "handled", "resolved", "all"];

#[derive(Clone, PartialEq, Eq)]
pub enum Destination {
    Thread(Label),
    File(RepoPath),
    /// With its row in the list.
    Commit(StepChoice, String),
}

/// In lower case the text that finds a destination, and that destination.
pub type PickerEntry = (String, Destination);

#[derive(Default)]
pub struct Picker {
    /// A position in [`TABS`], if this lists threads.
    pub tab: Option<usize>,
    /// If it lists neither threads nor files.
    pub title: Option<&'static str>,
    pub query: String,
    /// None until they have been read.
    pub candidates: Option<Vec<PickerEntry>>,
    /// Positions among the candidates.
    pub matches: Vec<usize>,
    pub cursor: usize,
    pub top: usize,
}

pub fn file_candidates(paths: Vec<RepoPath>) -> Vec<PickerEntry> {
    let text = |path: &RepoPath| path.to_string().to_lowercase();
    paths.into_iter().map(|path| (text(&path), Destination::File(path))).collect()
}

/// Positions among the paths. Those with the last word in their name come first.
fn fuzzy_matches(query: &str, paths: &[&str]) -> Vec<usize> {
    const LONGEST_QUERY: usize = 200;
    let query = &query[..query.floor_char_boundary(LONGEST_QUERY)];
    let mut found = Matcher::from_query(query, &Config::default()).match_list(paths);
    let last_word = query.split_whitespace().next_back().unwrap_or_default();
    found.sort_by_cached_key(|found| {
        let path = paths[found.index as usize];
        let is_in_name = path.rsplit('/').next().is_some_and(|name| name.contains(last_word));
        (!is_in_name, Reverse(found.score), path.len())
    });
    found.iter().map(|found| found.index as usize).collect()
}

/// Changes a one-line field, and says whether the key was one for that.
pub fn type_into(text: &mut String, key: &KeyEvent) -> bool {
    match (keys::name(key).as_str(), key.code) {
        ("Backspace" | "^H", _) => _ = text.pop(),
        ("^U", _) => text.clear(),
        ("^W", _) => text.truncate(text.trim_end().rfind(' ').map_or(0, |space| space + 1)),
        (name, KeyCode::Char(c)) if name == "Space" || name.chars().count() == 1 => text.push(c),
        _ => return false,
    }
    true
}

impl Picker {
    pub fn wants_resolved(&self) -> bool {
        self.filter().takes_status(Status::Resolved)
    }

    fn filter(&self) -> Filter {
        let name = self.tab.map(|tab| TABS[tab]);
        let mut statuses = vec![Status::Open, Status::Handled, Status::Resolved];
        statuses.retain(|status| Some(status.name()) == name);
        Filter { statuses, all: name == Some("all"), ..Filter::default() }
    }

    pub fn list_threads(&mut self, document: &Document) {
        let filter = self.filter();
        let is_listed = |located: &&LocatedThread| {
            filter.takes_status(located.thread.status())
                || located.regressed && filter.statuses.is_empty()
        };
        let candidate = |located: &LocatedThread| {
            let (thread, place) = (&located.thread, threads::place(located));
            let (label, intent) = (thread.label, thread.opening().intent.name());
            let mut text = format!("{label} {} {intent} {place}", thread.status().name());
            let said = thread.comments().flat_map(|comment| [&comment.author.name, comment.body]);
            text.extend(said.chain(thread.summary()).flat_map(|words| [" ", words]));
            (text.to_lowercase(), Destination::Thread(label))
        };
        self.offer(document.threads.iter().filter(is_listed).map(candidate).collect());
    }

    /// The cursor stays on its choice, if that is still there.
    pub fn offer(&mut self, candidates: Vec<PickerEntry>) {
        let chosen = self.choice(self.cursor).cloned();
        self.candidates = Some(candidates);
        self.narrow();
        if let Some(chosen) = &chosen {
            let is_chosen = |&row: &usize| self.choice(row) == Some(chosen);
            self.cursor = (0..self.matches.len()).find(is_chosen).unwrap_or(0);
        }
    }

    /// Threads and commits must have every word of the query. Files need only its letters, and the best come first.
    pub fn narrow(&mut self) {
        let query = self.query.to_lowercase();
        let texts = self.candidates.iter().flatten().map(|(text, _)| text.as_str());
        self.cursor = 0;
        self.matches = if self.tab.is_some() || self.title.is_some() || query.trim().is_empty() {
            let has_all = |text: &str| query.split_whitespace().all(|word| text.contains(word));
            texts.enumerate().filter(|(_, text)| has_all(text)).map(|(at, _)| at).collect()
        } else {
            fuzzy_matches(&query, &Vec::from_iter(texts))
        };
    }

    pub fn choice(&self, row: usize) -> Option<&Destination> {
        Some(&self.candidates.as_ref()?[*self.matches.get(row)?].1)
    }

    pub fn go(&mut self, action: KeyAction) {
        let row = action.moves(self.cursor, PAGE).unwrap_or(self.cursor);
        self.cursor = row.min(self.matches.len().saturating_sub(1));
    }

    pub fn key(&mut self, key: &KeyEvent) {
        match keys::name(key).as_str() {
            "↓" | "^N" | "^J" => self.go(KeyAction::Line(Direction::Forward)),
            "↑" | "^P" | "^K" => self.go(KeyAction::Line(Direction::Back)),
            "PgDn" => self.go(KeyAction::Page(Direction::Forward)),
            "PgUp" => self.go(KeyAction::Page(Direction::Back)),
            _ if type_into(&mut self.query, key) => self.narrow(),
            _ => {}
        }
    }
}
