//! Boards as other programs and people leave them.

use serde_json::{Value, json};

use super::{TASKS, VERIFICATIONS, repository};

const ODD: &str = r#"{
	"version": 1.10,
	"tasks": [
		{ "id": "A-1", "description": "Migra\u00e7\u00e3o \ud83d", "status": "in_progress", "phase": null, "size": 1e3 },
		// Kept for the record.
		{
			"id": 7,
			"status": "Completed",
			"verification": "npm test",
			"notes": ["One"],
			"depends_on": "A-1", /* why */
			"oid": { "deep": [1, 2] },
		},
		null, // a stray
	],
	"extra": "é"
}"#;

#[test]
fn every_form_of_a_file_opens_and_keeps_its_bytes() {
    let crlf = ODD.replace('\n', "\r\n");
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    type Encode = fn(&str) -> Vec<u8>;
    let forms: [(&str, Encode); 4] = [
        (ODD, |text| text.into()),
        (&crlf, |text| format!("\u{feff}{text}").into()),
        (&crlf, utf16),
        (ODD, |text| text.chars().map(|c| c as u8).collect()),
    ];
    for (text, encode) in forms {
        let project = repository(&[]);
        project.write(TASKS, encode(text));
        let tasks = &project.json(&["board", "list", "--all"])["tasks"];
        assert_eq!(
            (&tasks[0]["status"], &tasks[0]["description"]),
            (&json!("in-progress"), &json!("Migração \u{fffd}"))
        );
        assert_eq!((&tasks[1]["id"], &tasks[1]["oid"]), (&json!("7"), &json!({ "deep": [1, 2] })));

        project.add_task(&["New", "--id", "n"]);
        project.board(&["note", "7", "Two"]).exits(0);
        project.board(&["update", "A-1", "-p", "2"]).exits(0);
        let newline = if text == ODD { "\n" } else { "\r\n" };
        let expected = ODD
            .replace("1e3 }", "1e3, \"priority\": \"p2\" }")
            .replace("[\"One\"]", "[\n\t\t\t\t\"One\",\n\t\t\t\t\"Two\"\n\t\t\t]")
            .replace(
                "a stray\n",
                "a stray\n\t\t{\"id\":\"n\",\"description\":\"New\",\"status\":\"planned\"},\n",
            )
            .replace('\n', newline);
        let stored = &project.contents()[TASKS];
        assert!(*stored == encode(&expected), "{}", String::from_utf8_lossy(stored));
    }
}

#[test]
fn a_file_that_does_not_parse_is_named_and_never_written() {
    let deep =
        format!("{{\"tasks\":[\n{{\"notes\":{}{}}}]}}", "[".repeat(100_000), "]".repeat(100_000));
    for (text, place) in [
        ("{\"tasks\": [\n<<<<<<< ours\n]}", ":2: it has a merge conflict"),
        ("{\"tasks\": [\n{\"id\": \"a\"}\n{\"id\": \"b\"}]}", ":3:"),
        ("{\"tasks\": [\n{\"id\": \"a\",", ":2:"),
        ("{\n\"tasks\": {}}", ":2: `tasks` is not a list"),
        ("{\"tasks\": [],\n\"tasks\": []}", ":2: `tasks` is there twice"),
        ("[]", ":1:"),
        ("", ":1: it is empty"),
        (&deep, ":2:"),
    ] {
        let project = repository(&[(TASKS, text)]);
        for args in [&["add", "More"][..], &["list"], &["archive"], &["checkpoint", "Here"]] {
            project.refuses(args, 2, &format!("{TASKS}{place}"));
        }
        assert!(project.board(&["validate"]).exits(1).stdout.contains(&format!("{TASKS}{place}")));
        assert_eq!(project.read(TASKS), text);
    }
}

