//! `baba stats repeats`.

use serde_json::json;

use super::{Record, rows};
use crate::project::Project;
use crate::run::has;

#[test]
fn like_work_is_grouped_and_ranked_by_its_cost() {
    let project = Project::with(&[]);
    for (id, number) in [("a", 12), ("b", 345)] {
        let pytest =
            json!({ "command": format!("pytest tests/test_{id}.py::test_it -n {number} 2>&1") });
        Record::of(&format!("Bump `lib{id}` to 1.{number}."), 1)
            .call("run_shell", pytest, 5000, if id == "a" { "failed" } else { "ok" })
            .call("read_file", json!({ "path": "docs/release.md" }), 2000, "ok")
            .call("read_file", json!({ "path": format!("{id}.py") }), 9000, "ok")
            .call("edit_file", json!({ "path": "a.py", "old": "1", "new": "2" }), 9000, "ok")
            .and(json!({ "kind": "heard", "text": "Use uv, not pip!" }))
            .shell(&format!("./scripts/{id}.sh"), 500)
            .shell("ls", 10)
            .shell("ls", 10)
            .save(&project, id);
    }
    let found = project.json(&["stats", "repeats"]);
    assert_eq!(found["ranked_by"], "cost");
    assert_eq!(
        rows(&found["repeats"], &["candidate", "count", "runs", "failures", "tokens", "pattern"]),
        [
            "skill 2 2 0 51040 bump <code> to <n>",
            "script 2 2 1 10000 pytest <path> -n <n> 2>&1",
            "guide 2 2 0 4000 read_file docs/release.md",
            "guide 2 2 0 1040 use uv, not pip",
            "script 4 2 0 40 ls",
        ]
    );
    let shown = project.baba(&["stats", "repeats", "--limit", "2"]).exits(0).stdout;
    has(&shown, "A command, 2 times in 2 runs, 1 failed: 10k tokens, $0.10.");
    has(&shown, "and 3 more");
}

#[test]
fn work_with_no_price_does_not_pass_for_free() {
    let project = Project::with(&[]);
    let turn = json!({ "calls": [{ "id": "x", "name": "run_shell", "arguments": { "command": "make" } }] });
    let local =
        json!({ "kind": "replied", "turn": turn, "usage": { "input": 9000 }, "cost": null });
    let record = Record::of("Build", 1).shell("ls", 10).shell("ls", 10);
    record.and(local.clone()).and(local).save(&project, "a");
    let found = project.json(&["stats", "repeats"]);
    assert_eq!(found["ranked_by"], "tokens");
    assert_eq!(rows(&found["repeats"], &["pattern", "cost"]), ["make null", "ls 0.0002"]);
}
