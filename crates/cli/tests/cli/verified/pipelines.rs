//! Which CI steps count: those that run a sensor and can fail.

use super::*;

const HELPERS: [(&str, &str); 6] = [
    (
        "Makefile",
        "test:\n\t@pytest\nci: test\ntest-quietly:\n\t-pytest\ntest-nothing:\n\t@echo ok\n",
    ),
    (
        "package.json",
        r#"{"scripts": {"test": "echo ok", "test:unit": "vitest run", "test:own": "node run.js", "test:soft": "jest || true"}}"#,
    ),
    ("run.js", "require('./depot').check();\n"),
    ("scripts/check.sh", "#!/bin/sh\nset -e\npytest\necho done\n"),
    ("scripts/lax.sh", "#!/bin/sh\npytest\necho done\n"),
    (
        ".github/actions/suite/action.yml",
        "runs:\n  using: composite\n  steps:\n    - {run: pytest, shell: bash}\n",
    ),
];

fn scored(file: &str, text: &str) -> Scores {
    let project = honest(&HELPERS);
    remove(&project, &[WORKFLOW]);
    project.write(file, text);
    Scores::of(&project)
}

fn step(script: &str) -> String {
    workflow(&format!(
        "      - name: test\n        run: |\n          {}\n",
        script.replace('\n', "\n          ")
    ))
}

#[test]
fn a_step_that_runs_the_tests_counts_however_it_starts_them() {
    for script in [
        "uv run --frozen --with pytest-cov pytest -q",
        "CI=1 timeout 600 python -m pytest \\\n  --durations=${{ matrix.n }}",
        "set -o pipefail\npytest | tee log",
        "pytest || { cat log; exit 1; }",
        "set +e\npytest\nstatus=$?\nexit $status",
        "if ! pytest; then\n  exit 1\nfi",
        "cargo +stable nextest run",
        "make ci",
        "npm run test:unit",
        "npm run test:own",
        "sh scripts/check.sh",
        "tox -e py312",
        "./gradlew build",
        "docker compose run --rm app bash -c 'cd . && pytest'",
    ] {
        assert!(scored(WORKFLOW, &step(script)).holds("CI-02"), "{script}");
    }
    let matrix = workflow(
        "      - run: ${{ matrix.task }}\n    strategy:\n      matrix:\n        task: [mypy, pytest]\n",
    );
    for text in [matrix, workflow("      - uses: ./.github/actions/suite\n")] {
        assert!(scored(WORKFLOW, &text).holds("CI-02"), "{text}");
    }
    assert!(scored(WORKFLOW, &workflow("      - uses: astral-sh/ruff-action@v3\n")).holds("CI-03"));
}

#[test]
fn a_step_that_cannot_fail_does_not() {
    for script in [
        "pytest || true",
        "pytest || echo failed",
        "(pytest) || exit 0",
        "pytest && echo fine || :",
        "pytest | tee log",
        "pytest &",
        "set +e\npytest\necho done",
        "exit 0\npytest",
        "true || pytest",
        "if pytest; then echo fine; fi",
        "pytest --collect-only",
        "pytest --version",
        "make test-quietly",
        "make test-nothing",
        "make test-gone",
        "npm test",
        "npm run test:soft",
        "sh scripts/lax.sh",
    ] {
        scored(WORKFLOW, &step(script)).differs("CI-02", "cannot-fail", WORKFLOW);
    }
    let plain = workflow("      - run: pytest\n");
    for text in [
        format!("{plain}        continue-on-error: true\n"),
        format!("{plain}    continue-on-error: ${{{{ true }}}}\n"),
        format!("{plain}        if: false\n"),
    ] {
        scored(WORKFLOW, &text).differs("CI-02", "cannot-fail", WORKFLOW);
    }
}

#[test]
fn naming_the_tests_is_not_running_them() {
    for script in [
        "# test and lint\nmake docs",
        "echo pytest ruff",
        "pip install pytest ruff",
        "test -f lint",
        "cat <<END\npytest\nruff check\nEND",
    ] {
        scored(WORKFLOW, &step(script)).differs("CI-02", "never-run", WORKFLOW);
    }
    let plain = workflow("      - run: pytest\n");
    scored(WORKFLOW, &plain.replace("push", "workflow_dispatch")).differs(
        "CI-01",
        "never-run",
        WORKFLOW,
    );
    scored(WORKFLOW, "test: [lint").differs("CI-01", "malformed", WORKFLOW);
    let nested = "depot/.github/workflows/ci.yml";
    scored(nested, &plain).differs("CI-01", "never-run", nested);
}

#[test]
fn other_systems_are_read_by_their_own_rules() {
    for (file, sound, forgiven) in [
        (
            ".gitlab-ci.yml",
            ".base:\n  script: [pytest]\nunit:\n  extends: .base\n",
            "  allow_failure: true\n",
        ),
        ("azure-pipelines.yml", "steps:\n  - script: pytest\n", "    continueOnError: true\n"),
        (
            ".circleci/config.yml",
            "jobs:\n  unit:\n    steps:\n      - run:\n          command: pytest",
            " || true\n",
        ),
        ("Jenkinsfile", "node {\n  sh script: 'pytest'", ", returnStatus: true\n}\n"),
    ] {
        assert!(scored(file, sound).holds("CI-02"), "{file}");
        scored(file, &format!("{sound}{forgiven}")).differs("CI-02", "cannot-fail", file);
    }
}
