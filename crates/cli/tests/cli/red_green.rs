//! `wrap --since REF --red-green`, in the real sandbox.
#![cfg(target_os = "linux")]

use serde_json::Value;

use crate::project::{Project, Run, run};
use crate::verified::{TEST, WEIGHTS, lacks, with_tools};

const TESTS: &str = "tests/test_weights.py";
const SKIPS_NEGATIVES: &str = "def total(grams):\n    return sum(g for g in grams if g > 0)\n";
const PROVING: &str =
    "\n    def test_negative(self):\n        self.assertEqual(total([1, -1]), 1)\n";
const VACUOUS: &str = "\n    def test_empty(self):\n        self.assertEqual(total([]), 0)\n";

fn committed(files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    project.commit();
    project
}

fn depot() -> Project {
    let settings = "[commands]\ntest = \"python3 -m unittest\"\n";
    committed(&[
        ("depot/weights.py", WEIGHTS),
        ("tests/__init__.py", ""),
        (TESTS, TEST),
        ("matryoshka.toml", settings),
    ])
}

fn wrap(project: &Project, flags: &[&str]) -> Run {
    run(with_tools(project)
        .args(["wrap", "--since", "main", "--red-green", "--dry-run"])
        .args(flags))
}

/// Asserts the exit code and the status, and returns the messages of the findings.
#[track_caller]
fn ends(project: &Project, flags: &[&str], code: i32, status: &str) -> Vec<String> {
    let before = project.contents();
    let report = wrap(project, &[&["--json"], flags].concat()).exits(code).json();
    assert_eq!(report["redGreen"]["status"], status, "{report:#}");
    assert_eq!(project.contents(), before);
    let own = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["rule"] == "red-green");
    own.map(|finding: &Value| finding["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_test_that_needs_the_change_proves_it_committed_or_not() {
    let project = depot();
    project.git(&["switch", "-qc", "work"]);
    project.write("depot/weights.py", SKIPS_NEGATIVES);
    project.write(TESTS, format!("{TEST}{PROVING}"));
    ends(&project, &[], 0, "proven");
    project.git(&["commit", "-qam", "Skip"]);
    ends(&project, &["--sandbox", "auto"], 0, "proven");
}

#[test]
fn each_added_test_is_judged_by_itself() {
    let project = depot();
    project.write("depot/weights.py", SKIPS_NEGATIVES);
    let passes = ["test `Weights.test_empty` passes without the change, or is not run"];
    for added in [VACUOUS.to_owned(), format!("{PROVING}{VACUOUS}")] {
        project.write(TESTS, format!("{TEST}{added}"));
        assert_eq!(ends(&project, &[], 1, "failed"), passes);
    }
    let sarif = wrap(&project, &["--format", "sarif"]).exits(1).json();
    assert_eq!(sarif["runs"][0]["results"][0]["ruleId"], "red-green");
    project.edit(
        TESTS,
        "    def test_empty",
        "    # baba-ignore red-green: it pins what must stay\n    def test_empty",
    );
    ends(&project, &[], 0, "proven");
}

#[test]
fn a_runner_that_insists_on_colours_is_read_alike() {
    let project = depot();
    let colours = "said=$(python3 -m unittest 2>&1); code=$?\n\
        echo \"$said\" | sed \"s/^FAIL/$(printf '\\033[31m')&/\"; exit $code\n";
    project.write("check.sh", colours);
    project.commit();
    project.write("depot/weights.py", SKIPS_NEGATIVES);
    project.write(TESTS, format!("{TEST}{PROVING}{VACUOUS}"));
    let passes = ["test `Weights.test_empty` passes without the change, or is not run"];
    assert_eq!(ends(&project, &["--test", "sh check.sh"], 1, "failed"), passes);
}

#[test]
fn a_test_must_pass_with_the_change() {
    let project = depot();
    project.write("depot/weights.py", WEIGHTS.replace("sum(grams)", "sum(list(grams))"));
    project.write(TESTS, format!("{TEST}{PROVING}"));
    assert_eq!(
        ends(&project, &[], 1, "failed"),
        ["test `Weights.test_negative` fails with the change"]
    );
}

#[test]
fn untracked_files_are_part_of_the_change() {
    let project = depot();
    project.write("depot/pounds.py", WEIGHTS);
    project.write(
        "tests/test_pounds.py",
        TEST.replace("weights", "pounds").replace("test_total", "test_pounds"),
    );
    ends(&project, &[], 0, "proven");
}

#[test]
fn an_edited_test_can_prove_it_and_a_moved_one_is_not_new() {
    let project = depot();
    project.write("depot/weights.py", SKIPS_NEGATIVES);
    project.git(&["mv", TESTS, "tests/test_scale.py"]);
    assert_eq!(ends(&project, &[], 0, "no-tests"), ["the change has no test"]);
    project.git(&["mv", "tests/test_scale.py", TESTS]);
    project.edit(TESTS, "[1, 2]", "[1, 2, -4]");
    ends(&project, &[], 0, "proven");
}

#[test]
fn a_change_of_tests_only_must_pass() {
    let project = depot();
    assert!(ends(&project, &[], 0, "no-tests").is_empty());
    project.write("NOTES.md", "More tests.\n");
    project.write(TESTS, format!("{TEST}{VACUOUS}"));
    ends(&project, &[], 0, "tests-only");
    project.write(TESTS, format!("{TEST}{PROVING}"));
    ends(&project, &[], 1, "failed");
}

#[test]
fn tests_that_cannot_run_here_are_untried() {
    let project = depot();
    project.write("depot/weights.py", SKIPS_NEGATIVES);
    project.write(TESTS, format!("{TEST}{PROVING}"));
    for flags in [
        &["--test", "no-such-runner"][..],
        &["--test", "ls no-such-database"],
        &["--test", "sleep 600", "--timeout", "1"],
    ] {
        assert!(ends(&project, flags, 2, "untried").is_empty());
    }
    project.baba(&["wrap", "--red-green"]).exits(2);
    project.baba(&["wrap", "--since", "main", "--sandbox", "auto"]).exits(2);
}

#[test]
fn a_plain_script_is_judged_as_a_whole() {
    let project = committed(&[("unit.sh", "echo pounds\n")]);
    project.write("unit.sh", "echo grams\n");
    project.write("tests/unit.sh", "[ \"$(sh unit.sh)\" = grams ]\n");
    ends(&project, &["--test", "sh tests/unit.sh"], 0, "proven");
    project.write("tests/unit.sh", "[ -n \"$(sh unit.sh)\" ]\n");
    ends(&project, &["--test", "sh tests/unit.sh"], 1, "failed");
}

#[test]
fn pytest_goes_on_past_a_file_that_cannot_be_imported() {
    if lacks(&["pytest"]) {
        return;
    }
    let project = depot();
    project.write("depot/pounds.py", WEIGHTS);
    project.write(
        "tests/test_pounds.py",
        "from depot.pounds import total\n\n\ndef test_pounds():\n    assert total([1]) == 1\n",
    );
    project.write(TESTS, format!("{TEST}{VACUOUS}"));
    let messages = ends(&project, &["--test", "pytest"], 1, "failed");
    assert!(messages.len() == 1 && messages[0].contains("test_empty"), "{messages:?}");
}

#[test]
fn inline_rust_tests_stay_while_their_file_goes_back() {
    if lacks(&["cargo"]) {
        return;
    }
    let library = |body: &str, test: &str| {
        format!(
            "pub fn half(n: u32) -> u32 {{\n    {body}\n}}\n\n#[cfg(test)]\nmod tests {{\n    use super::*;\n{test}}}\n"
        )
    };
    let test = |n, half| {
        format!(
            "\n    #[test]\n    fn halves_{n}() {{\n        assert_eq!(half({n}), {half});\n    }}\n"
        )
    };
    let manifest = "[package]\nname = \"scale\"\nedition = \"2021\"\n";
    let project =
        committed(&[("Cargo.toml", manifest), ("src/lib.rs", &library("n / 2", &test(2, 1)))]);
    project.write("src/lib.rs", library("n / 2", &(test(2, 1) + &test(4, 2))));
    ends(&project, &[], 0, "tests-only");
    project.write("src/lib.rs", library("n.div_ceil(2)", &(test(2, 1) + &test(3, 2))));
    ends(&project, &[], 0, "proven");
    project.write("src/lib.rs", library("n.div_ceil(2)", &(test(3, 2) + &test(4, 2))));
    assert_eq!(
        ends(&project, &[], 1, "failed"),
        ["test `tests::halves_4` passes without the change, or is not run"]
    );

    project.write("src/lib.rs", format!("pub mod up;\n{}", library("n / 2", &test(2, 1))));
    project.write("src/up.rs", library("n.div_ceil(2)", &test(3, 2)));
    ends(&project, &[], 0, "proven");
}

#[test]
fn node_and_go_tests_are_told_apart_by_name() {
    let node = |body: &str| {
        format!(
            "const assert = require('assert');\nconst {{ test }} = require('node:test');\nconst half = require('../half');\n{body}"
        )
    };
    let go =
        |body: &str| format!("package scale\n\nimport \"testing\"\n\nvar _ *testing.T\n{body}");
    let go_test = |name, n| {
        format!("\nfunc {name}(t *testing.T) {{\n\tif Half({n}) != 2 {{\n\t\tt.Fail()\n\t}}\n}}\n")
    };
    let node_test = |name, n| format!("test('{name}', () => {{ assert.equal(half({n}), 2); }});\n");
    for (program, manifest, code, tests) in [
        (
            "node",
            ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
            ("half.js", "module.exports = (n) => Math.floor((n + 0) / 2);\n"),
            ("test/half.test.js", node(&(node_test("halves odd", 3) + &node_test("halves", 4)))),
        ),
        (
            "go",
            ("go.mod", "module scale\n\ngo 1.20\n"),
            ("half.go", "package scale\n\nfunc Half(n int) int { return (n + 0) / 2 }\n"),
            ("half_test.go", go(&(go_test("TestHalvesOdd", 3) + &go_test("TestHalves", 4)))),
        ),
    ] {
        if !lacks(&[program]) {
            let project = committed(&[manifest, code]);
            project.edit(code.0, "+ 0", "+ 1");
            project.write(tests.0, tests.1);
            let messages = ends(&project, &[], 1, "failed");
            assert!(messages.len() == 1 && messages[0].contains("alves` passes"), "{messages:?}");
        }
    }
}
