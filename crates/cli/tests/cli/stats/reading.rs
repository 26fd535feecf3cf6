//! Records that are huge, damaged, or saved again by an editor.

use serde_json::json;

use super::{Record, rows, transcript};
use crate::project::Project;
use crate::run::has;

fn sample() -> String {
    Record::of("Mend the café", 1).shell("make", 400).shell("make", 800).text()
}

#[test]
fn the_encoding_and_the_line_ends_change_nothing() {
    let project = Project::with(&[(&transcript("a"), &sample())]);
    let figures = || [project.json(&["stats"]), project.json(&["stats", "repeats"])];
    let clean = figures();
    assert_eq!(clean[0]["runs"][0]["task"], "Mend the café");
    let marked = format!("\u{feff}{}", sample().replace('\n', "\r\n"));
    let variants: [Vec<u8>; 5] = [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
        format!("// Kept for the audit.\n\n{}", sample()).into(),
        sample().trim_end().into(),
    ];
    for variant in variants {
        project.write(&transcript("a"), variant);
        assert_eq!(figures(), clean);
    }
}

#[test]
fn a_damaged_line_costs_only_itself_and_is_named() {
    let torn = sample().replacen(r#"{"kind":"replied""#, "{\"kind\":\"repl\0", 1);
    let newer = sample().replace(r#""version":1"#, r#""version":2"#);
    let project = Project::with(&[
        (&transcript("a"), &torn),
        (&transcript("b"), &newer),
        (&transcript("c"), ""),
    ]);
    let run = project.baba(&["stats", "--json"]).exits(0);
    assert_eq!(run.json()["total"]["tokens"]["input"], 800);
    assert_eq!(rows(&run.json()["runs"], &["id", "status", "calls"]), ["a done 2"]);
    has(&run.stderr, ".agent/runs/a/transcript.jsonl:4: this record is torn");
    has(&run.stderr, "b/transcript.jsonl: it is format 2");
    has(&run.stderr, "c/transcript.jsonl: it is empty");
}

#[test]
fn a_run_is_running_only_while_its_transcript_is_locked() {
    let cut = &sample()[..sample().len() - 9];
    let project = Project::with(&[(&transcript("a"), cut)]);
    let state = || {
        let stats = project.json(&["stats"]);
        (stats["runs"][0]["status"].clone(), stats["damaged"].as_array().unwrap().len())
    };
    assert_eq!(state(), (json!("interrupted"), 1));
    let file = std::fs::File::open(project.root().join(transcript("a"))).unwrap();
    file.lock().unwrap();
    assert_eq!(state(), (json!("running"), 0));
}

#[test]
fn a_record_of_any_length_still_counts() {
    let project = Project::with(&[]);
    let mut record = Record::of("Write a lot", 1);
    // The cut falls on each part of an escape, and of a character.
    for shift in 0..8 {
        let new = "x".repeat(shift) + &"é\"\\\u{1}😀 and some plain words ".repeat(400);
        record = record.call("edit_file", json!({ "path": "a", "old": "", "new": new }), 1, "ok");
    }
    let record = record
        .call("read_file", json!({ "path": "big" }), 10, &"line\n".repeat(600_000))
        .call("other", json!({ "rows": vec!["cell"; 400_000] }), 100, "ok");
    record.save(&project, "a");
    let stats = project.json(&["stats"]);
    assert_eq!(stats["damaged"], json!([]));
    assert_eq!(
        rows(&stats["tools"], &["tool", "tokens"]),
        ["other 100", "read_file 10", "edit_file 8"]
    );
    assert!(stats["tools"][1]["result_bytes"].as_u64().unwrap() > 3_600_000);
}

#[test]
fn records_that_came_with_a_clone_are_refused() {
    let project = Project::with(&[(&transcript("a"), &sample())]);
    project.commit();
    has(project.baba(&["stats"]).exits(2).stderr, "tracked by git");
}
