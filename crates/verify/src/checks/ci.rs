//! Pipelines that start by themselves, run the sensors and can fail; and hooks on commits.

use baba_repo::settings::Job;
use baba_repo::{path, text};
use serde_json::Value;

use super::Answers;
use crate::answer::{Answer, CANNOT_FAIL, Fault, IDLE_HOOK, NEVER_RUN, Proof};
use crate::evidence::{Evidence, entries, items, quoted};
use crate::lists;
use crate::pipeline::{self, Pipeline};
use crate::script::{self, Activity};

const MANAGER_FILES: &str = ".pre-commit-config.yaml .pre-commit-config.yml prek.toml lefthook.yml .lefthook.yml \
    lefthook.yaml .lefthook.yaml lefthook.toml .simple-git-hooks.json package.json";
const HOOK_FOLDERS: [&str; 3] = [".husky", ".githooks", ".cargo-husky/hooks"];
const GIT_HOOKS: &str = "pre-commit pre-push commit-msg";

pub fn answers(evidence: &Evidence<'_>) -> Answers {
    let pipelines = pipeline::all(evidence);
    let works = pipelines.iter().map(|pipeline| match pipeline.as_ref().map_err(Fault::clone)? {
        Pipeline { file, does_work: true, .. } => {
            Ok(Proof::new(file, "it is a pipeline that runs something"))
        }
        Pipeline { file, .. } => Err(NEVER_RUN.at(file, "it has no step that does anything")),
    });
    vec![
        ("CI-01", Answer::any(works)),
        ("CI-02", runs(evidence, &[Job::Test], "the tests")),
        ("CI-03", runs(evidence, &[Job::Lint, Job::Typecheck], "a linter or type checker")),
        ("CI-04", commit_hooks(evidence)),
    ]
}

fn runs(evidence: &Evidence<'_>, jobs: &[Job], what: &str) -> Answer {
    let pipelines = pipeline::all(evidence);
    let calls = pipelines.iter().flatten().flat_map(|Pipeline { file, calls, .. }| {
        calls.iter().filter(|call| jobs.contains(&call.job)).map(move |call| match call.obstacle {
            None => Ok(Proof::quoting(file, "it runs", &call.text)),
            Some(obstacle) => {
                let source = evidence.snapshot.read(file).unwrap_or_default();
                let line = source.find(&call.text).map(|at| text::line_at(&source, at));
                Err(CANNOT_FAIL
                    .at(file, format!("{} {obstacle}", quoted(&call.text)))
                    .on_line(line))
            }
        })
    });
    let rest = pipelines.iter().map(|pipeline| match pipeline {
        Ok(pipeline) => {
            Err(NEVER_RUN.at(&pipeline.file, format!("no step of any pipeline runs {what}")))
        }
        Err(fault) => Err(fault.clone()),
    });
    Answer::any(calls.chain(rest))
}

fn commit_hooks(evidence: &Evidence<'_>) -> Answer {
    let works = |line: &str| script::activity(evidence.snapshot, line, "") == Activity::Works;
    let verdict = |file: &str, works: bool| match works {
        true => Ok(Proof::new(file, "it runs a check before each commit")),
        false => Err(IDLE_HOOK.at(file, "it runs no check before a commit or push")),
    };
    let managed =
        evidence.in_root(|name| lists(MANAGER_FILES, name)).into_iter().filter_map(|file| {
            let is_package = file == "package.json";
            let mentions_hooks = |text: String| {
                ["husky", "git-hooks", "lint-staged"].iter().any(|name| text.contains(name))
            };
            if is_package && !evidence.snapshot.read(file).is_ok_and(mentions_hooks) {
                return None;
            }
            Some(evidence.data(file).and_then(|data| {
                let tables = if is_package {
                    [&data["husky"]["hooks"], &data["simple-git-hooks"]]
                } else {
                    [&data; 2]
                };
                let mut hooks =
                    tables.into_iter().flat_map(entries).filter(|(hook, _)| lists(GIT_HOOKS, hook));
                verdict(
                    file,
                    hooks.any(|(_, hook)| has_command(hook, &works))
                        || has_pre_commit_hook(&data, &works),
                )
            }))
        });
    let nested = evidence
        .profile
        .projects
        .iter()
        .filter(|it| !it.dir.is_empty())
        .map(|it| path::join(&it.dir, ".husky"));
    let folders = HOOK_FOLDERS.map(str::to_owned).into_iter().chain(nested);
    let scripts =
        folders.flat_map(|folder| GIT_HOOKS.split(' ').map(move |hook| path::join(&folder, hook)));
    let scripts = scripts.filter(|file| evidence.snapshot.get(file).is_some());
    let strays = evidence.snapshot.under(".husky").map(|file| verdict(&file.path, false));
    Answer::any(
        scripts
            .map(|file| verdict(&file, works(&evidence.text(&file)?)))
            .chain(managed)
            .chain(strays),
    )
}

/// A line, or Lefthook's tree of them.
fn has_command(hook: &Value, works: &dyn Fn(&str) -> bool) -> bool {
    match hook {
        Value::String(line) => works(line),
        Value::Array(jobs) => jobs.iter().any(|job| has_command(job, works)),
        _ if hook["skip"] == true => false,
        _ => entries(hook).any(|(key, value)| {
            matches!(key, "runner" | "script")
                || (key == "run" || !value.is_string() && key != "tags")
                    && has_command(value, works)
        }),
    }
}

fn has_pre_commit_hook(config: &Value, works: &dyn Fn(&str) -> bool) -> bool {
    items(&config["repos"]).iter().any(|repo| {
        items(&repo["hooks"]).iter().any(|hook| {
            let stages = items(hook.get("stages").unwrap_or(&config["default_stages"]));
            let is_manual = !stages.is_empty() && stages.iter().all(|stage| stage == "manual");
            let is_pattern = hook["language"] == "pygrep" || hook["language"] == "fail";
            let does_work =
                repo["repo"] != "local" || is_pattern || hook["entry"].as_str().is_some_and(works);
            hook["id"].is_string() && !is_manual && does_work
        })
    })
}
