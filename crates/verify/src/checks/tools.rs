//! Test runners, linters, type checkers and formatters, and the traces by which each is known.

use baba_repo::settings::Job::{self, Format, Lint, Test, Typecheck};
use baba_repo::{File, Role, path};

use crate::answer::{CANNOT_FAIL, Fault, IDLE_TOOL, Proof};
use crate::evidence::Evidence;

pub struct Tool {
    pub jobs: &'static [Job],
    /// The extensions of the code that it reads.
    code: &'static str,
    /// The files that set it up. A final `*` stands for any ending.
    files: &'static str,
    /// Its names in a manifest.
    packages: &'static str,
}

const fn tool(
    jobs: &'static [Job],
    code: &'static str,
    files: &'static str,
    packages: &'static str,
) -> Tool {
    Tool { jobs, code, files, packages }
}

const JS: &str = "js jsx mjs cjs ts tsx mts cts vue svelte astro";
const TS: &str = "ts tsx mts cts vue svelte astro js jsx mjs";
const JVM: &str = "java kt scala groovy";
const C: &str = "c cc cpp cxx h hpp";

#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    tool(&[Test], "py", "pytest.ini .pytest.ini pytest.toml tox.ini noxfile.py manage.py conftest.py", "pytest tox nose2"),
    tool(&[Lint, Format], "py", "ruff.toml .ruff.toml", "ruff ruff-check ruff-format"),
    tool(&[Lint], "py", ".flake8 .pylintrc pylintrc", "flake8 pylint"),
    tool(&[Typecheck], "py", "mypy.ini .mypy.ini pyrightconfig.json ty.toml pyrefly.toml", "mypy pyright basedpyright ty pyrefly"),
    tool(&[Format], "py", ".style.yapf", "black yapf autopep8"),
    tool(&[Test], JS, "vitest.config.* jest.config.* playwright.config.* .mocharc* karma.conf.*", "vitest jest mocha ava @playwright/test jasmine qunit"),
    tool(&[Lint], JS, ".eslintrc* eslint.config.* .oxlintrc.json", "eslint oxlint xo standard"),
    tool(&[Lint, Format], JS, "biome.json biome.jsonc", "@biomejs/biome"),
    tool(&[Typecheck], TS, "tsconfig.* .flowconfig", "typescript"),
    tool(&[Format], JS, ".prettierrc* prettier.config.* dprint.json .oxfmtrc.json", "prettier oxfmt"),
    tool(&[Test, Lint, Typecheck, Format], TS, "deno.json deno.jsonc", ""),
    tool(&[Test, Typecheck, Format], "go", "go.mod", ""),
    tool(&[Lint], "go", ".golangci.* staticcheck.conf revive.toml", "golangci-lint"),
    tool(&[Test, Typecheck, Format], "rs", "Cargo.toml", ""),
    tool(&[Lint], "rs", "clippy.toml .clippy.toml", "clippy"),
    tool(&[Test], "rb", ".rspec", "rspec rspec-rails minitest rails test-unit"),
    tool(&[Lint, Format], "rb", ".rubocop.yml .standard.yml", "rubocop standard rubocop-rails-omakase"),
    tool(&[Typecheck], "rb", "Steepfile", "sorbet steep"),
    tool(&[Test], "php", "phpunit.* codeception.yml* behat.yml*", "phpunit/phpunit pestphp/pest codeception/codeception behat/behat"),
    tool(&[Lint], "php", "phpcs.xml* .phpcs.xml* ecs.php rector.php", "squizlabs/php_codesniffer symplify/easy-coding-standard rector/rector"),
    tool(&[Typecheck], "php", "phpstan.* psalm.xml*", "phpstan/phpstan larastan/larastan vimeo/psalm"),
    tool(&[Format], "php", "pint.json .php-cs-fixer.* .php_cs*", "laravel/pint friendsofphp/php-cs-fixer"),
    tool(&[Test, Typecheck], JVM, "pom.xml build.gradle* build.sbt", ""),
    tool(&[Lint], JVM, "checkstyle.xml detekt.yml", "checkstyle maven-checkstyle-plugin pmd detekt spotbugs-maven-plugin"),
    tool(&[Format], JVM, ".scalafmt.conf", "spotless spotless-maven-plugin com.diffplug.spotless ktlint"),
    tool(&[Test, Typecheck], "cs fs vb", "*.csproj *.fsproj *.sln", ""),
    tool(&[Test, Typecheck], "swift", "Package.swift", ""),
    tool(&[Lint], "swift", ".swiftlint.yml", ""),
    tool(&[Test, Typecheck, Format], "dart", "pubspec.yaml", ""),
    tool(&[Lint], "dart", "analysis_options.yaml", ""),
    tool(&[Test, Format], "ex exs", "mix.exs", ""),
    tool(&[Lint], "ex exs", ".credo.exs", ""),
    tool(&[Typecheck], C, "CMakeLists.txt meson.build", ""),
    tool(&[Lint], C, ".clang-tidy", ""),
    tool(&[Format], C, ".clang-format", ""),
];

