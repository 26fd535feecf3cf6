//! Adding, finding, ordering, claiming and linking tasks.

use serde_json::json;

use super::{TASKS, repository};

#[test]
fn a_task_is_stored_as_the_other_writers_would() {
    let project = repository(&[]);
    assert!(project.board(&[]).exits(0).stdout.contains("no board"));
    assert!(project.task_ids(&["list"]).is_empty() && !project.has(".project"));
    let flags =
        ["-p", "P1", "-m", "v1", "--file", "a.py", "--accept", "It floats", "--gate", "true"];
    let id = project.add_task(&[&["- Calafetar o \"casco\""], &flags[..]].concat());
    let expected = json!({ "tasks": [{
        "id": id, "description": "- Calafetar o \"casco\"", "status": "planned", "priority": "p1",
        "files": ["a.py"], "acceptance_criteria": ["It floats"], "milestone": "v1", "gate": "true",
    }] });
    assert_eq!(project.read(TASKS), format!("{expected:#}\n"));
    assert_eq!(project.git(&["status", "--porcelain", "-uall"]), format!("?? {TASKS}\n"));

    project.write("deck/plank.txt", "");
    assert_eq!(project.task_ids(&["list", "-C", "deck"]), [id]);
    project.refuses(&["add", " "], 2, "empty");
    project.refuses(&["add", "Paint", "-p", "soon"], 2, "p0");
    project.refuses(&["add", &"a".repeat(100_001)], 2, "100000");
}

#[test]
fn an_id_may_be_abbreviated() {
    let project = repository(&[]);
    let id = project.add_task(&["Ours"]);
    for own in ["TASK-9", "TASK-91", "TASK-92"] {
        project.add_task(&["Theirs", "--id", own]);
    }
    for (given, whole) in [
        (&id[2..6], id.as_str()),
        (&id.to_uppercase(), &id),
        ("9", "TASK-9"),
        ("task-91", "TASK-91"),
    ] {
        assert_eq!(project.task(given)["id"], whole);
    }
    project.refuses(&["show", "TASK-"], 2, "TASK-9, TASK-91, TASK-92");
    project.refuses(&["note", "", "Lost"], 2, "no task");
    project.refuses(&["add", "Again", "--id", "task-9"], 1, "already");
    project.refuses(&["add", "Odd", "--id", "../x"], 2, "usable");
}

