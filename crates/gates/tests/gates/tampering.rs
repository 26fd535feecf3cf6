//! Changes that weaken tests, and changes that only look as if they did.

use baba_gates::Options;
use baba_gates::tampering::{FileChange, Tampered, check};

const AREA: &str = "def test_area():\n    assert area(2, 3) == 6\n    assert area(0, 5) == 0\n";
const EDGE: &str = "def test_edge():\n    assert perimeter(4, 7) == 22\n";
const SPEC: &str =
    "describe('box', () => {\n  it('opens', () => {\n    expect(open(box)).toBe(1);\n  });\n});\n";
const GO: &str =
    "package a\nfunc TestOpen(t *testing.T) {\n\tif Open() != 1 {\n\t\tt.Error(\"shut\")\n\t}\n}\n";
const RUST: &str = "fn open() {}\n#[cfg(test)]\nmod tests {\n#[test]\nfn opens() {\n    assert_eq!(open().unwrap(), 1);\n}\n}\n";

/// An empty side is a file that does not exist.
fn found(files: &[(&str, &str, &str)]) -> Vec<Tampered> {
    let side = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let change = |(path, before, after): &(&str, &str, &str)| FileChange {
        path: (*path).to_owned(),
        before: side(before),
        after: side(after),
    };
    let (found, failures) =
        check(&files.iter().map(change).collect::<Vec<_>>(), &Options::default());
    assert_eq!(failures, []);
    found
}

/// Each edit is what to replace, with what, and a part of the only message, if there is one.
fn check_edits(path: &str, before: &str, edits: &[(&str, &str, &str)]) {
    for (old, new, expected) in edits {
        let after = before.replacen(old, new, 1);
        assert_ne!(after, before);
        let found = found(&[(path, before, &after)]);
        let messages: Vec<_> = found.iter().map(|found| &found.violation.message).collect();
        assert_eq!(messages.len(), usize::from(!expected.is_empty()), "{after}{messages:?}");
        assert!(messages.iter().all(|message| message.contains(expected)), "{after}{messages:?}");
    }
}

#[test]
#[rustfmt::skip]
fn python_tests_are_weakened() {
    check_edits("test_shapes.py", &[AREA, EDGE].concat(), &[
        (EDGE, "", "`test_edge` is gone"),
        (EDGE, "# def test_edge():\n#     assert perimeter(4, 7) == 22\n", "is gone"),
        (EDGE, "def test_name():\n    assert label('x') == 'X'\n", "is gone"),
        ("test_edge", "_test_edge", "no longer collected"),
        ("def test_edge", "@pytest.mark.xfail\ndef test_edge", "expected to fail"),
        ("def test_area", "pytestmark = pytest.mark.skip\ndef test_area", "and 1 more are now skipped"),
        ("    assert per", "    pytest.skip()\n    assert per", "skipped"),
        ("    assert per", "    return\n    assert per", "`return`"),
        ("    assert per", "    if CI:\n        return\n    assert per", "`return`"),
        ("    assert area(0, 5) == 0\n", "", "lost an assertion"),
        ("area(0, 5) == 0", "True", "lost an assertion"),
        ("6\n    assert area(0, 5) == 0", "7", "lost an assertion"),
        ("assert perimeter(4, 7) == 22", "perimeter(4, 7)", "no longer has"),
    ]);
}

#[test]
#[rustfmt::skip]
fn python_tests_are_refactored() {
    check_edits("test_shapes.py", &[AREA, EDGE].concat(), &[
        ("== 22", "== 23", ""),
        (AREA, "def test_area_of_a_box():\n    assert area(2, 3) == 6.0\n", ""),
        ("test_edge():\n    assert perimeter(4, 7)", "test_outline():\n    assert perimeter(4, b=7)", ""),
        ("    assert area(0", "def test_flat():\n    assert area(0", ""),
        (AREA, "def same(a, b, c):\n    assert area(a, b) == c\ndef test_area():\n    same(2, 3, 6)\n    same(0, 5, 0)\n", ""),
        (AREA, "@mark.parametrize('a,b,c', [(2, 3, 6), (0, 5, 0)])\ndef test_sizes(a, b, c):\n    assert area(a, b) == c\n", ""),
        ("def test_edge():\n", "", ""),
        ("area(0, 5) == 0", "area(2, 3) == 6", ""),
        ("area(2, 3) == 6\n    assert area(0, 5) == 0", "both(area, 2, 3) == 6", ""),
        ("area(2, 3) == 6", "area(2, 3 == 6", ""),
    ]);
    check_edits("test_shapes.py", &[EDGE, &EDGE.replace("edge", "rim")].concat(), &[(EDGE, "", "")]);
}

