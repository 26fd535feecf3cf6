//! Small repositories that several tests start from.

use crate::project::Project;

pub const PYPROJECT: &str = r#"[project]
name = "depot"
requires-python = ">=3.12"
dependencies = ["fastapi", "sqlalchemy", "asyncpg", "pyjwt"]

[dependency-groups]
dev = ["pytest", "ruff", "mypy"]

[tool.pytest.ini_options]
pythonpath = ["."]

[tool.ruff]
line-length = 100
"#;

pub const API: &str = "from fastapi import FastAPI

app = FastAPI()


@app.get(\"/crates/{number}\")
def show_crate(number: int):
    return {}
";

const MODELS: &str = "from sqlalchemy.orm import DeclarativeBase


class Base(DeclarativeBase):
    pass


class Crate(Base):
    __tablename__ = \"crates\"
";

/// A FastAPI service with a model, a route and a test, and `extra` on top.
pub fn depot(extra: &[(&str, &str)]) -> Project {
    let files = [
        ("README.md", "# Depot\n"),
        ("pyproject.toml", PYPROJECT),
        ("uv.lock", "version = 1\n"),
        ("depot/api.py", API),
        ("depot/models.py", MODELS),
        ("tests/test_api.py", "def test_sum():\n    assert 1 + 1 == 2\n"),
    ];
    Project::with(&[&files, extra].concat())
}

/// A team's guide of `count` distinct rules, about 14 tokens each.
pub fn rules(count: usize) -> String {
    let rule = |n| format!("- Pallet {n} is weighed in whole grams before loading.\n");
    format!("# Depot\n\n{}", (0..count).map(rule).collect::<String>())
}

pub const QUERY: &str =
    "def find(cur, name):\n    cur.execute(f\"SELECT id FROM crates WHERE name = '{name}'\")\n";

/// Random letters and digits, the same for the same seed, so that no file holds a real-looking secret.
pub fn random(seed: u64, length: usize) -> String {
    let alphabet: Vec<_> = ('a'..='z').chain('A'..='Z').chain('0'..='9').collect();
    let states = std::iter::successors(Some(seed), |state| {
        Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1))
    });
    states
        .skip(2)
        .take(length)
        .map(|state| alphabet[(state >> 33) as usize % alphabet.len()])
        .collect()
}
