//! `scan`: levels, the way to the next one, settings, scopes and gates.

use std::fs;

use serde_json::{Value, json};

use crate::project::Project;

pub fn check<'a>(report: &'a Value, id: &str) -> &'a Value {
    report["checks"].as_array().unwrap().iter().find(|check| check["id"] == id).unwrap()
}

pub fn passed(report: &Value) -> Vec<&str> {
    let passed = report["checks"].as_array().unwrap().iter().filter(|c| c["passed"] == true);
    passed.map(|check| check["id"].as_str().unwrap()).collect()
}

fn gaps(report: &Value) -> Vec<&str> {
    let gaps = report["matryoshka"]["gaps"].as_array().unwrap();
    gaps.iter().map(|gap| gap["id"].as_str().unwrap()).collect()
}

const INTRODUCED: &str =
    "---\nname: review\ndescription: Use before a commit, to review what has changed.\n---\n";

/// Writes a file that closes a check. Closing every one gives full marks.
fn close(project: &Project, id: &str) {
    let handler = json!([{"hooks": [{"type": "command", "command": "just check"}]}]);
    let hooks = json!({"hooks": {"PreToolUse": handler, "PostToolUse": handler}}).to_string();
    let guide = format!("# Demo\n## Commands\n{}", "A fact.\n".repeat(18));
    let (path, text) = match id {
        "CTX-01" | "CTX-02" => ("AGENTS.md", &*guide),
        "CTX-07" => ("README.md", ""),
        "SKL-03" => (".claude/commands/review.md", ""),
        "AGT-01" | "AGT-02" => (".claude/agents/review.md", INTRODUCED),
        "SNS-05" => ("tests/test_demo.py", ""),
        "CI-04" => ("lefthook.yml", ""),
        "HYG-01" | "HYG-02" => (".gitignore", ".env"),
        "HYG-05" => ("LICENSE", ""),
        "HYG-08" => (".mcp.json", "{}"),
        "HYG-07" => ("uv.lock", ""),
        _ => match &id[..3] {
            "CTX" => ("api/AGENTS.md", ""),
            "SKL" => (".agents/skills/review/SKILL.md", INTRODUCED),
            "HKS" => (".claude/settings.json", &*hooks),
            "SNS" => ("pyproject.toml", "[tool.pytest]\n[tool.ruff]\n[tool.mypy]"),
            "CI-" => (".github/workflows/ci.yml", "run: pytest && ruff check"),
            _ => return,
        },
    };
    project.write(path, text);
}

pub fn full_marks() -> Project {
    let project = Project::with(&[]);
    for check in project.json(&["scan"])["checks"].as_array().unwrap() {
        close(&project, check["id"].as_str().unwrap());
    }
    project
}

#[test]
fn closing_the_listed_gaps_always_climbs() {
    let project = Project::with(&[("pyproject.toml", ""), (".cursorrules", "")]);
    let mut report = project.json(&["scan"]);
    assert_eq!(gaps(&report), ["CTX-01", "CTX-03"]);
    while report["level"]["index"] != 4 {
        let before = report["level"]["index"].as_u64();
        gaps(&report).into_iter().for_each(|id| close(&project, id));
        report = project.json(&["scan"]);
        assert!(report["level"]["index"].as_u64() > before, "{report:#}");
    }
    let failed = report["checks"].as_array().unwrap().iter();
    let failed = failed.filter(|check| check["passed"] == false && check["applicable"] == true);
    assert_eq!(gaps(&report).len(), failed.count());
}

#[test]
fn the_json_has_the_headline_and_the_gaps() {
    let project = Project::with(&[("AGENTS.md", "Be brief.\n")]);
    let report = project.json(&["scan", "--no-map", "--quiet"]);
    assert_eq!((&report["oracleScore"], &report["oracleLevel"]), (&json!(18), &json!("L0")));
    assert_eq!(report["level"]["nextLevelGaps"], json!(["context ≥ 40%"]));
    assert_eq!(report["effective"]["score"], report["score"]);
    let gap = &report["matryoshka"]["gaps"][0];
    assert_eq!(gaps(&report), ["CTX-02"]);
    assert_eq!(
        json!([gap["points"], gap["files"], gap["fixable"]]),
        json!([3, ["AGENTS.md"], false])
    );
    assert_eq!(fs::read_dir(project.root()).unwrap().count(), 1, "a scan writes nothing");
}

#[test]
fn min_level_gates() {
    let project = Project::with(&[("api/AGENTS.md", "")]);
    assert_eq!(project.baba(&["scan", "-q", "--min-level", "1"]).exits(0).stdout, "");
    let run = project.baba(&["scan", "--json", "--min-level", "2"]).exits(1);
    assert_eq!(run.json()["level"]["name"], "Documented");
    assert!(run.stderr.contains("L2 needs skills ≥ 30% or hooks ≥ 30%"), "{run:#?}");
    project.baba(&["scan", "--min-level", "5"]).exits(2);
}

