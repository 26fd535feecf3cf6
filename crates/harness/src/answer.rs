//! One hook call: the guard before a tool, the sensors after an edit and at a stop.

use std::panic::{AssertUnwindSafe, catch_unwind};

use baba_guard::{Decision, Refusal};
use baba_hooks::{Answer, Event, Payload, Reply, ToolUse};
use baba_repo::Home;
use camino::{Utf8Path, Utf8PathBuf};

use crate::board::hooks::Moment;
use crate::sensors::Sensors;
use crate::{Workspace, refusals};

/// What the client's process tells us besides the payload.
pub struct Surroundings {
    pub cwd: Utf8PathBuf,
    pub project: Option<Utf8PathBuf>,
    pub home: Option<Home>,
}

pub fn respond(payload: &Payload, surroundings: Surroundings) -> Reply {
    let moment = Moment::of(payload);
    if payload.event == Event::Other && moment.is_none() {
        return Reply::default();
    }
    let workspace = locate(payload, surroundings);
    let unread = workspace.unread.iter().map(|error| format!("baba is working without {error}"));
    let mut notices: Vec<_> = unread.collect();
    if payload.event == (Event::Start { prompt: None }) {
        notices.extend(
            workspace.mistakes.iter().map(|error| format!("baba passes over a setting in {error}")),
        );
    }
    let from_board = moment.map(|moment| moment.reply(&workspace)).unwrap_or_default();
    let sensors = |workspace| Sensors::new(workspace, &payload.session);
    let mut reply = match &payload.event {
        Event::BeforeTool(tool) => {
            let answer = guard(&workspace, tool, payload.dialect.client().name());
            if let Some(sensors) = sensors(workspace) {
                let _ = catch_unwind(AssertUnwindSafe(|| sensors.before_tool(tool)));
            }
            Some(Reply { answer, ..Reply::default() })
        }
        Event::Start { prompt } => {
            sensors(workspace).map(|sensors| sensors.start(prompt.as_deref()))
        }
        Event::AfterTool(tool) => sensors(workspace).map(|sensors| sensors.after_edit(tool)),
        Event::Stop { is_repeat } => sensors(workspace).map(|sensors| sensors.at_stop(*is_repeat)),
        Event::Other => None,
    }
    .unwrap_or_default();
    if from_board.answer != Answer::NoObjection {
        reply.answer = from_board.answer;
    }
    reply.notices.extend(notices.into_iter().chain(from_board.notices));
    reply
}

fn locate(payload: &Payload, surroundings: Surroundings) -> Workspace {
    let Surroundings { cwd: own, project, home } = surroundings;
    let real = |path: &Utf8Path| baba_repo::Snapshot::locate(&own.join(path)).ok();
    let said = payload.cwd.as_deref().and_then(|cwd| real(cwd.into()));
    let open: Vec<_> = payload.projects.iter().filter_map(|dir| real(dir.as_ref())).collect();
    let holds_cwd = |dir: &&Utf8PathBuf| said.as_ref().unwrap_or(&own).starts_with(dir);
    let project = open.iter().find(holds_cwd).or(open.first()).cloned().or_else(|| real(&project?));
    let session_dir = said.or(project.clone()).unwrap_or_else(|| own.clone());
    let cwd = match &payload.event {
        Event::BeforeTool(ToolUse { dir: Some(dir), .. }) => {
            let dir = session_dir.join(dir);
            real(&dir).unwrap_or(dir)
        }
        _ => session_dir.clone(),
    };
    Workspace::open(&project.unwrap_or(session_dir), cwd, home)
}

fn guard(workspace: &Workspace, tool: &ToolUse, client: &str) -> Answer {
    let Ok(refused) = catch_unwind(AssertUnwindSafe(|| workspace.judge(&tool.calls))) else {
        return Answer::Refuse(unjudged("The guard failed on this call."));
    };
    let Some((call, refusal)) = refused else { return Answer::NoObjection };
    if let Some(home) = &workspace.place.home {
        // A full disk must not turn a refusal into a permission.
        let _ = refusals::record(home, &workspace.place.root, client, call, &refusal);
    }
    Answer::Refuse(refusal)
}

/// What can't be judged is the person's to decide.
pub fn unjudged(reason: &str) -> Refusal {
    Refusal {
        decision: Decision::Ask,
        rule: "unparsable".into(),
        reason: reason.into(),
        instead: "Split it into smaller, simpler calls.".into(),
    }
}
