//! Which tasks there are, which are ready, and in what order.

use crate::{Board, Result, Status, Task, ids};

/// All that is given must hold.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// Without any, every status.
    pub statuses: Vec<Status>,
    pub milestone: Option<String>,
    pub owner: Option<String>,
    pub priority: Option<u8>,
    /// In the id, description, notes, milestone or verification, in any letter case.
    pub search: Option<String>,
}

impl Filter {
    pub fn admits(&self, task: &Task) -> bool {
        let is = |wanted: &Option<String>, own: &str| {
            wanted.as_ref().is_none_or(|wanted| wanted.to_lowercase() == own.to_lowercase())
        };
        let texts = [&task.id, &task.description, &task.notes, &task.milestone, &task.verification];
        let holds = |words: String| texts.iter().any(|text| text.to_lowercase().contains(&words));
        (self.statuses.is_empty() || self.statuses.contains(&task.status))
            && is(&self.milestone, &task.milestone)
            && is(&self.owner, &task.owner)
            && self.priority.is_none_or(|rank| task.rank() == rank)
            && self.search.as_deref().map(str::to_lowercase).is_none_or(holds)
    }
}

/// The most urgent first. Among equals, numbered ids in their order, then ours as they were added.
pub fn sort(tasks: &mut [&Task]) {
    tasks.sort_by(|a, b| {
        let (a_is_ours, b_is_ours) = (ids::is_ours::<Task>(&a.id), ids::is_ours::<Task>(&b.id));
        (a.rank(), a_is_ours).cmp(&(b.rank(), b_is_ours)).then_with(|| match a_is_ours {
            true => std::cmp::Ordering::Equal,
            false => ids::natural_order(&a.id, &b.id),
        })
    });
}

impl Board {
    /// In the file's order.
    pub fn list(&self, filter: &Filter) -> Result<Vec<&Task>> {
        Ok(self.tasks()?.all().iter().filter(|task| filter.admits(task)).collect())
    }

    /// The dependencies of `task` that are not completed, here or in the archive.
    pub fn waits_for<'t>(&self, task: &'t Task) -> Result<Vec<&'t str>> {
        let mut unmet = Vec::new();
        for id in &task.depends_on {
            if self.task(id)?.is_none_or(|other| other.status != Status::Completed) {
                unmet.push(id.as_str());
            }
        }
        Ok(unmet)
    }

    /// The planned tasks that wait for nothing, the most urgent first.
    pub fn ready(&self, filter: &Filter) -> Result<Vec<&Task>> {
        let mut ready = Vec::new();
        for task in self.tasks()?.all().iter().filter(|task| task.status == Status::Planned) {
            if !task.id.is_empty() && filter.admits(task) && self.waits_for(task)?.is_empty() {
                ready.push(task);
            }
        }
        sort(&mut ready);
        Ok(ready)
    }

    /// The open tasks that name `id` as a dependency.
    pub fn dependents(&self, id: &str) -> Result<Vec<&Task>> {
        let open = self.tasks()?.all().iter().filter(|task| !task.status.is_closed());
        Ok(open.filter(|task| task.depends_on.iter().any(|other| other == id)).collect())
    }
}
