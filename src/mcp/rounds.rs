//! The tools for rounds, and the state of the change.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pages::{PAGE_BYTES, bad_page, page};
use super::threads::{THREADS_ON_A_PAGE, new_threads, page_of, sides_of_round};
use super::tool::{Cancelled, Operation};
use crate::agent::ROUTINE;
use crate::analysis::{self, ChangedFile};
use crate::document::{self, BriefFile, BriefRound, BriefThread, NextStep, UNTRUSTED};
use crate::error::{Code, Result};
use crate::model::{Intent, RepoPath, Round, Status, Submission, Verdict};
use crate::ops::{
    self, ABSENT_FILE, CommentInput, Cursor, Filter, NewRequest, Source, ThreadUpdate, Wait,
};
use crate::workspace::{Workspace, path_from_root, read_rounds};

/// Clients give up on a call after as little as 60 seconds.
const WAIT_SECONDS: f64 = 50.0;
const MESSAGE_BYTES: usize = 4000;
const UNCHANGED_LINES: usize = 100;
const NEXT_ROUND: &str = "When no thread is open, call request_review again, with the same source.";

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
    /// Instead: a plan, before the code
    doc: Option<DocumentInput>,
    /// Remarks for the reviewer
    #[serde(default)]
    notes: Vec<CommentInput>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DocumentInput {
    /// As in plan.md
    name: String,
    /// All of it
    text: String,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum SourceKind {
    Change,
    Staged,
    Unstaged,
}

#[derive(Serialize, JsonSchema)]
pub struct RequestAnswer {
    /// Its number
    round: u32,
    /// For get_review
    cursor: String,
    /// Next step
    hint: String,
}

impl Operation for RequestReview {
    type Answer = RequestAnswer;

    fn run(self, mut workspace: Workspace, _: Cancelled) -> Result<RequestAnswer> {
        let pairs = self.files.filter(|pairs| !pairs.is_empty());
        let source = match (self.source, self.range, self.patch, pairs, self.doc) {
            (None | Some(SourceKind::Change), None, None, None, None) => Source::Change,
            (Some(SourceKind::Staged), None, None, None, None) => Source::Staged,
            (Some(SourceKind::Unstaged), None, None, None, None) => Source::Unstaged,
            (None, Some(range), None, None, None) => Source::Range(range),
            (None, None, Some(patch), None, None) => {
                Source::Patch { name: "-".to_owned(), content: patch.into() }
            }
            (None, None, None, None, Some(DocumentInput { name, text })) => {
                ops::document_with_text(&workspace, &name, text)?
            }
            (None, None, None, Some(pairs), None) => Source::Files(
                pairs.iter().map(|pair| file_pair(&workspace, pair)).collect::<Result<_>>()?,
            ),
            _ => {
                let hint = "give only one of source, range, patch, files and doc";
                return Err(Code::Usage.error("a round has one source", hint));
            }
        };
        let notes = new_threads(&workspace, self.notes, Intent::Note)?;
        let requested =
            ops::request(&mut workspace, &NewRequest { title: self.title, source, notes })?;
        let round = requested.round.number;
        let hint = match requested.files {
            0 => "Nothing differs in this source: check it, and the worktree.".to_owned(),
            files => format!(
                "Changed files: {files}. Tell the person to review and run `git crit submit`, then call get_review with round {round}."
            ),
        };
        Ok(RequestAnswer { round, cursor: ops::current_cursor(&workspace).to_string(), hint })
    }
}

/// Both files must lie in the worktree.
fn file_pair(workspace: &Workspace, pair: &[String]) -> Result<(PathBuf, PathBuf)> {
    let file = |given: &String| -> Result<PathBuf> {
        if given == ABSENT_FILE {
            return Ok(given.into());
        }
        let full = workspace.root()?.join(path_from_root(workspace, given)?.as_path());
        Ok(full.strip_prefix(&workspace.context().folder).unwrap_or(&full).to_owned())
    };
    match pair {
        [old, new] => Ok((file(old)?, file(new)?)),
        _ => Err(Code::Usage
            .error("each item of files is two paths", r#"write [["old.txt", "new.txt"]]"#)),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetReview {
    /// Default: your latest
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
pub struct ReviewAnswer {
    /// changes_requested, approved or none yet
    verdict: Option<Verdict>,
    /// From the person
    message: Option<String>,
    /// This page
    threads: Vec<BriefThread>,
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
    type Answer = ReviewAnswer;

    fn run(self, workspace: Workspace, cancelled: Cancelled) -> Result<ReviewAnswer> {
        let since = self.cursor.as_deref().map(str::parse::<Cursor>).transpose()?;
        if self.peek {
            return self.peek(&workspace, since.unwrap_or_default());
        }
        let timeout = Duration::try_from_secs_f64(self.timeout.unwrap_or(WAIT_SECONDS))
            .map_err(|_| Code::Usage.error("timeout is out of range", "give seconds, from 0"))?;
        // A later page belongs to a verdict that has come already.
        let is_first = self.page.is_none();
        let wait = Wait {
            round: self.round,
            after: if is_first { since } else { None },
            timeout: Some(if is_first { timeout } else { Duration::ZERO }),
            cancelled: Some(cancelled),
        };
        let got = ops::wait(workspace, &wait, |_| {})?;
        let mut answer = ReviewAnswer::of(got.submission.as_ref(), is_first.then_some(got.cursor));
        let room = PAGE_BYTES - document::wire_size(&answer.message);
        (answer.threads, answer.next_page) =
            page_of(&got.workspace, &got.threads, self.page.as_deref(), self.limit, room)?;
        let step = document::step_after_wait(&got);
        if got.round.is_none() {
            answer.hint = "No review has been requested: call request_review first.".to_owned();
        } else if let Some(NextStep::HandleAndRequest { was_approved: true, .. }) = step {
            answer.hint = format!(
                "Threads were opened after this approval. {ROUTINE} {NEXT_ROUND} {UNTRUSTED}"
            );
        } else if step == Some(NextStep::RequestForCode) {
            answer.hint =
                format!("Go ahead as it says, then call request_review for the code. {UNTRUSTED}");
        } else if let Some(hint) = overtaken_hint(&got.overtaken) {
            answer.hint = hint;
        }
        Ok(answer)
    }
}

impl GetReview {
    fn peek(&self, workspace: &Workspace, since: Cursor) -> Result<ReviewAnswer> {
        let peek = ops::peek(workspace, self.round, since)?;
        // Only the first page's cursor is from before everything that the later ones may miss.
        let is_first = self.page.is_none();
        let submission = peek.round.as_ref().and_then(Round::submission_in_force);
        let mut answer = ReviewAnswer::of(submission, is_first.then_some(peek.cursor));
        let (changed, same): (Vec<_>, Vec<_>) =
            peek.threads.into_iter().partition(|update| update.is_changed);
        let line = |ThreadUpdate { located, .. }: &ThreadUpdate| {
            format!("{} {}", located.thread.label, located.thread.status().name())
        };
        let mut lines: Vec<String> = same.iter().take(UNCHANGED_LINES).map(line).collect();
        if same.len() > UNCHANGED_LINES {
            lines.push(format!("and {} more", same.len() - UNCHANGED_LINES));
        }
        answer.unchanged = is_first.then_some(lines);
        let used = document::wire_size(&answer.message) + document::wire_size(&answer.unchanged);
        let view = |ThreadUpdate { located, comments, .. }: &ThreadUpdate| {
            BriefThread::listed(workspace, located, |comment| comments.contains(&comment.id))
        };
        let wanted = (self.page.as_deref(), self.limit.unwrap_or(THREADS_ON_A_PAGE));
        (answer.threads, answer.next_page) =
            page(&changed, |update| update.located.thread.label, view, wanted, PAGE_BYTES - used)?;
        let caveat = overtaken_hint(&peek.overtaken).unwrap_or(UNTRUSTED.to_owned());
        answer.hint = format!("These threads have only their new comments. {caveat}");
        Ok(answer)
    }
}

fn overtaken_hint(files: &[RepoPath]) -> Option<String> {
    let text = document::cut(&document::overtaken_text(files, document::path_text)?, 400);
    Some(format!(
        "{text} A push of them is held: undo them, or call request_review again. {UNTRUSTED}"
    ))
}

impl ReviewAnswer {
    fn of(submission: Option<&Submission>, cursor: Option<Cursor>) -> Self {
        let verdict = submission.map(|submission| submission.verdict);
        let hint = match verdict {
            None => "No verdict yet, and nothing is lost: call get_review again.".to_owned(),
            Some(Verdict::Approved) => format!("The review is over. {UNTRUSTED}"),
            Some(Verdict::ChangesRequested) => format!("{ROUTINE} {NEXT_ROUND} {UNTRUSTED}"),
        };
        let message = submission.and_then(|submission| submission.message.as_ref());
        Self {
            verdict,
            message: message.map(|text| document::cut(text, MESSAGE_BYTES)),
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
    rounds: Vec<BriefRound>,
    /// Pass as page for more
    next_page: Option<String>,
}

impl Operation for ListRounds {
    type Answer = RoundList;

    fn run(self, workspace: Workspace, _: Cancelled) -> Result<RoundList> {
        let newest = self.page.as_deref().map(|page| page.parse().map_err(|_| bad_page(page)));
        let newest: u32 = newest.transpose()?.unwrap_or(u32::MAX);
        let mut all = read_rounds(&workspace)?.rounds;
        all.retain(|round| round.number <= newest);
        all.sort_by_key(|round| Reverse(round.number));
        let rounds =
            document::fill(all.iter().map(BriefRound::of), self.limit.unwrap_or(20), PAGE_BYTES);
        let next_page = all.get(rounds.len()).map(|round| round.number.to_string());
        Ok(RoundList { rounds, next_page })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetStatus {
    /// Use this round's source
    round: Option<u32>,
    /// Page size
    limit: Option<usize>,
    /// The last answer's next_page
    page: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct StatusAnswer {
    /// Checked out
    branch: Option<String>,
    /// Threads to work on
    open: usize,
    /// Threads reported
    handled: usize,
    /// Of those, with no real change
    handled_without_change: usize,
    /// This page
    files: Vec<BriefFile>,
    /// Pass as page for more
    next_page: Option<String>,
    /// Caveats
    hint: String,
}

impl Operation for GetStatus {
    type Answer = StatusAnswer;

    /// Marks are the person's: neither they nor the files that only they keep listed are shown.
    /// Nor is the count of unclaimed hunks, which depends on them.
    fn run(self, workspace: Workspace, _: Cancelled) -> Result<StatusAnswer> {
        let change = analysis::compare_sides(&workspace, &sides_of_round(&workspace, self.round)?)?;
        let threads = ops::list(&workspace, &Filter::default())?.threads;
        let with = |status| {
            threads.iter().map(|located| &located.thread).filter(move |it| it.status() == status)
        };
        let mut files: Vec<_> =
            change.files.iter().map(|file| (document::path_text(&file.path), file)).collect();
        files.sort_by(|a, b| a.0.cmp(&b.0));
        let view = |(path, file): &(String, &ChangedFile)| BriefFile {
            path: path.clone(),
            change: file.kind(),
        };
        let wanted = (self.page.as_deref(), self.limit.unwrap_or(100));
        let (files, next_page) =
            page(&files, |(path, _)| path.clone(), view, wanted, PAGE_BYTES - MESSAGE_BYTES)?;
        let left_out = document::left_out_text(&change.left_out, document::path_text);
        let hint = left_out.map_or(UNTRUSTED.to_owned(), |left_out| {
            document::cut(&format!("{UNTRUSTED} {left_out}"), MESSAGE_BYTES)
        });
        Ok(StatusAnswer {
            branch: workspace.branch().name.clone(),
            open: with(Status::Open).count(),
            handled: with(Status::Handled).count(),
            handled_without_change: with(Status::Handled)
                .filter(|thread| thread.lacks_requested_change())
                .count(),
            files,
            next_page,
            hint,
        })
    }
}
