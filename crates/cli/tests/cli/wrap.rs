//! Which files `wrap` judges, and how a finding is accepted.

use serde_json::json;

use crate::project::Project;
use crate::samples::{QUERY, random};

const EMPTY_TEST: &str = "def test_nothing():\n    find(None, 'a')\n";

fn leak(seed: u64) -> String {
    format!("API_TOKEN = \"{}\"", random(seed, 32))
}

#[test]
fn tests_are_judged_when_asked_for_or_named_and_vendored_code_when_named() {
    let project = Project::with(&[
        ("a.py", QUERY),
        ("tests/test_a.py", &format!("{EMPTY_TEST}{QUERY}")),
        ("vendor/b.py", QUERY),
    ]);
    assert_eq!(project.wrap(&[]), ["a.py:2 sql"]);
    assert!(
        project.baba(&["wrap", "--dry-run"]).stdout.contains("--include-tests adds 1 test file.")
    );
    assert_eq!(
        project.wrap(&["--include-tests"]),
        ["a.py:2 sql", "tests/test_a.py:4 sql", "tests/test_a.py:1 assertion"]
    );
    assert_eq!(project.wrap(&["--gates", "assertion"]), ["tests/test_a.py:1 assertion"]);
    assert_eq!(
        project.wrap(&["tests", "./vendor/b.py"]),
        ["tests/test_a.py:4 sql", "vendor/b.py:2 sql"]
    );
    assert!(project.wrap(&["--exclude", "a.py"]).is_empty());
    assert!(project.baba(&["wrap", "gone.py"]).exits(2).stderr.contains("gone.py"));
    project.baba(&["wrap", "--gates", "tampering"]).exits(2);
}

#[test]
fn a_folder_elsewhere_is_the_repository_and_a_subfolder_keeps_its_settings() {
    let settings = "[wrap]\ninclude_tests = true\nassertions = [\"fi*\"]\n";
    let project = Project::with(&[
        ("src/a.py", QUERY),
        ("src/test_a.py", EMPTY_TEST),
        ("b.py", QUERY),
        ("matryoshka.toml", settings),
    ]);
    project.commit();
    assert_eq!(project.wrap(&["-C", "src"]), ["src/a.py:2 sql"]);
    assert_eq!(project.wrap(&["-C", "../home", "../demo"]), ["b.py:2 sql", "src/a.py:2 sql"]);
}

#[test]
fn an_ignored_env_file_counts_only_if_it_is_tracked() {
    let project =
        Project::with(&[(".env", &leak(1)), ("deploy/.env", &leak(2)), (".gitignore", ".env\n")]);
    project.commit();
    project.git(&["add", "-f", "deploy/.env"]);
    assert_eq!(project.wrap(&[]), ["deploy/.env:1 credential"]);
}

#[test]
fn what_cannot_be_judged_is_listed_and_never_counted_as_clean() {
    let deep = format!("cur.execute('SELECT a FROM b WHERE c = ' + {}x)", "(".repeat(50_000));
    let project = Project::with(&[
        ("big.py", &format!("{QUERY}data = '{}'\n", "a".repeat(600_000))),
        ("deep.py", &deep),
        ("notes.txt", ""),
    ]);
    project.write("blob.js", b"\x01\x00\x02\x03\x00");
    let report = project.json(&["wrap", "--dry-run", ".", "notes.txt"]);
    let files: Vec<_> =
        report["skipped"].as_array().unwrap().iter().map(|skipped| &skipped["file"]).collect();
    assert_eq!(files, ["big.py", "blob.js", "deep.py", "notes.txt"]);
    assert_eq!(
        [&report["files"], &report["skipped"][0]["reason"]],
        [&json!(0), &json!("it is larger than 500 KiB")]
    );
    assert_eq!(project.wrap(&["--max-file-size", "900"]), ["big.py:2 sql"]);
}

#[test]
fn encodings_and_syntax_errors_hide_nothing() {
    let text = format!("# Relatório\ndef broken(:\n    pass\n\n{QUERY}").replace('\n', "\r\n");
    let utf16: Vec<_> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.clone().into_bytes(), utf16, text.chars().map(|c| c as u8).collect()] {
        let project = Project::with(&[]);
        project.write("ação/A.PY", bytes);
        assert_eq!(project.wrap(&[]), ["ação/A.PY:6 sql"]);
    }
}

