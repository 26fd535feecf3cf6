//! Writes of ours that another program has undone, and putting them back.

use serde::Serialize;

use crate::store::journal::{self, Entry};
use crate::{Board, Decision, Draft, Record, Requirement, Result, Task, Verification};

#[derive(Debug, Clone, Serialize)]
pub struct Lost {
    pub file: String,
    pub id: String,
    #[serde(skip)]
    text: String,
}

impl Board {
    /// The records that we wrote on this branch within a day, and that are gone or as they were before.
    pub fn lost(&self) -> Result<Vec<Lost>> {
        let mut lost = Vec::new();
        for entry in journal::recent(&self.folder) {
            let id = &entry.id;
            let (now, is_archived) = match entry.file.as_str() {
                Task::FILE => (self.tasks()?.text(id), self.archived_tasks()?.get(id).is_some()),
                Verification::FILE => (
                    self.verifications()?.text(id),
                    self.archived_verifications()?.get(id).is_some(),
                ),
                Decision::FILE => (self.decisions()?.text(id), false),
                Requirement::FILE => (self.requirements()?.text(id), false),
                _ => continue,
            };
            if entry.is_undone(now) && !is_archived {
                let Entry { file, id, text, .. } = entry;
                lost.push(Lost { file, id, text });
            }
        }
        Ok(lost)
    }
}

impl Draft {
    pub fn recover(&mut self) -> Result<Vec<Lost>> {
        let lost = self.lost()?;
        for Lost { file, id, text } in &lost {
            match file.as_str() {
                Task::FILE => drop(self.tasks_mut()?.restore(id, text)?),
                Verification::FILE => drop(self.verifications_mut()?.restore(id, text)?),
                Decision::FILE => drop(self.decisions_mut()?.restore(id, text)?),
                _ => drop(self.requirements_mut()?.restore(id, text)?),
            }
        }
        Ok(lost)
    }

    /// For when they were taken out on purpose.
    pub fn forget_lost(&mut self) -> Result<Vec<Lost>> {
        let lost = self.lost()?;
        journal::forget(&self.folder);
        Ok(lost)
    }
}
