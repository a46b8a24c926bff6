//! The tools that read and write threads.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pages::{PAGE_BYTES, bad_page, page};
use super::tool::{Cancelled, Operation};
use crate::agent::ROUTINE;
use crate::analysis::{self, LocatedThread, Sides};
use crate::document::{self, BriefChange, BriefComment, BriefThread, UNTRUSTED};
use crate::error::{Code, Result};
use crate::model::{Intent, Label, Status};
use crate::ops::{self, CommentInput, CommentReader, Filter, NewThread, ThreadReport};
use crate::workspace::{Workspace, find_round, path_from_root, worktrees_with_threads};

pub const THREADS_ON_A_PAGE: usize = 25;
/// Less than this is not worth starting a comment in.
const SMALLEST_PART: usize = 600;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListThreads {
    /// Default: open and handled
    status: Option<Status>,
    /// Only this file or folder
    path: Option<String>,
    /// Page size
    limit: Option<usize>,
    /// The last answer's next_page
    page: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ThreadList {
    /// This page
    threads: Vec<BriefThread>,
    /// On all pages
    total: usize,
    /// Pass as page for more
    next_page: Option<String>,
    /// Next step
    hint: String,
}

impl Operation for ListThreads {
    type Answer = ThreadList;

    fn run(self, workspace: Workspace, _: Cancelled) -> Result<ThreadList> {
        let mut filter = Filter { statuses: Vec::from_iter(self.status), ..Filter::default() };
        if let Some(path) = &self.path {
            filter.paths.push(path_from_root(&workspace, path)?);
        }
        let listing = ops::list(&workspace, &filter)?;
        let (threads, next_page) =
            page_of(&workspace, &listing.threads, self.page.as_deref(), self.limit, PAGE_BYTES)?;
        let hint = if listing.threads.is_empty() {
            analysis::check_paths(&workspace, &filter.paths, &[])?;
            let roots = worktrees_with_threads(&workspace)?;
            let roots: Vec<String> = roots.iter().map(|root| root.display().to_string()).collect();
            if roots.is_empty() {
                format!("No such threads on {}.", workspace.branch().title())
            } else {
                let hint = "None here. Pass as worktree one that has threads";
                document::cut(&format!("{hint}: {}", roots.join(", ")), PAGE_BYTES)
            }
        } else {
            format!("{ROUTINE} {UNTRUSTED}")
        };
        Ok(ThreadList { threads, total: listing.threads.len(), next_page, hint })
    }
}

pub fn page_of(
    workspace: &Workspace,
    threads: &[LocatedThread],
    from: Option<&str>,
    limit: Option<usize>,
    bytes: usize,
) -> Result<(Vec<BriefThread>, Option<String>)> {
    let view = |located: &LocatedThread| BriefThread::listed(workspace, located, |_| true);
    let limit = limit.unwrap_or(THREADS_ON_A_PAGE);
    page(threads, |located| located.thread.label, view, (from, limit), bytes)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetThread {
    /// Label, as in R3
    thread: String,
    /// Comments a page
    limit: Option<usize>,
    /// The last answer's next_page
    page: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct WholeThread {
    #[serde(flatten)]
    thread: BriefThread,
    /// Since it was written
    change: Option<BriefChange>,
    /// All its work, if that is more; untrusted
    work_patch: Option<String>,
    /// Pass as page for more
    next_page: Option<String>,
    /// Next step
    hint: &'static str,
}

impl Operation for GetThread {
    type Answer = WholeThread;

    /// A page is `COMMENT.BYTE`, because one comment can be longer than an answer.
    fn run(self, workspace: Workspace, _: Cancelled) -> Result<WholeThread> {
        let named = ops::threads_named(&workspace, &[&self.thread])?;
        let report = report_on(&workspace, analysis::locate_threads(&workspace, named)?)?;
        let from = self.page.as_deref().unwrap_or("1.0");
        let parse = |(number, byte): (&str, &str)| number.parse().ok().zip(byte.parse().ok());
        let (first, first_byte): (usize, usize) =
            from.split_once('.').and_then(parse).ok_or_else(|| bad_page(from))?;
        let is_first = self.page.is_none();
        let mut answer = WholeThread {
            thread: BriefThread::bare(&workspace, &report.located),
            change: if is_first { Some(BriefChange::of(&workspace, &report)?) } else { None },
            work_patch: if is_first { BriefChange::work_patch(&workspace, &report)? } else { None },
            next_page: None,
            hint: UNTRUSTED,
        };
        let mut room = PAGE_BYTES.saturating_sub(document::wire_size(&answer)).max(SMALLEST_PART);
        for comment in report.located.thread.comments().filter(|comment| comment.number >= first) {
            let start = if comment.number == first { first_byte } else { 0 };
            let rest = comment.body.get(start..).ok_or_else(|| bad_page(from))?;
            let is_full = room < SMALLEST_PART
                || answer.thread.comments.len() >= self.limit.unwrap_or(usize::MAX).max(1);
            let part = if is_full { "" } else { document::start_of(rest, room) };
            if !is_full {
                let brief = BriefComment::new(&comment, part.to_owned());
                room = room.saturating_sub(document::wire_size(&brief));
                answer.thread.comments.push(brief);
            }
            if part.len() < rest.len() {
                answer.next_page = Some(format!("{}.{}", comment.number, start + part.len()));
                break;
            }
        }
        Ok(answer)
    }
}

pub fn report_on(workspace: &Workspace, one: Vec<LocatedThread>) -> Result<ThreadReport> {
    Ok(ops::reports(workspace, one)?.pop().expect("there is a report for each thread"))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddComments {
    /// Each starts a thread
    comments: Vec<CommentInput>,
    /// Count lines in this round's source
    round: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct Added {
    /// Label, status and place of each that fits
    threads: Vec<String>,
    /// How many
    total: usize,
}

impl Operation for AddComments {
    type Answer = Added;

    fn run(self, mut workspace: Workspace, _: Cancelled) -> Result<Added> {
        if self.comments.is_empty() {
            return Err(Code::Usage.error("comments is empty", "give at least one, with a body"));
        }
        let sides = sides_of_round(&workspace, self.round)?;
        let new = new_threads(&workspace, self.comments, Intent::Change)?;
        let opened = ops::comment(&mut workspace, &ops::counted_on(&sides, new))?.threads;
        let lines = opened.iter().map(document::brief_line);
        Ok(Added {
            threads: document::fill(lines, usize::MAX, PAGE_BYTES / 2),
            total: opened.len(),
        })
    }
}

/// Without a round, those of the whole change.
pub fn sides_of_round(workspace: &Workspace, round: Option<u32>) -> Result<Sides> {
    Ok(if round.is_some() { Sides::from(&find_round(workspace, round)?) } else { Sides::default() })
}

pub fn new_threads(
    workspace: &Workspace,
    items: Vec<CommentInput>,
    intent: Intent,
) -> Result<Vec<NewThread>> {
    let mut reader = CommentReader::new(workspace, intent);
    let numbered = items.into_iter().zip(1..);
    numbered.map(|(item, number)| reader.read(item, format!("comment {number}"))).collect()
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reply {
    /// Label, as in R3
    thread: String,
    /// Markdown
    body: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Done {
    /// The thread
    label: Label,
    /// Its status now
    status: &'static str,
}

impl Done {
    pub fn of(threads: &[LocatedThread]) -> Self {
        let thread = &threads[0].thread;
        let status = if thread.is_deleted() { "deleted" } else { thread.status().name() };
        Self { label: thread.label, status }
    }
}

impl Operation for Reply {
    type Answer = Done;

    fn run(self, mut workspace: Workspace, _: Cancelled) -> Result<Done> {
        let label = ops::label_of(&workspace, &self.thread)?;
        Ok(Done::of(&ops::reply(&mut workspace, &[label], &self.body)?))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeleteComment {
    /// R3, or R3.2 for comment 2
    thread: String,
}

impl Operation for DeleteComment {
    type Answer = Done;

    fn run(self, mut workspace: Workspace, _: Cancelled) -> Result<Done> {
        let target = ops::comment_named(&workspace, &self.thread)?;
        Ok(Done::of(&ops::delete(&mut workspace, &[target])?))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Resolve {
    /// Label, as in R3
    thread: String,
    /// Why
    remark: Option<String>,
}

impl Operation for Resolve {
    type Answer = Done;

    fn run(self, mut workspace: Workspace, _: Cancelled) -> Result<Done> {
        let label = ops::label_of(&workspace, &self.thread)?;
        Ok(Done::of(&ops::resolve(&mut workspace, &[label], self.remark.as_deref())?.threads))
    }
}
