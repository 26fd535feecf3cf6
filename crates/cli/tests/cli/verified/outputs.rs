//! Where the verified level is shown, and what it can gate.

use super::*;

fn hollow() -> Project {
    honest(&[("gate.sh", "exit 0\n")])
}

#[test]
fn both_levels_are_shown_with_the_reason() {
    for flags in [&["scan"][..], &["scan", "--md", "-"], &["scan", "--rules", "classic"]] {
        let report = hollow().baba(flags).exits(0).stdout;
        assert!(report.contains("104/108 points (96%), verified"), "{report}");
        assert!(report.contains("HKS-03") && report.contains("sh gate.sh"), "{report}");
    }
}

#[test]
fn the_gate_and_the_badge_can_use_it() {
    let project = honest(&[(SETTINGS, &claude_hooks(":", ":"))]);
    project.baba(&["scan", "-q", "--min-level", "4", "--badge"]).exits(0);
    assert!(project.read("harness-badge.svg").contains("harness: L4<"));
    let run =
        project.baba(&["scan", "-q", "--min-level", "4", "--badge", "--gate", "verified"]).exits(1);
    assert!(
        run.stderr.contains("the verified level is L3") && run.stderr.contains("hooks ≥ 70%"),
        "{run:?}"
    );
    assert!(project.read("harness-badge.svg").contains("harness: L3 verified<"));
    project.baba(&["scan", "--timeout", "5"]).exits(2);
}

#[test]
fn a_plain_scan_runs_nothing() {
    let project = honest(&[
        ("gate.sh", "git init ran\n"),
        ("matryoshka.toml", "[commands]\ntest = \"sh gate.sh\"\n"),
    ]);
    let before = project.contents();
    assert!(Scores::of(&project).verified().get("trials").is_none());
    assert!(!project.has("ran") && project.contents() == before);
}

#[test]
fn scripts_that_call_each_other_or_never_close_end() {
    let calls = "sh a.sh; sh a.sh; make test; npm test\n".repeat(40);
    for script in [calls.clone(), "$(".repeat(5000), "env ".repeat(500), "( { if '\" <<".into()] {
        let scores = Scores::of(&honest(&[
            ("a.sh", &script),
            ("Makefile", "test: test\n\tsh a.sh\n"),
            ("package.json", r#"{"scripts": {"test": "npm test && npm test"}}"#),
            (SETTINGS, &claude_hooks("sh a.sh", &script)),
            (WORKFLOW, &workflow(&format!("      - run: {}\n", json!(script)))),
        ]));
        assert!(scores.holds("CTX-01"), "the rest is still judged");
    }
}
