//! Continuous integration: the sensors that run whether or not the agent remembers them.

use super::Effort::{Moderate, Slight};
use super::signal::Signal::{Marked, NodeSetting, Root};
use super::signal::Tool;
use super::{Check, Outcome};
use crate::inventory::Mark;
use crate::pattern::{is_space, is_word};
use crate::tree::Tree;

pub const CHECKS: &[Check] = &[
    Check {
        id: "CI-01",
        title: "A CI pipeline",
        points: 4,
        effort: Moderate,
        needs: None,
        remediation: "Add a pipeline that runs on every push and pull request.",
        run: has_pipeline,
    },
    Check {
        id: "CI-02",
        title: "CI runs the tests",
        points: 4,
        effort: Slight,
        needs: Some("CI-01"),
        remediation: "Add a step to the pipeline that runs the tests.",
        run: |tree| pipeline_mentions(tree, "tests", test_command),
    },
    Check {
        id: "CI-03",
        title: "CI runs a linter or type checker",
        points: 3,
        effort: Slight,
        needs: Some("CI-01"),
        remediation: "Add a step to the pipeline that runs the linter or type checker.",
        run: |tree| pipeline_mentions(tree, "a linter or type checker", lint_command),
    },
    Check {
        id: "CI-04",
        title: "Checks run before each commit",
        points: 3,
        effort: Moderate,
        needs: None,
        remediation: "Run the fast checks from pre-commit, Lefthook or Husky.",
        run: |tree| COMMIT_HOOKS.is_set_up(tree),
    },
];

#[rustfmt::skip]
const COMMIT_HOOKS: Tool = Tool {
    noun: "commit hook manager",
    signals: &[
        Root(&[".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml"]),
        Marked(Mark::HuskyHook),
        NodeSetting(&[
            "/husky", "/simple-git-hooks", "/lint-staged", "/devDependencies/husky",
            "/devDependencies/simple-git-hooks", "/devDependencies/lint-staged",
        ]),
    ],
    homes: &[],
    fallback: Some(".pre-commit-config.yaml"),
};

const TEST_WORDS: &[&str] = &["test", "jest", "pest"];
const TEST_FRAGMENTS: &[&str] =
    &["vitest", "pytest", "phpunit", "paratest", "codeception", "behat"];
/// After one of these, any word that starts with `test` will do.
const TEST_LAUNCHERS: &[&str] = &["npm", "yarn", "bun", "go", "cargo", "rake", "dotnet", "mvn"];
const SCRIPT_LAUNCHERS: &[&str] = &["npm", "yarn", "bun"];

const LINT_WORDS: &[&str] = &["lint", "phpcs", "pint", "rector"];
#[rustfmt::skip]
const LINT_FRAGMENTS: &[&str] = &[
    "eslint", "biome", "ruff", "flake8", "pylint", "clippy", "golangci", "typecheck", "type-check",
    "mypy", "pyright", "rubocop", "phpstan", "psalm", "php-cs-fixer", "checkstyle",
    // A bare `ecs` is more often Amazon's.
    "bin/ecs", "ecs check",
];

fn has_pipeline(tree: &Tree<'_>) -> Outcome {
    match tree.inventory.pipelines.as_slice() {
        [] => Outcome::fail("There is no CI pipeline.", ".github/workflows/ci.yml"),
        pipelines => Outcome::found(pipelines),
    }
}

fn pipeline_mentions(
    tree: &Tree<'_>,
    what: &str,
    find: fn(&str) -> Option<&'static str>,
) -> Outcome {
    let pipelines = &tree.inventory.pipelines;
    for path in pipelines {
        let text = tree.read(path);
        if let Some(command) = find(&text.to_ascii_lowercase()) {
            return Outcome::pass(format!("{path} mentions `{command}`."));
        }
        let scripts = composer_scripts(tree, &text);
        if let Some(command) = scripts.iter().find_map(|body| find(&body.to_ascii_lowercase())) {
            return Outcome::pass(format!("{path} calls a Composer script with `{command}`."));
        }
    }
    if pipelines.is_empty() {
        return has_pipeline(tree);
    }
    let unread =
        pipelines.iter().find_map(|path| Some(format!("; {path} {}", tree.obstacle(path)?)));
    let evidence = format!("No pipeline mentions {what}{}.", unread.unwrap_or_default());
    Outcome::fail_in(evidence, pipelines.iter().map(|path| (*path).to_owned()).collect())
}

/// The bodies of the scripts that `pipeline` calls as `composer [run] NAME`.
fn composer_scripts<'t>(tree: &'t Tree<'_>, pipeline: &str) -> Vec<&'t str> {
    let names = pipeline.split("composer").skip(1).filter_map(|rest| {
        let mut words = rest.strip_prefix(is_space)?.split_whitespace();
        let name = words.find(|word| !matches!(*word, "run" | "run-script"))?;
        name.split(|c| !is_word(c) && c != '-').next()
    });
    let bodies = names.flat_map(|name| {
        tree.composer().iter().filter_map(move |(_, manifest)| manifest["scripts"][name].as_str())
    });
    bodies.collect()
}

fn test_command(text: &str) -> Option<&'static str> {
    mention(text, TEST_WORDS, TEST_FRAGMENTS).or_else(|| {
        let ends = |word: &str, tools: &[&str]| tools.iter().any(|tool| word.ends_with(tool));
        let (mut earlier, mut last) = ("", "");
        for word in text.split(is_space).filter(|word| !word.is_empty()) {
            let after_gradle =
                || last.rsplit(|c| !is_word(c)).next().is_some_and(|end| end.contains("gradle"));
            let after_run = last == "run" && ends(earlier, SCRIPT_LAUNCHERS);
            if word.starts_with("test")
                && (after_run || ends(last, TEST_LAUNCHERS) || after_gradle())
            {
                return Some("test");
            } else if word.starts_with("verify") && last.ends_with("mvn") {
                return Some("mvn verify");
            } else if word.starts_with("check") && after_gradle() {
                return Some("gradle check");
            }
            (earlier, last) = (last, word);
        }
        None
    })
}

fn lint_command(text: &str) -> Option<&'static str> {
    let ends_a_word = |(at, found): (usize, &str)| !text[at + found.len()..].starts_with(is_word);
    mention(text, LINT_WORDS, LINT_FRAGMENTS)
        .or_else(|| text.match_indices("tsc").any(ends_a_word).then_some("tsc"))
}

fn mention(text: &str, words: &[&'static str], fragments: &[&'static str]) -> Option<&'static str> {
    let has_word = |word: &&&str| {
        text.match_indices(**word).any(|(at, _)| {
            !text[..at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word)
        })
    };
    let fragment = fragments.iter().find(|fragment| text.contains(**fragment));
    fragment.or_else(|| words.iter().find(has_word)).copied()
}
