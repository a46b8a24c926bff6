//! Lists threads, with their places now.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

use super::{Location, Review};
use crate::error::Result;
use crate::model::{AuthorKind, Id, Intent, RepoPath, Side, Status, Thread};
use crate::text::patch::FileDiff;
use crate::text::without_ending;

/// Which threads to take. The default is the unresolved ones of the branch in scope.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub statuses: Vec<Status>,
    /// Resolved threads too.
    pub all: bool,
    /// The deleted threads instead of the others.
    pub deleted: bool,
    pub intents: Vec<Intent>,
    /// Threads that a person, or an agent, started.
    pub author: Option<AuthorKind>,
    pub outdated: bool,
    /// Text in a comment, the summary or the selected lines, in any letter case.
    pub grep: Option<String>,
    /// Files and folders, now or when the thread was written.
    pub paths: Vec<RepoPath>,
    pub all_branches: bool,
}

/// A thread, and what is true of it now.
#[derive(Debug, Clone)]
pub struct Shown {
    pub thread: Thread,
    pub location: Location,
    /// It is resolved, but its fix has been undone.
    pub regressed: bool,
}

impl Shown {
    /// Its lines on its side of this diff, if that side really has its text there. The file may have
    /// changed between two reads, a filter may differ, or the diff may be of other versions.
    pub fn lines_in(&self, file: &FileDiff) -> Option<Range<usize>> {
        let opening = self.thread.opening();
        let text = if opening.side == Side::Old { file.old_text() } else { file.new_text() };
        let lines = self
            .location
            .lines
            .clone()
            .filter(|lines| lines.end <= text.len() && !file.is_binary())?;
        let selected = opening
            .anchor
            .as_ref()?
            .text
            .0
            .split_inclusive(|&byte| byte == b'\n')
            .map(without_ending);
        lines.clone().map(|line| text.content(line)).eq(selected).then_some(lines)
    }
}

#[derive(Debug, Default)]
pub struct Listing {
    pub threads: Vec<Shown>,
    /// Threads of the listed branches that the filter hides.
    pub hidden: usize,
    /// Unresolved threads that only other branches have, by branch.
    pub elsewhere: BTreeMap<Id, usize>,
    /// Stored lines that could not be read.
    pub unreadable: usize,
}

impl Filter {
    pub fn takes_status(&self, status: Status) -> bool {
        match self.statuses.is_empty() {
            true => self.all || self.deleted || status != Status::Resolved,
            false => self.statuses.contains(&status),
        }
    }

    fn takes_content(&self, thread: &Thread, lowercase_grep: Option<&str>) -> bool {
        let has = |wanted: &str| {
            let selected = thread
                .opening()
                .anchor
                .as_ref()
                .map(|anchor| String::from_utf8_lossy(&anchor.text.0));
            let mut texts = thread
                .comments()
                .map(|comment| comment.body)
                .chain(thread.summary())
                .chain(selected.as_deref());
            texts.any(|text| text.to_lowercase().contains(wanted))
        };
        (self.intents.is_empty() || self.intents.contains(&thread.opening().intent))
            && self.author.is_none_or(|kind| thread.author().kind == kind)
            && lowercase_grep.is_none_or(has)
    }

    fn takes_place(&self, shown: &Shown) -> bool {
        let mut paths = shown.location.path.iter().chain(&shown.thread.opening().path);
        let is_everything = self.paths.is_empty() || self.paths.iter().any(RepoPath::is_root);
        (is_everything || paths.any(|path| path.is_selected_by(&self.paths)))
            && (shown.location.outdated || !self.outdated)
    }
}

impl Review {
    /// In the order of their labels. Regressed threads are listed along with the unresolved ones.
    pub fn list(&self, filter: &Filter) -> Result<Listing> {
        self.complete_listing(filter, self.candidates(filter)?)
    }

    /// The part of a listing that needs only the store: the threads that may be in it, and the counts.
    pub(super) fn candidates(&self, filter: &Filter) -> Result<(Vec<Thread>, Listing)> {
        let grep = filter.grep.as_ref().map(|text| text.to_lowercase());
        let branch = self.branch();
        let passed_over = Mutex::new(Listing::default());
        let wanted = |thread: &Thread| {
            let is_in_scope = filter.all_branches || branch.has(thread);
            let has_status = filter.takes_status(thread.status())
                || (filter.statuses.is_empty() && self.may_have_regressed(thread));
            let is_listed_kind = thread.is_deleted() == filter.deleted;
            let is_wanted = is_in_scope
                && is_listed_kind
                && has_status
                && filter.takes_content(thread, grep.as_deref());
            if !is_wanted && is_listed_kind && !filter.deleted {
                let mut counts = passed_over.lock().expect("counting does not panic");
                counts.hidden += usize::from(is_in_scope);
                if !is_in_scope && thread.is_unresolved() {
                    *counts.elsewhere.entry(thread.opening().branch).or_default() += 1;
                }
            }
            is_wanted
        };
        let found = self.store.threads(&self.repo, wanted)?;
        let counts = passed_over.into_inner().expect("counting does not panic");
        Ok((found.threads, Listing { unreadable: found.unreadable, ..counts }))
    }

    pub(super) fn complete_listing(
        &self,
        filter: &Filter,
        (threads, counts): (Vec<Thread>, Listing),
    ) -> Result<Listing> {
        let mut threads = self.show_threads(threads)?;
        let candidates = threads.len();
        threads.retain(|shown| {
            (shown.regressed || filter.takes_status(shown.thread.status()))
                && filter.takes_place(shown)
        });
        Ok(Listing { hidden: counts.hidden + candidates - threads.len(), threads, ..counts })
    }

    /// Works out where these threads are, and whether they have regressed.
    pub fn show_threads(&self, threads: Vec<Thread>) -> Result<Vec<Shown>> {
        let locations = self.locate(&threads.iter().collect::<Vec<_>>())?;
        let mut shown: Vec<Shown> = threads
            .into_iter()
            .zip(locations)
            .map(|(thread, location)| Shown { thread, location, regressed: false })
            .collect();
        self.flag_regressions(&mut shown)?;
        Ok(shown)
    }
}
