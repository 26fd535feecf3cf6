//! What the name of a script, a recipe or a tool says about its job.

use baba_repo::settings::Job::{self, *};

use super::Fit::{self, *};
use crate::Ecosystem::{self, *};

/// With `:` and `_` read as `-`.
const TASK_NAMES: &[(Job, Fit, &str)] = &[
    (Install, Exact, "setup bootstrap deps install-deps"),
    (Install, Close, "install install-dev dev-install sync"),
    (Build, Exact, "build"),
    (Build, Close, "compile build-all"),
    (Test, Exact, "test"),
    (
        Test,
        Close,
        "tests test-unit unit-test unit-tests unit test-ci test-run test-all spec run-tests runtests rspec",
    ),
    (Test, Poor, "test-cov test-coverage coverage test-integration test-e2e e2e"),
    (Lint, Exact, "lint"),
    (Lint, Close, "lint-check check-lint lint-all lint-ci lint-js eslint clippy rubocop"),
    (Lint, Poor, "lint-fix vet style"),
    (Typecheck, Exact, "typecheck type-check"),
    (
        Typecheck,
        Close,
        "check-types check-type types-check test-types lint-types types tsc mypy pyright typing phpstan analyse",
    ),
    (Format, Exact, "format fmt"),
    (Format, Close, "format-write format-fix prettier prettier-write prettier-fix"),
    (Format, Poor, "format-check fmt-check check-format prettier-check"),
];

/// How each tool's invocation starts. For a shared start, the first row that matches counts.
#[rustfmt::skip]
const TOOLS: &[(Option<Ecosystem>, Job, Fit, &str)] = &[
    (Some(Python), Install, Exact, "uv sync|poetry install|pdm install|pipenv install|pipenv sync|pip install|pip3 install|uv pip install"),
    (Some(Python), Test, Exact, "pytest|py.test|unittest|manage.py test|runtests.py"),
    (Some(Python), Test, Close, "tox|nox|hatch test"),
    (Some(Python), Lint, Exact, "ruff check|flake8|pylint"),
    (Some(Python), Typecheck, Exact, "mypy|pyright|basedpyright|ty check"),
    (Some(Python), Format, Exact, "ruff format|black"),
    (Some(Python), Build, Exact, "uv build|poetry build|hatch build"),
    (Some(Node), Test, Exact, "vitest|jest|mocha|ava|bun test|node --test|ng test"),
    (Some(Node), Test, Poor, "playwright test|cypress run"),
    (Some(Node), Lint, Exact, "eslint|biome check|biome lint|biome ci|oxlint|ng lint|next lint"),
    (Some(Node), Typecheck, Exact, "tsc --noEmit|vue-tsc|svelte-check|astro check|nuxt typecheck|nuxi typecheck"),
    (Some(Node), Format, Exact, "prettier|biome format"),
    (Some(Go), Install, Exact, "go mod download"),
    (Some(Go), Build, Exact, "go build"),
    (Some(Go), Test, Exact, "go test|gotestsum"),
    (Some(Go), Lint, Exact, "golangci-lint run|staticcheck"),
    (Some(Go), Lint, Poor, "go vet"),
    (Some(Go), Format, Exact, "go fmt|gofmt -w|gofumpt -w|goimports -w"),
    (Some(Rust), Build, Exact, "cargo build"),
    (Some(Rust), Test, Exact, "cargo test|cargo nextest run"),
    (Some(Rust), Lint, Exact, "cargo clippy"),
    (Some(Rust), Typecheck, Exact, "cargo check"),
    (Some(Rust), Format, Exact, "cargo fmt"),
    (Some(Ruby), Install, Exact, "bundle install"),
    (Some(Ruby), Test, Exact, "rspec|rails test|rake test|rake spec"),
    (Some(Ruby), Lint, Exact, "rubocop|standardrb"),
    (Some(Ruby), Typecheck, Exact, "srb tc"),
    (Some(Php), Install, Exact, "composer install"),
    (Some(Php), Test, Exact, "artisan test|phpunit|pest"),
    (Some(Php), Lint, Exact, "pint --test|phpcs"),
    (Some(Php), Typecheck, Exact, "phpstan analyse|phpstan|psalm"),
    (Some(Php), Format, Exact, "pint|php-cs-fixer fix"),
    (None, Lint, Poor, "pre-commit run|prek run"),
];

