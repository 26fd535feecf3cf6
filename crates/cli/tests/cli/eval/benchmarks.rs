//! Instances in the forms of SWE-bench and SWE-bench Pro, made from a repository of our own.

use serde_json::{Value, json};

use super::{MEND_ADD, TEST, eval, history, json, log, records, results};
use crate::project::Project;
use crate::run::has;

/// An instance of `clones/demo`, with `more` on top.
fn instance(source: &Project, id: &str, more: Value) -> String {
    let patch = |file| source.git(&["diff", "HEAD^", "HEAD", "--", file]);
    let mut instance = json!({
        "instance_id": id,
        "repo": "someone/demo",
        "base_commit": source.git(&["rev-parse", "HEAD^"]).trim(),
        "problem_statement": "Sums are wrong",
        "patch": patch("calc.py"),
        "test_patch": patch("test_calc.py"),
    });
    instance.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    instance.to_string() + "\n"
}

fn clones(source: &Project) -> String {
    source.root().parent().unwrap().display().to_string()
}

#[test]
fn an_instance_is_graded_by_both_lists_and_its_prediction_applies() {
    let source = history();
    let lists = json!({
        "FAIL_TO_PASS": r#"["test_two (test_calc.Calc)"]"#,
        "PASS_TO_PASS": ["test_zero (test_calc.Calc)"],
        "hints_text": "Use a plus",
    });
    let project = Project::with(&[("set.jsonl", &instance(&source, "demo-1", lists))]);
    let (clones, test) = (clones(&source), format!("{TEST} -v"));
    let run = |agent: &str| {
        let flags = ["--repos", &clones, "--test", &test, "--predictions", "out.jsonl"];
        json(&project, &[&["run", "set.jsonl", "--agent", agent], &flags[..]].concat())
    };
    assert_eq!(run("sed -i 's/a - b/3/' calc.py")["passed"], 0);
    has(results(&project)[0]["reason"].to_string(), "test_zero");
    let summary = run(&format!("cat; {MEND_ADD}; echo new > added.txt"));
    assert_eq!(summary["passed"], 1);
    assert!(!log(&project).contains("plus"));

    let prediction = &records(&project, "out.jsonl")[0];
    assert_eq!(prediction["instance_id"], "demo-1");
    assert_eq!(prediction["model_name_or_path"], summary["arm"]);
    source.git(&["checkout", "-q", "HEAD^"]);
    source.write("model.patch", prediction["model_patch"].as_str().unwrap());
    source.git(&["apply", "model.patch"]);
    assert_eq!(source.read("added.txt"), "new\n");
}

#[test]
fn a_seeded_subset_of_pro_is_python_whatever_the_order() {
    let source = history();
    let pro = |number: usize| {
        let more = json!({
            "repo_language": if number.is_multiple_of(2) { "python" } else { "go" },
            "requirements": "It must add.",
            "fail_to_pass": "['test_calc.py::Calc::test_two']",
        });
        instance(&source, &format!("pro-{number}"), more)
    };
    let (forwards, backwards): (String, String) =
        ((0..20).map(pro).collect(), (0..20).rev().map(pro).collect());
    let project = Project::with(&[("a.jsonl", &forwards), ("b.jsonl", &backwards)]);
    let clones = clones(&source);
    let drawn = |file: &str, seed: &str| {
        let flags = ["--repos", &clones, "--no-grade", "--predictions", "out.json", "--subset=3"];
        json(&project, &[&["run", file, "--agent", "cat", "--seed", seed], &flags[..]].concat());
        let all: Vec<Value> = serde_json::from_str(&project.read("out.json")).unwrap();
        assert!(all.iter().all(|it| it["patch"].is_string() && it["prefix"].is_string()));
        all.iter().map(|it| it["instance_id"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let first = drawn("a.jsonl", "0");
    assert_eq!(first.iter().filter(|id| id.ends_with(['0', '2', '4', '6', '8'])).count(), 3);
    assert_eq!(drawn("b.jsonl", "0"), first);
    assert_ne!(drawn("a.jsonl", "1"), first);
    has(log(&project), "## Requirements\nIt must add.");
}

#[test]
fn a_missing_clone_is_explained() {
    let project = Project::with(&[("set.jsonl", &instance(&history(), "demo-1", json!({})))]);
    let run = eval(&project, &["run", "set.jsonl", "--agent", "true", "--repos", "nowhere"]);
    has(run.exits(2).stderr, "--repos");
}
