//! The prompt for an agent.