#[test]
fn a_comment_suppresses_only_its_own_rule_and_ours_needs_a_reason() {
    let built = |comment: &str| {
        format!(
            "def f(cur, a):\n    q = f\"SELECT b FROM c WHERE d = {{a}}\"  {comment}\n    cur.execute(q)\n"
        )
    };
    let secret = leak(1);
    let go = "func f(a string) {\n\t// #nosec G202 -- fixed names\n\tdb.Query(\"SELECT b FROM c WHERE d = \" + a)\n}\n";
    for (file, text, is_suppressed) in [
        ("a.py", built("# baba-ignore sql: `a` is one of three names"), true),
        ("a.py", built("# baba-ignore sql"), false),
        ("a.py", built("# baba-ignore credential: another gate"), false),
        ("a.py", built("# nosec"), true),
        ("a.py", built("# nosec B608"), true),
        ("a.py", built("# nosec B101"), false),
        ("a.py", built("# noqa: E501, S608"), true),
        ("a.py", built("# noqa: E501"), false),
        ("a.py", built("# takes a nanosecond"), false),
        ("a.py", built("; note = '# nosec'"), false),
        ("a.py", format!("# ruff: noqa: S608\n{}", built("")), true),
        ("a.py", format!("# baba-ignore hardcoded-credential: revoked\n{secret}"), true),
        ("a.py", format!("b = 1  # gitleaks:allow\n{secret}"), false),
        (".env", format!("{secret} # gitleaks:allow"), true),
        ("a.py", format!("# pragma: allowlist nextline secret\n{secret}"), true),
        ("a.go", go.to_owned(), true),
        (
            "a.test.js",
            "// eslint-disable-next-line jest/expect-expect\nit('a', () => { b(); });".into(),
            true,
        ),
        (
            "a.test.js",
            "// eslint-disable-next-line no-console\nit('a', () => { b(); });".into(),
            false,
        ),
    ] {
        let report =
            Project::with(&[(file, &text)]).json(&["wrap", "--dry-run", "--include-tests"]);
        let counts =
            [report["suppressed"].clone(), json!(report["findings"].as_array().unwrap().len())];
        assert_eq!(counts, [u8::from(is_suppressed), u8::from(!is_suppressed)], "{text}");
    }
    let project =
        Project::with(&[("a.py", &secret), (".gitleaksignore", "a.py:generic-api-key:1\n")]);
    assert!(project.wrap(&[]).is_empty());
}

#[test]
fn a_baseline_survives_moved_lines_and_files_and_lets_nothing_new_through() {
    let project = Project::with(&[("a.py", QUERY), ("b.py", &leak(1)), ("test_a.py", EMPTY_TEST)]);
    project.baba(&["wrap", "--include-tests", "--write-baseline", "--strict"]).exits(0);
    assert!(!project.read("matryoshka-baseline.json").contains(&random(1, 8)));

    project.write("a.py", format!("import os\n\n\n{QUERY}"));
    std::fs::rename(project.root().join("b.py"), project.root().join("c.py")).unwrap();
    assert_eq!(project.json(&["wrap", "--dry-run", "--include-tests"])["known"], 3);
    assert_eq!(project.wrap(&["--no-baseline"]).len(), 2);

    project.write("a.py", QUERY.repeat(2));
    project.write("c.py", leak(2));
    assert_eq!(project.wrap(&["--include-tests"]), ["a.py:4 sql", "c.py:1 credential"]);

    // A run that looks at less keeps what it did not look at.
    project.baba(&["wrap", "--write-baseline", "a.py"]).exits(0);
    assert_eq!(project.wrap(&["--include-tests"]), ["c.py:1 credential"]);
}

#[test]
fn a_damaged_or_newer_baseline_is_named() {
    for (text, cause) in [("<<<<<<<", "line 1"), ("{\"version\": 2}", "format 2")] {
        let run = Project::with(&[("matryoshka-baseline.json", text)]).baba(&["wrap"]).exits(2);
        assert!(
            run.stderr.contains("matryoshka-baseline.json") && run.stderr.contains(cause),
            "{run:?}"
        );
    }
}

#[test]
fn strict_fails_on_a_serious_finding_or_under_a_threshold() {
    let project =
        Project::with(&[("a.py", "def q(a):\n    return f\"SELECT b FROM c WHERE d = {a}\"\n")]);
    let report = project.json(&["wrap", "--dry-run", "--strict"]);
    assert_eq!(report["findings"][0]["severity"], "medium");
    assert_eq!([&report["maturityPercent"], &report["gateScore"], &report["score"]], [13, 96, 55]);
    assert!(
        project
            .baba(&["wrap", "--strict", "--threshold", "56"])
            .exits(1)
            .stderr
            .contains("score is 55")
    );
    project.write("a.py", QUERY);
    project.baba(&["wrap"]).exits(0);
    assert_eq!(
        project.baba(&["wrap", "--strict", "--json"]).exits(1).json()["passedStrict"],
        false
    );
}
