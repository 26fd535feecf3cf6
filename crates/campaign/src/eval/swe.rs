//! What is peculiar to SWE-bench and SWE-bench Pro.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use baba_profile::quote;
use regex::Regex;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::Task;

pub(super) const SETUP: &str = "python3 -m venv .venv && .venv/bin/pip install --editable . pytest";

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Pro {
    pub requirements: Option<String>,
    pub interface: Option<String>,
    pub repo_language: Option<String>,
    #[serde(deserialize_with = "names")]
    pub selected_test_files_to_run: Vec<String>,
    pub before_repo_set_cmd: Option<String>,
}

impl Pro {
    pub fn is_there(&self) -> bool {
        self.repo_language.is_some()
            || self.before_repo_set_cmd.is_some()
            || !self.selected_test_files_to_run.is_empty()
    }
}

/// A list, or a string that holds one as JSON or as Python prints it.
pub(super) fn names<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a list of names")]
    enum Names {
        List(Vec<String>),
        Text(String),
    }
    match Option::deserialize(from)? {
        None => Ok(Vec::new()),
        Some(Names::List(names)) => Ok(names),
        Some(Names::Text(text)) => {
            let names = serde_json::from_str(&text).ok().or_else(|| python_list(&text));
            names.ok_or_else(|| D::Error::custom("a list of tests is neither JSON nor Python"))
        }
    }
}

fn python_list(text: &str) -> Option<Vec<String>> {
    let mut chars = text.trim().strip_prefix('[')?.strip_suffix(']')?.chars();
    let mut names = Vec::new();
    while let Some(mark) = chars.find(|c| *c != ',' && !c.is_whitespace()) {
        ['\'', '"'].contains(&mark).then_some(())?;
        let mut name = String::new();
        loop {
            match chars.next()? {
                '\\' => name.push(match chars.next()? {
                    'n' => '\n',
                    't' => '\t',
                    other => other,
                }),
                c if c == mark => break,
                c => name.push(c),
            }
        }
        names.push(name);
    }
    Some(names)
}

/// Of a Python instance. `files` are the test files that its patch changes.
pub(super) fn test_command(task: &Task, files: &[String]) -> Option<String> {
    let listed = task.fail_to_pass.iter().chain(&task.pass_to_pass);
    let named: BTreeSet<_> = listed.filter_map(|name| Some(name.split_once("::")?.0)).collect();
    let selected = task.pro.selected_test_files_to_run.iter().chain(files).map(String::as_str);
    let mut files: BTreeSet<_> = if named.is_empty() { selected.collect() } else { named };
    files.retain(|file| file.ends_with(".py") && !file.starts_with('-'));
    let words = |word: fn(&str) -> String| {
        files.iter().map(|file| quote(&word(file)).into_owned()).collect::<Vec<_>>().join(" ")
    };
    match &*task.repo {
        _ if files.is_empty() => None,
        "django/django" => {
            let label = |file: &str| {
                file.trim_start_matches("tests/").trim_end_matches(".py").replace('/', ".")
            };
            Some(format!(
                "PYTHONPATH=. python3 tests/runtests.py --verbosity 2 --parallel 1 --settings test_sqlite {}",
                words(label)
            ))
        }
        _ => Some(format!("python3 -m pytest -rA {}", words(str::to_owned))),
    }
}

/// The first test that must pass and did not, by the rules of the benchmark's own grader.
pub(super) fn missing<'t>(task: &'t Task, output: &str) -> Option<&'t String> {
    let Outcomes { passed, skipped } = Outcomes::of(output);
    // Two lists hold this piece of pytest's progress line as the name of a test.
    let is_kept =
        |name: &String| passed.contains(name) || skipped.contains(name) || name == "[100%]";
    let unfixed = task.fail_to_pass.iter().find(|name| !passed.contains(*name));
    unfixed.or_else(|| task.pass_to_pass.iter().find(|name| !is_kept(name)))
}

/// Each test is there under every name by which the lists may know it.
#[derive(Default)]
struct Outcomes {
    passed: BTreeSet<String>,
    skipped: BTreeSet<String>,
}

