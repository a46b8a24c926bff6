//! Threads as they may leave this machine.

use crate::analysis::{self, LocatedThread, Published};
use crate::error::Result;
use crate::model::{Action, Event, Label, Thread};
use crate::text::lines::lossy;
use crate::text::redact;
use crate::workspace::Workspace;

/// A thread whose suggestion and messages quote nothing unpublished.
pub struct OutgoingThread {
    pub located: LocatedThread,
    /// Whether its anchor's text may go too.
    pub may_quote_lines: bool,
}

/// The thread of each quotation that was left out.
pub type Withheld = Vec<Label>;

pub fn outgoing(
    workspace: &Workspace,
    threads: Vec<LocatedThread>,
) -> Result<(Vec<OutgoingThread>, Withheld)> {
    let (published, mut withheld) = (analysis::published(workspace, &threads)?, Withheld::new());
    let redact = |(mut located, published): (LocatedThread, Published)| {
        located.thread = redacted(&located.thread, published, &mut withheld);
        OutgoingThread { located, may_quote_lines: published.lines }
    };
    Ok((threads.into_iter().zip(published).map(redact).collect(), withheld))
}

/// A person chose their words. A tool or an agent quotes code without knowing where it will go,
/// and so does `reject`.
fn redacted(thread: &Thread, published: Published, withheld: &mut Withheld) -> Thread {
    let private_lines = match &thread.opening().anchor {
        Some(anchor) if !published.lines => lossy(&anchor.text.0),
        _ => String::new(),
    };
    let mut events = thread.events().to_vec();
    for event in &mut events {
        if let Action::Open(opening) = &mut event.action
            && !published.lines
            && opening.suggestion.take().is_some()
        {
            withheld.push(thread.label);
        }
        let quotes_rejected = matches!(&event.action, Action::Open(_) | Action::Edit { .. })
            && thread.opening().rejected.is_some();
        if (quotes_rejected
            || (event.author.is_agent() && !published.file && !is_from_github(event)))
            && let Some(message) = message_of(event)
        {
            let kept = redact::without_code_blocks(message);
            let kept = redact::without_quotations(&kept, &private_lines);
            if kept != *message {
                *message = kept;
                withheld.push(thread.label);
            }
        }
    }
    Thread::fold(thread.label, events).expect("the opening is still there")
}

pub fn is_from_github(event: &Event) -> bool {
    event.origin.as_ref().is_some_and(|origin| origin.starts_with("github:"))
}

fn message_of(event: &mut Event) -> Option<&mut String> {
    match &mut event.action {
        Action::Open(opening) => Some(&mut opening.body),
        Action::Reply { body } | Action::Edit { body, .. } => Some(body),
        Action::Status(change) => change.summary.as_mut(),
        Action::Delete { .. } | Action::Restore { .. } => None,
    }
}
