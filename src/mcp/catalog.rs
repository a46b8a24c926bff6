//! The tools: what each is called, what it promises, and the function behind it.

use super::tool::Effect::{Adds, Reads, Removes};
use super::tool::Tool;
use super::{handle, rounds, threads};

pub const TOOLS: [Tool; 11] = [
    Tool::of::<threads::ListThreads>(
        "list_threads",
        Reads,
        "List the review's unresolved threads.",
    ),
    Tool::of::<threads::GetThread>(
        "get_thread",
        Reads,
        "Read one thread in full, with its work so far.",
    ),
    Tool::of::<threads::AddComments>("add_comments", Adds, "Start threads: all or none."),
    Tool::of::<threads::Reply>(
        "reply",
        Adds,
        "Ask something back in a thread. To report work or answer a question, use handle.",
    ),
    Tool::of::<handle::Handle>(
        "handle",
        Adds,
        "Report on one thread right after its edits, naming other edited files in also, or answer a question. Returns what really changed; name or undo what is unexplained.",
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
    Tool::of::<rounds::GetStatus>(
        "status",
        Reads,
        "List the changed files and count threads and alarms.",
    ),
];
