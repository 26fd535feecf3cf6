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
