//! Writes of ours that another program has undone, and putting them back.

use std::collections::HashSet;

use serde::Serialize;

use crate::store::journal;
use crate::{Board, Decision, Draft, Record, Requirement, Result, Task, Verification, merge};

#[derive(Debug, Clone, Serialize)]
pub struct Lost {
    pub file: String,
    pub id: String,
    /// The record with what it lost, and with all that it has gained since.
    #[serde(skip)]
    mended: String,
}

impl Board {
    /// The records that we wrote lately, and that then vanished or went back to an earlier form.
    pub fn lost(&self) -> Result<Vec<Lost>> {
        let mut lost = Vec::new();
        for writes in journal::recent(&self.folder) {
            let (file, id) = (&writes[0].file, &writes[0].id);
            let (now, is_archived) = match file.as_str() {
                Task::FILE => (self.tasks()?.text(id), self.archived_tasks()?.get(id).is_some()),
                Verification::FILE => (
                    self.verifications()?.text(id),
                    self.archived_verifications()?.get(id).is_some(),
                ),
                Decision::FILE => (self.decisions()?.text(id), false),
                Requirement::FILE => (self.requirements()?.text(id), false),
                _ => continue,
            };
            let setbacks = journal::setbacks(&writes, now).into_iter().rev();
            let mended = setbacks.fold(now.map(str::to_owned), |record, setback| match record {
                Some(record) => Some(merge::one_record(setback.to, &record, setback.from)),
                None => Some(setback.from.to_owned()),
            });
            if let Some(mended) =
                mended.filter(|mended| Some(mended.as_str()) != now && !is_archived)
            {
                lost.push(Lost { file: file.clone(), id: id.clone(), mended });
            }
        }
        Ok(lost)
    }
}

impl Draft {
    pub fn recover(&mut self) -> Result<Vec<Lost>> {
        let lost = self.lost()?;
        for Lost { file, id, mended } in &lost {
            match file.as_str() {
                Task::FILE => drop(self.tasks_mut()?.restore(id, mended)?),
                Verification::FILE => drop(self.verifications_mut()?.restore(id, mended)?),
                Decision::FILE => drop(self.decisions_mut()?.restore(id, mended)?),
                _ => drop(self.requirements_mut()?.restore(id, mended)?),
            }
        }
        Ok(lost)
    }

    /// For when they were taken out on purpose, or have been put back.
    pub fn forget(&mut self, lost: &[Lost]) {
        let ids: HashSet<_> = lost.iter().map(|lost| (&lost.file, &lost.id)).collect();
        journal::forget(&self.folder, |entry| ids.contains(&(&entry.file, &entry.id)));
    }
}
