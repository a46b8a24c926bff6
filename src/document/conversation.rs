//! What was said in a thread, in the order in which every front end shows it.

use serde::Serialize;

use crate::model::{Action, Author, Comment, Thread, Time};
use crate::text::{markdown, safe};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MessageKind {
    /// With its number in the thread, as in `R3.2`.
    Comment { number: usize, is_edited: bool },
    /// The body is to replace the commented lines. An empty one removes them.
    Suggestion,
    /// The body is the summary of a `handle`.
    Report { is_declined: bool },
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Message<'t> {
    pub kind: MessageKind,
    pub author: &'t Author,
    pub at: Time,
    pub body: &'t str,
}

/// The opening comment and its suggestion, and then the rest in the order in which it was written.
/// A report stays when the thread is sent back, since it is what the next reply answers.
pub fn conversation(thread: &Thread) -> Vec<Message<'_>> {
    let comments = thread.comments().map(|Comment { number, edited, author, at, body, .. }| {
        Message { kind: MessageKind::Comment { number, is_edited: edited }, author, at, body }
    });
    let reports = thread.events().iter().filter_map(|event| {
        let Action::Status(change) = &event.action else { return None };
        let kind = MessageKind::Report { is_declined: change.declined };
        Some(Message { kind, author: &event.author, at: event.at, body: change.summary.as_ref()? })
    });
    let mut messages: Vec<Message<'_>> = comments.chain(reports).collect();
    messages[1..].sort_by_key(|message| message.at);
    if let Some(body) = &thread.opening().suggestion {
        messages.insert(1, Message { kind: MessageKind::Suggestion, body, ..messages[0] });
    }
    messages
}

/// `claude (agent)`, or a person's name.
pub fn speaker(author: &Author) -> String {
    format!("{}{}", safe::line(&author.name), if author.is_agent() { " (agent)" } else { "" })
}

impl Message<'_> {
    /// What follows its author's name: ` handled it`, or for a comment nothing.
    pub fn verb(&self) -> &'static str {
        match self.kind {
            MessageKind::Report { is_declined: true } => " declined it",
            MessageKind::Report { .. } => " handled it",
            _ => "",
        }
    }

    /// What stands above a suggestion's lines.
    pub fn suggestion_title(&self) -> &'static str {
        if self.body.is_empty() { "Suggestion: remove these lines" } else { "Suggestion" }
    }

    /// Who spoke, and then their words, safe to render.
    pub fn markdown(&self) -> String {
        match self.kind {
            MessageKind::Suggestion if self.body.is_empty() => {
                format!("{}.", self.suggestion_title())
            }
            MessageKind::Suggestion => {
                format!("{}:\n\n{}", self.suggestion_title(), markdown::fenced("", self.body))
            }
            _ => {
                let name = markdown::literal(&self.author.name);
                let kind = if self.author.is_agent() { " (agent)" } else { "" };
                let body = markdown::quoted(&markdown::contained(self.body));
                format!("**{name}**{kind}{}, {}\n\n{body}", self.verb(), self.at)
            }
        }
    }
}

pub fn conversation_markdown(thread: &Thread) -> String {
    conversation(thread).iter().map(Message::markdown).collect::<Vec<_>>().join("\n\n")
}
