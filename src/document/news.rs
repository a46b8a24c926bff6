//! What an agent has done between two documents.

use super::request::View;
use super::review::Document;
use crate::analysis::LocatedThread;
use crate::model::{Round, Status};
use crate::text::plural::count;

pub struct AgentNews {
    pub text: String,
    /// It is to be seen in [`View::Source`], which is not the one shown.
    pub is_in_source: bool,
}

pub fn news(before: &Document, now: &Document) -> Option<AgentNews> {
    let requests = |round: &Round| (round.id, round.requests.len());
    if let Some(round) = &now.round
        && before.round.as_ref().map(requests) != Some(requests(round))
        && round.verdict().is_none()
        && let Some(request) = round.requests.last()
    {
        let text = format!("{} asks for a review of {}.", request.author.name, round.source);
        return Some(AgentNews { text, is_in_source: now.has_source && now.view != View::Source });
    }
    let is_news = |located: &&LocatedThread| {
        let (thread, known) = (&located.thread, before.thread(located.thread.label));
        thread.is_unresolved()
            && known.is_none_or(|known| known.thread.events().len() < thread.events().len())
            && thread.events().last().is_some_and(|event| event.author.is_agent())
    };
    let changed: Vec<&LocatedThread> = now.threads.iter().filter(is_news).collect();
    let thread = &changed.last()?.thread;
    let (name, label) = (&thread.events().last()?.author.name, thread.label);
    let did = if thread.status() == Status::Handled { "handled" } else { "wrote in" };
    let text = match changed.len() - 1 {
        0 => format!("{name} {did} {label}."),
        more => format!("{name} {did} {label}, and {} changed.", count(more, "more thread")),
    };
    Some(AgentNews { text, is_in_source: false })
}
