//! Work with an agent.

commands! {}
