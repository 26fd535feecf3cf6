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
const ANYWHERE: &[(Role, &str)] = &[
    (
        Role::Test,
        "tests __tests__ __test__ js_tests e2e cypress integration_tests integration-tests",
    ),
    (
        Role::Fixture,
        "__fixtures__ __mocks__ testdata test_data test-data test-fixtures testfixtures",
    ),
    (Role::Vendored, "node_modules bower_components _vendor vendored site-packages"),
    (Role::Vendored, "third_party third-party thirdparty 3rdparty"),
];

/// Folders whose names are ordinary words inside source: `com/example`, `app/docs`, `routes/vendor`.
const OUTSIDE_SOURCE: &[(Role, &str)] = &[
    (Role::Test, "test spec"),
    (Role::Fixture, "fixtures fixture"),
    (Role::Example, "examples example _examples samples sample demos demo playground playgrounds"),
    (Role::Example, "docs doc docs_src benches benchmarks"),
    (Role::Vendored, "vendor"),
    (Role::BuildOutput, "dist build out target coverage"),
];

const SOURCE_ROOTS: &str = "src app pages routes server internal pkg cmd";

fn listed(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed.eq_ignore_ascii_case(name))
}

fn lookup(table: &[(Role, &str)], name: &str) -> Option<Role> {
    table.iter().find(|(_, names)| listed(names, name)).map(|(role, _)| *role)
}

impl Role {
    /// The role of what a folder holds.
    pub fn of_dir(dir: &str) -> Self {
        let (mut role, mut in_source, mut previous) = (Self::Source, false, "");
        for name in dir.split('/') {
            let is_source_set = previous == "src" && name == "test";
            let is_go_vendor = previous == "vendor" && name.contains('.');
            let found = lookup(ANYWHERE, name)
                .or(is_source_set.then_some(Self::Test))
                .or(is_go_vendor.then_some(Self::Vendored))
                .or_else(|| lookup(OUTSIDE_SOURCE, name).filter(|_| !in_source));
            match found {
                // Fixtures may still follow.
                Some(Self::Test) => role = Self::Test,
                Some(Self::Example) if role == Self::Test => {}
                Some(other) => return other,
                None => in_source |= role == Self::Source && listed(SOURCE_ROOTS, name),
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
