//! The original Matryoshka's table, which asks only what exists. Its ids are its own.

use super::Effort::{Heavy, Moderate, Slight};
use super::sensors::{FORMATTER, LINTER};
use super::{Check, Outcome};
use crate::tree::Tree;

pub const CONTEXT: &[Check] = &[
    Check {
        id: "CTX-01",
        title: "A root guide for agents",
        points: 15,
        effort: Slight,
        needs: None,
        remediation: "Write AGENTS.md with the exact commands to install, test and lint.",
        run: |tree| exists(tree, &["AGENTS.md"]),
    },
    Check {
        id: "CTX-02",
        title: "A map of the architecture",
        points: 10,
        effort: Moderate,
        needs: None,
        remediation: "Describe the main parts and where they live in ARCHITECTURE.md.",
        run: |tree| exists(tree, &["ARCHITECTURE.md", "docs/architecture.md"]),
    },
    Check {
        id: "CTX-03",
        title: "A README",
        points: 5,
        effort: Moderate,
        needs: None,
        remediation: "Say in README.md what the project is and how to run it.",
        run: |tree| exists(tree, &["README.md"]),
    },
];

pub const SKILLS: &[Check] = &[Check {
    id: "SKL-01",
    title: "Skills",
    points: 15,
    effort: Moderate,
    needs: None,
    remediation: "Write down one recurring job, such as adding a migration, as a skill.",
    run: |tree| {
        exists(
            tree,
            &[
                ".agents/skills",
                "skills",
                ".cursor/skills",
                ".claude-plugin",
                "gemini-extension.json",
            ],
        )
    },
}];

pub const GUARDRAILS: &[Check] = &[
    Check {
        id: "GRD-01",
        title: "A .gitignore",
        points: 5,
        effort: Slight,
        needs: None,
        remediation: "List build output and local state in .gitignore.",
        run: |tree| exists(tree, &[".gitignore"]),
    },
    Check {
        id: "GRD-03",
        title: "A linter or formatter",
        points: 5,
        effort: Moderate,
        needs: None,
        remediation: "Commit the settings of a linter or formatter.",
        run: |tree| match FORMATTER.detect(tree) {
            Some(trace) => Outcome::found(&[&trace]),
            None => LINTER.is_set_up(tree),
        },
    },
    Check {
        id: "CI-01",
        title: "A CI pipeline",
        points: 10,
        effort: Moderate,
        needs: None,
        remediation: "Add a pipeline that runs the tests on every push.",
        run: |tree| exists(tree, &[".github/workflows", ".gitlab-ci.yml", ".circleci"]),
    },
];

pub const SENSORS: &[Check] = &[
    Check {
        id: "SNS-01",
        title: "A folder of tests",
        points: 20,
        effort: Heavy,
        needs: None,
        remediation: "Write a first test for the behaviour that would hurt most if it broke.",
        run: |tree| exists(tree, &["tests", "test", "spec", "__tests__"]),
    },
    Check {
        id: "SNS-02",
        title: "A package manifest",
        points: 10,
        effort: Heavy,
        needs: None,
        remediation: "Declare the project and its dependencies in its ecosystem's manifest.",
        run: |tree| {
            exists(
                tree,
                &[
                    "package.json",
                    "pyproject.toml",
                    "go.mod",
                    "Cargo.toml",
                    "Gemfile",
                    "composer.json",
                ],
            )
        },
    },
];

pub const HYGIENE: &[Check] = &[Check {
    id: "HYG-01",
    title: "A licence",
    points: 10,
    effort: Heavy,
    needs: None,
    remediation: "Put the project's terms in LICENSE.",
    run: |tree| exists(tree, &["LICENSE", "LICENSE.md", "LICENSE.txt"]),
}];

/// Passes on a file, or a folder with a file in it, at one of `paths`.
fn exists(tree: &Tree<'_>, paths: &[&str]) -> Outcome {
    match paths.iter().find(|path| tree.has(path) || tree.has_folder(path)) {
        Some(path) => Outcome::found(&[path]),
        None => Outcome::fail(format!("The root has no {}.", paths.join(" or ")), paths[0]),
    }
}
