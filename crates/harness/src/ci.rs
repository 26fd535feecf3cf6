//! A GitHub workflow that runs the repository's own commands, for one that has no CI.

use std::collections::{BTreeMap, BTreeSet};

use baba_guides::{Refresh, Writer};
use baba_profile::{Commands, Ecosystem, Origin, Project, ci_files, quote};
use baba_repo::settings::Job;
use baba_repo::{PlanError, path, secret};
use serde::Deserialize;

use crate::Survey;

pub const FILE: &str = ".github/workflows/ci.yml";
const MAX_JOBS: usize = 8;

#[derive(Deserialize)]
struct Setup {
    step: Vec<Step>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Step {
    when: Vec<String>,
    unless: Vec<String>,
    uses: Option<String>,
    run: Option<String>,
    with: BTreeMap<String, String>,
    #[serde(rename = "else")]
    otherwise: BTreeMap<String, String>,
}

pub fn plan(survey: &Survey<'_>, writer: &mut Writer<'_>) -> Result<(), PlanError> {
    let (snapshot, is_ours) = (survey.snapshot, writer.ledger.get(FILE).is_some());
    let existing = ci_files(snapshot);
    if !is_ours && !existing.is_empty() {
        if survey.profile.command(Job::Test).is_some()
            && !existing.iter().any(|file| {
                snapshot.read(file).is_ok_and(|text| text.replace("latest", "").contains("test"))
            })
        {
            writer.skip(FILE, format!("{} is there already, though it runs no tests", existing[0]));
        }
        return Ok(());
    }
    let top = baba_repo::git::top(snapshot.root());
    if !is_ours && top.is_some_and(|top| top != snapshot.root()) {
        writer.skip(FILE, "GitHub reads workflows only at the top of the git repository");
        return Ok(());
    }
    let Some(workflow) = workflow(survey) else {
        writer.skip(FILE, "there is no test, lint, type or build command to run");
        return writer.retire(FILE);
    };
    writer.generate(FILE, &workflow, Refresh::IfUntouched)
}

fn workflow(survey: &Survey<'_>) -> Option<String> {
    let setup: Setup =
        toml_edit::de::from_str(include_str!("../data/ci-setup.toml")).expect("tests parse it");
    let profile = &survey.profile;
    let mut jobs = String::new();
    let mut ids = BTreeSet::new();
    let mut seen = BTreeSet::new();
    let standalone = profile.projects.iter().filter(|p| !p.is_member && !p.is_tooling).map(Some);
    // With no manifest, a Makefile or the settings may still give commands.
    let projects = standalone.chain(profile.projects.is_empty().then_some(None));
    for (index, project) in projects.enumerate().take(MAX_JOBS) {
        let dir = project.map_or("", |project| &project.dir);
        let mut steps = checks(survey, project, index == 0);
        steps.retain(|step| seen.insert(step.clone()));
        if steps.is_empty() {
            continue;
        }
        let words = words(project, &steps);
        let mut id = job_id(project);
        while !ids.insert(id.clone()) {
            id.push('_');
        }
        jobs += &format!(
            "  {id}:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v6\n"
        );
        let holds = |step: &&Step| {
            step.when.iter().all(|w| words.contains(w))
                && !step.unless.iter().any(|w| words.contains(w))
        };
        for step in setup.step.iter().filter(holds) {
            jobs += &step.render(survey, project);
        }
        let install = project.map(|project| install(project, &steps)).unwrap_or_default();
        for (dir, run) in install.into_iter().map(|run| (dir.to_owned(), run)).chain(steps) {
            jobs += &format!("      - run: {}\n", scalar(&run));
            if !dir.is_empty() {
                jobs += &format!("        working-directory: {}\n", scalar(&dir));
            }
        }
    }
    let head = "name: CI\n\non: [push, pull_request]\n\npermissions:\n  contents: read\n\njobs:\n";
    (!jobs.is_empty()).then(|| format!("{head}{jobs}"))
}

/// The folder and command of each check. The settings' commands belong to the main project's job.
fn checks(survey: &Survey<'_>, project: Option<&Project>, is_main: bool) -> Vec<(String, String)> {
    let none = Commands::new();
    let (own, standard) =
        project.map_or((&survey.profile.commands, &none), |p| (&p.commands, &p.standard));
    let dir = project.map_or("", |project| &project.dir);
    let step = |job: Job| {
        if is_main && survey.settings.commands.contains_key(&job) {
            return survey
                .profile
                .commands
                .get(&job)
                .map(|command| (String::new(), command.run.clone()));
        }
        // A runner has none of the containers that a developer keeps running.
        let command = own
            .get(&job)
            .filter(|command| !command.run.contains("docker"))
            .or(standard.get(&job))?;
        let is_toolchains = command.origin == Origin::Default;
        let is_idle = match job {
            // A test run that finds no tests passes, and proves nothing.
            Job::Test => {
                is_toolchains
                    && project.is_some_and(|p| !baba_guides::has_tests(survey.snapshot, p))
            }
            // The compiler has already been over everything by then.
            Job::Typecheck | Job::Build => {
                is_toolchains
                    && project.is_some_and(|p| {
                        p.ecosystem == Ecosystem::Rust
                            || p.ecosystem == Ecosystem::Jvm
                                && baba_guides::has_tests(survey.snapshot, p)
                    })
            }
            _ => false,
        };
        (!is_idle).then(|| (dir.to_owned(), command.run.clone()))
    };
    let steps = [Job::Lint, Job::Typecheck, Job::Build, Job::Test].into_iter().filter_map(step);
    steps.filter(|(_, run)| secret::mask(run) == *run).collect()
}

fn install(project: &Project, steps: &[(String, String)]) -> Vec<String> {
    let mut runs =
        Vec::from_iter(project.standard.get(&Job::Install).map(|command| command.run.clone()));
    let runs_tool =
        |tool: &str| steps.iter().any(|(_, run)| run.split(' ').any(|word| word == tool));
    let undeclared: Vec<_> = project
        .undeclared_tools
        .iter()
        .filter(|tool| runs_tool(tool))
        .map(|tool| quote(tool))
        .collect();
    match project.package_manager {
        "go" => runs.clear(),
        "uv" => {}
        _ if !undeclared.is_empty() => {
            runs.push(project.exec(&format!("pip install {}", undeclared.join(" "))))
        }
        _ => {}
    }
    if runs_tool("playwright") {
        runs.push(project.exec("playwright install --with-deps"));
    }
    if project.has("laravel") {
        runs.push(
            "if [ -f .env.example ]; then cp .env.example .env && php artisan key:generate; fi"
                .into(),
        );
    }
    runs
}

fn words(project: Option<&Project>, steps: &[(String, String)]) -> BTreeSet<String> {
    let programs = steps.iter().flat_map(|(_, run)| run.split(' '));
    let programs = programs
        .filter(|word| matches!(*word, "just" | "golangci-lint" | "nextest" | "pre-commit"));
    let own =
        project.into_iter().flat_map(|project| [project.ecosystem.name(), project.package_manager]);
    // A recipe may start the linter that the project configures.
    let linter =
        project.and_then(|project| project.standard.get(&Job::Lint)?.run.strip_suffix(" run"));
    programs.chain(own).chain(linter).map(str::to_owned).collect()
}

/// Never `test` or `lint`: the score would take the word for the deed.
fn job_id(project: Option<&Project>) -> String {
    let Some(project) = project else { return "checks".into() };
    let folder = path::name(&project.dir).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    [project.ecosystem.name(), &folder].join("_").trim_end_matches('_').to_owned()
}

impl Step {
    fn render(&self, survey: &Survey<'_>, project: Option<&Project>) -> String {
        let fill = |template: &str| {
            let Some((before, rest)) = template.split_once('{') else {
                return Some(template.to_owned());
            };
            let (name, after) = rest.split_once('}')?;
            Some(format!("{before}{}{after}", placeholder(name, survey, project?)?))
        };
        let Some(action) = &self.uses else {
            let run = self.run.as_deref().and_then(fill);
            return run.map(|run| format!("      - run: {}\n", scalar(&run))).unwrap_or_default();
        };
        let filled: Option<BTreeMap<_, _>> =
            self.with.iter().map(|(key, value)| Some((key.clone(), fill(value)?))).collect();
        let inputs = filled.unwrap_or_else(|| self.otherwise.clone());
        let mut text = format!("      - uses: {action}\n");
        if !inputs.is_empty() {
            text += "        with:\n";
            text.extend(
                inputs.iter().map(|(key, value)| format!("          {key}: {}\n", scalar(value))),
            );
        }
        text
    }
}

fn placeholder(name: &str, survey: &Survey<'_>, project: &Project) -> Option<String> {
    match name {
        "manifest" => Some(project.manifest.clone()),
        // An old floor such as `>=14` says little about what the tools need today.
        "version" if project.ecosystem == Ecosystem::Node => {
            project.runtime.version.clone().filter(|v| !v.ends_with('+'))
        }
        "version" => {
            project.runtime.version.as_ref().map(|version| version.trim_end_matches('+').to_owned())
        }
        // The action reads the root's `packageManager` itself, and refuses a second opinion.
        "manager_major" if project.dir.is_empty() && project.package_manager_version.is_some() => {
            None
        }
        "manager_major" => {
            Some(project.package_manager_version.clone().unwrap_or_else(|| "10".into()))
        }
        "golangci_module" => {
            let config =
                survey.snapshot.read(&project.standard.get(&Job::Lint)?.source).unwrap_or_default();
            let is_v2 = config.lines().any(|line| {
                line.trim_start_matches([' ', '"']).starts_with("version") && line.contains('2')
            });
            Some(format!("github.com/golangci/golangci-lint{}", if is_v2 { "/v2" } else { "" }))
        }
        _ => None,
    }
}

/// `text` as a YAML string that neither YAML nor GitHub reads anything into.
fn scalar(text: &str) -> String {
    let text = text.replace("${{", "${{ '${{' }}");
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '.')
        && text.contains([' ', '/'])
        && text.chars().all(|c| c.is_ascii_alphanumeric() || " ./-_=@:*,".contains(c))
        && !text.contains(": ")
        && !text.ends_with([':', ' ']);
    if is_plain { text } else { serde_json::Value::from(text).to_string() }
}
