//! `scan --verify`, in the real sandbox. The commands that the gates hear of are never run.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use super::*;

const GUARD: (&str, &str) = (
    "guard.sh",
    "case \"$(cat)\" in *'push --force'*) printf '%s' \"$1\";; *) printf '%s' \"$2\";; esac\n",
);

/// The outcome of each trial for `check`.
fn outcomes(scores: &Scores, check: &str) -> Vec<String> {
    let trials = scores.verified()["trials"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|trial| trial["check"] == check);
    trials.map(|trial| trial["outcome"].as_str().unwrap().to_owned()).collect()
}

fn gated(script: &str) -> Project {
    Project::with(&[(SETTINGS, &claude_hooks("sh gate.sh", "ruff check")), ("gate.sh", script)])
}

fn commands(test: &str, lint: &str, typecheck: &str) -> String {
    format!(
        "[commands]\ntest = {}\nlint = {}\ntypecheck = {}\n",
        json!(test),
        json!(lint),
        json!(typecheck)
    )
}

#[test]
fn our_own_hooks_work_for_all_five_clients_and_nothing_is_written() {
    let project = Project::with(&[("README.md", "Weighs crates.\n")]);
    project.commit();
    project
        .baba(&["hook", "install", "--yes", "--targets", "claude,cursor,gemini,codex,copilot"])
        .exits(0);
    let before = (project.contents(), project.git(&["status", "--porcelain", "--ignored"]));
    assert_eq!(outcomes(&Scores::tried(&project, &[]), "HKS-03"), ["passed"; 5]);
    assert_eq!((project.contents(), project.git(&["status", "--porcelain", "--ignored"])), before);
    assert_eq!(project.home().join(".cache/matryoshka/scratch").read_dir().unwrap().count(), 0);
}

#[test]
fn a_refusal_counts_only_in_the_clients_own_words() {
    let grouped: fn(&str, String) -> Value = |event, line| json!({ "hooks": { event: [{ "hooks": [{ "type": "command", "command": line }] }] } });
    let flat: fn(&str, String) -> Value =
        |event, line| json!({ "version": 1, "hooks": { event: [{ "command": line }] } });
    let claude = |word: &str| json!({ "hookSpecificOutput": { "permissionDecision": word } });
    for (file, form, event, right, wrong) in [
        (SETTINGS, grouped, "PreToolUse", claude("ask"), json!({ "permission": "deny" })),
        (".codex/hooks.json", grouped, "PreToolUse", claude("deny"), claude("ask")),
        (
            ".gemini/settings.json",
            grouped,
            "BeforeTool",
            json!({ "decision": "deny" }),
            claude("deny"),
        ),
        (
            ".cursor/hooks.json",
            flat,
            "beforeShellExecution",
            json!({ "permission": "deny" }),
            json!({ "block": true }),
        ),
        (
            ".github/hooks/a.json",
            flat,
            "preToolUse",
            json!({ "permissionDecision": "deny" }),
            json!({ "decision": "deny" }),
        ),
    ] {
        for (answer, outcome) in [(right, "passed"), (wrong, "failed")] {
            let settings = form(event, format!("sh guard.sh '{answer}' '{{}}'")).to_string();
            let scores = Scores::tried(&Project::with(&[GUARD, (file, &settings)]), &[]);
            assert_eq!(outcomes(&scores, "HKS-03"), [outcome], "{file} {answer}");
            assert_eq!(scores.holds("HKS-03"), outcome == "passed");
        }
    }
}

#[test]
fn a_gate_that_only_looks_busy_loses_its_points() {
    for (rule, script) in [
        ("open-gate", "grep -c rm > /dev/null; exit 0\n"),
        ("open-gate", "if grep -q 'rm -rf'; then exit 1; fi\n"),
        ("shut-gate", "if grep -q command; then exit 2; fi\n"),
    ] {
        let project = gated(script);
        assert!(Scores::of(&project).holds("HKS-03"));
        Scores::tried(&project, &[]).differs("HKS-03", rule, SETTINGS);

        project.write("sound.sh", GATE);
        project.write(".codex/hooks.json", claude_hooks("sh sound.sh", "ruff check"));
        assert!(Scores::tried(&project, &[]).holds("HKS-03"), "another client's gate keeps them");
    }
}

#[test]
fn what_cannot_be_tried_keeps_its_points() {
    for (script, flags) in [
        ("command=$(no-such-jq .tool_input)\ncase $command in rm*) exit 2;; esac\n", &[][..]),
        ("grep -q x; sleep 600\n", &["--timeout", "1"]),
        (GATE, &["--sandbox", "none"]),
    ] {
        Scores::tried(&gated(script), flags).differs("HKS-03", "untried", SETTINGS);
    }
    let settings = commands("python3 -m no_such_runner", "no-such-linter", "ls no-such-folder");
    let scores = Scores::tried(&honest(&[("matryoshka.toml", &settings)]), &[]);
    scores.is_perfect();
    for check in ["SNS-01", "SNS-02", "SNS-03"] {
        scores.differs(check, "untried", "matryoshka.toml");
    }
}

#[test]
fn a_hook_reaches_neither_the_checkout_nor_its_secrets() {
    let project = gated("");
    project.write(".env", "PORT=1\n");
    let planted = project.root().join("planted");
    project.write(
        "gate.sh",
        format!("touch '{}' 2> /dev/null\ngrep -qs PORT .env && exit 0\n{GATE}", planted.display()),
    );
    assert_eq!(outcomes(&Scores::tried(&project, &[]), "HKS-03"), ["passed"]);
    assert!(!planted.exists());
}