/// Beside each project's own manifest.
const MANIFESTS: &str = "pyproject.toml setup.cfg setup.py tox.ini Pipfile package.json composer.json Gemfile pom.xml \
    build.gradle build.gradle.kts Cargo.toml .pre-commit-config.yaml";
const MAX_PROJECTS: usize = 50;

fn manifests<'e>(evidence: &'e Evidence<'_>) -> &'e [(String, String)] {
    evidence.manifests.get_or_init(|| {
        let is_manifest = |file: &&str| {
            crate::lists(MANIFESTS, file)
                || file.starts_with("requirements") && file.ends_with(".txt")
        };
        let in_root = evidence.inventory.in_root.iter().copied().filter(is_manifest);
        let nested =
            evidence.profile.projects.iter().filter(|it| !it.dir.is_empty()).take(MAX_PROJECTS);
        let files = in_root.chain(nested.map(|project| project.manifest.as_str()));
        files
            .filter_map(|file| Some((file.to_owned(), evidence.snapshot.read(file).ok()?)))
            .collect()
    })
}

/// The files below the root that may set a tool up, by the first letters of their names.
fn nested_settings<'e>(evidence: &'e Evidence<'_>) -> &'e [String] {
    evidence.tool_settings.get_or_init(|| {
        let patterns = TOOLS.iter().flat_map(|tool| tool.files.split(' '));
        let mut starts: Vec<&[u8; 4]> =
            patterns.filter_map(|it| it.as_bytes().first_chunk()).collect();
        starts.sort_unstable();
        let may_fit = |file: &&File| {
            let name = file.name();
            let is_listed =
                name.as_bytes().first_chunk().is_some_and(|it| starts.binary_search(&it).is_ok());
            name.len() < file.path.len()
                && (is_listed || name.ends_with("proj") || name.ends_with(".sln"))
        };
        let own = evidence
            .snapshot
            .all_files()
            .iter()
            .filter(|file| matches!(file.role, Role::Source | Role::Test));
        own.filter(may_fit).map(|file| file.path.clone()).collect()
    })
}

/// A tool, a file of its settings, a section, and what in that section turns the whole tool off.
#[rustfmt::skip]
const OFF_SWITCHES: [(&str, &str, &str, &str); 7] = [
    ("ruff", "pyproject.toml", "tool.ruff tool.ruff.lint", RUFF_OFF),
    ("ruff", "ruff.toml", "top lint", RUFF_OFF),
    ("ruff", ".ruff.toml", "top lint", RUFF_OFF),
    ("mypy", "pyproject.toml", "tool.mypy", "ignore_errors=true"),
    ("mypy", "mypy.ini", "mypy", "ignore_errors=true"),
    ("pytest", "pyproject.toml", "tool.pytest.ini_options", "addopts=--collect-only addopts=--co"),
    ("pytest", "pytest.ini", "pytest", "addopts=--collect-only addopts=--co"),
];
const RUFF_OFF: &str =
    "select=[] lint.select=[] ignore=[all] lint.ignore=[all] exclude=[*] exclude=[*.py]";

