//! The GitHub Action's script, started as the runner starts it from `action.yml`.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::loopback::{self, reply};
use crate::project::{Project, Run, run};

const TOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const TOKEN: &str = "plain-words-for-a-test";
const UNSAFE_QUERY: &str = "def find(db, x):\n    db.execute(f\"SELECT * FROM t WHERE a = {x}\")\n";
const DEAD_PATH: &str = "Read `src/gone.py` first.\n";
const HOSTILE: &str = "-x $(touch ran) `touch ran` '\"; touch ran ${{ a }}, *\n::error::forged";

fn manifest() -> Value {
    serde_saphyr::from_str(&fs::read_to_string(format!("{TOP}/action.yml")).unwrap()).unwrap()
}

fn action(project: &Project, given: &[(&str, &str)]) -> Run {
    run(&mut step(project, "check", given))
}

fn step(project: &Project, id: &str, given: &[(&str, &str)]) -> Command {
    let manifest = manifest();
    let steps = manifest["runs"]["steps"].as_array().unwrap();
    let step = steps.iter().find(|step| step["id"] == id).unwrap();
    let given = [given, &[("binary", env!("CARGO_BIN_EXE_baba"))]].concat();
    let mut command = project.command("bash");
    command.args(["-e", "-c", step["run"].as_str().unwrap()]);
    for (variable, expression) in step["env"].as_object().unwrap() {
        if expression == "${{ github.token }}" {
            command.env(variable, TOKEN);
            continue;
        }
        let name = expression.as_str().unwrap().strip_prefix("${{ inputs.").unwrap();
        let name = name.strip_suffix(" }}").unwrap();
        let default = manifest["inputs"][name]["default"].as_str().unwrap();
        command.env(variable, given.iter().find(|it| it.0 == name).map_or(default, |it| it.1));
    }
    for variable in ["GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"] {
        fs::write(project.home().join(variable), "").unwrap();
        command.env(variable, project.home().join(variable));
    }
    command.env("GITHUB_ACTION_PATH", TOP).env("RUNNER_TEMP", project.home());
    command
}

/// The comment step for pull request 7, whose base is `HEAD`.
fn comment(project: &Project, api: &str, folder: &str) -> Run {
    let base = run(project.command("git").args(["rev-parse", "HEAD"])).stdout;
    let event = project.home().join("event.json");
    let pull = json!({ "pull_request": { "number": 7, "base": { "sha": base.trim() } } });
    fs::write(&event, pull.to_string()).unwrap();
    let mut step = step(project, "comment", &[("working-directory", folder)]);
    step.envs([("GITHUB_API_URL", api), ("GITHUB_REPOSITORY", "o/r"), ("no_proxy", "*")]);
    run(step.env("GITHUB_EVENT_PATH", event)).exits(0)
}

fn runner_file(project: &Project, variable: &str) -> String {
    fs::read_to_string(project.home().join(variable)).unwrap()
}

/// The lines that the runner would obey.
fn commands(run: &Run) -> Vec<&str> {
    assert_eq!(run.stderr, "");
    let mut lines = run.stdout.lines();
    let resume =
        format!("::{}::", lines.next().unwrap().strip_prefix("::stop-commands::").unwrap());
    assert!(lines.any(|line| line == resume), "{run:#?}");
    lines.collect()
}

#[test]
fn by_default_it_scores_and_writes_only_the_badge() {
    let project = Project::with(&[("app.py", UNSAFE_QUERY)]);
    let scan = project.json(&["scan"]);
    assert!(commands(&action(&project, &[]).exits(0)).is_empty());
    assert_eq!(Vec::from_iter(project.contents().keys()), ["app.py", "harness-badge.svg"]);
    assert!(runner_file(&project, "GITHUB_STEP_SUMMARY").contains("Unharnessed"));

    let (outputs, percent) = (runner_file(&project, "GITHUB_OUTPUT"), &scan["score"]["percent"]);
    assert!(outputs.starts_with(&format!("level=0\nlevel-name=Unharnessed\npercent={percent}\n")));
    let names = outputs.lines().map(|line| line.split_once('=').unwrap().0);
    assert!(names.eq(manifest()["outputs"].as_object().unwrap().keys()), "{outputs}");
}

