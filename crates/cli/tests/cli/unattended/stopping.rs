//! Each way in which a loop ends by itself.

use super::*;
use crate::run::has;

/// Counts its calls in `$n`.
const COUNT: &str = "echo >> ~/calls; n=$(wc -l < ~/calls)";

fn calls(project: &Project) -> usize {
    project.read("../home/calls").len()
}

#[test]
fn with_nothing_ready_it_leaves_no_trace() {
    let project = board(&[]);
    project.add_task(&["Think it over", "--id", "vague"]);
    let summary = drive(&project, MAKE, &[], "done");
    assert!(summary["branch"].is_null() && !project.has(".project/handoff.json"));
    has(text(&summary["passed_over"][0]["reason"]), "it has no gate");
    has(
        project.baba(&["loop", "--milestone", "typo"]).exits(2).stderr,
        "no task has the milestone",
    );
}

#[test]
fn at_the_cap_on_slices_and_the_next_loop_builds_on_its_branch() {
    let project = board(&["a"]);
    add(&project, "b", &["--depends-on", "a"]);
    assert_eq!(fates(&drive(&project, MAKE, &["--max-slices", "1"], "max-slices")), "a:candidate");
    let fresh = drive(&project, MAKE, &["--fresh"], "done");
    assert_eq!(fresh["passed_over"][0]["reason"], "it waits for a");
    assert_eq!(files(&project, &drive(&project, MAKE, &[], "done")), "README.md a b");
}

#[test]
fn at_the_cap_on_time_with_the_work_so_far_kept() {
    let project = board(&["a"]);
    let summary = drive(&project, &held(), &["--max-time", "3s"], "max-time");
    assert_eq!(
        (files(&project, &summary), status(&project, "a")),
        ("README.md".into(), "planned".into())
    );
    if project.has("../home/at-work") {
        has(project.read(text(&summary["unfinished"][0])), "+made");
    }
}

#[test]
fn a_worker_that_hangs_uses_up_a_try() {
    let project = board(&["a"]);
    let summary = drive(&project, &held(), &["--slice-time", "1s", "--tries", "1"], "done");
    assert_eq!(fates(&summary), "a:blocked");
    has(text(&summary["slices"][0]["failure"]), "stopped after 1 s");
}

#[test]
fn at_the_cap_on_money_that_a_worker_reports() {
    let project = board(&["a", "b", "c"]);
    let worker =
        format!(r#"{MAKE}; echo {{max_cost}} >> ~/allowed; echo '{{"cost": 2}}' > {{usage_file}}"#);
    let summary = drive(&project, &worker, &["--max-total-cost", "4"], "max-cost");
    assert_eq!(
        (fates(&summary), summary["cost"].as_f64()),
        ("a:candidate b:candidate".into(), Some(4.0))
    );
    assert_eq!(project.read("../home/allowed"), "4\n2\n");
}

#[test]
fn when_nothing_progresses() {
    let project = board(&["a", "b", "c"]);
    let summary = drive(&project, "true", &["--tries", "2", "--max-idle", "3"], "no-progress");
    assert_eq!(fates(&summary), "a:retry a:blocked b:retry");
}

#[test]
fn before_a_slice_that_the_disk_has_no_room_for() {
    let project = board(&["a"]);
    let summary = drive(&project, "touch ~/ran", &["--min-disk", "999999999999"], "disk");
    has(text(&summary["reason"]), "MB of disk are free");
    assert!(!project.has("../home/ran"));
}

#[test]
fn three_identical_failures_pause_it_until_it_is_resumed() {
    let project = board(&["a"]);
    let worker =
        format!("{COUNT}; [ -e ~/key ] || {{ echo \"bad key in call_$n\"; exit 1; }}; {MAKE}");
    let paused = drive(&project, &worker, &[], "paused");
    assert_eq!((calls(&project), fates(&paused)), (3, String::new()));
    project.write("../home/key", "");
    let resumed = ended(&project, &project.baba(&["loop", "resume", "--json"]).exits(0), "done");
    assert_eq!((&resumed["id"], fates(&resumed)), (&paused["id"], "a:candidate".into()));
}

#[test]
fn after_three_failures_that_differ() {
    let project = board(&["a"]);
    drive(&project, &format!("{COUNT}; exit $n"), &[], "worker-failing");
    assert_eq!((calls(&project), status(&project, "a")), (3, "planned".into()));
}

#[test]
fn a_transient_error_is_retried_ten_times_and_mentioned_once() {
    let project = board(&["a"]);
    let worker = |until| {
        format!(
            "{COUNT}; [ $n -gt {until} ] || {{ echo 'API Error: 529 Overloaded'; exit 1; }}; {MAKE}"
        )
    };
    let first = run(&mut command(&project, &worker(20), &[])).exits(1);
    ended(&project, &first, "retry-exhausted");
    assert_eq!((calls(&project), first.stderr.matches("trying again").count()), (11, 1));
    assert_eq!(fates(&drive(&project, &worker(20), &[], "done")), "a:candidate");
}

#[test]
fn it_sleeps_until_a_quota_resets_or_stops_if_that_is_too_late() {
    let project = board(&["a"]);
    let worker = |wait| {
        format!(
            "{COUNT}; [ $n -gt 3 ] && {{ {MAKE}; }} || echo \"You've hit your usage limit. Try again in {wait}.\""
        )
    };
    has(text(&drive(&project, &worker("3 days"), &[], "quota")["reason"]), "72 h");

    let sleeper = Background::start(&mut command(&project, &worker("2 hours"), &[]));
    has(text(&wait_for_state(&project, "sleeping")["reason"]), "usage limit");
    project.json(&["loop", "stop"]);
    ended(&project, &sleeper.end(), "stopped");
    assert_eq!(calls(&project), 2);

    assert_eq!(fates(&drive(&project, &worker("1s"), &["--tries", "1"], "done")), "a:candidate");
}

#[test]
fn on_a_board_that_is_damaged_meanwhile_and_goes_on_once_it_is_mended() {
    let project = board(&["a"]);
    let running = start_held(&project, &mut command(&project, &held(), &[]));
    let whole = project.read(".project/tasks.json");
    project.write(".project/tasks.json", "{ \"tasks\": [");
    project.write("../home/go", "");
    has(text(&ended(&project, &running.end().exits(1), "error")["reason"]), "tasks.json");
    project.write(".project/tasks.json", whole);
    assert_eq!(
        fates(&drive(&project, "exit 9", &[], "done")),
        "a:candidate",
        "the work is not done twice"
    );
}