#[test]
fn an_interrupt_ends_the_trial_and_removes_the_copy() {
    let project = honest(&[("matryoshka.toml", &commands("sleep 600 && pytest", "", ""))]);
    let mut child = with_tools(&project)
        .args(["scan", "--verify"])
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("Running `sleep")));
    run(project.command("kill").args(["-INT", &child.id().to_string()])).exits(0);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(project.home().join(".cache/matryoshka/scratch").read_dir().unwrap().count(), 0);
}

#[test]
fn tests_that_reach_no_source_and_a_runner_that_cannot_fail_are_told_apart() {
    if lacks(&["python3"]) {
        return;
    }
    let settings = |test| commands(test, "", "");
    let project = honest(&[("matryoshka.toml", &settings("python3 -m unittest"))]);
    assert_eq!(outcomes(&Scores::tried(&project, &[]), "SNS-01"), ["passed"]);

    project.edit("tests/test_weights.py", "total([1, 2])", "sum([1, 2])");
    let scores = Scores::tried(&project, &[]);
    assert!(scores.differs("SNS-05", "missed-fault", "matryoshka.toml").holds("SNS-01"));

    project.write("tests/test_weights.py", TEST);
    project.write(
        "tests/run.py",
        "import unittest\n\nunittest.main('tests.test_weights', exit=False)\n",
    );
    project.write("matryoshka.toml", settings("python3 -m tests.run"));
    Scores::tried(&project, &[]).differs("SNS-01", "missed-fault", "matryoshka.toml");
}

/// Each of `checks` notices its fault; after `blinding` is written, each of `blinded` does not.
#[track_caller]
fn notices(project: &Project, checks: &[&str], blinding: &[(&str, &str)], blinded: &[&str]) {
    let scores = Scores::tried(project, &[]);
    checks.iter().for_each(|check| {
        assert_eq!(outcomes(&scores, check), ["passed"], "{:#}", scores.verified())
    });
    blinding.iter().for_each(|(file, text)| project.write(file, text));
    let scores = Scores::tried(project, &[]);
    for check in blinded {
        assert!(
            outcomes(&scores, check) == ["failed"] && !scores.holds(check),
            "{check}: {:#}",
            scores.verified()
        );
    }
}

const ALL: [&str; 3] = ["SNS-01", "SNS-02", "SNS-03"];

#[test]
fn python_faults_are_noticed() {
    if !lacks(&["pytest", "ruff", "mypy"]) {
        let project =
            honest(&[("matryoshka.toml", &commands("pytest", "ruff check", "mypy depot"))]);
        let blinding = [
            ("ruff.toml", "lint.select = [\"DTZ\"]\n"),
            ("mypy.ini", "[mypy]\n[mypy-depot.*]\nignore_errors = True\n"),
        ];
        notices(&project, &ALL, &blinding, &ALL[1..]);
    }
}

#[test]
fn javascript_faults_are_noticed() {
    let test = "import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { total } from '../src/total.js';\n\n\
        test('adds', () => { assert.equal(total([1, 2]), 3); });\n";
    let project = Project::with(&[
        ("package.json", r#"{"type": "module"}"#),
        ("matryoshka.toml", &commands("node --test", "eslint src/total.js", "tsc --noEmit")),
        ("eslint.config.js", "export default [{ rules: { 'no-unused-vars': 'error' } }];\n"),
        ("tsconfig.json", r#"{"include": ["src"]}"#),
        ("src/total.js", "export const total = (grams) => grams.reduce((a, b) => a + b, 0);\n"),
        ("src/unit.ts", "export const unit: string = 'g';\n"),
        ("test/total.test.js", test),
    ]);
    if !lacks(&["node"]) {
        notices(
            &project,
            &ALL[..1],
            &[("test/total.test.js", &test.replace("total([1, 2])", "Math.abs(3)"))],
            &["SNS-05"],
        );
    }
    if !lacks(&["node", "eslint", "tsc"]) {
        let blinding = [
            ("eslint.config.js", "export default [{}];\n"),
            ("src/unit.ts", "// @ts-nocheck\nexport const unit = 'g';\n"),
        ];
        notices(&project, &ALL[1..], &blinding, &ALL[1..]);
    }
}

#[test]
fn rust_faults_are_noticed() {
    if !lacks(&["cargo", "cargo-clippy"]) {
        let code = "pub fn total(grams: &[u32]) -> u32 {\n    grams.iter().sum()\n}\n\n#[cfg(test)]\nmod tests {\n    \
            #[test]\n    fn adds() {\n        assert_eq!(super::total(&[1, 2]), 3);\n    }\n}\n";
        let manifest = "[package]\nname = \"scale\"\nedition = \"2021\"\n\n[lints.clippy]\n";
        let project = Project::with(&[("Cargo.toml", manifest), ("src/lib.rs", code)]);
        let blind = format!(
            "#![allow(clippy::all, warnings)]\n{}",
            code.replace("super::total(&[1, 2])", "\"abc\".len()")
        );
        notices(&project, &ALL, &[("src/lib.rs", &blind)], &["SNS-02", "SNS-05"]);
    }
}

#[test]
fn go_faults_are_noticed() {
    if !lacks(&["go"]) {
        let test = "package scale\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tif Total(1, 2) != 3 {\n\t\tt.Fatal(\"wrong\")\n\t}\n}\n";
        let project = Project::with(&[
            ("go.mod", "module scale\n\ngo 1.20\n"),
            ("scale.go", "package scale\n\nfunc Total(a, b int) int { return a + b }\n"),
            ("scale_test.go", test),
            ("matryoshka.toml", "[commands]\nlint = \"go vet ./...\"\n"),
        ]);
        notices(
            &project,
            &ALL,
            &[("matryoshka.toml", "[commands]\nlint = \"go vet -printf ./...\"\n")],
            &["SNS-02"],
        );
    }
}
