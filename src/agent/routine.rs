//! How an agent is to work through threads, in the words that every way of reaching one uses.

/// It names no syntax, so that it holds for the command, the MCP tool and the mirror file alike.
/// The skill has a copy.
pub const ROUTINE: &str = "Take one thread at a time: make its edits and handle it right away, \
naming with `also` the other files that you edited for it. Then read the answer, and name or undo \
each hunk that no thread accounts for. To answer a question, handle it without editing.";
