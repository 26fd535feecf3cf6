//! How many tests a run's output says have passed.

use std::sync::LazyLock;

use regex::Regex;

/// A runner's summary: the tests that it counts, and those of them that did not pass. Each pattern's
/// groups are summed over all lines, and one with no group counts the lines.
const FORMATS: &[(&str, &str)] = &[
    // unittest, Django
    (
        r"^Ran ([0-9]+) tests? in ",
        r"^(?:OK|FAILED) \((?:failures=([0-9]+))?,? ?(?:errors=([0-9]+))?,? ?(?:skipped=([0-9]+))?,? ?(?:expected failures=([0-9]+))?",
    ),
    // pytest, cargo, nextest, jest, vitest
    (
        r"^(?:test result: [A-Za-z]+\. | *Summary .*?| *Tests:? +|=+ )?(?:[0-9]+ [a-z]+(?:,| \|) )*([0-9]+) passed",
        "",
    ),
    (r"^(?:#|ℹ) pass +([0-9]+)$", ""),  // node, tape
    (r"^ *([0-9]+) pass(?:ing|$)", ""), // mocha, bun
    (r"^ *--- PASS: |^ok  \t[^\t]+\t[^ ]+(?:\t.*)?$", ""), // go
    (r"^([0-9]+) examples?, ", r"^[0-9]+ examples?, ([0-9]+) failures?(?:, ([0-9]+) pending)?"), // RSpec
    (r"^([0-9]+) runs, ", r"^[0-9]+ runs, .*?([0-9]+) failures, ([0-9]+) errors, ([0-9]+) skips"), // minitest
    (r"^OK \(([0-9]+) tests?,", ""), // PHPUnit
    (
        r"^\[[A-Z]+\] Tests run: ([0-9]+), .*Skipped: [0-9]+$",
        r"^\[[A-Z]+\] Tests run: [0-9]+, Failures: ([0-9]+), Errors: ([0-9]+), Skipped: ([0-9]+)$",
    ), // Maven
    (r"^(?:Passed|Failed)! .*Passed: +([0-9]+)", ""), // dotnet
];

/// `None` if it has no summary of a runner that we know.
pub fn passed(output: &str) -> Option<u64> {
    static ALL: LazyLock<Vec<[Option<Regex>; 2]>> = LazyLock::new(|| {
        let compile = |pattern: &str| Regex::new(pattern).ok().filter(|_| !pattern.is_empty());
        FORMATS.iter().map(|&(all, others)| [all, others].map(compile)).collect()
    });
    let sum = |pattern: &Option<Regex>| {
        let pattern = pattern.as_ref()?;
        let of_line = |found: regex::Captures<'_>| match found.len() {
            1 => 1,
            _ => found
                .iter()
                .skip(1)
                .flatten()
                .filter_map(|n| n.as_str().parse::<u32>().ok())
                .map(u64::from)
                .sum(),
        };
        output
            .lines()
            .filter_map(|line| pattern.captures(line.trim_end()))
            .map(of_line)
            .reduce(|a, b| a + b)
    };
    let counts = ALL
        .iter()
        .filter_map(|[all, others]| Some(sum(all)?.saturating_sub(sum(others).unwrap_or(0))));
    counts.reduce(|a, b| a + b)
}

#[test]
fn each_runners_summary_is_read() {
    let summaries = [
        "Ran 7 tests in 0.1s\n\nFAILED (failures=1, skipped=3)",
        "Ran 3 tests in 0.1s\r\n\r\nOK",
        "==== 1 failed, 3 passed, 2 warnings in 0.1s ====",
        "3 passed in 0.02s",
        "test result: ok. 1 passed; 0 failed\ntest result: FAILED. 2 passed; 1 failed",
        "Test Suites: 9 passed, 9 total\nTests:       1 skipped, 3 passed, 4 total",
        " Test Files  9 passed (9)\n      Tests  1 failed | 3 passed (4)",
        "# tests 4\n# pass 3",
        "  3 passing (5ms)",
        "--- PASS: TestA (0.00s)\nok  \ta/b\t0.1s\nok  \ta/c\t(cached)\nok  \ta/d\t0.1s [no tests to run]",
        "5 examples, 1 failure, 1 pending",
        "4 runs, 9 assertions, 0 failures, 0 errors, 1 skips",
        "OK (3 tests, 9 assertions)",
        "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 1",
        "Passed!  - Failed:     0, Passed:     3, Skipped:     0",
    ];
    for summary in summaries {
        assert_eq!(passed(summary), Some(3), "{summary}");
    }
    assert_eq!(passed("ok\nall 3 passed, I promise"), None);
}
