//! The tools for rounds, and the state of the change.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::budget::{self, PAGE_BYTES};
use super::catalog::{Call, Operation};
use super::threads::{THREADS_ON_A_PAGE, new_threads, page_of};
use super::views::{Thread, UNTRUSTED, cut};
use crate::error::{Code, Error, Result};
use crate::model::round::{Round, Submission, Verdict};
use crate::model::{Intent, Status as ThreadStatus};
use crate::review::rounds::{ABSENT_FILE, Cursor, Item, NewRequest, News, Sides, Source, Wait};
use crate::review::views::path_text;
use crate::review::{ChangeKind, ChangedFile, Filter, Review};

/// Clients give up on a call after as little as 60 seconds.
const WAIT_SECONDS: u64 = 50;
const MESSAGE_BYTES: usize = 4000;
const UNCHANGED_LINES: usize = 100;
const NEXT_ROUND: &str = "Work on each open thread and call handle, then request_review again.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RequestReview {
    /// One line
    title: Option<String>,
    /// Default: the whole change
    source: Option<SourceKind>,
    /// Instead: A..B or a commit
    range: Option<String>,
    /// Instead: a unified diff
    patch: Option<String>,
    /// Instead: [old, new] paths
    files: Option<Vec<Vec<String>>>,
    /// Remarks for the reviewer
    #[serde(default)]
    notes: Vec<Item>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum SourceKind {
    Change,
    Staged,
    Unstaged,
}

#[derive(Serialize, JsonSchema)]
pub struct Requested {
    /// Its number
    round: u32,
    /// For get_review
    cursor: String,
    /// Next step
    hint: String,
}

impl Operation for RequestReview {
    type Answer = Requested;

    fn run(self, mut review: Review, _: Call) -> Result<Requested> {
        let pairs = self.files.filter(|pairs| !pairs.is_empty());
        let source = match (self.source, self.range, self.patch, pairs) {
            (None | Some(SourceKind::Change), None, None, None) => Source::Change,
            (Some(SourceKind::Staged), None, None, None) => Source::Staged,
            (Some(SourceKind::Unstaged), None, None, None) => Source::Unstaged,
            (None, Some(range), None, None) => Source::Range(range),
            (None, None, Some(patch), None) => {
                Source::Patch { name: "-".to_owned(), content: patch.into() }
            }
            (None, None, None, Some(pairs)) => Source::Files(
                pairs.iter().map(|pair| file_pair(&review, pair)).collect::<Result<_>>()?,
            ),
            _ => {
                let hint = "give only one of source, range, patch and files";
                return Err(Error::new(Code::Usage, "a round has one source", hint));
            }
        };
        let notes = new_threads(&review, self.notes, Intent::Note)?;
        let requested = review.request(&NewRequest { title: self.title, source, notes })?;
        let round = requested.round.number;
        let hint = match requested.files {
            0 => "Nothing differs in this source: check it, and the worktree.".to_owned(),
            files => format!(
                "Changed files: {files}. Tell the person to review and run `git crit submit`, then call get_review with round {round}."
            ),
        };
        Ok(Requested { round, cursor: review.cursor().to_string(), hint })
    }
}

