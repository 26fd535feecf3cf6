//! Orders from another terminal, and a process that dies.

use rustix::process::Signal;

use super::*;
use crate::run::has;

#[test]
fn it_pauses_after_the_slice_takes_a_message_and_goes_on() {
    let project = board(&["a", "b"]);
    let running =
        start_held(&project, &mut command(&project, &format!("{}; cat > ~/prompt", held()), &[]));
    assert_eq!(wait_for_state(&project, "running")["current"], "a");
    has(
        project.baba(&["loop", "--agent", "true"]).exits(2).stderr,
        "a loop is running here already",
    );
    project.json(&["loop", "pause"]);
    project.write("../home/go", "");
    assert_eq!(fates(&wait_for_state(&project, "paused")), "a:candidate");
    assert_eq!(project.json(&["loop", "say", "Use oak"])["queued"], true);
    assert_eq!(project.json(&["loop", "say", "Use oak"])["queued"], false);
    project.json(&["loop", "resume"]);
    assert_eq!(fates(&ended(&project, &running.end().exits(0), "done")), "a:candidate b:candidate");
    assert_eq!(project.read("../home/prompt").matches("Use oak").count(), 1);
    project.baba(&["loop", "pause"]).exits(1);
}

#[test]
fn stop_ends_the_slice_at_once_and_keeps_its_work() {
    let project = board(&["a"]);
    let running = start_held(&project, &mut command(&project, &held(), &[]));
    assert_eq!(project.json(&["loop", "stop"])["stopped"], "stopped");
    let summary = ended(&project, &running.end().exits(0), "stopped");
    assert_eq!(files(&project, &summary), "README.md");
    project.git(&["apply", text(&summary["unfinished"][0])]);
    assert_eq!(project.read("a"), "made\n");
}

#[test]
fn stop_can_let_the_slice_finish() {
    let project = board(&["a", "b"]);
    let running = start_held(&project, &mut command(&project, &held(), &[]));
    project.json(&["loop", "stop", "--after-slice"]);
    project.write("../home/go", "");
    assert_eq!(fates(&ended(&project, &running.end(), "stopped")), "a:candidate");
}

#[test]
fn after_ctrl_c_or_a_kill_it_goes_on_with_the_files_as_they_were() {
    for signal in [Signal::INT, Signal::KILL] {
        let project = board(&["a"]);
        let worker = format!("echo $$ > ~/pid; {}", held());
        let running = start_held(&project, &mut command(&project, &worker, &[]));
        running.signal(signal);
        running.end();
        let process = format!("/proc/{}/cwd", project.read("../home/pid").trim());
        assert!(
            wait_until(|| std::fs::read_link(&process).is_err()),
            "the worker ends with the loop"
        );
        wait_for_state(&project, "interrupted");
        let other = run(&mut command(&project, "true", &["--deliver", "report-only"]));
        has(other.exits(2).stderr, "is unfinished");
        has(project.baba(&["loop"]).exits(2).stderr, "another kind of worker");
        assert_eq!(files(&project, &drive(&project, "true", &[], "done")), "README.md a");
    }
}

#[test]
fn stop_winds_up_a_loop_that_was_killed() {
    let project = board(&["a"]);
    drop(start_held(&project, &mut command(&project, &held(), &[])));
    let summary = ended(&project, &project.baba(&["loop", "stop", "--json"]).exits(0), "stopped");
    has(project.read(text(&summary["unfinished"][0])), "+made");
    has(project.baba(&["loop", "resume"]).exits(2).stderr, "no unfinished loop");
}

#[test]
fn a_kill_while_a_slice_is_settled_repeats_nothing() {
    let project = board(&["a"]);
    let summary = drive(&project, MAKE, &[], "done");
    let journal = format!(".agent/loop/{}/journal.jsonl", text(&summary["id"]));
    let whole = project.read(&journal);
    // The branch and the board have the slice, and the journal has half a line of it.
    project.write(&journal, &whole[..whole.find("\"settled\"").unwrap()]);
    let notes = project.task("a")["notes"].clone();
    let again = drive(&project, "exit 9", &[], "done");
    assert_eq!((&again["slices"], &again["branch"]), (&summary["slices"], &summary["branch"]));
    assert_eq!(project.task("a")["notes"], notes);

    project.write(&journal, whole.replacen("\"version\":1", "\"version\":2", 1));
    has(project.baba(&["loop", "status"]).exits(2).stderr, "upgrade baba");
}

#[test]
fn a_record_from_elsewhere_is_never_resumed() {
    let project = board(&["a"]);
    drop(start_held(&project, &mut command(&project, &held(), &[])));
    std::fs::remove_dir_all(project.home().join(".local/state/matryoshka/loops")).unwrap();
    has(project.baba(&["loop", "resume"]).exits(2).stderr, "no unfinished loop");
}

#[test]
fn a_task_that_a_person_cancels_meanwhile_is_not_delivered() {
    let project = board(&["a"]);
    let running = start_held(&project, &mut command(&project, &held(), &[]));
    project.json(&["board", "cancel", "a"]);
    project.write("../home/go", "");
    let summary = ended(&project, &running.end(), "done");
    assert_eq!(
        (fates(&summary), files(&project, &summary)),
        ("a:withdrawn".into(), "README.md".into())
    );
    assert_eq!(status(&project, "a"), "cancelled");
}

#[test]
fn a_branch_that_someone_has_checked_out_is_left_to_them() {
    let project = board(&["a"]);
    let running = start_held(&project, &mut command(&project, &held(), &[]));
    let first = project.json(&["loop", "status"])["branch"].clone();
    project.git(&["switch", "--quiet", text(&first)]);
    project.write("../home/go", "");
    let summary = ended(&project, &running.end(), "done");
    assert_eq!(summary["branch"], format!("{}-2", text(&first)));
    assert_eq!(files(&project, &summary), "README.md a");
    assert_eq!(project.git(&["status", "--short", "--untracked-files=no"]), "");
}
