//! `graph similar`, and the `duplicate` gate.

use super::{column, text};
use crate::project::Project;

const TOTAL: &str = "\
def total(items, tax):
    net = sum(item.price * item.count for item in items if not item.is_gift)
    if net > tax.free_below:
        net += round(net * tax.rate, 2)
    return max(net, 0)
";
const COPY: &str = "\
def amount_due(rows, vat):
    \"\"\"What is owed.\"\"\"
    base = sum(row.price * row.count
               for row in rows if not row.is_gift)  # gifts are free
    if base > vat.free_below:
        base += round(base * vat.rate, 2)
    return max(base, 0)
";
const SINCE: [&str; 2] = ["--since", "HEAD"];

fn committed() -> Project {
    let project =
        Project::with(&[("prices.py", TOTAL), ("small.py", "def a(x):\n    return x.y + 1\n")]);
    project.commit();
    project
}

#[test]
fn copies_match_whatever_their_names_and_comments() {
    let project = committed();
    project.write("cart.py", format!("{COPY}\ndef b(x):\n    return x.y + 1\n"));
    project.write("tests/test_cart.py", COPY);
    project.write("near.py", TOTAL.replace("max(net, 0)", "int(net)").replace("total", "near"));
    let names = |args: &[&str]| {
        let found = project.json(&[&["graph", "similar"], args].concat());
        found["groups"]
            .as_array()
            .unwrap()
            .iter()
            .map(|g| column(&g["functions"], "file").join(" "))
            .collect::<Vec<_>>()
    };
    assert_eq!(names(&["--threshold", "1"]), ["cart.py prices.py"]);
    assert_eq!(names(&["--threshold", "0.7"]), ["cart.py near.py prices.py"]);
    assert_eq!(names(&["--threshold", "1", "--all"])[0], "cart.py prices.py tests/test_cart.py");
    assert_eq!(names(&["total", "--threshold", "0.7"]), ["prices.py cart.py", "prices.py near.py"]);
    assert!(text(&project, "similar total").starts_with("100% alike, 5 lines:\n"));
    project.baba(&["graph", "similar", "--threshold", "80"]).exits(2);
}

#[test]
fn the_gate_says_where_the_function_is_and_fails_nothing() {
    let project = committed();
    let score = project.json(&["wrap", "--dry-run", "--since", "HEAD"])["score"].to_string();
    project.write("cart.py", COPY);
    let report = project.json(&["wrap", "--since", "HEAD", "--strict", "--threshold", &score]);
    assert_eq!(
        column(&report["findings"], "message"),
        ["`amount_due` repeats `total` at prices.py:1 (100% alike)"]
    );
    assert_eq!(column(&report["findings"], "severity"), ["low"]);
    let sarif = project.baba(&["wrap", "--since", "HEAD", "--format", "sarif"]).exits(0).json();
    assert_eq!(column(&sarif["runs"][0]["results"], "ruleId"), ["duplicate-function"]);
    assert!(project.wrap(&["--staged"]).is_empty());
    project.git(&["add", "cart.py"]);
    assert_eq!(project.wrap(&["--staged", "--gates", "duplicate"]), ["cart.py:1 duplicate"]);
    assert!(project.wrap(&["--staged", "--gates", "sql"]).is_empty());
    project.baba(&["wrap", "--gates", "duplicate"]).exits(2);
}

#[test]
fn a_duplicate_can_be_accepted() {
    let project = committed();
    project.write("cart.py", format!("# baba-ignore duplicate: it is about to differ\n{COPY}"));
    assert!(project.wrap(&SINCE).is_empty());
    project.write("cart.py", COPY);
    project.baba(&["wrap", "--write-baseline", "--since", "HEAD"]).exits(0);
    project.baba(&["wrap", "--write-baseline"]).exits(0);
    assert!(project.wrap(&SINCE).is_empty());
    assert_eq!(project.wrap(&["--since", "HEAD", "--no-baseline"]), ["cart.py:1 duplicate"]);
}

#[test]
fn the_gate_reads_every_language_of_the_graph() {
    let body = "  net = items.reject { |item| item.gift? }.sum { |item| item.price * item.count }\n  \
                net += (net * tax.rate).round(2) if net > tax.free_below\n  [net, 0].max\nend\n";
    let project = Project::with(&[("prices.rb", &format!("def total(items, tax)\n{body}"))]);
    project.commit();
    project.write("cart.rb", format!("def due(items, tax)\n{}", body.replace("net", "sum")));
    assert_eq!(project.wrap(&SINCE), ["cart.rb:1 duplicate"]);
}

#[test]
fn moves_renames_and_edits_never_open_the_graph() {
    let project = committed();
    project.write("old.py", COPY);
    project.commit();
    project.git(&["mv", "old.py", "new.py"]);
    project.edit("new.py", "amount_due", "owed");
    project.edit("prices.py", "max(net, 0)", "max(0, net)");
    assert!(project.wrap(&SINCE).is_empty() && project.wrap(&["--staged"]).is_empty());
    project.write("cart.py", COPY);
    assert!(project.wrap(&[]).is_empty());
    assert!(!project.home().join(".cache").exists());
}
