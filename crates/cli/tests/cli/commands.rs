//! Which command wins for a job, and which are never believed.

use serde_json::Value;

use crate::project::Project;
use crate::samples::depot;

const CI: &str = ".github/workflows/ci.yml";

fn command(files: &[(&str, &str)], job: &str) -> Value {
    depot(files).json(&["detect"])["commands"][job].clone()
}

fn workflow(run: &str) -> String {
    format!("jobs:\n  a:\n    steps:\n      - run: {run}\n")
}

#[test]
fn stronger_evidence_wins() {
    let ci = workflow("uv run pytest --strict-markers");
    let ladder = [
        (("Makefile", "test:\n\tuv run pytest\ncheck-all:\n\tuv run pytest\n"), "make test"),
        ((CI, &ci), "uv run pytest --strict-markers"),
        (("script/test", "#!/bin/sh\nuv run pytest\n"), "sh script/test"),
        (("CLAUDE.md", "- Run the tests: `make check-all`\n"), "make check-all"),
        (("matryoshka.toml", "[commands]\ntest = \"./go\"\n"), "./go"),
    ];
    let mut files = Vec::new();
    for (file, expected) in ladder {
        files.push(file);
        assert_eq!(command(&files, "test"), expected);
    }
}

#[test]
fn an_empty_setting_says_there_is_no_command() {
    assert_eq!(command(&[("matryoshka.toml", "[commands]\nlint = \"\"\n")], "lint"), Value::Null);
}

#[test]
fn dead_partial_and_forbidden_commands_in_a_guide_are_passed_over() {
    let secret = format!("`API_TOKEN={} pytest`", "a1".repeat(12));
    for guide in [
        "`make test`",
        "`poetry run pytest`",
        "`npm test`",
        "`pytest tests/test_api.py::test_sum`",
        "`pytest -k sum`",
        "`pytest gone/`",
        "`pytest <path>`",
        "Never run `pytest` or `python -m pytest`.",
        "```python\npytest\n```",
        &secret,
    ] {
        assert_eq!(command(&[("AGENTS.md", guide)], "test"), "uv run pytest", "{guide}");
    }
}

#[test]
fn a_source_file_that_a_guide_names_is_a_command_only_if_it_can_be_started() {
    let script = "#!/usr/bin/env python3\n";
    for (shown, text, is_command) in [
        ("app/tidy.py", "", false),
        ("app/tidy.py", script, true),
        ("python app/tidy.py", "", true),
    ] {
        let guide = format!("**Formatting** (`{shown}`): applies the filters\n");
        let found = command(&[("AGENTS.md", &guide), ("app/tidy.py", text)], "format");
        assert_eq!(found == shown, is_command, "{shown}: {found}");
    }
}

#[test]
fn a_guide_may_show_its_command_in_many_forms() {
    for (guide, expected) in [
        ("Don't use `pytest`; use `uv run pytest -q`.", "uv run pytest -q"),
        ("```sh\n$ uv run pytest -x  # all of them\n```", "uv run pytest -x"),
        ("Test: docker compose run --rm web pytest", "docker compose run --rm web pytest"),
    ] {
        assert_eq!(command(&[(".cursorrules", guide)], "test"), expected);
    }
}

#[test]
fn ci_steps_that_a_contributor_cannot_run_are_passed_over() {
    for run in ["pytest --shard=${{ matrix.n }}", "pytest | tee log", "tox -e docs"] {
        assert_eq!(command(&[(CI, &workflow(run))], "test"), "uv run pytest", "{run}");
    }
    assert_eq!(
        command(&[(CI, &workflow("ruff format --check"))], "format"),
        "uv run ruff format ."
    );
}

#[test]
fn ci_working_folders_are_followed() {
    let ci = "jobs:\n  a:\n    defaults: {run: {working-directory: my api}}\n    steps:\n      - run: go test -race ./...\n";
    let project = Project::with(&[("my api/go.mod", "module a\n"), (CI, ci)]);
    assert_eq!(project.json(&["detect"])["commands"]["test"], "cd 'my api' && go test -race ./...");
}

#[test]
fn misleading_names_are_not_commands() {
    let makefile = "install:\n\tcp depot /usr/bin\nbuild := out\nlint:\n\t@echo soon\n";
    let files = [("Makefile", makefile), ("justfile", "test name:\n    pytest -k {{name}}\n")];
    assert_eq!(command(&files, "install"), "uv sync");
    assert_eq!(command(&files, "build"), Value::Null);
    assert_eq!(command(&files, "lint"), "uv run ruff check .");
    assert_eq!(command(&files, "test"), "uv run pytest");
}

