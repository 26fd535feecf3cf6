//! What a person needs in order to close a task, on one screen.

use std::fmt;

use serde::Serialize;

use crate::evidence::rationale::{self, Sensitivity};
use crate::evidence::{Circumstances, Standing};
use crate::{Board, BoardError, Result, Task, Verification, excerpt};

const MAX_ITEMS: usize = 10;
const OUTPUT_LINES: usize = 5;

#[derive(Debug, Clone, Serialize)]
pub struct Packet {
    pub task: String,
    pub description: String,
    pub acceptance_criteria: Vec<String>,
    pub evidence: Option<Verification>,
    pub rationale: Vec<String>,
    pub decisions: Vec<String>,
    /// The open tasks that wait for it.
    pub dependents: Vec<String>,
    /// `close` or `keep-open`.
    pub recommendation: &'static str,
    pub blocker: Option<String>,
}

impl Board {
    pub fn packet(
        &self,
        task: &Task,
        now: &Circumstances,
        sensitivity: Option<&Sensitivity>,
    ) -> Result<Packet> {
        let blocker = match self.clearance(task, now, sensitivity) {
            Ok(_) => None,
            Err(BoardError::Refused(objection)) => Some(objection.message),
            Err(other) => return Err(other),
        };
        let short = |text: &str| excerpt(text, 300);
        Ok(Packet {
            task: task.id.clone(),
            description: short(&task.description),
            acceptance_criteria: task.acceptance_criteria.iter().map(|c| short(c)).collect(),
            evidence: match self.standing(task, now)? {
                Standing::Unproven => None,
                Standing::Failed(record) | Standing::Stale(record) | Standing::Proven(record) => {
                    Some(record.clone())
                }
            },
            rationale: rationale::given(task).take(MAX_ITEMS).map(short).collect(),
            decisions: self
                .decisions_on(&task.id)?
                .iter()
                .take(MAX_ITEMS)
                .map(|d| short(&d.decision))
                .collect(),
            dependents: self
                .dependents(&task.id)?
                .iter()
                .take(MAX_ITEMS)
                .map(|t| t.id.clone())
                .collect(),
            recommendation: if blocker.is_none() { "close" } else { "keep-open" },
            blocker,
        })
    }
}

impl fmt::Display for Packet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Decision packet for {}: {}", self.task, self.description)?;
        for (label, items) in [
            ("Done when", &self.acceptance_criteria),
            ("Rationale", &self.rationale),
            ("Decided", &self.decisions),
            ("Frees", &self.dependents),
        ] {
            items.iter().try_for_each(|item| writeln!(f, "  {label}: {item}"))?;
        }
        if let Some(record) = &self.evidence {
            writeln!(f, "  Evidence: {}", record.summary())?;
            let lines: Vec<_> = record.evidence.lines().collect();
            let last = &lines[lines.len().saturating_sub(OUTPUT_LINES)..];
            last.iter().try_for_each(|line| writeln!(f, "    {}", excerpt(line, 200)))?;
        }
        let cause = self.blocker.as_ref().map(|cause| format!(", since {cause}"));
        writeln!(f, "  Advice: {}{}", self.recommendation, cause.unwrap_or_default())
    }
}
