//! Commands that the repository's own CI runs.

use baba_repo::{Finding, Ledger, Snapshot, path};
use serde_json::Value;

use super::shell::simple_commands;
use super::{Candidate, Context, Origin, recognise};
use crate::folder::{json_entries, quoted};

const WORKFLOW_DIRS: [&str; 3] = [".github/workflows", ".forgejo/workflows", ".gitea/workflows"];
const PIPELINE_FILES: [&str; 10] = [
    ".gitlab-ci.yml",
    ".circleci/config.yml",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
    ".travis.yml",
    ".drone.yml",
    ".woodpecker.yml",
    ".buildkite/pipeline.yml",
    "cloudbuild.yaml",
    "Jenkinsfile",
];
const SCRIPT_KEYS: [&str; 7] =
    ["run", "script", "before_script", "install", "command", "commands", "bash"];

/// Workflows and jobs whose commands are not what a contributor runs.
const SIDE_JOBS: &str =
    "release publish deploy docs nightly bench cron schedule fuzz windows miri wasm cross";

/// The repository's CI files, the likeliest main one first.
pub fn ci_files(snapshot: &Snapshot) -> Vec<&str> {
    let workflows = WORKFLOW_DIRS.iter().flat_map(|dir| snapshot.under(dir));
    let workflows = workflows.filter(|file| matches!(path::extension(&file.path), "yml" | "yaml"));
    let pipelines = PIPELINE_FILES.iter().filter_map(|file| snapshot.get(file));
    let mut files: Vec<_> = workflows.chain(pipelines).map(|file| file.path.as_str()).collect();
    files.sort_by_key(|file| {
        !["ci.", "test.", "tests.", "main."].iter().any(|stem| path::name(file).starts_with(stem))
    });
    files
}

pub(super) fn candidates(
    context: &Context<'_>,
    ledger: &Ledger,
    findings: &mut Vec<Finding>,
) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for file in ci_files(context.snapshot).into_iter().filter(|file| !is_side_job(path::name(file)))
    {
        let Ok(text) = context.snapshot.read(file) else { continue };
        // A workflow of ours only repeats what we detected.
        if ledger.get(file).is_some() {
            continue;
        }
        let mut scripts = Vec::new();
        if file == "Jenkinsfile" {
            let steps =
                text.lines().filter_map(|line| quoted(line.trim().strip_prefix("sh")?).next());
            scripts.extend(steps.map(|step| (String::new(), step.to_owned())));
        } else {
            match serde_saphyr::from_str::<Value>(&text) {
                Ok(pipeline) => collect(&pipeline, "", &mut scripts),
                Err(error) => {
                    let cause = error.to_string();
                    let message =
                        format!("cannot parse: {}", cause.lines().next().unwrap_or_default());
                    let remediation = "Correct it; until then, its commands are left out.";
                    findings.push(Finding::warning("broken-manifest", file, &message, remediation));
                }
            }
        }
        for simple in scripts.iter().flat_map(|(dir, script)| simple_commands(script, dir)) {
            candidates.extend(recognise::candidate(context, &simple, None, file, Origin::Ci));
        }
    }
    candidates
}

fn is_side_job(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SIDE_JOBS.split(' ').any(|word| name.contains(word))
}

/// Gathers each script below `node` with its working folder. The YAML parser bounds the depth.
fn collect(node: &Value, dir: &str, scripts: &mut Vec<(String, String)>) {
    let stated = node["working-directory"]
        .as_str()
        .or(node["defaults"]["run"]["working-directory"].as_str());
    let Some(dir) = path::resolve("", stated.unwrap_or(dir)) else { return };
    for item in node.as_array().into_iter().flatten() {
        collect(item, &dir, scripts);
    }
    // An action's inputs and a matrix's values are data, whatever their keys are called.
    let holds_steps = |key: &str| !is_side_job(key) && !matches!(key, "with" | "strategy");
    for (key, value) in json_entries(node).filter(|(key, _)| holds_steps(key)) {
        let lines = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let lines: Vec<_> = lines.iter().filter_map(Value::as_str).collect();
        if SCRIPT_KEYS.contains(&key.as_str()) && !lines.is_empty() {
            scripts.push((dir.clone(), lines.join("\n")));
        } else {
            collect(value, &dir, scripts);
        }
    }
}