#[test]
fn a_raw_control_character_can_be_read_past_but_not_written() {
    let text = "{\"tasks\": [\n{\"id\": \"a\", \"status\": \"planned\", \"gate\": \"true\", \"notes\": \"x\u{8}y\"}]}";
    let project = repository(&[(TASKS, text)]);
    assert_eq!(project.task_ids(&["ready"]), ["a"]);
    project.refuses(&["list"], 0, "tasks.json:2");
    project.refuses(&["add", "More"], 2, "tasks.json:2");
    assert_eq!(project.read(TASKS), text);
}

#[test]
#[cfg(unix)]
fn no_link_leads_a_write_elsewhere() {
    for link in [".project", TASKS, ".project/runtime"] {
        let project = repository(&[]);
        project.write("../home/outside/tasks.json", "{}");
        project.link(
            link,
            project.home().join(if link == TASKS { "outside/tasks.json" } else { "outside" }),
        );
        project.refuses(&["add", "Escape"], 2, "link");
        assert_eq!(
            (
                project.read("../home/outside/tasks.json").as_str(),
                project.home().join("outside").read_dir().unwrap().count()
            ),
            ("{}", 1)
        );
    }
    repository(&[(".project", "<projectDescription/>")]).refuses(&["add", "Java"], 2, "Eclipse");
}

#[test]
fn validate_tells_errors_from_oddities() {
    let tasks = json!({ "tasks": [
        { "id": "a", "status": "planned", "depends_on": ["b"] },
        { "id": "b", "status": "planned", "depends_on": ["a", "gone"] },
        { "id": "b", "status": "later" },
        { "id": "c", "status": "completed", "verification": "V" },
    ] });
    let records = json!({ "verifications": [{ "id": "V", "target": "a", "status": "passed" }] });
    let project = repository(&[(TASKS, &tasks.to_string()), (VERIFICATIONS, &records.to_string())]);
    let rules = |code| -> Vec<Value> {
        let report = project.board(&["validate", "--json"]).exits(code).json();
        report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| finding["rule"].clone())
            .collect()
    };
    assert_eq!(
        rules(1),
        [
            "dependency-cycle",
            "duplicate-id",
            "missing-dependency",
            "unknown-status",
            "weak-evidence"
        ]
    );
    project.refuses(&["ready"], 0, "the status of b");
    project.write(TASKS, json!({ "tasks": [tasks["tasks"][3]] }).to_string());
    assert_eq!(rules(0), ["weak-evidence"]);
    project.board(&["validate", "--strict"]).exits(1);
}

#[test]
fn archiving_loses_no_field_and_can_be_cut_short() {
    let closed = |n| json!({ "id": format!("old-{n}"), "status": "completed", "verification": format!("V{n}"), "own": "a  b" });
    let open = json!({ "id": "open", "status": "planned", "depends_on": ["old-600"] });
    let tasks = format!(
        "{:#}\n",
        json!({ "tasks": (1..=600).map(closed).chain([open.clone()]).collect::<Vec<_>>() })
    );
    let record =
        |n| json!({ "id": format!("V{n}"), "target": format!("old-{n}"), "status": "passed" });
    let records = json!({ "verifications": (1..=600).map(record).collect::<Vec<_>>() }).to_string();
    let project = repository(&[(TASKS, &tasks), (VERIFICATIONS, &records)]);
    assert_eq!(
        project.json(&["board", "archive", "--dry-run"]),
        json!({ "tasks": 600, "verifications": 600 })
    );
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), "");
    for _ in ["whole", "again, as after a crash before tasks.json was written"] {
        project.write(TASKS, &tasks);
        project.board(&["archive"]).exits(0);
        assert_eq!(project.read(TASKS), format!("{:#}\n", json!({ "tasks": [open] })));
        let last = project.read(".project/archive/completed-tasks-0002.jsonl");
        assert_eq!(
            (last.lines().count(), last.lines().last()),
            (100, Some(closed(600).to_string().as_str()))
        );
    }
    assert_eq!(project.task_ids(&["ready"]), ["open"]);
    assert_eq!(project.task("old-3")["related"]["verifications"][0]["id"], "V3");
    project.board(&["validate", "--strict"]).exits(0);
}
