//! The GitHub Action's script, started as the runner starts it from `action.yml`.
#![cfg(unix)]

use std::fs;

use serde_json::Value;

use crate::project::{Project, Run, run};

const TOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const UNSAFE_QUERY: &str = "def find(db, x):\n    db.execute(f\"SELECT * FROM t WHERE a = {x}\")\n";
const DEAD_PATH: &str = "Read `src/gone.py` first.\n";
const HOSTILE: &str = "-x $(touch ran) `touch ran` '\"; touch ran ${{ a }}, *\n::error::forged";

fn manifest() -> Value {
    serde_saphyr::from_str(&fs::read_to_string(format!("{TOP}/action.yml")).unwrap()).unwrap()
}

fn action(project: &Project, given: &[(&str, &str)]) -> Run {
    let manifest = manifest();
    let step = manifest["runs"]["steps"].as_array().unwrap().last().unwrap();
    let given = [given, &[("binary", env!("CARGO_BIN_EXE_baba"))]].concat();
    let mut command = project.command("bash");
    command.args(["-e", "-c", step["run"].as_str().unwrap()]);
    for (variable, expression) in step["env"].as_object().unwrap() {
        let name = expression.as_str().unwrap().strip_prefix("${{ inputs.").unwrap();
        let name = name.strip_suffix(" }}").unwrap();
        let default = manifest["inputs"][name]["default"].as_str().unwrap();
        command.env(variable, given.iter().find(|it| it.0 == name).map_or(default, |it| it.1));
    }
    for variable in ["GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"] {
        fs::write(project.home().join(variable), "").unwrap();
        command.env(variable, project.home().join(variable));
    }
    run(command.env("GITHUB_ACTION_PATH", TOP).env("RUNNER_TEMP", project.home()))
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
fn no_step_has_an_expression_in_its_script() {
    for step in manifest()["runs"]["steps"].as_array().unwrap() {
        assert!(!step["run"].to_string().contains("${{"), "{step}");
    }
}
