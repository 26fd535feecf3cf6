//! `graph impact`.

use super::{column, shop, text};
use crate::project::Project;

fn commands(project: &Project) -> Vec<String> {
    column(&project.json(&["graph", "impact"])["commands"], "run")
}

#[test]
fn a_change_reaches_callers_routes_and_tests() {
    let project = shop();
    project.write("tests/test_api.py", "def test_sum(client):\n    assert client.get('/sum')\n");
    project.write("examples/demo/tests/test_demo.py", project.read("tests/test_prices.py"));
    project.commit();
    assert_eq!(text(&project, "impact"), "nothing has changed\n");
    project.edit("shop/prices.py", "n - 1", "n - 2");
    let expected = "\
changed (1):
  modified round_half_up (shop/prices.py:19)
dependents, by depth (4):
  1 total (shop/prices.py:16) calls round_half_up
  2 show (shop/api.py:6) calls total
  2 Cart.due (shop/prices.py:11) calls total
  3 Base.bill (shop/prices.py:5) may call Cart.due
routes (1):
  GET /sum  shop/api.py:5
";
    let shown = text(&project, "impact");
    assert!(
        shown.starts_with(expected) && shown.contains("not followed]\n2 tests affected"),
        "{shown}"
    );
    assert_eq!(
        commands(&project),
        ["python -m pytest tests/test_api.py tests/test_prices.py::test_total"]
    );
    project.commit();
    assert_eq!(text(&project, "impact --since HEAD~1"), shown);
    project.baba(&["graph", "impact", "--since", "nowhere"]).exits(2);
}

#[test]
fn the_former_callers_of_a_renamed_function_break() {
    let project = shop();
    project.commit();
    project.edit("shop/prices.py", "def total", "def sum_up");
    project.edit("shop/prices.py", "total(1) + total(2)", "sum_up(1)");
    let impact = project.json(&["graph", "impact"]);
    assert_eq!(column(&impact["changed"]["items"], "change"), ["modified", "renamed"]);
    assert_eq!(
        column(&impact["broken"]["items"], "name"),
        ["shop/api.py", "show", "round_half_up", "tests/test_prices.py", "test_total"]
    );
    assert_eq!(commands(&project), ["python -m pytest tests/test_prices.py"]);
}

#[test]
fn what_the_graph_cannot_narrow_runs_everything() {
    let project = shop();
    project.commit();
    project.edit("shop/prices.py", "def total", "# Adds up.\n\ndef total");
    project.edit("shop/prices.py", "class Base", "import os\nclass Base");
    project.write("README.md", "Hello\n");
    assert!(text(&project, "impact").ends_with("no tests to run\n"));
    project.edit("shop/api.py", "return 1", "return 2");
    assert!(
        text(&project, "impact")
            .ends_with("no test is known to reach shop/api.py\n  python -m pytest\n")
    );
    project.write("shop/rates.json", "{}");
    assert!(text(&project, "impact").contains("# all tests: shop/rates.json changed"));
    assert!(shop().baba(&["graph", "impact"]).exits(2).stderr.contains("git repository"));
}

#[test]
fn constants_and_fixtures_reach_those_around_them() {
    let project = shop();
    project.write("tests/conftest.py", "def client():\n    return 1\n");
    project.commit();
    project.edit("tests/conftest.py", "1", "2");
    assert_eq!(commands(&project), ["python -m pytest tests/test_prices.py"]);
    project.commit();
    project.edit("shop/prices.py", "class Base", "RATE = 2\nclass Base");
    let shown = text(&project, "impact");
    assert!(
        shown.contains("1 shop/api.py imports shop/prices.py") && shown.contains("GET /sum"),
        "{shown}"
    );
}

