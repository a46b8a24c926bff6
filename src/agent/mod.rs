//! Threads as Markdown for any agent, and the ways to get that to one. See docs/agents.md.

mod ask;
mod background;
pub mod clipboard;
mod command;
mod preset;
mod prompt;
mod routine;
mod thread;

pub use ask::{Asked, before_asking, review_prompt};
pub use background::{RunningAgent, prompt_for_open_threads, start_agent};
pub use clipboard::{Delivery, copy};
pub use command::{AgentCommand, SET_AN_AGENT, agent_command};
pub use preset::Task;
pub use prompt::{prompt_for, threads_to_send};
pub use routine::ROUTINE;
