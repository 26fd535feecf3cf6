//! `show`: one task, and all that is linked to it.

use baba_board::evidence::rationale;
use baba_board::{Decision, Packet, Requirement, Verification};
use baba_harness::board::Desk;
use serde::Serialize;
use serde_json::{Map, Value};

use super::view;
use crate::Outcome;
use crate::failure::Failure;
use crate::page::Page;
use crate::ui::{BOLD, CODE, DIM, PLAIN, Ui, paint, plain};

const SHOWN_RUNS: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// The task's id, or a part that only it has
    id: String,
}

#[derive(Serialize)]
struct Related<'a> {
    waits_for: Vec<&'a str>,
    dependents: Vec<&'a str>,
    /// For an open task: `none`, `failed`, `stale` or `passed`.
    standing: Option<&'static str>,
    verifications: Vec<&'a Verification>,
    decisions: Vec<&'a Decision>,
    requirements: Vec<&'a Requirement>,
    packet: Option<Packet>,
}

pub fn run(args: &Args, desk: &Desk, ui: &Ui) -> Result<Outcome, Failure> {
    let board = desk.board();
    let task = board.find(&args.id)?;
    view::warn_of_oddities(&board, ui)?;
    let now = (!task.status.is_closed()).then(|| desk.circumstances()).transpose()?;
    let packet = now.as_ref().filter(|_| task.strategic);
    let related = Related {
        waits_for: board.waits_for(task)?,
        dependents: board.dependents(&task.id)?.iter().map(|other| other.id.as_str()).collect(),
        standing: now.as_ref().map(|now| board.standing(task, now)).transpose()?.map(|s| s.name()),
        verifications: board.evidence_for(task)?,
        decisions: board.decisions_on(&task.id)?,
        requirements: board.requirements_of(&task.id)?,
        packet: packet
            .map(|now| board.packet(task, now, rationale::found(task, desk.root()).as_ref()))
            .transpose()?,
    };
    if ui.wants_json() {
        let mut fields: Map<String, Value> = board.fields(task)?;
        fields.insert("related".into(), serde_json::to_value(&related)?);
        ui.json(&fields)?;
        return Ok(Outcome::Fine);
    }

    let mut page = Page::default();
    let status = if task.is_waiting() { "waits for a person" } else { task.status.name() };
    page.line(&format!(
        "{}  {}",
        paint(CODE.bold(), &task.id),
        paint(view::style(task.status), status)
    ));
    task.description.lines().for_each(|line| page.paragraph(0, PLAIN, line));
    page.blank();
    let default_gate = now
        .as_ref()
        .and_then(|now| now.default_gate.as_ref())
        .map(|gate| format!("{gate} (the project's tests)"));
    for (label, value) in [
        ("Priority", task.stated_priority().map(|rank| format!("p{rank}")).unwrap_or_default()),
        ("Milestone", task.milestone.clone()),
        ("Owner", task.owner.clone()),
        ("Closed by", if task.strategic { "a person only".into() } else { String::new() }),
        (
            "Gate",
            Some(baba_board::shown_command(&task.gate))
                .filter(|gate| !gate.is_empty())
                .or(default_gate)
                .unwrap_or_default(),
        ),
        ("Evidence", related.standing.map_or_else(|| task.verification.clone(), str::to_owned)),
        ("Depends on", task.depends_on.join(", ")),
        ("Waits for", related.waits_for.join(", ")),
        ("Frees", related.dependents.join(", ")),
        ("Files", task.files.join(", ")),
    ] {
        page.labelled(DIM, &format!("  {label:<11}"), &value);
    }
    let runs = &related.verifications[related.verifications.len().saturating_sub(SHOWN_RUNS)..];
    for (title, items) in [
        ("Done when", task.acceptance_criteria.clone()),
        (
            "Requirements",
            related.requirements.iter().map(|r| format!("{} {}", r.id, r.description)).collect(),
        ),
        (
            "Decisions",
            related
                .decisions
                .iter()
                .map(|d| format!("{} ({}) {}", d.id, d.status, d.decision))
                .collect(),
        ),
        ("Notes", task.note_lines().map(str::to_owned).collect()),
        ("Verifications", runs.iter().map(|record| record.summary()).collect()),
    ] {
        if !items.is_empty() {
            page.heading(BOLD, title);
            items.iter().for_each(|item| page.labelled(DIM, "  -", item));
        }
    }
    page.more(related.verifications.len() - runs.len(), "--json");
    if let Some(packet) = related.packet.filter(|_| task.is_waiting()) {
        page.blank();
        page.line(plain(packet).trim_end());
    }
    ui.print(&page.finish())?;
    Ok(Outcome::Fine)
}
