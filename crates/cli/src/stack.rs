//! A repository's profile, as every command that shows it does.

use std::collections::BTreeMap;

use baba_profile::{Archetype, Command, Commands, Kind, Profile, Project};
use baba_repo::settings::Job;
use serde::Serialize;

use crate::page::Page;
use crate::ui::{BOLD, CODE, DIM, paint, plain};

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

fn is_ui(kind: Kind) -> bool {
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

fn folder(project: &Project) -> &str {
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

const MAX_PROJECTS: usize = 12;

pub fn render(profile: &Profile, page: &mut Page) {
    let titles = |kind: &dyn Fn(Kind) -> bool| {
        profile.libraries(kind).iter().map(|library| library.title).collect::<Vec<_>>().join(", ")
    };
    let main = profile.main_project();
    for (label, value) in [
        ("Archetype", profile.archetype.id().to_owned()),
        ("Languages", profile.languages.join(", ")),
        (
            "Runtime",
            main.map(|p| format!("{}, with {}", p.runtime, p.package_manager)).unwrap_or_default(),
        ),
        ("Frameworks", titles(&|kind| kind.is_framework() && !is_ui(kind))),
        ("UI", titles(&is_ui)),
        ("Data", titles(&|kind| matches!(kind, Kind::Orm | Kind::Database))),
        ("Auth", titles(&|kind| kind == Kind::Auth)),
        ("Tests", titles(&|kind| matches!(kind, Kind::TestRunner | Kind::BrowserTests))),
    ] {
        if !value.is_empty() {
            page.labelled(DIM, &format!("  {label:<11}"), &value);
        }
    }

    page.heading(BOLD, "Commands");
    let width = profile
        .commands
        .values()
        .map(|command| command.run.chars().count())
        .max()
        .unwrap_or(0)
        .min(40);
    for job in Job::ALL {
        let shown = profile.commands.get(job).map_or_else(
            || paint(DIM, "none found"),
            |command| {
                format!(
                    "{}  {}",
                    paint(CODE, format!("{:<width$}", command.run)),
                    paint(DIM, &command.source)
                )
            },
        );
        page.line(&format!("  {}{shown}", paint(DIM, format!("{:<12}", job.name()))));
    }

    if profile.projects.len() > 1 {
        page.heading(BOLD, "Projects");
        let shown = &profile.projects[..profile.projects.len().min(MAX_PROJECTS)];
        let width =
            shown.iter().map(|project| folder(project).chars().count()).max().unwrap_or(0).min(36);
        for project in shown {
            let frameworks = project.libraries.iter().filter(|library| library.kind.is_framework());
            let parts = [project.language, project.package_manager]
                .into_iter()
                .chain(frameworks.map(|l| l.title));
            let parts: Vec<_> = parts.chain(project.is_tooling.then_some("tooling only")).collect();
            page.line(&format!(
                "  {}  {}",
                plain(format!("{:<width$}", folder(project))),
                paint(DIM, parts.join(", "))
            ));
        }
        page.more(profile.projects.len() - shown.len(), "--json");
    }
}
