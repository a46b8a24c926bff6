//! The tools: what each is called, what it promises, and the function behind it.

use std::sync::Arc;

use crossbeam_channel::Receiver;
use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::schema::{self, Schema};
use super::{rounds, threads};
use crate::error::{Code, Error, Result};
use crate::ops;
use crate::workspace::{Context, Workspace, in_worktree};

pub const TOOLS: [Tool; 11] = [
    Tool::of::<threads::ListThreads>(
        "list_threads",
        Effect::Reads,
        "List the review's unresolved threads.",
    ),
    Tool::of::<threads::GetThread>(
        "get_thread",
        Effect::Reads,
        "Read one thread in full, with its change so far.",
    ),
    Tool::of::<threads::AddComments>("add_comments", Effect::Adds, "Start threads: all or none."),
    Tool::of::<threads::Reply>(
        "reply",
        Effect::Adds,
        "Ask something back in a thread. To report work, use handle.",
    ),
    Tool::of::<threads::Handle>(
        "handle",
        Effect::Adds,
        "After editing or to answer a question, report on a thread. Returns what really changed.",
    ),
    Tool::of::<threads::DeleteComment>(
        "delete_comment",
        Effect::Removes,
        "Delete your own thread or reply.",
    ),
    Tool::of::<threads::Resolve>("resolve", Effect::Adds, "Close a thread."),
    Tool::of::<rounds::RequestReview>(
        "request_review",
        Effect::Adds,
        "Ask the person to review your work, again after fixes. Then call get_review.",
    ),
    Tool::of::<rounds::GetReview>(
        "get_review",
        Effect::Reads,
        "Wait for the person's verdict and threads, or peek.",
    ),
    Tool::of::<rounds::ListRounds>(
        "list_rounds",
        Effect::Reads,
        "List review rounds, newest first.",
    ),
    Tool::of::<rounds::GetStatus>(
        "status",
        Effect::Reads,
        "List the changed files and count the threads.",
    ),
];

/// A tool's arguments. The comments on their fields are what the agent reads.
pub trait Operation: DeserializeOwned + JsonSchema {
    type Answer: Serialize + JsonSchema;

    fn run(self, workspace: Workspace, call: Call) -> Result<Self::Answer>;
}

pub struct Call {
    /// Disconnects when the client no longer wants the answer.
    pub cancelled: Receiver<()>,
}

#[derive(Clone, Copy, PartialEq)]
enum Effect {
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
    run: fn(Value, Workspace, Call) -> Result<Value>,
}

impl Tool {
    const fn of<T: Operation>(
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
            run: |arguments, workspace, call| {
                let operation: T = serde_json::from_value(arguments).map_err(bad_arguments)?;
                let mut answer = json!(operation.run(workspace, call)?);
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

    /// Each call opens the review afresh, so it never answers from an earlier state.
    pub fn call(
        &self,
        context: &Context,
        mut arguments: Map<String, Value>,
        call: Call,
    ) -> Result<Value> {
        let worktree = arguments.remove("worktree").unwrap_or_default();
        let worktree: Option<String> = serde_json::from_value(worktree).map_err(bad_arguments)?;
        let mut workspace = ops::open(context)?;
        if let Some(worktree) = worktree.filter(|name| !name.is_empty()) {
            workspace = in_worktree(&workspace, &worktree)?;
        }
        // Some clients send null for each argument that they have no value for.
        arguments.retain(|_, value| !value.is_null());
        (self.run)(Value::Object(arguments), workspace, call)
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
