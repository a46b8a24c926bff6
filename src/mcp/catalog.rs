//! The tools: what each is called, what it promises, and the function behind it.

use super::tool::Effect::{Adds, Reads, Removes};
use super::tool::Tool;
use super::{rounds, threads};

pub const TOOLS: [Tool; 11] = [
    Tool::of::<threads::ListThreads>(
        "list_threads",
        Reads,
        "List the review's unresolved threads.",
    ),
    Tool::of::<threads::GetThread>(
        "get_thread",
        Reads,
        "Read one thread in full, with its change so far.",
    ),
    Tool::of::<threads::AddComments>("add_comments", Adds, "Start threads: all or none."),
    Tool::of::<threads::Reply>(
        "reply",
        Adds,
        "Ask something back in a thread. To report work, use handle.",
    ),
    Tool::of::<threads::Handle>(
        "handle",
        Adds,
        "After editing or to answer a question, report on a thread. Returns what really changed.",
    ),
    Tool::of::<threads::DeleteComment>(
        "delete_comment",
        Removes,
        "Delete your own thread or reply.",
    ),
    Tool::of::<threads::Resolve>("resolve", Adds, "Close a thread."),
    Tool::of::<rounds::RequestReview>(
        "request_review",
        Adds,
        "Ask the person to review your work, again after fixes. Then call get_review.",
    ),
    Tool::of::<rounds::GetReview>(
        "get_review",
        Reads,
        "Wait for the person's verdict and threads, or peek.",
    ),
    Tool::of::<rounds::ListRounds>("list_rounds", Reads, "List review rounds, newest first."),
    Tool::of::<rounds::GetStatus>("status", Reads, "List the changed files and count the threads."),
];