#[test]
fn checks_that_are_off_keep_their_answer_and_can_cap_the_level() {
    let project = full_marks();
    project.write(".harness-score.json", r#"{"extends": ["no-hooks"], "rules": {"CI-04": "off"}}"#);
    let report = project.json(&["scan"]);
    assert_eq!(report["score"], json!({"earned": 91, "max": 91, "percent": 100}));
    assert_eq!(json!([report["level"]["index"], report["level"]["capped"]]), json!([3, true]));
    assert_eq!(check(&report, "HKS-01")["earned"], 4);
    assert_eq!(report["preset"]["resolved"][5]["source"], "rules");
    assert!(project.baba(&["scan"]).stdout.contains("every hooks check is off"));

    project.write("strict.json", r#"{"extends": ["no-hooks"], "rules": {"HKS-03": "error"}}"#);
    let report = project.json(&["scan", "--config", "strict.json"]);
    assert_eq!(json!([report["level"]["index"], report["score"]["max"]]), json!([4, 98]));
}

#[test]
fn bad_settings_are_named() {
    for (settings, cause) in [
        (r#"{"rule": {}}"#, "unknown field `rule`"),
        (r#"{"rules": {"CTX-99": "off"}}"#, "`CTX-99`, which does not exist"),
        (r#"{"rules": {"CTX-01": "warn"}}"#, "expected `off` or `error`"),
        (r#"{"rules": {"HYG-04": "off"}}"#, "must stay on"),
        (r#"{"extends": ["lax"]}"#, "`no-hooks`"),
        (r#"{"scopes": {"user": 1}}"#, "expected a boolean"),
        (r#"{"extraRoots": [{"id": " ", "path": "a"}]}"#, "blank `id`"),
        ("[]", "where an object belongs"),
        ("\u{feff}{}", "byte order mark"),
        ("{", "line 1"),
    ] {
        let run =
            Project::with(&[(".harness-score.json", settings)]).baba(&["scan", "--json"]).exits(2);
        assert_eq!(run.json()["status"], "error");
        for expected in [".harness-score.json", cause, "hint:"] {
            assert!(run.stderr.contains(expected), "{run:#?}");
        }
    }
}

#[test]
fn bad_arguments_exit_2() {
    for (args, cause) in [
        (&["missing"][..], "cannot open the folder missing"),
        (&["--config", "none.json"], "cannot read none.json"),
        (&["--scope", "galaxy"], "user, system"),
        (&["--json", "--md", "-"], "cannot share stdout"),
        (&["--oracle", "--rules", "classic"], "no classic table"),
        (&["--md", "none/report.md"], "cannot write none/report.md"),
    ] {
        let run = Project::with(&[]).baba(&[&["scan"], args].concat()).exits(2);
        assert!(run.stderr.contains(cause), "{run:#?}");
    }
}

#[test]
fn the_user_scope_raises_only_the_effective_score() {
    let project = Project::with(&[("AGENTS.md", "")]);
    project.write("../home/Cline/Rules/style.md", "---\npaths: src\n---\n");
    project.write("../home/.config/opencode/agents/review.md", INTRODUCED);
    project.write("../home/.codex/AGENTS.md", "# Long\n".repeat(20));
    assert_eq!(project.json(&["scan"])["effective"]["level"]["index"], 0);

    let report = project.json(&["scan", "--scope", "user,system"]);
    assert_eq!(report["scopes"]["effective"], json!(["repo", "user", "system"]));
    assert_eq!(report["effective"]["detectedHarnesses"], json!(["cline", "opencode"]));
    assert_eq!(
        check(&report["effective"], "CTX-02")["passed"],
        false,
        "the repository's file wins"
    );
    let gate = ["scan", "--scope", "user", "--min-level", "1"];
    project.baba(&gate).exits(1);
    project.baba(&[&gate[..], &["--gate", "effective"]].concat()).exits(0);
}

#[test]
fn a_missing_extra_root_makes_only_the_effective_score_provisional() {
    let settings = r#"{"extraRoots": [{"id": "team", "path": "../team"}]}"#;
    let project = Project::with(&[(".harness-score.json", settings)]);
    assert!(project.baba(&["scan"]).exits(0).stderr.contains("effective score is provisional"));
    let report = project.baba(&["scan", "--json", "--gate", "effective"]).exits(2).json();
    let reasons = json!([{"code": "unreadable-directory", "path": "team:."}]);
    assert_eq!(
        report["verdicts"]["effective"],
        json!({"status": "incomplete", "reasons": reasons})
    );

    project.write("../team/.claude/commands/ship.md", "");
    project.write("../team/LICENSE", "");
    let report = project.json(&["scan", "--gate", "effective"]);
    assert_eq!(report["effective"]["score"]["earned"], 14 + 3);

    project.write("../team/1/2/3/4/5/6/7/8/9/AGENTS.md", "");
    let report = project.json(&["scan"]);
    assert_eq!(report["verdicts"]["effective"]["reasons"][0]["code"], "depth-limit");
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_tree_is_skipped_with_a_warning() {
    let project = Project::with(&[("../home/guide.md", "")]);
    project.link("AGENTS.md", project.home().join("guide.md"));
    let run = project.baba(&["scan", "--json"]).exits(0);
    assert!(run.stderr.contains("the link leaves the repository"), "{run:#?}");
    assert_eq!(run.json()["verdicts"]["maturity"]["status"], "complete");
    assert_eq!(check(&run.json(), "CTX-01")["passed"], false);
}

#[test]
fn the_classic_table_scores_what_exists() {
    let classic = ["scan", "--rules", "classic"];
    let empty = Project::with(&[]).json(&classic);
    assert_eq!(empty["score"], json!({"earned": 0, "max": 105, "percent": 0}));
    assert_eq!(gaps(&empty), ["CTX-01", "CTX-02"]);

    let project = full_marks();
    project.write(".harness-score.json", r#"{"rules": {"CTX-01": "off"}}"#);
    let report = project.json(&classic);
    assert_eq!(json!([report["oracleScore"], report["oracleLevel"]]), json!([95, "L3"]));
    assert_eq!(gaps(&report), ["CTX-02"]);
    assert_eq!(check(&report, "GRD-03")["earned"], 5);
    project.write("docs/architecture.md", "");
    project.baba(&[&classic[..], &["--min-level", "4", "--badge"]].concat()).exits(0);
    assert!(project.read("harness-badge.svg").contains(">L4 (105/105)<"));
}
