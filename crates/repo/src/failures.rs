//! Which tests a run's output names as failed.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

/// The first group is the name.
const FORMATS: &[&str] = &[
    r"^(?:FAILED|ERROR) ([^\s(].*?)(?: - .*)?$",  // pytest
    r"^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (.+)$", // unittest, Django, automake
    r"^test (.+?)(?: \(line [0-9]+\))? \.\.\. FAILED$", // cargo
    r"^ *--- FAIL: ([^ ]+)",                      // go
    r"^ *FAIL[ \t]+(?:\[.*?\] +)?(.+?)(?:[ \t]+\(?[0-9.]+ ?m?s\)?)?$", // jest, vitest, go, nextest
    r"^ *(?:●|✖|×|✗|\(fail\)) (.+?)(?: [(\[]?[0-9.]+ ?m?s[)\]]?)?$", // jest, node, vitest, bun
    r"^ *not ok [0-9]+(?: -)? (.+)$",             // TAP
    r"^ *[0-9]+\) (.+)$",                         // mocha, RSpec, PHPUnit, ExUnit
    r"^\[ERROR\] +([A-Za-z0-9_.$]+[.][A-Za-z0-9_$]+)[: ]", // Maven
    r"^(.+ > .+) FAILED$",                        // Gradle
    r"^ *Failed ([^ ]+) \[",                      // dotnet
    r"^(error(?:\[E[0-9]+\]: .+|: could not compile [^ ]+))", // rustc
    r"\b(error (?:TS|CS)[0-9]+: .+)$",            // tsc, C#
];

/// The failed tests, and the compile errors, in any runner's format.
pub fn named(output: &str) -> BTreeSet<&str> {
    static ALL: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        FORMATS
            .iter()
            .filter_map(|format| Regex::new(&format.replace(r"\b", r"(?-u:\b)")).ok())
            .collect()
    });
    let name = |line| ALL.iter().find_map(|format| Some(format.captures(line)?.get(1)?.as_str()));
    output.lines().map(str::trim_end).filter_map(name).collect()
}

/// The lines, without what differs from one run to the next.
fn steady(output: &str) -> BTreeSet<String> {
    static NOISE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?-u)[0-9.]+ ?(?:ms|s|sec|seconds)\b|0x[0-9a-f]+|[0-9T:_.-]{8,}|(?:line |:)[0-9]+|tmp[./]?\w+").ok()
    });
    let steady = |line: &str| {
        NOISE.as_ref().map_or(line.into(), |noise| noise.replace_all(line, "")).into_owned()
    };
    output.lines().map(steady).collect()
}

/// Of two failed runs: `None` if the second fails with nothing that the first does not. Otherwise
/// the new failures, as far as they have names.
pub fn new_ones(before: &str, now: &str) -> Option<Vec<String>> {
    let (old, all) = (named(before), named(now));
    let new: Vec<_> = all.difference(&old).map(|name| (*name).to_owned()).collect();
    // With no name to go by, only the same words show that it is the same failure.
    let is_new =
        if all.is_empty() { !steady(now).is_subset(&steady(before)) } else { !new.is_empty() };
    is_new.then_some(new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runners_failure_is_named() {
        let lines = [
            ("FAILED tests/a.py::test_x[a b] - assert 1 == 2", "tests/a.py::test_x[a b]"),
            ("FAIL: test_x (a.Tests.test_x)", "test_x (a.Tests.test_x)"),
            ("test money::rounds ... FAILED", "money::rounds"),
            ("    --- FAIL: TestSum/zero (0.00s)", "TestSum/zero"),
            (" FAIL  src/a.test.ts > sum > adds", "src/a.test.ts > sum > adds"),
            ("✖ adds (1.52ms)", "adds"),
            ("not ok 3 - adds", "adds"),
            ("  2) Cart totals", "Cart totals"),
            ("[ERROR]   CartTest.totals:31 expected", "CartTest.totals"),
            ("CartTest > totals() FAILED", "CartTest > totals()"),
            ("  Failed Shop.Totals [3 ms]", "Shop.Totals"),
            ("error[E0308]: mismatched types", "error[E0308]: mismatched types"),
            (
                "a.ts(3,1): error TS2304: Cannot find name 'x'.",
                "error TS2304: Cannot find name 'x'.",
            ),
        ];
        assert_eq!(lines.len(), FORMATS.len());
        for (line, name) in lines {
            assert_eq!(Vec::from_iter(named(line)), [name]);
        }
        assert!(named("FAILED (failures=1)").is_empty());
    }

    #[test]
    fn only_what_the_base_lacks_is_new() {
        assert_eq!(new_ones("not ok 1 - a\nnot ok 2 - b", "not ok 4 - b"), None);
        assert_eq!(new_ones("not ok 1 - a", "not ok 1 - a\nnot ok 2 - b"), Some(vec!["b".into()]));
        assert_eq!(new_ones("not ok 1 - a", "Segmentation fault"), Some(Vec::new()));
        assert_eq!(new_ones("no database after 0.3s", "no database after 12 ms"), None);
        assert_eq!(new_ones("1 failed", "2 failed"), Some(Vec::new()));
    }
}