/// Maven goals and Gradle tasks.
const JVM_GOALS: &[(Job, &str)] = &[
    (Test, "test verify check"),
    (Build, "package build assemble install"),
    (Lint, "spotless:check checkstyle:check spotlessCheck ktlintCheck detekt"),
    (Format, "spotless:apply spotlessApply ktlintFormat"),
];

/// Words by which prose or a comment labels a command, in English and Portuguese.
const LABELS: &[(Job, &str)] = &[
    (Typecheck, "typecheck type-check types typing"),
    (Test, "test tests testing teste testes"),
    (Lint, "lint linter linting"),
    (Format, "format formatting formatter formatar"),
    (Build, "build compilar"),
];

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

/// The job of a script or recipe, going by its name, and by its body where the name misleads.
pub(super) fn of_task(name: &str, body: &str) -> Option<(Job, Fit)> {
    let name = name.to_ascii_lowercase().replace([':', '_'], "-");
    let has = |words: &[&str]| words.iter().any(|word| body.contains(word));
    if does_nothing(body) {
        return None;
    }
    if name == "check" {
        let job = match () {
            () if has(&["test"]) => return Some((Test, Poor)),
            () if has(&["lint", "biome", "ruff", "clippy"]) => Lint,
            () if has(&["svelte-check", "astro check", "tsc", "mypy"]) => Typecheck,
            () => return None,
        };
        return Some((job, Close));
    }
    let (job, fit, _) = TASK_NAMES.iter().find(|(.., names)| lists(names, &name))?;
    // `make install` usually copies the program into the system.
    let fetches = [
        "pip install",
        "pip3 install",
        "uv sync",
        "poetry install",
        "pnpm i",
        "npm i",
        "npm ci",
        "yarn",
        "bun i",
        "bundle",
        "composer i",
        "mod download",
    ];
    let watches = *job == Test && has(&["--watch"]) && !has(&["--watch=false", "--watchAll=false"]);
    match job {
        Install if !has(&fetches) => None,
        Build if has(&["docker ", "podman ", " publish", "deploy"]) => None,
        _ if watches => Some((*job, Poor)),
        _ => Some((*job, *fit)),
    }
}

/// A placeholder, such as npm's `echo "Error: no test specified" && exit 1`.
fn does_nothing(body: &str) -> bool {
    let steps = body.split(['\n', ';', '&']).filter_map(|step| step.split_whitespace().next());
    let mut programs = steps.map(|word| word.trim_start_matches(['@', '-'])).peekable();
    programs.peek().is_some() && programs.all(|program| lists("echo exit true false :", program))
}

/// The tool that `words` start with, and how many words name it.
pub(super) fn of_tool(words: &[&str]) -> Option<(Option<Ecosystem>, Job, Fit, usize)> {
    TOOLS.iter().find_map(|(ecosystem, job, fit, starts)| {
        let matches = |start: &&str| {
            words.iter().copied().take(start.split(' ').count()).eq(start.split(' '))
        };
        let start = starts.split('|').find(matches)?;
        Some((*ecosystem, *job, *fit, start.split(' ').count()))
    })
}

/// The job of the tool that `words` start with.
pub fn job_of_tool(words: &[&str]) -> Option<Job> {
    of_tool(words).map(|(_, job, ..)| job)
}

/// The job of a script, recipe or build goal, by its name alone.
pub fn job_of_task(name: &str) -> Option<Job> {
    of_task(name, "").map(|(job, _)| job).or_else(|| of_jvm_goal(name))
}

pub(super) fn of_jvm_goal(goal: &str) -> Option<Job> {
    JVM_GOALS.iter().find(|(_, goals)| lists(goals, goal)).map(|(job, _)| *job)
}

/// The one job that a short label such as `Run the tests:` names.
pub(super) fn of_label(label: &str) -> Option<Job> {
    let label = label.to_lowercase();
    let words: Vec<_> =
        label.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|w| w.len() > 1).collect();
    let fillers = "run running the all with use using to command suite full whole unit code project by via os rode rodar execute com para";
    let mut telling = words.iter().filter(|word| !lists(fillers, word));
    let first = telling.next()?;
    let (job, names) = LABELS.iter().find(|(_, names)| lists(names, first))?;
    telling.all(|word| lists(names, word)).then_some(*job)
}
