//! `refactor format` and `refactor imports`, with shell scripts for the project's tools.
#![cfg(target_os = "linux")]

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::project::Project;

fn formatted_by(recipe: &str) -> Project {
    let makefile = format!("format:\n\t{recipe}\n");
    let project =
        Project::with(&[("Makefile", &makefile), ("a.py", "x=1\n"), ("lib/b.py", "y=2\n")]);
    project.write("pyproject.toml", "[project]\nname = \"demo\"\n");
    project.commit();
    project
}

#[test]
fn the_formatter_runs_on_a_copy_and_only_its_edits_are_kept() {
    let project = formatted_by("sed -i 's/=/ = /' a.py lib/b.py; touch litter; rm pyproject.toml");
    let before = project.contents();
    let report = project.json(&["refactor", "format"]);
    assert_eq!(report["commands"], json!(["make format"]));
    assert!(report["diff"].as_str().unwrap().contains("+x = 1") && project.contents() == before);
    let report = project.json(&["refactor", "format", "lib", "--yes"]);
    assert_eq!(report["changes"], json!([{ "path": "lib/b.py", "action": "update" }]));
    assert_eq!(
        (project.read("a.py"), project.read("lib/b.py")),
        ("x=1\n".into(), "y = 2\n".into())
    );
    project.json(&["refactor", "undo"]);
    assert_eq!(project.contents(), before);
}

#[test]
fn the_tool_cannot_reach_the_checkout_or_its_secrets() {
    let project = formatted_by("true");
    project.write(".env", "COLOUR=teal\n");
    let root = project.root().display().to_string();
    let command = format!("cat .env {root}/.env >> a.py; echo no > {root}/lib/b.py; true");
    let before = project.contents();
    let report = project.json(&["refactor", "format", "--command", &command, "--yes"]);
    assert_eq!((&report["status"], project.contents()), (&json!("unchanged"), before));
}

#[test]
fn a_tool_that_fails_changes_nothing() {
    let project = formatted_by("sed -i d a.py && cat missing");
    let run = project.baba(&["refactor", "format", "--yes"]).exits(1);
    assert!(run.stderr.contains("`make format` failed") && project.read("a.py") == "x=1\n");
    let run = project.baba(&["refactor", "imports", "--yes"]).exits(1);
    assert!(run.stderr.contains("declares no tool that sorts imports"), "{run:#?}");
    project.baba(&["refactor", "format", "gone"]).exits(2);
    let fails_once = "grep -q ' ' a.py || { echo 'x = 1' > a.py; exit 1; }";
    project.json(&["refactor", "format", "--command", fails_once, "--yes"]);
    assert_eq!(project.read("a.py"), "x = 1\n");
}

#[test]
fn imports_are_sorted_by_the_tool_that_the_project_installs() {
    let project = Project::with(&[
        ("pyproject.toml", "[project]\nname = \"demo\"\n[tool.isort]\n"),
        (".gitignore", ".venv/\n"),
        (".venv/pyvenv.cfg", "home = /usr/bin\n"),
        (".venv/bin/isort", "#!/bin/sh\nsort -o a.py a.py\n"),
        ("a.py", "import sys\nimport os\n"),
    ]);
    let program = project.root().join(".venv/bin/isort");
    std::fs::set_permissions(program, PermissionsExt::from_mode(0o755)).unwrap();
    project.link(".venv/bin/python", "/usr/bin/python3");
    assert_eq!(project.json(&["refactor", "imports", "--yes"])["commands"], json!(["isort ."]));
    assert_eq!(project.read("a.py"), "import os\nimport sys\n");
}
