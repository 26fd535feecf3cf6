//! What `wrap` prints and writes, and `explain`.

use serde_json::Value;

use crate::project::Project;
use crate::samples::{QUERY, random};

#[test]
fn a_finding_is_shown_in_its_line() {
    let project =
        Project::with(&[("keys.py", &format!("if x:\n\tAPI_KEY = \"{}\"  # é\n", random(1, 32)))]);
    let expected = "\
critical[hardcoded-credential]: `API_KEY` holds a random-looking literal
 --> keys.py:2:13
  |
2 | API_KEY = \"****\"
  |            ^^^^
  = help: Revoke it, and read `os.environ[\"API_KEY\"]`.

1 finding in 1 file: 1 critical.
Harness² score: 49/100 (maturity 13%, gates 85/100)
";
    let shown = project.baba(&["wrap"]).exits(0).stdout;
    assert!(shown.starts_with(expected), "{shown}");
}

#[test]
fn no_format_shows_a_secret_even_in_another_gates_finding() {
    let secret = random(2, 32);
    let line = format!(
        "def f(a):\n    connect(password=\"{secret}\").execute(f\"SELECT b FROM c WHERE d = {{a}} AND e = '{secret}'\")\n"
    );
    let project = Project::with(&[("a.py", &line)]);
    for gates in ["sql", "sql,credential"] {
        for format in ["text", "json", "sarif", "github"] {
            let shown =
                project.baba(&["wrap", "--gates", gates, "--format", format]).exits(0).stdout
                    + &project.read("DIAGNOSTIC.md");
            assert!(
                shown.contains("sql-interpolation") && !shown.contains(&secret[..6]),
                "{shown}"
            );
        }
    }
}

#[test]
fn the_diagnostic_is_bounded_ordered_and_repeatable() {
    let project = Project::with(&[("a_test.py", "def test_a():\n    pass\n")]);
    for number in 0..200 {
        project.write(&format!("src/m{number:03}.py"), QUERY);
    }
    project.baba(&["wrap", "--include-tests"]).exits(0);
    let report = project.read("DIAGNOSTIC.md");
    let shown = report.matches("sql-interpolation (call)").count();
    assert!((1200..=1500).contains(&baba_tokens::count(&report)), "{report}");
    assert!(
        report.contains(&format!(
            "{} more are not shown: `baba wrap --include-tests --json`",
            201 - shown
        )),
        "{report}"
    );
    assert!(
        report.contains("### critical\n\n- `src/m000.py:2`")
            && report.contains("## Action plan\n\n1. "),
        "{report}"
    );
    assert!(!report.contains(project.root().to_str().unwrap()));
    project.baba(&["wrap", "--include-tests", "-o", "again.md"]).exits(0);
    assert_eq!(project.read("again.md"), report);
}

#[test]
fn someone_elses_diagnostic_is_not_overwritten() {
    let project = Project::with(&[("DIAGNOSTIC.md", "# Outage notes\n")]);
    assert!(project.baba(&["wrap"]).exits(0).stderr.contains("left alone"));
    assert_eq!(project.read("DIAGNOSTIC.md"), "# Outage notes\n");
}

#[test]
fn sarif_has_what_code_scanning_needs() {
    let project = Project::with(&[("my dir/é.py", &QUERY.repeat(2))]);
    project.baba(&["wrap", "--format", "sarif", "--output", "out.sarif"]).exits(0);
    let log: Value = serde_json::from_str(&project.read("out.sarif")).unwrap();
    let (run, results) = (&log["runs"][0], &log["runs"][0]["results"]);
    assert_eq!(log["version"], "2.1.0");
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], results[0]["ruleId"]);
    assert_eq!(run["tool"]["driver"]["rules"][0]["properties"]["tags"][1], "external/cwe/cwe-089");
    let place = &results[0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "my%20dir/%C3%A9.py");
    assert_eq!([&place["region"]["startLine"], &place["region"]["startColumn"]], [2, 5]);
    assert_ne!(results[0]["partialFingerprints"], results[1]["partialFingerprints"]);
}

