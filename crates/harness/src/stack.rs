//! A repository's profile as JSON, the same from every command and tool.

use std::collections::BTreeMap;

use baba_profile::{Archetype, Command, Commands, Kind, Profile, Project};
use baba_repo::settings::Job;
use serde::Serialize;

/// The original Matryoshka's `stack`, in its words.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Headline {
    primary: &'static str,
    frameworks: Vec<&'static str>,
    test_runner: Option<&'static str>,
    archetype: &'static str,
}

impl Headline {
    pub fn of(profile: &Profile) -> Self {
        let primary = profile.languages.first().copied().unwrap_or("unknown");
        let archetype = match profile.archetype {
            Archetype::ApiBackend => "api-backend",
            Archetype::OpinionatedMonolith => "opinionated-framework",
            Archetype::ReactiveFrontend | Archetype::FullstackHybrid => "reactive-frontend",
            Archetype::SystemsMicroservice if matches!(primary, "go" | "rust") => {
                "distributed-systems"
            }
            Archetype::SystemsMicroservice => "generic",
        };
        Self {
            primary,
            frameworks: ids(profile, Kind::is_framework),
            test_runner: test_runner(profile),
            archetype,
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stack<'a> {
    name: Option<&'a str>,
    archetype: Archetype,
    languages: &'a [&'static str],
    runtime: Option<String>,
    package_manager: Option<&'static str>,
    frameworks: Vec<&'static str>,
    orm: Vec<&'static str>,
    database: Vec<&'static str>,
    ui: Vec<&'static str>,
    auth: Vec<&'static str>,
    test_runner: Option<&'static str>,
    commands: BTreeMap<Job, Option<&'a str>>,
    /// For each command, the file that proves it.
    evidence: &'a BTreeMap<Job, Command>,
    projects: Vec<ProjectView<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ProjectView<'a> {
    path: &'a str,
    manifest: &'a str,
    name: Option<&'a str>,
    language: &'static str,
    runtime: String,
    package_manager: &'static str,
    libraries: Vec<&'static str>,
    /// To be run from `path`.
    commands: BTreeMap<Job, Option<&'a str>>,
}

fn ids(profile: &Profile, kind: impl Fn(Kind) -> bool) -> Vec<&'static str> {
    profile.libraries(kind).iter().map(|library| library.id).collect()
}

pub fn is_ui(kind: Kind) -> bool {
    matches!(kind, Kind::Ui | Kind::Styling)
}

fn test_runner(profile: &Profile) -> Option<&'static str> {
    let runners = [Kind::TestRunner, Kind::BrowserTests]
        .map(|wanted| profile.libraries(|kind| kind == wanted));
    runners.concat().first().map(|library| library.title)
}

fn by_job(commands: &Commands) -> BTreeMap<Job, Option<&str>> {
    Job::ALL
        .iter()
        .map(|job| (*job, commands.get(job).map(|command| command.run.as_str())))
        .collect()
}

pub fn folder(project: &Project) -> &str {
    if project.dir.is_empty() { "." } else { &project.dir }
}

impl<'a> Stack<'a> {
    pub fn of(profile: &'a Profile) -> Self {
        let view = |project: &'a Project| ProjectView {
            path: folder(project),
            manifest: &project.manifest,
            name: project.name.as_deref(),
            language: project.language,
            runtime: project.runtime.to_string(),
            package_manager: project.package_manager,
            libraries: project.libraries.iter().map(|library| library.id).collect(),
            commands: by_job(&project.commands),
        };
        let main = profile.main_project();
        Self {
            name: profile.name.as_deref(),
            archetype: profile.archetype,
            languages: &profile.languages,
            runtime: main.map(|project| project.runtime.to_string()),
            package_manager: main.map(|project| project.package_manager),
            frameworks: ids(profile, Kind::is_framework),
            orm: ids(profile, |kind| kind == Kind::Orm),
            database: ids(profile, |kind| kind == Kind::Database),
            ui: ids(profile, is_ui),
            auth: ids(profile, |kind| kind == Kind::Auth),
            test_runner: test_runner(profile),
            commands: by_job(&profile.commands),
            evidence: &profile.commands,
            projects: profile.projects.iter().map(view).collect(),
        }
    }
}
