//! `board_query`.

use baba_board::evidence::rationale;
use baba_board::{Board, Filter, Record, Status, Table, Task, excerpt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::given;
use crate::tool::Call;
use crate::{Served, ToolError, reply};

const MAX_ROWS: usize = 200;
const SHOWN_NOTES: usize = 8;
const SHOWN_ITEMS: usize = 20;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BoardQuery {
    entity: Entity,
    /// Also `ready`
    status: Option<String>,
    /// A task's id, for its details
    target: Option<String>,
    search: Option<String>,
    milestone: Option<String>,
    limit: Option<usize>,
    offset: Option<usize>,
    #[schemars(extend("unlisted" = true))]
    needs_rationale: Option<bool>,
    #[schemars(extend("unlisted" = true))]
    rationale_required: Option<bool>,
    #[schemars(extend("unlisted" = true))]
    rationale_consistency: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Entity {
    #[default]
    Tasks,
    Verification,
    Decisions,
    Requirements,
}

#[derive(Serialize)]
struct Document<R> {
    total: usize,
    filtered: usize,
    rows: Vec<R>,
}

fn is_false(flag: &bool) -> bool {
    !flag
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TaskRow<'a> {
    id: &'a str,
    status: Status,
    description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    priority: Option<u8>,
    #[serde(skip_serializing_if = "String::is_empty")]
    milestone: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    owner: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    verification: String,
    depends_on_count: usize,
    #[serde(skip_serializing_if = "is_false")]
    needs_rationale: bool,
    #[serde(flatten)]
    details: Option<Details<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Details<'a> {
    gate: String,
    strategic: bool,
    waits_for: Vec<&'a str>,
    files: Vec<String>,
    acceptance_criteria: Vec<String>,
    last_notes: Vec<String>,
}

impl Call for BoardQuery {
    const NAME: &str = "board_query";
    const DESCRIPTION: &str = "List the task board.";

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let board = served.desk().board();
        let target = given(&self.target).map(|id| board.find(id).map_or(id, |task| &task.id));
        let concerns = |id: &str| {
            let is_in = |name: &str| {
                board.task(id).is_ok_and(|task| task.is_some_and(|task| task.milestone == name))
            };
            target.is_none_or(|target| target == id) && given(&self.milestone).is_none_or(is_in)
        };
        match self.entity {
            Entity::Tasks => self.tasks(&board),
            Entity::Verification => {
                self.records(board.verifications()?, |r| (&r.status, concerns(&r.target)))
            }
            Entity::Decisions => {
                self.records(board.decisions()?, |r| (&r.status, concerns(&r.task)))
            }
            Entity::Requirements => self.records(board.requirements()?, |r| {
                (&r.status, concerns("") || r.traces_to.iter().any(|id| concerns(id)))
            }),
        }
    }
}

fn lacks_rationale(task: &Task) -> bool {
    rationale::declared(task).is_some() && rationale::given(task).next().is_none()
}

impl BoardQuery {
    fn page<R: Serialize>(&self, total: usize, rows: Vec<R>) -> Result<String, ToolError> {
        let mut page = reply::page(self.limit, 20, self.offset);
        page.limit = page.limit.min(MAX_ROWS);
        reply::paged_json(&Document { total, filtered: rows.len(), rows }, &["rows"], page)
    }

    fn tasks(&self, board: &Board) -> Result<String, ToolError> {
        let owned = |text: &Option<String>| given(text).map(str::to_owned);
        let mut filter = Filter {
            milestone: owned(&self.milestone),
            search: owned(&self.search),
            ..Filter::default()
        };
        let mut tasks = match (given(&self.target), given(&self.status)) {
            (Some(id), _) => vec![board.find(id)?],
            (None, Some(word)) if word.eq_ignore_ascii_case("ready") => board.ready(&filter)?,
            (None, word) => {
                filter.statuses.extend(word.map(Status::parse));
                if filter.statuses == [Status::Unknown] {
                    let names = Status::KNOWN.map(Status::name).join(", ");
                    return Err(ToolError::new(format!("`status` must be one of ready, {names}.")));
                }
                board.list(&filter)?
            }
        };
        tasks.retain(|task| {
            // A rationale is kept in one place, so it never disagrees with another.
            let consistency =
                || if rationale::given(task).next().is_some() { "single-source" } else { "none" };
            given(&self.rationale_consistency).is_none_or(|wanted| wanted == consistency())
                && self.needs_rationale.is_none_or(|wanted| !wanted || lacks_rationale(task))
                && self
                    .rationale_required
                    .is_none_or(|wanted| wanted == rationale::declared(task).is_some())
        });
        let is_one = given(&self.target).is_some();
        let rows =
            tasks.into_iter().map(|task| row(board, task, is_one)).collect::<Result<_, _>>()?;
        self.page(board.tasks()?.all().len(), rows)
    }

    /// `about` gives a record's status, and whether its task is one that was asked for.
    fn records<R: Record + Serialize>(
        &self,
        table: &Table<R>,
        about: impl Fn(&R) -> (&String, bool),
    ) -> Result<String, ToolError> {
        let search = given(&self.search).map(str::to_lowercase);
        let chars = if given(&self.target).is_some() { 1000 } else { 160 };
        let mut rows = Vec::new();
        for record in table.all() {
            let (status, is_wanted) = about(record);
            if !is_wanted
                || given(&self.status).is_some_and(|wanted| !wanted.eq_ignore_ascii_case(status))
            {
                continue;
            }
            let Value::Object(mut fields) = serde_json::to_value(record)? else { continue };
            fields.retain(|key, _| !key.ends_with("_hash"));
            let holds = |words: &str| {
                fields
                    .values()
                    .filter_map(Value::as_str)
                    .any(|text| text.to_lowercase().contains(words))
            };
            if search.as_deref().is_none_or(holds) {
                for value in fields.values_mut().filter(|value| value.is_string()) {
                    *value = excerpt(value.as_str().unwrap_or_default(), chars).into();
                }
                rows.push(fields);
            }
        }
        self.page(table.all().len(), rows)
    }
}

fn row<'t>(board: &Board, task: &'t Task, with_details: bool) -> Result<TaskRow<'t>, ToolError> {
    let short =
        |items: &[String]| items.iter().take(SHOWN_ITEMS).map(|item| excerpt(item, 240)).collect();
    let details = || {
        let notes: Vec<_> = task.note_lines().rev().take(SHOWN_NOTES).collect();
        board.waits_for(task).map(|waits_for| Details {
            gate: excerpt(&baba_board::shown_command(&task.gate), 500),
            strategic: task.strategic,
            waits_for,
            files: short(&task.files),
            acceptance_criteria: short(&task.acceptance_criteria),
            last_notes: notes.iter().rev().map(|note| excerpt(note, 400)).collect(),
        })
    };
    Ok(TaskRow {
        id: &task.id,
        status: task.status,
        description: excerpt(&task.description, if with_details { 2000 } else { 180 }),
        priority: task.stated_priority(),
        milestone: excerpt(&task.milestone, 120),
        owner: excerpt(&task.owner, 60),
        verification: excerpt(&task.verification, 80),
        depends_on_count: task.depends_on.len(),
        needs_rationale: !task.status.is_closed() && lacks_rationale(task),
        details: with_details.then(details).transpose()?,
    })
}
