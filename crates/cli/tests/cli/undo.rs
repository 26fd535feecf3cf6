//! Taking a run back, whole or interrupted.

use std::process::Stdio;

use crate::samples::{depot, rules};

#[test]
fn undo_goes_back_one_changing_run_at_a_time() {
    let project = depot(&[("CLAUDE.md", &rules(100)), (".cursorrules", "Use tabs.\r\n")]);
    project.commit();
    let original = project.contents();
    project.fix(&["--skip", "ci"]);
    let first = project.contents();
    project.fix(&["--ci"]);

    assert!(project.baba(&["fix", "--undo", "--dry-run"]).exits(0).stdout.contains("-name: CI"));
    project.json(&["fix", "--undo"]);
    assert_eq!(project.contents(), first);
    project.json(&["fix", "--undo"]);
    assert_eq!(project.contents(), original);
    assert!(!project.has(".claude") && project.git(&["status", "--porcelain"]).is_empty());
    project.baba(&["fix", "--undo"]).exits(1);
}

#[test]
fn undo_refuses_to_discard_a_later_edit() {
    let project = depot(&[]);
    project.fix(&[]);
    project.edit("AGENTS.md", "# depot", "# Mine");
    let edited = project.contents();
    assert!(project.baba(&["fix", "--undo"]).exits(1).stderr.contains("later edits to AGENTS.md"));
    assert_eq!(project.contents(), edited);
}

#[test]
fn a_kill_at_any_step_leaves_whole_files_and_can_be_undone_or_finished() {
    let team = [("CLAUDE.md", &*rules(100)), (".cursorrules", "Use tabs.\n")];
    let reference = depot(&team);
    let original = reference.contents();
    reference.fix(&[]);
    let finished = reference.contents();

    let steps = [
        ".matryoshka/undo/000001/journal.json",
        ".agents",
        ".agents/skills/depot",
        "AGENTS.md",
        ".claude/skills",
    ];
    for (index, step) in steps.into_iter().chain(steps).enumerate() {
        let project = depot(&team);
        let mut command = project.command(env!("CARGO_BIN_EXE_baba"));
        let mut child = command.args(["fix", "--yes"]).stdout(Stdio::null()).spawn().unwrap();
        while !project.has(step) && child.try_wait().unwrap().is_none() {
            std::hint::spin_loop();
        }
        child.kill().unwrap();
        child.wait().unwrap();

        for (path, bytes) in project.contents() {
            assert!(
                [&original, &finished].iter().any(|state| state.get(&path) == Some(&bytes)),
                "{path}"
            );
        }
        if index % 2 == 0 {
            project.json(&["fix", "--undo"]);
            assert_eq!(project.contents(), original);
        } else {
            project.fix(&[]);
            assert_eq!(project.contents(), finished);
        }
    }
}

#[test]
fn state_that_came_with_the_clone_is_refused() {
    let project = depot(&[(".matryoshka/undo/000001/journal.json", "{}")]);
    project.commit();
    for args in [["fix", "--undo"], ["fix", "--yes"]] {
        assert!(project.baba(&args).exits(2).stderr.contains("tracked by git"));
    }
    assert!(!project.has("AGENTS.md"));
}

#[cfg(unix)]
#[test]
fn state_behind_a_link_is_refused() {
    let project = depot(&[]);
    project.link(".matryoshka", project.home());
    assert!(project.baba(&["fix", "--yes"]).exits(2).stderr.contains("link"));
    assert_eq!(std::fs::read_dir(project.home()).unwrap().count(), 0);
}

#[test]
fn a_damaged_ledger_stops_writing_but_not_reading() {
    let project = depot(&[(".agents/generated.toml", "<<<<<<< HEAD\n")]);
    assert!(project.baba(&["scan"]).exits(0).stderr.contains("generated.toml"));
    assert!(project.baba(&["fix", "--yes"]).exits(2).stderr.contains("take either side"));
}
