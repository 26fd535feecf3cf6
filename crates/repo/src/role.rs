//! Whether a path is the product itself or something that only travels with it.

use crate::path;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Source,
    Test,
    /// Data and sample projects that tests read.
    Fixture,
    /// Examples, documentation and benchmarks.
    Example,
    /// Other people's code.
    Vendored,
    BuildOutput,
}

/// Folders that mean the same at any depth.
#[rustfmt::skip]
fn anywhere(name: &str) -> Option<Role> {
    Some(match name {
        "tests" | "__tests__" | "__test__" | "js_tests" | "e2e" | "cypress" | "integration_tests"
        | "integration-tests" => Role::Test,
        "__fixtures__" | "__mocks__" | "testdata" | "test_data" | "test-data" | "test-fixtures"
        | "testfixtures" => Role::Fixture,
        "node_modules" | "bower_components" | "_vendor" | "vendored" | "site-packages" | "third_party"
        | "third-party" | "thirdparty" | "3rdparty" => Role::Vendored,
        _ => return None,
    })
}

/// Folders whose names are ordinary words inside source: `com/example`, `app/docs`, `routes/vendor`.
#[rustfmt::skip]
fn outside_source(name: &str) -> Option<Role> {
    Some(match name {
        "test" | "spec" => Role::Test,
        "fixtures" | "fixture" => Role::Fixture,
        "examples" | "example" | "_examples" | "samples" | "sample" | "demos" | "demo" | "playground"
        | "playgrounds" | "docs" | "doc" | "docs_src" | "benches" | "benchmarks" => Role::Example,
        "vendor" => Role::Vendored,
        "dist" | "build" | "out" | "target" | "coverage" => Role::BuildOutput,
        _ => return None,
    })
}

fn is_source_root(name: &str) -> bool {
    matches!(name, "src" | "app" | "pages" | "routes" | "server" | "internal" | "pkg" | "cmd")
}

impl Role {
    /// The role of what a folder holds.
    pub fn of_dir(dir: &str) -> Self {
        let (mut role, mut in_source, mut previous) = (Self::Source, false, "");
        for name in dir.to_ascii_lowercase().split('/') {
            let found = match (previous, name) {
                ("src", "test") => Some(Self::Test),
                // Go vendors under host names.
                ("vendor", host) if host.contains('.') => Some(Self::Vendored),
                _ => anywhere(name).or_else(|| outside_source(name).filter(|_| !in_source)),
            };
            match found {
                // Fixtures may still follow.
                Some(Self::Test) => role = Self::Test,
                Some(Self::Example) if role == Self::Test => {}
                Some(other) => return other,
                None => in_source |= role == Self::Source && is_source_root(name),
            }
            previous = name;
        }
        role
    }

    /// The role of a file called `name` in a folder of this role.
    #[must_use]
    pub fn of_file(self, name: &str) -> Self {
        match self {
            Self::Source if is_test_name(name) => Self::Test,
            Self::Source if name.ends_with(".min.js") => Self::Vendored,
            role => role,
        }
    }

    pub fn of(file: &str) -> Self {
        Self::of_dir(path::parent(file)).of_file(path::name(file))
    }
}

fn is_test_name(name: &str) -> bool {
    let Some((stem, extension)) = name.rsplit_once('.') else { return false };
    let ends = |endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending));
    match extension {
        "py" => {
            stem.starts_with("test_") || ends(&["_test"]) || matches!(stem, "tests" | "conftest")
        }
        "go" => ends(&["_test"]),
        "rs" => stem == "tests",
        "rb" => ends(&["_spec", "_test"]),
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => {
            ends(&[".test", ".spec", ".e2e-spec", ".cy"])
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::Role::{self, *};

    #[test]
    fn ordinary_words_inside_source_stay_source() {
        for (path, role) in [
            ("src/main/java/com/example/demo/App.java", Source),
            ("src/test/java/com/example/AppTest.java", Test),
            ("app/docs/route.ts", Source),
            ("app/controllers/vendor/bills_controller.rb", Source),
            ("app/tests/helpers.py", Test),
            ("examples/blog/models.py", Example),
            ("packages/ui/Examples/a.ts", Example),
            ("tests/fixtures/app/package.json", Fixture),
            ("vendor/lib/tests/a.go", Vendored),
            ("cmd/vendor/golang.org/x/a.go", Vendored),
            ("shop/test_prices.py", Test),
            ("dist/index.js", BuildOutput),
        ] {
            assert_eq!(Role::of(path), role, "{path}");
        }
    }
}
