//! Sensors: the tools by which an agent can tell that its change is wrong.

use super::Effort::{Heavy, Moderate};
use super::signal::Signal::{
    Anywhere, Marked, NodePackage, NodeSetting, Other, PhpPackage, Root, Script, Text,
};
use super::signal::Tool;
use super::{Check, Outcome};
use crate::inventory::Mark;
use crate::tree::Tree;

pub const CHECKS: &[Check] = &[
    Check {
        id: "SNS-01",
        title: "A test runner",
        points: 6,
        effort: Moderate,
        needs: None,
        remediation: "Configure the stack's test runner, so that one command runs every test.",
        run: |tree| TEST_RUNNER.is_set_up(tree),
    },
    Check {
        id: "SNS-02",
        title: "A linter",
        points: 5,
        effort: Moderate,
        needs: None,
        remediation: "Commit the settings of a linter, such as Ruff, ESLint or golangci-lint.",
        run: |tree| LINTER.is_set_up(tree),
    },
    Check {
        id: "SNS-03",
        title: "A type checker",
        points: 4,
        effort: Heavy,
        needs: None,
        remediation: "Check types with TypeScript, mypy, Pyright or PHPStan.",
        run: |tree| TYPE_CHECKER.is_set_up(tree),
    },
    Check {
        id: "SNS-04",
        title: "A formatter",
        points: 3,
        effort: Moderate,
        needs: None,
        remediation: "Commit the settings of a formatter, such as Ruff, Prettier or Spotless.",
        run: |tree| FORMATTER.is_set_up(tree),
    },
    Check {
        id: "SNS-05",
        title: "Tests",
        points: 2,
        effort: Moderate,
        needs: None,
        remediation: "Write a first test for the behaviour that would hurt most if it broke.",
        run: |tree| match tree.inventory.by_mark.get(&Mark::Test) {
            Some(test) => Outcome::pass(format!("Found tests, such as {test}.")),
            None => Outcome::fail("No file is named or placed like a test.", "tests/"),
        },
    },
];

const SCRIPT_EXTENSIONS: &[&str] = &["js", "ts", "cjs", "cts", "mjs", "mts"];

#[rustfmt::skip]
const TEST_RUNNER: Tool = Tool {
    noun: "test runner",
    signals: &[
        Other(test_script),
        NodePackage(&["vitest", "jest", "mocha", "ava", "@playwright/test"]),
        Script {
            stems: &["vitest.config", "jest.config", "playwright.config"],
            extensions: SCRIPT_EXTENSIONS,
        },
        Root(&["pytest.ini", "tox.ini", "pom.xml"]),
        Text("pyproject.toml", &["[tool.pytest"]),
        Marked(Mark::GoTest),
        Other(cargo_test),
        Root(&[
            "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml", "pest.php", "tests/Pest.php",
            "codeception.yml", "codeception.yml.dist", "behat.yml", "behat.yml.dist",
        ]),
        PhpPackage(&["phpunit/phpunit", "pestphp/pest", "codeception/codeception", "behat/behat"]),
    ],
    homes: &[
        ("pyproject.toml", "pyproject.toml"), ("requirements.txt", "pytest.ini"),
        ("setup.py", "pytest.ini"), ("go.mod", "<name>_test.go"), ("Cargo.toml", "tests/<name>.rs"),
        ("composer.json", "phpunit.xml"), ("package.json", "package.json"),
    ],
    fallback: None,
};

