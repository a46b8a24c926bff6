//! Who is speaking.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::agent::agent_name;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AuthorKind {
    Human,
    Agent,
}

#[derive(Debug, Clone, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Author {
    /// The person's git name, or the agent's.
    pub name: String,
    /// A person or an agent.
    pub kind: AuthorKind,
}

/// An agent is one author under each of its names.
impl PartialEq for Author {
    fn eq(&self, other: &Self) -> bool {
        let is_same_agent = || self.is_agent() && agent_name(&self.name) == agent_name(&other.name);
        self.kind == other.kind && (self.name == other.name || is_same_agent())
    }
}

impl Author {
    pub fn human(name: impl Into<String>) -> Self {
        Self { name: name.into(), kind: AuthorKind::Human }
    }

    pub fn agent(name: impl Into<String>) -> Self {
        Self { name: name.into(), kind: AuthorKind::Agent }
    }

    pub fn is_agent(&self) -> bool {
        self.kind == AuthorKind::Agent
    }
}
