//! `baba agents skill`: one skill.

use baba_guides::{DELEGATION, DELEGATION_SKILL, SKILLS_DIR, Skill, Topic};
use baba_harness::Depth;
use baba_repo::Plan;
use serde::Serialize;

use crate::failure::Failure;
use crate::target::{Reach, Target};
use crate::ui::{Ui, plain};
use crate::{Global, Outcome};

#[derive(clap::Args)]
pub struct Args {
    /// backend, database, frontend, security, testing or terminal-coding-agent
    name: String,
    #[command(flatten)]
    target: Target,
    /// Put terminal-coding-agent in .agents/skills; `baba fix` writes the others
    #[arg(long)]
    write: bool,
}

#[derive(Serialize)]
struct Document<'a> {
    status: &'static str,
    skill: &'a str,
    frontmatter: FrontMatter<'a>,
    content: &'a str,
}

#[derive(Serialize)]
struct FrontMatter<'a> {
    name: &'a str,
    description: &'a str,
}

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let lower = args.name.to_lowercase();
    let name = match lower.trim_start_matches("skill-") {
        "test" => "testing",
        name => name,
    };
    if name == DELEGATION_SKILL {
        return delegation(args, ui);
    } else if args.write {
        return Err(Failure::input(format!("--write is for {DELEGATION_SKILL}"))
            .hint("`baba fix` writes the other skills"));
    }
    let Some(topic) = Topic::ALL.into_iter().find(|topic| topic.name() == name) else {
        let names = Topic::ALL.map(Topic::name).join(", ");
        return Err(Failure::refusal(format!("there is no skill called {}", args.name))
            .hint(format!("the skills are {names}, {DELEGATION_SKILL}")));
    };
    let repository = args.target.open(Reach::WhatGitCarries, global, ui)?;
    let Some(skill) = Skill::of(topic, repository.survey(Depth::Map, ui).facts()) else {
        let refusal = Failure::refusal(format!(
            "the {name} skill does not apply: no library that it covers was found"
        ));
        return Err(refusal.hint("`baba agents profile` lists the skills that do"));
    };
    show(name, &skill.description, &skill.text, ui)
}

fn show(name: &str, description: &str, content: &str, ui: &Ui) -> Result<Outcome, Failure> {
    if ui.wants_json() {
        let frontmatter = FrontMatter { name, description };
        ui.json(&Document { status: "success", skill: name, frontmatter, content })?;
    } else {
        ui.print(&plain(content))?;
    }
    Ok(Outcome::Fine)
}

/// `fix` leaves it out, since it is of use only to those who have given `baba run` a model.
fn delegation(args: &Args, ui: &Ui) -> Result<Outcome, Failure> {
    if args.write {
        let (mut plan, file) =
            (Plan::new(&args.target.root()?), format!("{SKILLS_DIR}/{DELEGATION_SKILL}/SKILL.md"));
        if plan.read(&file)?.is_some_and(|text| text != DELEGATION) {
            return Err(Failure::refusal(format!("{file} is there, with other text"))
                .hint("remove it to get ours"));
        }
        plan.write(&file, DELEGATION)?;
        plan.apply()?;
        if !ui.wants_json() {
            ui.print(&format!("Wrote {file}. `baba fix` shows it to each client.\n"))?;
            return Ok(Outcome::Fine);
        }
    }
    show(
        DELEGATION_SKILL,
        &baba_audit::skill_description(DELEGATION).unwrap_or_default(),
        DELEGATION,
        ui,
    )
}