/// The setting with which the tool in `command` finds nothing, whatever the code.
pub fn switched_off(evidence: &Evidence<'_>, command: &str) -> Option<Fault> {
    let own = OFF_SWITCHES.iter().filter(|(tool, ..)| crate::lists(command, tool));
    own.into_iter().find_map(|(tool, file, sections, switches)| {
        let text = evidence.text(file).ok()?;
        // Rules may be chosen elsewhere, and modules switched on again.
        let is_undone = text.contains("extend-select")
            || command.contains("--select")
            || text.to_lowercase().replace(' ', "").contains("ignore_errors=false");
        let mut section = "top";
        let line = text.lines().position(|line| {
            section = line
                .strip_prefix('[')
                .map_or(section, |name| name.trim_end().trim_end_matches(']'));
            crate::lists(sections, section)
                && crate::lists(switches, &line.replace([' ', '"', '\''], "").to_lowercase())
        });
        let line = line.filter(|_| !is_undone)? + 1;
        Some(CANNOT_FAIL.at(file, format!("it switches all of {tool} off")).on_line(Some(line)))
    })
}

fn is_comment(line: &str) -> bool {
    ["#", "//", ";", "/*", "*", "<!--"].iter().any(|start| line.trim_start().starts_with(start))
}

/// As a dependency, a section or a hook's id, and not as a word in a sentence.
fn declares(file: &str, manifest: &str, package: &str) -> bool {
    if file.ends_with(".json") {
        let key = format!("\"{package}\"");
        return manifest.split(&key).skip(1).any(|rest| rest.trim_start().starts_with(':'));
    }
    manifest.match_indices(package).any(|(at, _)| {
        let before = &manifest[manifest[..at].rfind('\n').map_or(0, |end| end + 1)..at];
        let after = &manifest[at + package.len()..];
        let opens = ["\"", "'", "[", "tool.", "tool:", "lints.", "id: ", "<artifactId>"];
        (before.trim().is_empty() || opens.iter().any(|open| before.ends_with(open)))
            && !is_comment(before)
            && !before.starts_with("keywords")
            && (after.trim_start_matches(' ').starts_with(|c| "\"'=<>~![].;{(\n".contains(c))
                || after.is_empty())
    })
}

fn noun(job: Job) -> &'static str {
    match job {
        Test => "test runner",
        Lint => "linter",
        Typecheck => "type checker",
        _ => "formatter",
    }
}

fn fits(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((head, tail)) => name.starts_with(head) && name.ends_with(tail),
        None => pattern == name,
    }
}

/// Every trace of a tool for `job`: manifests first, then files in the root, then those below it.
pub fn traces<'e>(
    evidence: &'e Evidence<'_>,
    job: Job,
) -> impl Iterator<Item = Result<Proof, Fault>> + 'e {
    let tools = move || TOOLS.iter().filter(move |tool| tool.jobs.contains(&job));
    let has_work = |tool: &Tool, file: &str, reason: String| match evidence.has_code(tool.code) {
        true => Ok(Proof::new(file, reason)),
        false => Err(IDLE_TOOL.at(file, format!("{reason}, but there is no code for it to read"))),
    };
    let declared = manifests(evidence).iter().flat_map(move |(file, text)| {
        tools().filter_map(move |tool| {
            let package =
                tool.packages.split_whitespace().find(|package| declares(file, text, package))?;
            Some(
                evidence
                    .carried(file)
                    .and_then(|()| has_work(tool, file, format!("it sets up {package}"))),
            )
        })
    });
    let patterns: Vec<_> = tools()
        .flat_map(|tool| tool.files.split(' ').map(move |pattern| (pattern, tool)))
        .collect();
    let nested = std::iter::once_with(|| nested_settings(evidence).iter().map(String::as_str));
    let files = evidence.inventory.in_root.iter().copied().chain(nested.flatten());
    let configured = files.filter_map(move |file| {
        let name = path::name(file);
        let (_, tool) = patterns.iter().find(|(pattern, _)| fits(pattern, name))?;
        Some(evidence.text(file).and_then(|text| {
            let says_something =
                |line: &str| !is_comment(line) && line.contains(char::is_alphanumeric);
            match text.lines().any(says_something) {
                true => has_work(tool, file, format!("it sets up a {}", noun(job))),
                false => {
                    Err(IDLE_TOOL.at(file, "it is empty, and nothing installs or runs the tool"))
                }
            }
        }))
    });
    declared.chain(configured)
}