#[test]
fn a_readme_that_installs_the_release_is_not_the_install_command() {
    let project = Project::with(&[
        ("pyproject.toml", "[project]\nname = \"a\"\n"),
        ("a/b.py", ""),
        ("README.md", "`pip install a`"),
    ]);
    assert_eq!(project.json(&["detect"])["commands"]["install"], "pip install -e .");
}

#[test]
fn a_script_that_erases_volumes_is_the_last_resort() {
    let script = "#!/bin/sh\ndocker compose run app pytest\ndocker compose down -v\n";
    assert_eq!(command(&[("scripts/test.sh", script)], "test"), "uv run pytest");
}

#[test]
fn uv_is_told_where_a_tool_comes_from() {
    for (tables, expected) in [
        ("[project.optional-dependencies]\ntest = [\"pytest\"]\n", "uv run --extra test pytest"),
        ("[dependency-groups]\nqa = [\"pytest\"]\n", "uv run --group qa pytest"),
        (
            "[dependency-groups]\nqa = [\"pytest\"]\ndev = [{include-group = \"qa\"}]\n",
            "uv run pytest",
        ),
        ("[tool.pytest.ini_options]\n", "uv run --with pytest pytest"),
    ] {
        assert_eq!(command(&[("pyproject.toml", tables)], "test"), expected);
    }
}

#[test]
fn a_forbidden_command_is_not_taken_from_anywhere_else() {
    let makefile = ("Makefile", "test:\n\tuv run pytest\n");
    for (guide, expected) in [
        ("Do not run `make test`: it drops the database.", "uv run pytest"),
        ("## Never run these\n\n- `make test`\n- `pytest -x`\n", "uv run pytest"),
        ("Never run `make test` twice at once.", "make test"),
        ("To refresh snapshots: `pytest --snapshot-update`", "make test"),
    ] {
        assert_eq!(command(&[makefile, ("AGENTS.md", guide)], "test"), expected, "{guide}");
    }
}

#[test]
fn an_image_push_is_no_build_and_an_unused_stub_no_linter() {
    assert_eq!(command(&[("Makefile", "build:\n\tdocker push depot\n")], "build"), Value::Null);
    let project =
        Project::with(&[("Gemfile", "gem 'standard'\n"), ("bin/rubocop", "#!/usr/bin/env ruby\n")]);
    assert_eq!(project.json(&["detect"])["commands"]["lint"], "bundle exec standardrb");
}

#[test]
fn examples_and_special_runs_are_not_the_projects_commands() {
    let matrix =
        "jobs:\n  a:\n    strategy:\n      matrix:\n        commands: [uv pip install -e .]\n";
    for (file, job, expected) in [
        (("AGENTS.md", "`uv run pytest ...`"), "test", "uv run pytest"),
        (("AGENTS.md", "`uv run --python 3.10 pytest`"), "test", "uv run pytest"),
        (("AGENTS.md", "- FORBIDDEN: `uv pip install -e .`"), "install", "uv sync"),
        (("AGENTS.md", "Add packages with `uv pip install`."), "install", "uv sync"),
        ((CI, matrix), "install", "uv sync"),
    ] {
        assert_eq!(command(&[file], job), expected, "{file:?}");
    }
    let guide =
        "`cargo nextest run -E 'test(name)'`, `cargo build --profile small`, `cargo check -Z fast`";
    let rust = Project::with(&[
        ("Cargo.toml", "[package]\nname = 'a'\n"),
        ("src/lib.rs", ""),
        ("AGENTS.md", guide),
    ]);
    let commands = &rust.json(&["detect"])["commands"];
    assert_eq!(
        ["test", "build", "typecheck"].map(|job| &commands[job]),
        ["cargo test", "cargo build", "cargo check"]
    );
}

#[test]
fn a_maven_goal_names_the_execution_that_holds_its_settings() {
    let lint = |own: &str| {
        let pom = format!(
            "<project><build><plugins><plugin><artifactId>maven-checkstyle-plugin</artifactId>{own}\
             <executions><execution><id>house</id><configuration/></execution></executions>\
             </plugin></plugins></build></project>"
        );
        Project::with(&[("pom.xml", &pom)]).json(&["detect"])["commands"]["lint"].clone()
    };
    assert_eq!(lint(""), "mvn checkstyle:check@house");
    assert_eq!(lint("<configuration/>"), "mvn checkstyle:check");
}