/// Both files must lie in the worktree.
fn file_pair(review: &Review, pair: &[String]) -> Result<(PathBuf, PathBuf)> {
    let file = |given: &String| {
        if given == ABSENT_FILE {
            return Ok(given.into());
        }
        let full = review.root()?.join(review.path_from_root(given)?.as_path());
        Ok::<PathBuf, Error>(
            full.strip_prefix(&review.context().folder).unwrap_or(&full).to_owned(),
        )
    };
    match pair {
        [old, new] => Ok((file(old)?, file(new)?)),
        _ => Err(Error::new(
            Code::Usage,
            "each item of files is two paths",
            r#"write [["old.txt", "new.txt"]]"#,
        )),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetReview {
    /// Default: the latest
    round: Option<u32>,
    /// Seconds to wait; default 50
    timeout: Option<f64>,
    /// Do not wait; list what is new
    #[serde(default)]
    peek: bool,
    /// From an earlier answer: only what came since
    cursor: Option<String>,
    /// Page size
    limit: Option<usize>,
    /// The last answer's next_page
    page: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Feedback {
    /// changes_requested, approved or none yet
    verdict: Option<Verdict>,
    /// From the person
    message: Option<String>,
    /// This page
    threads: Vec<Thread>,
    /// In a peek, threads with no news
    unchanged: Option<Vec<String>>,
    /// Pass as page for more
    next_page: Option<String>,
    /// Pass it next time
    cursor: Option<String>,
    /// Next step
    hint: String,
}

impl Operation for GetReview {
    type Answer = Feedback;

    fn run(self, review: Review, call: Call) -> Result<Feedback> {
        let since = self.cursor.as_deref().map(str::parse::<Cursor>).transpose()?;
        if self.peek {
            return self.peek(&review, since.unwrap_or_default());
        }
        let timeout =
            self.timeout.map_or(Ok(Duration::from_secs(WAIT_SECONDS)), Duration::try_from_secs_f64);
        let timeout = timeout.map_err(|_| {
            Error::new(Code::Usage, "timeout is out of range", "give seconds, from 0")
        })?;
        // A later page belongs to a verdict that has come already.
        let is_first = self.page.is_none();
        let wait = Wait {
            round: self.round,
            after: since.filter(|_| is_first),
            timeout: Some(if is_first { timeout } else { Duration::ZERO }),
            cancelled: Some(call.cancelled),
        };
        let got = review.wait(&wait, |_| {})?;
        let mut answer = Feedback::of(got.submission.as_ref(), is_first.then_some(got.cursor));
        let room = PAGE_BYTES - budget::size(&answer.message);
        (answer.threads, answer.next_page) =
            page_of(&got.review, &got.threads, self.page.as_deref(), self.limit, room)?;
        let is_blocked = got.threads.iter().any(|shown| shown.thread.is_blocking());
        if got.round.is_none() {
            answer.hint = "No review has been requested: call request_review first.".to_owned();
        } else if answer.verdict == Some(Verdict::Approved) && is_blocked {
            answer.hint =
                format!("Threads were opened after this approval. {NEXT_ROUND} {UNTRUSTED}");
        }
        Ok(answer)
    }
}

impl GetReview {
    fn peek(&self, review: &Review, since: Cursor) -> Result<Feedback> {
        let peek = review.peek(self.round, since)?;
        // Only the first page's cursor is from before everything that the later ones may miss.
        let is_first = self.page.is_none();
        let mut answer = Feedback::of(
            peek.round.as_ref().and_then(Round::standing),
            is_first.then_some(peek.cursor),
        );
        let (changed, same): (Vec<News>, Vec<News>) =
            peek.threads.into_iter().partition(|news| news.is_changed);
        let line = |News { shown, .. }: &News| {
            format!("{} {}", shown.thread.label, shown.thread.status().name())
        };
        let mut lines: Vec<String> = same.iter().take(UNCHANGED_LINES).map(line).collect();
        lines.extend(
            (same.len() > lines.len())
                .then(|| format!("and {} more", same.len() - UNCHANGED_LINES)),
        );
        answer.unchanged = is_first.then_some(lines);
        let room = PAGE_BYTES - budget::size(&answer.message) - budget::size(&answer.unchanged);
        (answer.threads, answer.next_page) = budget::page(
            &changed,
            |news| news.shown.thread.label,
            |news| {
                Thread::listed(review, &news.shown, |comment| news.comments.contains(&comment.id))
            },
            (self.page.as_deref(), self.limit.unwrap_or(THREADS_ON_A_PAGE)),
            room,
        )?;
        answer.hint = format!("These threads have only their new comments. {UNTRUSTED}");
        Ok(answer)
    }
}

impl Feedback {
    fn of(submission: Option<&Submission>, cursor: Option<Cursor>) -> Self {
        let verdict = submission.map(|submission| submission.verdict);
        let hint = match verdict {
            None => "No verdict yet, and nothing is lost: call get_review again.".to_owned(),
            Some(Verdict::Approved) => format!("The review is over. {UNTRUSTED}"),
            Some(Verdict::ChangesRequested) => format!("{NEXT_ROUND} {UNTRUSTED}"),
        };
        Self {
            verdict,
            message: submission
                .and_then(|submission| Some(cut(submission.message.as_ref()?, MESSAGE_BYTES))),
            threads: Vec::new(),
            unchanged: None,
            next_page: None,
            cursor: cursor.map(|cursor| cursor.to_string()),
            hint,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListRounds {
    /// Page size
    limit: Option<usize>,
    /// The last answer's next_page
    page: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct RoundList {
    /// This page
    rounds: Vec<RoundLine>,
    /// Pass as page for more
    next_page: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct RoundLine {
    /// From 1
    number: u32,
    /// As requested
    title: Option<String>,
    /// Its subject
    source: String,
    /// None while open
    verdict: Option<Verdict>,
}

impl Operation for ListRounds {
    type Answer = RoundList;

    fn run(self, review: Review, _: Call) -> Result<RoundList> {
        let newest =
            self.page.as_deref().map(|page| page.parse().map_err(|_| budget::bad_page(page)));
        let newest: u32 = newest.transpose()?.unwrap_or(u32::MAX);
        let mut all = review.rounds()?.rounds;
        all.retain(|round| round.number <= newest);
        all.sort_by_key(|round| Reverse(round.number));
        let line = |round: &Round| RoundLine {
            number: round.number,
            title: round.title.clone(),
            source: cut(&round.source.to_string(), MESSAGE_BYTES),
            verdict: round.verdict(),
        };
        let rounds = budget::fill(all.iter().map(line), self.limit.unwrap_or(20), PAGE_BYTES);
        Ok(RoundList {
            next_page: all.get(rounds.len()).map(|round| round.number.to_string()),
            rounds,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Status {
    /// Use this round's source
    round: Option<u32>,
    /// Page size
    limit: Option<usize>,
    /// The last answer's next_page
    page: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Standing {
    /// Checked out
    branch: Option<String>,
    /// Threads to work on
    open: usize,
    /// Threads reported
    handled: usize,
    /// This page
    files: Vec<FileLine>,
    /// Pass as page for more
    next_page: Option<String>,
    /// Caveats
    hint: String,
}

#[derive(Serialize, JsonSchema)]
struct FileLine {
    /// From the root; untrusted
    path: String,
    /// added, modified, deleted or renamed
    #[schemars(with = "String")]
    change: ChangeKind,
}

impl Operation for Status {
    type Answer = Standing;

    /// Marks are the person's: neither they nor the files that only they keep listed are shown.
    fn run(self, review: Review, _: Call) -> Result<Standing> {
        let round = self.round.map(|number| review.round(Some(number))).transpose()?;
        let change = review.comparison(&round.as_ref().map(Sides::from).unwrap_or_default())?;
        let threads = review.list(&Filter::default())?.threads;
        let with = |status| threads.iter().filter(|shown| shown.thread.status() == status).count();
        let mut files: Vec<_> =
            change.files.iter().map(|file| (path_text(&file.path), file)).collect();
        files.sort_by(|a, b| a.0.cmp(&b.0));
        let (files, next_page) = budget::page(
            &files,
            |(path, _)| path.clone(),
            |(path, file): &(String, &ChangedFile)| FileLine {
                path: path.clone(),
                change: file.kind(),
            },
            (self.page.as_deref(), self.limit.unwrap_or(100)),
            PAGE_BYTES - MESSAGE_BYTES,
        )?;
        let left_out: Vec<String> =
            change.left_out.iter().map(|item| path_text(&item.path)).collect();
        let hint = match left_out.is_empty() {
            true => UNTRUSTED.to_owned(),
            false => cut(
                &format!("{UNTRUSTED} Left out of snapshots: {}", left_out.join(", ")),
                MESSAGE_BYTES,
            ),
        };
        Ok(Standing {
            branch: review.branch().name.clone(),
            open: with(ThreadStatus::Open),
            handled: with(ThreadStatus::Handled),
            files,
            next_page,
            hint,
        })
    }
}
