//! `board_task_complete`.

use baba_board::Board;
use baba_harness::board::{Closing, Completion, Desk, Unattended};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{changed, given};
use crate::arguments::Leniency;
use crate::tool::Call;
use crate::{Effect, Served, ToolError};

#[derive(Deserialize, JsonSchema)]
pub struct BoardTaskComplete {
    task_id: String,
    append_note: Option<String>,
    rationale_text: Option<String>,
    /// It is kept as a note, since a claim proves nothing.
    #[schemars(extend("unlisted" = true))]
    evidence: Option<String>,
}

impl Call for BoardTaskComplete {
    const NAME: &str = "board_task_complete";
    const DESCRIPTION: &str = "Run a task's gate, and complete the task if it passes.";
    const EFFECT: Effect = Effect::Runs;
    const LENIENCY: Leniency = Leniency {
        aliases: &[("id", "task_id")],
        harmless: &[
            ("verification_id", None),
            ("method", None),
            ("timestamp", None),
            ("max_note_lines", None),
            ("require_rationale_on_complete", None),
            ("require_rationale_consistency_on_complete", None),
        ],
    };

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let desk = served.desk();
        let claim = given(&self.evidence).map(|claim| format!("[claim] {claim}"));
        let id = Board::edit(desk.root(), |draft| {
            let task = draft.find_open(&self.task_id)?;
            // A call that is tried again brings the same words.
            for note in given(&self.append_note).into_iter().chain(claim.as_deref()) {
                if !format!("\n{}\n", task.notes).contains(&format!("\n{}\n", note.trim())) {
                    draft.note(&task.id, note)?;
                }
            }
            given(&self.rationale_text)
                .map(|text| draft.explain(&task.id, None, text))
                .transpose()?;
            Ok(task.id)
        })?;
        close(&desk, id, true)
    }
}

/// Only a gate that the user has approved runs, or this would be a way round the editor's prompt.
pub(super) fn close(desk: &Desk, id: String, verify: bool) -> Result<String, ToolError> {
    let completion = Completion { verify, ..Completion::default() };
    match desk.complete(&[id], &completion, &Unattended)?.remove(0) {
        Closing::Completed(task) => changed(&task, None),
        Closing::Waiting(task, packet) => {
            let remedy = format!(
                "Show the user this. They close it with `baba board complete {}`.\n{packet}",
                task.id
            );
            Err(ToolError::with_remedy(
                "needs-a-person: the task is strategic, so it waits",
                &remedy,
            ))
        }
        Closing::Refused { id, cause } => {
            let remedy = match cause.reason() {
                "gate-failed" => {
                    let board = desk.board();
                    let last = board
                        .evidence_for(board.find(&id)?)?
                        .into_iter()
                        .rfind(|record| !record.has_passed());
                    format!(
                        "Mend the cause, then call board_task_complete. Its output ended:\n{}",
                        last.map_or("", |record| &record.evidence)
                    )
                }
                "no-evidence" | "stale-evidence" if !verify => {
                    "Call board_task_complete, which runs the gate.".into()
                }
                "rationale-required-to-complete-sensitive-task" => {
                    "Say why that is right, in rationale_text.".into()
                }
                _ => return Err(cause.into()),
            };
            Err(ToolError::with_remedy(format!("{}: {cause}", cause.reason()), &remedy))
        }
    }
}
