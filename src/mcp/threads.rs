//! The tools that read and write threads.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::budget::{self, PAGE_BYTES, bad_page, start_of};
use super::catalog::{Call, Operation};
use super::views::{Change, Comment, Thread, UNTRUSTED, cut, one_line};
use crate::error::{Code, Error, Result};
use crate::model::{Intent, Label, Status};
use crate::review::rounds::{Item, ItemReader, Sides};
use crate::review::views::path_text;
use crate::review::{Filter, NewThread, Report, Review, Shown};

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
    threads: Vec<Thread>,
    /// On all pages
    total: usize,
    /// Pass as page for more
    next_page: Option<String>,
    /// Next step
    hint: String,
}

impl Operation for ListThreads {
    type Answer = ThreadList;

    fn run(self, review: Review, _: Call) -> Result<ThreadList> {
        let paths =
            self.path.iter().map(|path| review.path_from_root(path)).collect::<Result<_>>()?;
        let filter =
            Filter { statuses: self.status.into_iter().collect(), paths, ..Filter::default() };
        let listing = review.list(&filter)?;
        let (threads, next_page) =
            page_of(&review, &listing.threads, self.page.as_deref(), self.limit, PAGE_BYTES)?;
        let hint = if listing.threads.is_empty() {
            review.check_paths(&filter.paths, &Default::default())?;
            let roots = review.worktrees_with_threads()?;
            let roots: Vec<String> = roots.iter().map(|root| root.display().to_string()).collect();
            match roots.is_empty() {
                true => format!("No such threads on {}.", review.branch().title()),
                false => cut(
                    &format!(
                        "None here. Pass as worktree one that has threads: {}",
                        roots.join(", ")
                    ),
                    PAGE_BYTES,
                ),
            }
        } else {
            format!("Work on each open thread, then call handle. {UNTRUSTED}")
        };
        Ok(ThreadList { threads, total: listing.threads.len(), next_page, hint })
    }
}

pub fn page_of(
    review: &Review,
    threads: &[Shown],
    from: Option<&str>,
    limit: Option<usize>,
    bytes: usize,
) -> Result<(Vec<Thread>, Option<String>)> {
    let view = |shown: &Shown| Thread::listed(review, shown, |_| true);
    budget::page(
        threads,
        |shown| shown.thread.label,
        view,
        (from, limit.unwrap_or(THREADS_ON_A_PAGE)),
        bytes,
    )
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
    thread: Thread,
    /// Since it was written
    change: Option<Change>,
    /// Pass as page for more
    next_page: Option<String>,
    /// Next step
    hint: &'static str,
}

impl Operation for GetThread {
    type Answer = WholeThread;

    /// A page is `COMMENT.BYTE`, because one comment can be longer than an answer.
    fn run(self, review: Review, _: Call) -> Result<WholeThread> {
        let report =
            report_on(&review, review.show_threads(review.threads_named(&[&self.thread])?)?)?;
        let from = self.page.as_deref().unwrap_or("1.0");
        let parsed = from
            .split_once('.')
            .and_then(|(number, byte)| number.parse().ok().zip(byte.parse().ok()));
        let (first, first_byte): (usize, usize) = parsed.ok_or_else(|| bad_page(from))?;
        let mut answer = WholeThread {
            thread: Thread::bare(&review, &report.shown),
            change: self.page.is_none().then(|| Change::of(&report)),
            next_page: None,
            hint: UNTRUSTED,
        };
        let mut room = PAGE_BYTES.saturating_sub(budget::size(&answer)).max(SMALLEST_PART);
        for said in report.shown.thread.comments().filter(|said| said.number >= first) {
            let start = if said.number == first { first_byte } else { 0 };
            let rest = said.body.get(start..).ok_or_else(|| bad_page(from))?;
            let is_full = room < SMALLEST_PART
                || answer.thread.comments.len() >= self.limit.unwrap_or(usize::MAX).max(1);
            let part = if is_full { "" } else { start_of(rest, room) };
            if !is_full {
                let comment = Comment::new(&said, part.to_owned());
                room = room.saturating_sub(budget::size(&comment));
                answer.thread.comments.push(comment);
            }
            if part.len() < rest.len() {
                answer.next_page = Some(format!("{}.{}", said.number, start + part.len()));
                break;
            }
        }
        Ok(answer)
    }
}

