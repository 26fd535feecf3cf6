//! `handoff.json`: what the last agent left for the next.

use std::time::Instant;

use baba_repo::git;
use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::edit::{required, texts};
use crate::records::{list, now, text};
use crate::watch::{self, Level};
use crate::{Board, DIR, Draft, Result, Status};

/// Beyond this, a handoff costs the next agent more than it saves.
pub const LARGE_CHARS: usize = 2700;
const FRESH_SECONDS: i64 = 30 * 60;
const KEPT_EVENTS: usize = 12;
const MAX_FILES: usize = 10;
const MAX_COMMITS: usize = 3;
const MAX_FOCUS: usize = 5;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Handoff {
    #[serde(deserialize_with = "text")]
    pub timestamp: String,
    #[serde(deserialize_with = "text")]
    pub context: String,
    #[serde(deserialize_with = "list")]
    pub current_tasks: Vec<String>,
    #[serde(deserialize_with = "list")]
    pub next_actions: Vec<String>,
    #[serde(deserialize_with = "list")]
    pub blockers: Vec<String>,
    #[serde(deserialize_with = "list")]
    pub open_questions: Vec<String>,
    #[serde(deserialize_with = "list")]
    pub files_in_flux: Vec<String>,
    #[serde(deserialize_with = "list")]
    pub recent_validation: Vec<String>,
    #[serde(deserialize_with = "list")]
    pub recent_commits: Vec<String>,
}

impl Handoff {
    /// The characters of its text.
    pub fn size(&self) -> usize {
        let lists = [
            &self.next_actions,
            &self.blockers,
            &self.open_questions,
            &self.files_in_flux,
            &self.recent_validation,
            &self.recent_commits,
        ];
        lists.into_iter().flatten().chain([&self.context]).map(|text| text.chars().count()).sum()
    }

    pub fn is_fresh(&self) -> bool {
        let written = self.timestamp.parse::<jiff::Timestamp>();
        written.is_ok_and(|time| {
            jiff::Timestamp::now().as_second() - time.as_second() <= FRESH_SECONDS
        })
    }
}

/// What git knows of the work. It is asked before the board is locked.
#[derive(Debug, Clone, Default)]
pub struct Work {
    /// The first few with uncommitted changes, the board's own aside.
    pub files: Vec<String>,
    commits: Vec<String>,
}

impl Work {
    pub fn of(root: &Utf8Path, deadline: Instant) -> Self {
        let Some(top) = git::top(root) else { return Self::default() };
        let entries = git::status(top, deadline).unwrap_or_default().into_iter();
        let changed =
            entries.filter(|entry| entry.state != git::State::Ignored).map(|entry| entry.path);
        let is_ours = |path: &String| {
            path.split('/').any(|name| {
                [DIR, crate::projection::HANDOFF, crate::projection::ROADMAP].contains(&name)
            })
        };
        let files = changed.filter(|path| !is_ours(path)).take(MAX_FILES).collect();
        Self { files, commits: git::recent_commits(top, MAX_COMMITS) }
    }
}

/// Of the agent's own words, what is `None` stays as it is. The rest is then taken from the board and git.
#[derive(Debug, Clone, Default)]
pub struct Checkpoint {
    pub context: Option<String>,
    pub next_actions: Option<Vec<String>>,
    pub blockers: Option<Vec<String>>,
    pub open_questions: Option<Vec<String>>,
    /// Without any, the tasks in progress.
    pub tasks: Vec<String>,
    pub validation: Option<Vec<String>>,
    pub commits: Option<Vec<String>>,
    /// How full the agent's context is.
    pub percent: Option<u8>,
    pub level: Option<Level>,
    /// A hook writes it, rather than an agent or a person.
    pub is_automatic: bool,
}

impl Board {
    /// Empty if none was written.
    pub fn handoff(&self) -> Result<Handoff> {
        self.handoff_file()?.read()
    }
}

