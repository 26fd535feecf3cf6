//! The board as tools, with agents-lab's names for them and their arguments.

mod complete;
mod create;
mod query;
mod update;
mod watch;

use baba_board::{Task, excerpt};
use serde::Serialize;

use crate::{Tool, ToolError};

pub(crate) const TOOLS: &[Tool] = &[
    Tool::of::<query::BoardQuery>(),
    Tool::of::<update::BoardUpdate>(),
    Tool::of::<create::BoardTaskCreate>(),
    Tool::of::<complete::BoardTaskComplete>(),
    Tool::of::<watch::ContextWatchStatus>(),
    Tool::of::<watch::ContextWatchCheckpoint>(),
];

#[derive(Serialize)]
struct Changed<'a> {
    ok: bool,
    id: &'a str,
    status: &'static str,
    description: String,
    #[serde(skip_serializing_if = "str::is_empty")]
    verification: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

fn changed(task: &Task, notice: Option<String>) -> Result<String, ToolError> {
    let Task { id, verification, .. } = task;
    let description = excerpt(&task.description, 80);
    let reply =
        Changed { ok: true, id, status: task.status.name(), description, verification, notice };
    Ok(serde_json::to_string(&reply)?)
}

/// Models fill in arguments that they mean to leave out.
fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.trim().is_empty())
}
