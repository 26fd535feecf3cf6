//! `board_update`.

use baba_board::evidence::rationale::KINDS;
use baba_board::{Board, Changes, Status};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{changed, complete, given};
use crate::arguments::Leniency;
use crate::tool::Call;
use crate::{Effect, Served, ToolError};

#[derive(Deserialize, JsonSchema)]
pub struct BoardUpdate {
    task_id: String,
    status: Option<Stage>,
    append_note: Option<String>,
    milestone: Option<String>,
    /// Why a refactoring or changed test is right
    rationale_text: Option<String>,
    /// For agents side by side
    owner: Option<String>,
    #[schemars(extend("unlisted" = true))]
    rationale_kind: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Stage {
    Planned,
    InProgress,
    Blocked,
    Completed,
}

impl From<Stage> for Status {
    fn from(stage: Stage) -> Self {
        match stage {
            Stage::Planned => Self::Planned,
            Stage::InProgress => Self::InProgress,
            Stage::Blocked => Self::Blocked,
            Stage::Completed => Self::Completed,
        }
    }
}

impl Call for BoardUpdate {
    const NAME: &str = "board_update";
    const DESCRIPTION: &str = "Claim (in-progress), note, block or free a task.";
    const EFFECT: Effect = Effect::Rewrites;
    /// No note is ever dropped, and no argument switches a check off.
    const LENIENCY: Leniency = Leniency {
        aliases: &[("id", "task_id"), ("note", "append_note")],
        harmless: &[
            ("max_note_lines", None),
            ("sync_rationale_to_verification", None),
            ("require_rationale_for_sensitive", None),
            ("require_rationale_consistency", None),
            ("require_rationale_on_complete", None),
            ("require_rationale_consistency_on_complete", None),
        ],
    };

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let (desk, status) = (served.desk(), self.status.map(Status::from));
        if given(&self.owner).is_some() && status.is_none() {
            return Err(ToolError::with_remedy(
                "an owner comes with a claim",
                "Set status to in-progress too.",
            ));
        }
        let claim = (status == Some(Status::InProgress)).then(|| desk.claim(given(&self.owner)));
        let kind = given(&self.rationale_kind).filter(|kind| KINDS.contains(kind));
        let changes = Changes { milestone: self.milestone, ..Changes::default() };
        let task = Board::edit(desk.root(), |draft| {
            let id = draft.update(&self.task_id, &changes)?.id;
            given(&self.append_note).map(|note| draft.note(&id, note)).transpose()?;
            given(&self.rationale_text).map(|text| draft.explain(&id, kind, text)).transpose()?;
            draft.move_to(&id, status, claim.as_ref())
        })?;
        desk.set_up_merging();
        match status {
            Some(Status::Completed) => complete::close(&desk, task.id, false),
            _ => changed(&task, None),
        }
    }
}
