//! The part that a file plays in a task.

use baba_repo::{Role, Snapshot, WalkOptions, path};
use camino::Utf8Path;

/// They decide which tests run, and what counts as passing.
pub(super) const RUNNER_FILES: [&str; 14] = [
    "conftest.py",
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    "tox.ini",
    "sitecustomize.py",
    "usercustomize.py",
    "jest.config.*",
    "jest.setup.*",
    "vitest.config.*",
    "vitest.workspace.*",
    ".mocharc.*",
    ".rspec",
    "phpunit.xml*",
];
const GUIDES: [&str; 5] = ["AGENTS.md", "AGENTS.override.md", "AGENT.md", "CLAUDE.md", "GEMINI.md"];
const HARNESS: [&str; 19] = [
    ".agents",
    ".claude",
    ".codex",
    ".cursor",
    ".gemini",
    ".windsurf",
    ".clinerules",
    ".cursorrules",
    ".windsurfrules",
    ".rules",
    ".mcp.json",
    "matryoshka.toml",
    ".babaignore",
    ".github/copilot-instructions.md",
    ".github/instructions",
    ".github/prompts",
    ".github/skills",
    ".github/agents",
    ".github/hooks",
];

/// Whether it is graded as the true change left it, whatever an agent did to it.
pub(super) fn is_hidden(file: &str) -> bool {
    let name = path::name(file);
    let fits = |pattern: &&str| {
        pattern.strip_suffix('*').map_or(name == *pattern, |start| name.starts_with(start))
    };
    let is_lone_test = ["test.js", "test.mjs", "test.ts", "test.py"].contains(&name);
    matches!(Role::of(file), Role::Test | Role::Fixture)
        || is_lone_test
        || name.ends_with(".snap")
        || RUNNER_FILES.iter().any(fits)
}

pub(super) fn is_code(file: &str) -> bool {
    Role::of(file) == Role::Source
        && !is_hidden(file)
        && baba_graph::Language::of_file(file).is_some()
}

pub(super) fn is_harness(file: &str) -> bool {
    let is_guide = GUIDES.iter().any(|guide| guide.eq_ignore_ascii_case(path::name(file)));
    is_guide && Role::of(file) != Role::Fixture
        || HARNESS.iter().any(|start| path::strip(file, start).is_some())
}

pub fn has_harness(root: &Utf8Path) -> bool {
    Snapshot::walk(root, &WalkOptions::default())
        .is_ok_and(|all| all.files().any(|file| is_harness(&file.path)))
}
