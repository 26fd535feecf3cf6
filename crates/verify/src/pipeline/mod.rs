//! What each CI pipeline really runs.

mod github;
mod jenkins;
mod yaml;

use baba_repo::path;

use crate::answer::{Fault, NEVER_RUN};
use crate::evidence::Evidence;
use crate::script::{self, Activity, Call, Shell};

const MAX_PIPELINES: usize = 200;
/// Beside those that the profile reads.
const MORE_FOLDERS: [&str; 5] =
    ["cloudbuild", ".woodpecker", ".buildkite", ".azure-pipelines", ".gitlab/ci"];
const MORE_FILES: [&str; 6] = [
    "cloudbuild.yml",
    ".cirrus.yml",
    "appveyor.yml",
    ".appveyor.yml",
    "ci/Jenkinsfile",
    ".ci/Jenkinsfile",
];

const FORGIVEN: &str = "is in a step or job that is allowed to fail";
const SWITCHED_OFF: &str = "is in a step or job that never starts by itself";

pub struct Pipeline {
    pub file: String,
    /// Whether any step does more than print.
    pub does_work: bool,
    pub calls: Vec<Call>,
}

/// What holds for a step, from all that is around it.
#[derive(Clone)]
struct Setting {
    dir: String,
    shell: Shell,
    obstacle: Option<&'static str>,
}

pub fn all<'e>(evidence: &'e Evidence<'_>) -> &'e [Result<Pipeline, Fault>] {
    evidence.pipelines.get_or_init(|| {
        let snapshot = evidence.snapshot;
        let mut files = baba_profile::ci_files(snapshot);
        let more = MORE_FOLDERS
            .iter()
            .flat_map(|folder| snapshot.under(folder))
            .map(|file| file.path.as_str());
        files.extend(more.filter(|file| {
            matches!(path::extension(file), "yml" | "yaml") && *file != ".buildkite/pipeline.yml"
        }));
        files.extend(MORE_FILES.into_iter().filter(|file| snapshot.has(file)));
        let mut pipelines: Vec<_> =
            files.iter().take(MAX_PIPELINES).map(|file| Pipeline::read(evidence, file)).collect();
        if pipelines.is_empty() {
            let is_stray = |file: &&baba_repo::File| {
                file.path.ends_with("ml") && file.path.contains(".github/workflows/")
            };
            pipelines.extend(snapshot.all_files().iter().find(is_stray).map(|file| {
                evidence.carried(&file.path)?;
                Err(NEVER_RUN
                    .at(&file.path, "only the workflows at the top of a repository are run"))
            }));
        }
        pipelines.sort_by_key(Result::is_err);
        pipelines
    })
}

impl Pipeline {
    fn read(evidence: &Evidence<'_>, file: &str) -> Result<Self, Fault> {
        let mut pipeline = Self { file: file.to_owned(), does_work: false, calls: Vec::new() };
        let setting = Setting { dir: String::new(), shell: Shell::STRICT, obstacle: None };
        if path::name(file) == "Jenkinsfile" {
            jenkins::read(evidence, &evidence.text(file)?, &setting, &mut pipeline);
        } else if file.contains("/workflows/") {
            github::read(evidence, &evidence.data(file)?, &setting, &mut pipeline)?;
        } else {
            yaml::read(evidence, &evidence.data(file)?, &setting, &mut pipeline);
        }
        Ok(pipeline)
    }

    fn add_script(&mut self, evidence: &Evidence<'_>, script: &str, setting: &Setting) {
        let works = || script::activity(evidence.snapshot, script, &setting.dir) >= Activity::Works;
        self.does_work = self.does_work || setting.obstacle != Some(SWITCHED_OFF) && works();
        let calls = script::calls(evidence.snapshot, script, &setting.dir, setting.shell);
        self.calls.extend(
            calls
                .into_iter()
                .map(|call| Call { obstacle: setting.obstacle.or(call.obstacle), ..call }),
        );
    }

    /// An action, orb or template that lives elsewhere, and is taken at its name.
    fn add_foreign(&mut self, name: &str, setting: &Setting) {
        self.does_work |= setting.obstacle != Some(SWITCHED_OFF);
        let own = name.split('@').next().unwrap_or(name);
        let own = own.split_once('/').map_or(own, |(_, rest)| rest);
        let is_linter = [
            "golangci",
            "pre-commit",
            "prek",
            "staticcheck",
            "rubocop",
            "shellcheck",
            "megalinter",
        ];
        let is_linter = is_linter.iter().any(|tool| name.contains(tool)) && !own.contains("setup");
        let is_about_results =
            ["result", "summary", "reporter"].iter().any(|word| own.contains(word));
        let job =
            if is_linter { Some(baba_repo::settings::Job::Lint) } else { script::job_of_name(own) };
        let call = |job| Call {
            job,
            text: name.to_owned(),
            is_tool: is_linter,
            obstacle: setting.obstacle,
        };
        self.calls.extend(job.filter(|_| !is_about_results).map(call));
    }
}

impl Setting {
    fn hindered(&self, is_off: bool, is_forgiven: bool) -> Self {
        let obstacle =
            is_off.then_some(SWITCHED_OFF).or(self.obstacle).or(is_forgiven.then_some(FORGIVEN));
        Self { obstacle, ..self.clone() }
    }
}
