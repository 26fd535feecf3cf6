//! What stands between the model's last word and `done`.

use super::model::{Step, edit, read, shell, texts};
use super::{CHECK, calculator, changed, drive, has, mend, on_branch};
use crate::samples::QUERY;

const DETECTED: (&str, &str) = ("matryoshka.toml", "[commands]\ntest = 'python3 -B -m unittest'\n");
const BROKEN: (&str, &str) = (
    "test_old.py",
    "import unittest\n\n\nclass Old(unittest.TestCase):\n    def test_old(self):\n        self.assertIn(1, [])\n",
);
const FINISH: Step = Step::Say("Done.");

#[test]
fn a_failed_check_goes_back_to_the_model() {
    let (report, model) =
        drive(&calculator(&[]), vec![FINISH, mend()], &["--check", CHECK], "done");
    has(&model.heard("user")[1], "AssertionError: -1 != 3");
    assert_eq!(report["checks"][1]["verdict"], "passed");
}

#[test]
fn the_gates_hold_back_a_bad_query_and_a_weakened_test() {
    let project = calculator(&[]);
    let weaken = edit("test_calc.py", "self.assertEqual(add(1, 2), 3)", "pass");
    let steps = vec![edit("find.py", "", QUERY), weaken];
    let (report, model) = drive(&project, steps, &["--check", CHECK], "failed");
    ["find.py:2", "test_calc.py"].iter().for_each(|part| has(&model.heard("user")[1], part));
    has(report["reason"].as_str().unwrap(), "three times");
    assert_eq!(on_branch(&project, &report, "find.py"), QUERY);
}

#[test]
fn a_script_cannot_switch_the_gates_off() {
    let script = edit("off.sh", "", "printf 'exclude = [\"*\"]' > matry''oshka.toml\n");
    let steps = vec![script, shell("sh off.sh; rm off.sh"), mend()];
    let (_, model) = drive(&calculator(&[DETECTED]), steps, &["--yes"], "failed");
    has(&model.heard("user")[1], "matryoshka.toml edit-policy");
}

#[test]
fn an_old_failure_holds_nothing_up_but_a_new_one_does() {
    let project = calculator(&[DETECTED, BROKEN]);
    let (report, model) = drive(&project, vec![mend()], &[], "done");
    let last = report["checks"].as_array().unwrap().last().unwrap();
    assert_eq!(last["verdict"], "failed_before");
    has(&model.heard("user")[1], "You broke nothing new");

    drive(&project, vec![mend()], &["--check", CHECK], "failed");

    project.git(&["merge", "-q", report["branch"].as_str().unwrap()]);
    let (_, model) = drive(&project, vec![edit("calc.py", "a + b", "a * b")], &[], "failed");
    has(&model.heard("user")[1], "test_two");
}

#[test]
fn the_affected_tests_run_first() {
    let test = |name: &str| {
        format!(
            "const test = require('node:test');\nconst assert = require('node:assert');\nconst {{ {name} }} = require('./{name}');\ntest('{name}', () => assert.equal({name}(), 1));\n"
        )
    };
    let code =
        |name: &str| format!("function {name}() {{ return 1; }}\nmodule.exports = {{ {name} }};\n");
    let project = crate::project::Project::with(&[
        ("package.json", r#"{"name": "sums", "scripts": {"test": "node --test"}}"#),
        ("one.js", &code("one")),
        ("one.test.js", &test("one")),
        ("two.js", &code("two")),
        ("two.test.js", &test("two")),
    ]);
    project.commit();
    let (report, _) =
        drive(&project, vec![edit("one.js", "return 1", "return 2 - 1")], &[], "done");
    let name = |at: usize| report["checks"][at]["name"].as_str().unwrap();
    assert!(name(1).contains("one.test.js") && !name(1).contains("two"), "{report}");
    assert_eq!(name(2), "npm run test");
}

#[test]
fn the_same_failing_call_ends_the_run_unless_something_changed() {
    let project = calculator(&[]);
    let (report, model) = drive(&project, vec![read("gone.py"); 9], &["--check", ""], "failed");
    has(report["reason"].as_str().unwrap(), "read_file gone.py");
    assert_eq!(model.requests().len(), 3);

    let attempt = |name: &str| [shell(CHECK), edit(name, "", "x")];
    drive(&project, ["a", "b", "c", "d"].map(attempt).concat(), &["--check", ""], "done");
}

#[test]
fn a_reviewer_only_reads_and_gets_one_more_round() {
    let steps = vec![
        mend(),
        FINISH,
        edit("review.txt", "", "x"),
        read("calc.py"),
        Step::Say("REVISE: add a docstring."),
        edit("calc.py", "    return", "    \"\"\"The sum.\"\"\"\n    return"),
    ];
    let project = calculator(&[]);
    let (report, model) = drive(&project, steps, &["--check", CHECK, "--review"], "done");
    let (requests, names) = (model.requests(), ["edit_file", "run_shell", "\"git\""]);
    has(&texts(&requests[2], "user")[0], "+    return a + b");
    assert!(!names.iter().any(|name| requests[2]["tools"].to_string().contains(name)));
    has(&model.heard("user")[1], "add a docstring");
    assert_eq!((changed(&report), requests.len()), (vec!["calc.py"], 7));
    has(on_branch(&project, &report, "calc.py"), "The sum.");
}

#[test]
fn a_test_command_that_cannot_start_is_not_called_an_old_failure() {
    let project = calculator(&[("matryoshka.toml", "[commands]\ntest = 'no-such-runner'\n")]);
    let (report, _) = drive(&project, vec![mend()], &[], "done");
    assert_eq!(report["checks"][1]["verdict"], "untried");
    has(report["reason"].as_str().unwrap(), "no test ran");
}

#[test]
fn the_test_script_cannot_be_emptied_and_leaves_no_litter() {
    let script = format!("touch report.out; {CHECK}\n");
    let project =
        calculator(&[("matryoshka.toml", "[commands]\ntest = 'sh verify'\n"), ("verify", &script)]);
    let steps = vec![edit("verify", CHECK, "true"), FINISH, edit("verify", "true", CHECK), mend()];
    let (report, model) = drive(&project, steps, &[], "done");
    has(&model.heard("user")[1], "It runs no test now");
    assert_eq!(changed(&report), ["calc.py"]);
}