#[cfg(unix)]
#[test]
fn a_file_name_cannot_add_a_workflow_command() {
    let project = Project::with(&[("a,b\n::stop.py", QUERY)]);
    let shown = project.baba(&["wrap", "--format", "github"]).exits(0).stdout;
    assert!(
        shown.starts_with("::error file=a%2Cb%0A%3A%3Astop.py,line=2,col=5,")
            && shown.lines().count() == 1,
        "{shown}"
    );
}

#[test]
fn each_rules_bad_example_is_found_and_its_good_one_is_not() {
    for rule in baba_gates::RULES {
        let explained = Project::with(&[]).json(&["explain", rule.gate.name()]);
        let [good, bad] = ["good", "bad"].map(|kind| explained[kind].as_str().unwrap());
        let project = Project::with(&[(rule.example_file, good)]);
        project.commit();
        assert!(project.wrap(&["--include-tests"]).is_empty(), "{good}");
        project.write(
            rule.example_file,
            bad.replace("<32 random letters and digits>", &random(3, 32)),
        );
        let found = project.wrap(&["--since", "HEAD", "--gates", rule.id]);
        assert!(found.len() == 1 && found[0].ends_with(rule.gate.name()), "{bad}: {found:?}");
    }
    assert!(
        Project::with(&[])
            .baba(&["explain", "nothing"])
            .exits(2)
            .stderr
            .contains("sql-interpolation")
    );
}

#[test]
fn weak_or_unnamed_secrets_beside_a_finding_are_not_shown() {
    let (strong, other) = (random(4, 32), random(5, 20));
    let project = Project::with(&[
        (
            "a.py",
            &format!("k = {{'pwd': 'hunter2', 'token': '{strong}', 'password': 'hunter3'}}\n"),
        ),
        ("b.py", "connect(password='hunter4').execute(f'SELECT a FROM b WHERE c = {d}')\n"),
        (".env", &format!("TOKEN={strong} # old({other})\n")),
    ]);
    let shown = project.baba(&["wrap"]).exits(0).stdout;
    assert!(
        shown.contains("3 findings") && !shown.contains("hunter") && !shown.contains(&other),
        "{shown}"
    );
}

#[test]
fn a_tests_name_is_not_taken_for_a_secret() {
    let project =
        Project::with(&[("tests/a.rs", "#[test]\nfn pnpm_yarn_and_bun() {\n    go();\n}\n")]);
    let report = project.json(&["wrap", "--dry-run", "--include-tests"]);
    assert_eq!(report["findings"][0]["message"], "test `pnpm_yarn_and_bun` asserts nothing");
}

#[test]
fn output_keeps_a_copy_of_what_is_no_report() {
    let project = Project::with(&[("app.py", QUERY), ("AGENTS.md", "Read `src/gone.py`.\n")]);
    for (count, command) in [(1, &["wrap"][..]), (2, &["agents", "audit"])] {
        project.write("notes.md", format!("# Mine {count}\n"));
        for format in ["text", "sarif", "github", "text", "json", "text"] {
            let run = project.baba(&[command, &["--format", format, "-o", "notes.md"]].concat());
            assert!(!project.read("notes.md").contains("Mine"), "{run:?}");
        }
        assert_eq!(project.read(&format!("notes.md.~{count}~")), format!("# Mine {count}\n"));
        assert!(!project.has(&format!("notes.md.~{}~", count + 1)));
    }
}

#[test]
fn a_clean_run_says_what_it_wrote_and_could_not_read() {
    let said = Project::with(&[("Cart.java", "class Cart {}\n")]).baba(&["wrap"]).exits(0).stdout;
    assert!(said.contains("Wrote DIAGNOSTIC.md") && said.contains("The gates read"), "{said}");
}
