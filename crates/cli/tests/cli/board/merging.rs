//! Branches, work trees and clones that each change the board.

use serde_json::{Value, json};

use super::{TASKS, repository};
use crate::project::{Project, Run, run};

/// Runs each side's board commands on a branch of its own, and merges `left` into `right`.
fn merged(left: &[&[&str]], right: &[&[&str]]) -> (Project, Run) {
    let project = repository(&[("ROADMAP.md", "# Ours\n\nBy hand.\n")]);
    for id in ["a", "b"] {
        project.add_task(&["Base", "--id", id, "--gate", "true", "--note", "Old"]);
    }
    project.board(&["checkpoint", "Begun"]).exits(0);
    project.board(&["render"]).exits(0);
    project.commit();
    for (branch, commands) in [("left", left), ("right", right)] {
        project.git(&["checkout", "-qb", branch, "main"]);
        commands.iter().for_each(|args| drop(project.board(args).exits(0)));
        project.commit();
    }
    let outcome = run(project.command("git").args(["merge", "--no-edit", "left"]));
    (project, outcome)
}

#[test]
fn changes_to_different_tasks_fields_and_notes_merge() {
    let (project, outcome) = merged(
        &[
            &["add", "Left", "--id", "l"],
            &["update", "a", "-p", "1", "--note", "Left", "--file", "l.py"],
            &["complete", "b", "--verify"],
            &["checkpoint", "--next", "Sail"],
            &["render"],
        ],
        &[
            &["add", "Right", "--id", "r"],
            &["update", "a", "-m", "v1", "--note", "Right", "--file", "r.py"],
            &["verify", "a"],
            &["checkpoint", "Afloat"],
        ],
    );
    outcome.exits(0);
    let stored = project.stored(TASKS);
    assert_eq!(project.read(TASKS), format!("{stored:#}\n"));
    let a = &stored["tasks"][0];
    assert_eq!(
        [&a["priority"], &a["milestone"], &a["notes"], &a["files"]],
        [&json!("p1"), &json!("v1"), &json!("Old\nRight\nLeft"), &json!(["r.py", "l.py"])]
    );
    assert_eq!(project.task_ids(&["list"]), ["a", "r", "l"]);
    let handoff = project.stored(".project/handoff.json");
    assert_eq!(
        (&handoff["context"], &handoff["next_actions"]),
        (&json!("Afloat"), &json!(["Sail"]))
    );
    project.board(&["render", "--check"]).exits(1);
    project.board(&["render"]).exits(0);
    project.board(&["validate", "--strict"]).exits(0);
}

#[test]
fn a_true_conflict_is_shown_and_either_choice_is_a_whole_board() {
    let (project, outcome) = merged(
        &[&["update", "a", "-p", "1"], &["add", "Left", "--id", "l"]],
        &[&["update", "a", "-p", "2"]],
    );
    assert!(outcome.exits(1).stderr.contains("both sides changed tasks a priority"));
    project.refuses(&["add", "More"], 2, "merge conflict");
    let text = project.read(TASKS);
    let parts: Vec<_> = text
        .split("<<<<<<< ours\n")
        .flat_map(|p| p.split("=======\n"))
        .flat_map(|p| p.split(">>>>>>> theirs\n"))
        .collect();
    let [before, ours, theirs, after] = parts[..] else { panic!("{text}") };
    for (choice, priority) in [(ours, "p2"), (theirs, "p1")] {
        let board: Value = serde_json::from_str(&format!("{before}{choice}{after}")).unwrap();
        assert_eq!(
            (choice.lines().count(), &board["tasks"][0]["priority"], &board["tasks"][2]["id"]),
            (1, &json!(priority), &json!("l"))
        );
    }
    assert_eq!(
        merged(&[&["start", "a", "--owner", "one"]], &[&["start", "a", "--owner", "two"]]).1.code,
        1
    );
    assert_eq!(
        merged(&[&["cancel", "a"], &["archive"]], &[&["note", "a", "Still needed"]]).1.code,
        1
    );
}