impl Outcomes {
    fn of(output: &str) -> Self {
        static FORMATS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
            let formats = [
                r"^(?:PASSED|XFAIL) (.+)$",
                r"^ *--- PASS: ([^ ]+)",
                r"^(?:test )?(.+?) \.\.\. +(?:ok|OK|expected failure)$",
            ];
            formats.iter().filter_map(|format| Regex::new(format).ok()).collect()
        });
        let (mut outcomes, mut previous, mut unfinished) = (Self::default(), "", None);
        for line in output.lines().map(str::trim_end) {
            let passed = FORMATS.iter().find_map(|format| format.captures(line)?.get(1));
            if let Some(name) = passed {
                outcomes.passed.extend(aliases(name.as_str(), previous));
                unfinished = None;
            } else if let Some((name, rest)) = line.split_once(" ... ") {
                if rest.starts_with("skipped") {
                    outcomes.skipped.extend(aliases(name, previous));
                }
                // What a test prints comes between its name and unittest's verdict.
                let is_over = rest.starts_with("skipped") || matches!(rest, "FAIL" | "ERROR");
                unfinished = (!is_over).then_some((name, previous));
            } else if let Some((name, before)) =
                unfinished.take_if(|_| matches!(line, "ok" | "FAIL" | "ERROR"))
                && line == "ok"
            {
                outcomes.passed.extend(aliases(name, before));
            }
            previous = line;
        }
        outcomes
    }
}

/// `previous` is the line before the name's.
fn aliases(name: &str, previous: &str) -> Vec<String> {
    let mut names = Vec::new();
    if name.contains("::") {
        // The lists cut pytest's names at a blank, and have SymPy's without their file.
        let short = [name.split(' ').next(), name.rsplit("::").next(), name.split(" - ").next()];
        names.extend(short.into_iter().flatten().map(str::to_owned));
        // Matplotlib's have its buttons as numbers, and some cut a path to its last part.
        names.push(name.replace("MouseButton.LEFT", "1").replace("MouseButton.RIGHT", "3"));
        let path =
            name.split_once("[/").and_then(|(test, path)| Some((test, path.rsplit_once('/')?.1)));
        names.extend(path.map(|(test, last)| format!("{test}[/{last}")));
    }
    // Unittest prints a documented test's name on the line before.
    let documented = Some(previous).filter(|line| line.ends_with(')') && !line.contains(" ... "));
    for name in documented.into_iter().chain([name]) {
        let older = name.split_once(' ').map(|(test, _)| name.replace(&format!(".{test})"), ")"));
        names.extend(older.into_iter().chain([name.to_owned()]));
    }
    names
}

#[test]
fn passes_are_known_by_the_names_of_the_lists() {
    let output = "PASSED a.py::test_x[b c]\nFAILED a.py::test_y\ntest_z (m.T.test_z) ... ok\ntest_d (m.T.test_d)\nIt adds. ... ok\ntest_f (m.T.test_f) ... FAIL\n";
    let passed = Outcomes::of(output).passed;
    for name in ["a.py::test_x[b c]", "a.py::test_x[b", "test_z (m.T)", "test_d (m.T)", "It adds."]
    {
        assert!(passed.contains(name), "{name}");
    }
    assert!(!passed.iter().any(|name| name.contains("test_y") || name.contains("test_f")));
    assert_eq!(python_list(r#"['a\'b', "c, d"]"#), Some(vec!["a'b".into(), "c, d".into()]));
}

#[test]
fn a_run_is_judged_as_the_benchmarks_grader_would() {
    let output = "test_a (m.T) ... Internal Server Error: /x/\nTraceback\nok\n\
                  test_b (m.T) ... noise\nFAIL\nok\ntest_c (m.T) ... skipped 'no database'\n\
                  PASSED a.py::test_d[/tmp/x/data.txt]\nPASSED a.py::test_e[MouseButton.LEFT]\n";
    for (name, is_fixed, is_kept) in [
        ("test_a (m.T)", true, true),
        ("test_b (m.T)", false, false),
        ("test_c (m.T)", false, true),
        ("a.py::test_d[/data.txt]", true, true),
        ("a.py::test_e[1]", true, true),
        ("[100%]", false, true),
    ] {
        let to_fix = Task { fail_to_pass: vec![name.into()], ..Task::default() };
        let to_keep = Task { pass_to_pass: vec![name.into()], ..Task::default() };
        let holds = [&to_fix, &to_keep].map(|task| missing(task, output).is_none());
        assert_eq!(holds, [is_fixed, is_kept], "{name}");
    }
}
