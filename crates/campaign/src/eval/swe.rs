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

/// Each test that the output says has passed, under every name by which the lists may know it.
pub(super) fn passed(output: &str) -> BTreeSet<String> {
    static FORMATS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        let formats = [
            r"^(?:PASSED|XFAIL) (.+)$",
            r"^ *--- PASS: ([^ ]+)",
            r"^(?:test )?(.+?) \.\.\. (?:ok|expected failure)$",
        ];
        formats.iter().filter_map(|format| Regex::new(format).ok()).collect()
    });
    let (mut names, mut previous) = (BTreeSet::new(), "");
    for line in output.lines().map(str::trim_end) {
        if let Some(name) =
            FORMATS.iter().find_map(|format| Some(format.captures(line)?.get(1)?.as_str()))
        {
            // The lists cut pytest's names at a blank, and have SymPy's without their file.
            let short =
                [name.split(' ').next(), name.rsplit("::").next(), name.split(" - ").next()];
            names.extend(
                short.into_iter().flatten().filter(|_| name.contains("::")).map(str::to_owned),
            );
            // Unittest prints a documented test's name on the line before.
            let documented =
                Some(previous).filter(|line| line.ends_with(')') && !line.contains(" ... "));
            for name in documented.into_iter().chain([name]) {
                let older =
                    name.split_once(' ').map(|(test, _)| name.replace(&format!(".{test})"), ")"));
                names.extend(older.into_iter().chain([name.to_owned()]));
            }
        }
        previous = line;
    }
    names
}

#[test]
fn passes_are_known_by_the_names_of_the_lists() {
    let output = "PASSED a.py::test_x[b c]\nFAILED a.py::test_y\ntest_z (m.T.test_z) ... ok\ntest_d (m.T.test_d)\nIt adds. ... ok\ntest_f (m.T.test_f) ... FAIL\n";
    let passed = passed(output);
    for name in ["a.py::test_x[b c]", "a.py::test_x[b", "test_z (m.T)", "test_d (m.T)", "It adds."]
    {
        assert!(passed.contains(name), "{name}");
    }
    assert!(!passed.iter().any(|name| name.contains("test_y") || name.contains("test_f")));
    assert_eq!(python_list(r#"['a\'b', "c, d"]"#), Some(vec!["a'b".into(), "c, d".into()]));
}
