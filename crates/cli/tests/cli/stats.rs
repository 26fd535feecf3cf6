//! `baba stats`, on the records of real runs with a scripted model, and on written ones.
#![cfg(target_os = "linux")]

mod reading;
mod repeats;

use serde_json::{Value, json};

use crate::project::Project;
use crate::run::model::{Step, read, shell};
use crate::run::{calculator, drive, has, mend};

/// A transcript, line by line.
struct Record(Vec<Value>);

impl Record {
    fn of(task: &str, day: u8) -> Self {
        let started = format!("2026-03-{day:02}T12:00:00Z");
        Self(vec![
            json!({ "kind": "started", "version": 1, "started": started, "task": task }),
            json!({ "kind": "opened", "model": "big" }),
            json!({ "kind": "heard", "text": task }),
        ])
    }

    fn and(mut self, entry: Value) -> Self {
        self.0.push(entry);
        self
    }

    /// A turn with one call, which costs a cent for each thousand tokens.
    fn call(self, tool: &str, arguments: Value, input: u64, result: &str) -> Self {
        let id = format!("call_{}", self.0.len());
        let turn = json!({ "calls": [{ "id": id, "name": tool, "arguments": arguments }] });
        let (usage, cost) =
            (json!({ "input": input, "cache_read": input / 4 }), input as f64 / 1e5);
        self.and(json!({ "kind": "replied", "turn": turn, "usage": usage, "cost": cost })).and(
            json!({ "kind": "called", "id": id, "text": result, "is_error": result == "failed" }),
        )
    }

    fn shell(self, command: &str, input: u64) -> Self {
        self.call("run_shell", json!({ "command": command }), input, "ok")
    }

    fn text(self) -> String {
        let ended = self.and(json!({ "kind": "ended", "status": "done" }));
        ended.0.iter().map(|entry| entry.to_string() + "\n").collect()
    }

    fn save(self, project: &Project, id: &str) {
        project.write(&transcript(id), self.text());
    }
}

fn transcript(id: &str) -> String {
    format!(".agent/runs/{id}/transcript.jsonl")
}