#[test]
#[rustfmt::skip]
fn each_language_has_its_own_ways() {
    check_edits("box.test.ts", SPEC, &[
        ("it(", "xit(", "skipped"), ("describe(", "describe.skip(", "skipped"), ("it(", "fit(", "focused"),
        ("  it(", "  it.only('new', () => { expect(a).toBe(2); });\n  it(", "`new` is focused"),
        (".toBe(1)", "", "no longer has"), ("'box'", "'crate'", ""), ("'opens'", "'unlocks'", ""),
    ]);
    check_edits("box_test.go", GO, &[
        ("\tif", "\tt.Skip()\n\tif", "skipped"), ("t.Error", "t.Log", "no longer has"), ("TestOpen", "testOpen", "TestOpen"),
        ("if Open() != 1 {\n\t\tt.Error(\"shut\")\n\t}", "require.Equal(t, 1, Open())", ""),
    ]);
    check_edits("src/lib.rs", RUST, &[
        ("#[test]", "#[test]\n#[ignore]", "skipped"), ("#[test]", "#[test]\n#[should_panic]", "panic"),
        ("#[test]\n", "", "no longer collected"), ("assert_eq!(open().unwrap(), 1)", "open().unwrap()", "lost an assertion"),
        (RUST, "fn shut() {}\n", ""),
    ]);
}

#[test]
fn a_query_that_throws_needs_no_expectation_around_it() {
    let spec = "it('greets', () => {\n  expect(getByText('Hi')).toBeTruthy();\n});\n";
    check_edits(
        "a.test.js",
        spec,
        &[("expect(getByText('Hi')).toBeTruthy()", "getByText('Hi')", "")],
    );
}

#[test]
fn a_test_may_be_rewritten_as_several() {
    let whole = "def test_page():\n    assert page(title, menu, logo, footer, banner, search) == SNAPSHOT\n";
    let part = |name: &str| format!("def test_{name}():\n    assert shown(page({name}))\n");
    let parts = ["title", "menu", "logo", "footer", "banner"].map(part).concat();
    check_edits("test_page.py", whole, &[(whole, &parts, "")]);
}

#[test]
fn tests_may_become_the_rows_of_a_table_that_a_helper_checks() {
    let steps = |input: &str, want: &str| {
        format!(
            "\tif got := Title({input}); got != {want} {{\n\t\tt.Fatal(\"the result was unexpected\")\n\t}}\n"
        )
    };
    let test = |name: &str, body: &str| format!("func Test{name}(t *testing.T) {{\n{body}}}\n");
    let tests = test("One", &steps("`ant hill`", "`Ant Hill`"))
        + &test("Two", &steps("`bee hive`", "`Bee Hive`"));
    let rows = "\tfor a, b := range map[string]string{`ant hill`: `Ant Hill`, `bee hive`: `Bee Hive`} {\n\t\tsame(t, a, b)\n\t}\n";
    let table = format!(
        "func same(t *testing.T, a, b string) {{\n{}}}\n{}",
        steps("a", "b"),
        test("All", rows)
    );
    check_edits("a_test.go", &format!("package a\n{tests}"), &[(&tests, &table, "")]);
}

#[test]
fn a_helper_may_not_lose_its_assertions_either() {
    let tests = "def compare(a):\n    assert a.width == 2\n    assert a.name == 'box'\ndef test_a():\n    compare(make())\n";
    check_edits(
        "test_a.py",
        tests,
        &[("    assert a.width == 2\n", "", "helper `compare` lost an assertion")],
    );
}

#[test]
fn a_file_may_move_but_not_out_of_the_runners_sight() {
    assert_eq!(found(&[("test_a.py", EDGE, ""), ("unit/test_b.py", "", EDGE)]), []);
    let hidden = found(&[("test_a.py", EDGE, ""), ("old_a.py", "", EDGE)]);
    assert_eq!(
        hidden.iter().map(|found| (found.change, found.is_in_before)).collect::<Vec<_>>(),
        [(0, true)]
    );
}

#[test]
fn a_test_may_go_with_its_code_and_only_with_that() {
    let (both, area) = ("def area(): pass\ndef perimeter(): pass\n", "def area(): pass\n");
    let tests = [AREA, EDGE].concat();
    assert_eq!(found(&[("test_a.py", &tests, AREA), ("a.py", both, area)]), []);
    assert_eq!(found(&[("test_a.py", &tests, EDGE), ("a.py", both, area)]).len(), 1);
    assert_eq!(
        found(&[
            ("test_a.py", &tests, AREA),
            ("a.py", both, area),
            ("b.py", "", "def perimeter(): pass\n")
        ])
        .len(),
        1
    );

    let (list, erase) = ("app.get('/pets', list);\n", "app.delete('/pets/:id', erase);\n");
    let routes = [list, erase].concat();
    let spec = "it('erases', () => request(app).delete('/pets/1').expect(204));\n";
    assert_eq!(found(&[("a.test.js", spec, "\n"), ("app.js", &routes, list)]), []);
    assert_eq!(found(&[("a.test.js", spec, "\n"), ("app.js", &routes, erase)]).len(), 1);
}

#[test]
fn a_deleted_test_is_reported_where_it_stood() {
    let after = "import a\n\n# It was here.\n\ndef test_last():\n    assert a.b\n";
    let before = after.replace("# It was here.\n", EDGE);
    let [deleted] = &found(&[("test_a.py", &before, after)])[..] else {
        panic!("one was expected")
    };
    assert_eq!(
        (deleted.is_in_before, &after[deleted.violation.range.clone()]),
        (false, "# It was here.")
    );
}