#[test]
fn a_level_that_is_too_low_fails_and_still_leaves_the_report() {
    let project = Project::with(&[("app.py", "")]);
    let inputs = [("min-level", "2"), ("report", "score.md"), ("badge", ""), ("gates", "all")];
    assert!(action(&project, &inputs).exits(1).stdout.contains("below the required L2"));
    assert_eq!(Vec::from_iter(project.contents().keys()), ["app.py", "score.md"]);
    assert_eq!(project.read("score.md"), runner_file(&project, "GITHUB_STEP_SUMMARY"));
}

#[test]
fn findings_are_annotated_and_saved_with_paths_from_the_top() {
    let project = Project::with(&[("a, b/app.py", UNSAFE_QUERY), ("a, b/AGENTS.md", DEAD_PATH)]);
    // With settings of its own, the folder is where our other paths start.
    project.write("a, b/matryoshka.toml", "");
    project.commit();
    let inputs =
        [("working-directory", "a, b"), ("gates", "all"), ("audit", "true"), ("sarif", "o.sarif")];
    let failed = action(&project, &inputs).exits(1);
    let places: Vec<_> = commands(&failed).iter().filter_map(|it| it.split(',').next()).collect();
    assert_eq!(places, ["::error file=a%2C b/app.py", "::error file=a%2C b/AGENTS.md"]);

    let log: Value = serde_json::from_str(&project.read("a, b/o.sarif")).unwrap();
    let [only] = &log["runs"].as_array().unwrap()[..] else { panic!("{log}") };
    let mut files = Vec::new();
    for result in only["results"].as_array().unwrap() {
        let rules = only["tool"]["driver"]["rules"].as_array().unwrap();
        assert!(rules.iter().any(|rule| rule["id"] == result["ruleId"]));
        files.push(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].clone());
    }
    assert_eq!(files, ["a%2C%20b/AGENTS.md", "a%2C%20b/app.py"]);

    action(&project, &[&inputs[..], &[("since", "HEAD")]].concat()).exits(0);
    action(&project, &[("gates", "credential, assertion")]).exits(0);
}

#[test]
fn hostile_inputs_stay_text() {
    for name in manifest()["inputs"].as_object().unwrap().keys() {
        let project = Project::with(&[("app.py", "")]);
        project.commit();
        let names_an_output = ["badge", "report", "sarif"].contains(&name.as_str());
        let result = action(&project, &[(name, HOSTILE), ("gates", "all")]);
        assert_eq!(result.code, if names_an_output { 0 } else { 2 }, "{name}: {result:#?}");
        assert!(commands(&result).is_empty() && !project.has("ran"), "{name}: {result:#?}");
        assert_eq!(project.has(HOSTILE), names_an_output, "{name}");
    }
}

#[test]
fn a_hostile_folder_forges_no_annotation() {
    let project = Project::with(&[(&format!("{HOSTILE}/app.py"), UNSAFE_QUERY)]);
    project.commit();
    let result = action(&project, &[("working-directory", HOSTILE), ("gates", "sql")]).exits(1);
    let [only] = commands(&result)[..] else { panic!("{result:#?}") };
    assert_eq!(only.matches("forged").count(), 1, "{only}");
    assert!(only.contains("%0A%3A%3Aerror%3A%3Aforged/app.py,line=2"), "{only}");
}

#[test]
fn sarif_needs_findings_and_is_not_written_through_a_link() {
    let project = Project::with(&[("keep.txt", "Mine.")]);
    project.link("o.sarif", "keep.txt");
    assert!(action(&project, &[("sarif", "o.sarif")]).exits(2).stdout.contains("set gates"));
    action(&project, &[("sarif", "o.sarif"), ("gates", "all")]).exits(2);
    assert_eq!(project.read("keep.txt"), "Mine.");
}

