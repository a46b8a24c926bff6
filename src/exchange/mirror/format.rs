//! The file's JSON, as agents that are set up for the Review Mirror extension expect it.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::folder::MIRROR_FILE;
use crate::agent::ROUTINE;
use crate::analysis::{self, LocatedThread};
use crate::document;
use crate::error::{Code, Result};
use crate::exchange::digest::digest;
use crate::model::{AuthorKind, Event, Id, Intent, Outcome, Side, Status, Thread};
use crate::text::lines::{decode, lossy};
use crate::workspace::Workspace;

const VERSION: u32 = 1;
const ORIGIN: &str = "mirror:";
const HOW_TO_EDIT: &str = "To handle a thread here, append a comment that says what you did or gives \
the answer, and set its `status` to `resolved`. `also` is a list of PATH or PATH:LINES on the thread. \
The answer is this file, once it is rewritten: the thread's `outcome` and `summary`, and `unexplained`. \
To handle a thread again, give it an `also`, which may be empty. Leave `anchor` as it is.";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with threads")]
pub struct Mirror {
    version: Option<u32>,
    #[serde(skip_deserializing)]
    base_branch: Option<String>,
    #[serde(skip_deserializing)]
    merge_base: Option<String>,
    /// The branch that it was written for.
    pub branch: Option<String>,
    #[serde(skip_deserializing)]
    instructions: String,
    /// The hunks that no thread accounts for, as `also` takes them. Null if that is not known.
    #[serde(skip_deserializing)]
    unexplained: Option<Vec<String>>,
    pub threads: Vec<MirrorThread>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a thread")]
pub struct MirrorThread {
    #[serde(default, deserialize_with = "any_id")]
    pub id: String,
    #[serde(skip_deserializing)]
    label: String,
    pub intent: Option<MirrorIntent>,
    pub file: Option<String>,
    pub side: Option<Side>,
    pub range: Option<MirrorRange>,
    pub status: Option<MirrorStatus>,
    #[serde(default, deserialize_with = "our_anchor")]
    pub anchor: Option<Stamp>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    suggestion: Option<String>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    outcome: Option<Outcome>,
    /// What an agent must know of the commit that it is on.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    commit: Option<String>,
    /// It is never written, so one that is there is news.
    #[serde(default, skip_serializing)]
    pub also: Option<Also>,
    #[serde(skip_deserializing)]
    created_at: String,
    #[serde(skip_deserializing)]
    updated_at: String,
    pub comments: Vec<MirrorComment>,
}

/// The other places that were edited for a thread. No value of it makes the whole file invalid.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Also {
    List(Vec<String>),
    One(String),
    Other(IgnoredAny),
}

impl Also {
    /// None if it is neither a path nor a list of them.
    pub fn places(&self) -> Option<&[String]> {
        match self {
            Self::List(places) => Some(places),
            Self::One(place) => Some(std::slice::from_ref(place)),
            Self::Other(_) => None,
        }
    }
}

/// What a copy had seen when it was written, which tells an edit from a copy that is merely old.
/// Its keys differ from the thread's, so that a search and replace for those leaves it alone.
#[derive(Serialize, Deserialize)]
pub struct Stamp {
    /// The thread's id in the file, and in the store.
    #[serde(rename = "of")]
    pub id: String,
    pub thread: Id,
    /// Its status, and the events that had set it.
    #[serde(rename = "was")]
    pub status: Status,
    #[serde(rename = "after")]
    pub statuses: Vec<Id>,
    /// A digest of each comment's text, by its id.
    #[serde(rename = "had")]
    pub comments: BTreeMap<String, String>,
    /// The commented lines, for the reader.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MirrorIntent {
    Comment,
    RequestChanges,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MirrorStatus {
    Open,
    #[serde(alias = "handled")]
    Resolved,
    Stale,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MirrorRange {
    pub start_line: usize,
    pub end_line: Option<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a comment")]
pub struct MirrorComment {
    #[serde(default, deserialize_with = "any_id")]
    pub id: String,
    pub author: Option<MirrorAuthor>,
    pub body: String,
    #[serde(skip_deserializing)]
    created_at: String,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an author with a name and a kind")]
pub struct MirrorAuthor {
    pub name: Option<String>,
    pub kind: Option<AuthorKind>,
}

/// Agents number their comments as often as they name them.
fn any_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::String(id) => id,
        Value::Null => String::new(),
        other => other.to_string(),
    })
}

/// An anchor is opaque, so other writers may put anything there.
fn our_anchor<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Stamp>, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(deserializer)?).ok())
}