/// These fields of each row, with blanks between.
#[track_caller]
fn rows(list: &Value, fields: &[&str]) -> Vec<String> {
    let cell = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    let row = |row: &Value| Vec::from_iter(fields.iter().map(|name| cell(&row[name]))).join(" ");
    list.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn the_figures_are_those_that_the_runs_reported() {
    let project = calculator(&[]);
    let flags = ["--check", "python3 -B -m unittest", "--price", "2,10"];
    let steps =
        vec![read("calc.py"), read("missing.py"), Step::Say("Done."), mend(), shell("true")];
    let (done, _) = drive(&project, steps, &flags, "done");
    let (failed, _) = drive(&project, vec![shell("true"), Step::Fail(401)], &flags, "failed");
    let before = project.contents();

    let stats = project.json(&["stats"]);
    for (row, report) in stats["runs"].as_array().unwrap().iter().zip([&failed, &done]) {
        for field in ["id", "status", "turns", "tokens", "cost", "model"] {
            assert_eq!(row[field], report[field], "{field}");
        }
    }
    assert_eq!(stats["total"]["statuses"], json!({ "done": 1, "failed": 1 }));
    assert_eq!(stats["total"]["tokens"]["output"], 350);
    assert_eq!(
        rows(&stats["models"], &["model", "runs", "turns", "failed_requests"]),
        ["scripted 2 7 1"]
    );
    let mut tools = rows(&stats["tools"], &["tool", "calls", "failed_calls"]);
    tools.sort();
    assert_eq!(tools, ["edit_file 1 0", "read_file 2 1", "run_shell 2 0"]);
    assert_eq!(rows(&stats["failures"], &["kind", "count"]), ["run 1", "request 1", "check 1"]);
    assert_eq!(stats["damaged"], json!([]));

    let shown = project.baba(&["stats"]).exits(0).stdout;
    has(&shown, "2 runs: 1 done, 1 failed. 7 turns and 5 tool calls, of which 1 failed.");
    assert!(shown.lines().all(|line| line.chars().count() <= 80), "{shown}");
    assert_eq!(project.contents(), before);
}

#[test]
fn a_summary_counts_for_its_own_model_and_an_unknown_cost_stays_unknown() {
    let project = Project::with(&[]);
    let usage = json!({ "input": 1000 });
    let summary = json!({ "kind": "spent", "usage": usage, "cost": null, "is_turn": false, "model": "small" });
    Record::of("Mend it", 1).shell("ls", 4000).and(summary).save(&project, "a");
    let stats = project.json(&["stats"]);
    assert_eq!(
        rows(&stats["models"], &["model", "turns", "cache_share", "cost", "unpriced"]),
        ["big 1 0.25 0.04 0", "small 0 0.0 null 1"]
    );
    has(
        project.baba(&["stats"]).stdout,
        "5k tokens in (20% from a cache), 0 out, at least $0.0400.",
    );
}

#[test]
fn runs_are_picked_by_time_and_by_name() {
    let project = Project::with(&[]);
    has(project.baba(&["stats"]).exits(0).stdout, "No run yet");
    for (id, day) in [("fix-a1", 1), ("fix-b2", 2), ("add-c3", 3)] {
        Record::of("Mend it", day).save(&project, id);
    }
    let ids = |flags: &[&str]| rows(&project.json(&[&["stats"], flags].concat())["runs"], &["id"]);
    assert_eq!(ids(&["--since", "2026-03-02"]), ["add-c3", "fix-b2"]);
    assert_eq!(ids(&["--until", "2026-03-02T13:00+02:00"]), ["fix-a1"]);
    assert_eq!(ids(&["--run", "fix"]), ["fix-b2", "fix-a1"]);
    assert_eq!(ids(&["--limit", "1"]), ["add-c3"]);
    assert_eq!(ids(&["--since", "9000w"]).len(), 3);
    has(project.baba(&["stats", "--since", "1h"]).exits(0).stdout, "No run started in that time");
    has(project.baba(&["stats", "--since", "01/02/2026"]).exits(2).stderr, "such as 2026-03-01");
    has(project.baba(&["stats", "--run", "other"]).exits(2).stderr, "baba runs");
    has(project.baba(&["stats", "--since", "1d", "--until", "2d"]).exits(2).stderr, "swap");
}

#[test]
fn outliers_name_their_run_and_line() {
    let project = Project::with(&[]);
    for id in ["a", "b", "c"] {
        Record::of("Usual", 1).shell("ls", 1000).save(&project, id);
    }
    let log = json!({ "path": "build.log" });
    Record::of("Unusual", 2).call("read_file", log, 9000, &"x".repeat(30_000)).save(&project, "d");
    let span = json!({ "name": "execute_tool read_file", "startTimeUnixNano": "0", "endTimeUnixNano": "90000000000" });
    let export = json!({ "resourceSpans": [{ "scopeSpans": [{ "spans": [span] }] }] });
    project.write(".agent/runs/d/trace.jsonl", format!("{export}\n"));
    assert_eq!(
        rows(&project.json(&["stats"])["outliers"], &["kind", "run", "line", "subject"]),
        [
            "large-run d null Unusual",
            "long-result d 5 read_file build.log",
            "slow-call d 1 read_file"
        ]
    );
}

#[test]
fn secrets_and_escape_sequences_reach_no_report() {
    let project = Project::with(&[]);
    let key = format!("ghp_{}", "A1".repeat(18));
    let text = format!("deploy --token {key} \u{1b}]0;title\u{7}");
    for id in ["a", "b\u{1b}]0;title\u{7}"] {
        Record::of(&text, 1).shell(&text, 10).call(&text, json!({}), 10, "ok").save(&project, id);
    }
    for args in [
        &["stats"][..],
        &["stats", "repeats"],
        &["stats", "--json"],
        &["stats", "repeats", "--json"],
    ] {
        let mut command = project.command(env!("CARGO_BIN_EXE_baba"));
        let shown =
            crate::project::run(command.args(args).env("CLICOLOR_FORCE", "1")).exits(0).stdout;
        has(&shown, "deploy");
        assert!(!shown.to_lowercase().contains("a1a1") && !shown.contains("\u{1b}]"), "{shown}");
    }
}
