//! Adding a task, and changing what it says.

use std::collections::HashSet;

use serde_json::Value;

use crate::{BoardError, Draft, Result, Status, Task, cycles, ids};

/// Of one description, note or other text.
pub const MAX_TEXT_CHARS: usize = 100_000;
const MAX_ID_CHARS: usize = 120;

/// What is `None` stays as it is, and what is empty is cleared.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Changes {
    pub description: Option<String>,
    pub priority: Option<String>,
    pub milestone: Option<String>,
    pub gate: Option<String>,
    pub strategic: Option<bool>,
    pub files: Option<Vec<String>>,
    pub acceptance_criteria: Option<Vec<String>>,
    pub add_dependencies: Vec<String>,
    pub drop_dependencies: Vec<String>,
}

/// Trimmed, with `\n` line ends.
pub(crate) fn text(what: &str, given: &str) -> Result<String> {
    if given.len() > MAX_TEXT_CHARS && given.chars().count() > MAX_TEXT_CHARS {
        let message = format!("the {what} has more than {MAX_TEXT_CHARS} characters");
        return Err(BoardError::input("text-too-long", message, "put it in a file, and name that"));
    }
    Ok(given.trim().replace("\r\n", "\n"))
}

pub(crate) fn required(what: &str, given: &str) -> Result<String> {
    Some(text(what, given)?).filter(|text| !text.is_empty()).ok_or_else(|| {
        BoardError::input("missing-text", format!("the {what} is empty"), "say it in a few words")
    })
}

pub(crate) fn texts(what: &str, given: &[String]) -> Result<Vec<String>> {
    given.iter().filter(|item| !item.trim().is_empty()).map(|item| text(what, item)).collect()
}

fn priority(given: &str) -> Result<String> {
    match Task::parse_priority(given) {
        Some(rank) => Ok(format!("p{rank}")),
        None if given.trim().is_empty() => Ok(String::new()),
        None => Err(BoardError::input(
            "invalid-priority",
            format!("{given} is no priority"),
            "give p0, the most urgent, to p9",
        )),
    }
}

/// An empty text or list, or `false`, is stored as no field at all.
pub(crate) fn field(value: impl Into<Value>) -> Value {
    let value = value.into();
    let is_empty = value == "" || value == false || value.as_array().is_some_and(Vec::is_empty);
    if is_empty { Value::Null } else { value }
}

impl Draft {
    /// Adds `task` as planned. Without an id it gets a new one.
    pub fn add(&mut self, task: &Task) -> Result<Task> {
        let id = match task.id.trim() {
            "" => {
                let tasks = self.tasks()?;
                ids::new::<Task>(|id| tasks.get(id).is_some())?
            }
            chosen => self.vet_id(chosen)?,
        };
        self.add_as(id, task)
    }

