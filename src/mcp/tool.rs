//! What a tool is: how it describes itself, and how a call reaches its operation.

use std::path::PathBuf;
use std::sync::Arc;

use crossbeam_channel::Receiver;
use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::roots::choose_project;
use super::schema::{self, Schema};
use crate::error::{Code, Error, Result};
use crate::ops;
use crate::workspace::{Context, Workspace, in_worktree};

/// A tool's arguments. The comments on their fields are what the agent reads.
pub trait Operation: DeserializeOwned + JsonSchema {
    type Answer: Serialize + JsonSchema;

    fn run(self, workspace: Workspace, cancelled: Cancelled) -> Result<Self::Answer>;
}

/// Disconnects when the client no longer wants the answer.
pub type Cancelled = Receiver<()>;

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    Adds,
    Removes,
}

pub struct Tool {
    pub name: &'static str,
    effect: Effect,
    description: &'static str,
    input: fn() -> Schema,
    output: fn() -> Schema,
    run: fn(Value, Workspace, Cancelled) -> Result<Value>,
}

impl Tool {
    pub const fn of<T: Operation>(
        name: &'static str,
        effect: Effect,
        description: &'static str,
    ) -> Self {
        Self {
            name,
            effect,
            description,
            input: schema::input::<T>,
            output: schema::output::<T::Answer>,
            run: |arguments, workspace, cancelled| {
                let operation: T = serde_json::from_value(arguments).map_err(bad_arguments)?;
                let mut answer = json!(operation.run(workspace, cancelled)?);
                drop_nulls(&mut answer);
                Ok(answer)
            },
        }
    }

    pub fn describe(&self) -> rmcp::model::Tool {
        let mut input = (self.input)();
        input["properties"]["worktree"] =
            json!({ "type": "string", "description": "Another worktree's path" });
        let annotations = ToolAnnotations::new()
            .read_only(self.effect == Effect::Reads)
            .destructive(self.effect == Effect::Removes)
            .idempotent(self.effect != Effect::Adds)
            .open_world(false);
        rmcp::model::Tool::new(self.name, self.description, input)
            .with_raw_output_schema(Arc::new((self.output)()))
            .with_annotations(annotations)
    }

    /// Each call opens the workspace afresh, so it never answers from an earlier state.
    pub fn call(
        &self,
        context: &Context,
        roots: &[PathBuf],
        mut arguments: Map<String, Value>,
        cancelled: Cancelled,
    ) -> Result<Value> {
        let worktree = arguments.remove("worktree").unwrap_or_default();
        let worktree: Option<String> = serde_json::from_value(worktree).map_err(bad_arguments)?;
        let mut workspace = ops::open(&choose_project(context, roots, worktree.as_deref())?)?;
        if let Some(worktree) = worktree.filter(|name| !name.is_empty()) {
            workspace = in_worktree(&workspace, &worktree)?;
        }
        // Some clients send null for each argument that they have no value for.
        arguments.retain(|_, value| !value.is_null());
        (self.run)(Value::Object(arguments), workspace, cancelled)
    }
}

fn bad_arguments(cause: serde_json::Error) -> Error {
    Code::Usage.error(
        format!("the arguments do not fit: {cause}"),
        "call it again with the fields of its input schema",
    )
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}
