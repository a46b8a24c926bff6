//! Work with an agent.

mod ask;
mod mcp;
mod prompt;
mod request;
mod rounds;
mod send;
mod source;
mod submit;
mod wait;

pub(in crate::cli) use prompt::copy_text;
pub(in crate::cli) use rounds::round_line;
pub(in crate::cli) use source::{RoundArg, SourceArgs};

commands! {
    Request => request,
    Submit => submit,
    Wait => wait,
    Rounds => rounds,
    Prompt => prompt,
    Send => send,
    Ask => ask,
    Mcp => mcp,
}