fn report_on(review: &Review, one: Vec<Shown>) -> Result<Report> {
    Ok(review.report(one)?.pop().expect("there is a report for each thread"))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddComments {
    /// Each starts a thread
    comments: Vec<Item>,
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

    fn run(self, mut review: Review, _: Call) -> Result<Added> {
        if self.comments.is_empty() {
            return Err(Error::new(
                Code::Usage,
                "comments is empty",
                "give at least one, with a body",
            ));
        }
        let round = self.round.map(|number| review.round(Some(number))).transpose()?;
        let new = new_threads(&review, self.comments, Intent::Change)?;
        let opened =
            review.comment(&round.as_ref().map(Sides::from).unwrap_or_default().count(new))?;
        Ok(Added { threads: lines_of(&opened.threads), total: opened.threads.len() })
    }
}

pub fn new_threads(review: &Review, items: Vec<Item>, intent: Intent) -> Result<Vec<NewThread>> {
    let mut reader = ItemReader::new(review, intent);
    items
        .into_iter()
        .zip(1..)
        .map(|(item, number): (Item, usize)| reader.read(item, format!("comment {number}")))
        .collect()
}

pub fn lines_of(threads: &[Shown]) -> Vec<String> {
    budget::fill(threads.iter().map(one_line), usize::MAX, PAGE_BYTES / 2)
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
    fn of(threads: &[Shown]) -> Self {
        let thread = &threads[0].thread;
        let status = if thread.is_deleted() { "deleted" } else { thread.status().name() };
        Self { label: thread.label, status }
    }
}

impl Operation for Reply {
    type Answer = Done;

    fn run(self, mut review: Review, _: Call) -> Result<Done> {
        Ok(Done::of(&review.reply(&[review.label_of(&self.thread)?], &self.body)?))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Handle {
    /// Label, as in R3
    thread: String,
    /// What you did, or the answer
    summary: String,
    /// You chose not to change it
    #[serde(default)]
    declined: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Handled {
    #[serde(flatten)]
    done: Done,
    /// What the snapshots show
    change: Option<Change>,
    /// Next step
    hint: String,
}

impl Operation for Handle {
    type Answer = Handled;

    fn run(self, mut review: Review, _: Call) -> Result<Handled> {
        let verdicts =
            review.handle(&[review.label_of(&self.thread)?], &self.summary, self.declined)?;
        let done = Done::of(&verdicts.threads);
        // The write has happened, so a failure to describe it must not read as a failure to make it.
        let report = report_on(&review, verdicts.threads);
        let hint = match (&report, verdicts.without_snapshot.first()) {
            (Err(cause), _) | (_, Some((_, cause))) => {
                format!("It is handled, but its change is not known: {cause}")
            }
            (Ok(report), _) if report.shown.thread.opening().pinned.is_some() => {
                format!(
                    "This change is that of the file on disk. Update the round's source too, and call request_review with it. {UNTRUSTED}"
                )
            }
            (Ok(report), _) if report.shown.thread.lacks_requested_change() => {
                let files: Vec<String> =
                    report.changed_elsewhere.iter().take(8).map(path_text).collect();
                let elsewhere = if files.is_empty() {
                    "Nothing else did either".to_owned()
                } else {
                    format!("What did: {}", files.join(", "))
                };
                format!(
                    "Its lines did not change. {elsewhere}. Make the edit and call handle again, or say why not with declined."
                )
            }
            _ => format!("When no thread is open, call request_review. {UNTRUSTED}"),
        };
        Ok(Handled { done, change: report.as_ref().ok().map(Change::of), hint })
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

    fn run(self, mut review: Review, _: Call) -> Result<Done> {
        Ok(Done::of(&review.delete(&[review.comment_named(&self.thread)?])?))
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

    fn run(self, mut review: Review, _: Call) -> Result<Done> {
        if !review.settings().agents_may_resolve {
            let hint = "call handle, and the reviewer decides";
            return Err(Error::new(Code::NotAllowed, "an agent cannot resolve threads here", hint));
        }
        Ok(Done::of(
            &review.resolve(&[review.label_of(&self.thread)?], self.remark.as_deref())?.threads,
        ))
    }
}