    /// [`Self::add`] for many tasks with derived ids, at a cost that is linear in all.
    pub fn add_all<'t>(&mut self, tasks: impl IntoIterator<Item = &'t Task>) -> Result<()> {
        let known = self.tasks()?.all().iter().chain(self.archived_tasks()?.all());
        let mut taken: HashSet<_> = known.map(|task| task.id.to_ascii_lowercase()).collect();
        for task in tasks {
            match ids::is_ours::<Task>(&task.id) && taken.insert(task.id.to_ascii_lowercase()) {
                true => self.add_as(task.id.clone(), task)?,
                false => self.add(task)?,
            };
        }
        Ok(())
    }

    fn add_as(&mut self, id: String, task: &Task) -> Result<Task> {
        let task = Task {
            id,
            description: required("description", &task.description)?,
            status: Status::Planned,
            priority: priority(&task.priority)?,
            depends_on: self.dependencies(Vec::new(), &task.depends_on)?,
            files: texts("file", &task.files)?,
            acceptance_criteria: texts("criterion", &task.acceptance_criteria)?,
            milestone: text("milestone", &task.milestone)?,
            gate: text("gate", &task.gate)?,
            strategic: task.strategic,
            notes: text("note", &task.notes)?,
            ..Task::default()
        };
        self.tasks_mut()?.push(&task)?;
        // A chosen id may be one that other tasks already name.
        if !task.depends_on.is_empty() {
            self.refuse_cycle(&task.id)?;
        }
        Ok(task)
    }

    fn vet_id(&self, id: &str) -> Result<String> {
        let is_plain = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        if id.len() > MAX_ID_CHARS
            || !id.starts_with(char::is_alphanumeric)
            || !id.chars().all(is_plain)
        {
            let remedy = format!(
                "use up to {MAX_ID_CHARS} letters, digits, `-`, `_` and `.`, or leave it out"
            );
            return Err(BoardError::input(
                "invalid-task-id",
                format!("{id:?} is no usable id"),
                remedy,
            ));
        }
        let mut known = self.tasks()?.all().iter().chain(self.archived_tasks()?.all());
        match known.find(|task| task.id.eq_ignore_ascii_case(id)) {
            Some(task) => Err(BoardError::refused(
                "task-already-exists",
                format!("there is already a task {}", task.id),
                "choose another id, or leave it out",
            )),
            None => Ok(id.to_owned()),
        }
    }

    fn dependencies(&self, mut all: Vec<String>, more: &[String]) -> Result<Vec<String>> {
        for given in more {
            let id = &self
                .find(given)
                .map_err(|error| match error {
                    BoardError::Input(objection) if objection.reason == "task-not-found" => {
                        let message = format!("the dependency {given} does not exist");
                        BoardError::refused("missing-dependency", message, "add that task first")
                    }
                    other => other,
                })?
                .id;
            if !all.contains(id) {
                all.push(id.clone());
            }
        }
        Ok(all)
    }

    fn refuse_cycle(&self, id: &str) -> Result<()> {
        let tasks = self.tasks()?;
        let cycles = cycles::find(tasks, tasks.get(id).into_iter());
        match cycles.iter().find(|cycle| cycle.ends_with(&format!(" → {id}"))) {
            Some(cycle) => Err(BoardError::refused(
                "dependency-cycle",
                format!("the tasks would wait for each other: {cycle}"),
                "drop one of these dependencies first",
            )),
            None => Ok(()),
        }
    }

    pub(crate) fn set(&mut self, id: &str, fields: &[(&str, Value)]) -> Result<Task> {
        self.tasks_mut()?.set(id, fields).cloned()
    }

    pub fn update(&mut self, given: &str, changes: &Changes) -> Result<Task> {
        let task = self.find_live(given)?;
        let mut fields = Vec::new();
        if let Some(description) = &changes.description {
            fields.push(("description", field(required("description", description)?)));
        }
        if let Some(word) = &changes.priority {
            fields.push(("priority", field(priority(word)?)));
        }
        for (key, given) in [("milestone", &changes.milestone), ("gate", &changes.gate)] {
            fields.extend(
                given.as_ref().map(|given| text(key, given)).transpose()?.map(|t| (key, field(t))),
            );
        }
        for (key, given) in
            [("files", &changes.files), ("acceptance_criteria", &changes.acceptance_criteria)]
        {
            fields.extend(
                given.as_ref().map(|given| texts(key, given)).transpose()?.map(|t| (key, field(t))),
            );
        }
        fields.extend(changes.strategic.map(|flag| ("strategic", field(flag))));

        let mut kept = task.depends_on.clone();
        for given in &changes.drop_dependencies {
            let id = if kept.contains(given) { given } else { &self.find(given)?.id };
            kept.retain(|other| other != id);
        }
        let depends_on = self.dependencies(kept, &changes.add_dependencies)?;
        if depends_on != task.depends_on {
            fields.push(("depends_on", field(depends_on)));
        }
        let changed = self.set(&task.id, &fields)?;
        if !changes.add_dependencies.is_empty() {
            self.refuse_cycle(&task.id)?;
        }
        if changed.gate == task.gate {
            return Ok(changed);
        }
        // Whoever reviews the task must see that its proof was changed.
        let was = Some(crate::shown_command(&task.gate)).filter(|gate| !gate.is_empty());
        let was = was.as_deref().unwrap_or("the default");
        self.set(&task.id, &[("candidate", Value::Null)])?;
        self.note(&task.id, &format!("[gate] changed from: {was}"))
    }

    /// No note is ever dropped.
    pub fn note(&mut self, given: &str, note: &str) -> Result<Task> {
        let (task, note) = (self.find_live(given)?, required("note", note)?);
        let tasks = self.tasks()?;
        let stored = tasks.get(&task.id).and_then(|own| tasks.fields(own)?.remove("notes"));
        let notes = match stored {
            Some(Value::Array(lines)) => lines.into_iter().chain([note.into()]).collect(),
            _ if task.notes.is_empty() || task.notes.ends_with('\n') => {
                Value::from(task.notes + &note)
            }
            _ => Value::from(format!("{}\n{note}", task.notes)),
        };
        self.set(&task.id, &[("notes", notes)])
    }

    /// Keeps what a mirror knows of a task, under `mirrors.NAME`. `null` forgets it.
    pub fn set_mirror(&mut self, id: &str, name: &str, link: Value) -> Result<Task> {
        let tasks = self.tasks()?;
        let stored = tasks.get(id).and_then(|own| tasks.fields(own)?.remove("mirrors"));
        let mut mirrors = stored.as_ref().and_then(Value::as_object).cloned().unwrap_or_default();
        mirrors.insert(name.to_owned(), link);
        mirrors.retain(|_, link| !link.is_null());
        self.set(id, &[("mirrors", if mirrors.is_empty() { Value::Null } else { mirrors.into() })])
    }
}