#[test]
fn ready_is_by_priority_then_number_and_knows_the_archive() {
    let task = |id: &str, more: &str| {
        format!(r#"{{"id":"{id}","status":"planned","description":"Work"{more}}}"#)
    };
    let tasks = [
        task("A-10", ""),
        task("A-9", ""),
        task("tagged", r#","description":"[P1] Work""#),
        task("field", r#","description":"[P5] Work","priority":"p0""#),
        task("after-old", r#","depends_on":["old"],"milestone":"v1""#),
        task("after-open", r#","depends_on":["A-9"]"#),
        task("after-nothing", r#","depends_on":["gone"]"#),
    ];
    let project = repository(&[
        (TASKS, &format!(r#"{{"tasks":[{}]}}"#, tasks.join(","))),
        (
            ".project/archive/completed-tasks-0001.jsonl",
            "{\"id\":\"old\",\"status\":\"completed\"}\n",
        ),
    ]);
    let ours: Vec<_> = (0..5).map(|_| project.add_task(&["Later"])).collect();
    let ready = project.task_ids(&["ready"]);
    assert_eq!(
        (&ready[..5], &ready[5..]),
        (&["field", "tagged", "A-9", "A-10", "after-old"].map(String::from)[..], &ours[..])
    );
    assert_eq!(project.task_ids(&["ready", "-m", "v1"]), ["after-old"]);
    assert_eq!(project.task_ids(&["list", "--search", "[p1]"]), ["tagged"]);
    assert_eq!(project.task_ids(&["list", "--archived"]), ["old"]);
    project.refuses(&["validate"], 1, "");
    project.refuses(&["note", "old", "More"], 1, "archive");
}

#[test]
fn missing_dependencies_and_cycles_are_refused() {
    let project = repository(&[]);
    for (id, after) in [("a", None), ("b", Some("a")), ("c", Some("b"))] {
        project.add_task(
            &[
                &["Step", "--id", id][..],
                &after.map_or(vec![], |after| vec!["--depends-on", after]),
            ]
            .concat(),
        );
    }
    let before = project.read(TASKS);
    project.refuses(&["add", "Step", "--depends-on", "z"], 1, "z does not exist");
    project.refuses(&["update", "a", "--depends-on", "c", "--note", "Unsaved"], 1, "a → c → b → a");
    project.refuses(&["update", "a", "--depends-on", "a"], 1, "a → a");
    project.refuses(&["start", "b"], 1, "waits for a");
    assert_eq!(project.read(TASKS), before);
    project.refuses(&["cancel", "a", "Not needed"], 0, "still wait for it: b");
    project.board(&["update", "b", "--drop-dependency", "a"]).exits(0);
    assert_eq!(project.task_ids(&["ready"]), ["b"]);
}

#[test]
fn a_chain_as_long_as_the_board_needs_no_deep_stack() {
    let link = |n: usize| json!({ "id": format!("n{n}"), "status": "planned", "depends_on": [format!("n{}", n + 1)] });
    let tasks: Vec<_> =
        (0..30_000).map(link).chain([json!({ "id": "n30000", "status": "planned" })]).collect();
    let project = repository(&[(TASKS, &json!({ "tasks": tasks }).to_string())]);
    project.refuses(&["update", "n30000", "--depends-on", "n0"], 1, "wait for each other");
    project.board(&["validate", "--strict"]).exits(0);
}

#[test]
fn a_claim_has_one_winner_and_an_owner_one_task() {
    let project = repository(&[]);
    let (first, second) = (project.add_task(&["First"]), project.add_task(&["Second"]));
    let codes: Vec<_> = std::thread::scope(|scope| {
        let (project, first) = (&project, &first);
        let claim = |n| {
            scope.spawn(move || {
                project.board(&["start", first, "--owner", &format!("agent-{n}")]).code
            })
        };
        (0..6)
            .map(claim)
            .collect::<Vec<_>>()
            .into_iter()
            .map(|claim| claim.join().unwrap())
            .collect()
    });
    let winner = format!("agent-{}", codes.iter().position(|code| *code == 0).unwrap());
    assert_eq!(
        (codes.iter().sum::<i32>(), &project.task(&first)["assigned_agent"]),
        (5, &json!(winner))
    );
    project.refuses(&["start", &second, "--owner", &winner], 1, "already has");
    assert_eq!(project.json(&["board", "start", &second])["assigned_agent"], "Dev");
    project.refuses(&["update", &first, "--status", "in-progress"], 1, "already in progress");

    project.board(&["block", &second, "No planks"]).exits(0);
    project.board(&["update", &first, "--status", "planned"]).exits(0);
    project.board(&["start", &first]).exits(0);
    assert_eq!(project.task_ids(&["list", "--owner", "dev", "--status", "in_progress"]), [first]);
    assert_eq!(project.task(&second)["notes"], "[blocked] No planks");
}

#[test]
fn decisions_and_requirements_are_linked_to_tasks() {
    let project = repository(&[]);
    let (id, other) = (project.add_task(&["Hull"]), project.add_task(&["Mast"]));
    let decision = project.json(&[
        "board",
        "decision",
        "add",
        "Use oak",
        "--rationale",
        "It lasts",
        "--task",
        &id[2..],
    ]);
    let requirement = project.json(&["board", "requirement", "add", "It floats", "--task", &id]);
    project.json(&[
        "board",
        "requirement",
        "update",
        requirement["id"].as_str().unwrap(),
        "--task",
        &other,
    ]);
    project.json(&[
        "board",
        "decision",
        "update",
        decision["id"].as_str().unwrap(),
        "--status",
        "revisit",
    ]);
    let shown = project.board(&["show", &id]).exits(0).stdout;
    assert!(shown.contains("(revisit) Use oak") && shown.contains("It floats"), "{shown}");
    assert_eq!(
        project.json(&["board", "decision", "list", "--task", &other])["decisions"],
        json!([])
    );
    assert_eq!(
        project.json(&["board", "requirement", "list"])["requirements"][0]["traces_to"],
        json!([id, other])
    );
    project.refuses(
        &["decision", "add", "Use elm", "--rationale", "Cheap", "--task", "nothing"],
        2,
        "no task",
    );
}

#[test]
fn the_overview_fits_a_terminal_and_defuses_control_characters() {
    let project = repository(&[]);
    let id = project.add_task(&[&format!("\u{1b}[2J{}", "船を直す ".repeat(40)), "-m", "v1"]);
    project.add_task(&["Launch", "--depends-on", &id, "-m", "v1"]);
    let shown = project.board(&["status"]).exits(0).stdout;
    let columns = |line: &str| {
        line.chars().map(|c| if c >= '\u{2e80}' && c != '\u{fffd}' { 2 } else { 1 }).sum::<usize>()
    };
    assert!(shown.lines().all(|line| columns(line) <= 80) && !shown.contains('\u{1b}'), "{shown}");
    for part in [
        "0 of 2 tasks done",
        "Ready (1)",
        &format!("after {id}"),
        "0/2  v1",
        &format!("baba board start {id}"),
    ] {
        assert!(shown.contains(part), "{part} in {shown}");
    }
}

#[test]
fn a_mirror_keeps_paths_readable() {
    let project = repository(&[]);
    project.add_task(&["Mend src/v2/hull7_Plan9.py:120", "--id", "a"]);
    project.board(&["sync", "--obsidian", "vault", "--apply"]).exits(0);
    assert!(project.read("vault/tasks/a.md").contains("src/v2/hull7_Plan9.py:120"));
}