impl Draft {
    pub fn checkpoint(&mut self, given: &Checkpoint, work: &Work) -> Result<Handoff> {
        let old = self.handoff()?;
        let focus = self.focus_for(given, &old)?;
        let context = match &given.context {
            Some(context) => required("context", context)?,
            None if old.context.is_empty() => "No summary was given: see the tasks' notes.".into(),
            None => old.context.clone(),
        };
        let masked = |items: &[String]| -> Result<Value> {
            Ok(texts("line", items)?.iter().map(|item| baba_gates::mask_prose(item)).collect())
        };
        let validation = given.validation.clone().map_or_else(|| self.last_runs(&focus), Ok)?;
        let (at, context) = (now(), baba_gates::mask_prose(&context));
        let mut fields = vec![
            ("timestamp", json!(at)),
            ("context", json!(context)),
            ("current_tasks", json!(focus)),
        ];
        for (key, items) in [
            ("next_actions", given.next_actions.as_ref()),
            ("blockers", given.blockers.as_ref()),
            ("open_questions", given.open_questions.as_ref()),
            ("files_in_flux", Some(&work.files)),
            ("recent_validation", Some(&validation)),
            ("recent_commits", Some(given.commits.as_ref().unwrap_or(&work.commits))),
        ] {
            fields.extend(items.map(|items| masked(items)).transpose()?.map(|items| (key, items)));
        }

        let events = self.handoff_file()?.read::<Value>()?["context_watch_events"].take();
        let mut events = events.as_array().cloned().unwrap_or_default();
        let reason = if given.is_automatic { "before_compaction" } else { "manual_checkpoint" };
        if given.is_automatic && !old.timestamp.is_empty() {
            // The time stays that of the words, and some clients announce a compaction on every turn.
            let known = json!(old);
            fields.remove(0);
            let is_repeat = events.last().is_some_and(|event| event["reason"] == reason);
            if is_repeat && fields.iter().all(|(key, value)| known[*key] == *value) {
                return Ok(old);
            }
        }
        let level = given.level.or(given.percent.map(Level::at)).unwrap_or(Level::Ok);
        let (percent, action) = (given.percent.unwrap_or(0), level.action());
        events.push(json!({ "atIso": at, "reason": reason, "level": level, "percent": percent, "thresholds": watch::THRESHOLDS, "action": action }));
        fields.push((
            "context_watch",
            json!({ "generatedAtIso": at, "level": level, "percent": percent, "action": action }),
        ));
        fields.push((
            "context_watch_events",
            events[events.len().saturating_sub(KEPT_EVENTS)..].into(),
        ));
        let file = self.handoff_mut()?;
        fields.iter().for_each(|(key, value)| file.set(key, value));
        self.handoff()
    }

    /// The tasks named; else those in progress; else those of the last focus that are still open.
    fn focus_for(&self, given: &Checkpoint, old: &Handoff) -> Result<Vec<String>> {
        if !given.tasks.is_empty() {
            return given.tasks.iter().map(|id| Ok(self.find(id)?.id.clone())).collect();
        }
        let tasks = self.tasks()?;
        let mut focus: Vec<_> =
            tasks.all().iter().filter(|t| t.status == Status::InProgress).collect();
        if focus.is_empty() {
            focus.extend(
                old.current_tasks
                    .iter()
                    .filter_map(|id| tasks.get(id))
                    .filter(|t| !t.status.is_closed()),
            );
        }
        focus.sort_by_key(|task| !old.current_tasks.contains(&task.id));
        Ok(focus.into_iter().take(MAX_FOCUS).map(|task| task.id.clone()).collect())
    }

    fn last_runs(&self, focus: &[String]) -> Result<Vec<String>> {
        let all = self.verifications()?.all();
        let last = focus
            .iter()
            .filter_map(|id| all.iter().rfind(|r| r.target == *id && !r.command.is_empty()));
        Ok(last
            .map(|record| format!("{}: `{}` {}", record.target, record.command, record.status))
            .collect())
    }
}
