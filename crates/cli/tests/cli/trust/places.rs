//! A full disk, a shallow clone, other commands at the same time, and other programs' numbers.

use super::{MANIFEST, words};
use crate::project::Project;
use crate::run::has;

#[test]
fn with_no_room_a_command_says_so_and_changes_nothing() {
    let project = Project::with(&[MANIFEST, ("AGENTS.md", "# Ours\n\nAsk Ana first.\n")]);
    project.add_task(&["First", "--id", "first"]);
    project.commit();
    for (command, hint) in [
        ("fix --yes", "free space"),
        ("hook install", "free space"),
        ("config set wrap.threshold 70", "free space"),
        ("board add Second", "free space"),
        ("wrap", "--dry-run"),
    ] {
        has(project.without_room(&words(command)).exits(2).stderr, hint);
        assert_eq!(project.git(&["status", "--porcelain", "--", ".", ":!.matryoshka"]), "");
    }
    project.fix(&[]);
    has(project.read("AGENTS.md"), "Ask Ana first.");
    assert_eq!(project.task_ids(&["list"]), ["first"]);
}

#[test]
fn of_two_changes_at_once_each_is_made_or_refused() {
    let project = &Project::with(&[MANIFEST]);
    let settings = [("wrap.threshold", "70"), ("hooks.check", "true")];
    let runs = std::thread::scope(|scope| {
        let set = |(key, value)| scope.spawn(move || project.baba(&["config", "set", key, value]));
        settings.map(set).map(|thread| thread.join().unwrap())
    });
    assert!(runs.iter().any(|run| run.code == 0), "{runs:#?}");
    for ((_, value), run) in settings.iter().zip(runs) {
        assert_eq!(project.read("matryoshka.toml").contains(value), run.code == 0, "{run:#?}");
    }
}

#[test]
fn mining_a_shallow_clone_says_that_history_is_missing() {
    let (project, origin) = (Project::with(&[]), Project::with(&[MANIFEST]));
    origin.commit();
    origin.git(&["commit", "--allow-empty", "-qm", "Later"]);
    project.git(&["clone", "-q", "--depth=1", &format!("file://{}", origin.root().display()), "."]);
    let mine = words("eval mine --test true");
    has(project.baba(&mine).exits(0).stderr, "git fetch --unshallow");
    assert!(!origin.baba(&mine).exits(0).stderr.contains("shallow"));
}

#[test]
fn a_priority_that_was_saved_with_a_point_counts() {
    let tasks = r#"{"tasks": [{"id": "a", "description": "A", "status": "planned", "priority": 3},
        {"id": "b", "description": "B", "status": "planned", "priority": 2.0}]}"#;
    assert_eq!(Project::with(&[(".project/tasks.json", tasks)]).task_ids(&["ready"]), ["b", "a"]);
}
