//! `board_task_create`.

use baba_board::{Board, Status, Task};
use schemars::JsonSchema;
use serde::Deserialize;

use super::update::Stage;
use super::{changed, given};
use crate::tool::Call;
use crate::{Effect, Served, ToolError};

#[derive(Deserialize, JsonSchema)]
pub struct BoardTaskCreate {
    description: String,
    /// p0 to p9
    priority: Option<String>,
    depends_on: Option<Vec<String>>,
    files: Option<Vec<String>>,
    acceptance_criteria: Option<Vec<String>>,
    milestone: Option<String>,
    /// Command that proves it. Default: the tests
    gate: Option<String>,
    id: Option<String>,
    #[schemars(extend("unlisted" = true))]
    note: Option<String>,
    #[schemars(extend("unlisted" = true))]
    strategic: Option<bool>,
    #[schemars(extend("unlisted" = true))]
    status: Option<Stage>,
    #[schemars(extend("unlisted" = true))]
    owner: Option<String>,
    #[schemars(extend("unlisted" = true))]
    provenance_origin: Option<String>,
    #[schemars(extend("unlisted" = true))]
    source_task_id: Option<String>,
    #[schemars(extend("unlisted" = true))]
    source_reason: Option<String>,
}

impl Call for BoardTaskCreate {
    const NAME: &str = "board_task_create";
    const DESCRIPTION: &str = "Add a task.";
    const EFFECT: Effect = Effect::Adds;

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let status = self.status.map(Status::from);
        if status == Some(Status::Completed) {
            return Err(ToolError::with_remedy(
                "a task cannot be created as completed",
                "Create it, then call board_task_complete.",
            ));
        }
        let provenance = given(&self.provenance_origin).map(|origin| {
            let (task, reason) = (
                given(&self.source_task_id).unwrap_or("none"),
                given(&self.source_reason).unwrap_or("unspecified"),
            );
            format!("[provenance:{origin}] source_task={task} reason={reason}")
        });
        let task = Task {
            id: self.id.unwrap_or_default(),
            description: self.description,
            priority: self.priority.unwrap_or_default(),
            depends_on: self.depends_on.unwrap_or_default(),
            files: self.files.unwrap_or_default(),
            acceptance_criteria: self.acceptance_criteria.unwrap_or_default(),
            milestone: self.milestone.unwrap_or_default(),
            gate: self.gate.unwrap_or_default(),
            strategic: self.strategic == Some(true),
            notes: Vec::from_iter(self.note.into_iter().chain(provenance)).join("\n"),
            ..Task::default()
        };
        let desk = served.desk();
        let claim = (status == Some(Status::InProgress)).then(|| desk.claim(given(&self.owner)));
        let task = Board::edit(desk.root(), |draft| {
            let id = draft.add(&task)?.id;
            draft.move_to(&id, status, claim.as_ref())
        })?;
        desk.set_up_merging();
        let needs_approval =
            !task.gate.is_empty() && desk.gate_of(&task).is_ok_and(|gate| !gate.is_approved);
        changed(
            &task,
            needs_approval.then(|| {
                format!(
                    "Its gate runs only once the user approves it: `baba board trust {}`",
                    task.id
                )
            }),
        )
    }
}
