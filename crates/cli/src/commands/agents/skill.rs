//! `baba agents skill`: prints a skill, and writes nothing.

use baba_guides::{Skill, Topic};
use baba_harness::Depth;
use serde::Serialize;

use crate::failure::Failure;
use crate::target::{Reach, Target};
use crate::ui::{Ui, plain};
use crate::{Global, Outcome};

#[derive(clap::Args)]
pub struct Args {
    /// backend, database, frontend, security or testing
    name: String,
    #[command(flatten)]
    target: Target,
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
    let Some(topic) = Topic::ALL.into_iter().find(|topic| topic.name() == name) else {
        let names = Topic::ALL.map(Topic::name).join(", ");
        return Err(Failure::refusal(format!("there is no skill called {}", args.name))
            .hint(format!("the skills are {names}")));
    };
    let repository = args.target.open(Reach::WhatGitCarries, global, ui)?;
    let Some(skill) = Skill::of(topic, repository.survey(Depth::Map, ui).facts()) else {
        let refusal = Failure::refusal(format!(
            "the {name} skill does not apply: no library that it covers was found"
        ));
        return Err(refusal.hint("`baba agents profile` lists the skills that do"));
    };
    if ui.wants_json() {
        let frontmatter = FrontMatter { name, description: &skill.description };
        ui.json(&Document { status: "success", skill: name, frontmatter, content: &skill.text })?;
    } else {
        ui.print(&plain(&skill.text))?;
    }
    Ok(Outcome::Fine)
}
