//! Recording decisions and requirements, and linking them to tasks.

use crate::edit::{field, required, text, texts};
use crate::{Board, Decision, Draft, Requirement, Result, ids};

impl Board {
    pub fn decisions_on(&self, task: &str) -> Result<Vec<&Decision>> {
        Ok(self.decisions()?.all().iter().filter(|decision| decision.task == task).collect())
    }

    pub fn requirements_of(&self, task: &str) -> Result<Vec<&Requirement>> {
        let all = self.requirements()?.all().iter();
        Ok(all.filter(|requirement| requirement.traces_to.iter().any(|id| id == task)).collect())
    }

    /// `known`, and the whole id of each of `more`.
    fn with_tasks(&self, mut known: Vec<String>, more: &[String]) -> Result<Vec<String>> {
        for given in more {
            let id = &self.find(given)?.id;
            known.extend((!known.contains(id)).then(|| id.clone()));
        }
        Ok(known)
    }
}

impl Draft {
    pub fn add_decision(&mut self, given: &Decision) -> Result<Decision> {
        let decisions = self.decisions()?;
        let decision = Decision {
            id: ids::new::<Decision>(|id| decisions.get(id).is_some())?,
            decision: required("decision", &given.decision)?,
            rationale: required("rationale", &given.rationale)?,
            status: given.status.clone(),
            context: text("context", &given.context)?,
            task: if given.task.is_empty() {
                String::new()
            } else {
                self.find(&given.task)?.id.clone()
            },
        };
        self.decisions_mut()?.push(&decision).cloned()
    }

    pub fn update_decision(
        &mut self,
        given: &str,
        status: Option<&str>,
        task: Option<&str>,
    ) -> Result<Decision> {
        let id = ids::find(self.decisions()?.all().iter(), given)?.id.clone();
        let mut fields = Vec::from_iter(status.map(|status| ("status", field(status))));
        if let Some(task) = task {
            fields.push(("task", field(self.find(task)?.id.as_str())));
        }
        self.decisions_mut()?.set(&id, &fields).cloned()
    }

    pub fn add_requirement(&mut self, given: &Requirement) -> Result<Requirement> {
        let requirements = self.requirements()?;
        let requirement = Requirement {
            id: ids::new::<Requirement>(|id| requirements.get(id).is_some())?,
            description: required("description", &given.description)?,
            acceptance_criteria: texts("criterion", &given.acceptance_criteria)?,
            traces_to: self.with_tasks(Vec::new(), &given.traces_to)?,
            ..given.clone()
        };
        self.requirements_mut()?.push(&requirement).cloned()
    }

    /// `tasks` are linked as well as those that it has.
    pub fn update_requirement(
        &mut self,
        given: &str,
        status: Option<&str>,
        tasks: &[String],
    ) -> Result<Requirement> {
        let known = ids::find(self.requirements()?.all().iter(), given)?.clone();
        let mut fields = Vec::from_iter(status.map(|status| ("status", field(status))));
        if !tasks.is_empty() {
            fields.push(("traces_to", field(self.with_tasks(known.traces_to, tasks)?)));
        }
        self.requirements_mut()?.set(&known.id, &fields).cloned()
    }
}
