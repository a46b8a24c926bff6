//! Lists threads, with their places now.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use crate::analysis::{self, LocatedThread};
use crate::error::Result;
use crate::model::{AuthorKind, Id, Intent, RepoPath, Status, Thread};
use crate::workspace::Workspace;

/// Which threads to take. The default is the unresolved ones of the current branch.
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

#[derive(Debug, Default)]
pub struct Listing {
    pub threads: Vec<LocatedThread>,
    /// Threads of the listed branches that the filter hides.
    pub hidden: usize,
    /// Unresolved threads that only other branches have, by branch.
    pub elsewhere: BTreeMap<Id, usize>,
    /// The branches on which some of those wait on the person.
    pub for_person_elsewhere: BTreeSet<Id>,
    /// Stored lines that could not be read.
    pub unreadable: usize,
}

impl Filter {
    pub fn takes_status(&self, status: Status) -> bool {
        if self.statuses.is_empty() {
            self.all || self.deleted || status != Status::Resolved
        } else {
            self.statuses.contains(&status)
        }
    }

    fn takes_content(&self, thread: &Thread, lowercase_grep: Option<&str>) -> bool {
        let has = |wanted: &str| {
            let anchor = thread.opening().anchor.as_ref();
            let selected = anchor.map(|anchor| String::from_utf8_lossy(&anchor.text.0));
            let bodies = thread.comments().map(|comment| comment.body);
            bodies
                .chain(thread.summary())
                .chain(selected.as_deref())
                .any(|text| text.to_lowercase().contains(wanted))
        };
        (self.intents.is_empty() || self.intents.contains(&thread.opening().intent))
            && self.author.is_none_or(|kind| thread.author().kind == kind)
            && lowercase_grep.is_none_or(has)
    }

    fn takes_place(&self, located: &LocatedThread) -> bool {
        let mut paths = located.location.path.iter().chain(&located.thread.opening().path);
        let is_everything = self.paths.is_empty() || self.paths.iter().any(RepoPath::is_root);
        (is_everything || paths.any(|path| path.is_selected_by(&self.paths)))
            && (located.location.outdated || !self.outdated)
    }
}

/// In the order of their labels. Regressed threads are listed along with the unresolved ones.
pub fn list(workspace: &Workspace, filter: &Filter) -> Result<Listing> {
    complete_listing(workspace, filter, list_candidates(workspace, filter)?)
}

/// The part of a listing that needs only the store: the threads that may be in it, and the counts.
pub fn list_candidates(workspace: &Workspace, filter: &Filter) -> Result<(Vec<Thread>, Listing)> {
    let grep = filter.grep.as_ref().map(|text| text.to_lowercase());
    let branch = workspace.branch();
    let passed_over = Mutex::new(Listing::default());
    let wanted = |thread: &Thread| {
        let is_on_listed_branch = filter.all_branches || branch.has(thread);
        let has_status = filter.takes_status(thread.status())
            // One that cannot be told stays in, and its error comes when it is located.
|| (filter.statuses.is_empty() && analysis::may_have_regressed(workspace, thread).unwrap_or(true));
        let is_listed_kind = thread.is_deleted() == filter.deleted;
        let is_wanted = is_on_listed_branch
            && is_listed_kind
            && has_status
            && filter.takes_content(thread, grep.as_deref());
        if !is_wanted && is_listed_kind && !filter.deleted {
            let mut counts = passed_over.lock().expect("counting does not panic");
            counts.hidden += usize::from(is_on_listed_branch);
            if !is_on_listed_branch && thread.is_unresolved() {
                *counts.elsewhere.entry(thread.opening().branch).or_default() += 1;
                if thread.waits_on_person() {
                    let answering = workspace.branches().index.answering(thread);
                    counts.for_person_elsewhere.extend(answering.map(|branch| branch.id));
                }
            }
        }
        is_wanted
    };
    let found = workspace.store().threads(&workspace.repo, wanted)?;
    let counts = passed_over.into_inner().expect("counting does not panic");
    Ok((found.threads, Listing { unreadable: found.unreadable, ..counts }))
}

pub fn complete_listing(
    workspace: &Workspace,
    filter: &Filter,
    (threads, counts): (Vec<Thread>, Listing),
) -> Result<Listing> {
    let mut threads = analysis::locate_threads(workspace, threads)?;
    let candidates = threads.len();
    threads.retain(|located| {
        (located.regressed || filter.takes_status(located.thread.status()))
            && filter.takes_place(located)
    });
    Ok(Listing { hidden: counts.hidden + candidates - threads.len(), threads, ..counts })
}