#[rustfmt::skip]
pub const LINTER: Tool = Tool {
    noun: "linter",
    signals: &[
        Anywhere(&[
            ".eslintrc", "biome.json", "biome.jsonc", "ruff.toml", ".ruff.toml", ".flake8",
            ".pylintrc", ".golangci.yml", ".golangci.yaml", ".golangci.toml", "clippy.toml",
            ".rubocop.yml", "checkstyle.xml", "phpcs.xml", "phpcs.xml.dist", ".phpcs.xml",
            ".phpcs.xml.dist", "ecs.php", "rector.php",
        ]),
        Script { stems: &[".eslintrc"], extensions: &["json", "js", "cjs", "yml", "yaml"] },
        Script { stems: &["eslint.config"], extensions: SCRIPT_EXTENSIONS },
        Text("pyproject.toml", &["[tool.ruff"]),
        NodePackage(&["eslint", "@biomejs/biome", "oxlint"]),
        PhpPackage(&["squizlabs/php_codesniffer", "symplify/easy-coding-standard", "rector/rector"]),
    ],
    homes: &[
        ("pyproject.toml", "pyproject.toml"), ("requirements.txt", "ruff.toml"),
        ("setup.py", "ruff.toml"), ("go.mod", ".golangci.yml"), ("Cargo.toml", "clippy.toml"),
        ("Gemfile", ".rubocop.yml"), ("composer.json", "phpcs.xml"), ("pom.xml", "checkstyle.xml"),
        ("build.gradle", "checkstyle.xml"), ("package.json", "eslint.config.js"),
    ],
    fallback: None,
};

#[rustfmt::skip]
const TYPE_CHECKER: Tool = Tool {
    noun: "type checker",
    signals: &[
        // These languages' compilers check types.
        Root(&["go.mod", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts"]),
        Marked(Mark::DotnetProject),
        Marked(Mark::TsConfig),
        Root(&["mypy.ini", "pyrightconfig.json", "psalm.xml", "psalm.xml.dist"]),
        Text("pyproject.toml", &["[tool.mypy", "[tool.pyright"]),
        Anywhere(&["phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon"]),
        PhpPackage(&["phpstan/phpstan", "larastan/larastan", "vimeo/psalm"]),
    ],
    homes: &[
        ("pyproject.toml", "pyproject.toml"), ("requirements.txt", "mypy.ini"),
        ("setup.py", "mypy.ini"), ("composer.json", "phpstan.neon"),
        ("package.json", "tsconfig.json"),
    ],
    fallback: None,
};

#[rustfmt::skip]
pub const FORMATTER: Tool = Tool {
    noun: "formatter",
    signals: &[
        // These toolchains bring their own.
        Root(&["go.mod", "Cargo.toml"]),
        Anywhere(&[".prettierrc", "biome.json", "biome.jsonc"]),
        Script { stems: &[".prettierrc"], extensions: &["json", "yml", "yaml", "js", "cjs", "toml"] },
        Script { stems: &["prettier.config"], extensions: &["js", "cjs", "mjs"] },
        NodeSetting(&["/prettier"]),
        NodePackage(&["prettier", "@biomejs/biome"]),
        Text("pyproject.toml", &["[tool.black", "[tool.ruff"]),
        Text("pom.xml", &["<artifactId>spotless-maven-plugin</artifactId>"]),
        Root(&["pint.json", ".php-cs-fixer.php", ".php-cs-fixer.dist.php", ".php_cs", ".php_cs.dist"]),
        PhpPackage(&["laravel/pint", "friendsofphp/php-cs-fixer"]),
    ],
    homes: &[
        ("pyproject.toml", "pyproject.toml"), ("requirements.txt", "pyproject.toml"),
        ("setup.py", "pyproject.toml"), ("composer.json", "pint.json"), ("pom.xml", "pom.xml"),
        ("package.json", ".prettierrc"),
    ],
    fallback: None,
};

fn test_script(tree: &Tree<'_>) -> Option<String> {
    let script = tree.package()["scripts"]["test"].as_str()?;
    // `npm init` writes a script that only says this.
    let is_real = !script.is_empty() && !script.contains("no test specified");
    is_real.then(|| "a test script in package.json".to_owned())
}

fn cargo_test(tree: &Tree<'_>) -> Option<String> {
    let test = tree.inventory.by_mark.get(&Mark::RustTest)?;
    tree.has("Cargo.toml").then(|| format!("Cargo.toml and {test}"))
}
