//! Who is speaking.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AuthorKind {
    Human,
    Agent,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Author {
    /// The person's git name, or the agent's.
    pub name: String,
    /// A person or an agent.
    pub kind: AuthorKind,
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
