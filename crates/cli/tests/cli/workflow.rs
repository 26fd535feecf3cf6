//! The generated CI workflow.

use crate::project::{Project, run};
use crate::samples::depot;

pub const CI: &str = ".github/workflows/ci.yml";

/// `.ci/run` installs actionlint, and there its absence is a failure.
pub fn lint(project: &Project) {
    if project.command("actionlint").arg("-version").output().is_ok() {
        run(project.command("actionlint").arg(CI)).exits(0);
    } else {
        assert!(std::env::var_os("REQUIRE_ACTIONLINT").is_none(), "actionlint is not on PATH");
    }
}

#[test]
fn every_stack_gets_a_clean_workflow_that_runs_its_own_commands() {
    let scripts = r#"{"scripts": {"test": "vitest run"}, "engines": {"node": "22"}}"#;
    type Files<'a> = &'a [(&'a str, &'a str)];
    let cases: [(Files<'_>, &[&str]); 12] = [
        (
            &[("package.json", scripts), ("package-lock.json", "")],
            &["node-version: \"22\"", "run: npm ci", "run: npm run test"],
        ),
        (
            &[("my: app/package.json", scripts), ("my: app/pnpm-lock.yaml", "")],
            &["pnpm/action-setup@v6", "working-directory: \"my: app\""],
        ),
        (&[("package.json", scripts), ("yarn.lock", "")], &["corepack enable || (npm install"]),
        (&[("package.json", scripts), ("bun.lock", "")], &["setup-bun", "bun run test"]),
        (
            &[("pyproject.toml", "[tool.poetry.dependencies]\npython = \"^3.10\"\n[tool.ruff]\n")],
            &["\"3.10\"", "poetry run pip install ruff"],
        ),
        (
            &[("go.mod", "module a\n"), ("a_test.go", ""), (".golangci.yml", "version: \"2\"\n")],
            &["golangci-lint/v2/cmd", "go test ./..."],
        ),
        (
            &[
                ("Cargo.toml", "[package]\n"),
                ("src/lib.rs", "#[test]\nfn a() {}"),
                ("justfile", "lint:\n    cargo clippy\n"),
            ],
            &["setup-just", "just lint", "cargo test"],
        ),
        (
            &[("Gemfile", "gem 'rspec'\n"), ("spec/a_spec.rb", "")],
            &["setup-ruby", "bundle exec rspec"],
        ),
        (
            &[(
                "composer.json",
                r#"{"require": {"laravel/framework": "11", "laravel/pint": "1"}}"#,
            )],
            &["key:generate", "pint --test"],
        ),
        (&[("pom.xml", "<project/>"), ("src/test/java/ATest.java", "")], &["temurin", "mvn test"]),
        (&[("Makefile", "test:\n\t./check\n")], &["make test"]),
        (
            &[("matryoshka.toml", "[commands]\ntest = \"echo '${{ secrets.A }}'\"\n")],
            &["${{ '${{' }} secrets.A"],
        ),
    ];
    for (files, expected) in cases {
        let project = Project::with(files);
        project.fix(&[]);
        let workflow = project.read(CI);
        assert!(expected.iter().all(|text| workflow.contains(text)), "{workflow}");
        lint(&project);
    }
}

#[test]
fn no_test_step_is_invented() {
    let project = Project::with(&[("go.mod", "module a\n"), ("main.go", "package main\n")]);
    let remaining = project.fix(&[])["remaining"].to_string();
    assert!(!project.read(CI).contains("go test") && remaining.contains("CI-02"), "{remaining}");

    let bare = Project::with(&[("notes.txt", "")]);
    bare.fix(&[]);
    assert!(!bare.has(CI));
}

#[test]
fn existing_or_edited_ci_is_left_alone() {
    let project = depot(&[(".gitlab-ci.yml", "a: {script: [uv run pytest]}\n")]);
    project.fix(&[]);
    assert!(!project.has(CI));

    let project = depot(&[]);
    project.fix(&[]);
    project.edit(CI, "ubuntu-latest", "self-hosted");
    let edited = project.read(CI);
    project.write("Makefile", "test:\n\tuv run pytest\n");
    project.fix(&[]);
    assert_eq!(project.read(CI), edited);
}

#[test]
fn a_workflow_with_nothing_left_to_run_is_removed() {
    let project = Project::with(&[("Makefile", "test:\n\t./check\n")]);
    project.fix(&[]);
    project.write("Makefile", "");
    project.fix(&[]);
    assert!(!project.has(CI));
}

#[test]
fn a_subfolder_gets_no_workflow() {
    let project = Project::with(&[("part/Makefile", "test:\n\t./check\n")]);
    project.commit();
    assert!(
        project.json(&["fix", "--yes", "part"])["skipped"]
            .to_string()
            .contains("top of the git repository")
    );
}

#[test]
fn what_the_score_overlooks_is_not_called_missing() {
    let project =
        Project::with(&[("requirements.txt", "flask\n"), ("tests.py", "import unittest\n")]);
    let remaining = project.fix(&[])["remaining"].to_string();
    for said in [
        "(CI-02): CI runs `python -m unittest`, but",
        "(SNS-05): There are tests, but",
        "(CI-03): Add a step",
    ] {
        assert!(remaining.contains(said), "{remaining}");
    }
}

#[test]
fn a_pipeline_that_the_score_does_not_count_is_not_called_missing() {
    let project =
        Project::with(&[(".travis.yml", "script: make test\n"), ("Makefile", "test:\n\ttrue\n")]);
    let remaining = project.fix(&[])["remaining"].to_string();
    assert!(remaining.contains("(CI-01): .travis.yml exists"), "{remaining}");
}
