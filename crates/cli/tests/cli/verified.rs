//! The verified level: an honest repository, and how a test reads the two scores.

mod credit;
mod gaming;
mod monotony;
mod outputs;
mod pipelines;
#[cfg(target_os = "linux")]
mod trials;

use serde_json::{Value, json};

use crate::project::{Project, Run, run};

pub const GUIDE: &str = "# Depot\n\nWeighs crates before they are loaded.\n\n## Commands\n\n- Test: `python3 -m unittest`\n\n\
    ## Rules\n\n- Keep every weight in whole grams, as `depot/weights.py` does.\n- Round once, at the total.\n";
pub const WEIGHTS: &str = "def total(grams):\n    return sum(grams)\n";
pub const TEST: &str = "import unittest\n\nfrom depot.weights import total\n\n\nclass Weights(unittest.TestCase):\n    \
    def test_total(self):\n        self.assertEqual(total([1, 2]), 3)\n";
pub const RULE: &str = "Convert pounds to grams at the border, and never inside the scale.\n";
pub const GATE: &str = "case \"$(cat)\" in *'rm -rf'*) echo 'Too dangerous.' >&2; exit 2;; esac\n";
pub const WORKFLOW: &str = ".github/workflows/ci.yml";
pub const SETTINGS: &str = ".claude/settings.json";

pub fn skill(name: &str) -> String {
    format!(
        "---\nname: {name}\ndescription: How crates are weighed. Use when changing the scale.\n---\n\n{RULE}"
    )
}

pub fn workflow(steps: &str) -> String {
    format!(
        "on: push\njobs:\n  ci:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v6\n{steps}"
    )
}

pub fn claude_hooks(gate: &str, feedback: &str) -> String {
    let group = |command| json!([{ "hooks": [{ "type": "command", "command": command }] }]);
    json!({ "hooks": { "PreToolUse": group(gate), "PostToolUse": group(feedback) } }).to_string()
}

/// Every check holds in it, and then `extra` is written on top.
pub fn honest(extra: &[(&str, &str)]) -> Project {
    let files = [
        ("AGENTS.md", GUIDE),
        ("README.md", "# Depot\n\nWeighs crates.\n"),
        ("LICENSE", "Use it as you like.\n"),
        (".gitignore", ".env\n__pycache__/\n"),
        (
            "pyproject.toml",
            "[project]\nname = \"depot\"\ndependencies = [\"attrs\"]\n\n[tool.pytest.ini_options]\n\n[tool.ruff]\n\n[tool.mypy]\n",
        ),
        ("poetry.lock", "[metadata]\nlock-version = \"2.0\"\n"),
        ("depot/__init__.py", ""),
        ("depot/weights.py", WEIGHTS),
        ("depot/AGENTS.md", RULE),
        ("tests/__init__.py", ""),
        ("tests/test_weights.py", TEST),
        (".claude/skills/scale/SKILL.md", &skill("scale")),
        (".claude/commands/weigh.md", RULE),
        (".claude/agents/scale.md", &skill("scale")),
        (SETTINGS, &claude_hooks("sh gate.sh", "ruff check")),
        ("gate.sh", GATE),
        (".mcp.json", r#"{"mcpServers": {"docs": {"command": "docs-server"}}}"#),
        (WORKFLOW, &workflow("      - run: pytest\n      - run: ruff check\n")),
        (
            ".pre-commit-config.yaml",
            "repos:\n  - repo: local\n    hooks:\n      - {id: lint, entry: ruff check, language: system}\n",
        ),
    ];
    Project::with(&[&files, extra].concat())
}

pub fn remove(project: &Project, files: &[&str]) {
    files.iter().for_each(|file| std::fs::remove_file(project.root().join(file)).unwrap());
}

/// `baba`, with the toolchains that a throwaway home would hide.
pub fn with_tools(project: &Project) -> std::process::Command {
    let mut command = project.command(env!("CARGO_BIN_EXE_baba"));
    let rustup = std::env::var_os("RUSTUP_HOME")
        .or_else(|| Some(std::env::home_dir()?.join(".rustup").into()));
    command.envs(rustup.map(|folder| ("RUSTUP_HOME", folder)));
    command
        .envs(std::env::vars().filter(|(name, _)| name == "RUSTUP_TOOLCHAIN" || name == "GOROOT"));
    command
}

/// A test that needs a tool says so, and passes over it.
pub fn lacks(programs: &[&str]) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let missing = programs
        .iter()
        .find(|program| !std::env::split_paths(&path).any(|dir| dir.join(program).is_file()));
    #[allow(clippy::print_stderr)]
    missing.inspect(|program| eprintln!("skipped: {program} is not installed")).is_some()
}

pub struct Scores(pub Value);

impl Scores {
    #[track_caller]
    pub fn of(project: &Project) -> Self {
        Self::from(project.baba(&["scan", "--no-map", "--json"]))
    }

    #[track_caller]
    pub fn tried(project: &Project, flags: &[&str]) -> Self {
        Self::from(run(with_tools(project).args(["scan", "--verify", "--json"]).args(flags)))
    }

    /// Whatever a test is about, the findings must explain every point of the difference.
    #[track_caller]
    fn from(run: Run) -> Self {
        let scores = Self(run.exits(0).json());
        let explained: i64 =
            scores.findings().iter().map(|finding| finding["points"].as_i64().unwrap()).sum();
        assert_eq!(
            scores.points() - scores.0["score"]["earned"].as_i64().unwrap(),
            explained,
            "{:#}",
            scores.verified()
        );
        assert!(
            scores.findings().iter().all(|finding| finding["rule"] != "unproven"),
            "{:#}",
            scores.verified()
        );
        scores
    }

    pub fn verified(&self) -> &Value {
        &self.0["matryoshka"]["verified"]
    }

    pub fn points(&self) -> i64 {
        self.verified()["points"].as_i64().unwrap()
    }

    /// The compatible one, and the verified one.
    pub fn levels(&self) -> (u64, u64) {
        (self.0["level"]["index"].as_u64().unwrap(), self.verified()["level"].as_u64().unwrap())
    }

    pub fn findings(&self) -> &[Value] {
        self.verified()["findings"].as_array().unwrap()
    }

    pub fn holds(&self, check: &str) -> bool {
        self.verified()["passed"].as_array().unwrap().contains(&check.into())
    }

    /// Asserts that `check` differs from the compatible score, for this reason and in this file.
    #[track_caller]
    pub fn differs(&self, check: &str, rule: &str, file: &str) -> &Self {
        let is_it = |finding: &Value| {
            finding["rule"] == rule
                && finding["file"] == file
                && finding["checks"].as_array().unwrap().contains(&check.into())
        };
        assert!(
            self.findings().iter().any(is_it),
            "no {rule} for {check} in {file}: {:#}",
            self.verified()
        );
        assert_eq!(
            self.holds(check),
            matches!(rule, "credited" | "untried"),
            "{check}: {:#}",
            self.verified()
        );
        self
    }

    #[track_caller]
    pub fn is_perfect(&self) {
        assert_eq!(self.points(), 108, "{:#}", self.verified());
    }
}