/// The origin of a comment from the file: its thread's id there, and its own.
pub fn origin(thread: &str, comment: &str) -> String {
    format!("{ORIGIN}{}", serde_json::json!([thread, comment]))
}

/// The ids that the file has for an event's thread and comment. What came from it keeps its ids.
pub fn ids_in_file(event: &Event) -> (String, String) {
    let given = event.origin.as_deref().and_then(|origin| origin.strip_prefix(ORIGIN));
    given
        .and_then(|ids| serde_json::from_str(ids).ok())
        .unwrap_or_else(|| (event.thread.to_string(), event.id.to_string()))
}

impl Mirror {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let invalid = |cause: String| {
            Code::BadInput.error(
                format!("{MIRROR_FILE} was left alone: {cause}"),
                "mend it, or delete it to have it written afresh without its new comments",
            )
        };
        let text = decode(bytes).ok_or_else(|| invalid("it is not UTF-8 text".to_owned()))?;
        let mirror: Self =
            serde_json::from_str(&text).map_err(|cause| invalid(cause.to_string()))?;
        match mirror.version {
            None | Some(VERSION) => Ok(mirror),
            Some(other) => Err(invalid(format!("its version is {other}, and not {VERSION}"))),
        }
    }

    pub fn of(workspace: &Workspace, threads: &[LocatedThread]) -> Self {
        // A base that is set wrongly must not keep the threads from the agent.
        let base = workspace.base().ok();
        let handled = threads.iter().map(|located| &located.thread);
        let handled = Vec::from_iter(handled.filter(|thread| thread.status() == Status::Handled));
        let unexplained = analysis::unexplained(workspace, &handled).ok();
        Self {
            version: Some(VERSION),
            merge_base: base.as_ref().and_then(|base| Some(base.point.commit?.to_string())),
            base_branch: base.map(|base| base.name),
            branch: workspace.branch().name.clone(),
            instructions: format!("{ROUTINE} {HOW_TO_EDIT}"),
            unexplained: unexplained
                .map(|files| document::unexplained_places(&files, document::path_text)),
            threads: threads.iter().map(MirrorThread::of).collect(),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = serde_json::to_vec_pretty(self).expect("the mirror is plain data");
        bytes.push(b'\n');
        bytes
    }
}

impl MirrorThread {
    fn of(located: &LocatedThread) -> Self {
        let LocatedThread { thread, location, .. } = located;
        let (opening, first) = (thread.opening(), &thread.events()[0]);
        let comments = comments_of(thread);
        let digests = comments.iter().map(|comment| (comment.id.clone(), comment.digest()));
        let stamp = Stamp {
            id: ids_in_file(first).0,
            thread: thread.id(),
            status: thread.status(),
            statuses: thread.status_heads(),
            comments: digests.collect(),
            text: opening.anchor.as_ref().map(|anchor| lossy(&anchor.text.0)),
        };
        Self {
            id: stamp.id.clone(),
            label: thread.label.to_string(),
            intent: Some(match opening.intent {
                Intent::Change => MirrorIntent::RequestChanges,
                Intent::Question | Intent::Note => MirrorIntent::Comment,
            }),
            file: location.path.as_ref().map(document::path_text),
            side: Some(opening.side),
            range: (location.lines.as_ref())
                .map(|at| MirrorRange { start_line: at.start + 1, end_line: Some(at.end) }),
            status: Some(match thread.status() {
                Status::Open if location.outdated => MirrorStatus::Stale,
                Status::Open => MirrorStatus::Open,
                Status::Handled | Status::Resolved => MirrorStatus::Resolved,
            }),
            anchor: Some(stamp),
            suggestion: opening.suggestion.clone(),
            summary: thread.summary().map(str::to_owned),
            outcome: thread.outcome(),
            commit: document::advice_on_commit(located),
            also: None,
            created_at: first.at.to_string(),
            updated_at: thread.updated_at().to_string(),
            comments,
        }
    }
}

impl MirrorComment {
    pub fn digest(&self) -> String {
        digest(&[self.body.as_bytes()])
    }
}

fn comments_of(thread: &Thread) -> Vec<MirrorComment> {
    // Comments come in the order of their events.
    let mut events = thread.events().iter();
    let comments = thread.comments().filter_map(|comment| {
        let author = comment.author;
        Some(MirrorComment {
            id: ids_in_file(events.find(|event| event.id == comment.id)?).1,
            author: Some(MirrorAuthor { name: Some(author.name.clone()), kind: Some(author.kind) }),
            body: comment.body.to_owned(),
            created_at: comment.at.to_string(),
        })
    });
    comments.collect()
}
