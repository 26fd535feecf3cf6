//! `baba agents profile`: what the guides would be made from.

use std::collections::BTreeSet;

use baba_guides::{Skill, Topic};
use baba_harness::Depth;
use baba_repo::settings::Job;
use serde::Serialize;

use crate::failure::Failure;
use crate::page::Page;
use crate::stack::{self, Stack};
use crate::target::{Reach, Target};
use crate::ui::{BOLD, DIM, PLAIN, Ui};
use crate::{Global, Outcome};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    #[serde(flatten)]
    stack: Stack<'a>,
    test_command: &'a str,
    build_command: &'a str,
    lint_command: &'a str,
    active_skills: Vec<String>,
    seams: Seams<'a>,
}

/// Which skills apply, and the files that hold each layer.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Seams<'a> {
    has_backend: bool,
    has_frontend: bool,
    has_database: bool,
    has_security: bool,
    has_testing: bool,
    routes: BTreeSet<&'a str>,
    models: BTreeSet<&'a str>,
    controllers: BTreeSet<&'a str>,
}

pub fn run(args: &Args, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    let repository = args.target.open(Reach::WhatGitCarries, global, ui)?;
    let survey = repository.survey(Depth::Map, ui);
    let (profile, map) = (&survey.profile, &survey.map);
    let skills: Vec<_> =
        Topic::ALL.into_iter().filter_map(|topic| Skill::of(topic, survey.facts())).collect();
    if ui.wants_json() {
        let has = |topic| skills.iter().any(|skill| skill.topic == topic);
        let command = |job| profile.command(job).unwrap_or("none");
        ui.json(&Document {
            stack: Stack::of(profile),
            test_command: command(Job::Test),
            build_command: command(Job::Build),
            lint_command: command(Job::Lint),
            active_skills: skills
                .iter()
                .map(|skill| format!("skill-{}", skill.topic.name()))
                .collect(),
            seams: Seams {
                has_backend: has(Topic::Backend),
                has_frontend: has(Topic::Frontend),
                has_database: has(Topic::Database),
                has_security: has(Topic::Security),
                has_testing: has(Topic::Testing),
                routes: map.routes.iter().map(|route| route.file.as_str()).collect(),
                models: map.models.iter().map(|model| model.file.as_str()).collect(),
                controllers: map
                    .controllers
                    .iter()
                    .map(|controller| controller.file.as_str())
                    .collect(),
            },
        })?;
        return Ok(Outcome::Fine);
    }
    let mut page = Page::titled(repository.snapshot.root());
    stack::render(profile, &mut page);
    page.heading(BOLD, "Skills that apply");
    for skill in &skills {
        page.labelled(DIM, &format!("  {:<11}", skill.topic.name()), &skill.globs.join(" "));
    }
    if skills.is_empty() {
        page.paragraph(2, PLAIN, "none");
    }
    ui.print(&page.finish())?;
    Ok(Outcome::Fine)
}
