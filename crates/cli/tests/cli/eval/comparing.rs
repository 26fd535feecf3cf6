use serde_json::{Value, json};

use super::{MEND_BOTH, eval, json, mined, mined_twice};
use crate::project::Project;
use crate::run::has;
use crate::run::model::{Model, Step, shell, texts};

/// Two arms' results on tasks that both, only the first, only the second and neither pass.
fn recorded(second: &str, counts: [usize; 4]) -> Project {
    let outcomes = [[true, true], [true, false], [false, true], [false, false]];
    let tasks = outcomes.iter().zip(counts).flat_map(|(pair, count)| vec![pair; count]);
    let line = |arm: &str, task: usize, pass: bool, turns: usize| {
        let attempt = json!({
            "version": 1, "arm": arm, "task": format!("t{task}"), "attempt": 1, "pass": pass,
            "status": "done", "turns": turns, "seconds": 1, "agent": "baba", "harness": "none",
            "review": false, "finished": "2026-01-01T00:00:00Z",
            "settings_digest": "", "task_digest": "",
        });
        attempt.to_string() + "\n"
    };
    let both = |(task, pair): (usize, &[bool; 2])| {
        line("bare", task, pair[0], 10 + task) + &line(second, task, pair[1], 7 + task + task % 2)
    };
    Project::with(&[("eval/results.jsonl", &tasks.enumerate().map(both).collect::<String>())])
}

#[track_caller]
fn near(found: &Value, wanted: f64) {
    assert!((found.as_f64().unwrap() - wanted).abs() < 1e-4, "{found} is not {wanted}");
}

#[test]
fn the_figures_are_those_of_the_textbook() {
    let comparison = json(&recorded("guided", [9, 1, 11, 9]), &["compare"]);
    let (bare, contrasts) = (&comparison["arms"][0]["pass"], &comparison["contrasts"]);
    // Wilson's interval for 10 of 30.
    near(&bare["interval"][0], 0.1923);
    near(&bare["interval"][1], 0.5122);
    // McNemar's exact test for 11 against 1.
    near(&contrasts[0]["p"], 26.0 / 4096.0);
    near(&contrasts[0]["difference"]["mean"], 1.0 / 3.0);
    // Fifteen times -3 and fifteen times -2, with t = 2.0452.
    near(&contrasts[1]["difference"]["interval"][0], -2.6899);
    assert_eq!((&contrasts[0]["differs"], &contrasts[2]), (&true.into(), &Value::Null));
}

#[test]
fn a_small_lead_is_not_called_a_difference() {
    let text = eval(&recorded("guided", [10, 3, 6, 11]), &["compare"]).exits(0).stdout;
    has(&text, "pass@1  This sample cannot tell them apart: +10 points");
    has(&text, "turns   Lower");
    assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
}

#[test]
fn the_page_stands_alone_and_names_stay_text() {
    let project = recorded("<script>x</script>\u{1b}[2J", [1, 1, 1, 1]);
    assert!(!eval(&project, &["compare"]).exits(0).stdout.contains('\u{1b}'));
    let page = project.read("eval/compare.html");
    has(&page, "<svg");
    has(&page, "&#60;script&#62;");
    assert!(!["<script", "src=", "href=", "NaN"].iter().any(|part| page.contains(part)), "{page}");
    has(eval(&project, &["compare", "bare", "other"]).exits(2).stderr, "the arms are: bare");
}

#[test]
fn one_command_runs_and_compares_with_and_without_the_harness() {
    let project = mined_twice();
    let model = Model::answering(|request| {
        let is_guided = request.to_string().contains("Sums use plus");
        if is_guided && texts(request, "tool").is_empty() {
            shell(MEND_BOTH)
        } else {
            Step::Say("Done.")
        }
    });
    let flags = ["compare", "--vary", "harness", "--model", "scripted", "--base-url", &model.url];
    has(eval(&project, &flags).exits(2).stderr, "`baba fix` writes some");
    project.write("AGENTS.md", "Sums use plus.\n");
    let comparison = json(&project, &flags);
    assert_eq!([0, 1].map(|arm| comparison["arms"][arm]["pass"]["mean"].clone()), [0.0, 1.0]);
    assert_eq!(comparison["contrasts"][0]["differs"], false);
}

#[test]
fn the_model_the_reviewer_and_the_agent_can_be_varied() {
    let project = mined();
    let model = Model::answering(|request| match texts(request, "tool").len() {
        0 if request["model"] == "able" => shell(MEND_BOTH),
        _ => Step::Say("APPROVE"),
    });
    let means = |name: &str, vary: &str, measure: &str| {
        let flags = ["compare", "--model", name, "--base-url", &model.url, "--vary", vary];
        let comparison = json(&project, &flags);
        [0, 1].map(|arm| comparison["arms"][arm][measure]["mean"].as_f64().unwrap())
    };
    assert_eq!(means("idle", "model=able", "pass"), [0.0, 1.0]);
    assert_eq!(means("able", "agent=true", "pass"), [1.0, 0.0]);
    let [alone, reviewed] = means("able", "review", "turns");
    assert!(reviewed > alone);
}
