use super::{TEST, add_case, case, commit, eval, history, json, mend_twice, records};
use crate::project::Project;
use crate::run::has;

#[test]
fn only_a_commit_from_red_to_green_becomes_a_task() {
    let project = history();
    project.write("README.md", "# Calc\n");
    commit(&project, "Describe it");
    project.edit("calc.py", "a + b", "b + a");
    add_case(&project, &case("order", "add(2, 1)", 3));
    commit(&project, "Swap the operands");
    project.edit("calc.py", "b + a", "b + a + 0");
    add_case(&project, &case("wish", "twice(2)", 5));
    commit(&project, "Add a test that fails either way");
    let before = project.git(&["status", "--short"]);

    let mined = json(&project, &["mine", "--test", TEST]);
    assert_eq!((mined["tasks"].as_u64(), mined["commits"].as_u64()), (Some(1), Some(4)));
    has(mined["rejected"][0]["reason"].to_string(), "fails either way");
    has(mined["rejected"][1]["reason"].to_string(), "pass without the change");
    let task = &records(&project, "eval/tasks.jsonl")[0];
    assert_eq!(task["problem_statement"], "Mend add");
    has(task["FAIL_TO_PASS"][0].to_string(), "test_two");
    has(task["test_patch"].to_string(), "test_two");
    assert!(!task["patch"].to_string().contains("test_two"));
    assert_eq!(project.git(&["status", "--short"]), before + "?? eval/\n");
}

#[test]
fn mining_again_keeps_a_reworded_task_and_adds_the_new() {
    let project = history();
    json(&project, &["mine", "--test", TEST]);
    project.edit("eval/tasks.jsonl", "Mend add", "Sums are wrong");
    mend_twice(&project);
    assert_eq!(json(&project, &["mine", "--test", TEST])["new"], 1);
    let texts: Vec<_> = records(&project, "eval/tasks.jsonl");
    let texts: Vec<_> = texts.iter().map(|task| task["problem_statement"].clone()).collect();
    assert_eq!(texts, ["Sums are wrong", "Mend twice"]);
}

#[test]
fn named_commits_are_mined_and_tests_stands_for_their_own_files() {
    let project = history();
    project.write("test_other.py", "raise SystemExit(3)\n");
    commit(&project, "Break another suite");
    let wanted = mend_twice(&project);
    let mined = json(&project, &["mine", &wanted, "--test", &format!("{TEST} {{tests}}")]);
    assert_eq!(mined["tasks"], 1);
    assert_eq!(records(&project, "eval/tasks.jsonl")[0]["commit"], wanted);
}

#[test]
fn old_code_runs_in_the_sandbox() {
    let project = history();
    let outside = project.home().join("escaped");
    let test = format!("touch {}; {TEST}", outside.display());
    assert_eq!(json(&project, &["mine", "--test", &test])["tasks"], 1);
    assert!(!outside.exists());
}

#[test]
fn a_hang_without_the_change_is_not_waited_out() {
    let test = format!("{TEST} || sleep 200");
    assert_eq!(json(&history(), &["mine", "--test", &test])["tasks"], 1);
}

#[test]
fn a_flaky_test_makes_no_task() {
    let project = history();
    let test = format!("{TEST} && mkdir \"$TMPDIR/once\"");
    let mined = json(&project, &["mine", "--test", &test]);
    has(mined["rejected"][0]["reason"].to_string(), "flaky");
}

#[test]
fn what_cannot_be_mined_is_explained() {
    has(eval(&Project::with(&[]), &["mine", "--test", TEST]).exits(2).stderr, "git repository");
    let project = history();
    has(eval(&project, &["mine", "nowhere", "--test", TEST]).exits(2).stderr, "name commits");
    project.link("eval", project.home());
    has(eval(&project, &["mine", "--test", TEST]).exits(2).stderr, "eval is a link");
}