#[test]
fn two_archives_merge() {
    let (project, outcome) = merged(
        &[&["cancel", "a"], &["archive"]],
        &[&["cancel", "b"], &["archive"], &["add", "New", "--id", "n"]],
    );
    outcome.exits(0);
    assert_eq!(
        (project.task_ids(&["list", "--all"]), project.task_ids(&["list", "--archived"]).len()),
        (vec!["n".to_owned()], 2)
    );
}

#[test]
fn boards_begun_apart_in_a_work_tree_and_a_clone_merge() {
    let project = repository(&[]);
    project.git(&["worktree", "add", "-q", "../tree", "-b", "tree"]);
    project.git(&["clone", "-q", ".", "../clone"]);
    for place in ["../tree", "../clone", "."] {
        project.add_task(&["Apart", "-C", place]);
        project.git(&["-C", place, "add", "-A"]);
        project.git(&["-C", place, "commit", "-qm", "Add a task"]);
    }
    project.git(&["merge", "--no-edit", "tree"]);
    project.git(&["-C", "../clone", "pull", "--no-rebase", "--no-edit"]);
    assert_eq!(project.task_ids(&["list", "-C", "../clone"]).len(), 3);
}

#[test]
fn without_the_program_git_still_shows_both_sides() {
    let (project, _) = merged(&[&["add", "Left"]], &[&["add", "Right"]]);
    project.git(&["reset", "-q", "--hard", "HEAD~"]);
    project.edit(".git/config", env!("CARGO_BIN_EXE_baba"), "/moved/away");
    project.edit(".git/config", " baba;", ";");
    run(project.command("git").args(["merge", "--no-edit", "left"])).exits(1);
    let text = project.read(TASKS);
    assert!(["<<<<<<<", "Left", "Right"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn no_line_of_a_note_or_a_handoff_is_lost() {
    let (project, outcome) = merged(
        &[
            &["note", "a", "Run 1:\nFAILED"],
            &["checkpoint", "Port"],
            &["complete", "b", "--verify"],
        ],
        &[
            &["note", "a", "Run 2:\nFAILED"],
            &["checkpoint", "Starboard"],
            &["complete", "b", "--verify"],
        ],
    );
    outcome.exits(0);
    assert_eq!(project.task("a")["notes"], "Old\nRun 2:\nFAILED\nRun 1:\nFAILED");
    assert_eq!(project.stored(".project/handoff.json")["context"], "Starboard\nPort");

    for note in ["Skipped", "Picked"] {
        project.board(&["note", "a", note]).exits(0);
        project.commit();
    }
    project.git(&["checkout", "-q", "main"]);
    project.git(&["cherry-pick", "right"]);
    assert_eq!(project.task("a")["notes"], "Old\nPicked");
}

#[test]
fn what_only_looks_mergeable_is_a_conflict_that_resolve_settles() {
    let (project, outcome) = merged(
        &[&["complete", "a", "--verify"], &["add", "Left", "--id", "l"]],
        &[&["update", "a", "--gate", "false"]],
    );
    assert!(outcome.exits(1).stderr.contains("one completed it"));
    project.refuses(&["list"], 2, "board resolve");
    project.board(&["resolve", "--ours"]).exits(0);
    assert_eq!(project.task_ids(&["ready"]), ["a", "b", "l"]);

    let (project, outcome) =
        merged(&[&["cancel", "a"], &["archive"]], &[&["complete", "a", "--verify"], &["archive"]]);
    outcome.exits(1);
    project.board(&["resolve", "--theirs"]).exits(0);
    assert_eq!(project.task("a")["status"], "cancelled");

    let (project, outcome) = merged(
        &[&["add", "Docs", "--id", "T-2", "--gate", "true"]],
        &[&["add", "Fares", "--id", "T-2"]],
    );
    assert!(outcome.exits(1).stderr.contains("T-2-theirs"));
    assert_eq!(
        (&project.task("T-2")["gate"], &project.task("T-2-theirs")["description"]),
        (&Value::Null, &json!("Docs"))
    );
}