#[test]
fn sarif_keeps_to_the_results_that_code_scanning_takes_errors_first() {
    let project = Project::with(&[("app.py", UNSAFE_QUERY)]);
    let script = format!(
        r#"#!/bin/bash
'{}' "$@"
if [[ $* == *--format=sarif* ]]; then
  log=${{*: -1}} && log=${{log#--output=}}
  jq '.runs[0].results |= [range(25000) | {{level: "warning"}}] + .' "$log" > "$log.new"
  mv "$log.new" "$log"
fi
"#,
        env!("CARGO_BIN_EXE_baba")
    );
    let noisy = project.home().join("noisy");
    fs::write(&noisy, script).unwrap();
    fs::set_permissions(&noisy, PermissionsExt::from_mode(0o755)).unwrap();
    let inputs = [("binary", noisy.to_str().unwrap()), ("gates", "sql"), ("sarif", "o.sarif")];
    action(&project, &inputs).exits(0);
    let log: Value = serde_json::from_str(&project.read("o.sarif")).unwrap();
    let results = log["runs"][0]["results"].as_array().unwrap();
    assert_eq!((results.len(), &results[0]["level"]), (25_000, &json!("error")));
}

#[test]
fn each_project_of_a_pull_request_keeps_one_comment_with_its_change() {
    let person = json!({ "id": 0, "user": { "type": "User" }, "body": "Nice." });
    let comments = Arc::new(Mutex::new(vec![person; 100]));
    let shared = Arc::clone(&comments);
    let api = loopback::serve(move |request| {
        assert_eq!(request.header("authorization"), Some(&*format!("Bearer {TOKEN}")));
        let (mut all, body) = (shared.lock().unwrap(), request.json()["body"].take());
        let line = request.line.trim_end_matches(" HTTP/1.1");
        let number = |start| line.strip_prefix(start).map(|rest| rest.parse::<usize>().unwrap());
        if let Some(page) = number("GET /repos/o/r/issues/7/comments?per_page=100&page=") {
            let rows: Value = all.iter().skip((page - 1) * 100).take(100).cloned().collect();
            return reply(200, "", &rows.to_string());
        } else if let Some(id) = number("PATCH /repos/o/r/issues/comments/") {
            all[id]["body"] = body;
        } else {
            assert_eq!(line, "POST /repos/o/r/issues/7/comments");
            let id = all.len();
            all.push(json!({ "id": id, "user": { "type": "Bot" }, "body": body }));
        }
        reply(200, "", "{}")
    });
    let project = Project::with(&[("app.py", "")]);
    project.commit();
    assert_eq!(commands(&comment(&project, &api, ".")), [""; 0]);
    project.write("AGENTS.md", "# Shop\n");
    project.write("new one/.gitignore", ".env\n");
    for folder in [".", "new one"] {
        assert_eq!(commands(&comment(&project, &api, folder)), [""; 0]);
    }
    let comments = comments.lock().unwrap();
    let [top, new] = &comments[100..] else { panic!("{:?}", &comments[100..]) };
    assert!(top["body"].to_string().contains("CTX-01 now passes"), "{top}");
    assert!(new["body"].to_string().contains("HYG-01 now passes"), "{new}");
    assert!(!project.has(".git/worktrees"));
}

#[test]
fn a_comment_that_is_refused_is_only_a_warning() {
    let project = Project::with(&[("app.py", "")]);
    project.commit();
    let refused = comment(&project, &loopback::serve(|_| reply(403, "", "{}")), ".");
    let [only] = commands(&refused)[..] else { panic!("{refused:#?}") };
    assert!(only.starts_with("::warning::") && refused.stdout.contains("403"), "{refused:#?}");
}

#[test]
fn no_step_has_an_expression_in_its_script() {
    for step in manifest()["runs"]["steps"].as_array().unwrap() {
        assert!(!step["run"].to_string().contains("${{"), "{step}");
    }
}