/// Each test file has a `7` in one test, which is then changed.
#[test]
fn each_runner_is_told_in_its_own_way() {
    let python = "class TestA(TestCase):\n    def test_a(self):\n        f(7)\n    def test_b(self):\n        f(1)\n";
    let script = "test('a', () => { f(7) })\ntest('b', () => { f(1) })\n";
    let java = "class CartTest {\n  @Test void adds() { f(7); }\n}\n";
    let package = |test: &str| format!(r#"{{"scripts": {{"test": "{test}"}}}}"#);
    let (jest, vitest) = (package("TZ=UTC jest --coverage --config web.json"), package("vitest"));
    let (mocha, node) = (package("mocha --recursive test"), package("node --test test/*.js"));
    #[rustfmt::skip]
    let cases: &[(&[(&str, &str)], &str)] = &[
        (&[("my api/tests/test_it's.py", python), ("my api/requirements.txt", "pytest\n")],
            r"cd 'my api' && python -m pytest 'tests/test_it'\\''s.py::TestA::test_a'"),
        (&[("app/tests.py", python), ("manage.py", ""), ("requirements.txt", "django\n")],
            "python manage.py test app.tests.TestA.test_a"),
        (&[("a.test.js", script), ("package.json", &jest), ("web.json", "{}")],
            "TZ=UTC npx jest --config web.json --runTestsByPath a.test.js"),
        (&[("a.test.ts", script), ("package.json", &vitest)], "npx vitest run a.test.ts"),
        (&[("test/a.js", script), ("package.json", &mocha)], "npx mocha test/a.js"),
        (&[("test/a.js", script), ("package.json", &package("npx mocha"))], "npx mocha test/a.js"),
        (&[("test/a.js", script), ("package.json", &node)], "node --test test/a.js"),
        (&[("cart/a_test.go", "package cart\nfunc TestA(t *testing.T) { f(7) }\n"), ("go.mod", "module shop\n")],
            "go test ./cart -run '^(TestA)$'"),
        (&[("tests/cart.rs", "#[test]\nfn adds() { f(7); }\n"), ("Cargo.toml", "[package]\nname = \"shop\"\n")],
            "cargo test --test=cart -- adds"),
        (&[("spec/a_spec.rb", "describe 'A' do\n  it 'a' do\n    f(7)\n  end\n  it 'b' do\n  end\nend\n"), ("Gemfile", "gem 'rspec'\n")],
            "bundle exec rspec spec/a_spec.rb:2"),
        (&[("test/a_test.rb", "class ATest < Minitest::Test\n  def test_a\n    f(7)\n  end\nend\n"), ("Gemfile", "gem 'minitest'\n"), ("Rakefile", "Rake::TestTask.new(:test)\n")],
            "bundle exec rake test TEST=test/a_test.rb"),
        (&[("tests/CartTest.php", "<?php\nclass CartTest extends TestCase {\n  function testA() { f(7); }\n}\n"), ("composer.json", r#"{"require-dev": {"phpunit/phpunit": "^11"}}"#)],
            "vendor/bin/phpunit --filter CartTest"),
        (&[("src/test/java/CartTest.java", java), ("pom.xml", "<project></project>")],
            "mvn test -Dtest=CartTest -Dsurefire.failIfNoSpecifiedTests=false"),
        (&[("src/test/java/CartTest.java", java), ("build.gradle", "")], "gradle test --tests CartTest"),
        (&[("Tests/CartTests.cs", "class CartTests {\n  [Fact] void Adds() { F(7); }\n}\n"), ("Tests/Tests.csproj", "")],
            "cd Tests && dotnet test --filter 'FullyQualifiedName~CartTests'"),
        (&[("test/a_test.exs", "defmodule ATest do\n  test \"a\" do\n    f(7)\n  end\n  test \"b\" do\n  end\nend\n"), ("mix.exs", "")],
            "mix test test/a_test.exs:2"),
    ];
    let fails = |(files, expected): &(&[(&str, &str)], &str)| {
        let project = Project::with(files);
        project.commit();
        project.edit(files[0].0, "7", "8");
        (commands(&project) != [*expected])
            .then(|| format!("{expected}\n{}", text(&project, "impact")))
    };
    let failures: Vec<_> = cases.iter().filter_map(fails).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// The names of what counts as changed after one edit of one file.
fn changed(file: &str, source: &str, old: &str, new: &str) -> Vec<String> {
    let project = Project::with(&[(file, source)]);
    project.commit();
    project.edit(file, old, new);
    column(&project.json(&["graph", "impact"])["changed"]["items"], "name")
}

#[test]
fn code_that_looks_like_a_comment_is_code() {
    #[rustfmt::skip]
    let cases: &[(&str, &str, &[&str])] = &[
        ("a.rs", "fn f(a: u8) -> u8 {\n    a\n        * 7\n}\n", &["f"]),
        ("a.js", "function f(a) {\n  return a\n    * 7\n}\n", &["f"]),
        ("a.py", "def f(a):\n    return (a\n        * 7)\n", &["f"]),
        ("a.py", "N = (2\n    * 7)\ndef f():\n    pass\n", &["a.py"]),
        ("a.py", "def f():\n    return '''\n# 7\n'''\n", &["f"]),
        ("a.ts", "function f() {\n  return `\n// 7\n`\n}\n", &["f"]),
        ("a.jsx", "function f() {\n  return <p>\n// 7\n</p>\n}\n", &["f"]),
        ("a.rb", "def f\n  <<~T\n    # 7\n  T\nend\n", &["f"]),
        ("A.java", "class A {\n  int f() {\n    return 2\n      * 7;\n  }\n}\n", &["A.f"]),
        ("A.java", "class A {\n  /**\n   * 7\n   */\n  void f() {}\n}\n", &[]),
        ("a.rs", "fn f() {\n    /*\n    7\n    */\n}\n", &[]),
    ];
    for (file, source, expected) in cases {
        assert_eq!(changed(file, source, "7", "8"), *expected, "{source}");
    }
    assert_eq!(changed("a.py", "def f():\n    return '''\nx\n'''\n", "x", "x\n"), ["f"]);
}

#[test]
fn an_added_import_counts_if_it_rebinds_a_name() {
    let python = ("a.py", "from p import price\n\ndef f():\n    return round(price())\n");
    let script = ("a.js", "import { price } from './p'\n\nfunction f() { fetch(price) }\n");
    let rust = ("a.rs", "use p::{price};\n\nfn f() { drop(price()) }\n");
    let go = ("a.go", "package a\nimport \"p\"\n\nfunc f() { p.Price() }\n");
    for ((file, source), import, counts) in [
        (python, "from alt import price", true),
        (python, "from alt import up as round", true),
        (python, "from alt import *", true),
        (python, "from p import (\n    tax,\n    round as up,\n)", false),
        (script, "import fetch from './alt'", true),
        (script, "import './patch'", true),
        (script, "import * as alt from './alt'", false),
        (rust, "use alt::{a::drop, b};", true),
        (rust, "use alt::*;", true),
        (rust, "use p::{self as q, tax};", false),
        (go, "import . \"alt\"", true),
        (go, "import \"fmt\"", false),
    ] {
        let names = changed(file, source, "\n\n", &format!("\n{import}\n\n"));
        assert_eq!(names, Vec::from_iter(counts.then_some(file)), "{import}");
    }
}

#[test]
fn a_function_passed_as_a_value_reaches_the_tests_of_its_holder() {
    #[rustfmt::skip]
    type Files<'a> = &'a [(&'a str, &'a str)];
    let cases: &[(Files<'_>, &[&str])] = &[
        (
            &[
                ("k.py", "def key(x):\n    return 7\n"),
                (
                    "s.py",
                    "from k import key\ndef order(a):\n    return sorted(a, key=key)\ndef idle(a):\n    return max(a, key=len)\n",
                ),
                (
                    "test_s.py",
                    "from s import order, idle\ndef test_order():\n    order([])\ndef test_idle():\n    idle([])\n",
                ),
            ],
            &["test_order"],
        ),
        (
            &[
                (
                    "k.py",
                    "def key(x):\n    return 7\nALL = [key]\ndef run():\n    return ALL[0](1)\n",
                ),
                ("test_k.py", "from k import run\ndef test_run():\n    run()\n"),
            ],
            &["test_run"],
        ),
        (
            &[
                (
                    "a.js",
                    "function dbl(x) { return x * 7 }\nexport function all(a) { return a.map(dbl) }\n",
                ),
                ("a.test.js", "import { all } from './a'\ntest('all', () => { all([]) })\n"),
            ],
            &["all"],
        ),
        (
            &[
                ("k.go", "package a\nfunc up(r rune) rune { return 7 }\n"),
                ("go.mod", "module a\n"),
                ("s.go", "package a\nfunc All() { strings.Map(up, \"\") }\n"),
                ("s_test.go", "package a\nfunc TestAll(t *testing.T) { All() }\n"),
            ],
            &["TestAll"],
        ),
    ];
    for (files, tests) in cases {
        let project = Project::with(files);
        project.commit();
        project.edit(files[0].0, "7", "8");
        let impact = project.json(&["graph", "impact"]);
        assert_eq!(column(&impact["tests"]["items"], "name"), *tests, "{impact}");
        assert_eq!(column(&impact["dependents"]["items"], "relation")[0], "likely_uses");
    }
}
