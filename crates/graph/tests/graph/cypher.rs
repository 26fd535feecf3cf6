//! The Cypher subset.

use std::time::Duration;

use baba_graph::Graph;
use baba_graph::query::{CypherOptions, Page, cypher};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::tree::Tree;

const PRICES: &str = "\
class Base:
    def due(self):
        return 0

class Cart(Base):
    def due(self):
        return total(1) + total(2)

def total(n):
    return rounded(n)

def rounded(n):
    return rounded(n - 1)

def unused(thing):
    return thing.due()
";

fn shop() -> Tree {
    Tree::with(&[
        ("requirements.txt", "flask\n"),
        ("prices.py", PRICES),
        (
            "api.py",
            "from flask import Flask\nfrom prices import total\napp = Flask(__name__)\n\n\
             @app.get('/sum')\ndef show():\n    return total(3)\n",
        ),
        (
            "tests/test_prices.py",
            "from prices import total\n\ndef test_total():\n    assert total(1)\n",
        ),
        ("Shape.java", "interface Shape {}\nclass Disc implements Shape {}\n"),
    ])
}

const OPTIONS: CypherOptions =
    CypherOptions { guesses: false, time: Duration::from_secs(30), page: Page::ALL };

/// The rows, parted by `;` and their cells by a space, or the error.
fn ask(graph: &Graph<'_>, query: &str, options: CypherOptions) -> String {
    let row = |row: &Vec<_>| row.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
    match cypher(graph, query, options) {
        Ok(table) => table.rows.iter().map(row).collect::<Vec<_>>().join("; "),
        Err(error) => error.to_string(),
    }
}

/// Each line is a query, ` ==> ` and what it gives.
#[track_caller]
fn check(cases: &str, holds: fn(&str, &str) -> bool) {
    let tree = shop();
    let graph = tree.graph();
    let fails = |case: &str| {
        let (query, expected) = case.trim().split_once(" ==>").unwrap();
        let found = ask(&graph, query, OPTIONS);
        (!holds(&found, expected.trim())).then(|| format!("{case}\n    but got {found}"))
    };
    let failures: Vec<_> = cases.trim().lines().filter_map(fails).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn patterns_match_every_kind_of_edge_from_either_end() {
    check(
        "
        MATCH (f)-[c:CALLS]->(g) WHERE g.name = 'total' RETURN f.name, c.line ==> show 7; due 7; due 7; test_total 4
        MATCH (g {name: 'total'})<-[:CALLS]-(f:Method|Test) RETURN DISTINCT f.qualified_name ==> Cart.due; test_total
        MATCH (f {name: 'show'})-[:CALLS*]->(g) RETURN g.name ==> total; rounded
        MATCH (f {name: 'show'})-[:CALLS*2]->(g) RETURN g.name ==> rounded
        MATCH (f {name: 'show'})-[:CALLS*0..1]->(g) RETURN g.name ==> show; total
        MATCH (f {name: 'rounded'})-[:CALLS]-(g) RETURN g.name ==> rounded; total
        MATCH (f)-[:CALLS]->(f) RETURN f ==> rounded (prices.py:12)
        MATCH (a {name: 'show'})-[:CALLS]->()<-[:CALLS]-(b) RETURN DISTINCT b.name ==> due; test_total
        MATCH (c)-[:INHERITS]->(b) RETURN c.name, b.name ==> Cart Base
        MATCH (c)-[:IMPLEMENTS]->(i:Interface {name: 'Shape'}) RETURN c.name, c.language ==> Disc java
        MATCH (c {name: 'Cart'})-[:DEFINES_METHOD]->(m) RETURN m.start_line, m.end_line ==> 6 7
        MATCH (c)-[:DEFINES_METHOD]->({name: 'due'}) RETURN c.name ==> Base; Cart
        MATCH (f:File {name: 'api.py'})-[r]->(x) RETURN type(r), x.name ==> DEFINES show; IMPORTS prices.py
        MATCH (a)-[:IMPORTS]->(:File {file_path: 'prices.py'}) RETURN a ==> api.py; tests/test_prices.py
        MATCH (h)-[:HANDLES]->(r:Route) RETURN h.name, r.method, r.path ==> show GET /sum
        MATCH (r)<-[:HANDLES]-()-[:CALLS*1..3]->({name: 'rounded'}) RETURN r.name ==> GET /sum
        MATCH (t)-[:TESTS]->(f) RETURN labels(t), t.is_test, f.name ==> [Function, Test] true total
        MATCH (a {name: 'show'}), (b) WHERE b.name IN ['Base', 'nothing'] RETURN a.name + b.name ==> showBase
        MATCH (f:Function) WHERE NOT EXISTS { (f)<-[:CALLS]-() } AND NOT f:Test RETURN f.name ==> show; unused
        MATCH (f:Function) WHERE (f)-[:CALLS]->({name: 'rounded'}) RETURN f.name ==> total; rounded
        ",
        |found, expected| found == expected,
    );
}

#[test]
fn clauses_group_order_and_join_rows() {
    check(
        "
        MATCH ()-[:CALLS]->(g) RETURN g.name, count(*) AS n ORDER BY n DESC ==> total 4; rounded 2
        MATCH (f)-[:CALLS]->(g) WITH g, count(DISTINCT f) AS n WHERE n > 2 RETURN g.name, n ==> total 3
        MATCH (c:Class {file: 'prices.py'}) OPTIONAL MATCH (c)-[:INHERITS]->(b) RETURN c.name, b.name ==> Base null; Cart Base
        MATCH (c {name: 'Base'}) OPTIONAL MATCH (c)-[:INHERITS]->(b) MATCH (b)-->(x) RETURN x ==>
        MATCH (f:Function) RETURN f.name ORDER BY size(f.name) DESC, f.name SKIP 1 LIMIT 2 ==> rounded; unused
        MATCH (f:Macro) RETURN count(f), sum(f.line), max(f.line), collect(f) ==> 0 0 null []
        MATCH (f:Macro) RETURN f.name, count(*) ==>
        MATCH (f:Method) RETURN f.name LIMIT 0 ==>
        UNWIND [3, 1, null, 2, 3] AS n RETURN sum(n), avg(n), min(n), max(n), collect(DISTINCT n), count(*) + 1 ==> 9 2.25 1 3 [3, 1, 2] 6
        UNWIND ['total', 'show'] AS name MATCH (f {name: name}) WITH * RETURN name, f.line ==> total 9; show 6
        UNWIND [2, null, 1.5] AS n RETURN n ORDER BY n ==> 1.5; 2; null
        RETURN 1 AS n UNION RETURN 1 AS n UNION RETURN 2 AS n ==> 1; 2
        return 1 union all return 1; // twice ==> 1; 1
        ",
        |found, expected| found == expected,
    );
}

#[test]
fn expressions_follow_cypher() {
    check(
        r"
        RETURN 1 + 2 * 3, -7 / 2, 7 % 4, 1.0 / 4, 1 = 1.0, 1 < 'a', (1) - -1 ==> 7 -3 3 0.25 true null 2
        RETURN null AND false, null OR true, null AND true, true XOR true, NOT null, null = null ==> false true null false null null
        RETURN 2 IN [1, null], 1 IN [1, null], null IS NULL, 1 IS NOT NULL, [1, 2][-1] ==> null true true true 2
        RETURN 'abc' STARTS WITH 'a', 'abc' ENDS WITH 'b', 'abc' CONTAINS 'bc', 'a1' =~ 'a\d', 'abc' =~ 'b' ==> true false true true false
        RETURN CASE 2 WHEN 1 THEN 'a' WHEN 2 THEN 'b' END, CASE WHEN false THEN 1 ELSE 0 END ==> b 0
        RETURN substring('héllo', 1, 2), left('abc', 9), right('abc', 2), reverse('ab'), replace('aa', 'a', 'b') ==> él abc bc ba bb
        RETURN trim(' a ') + ltrim(' b') + rtrim('c '), toUpper('a'), toLower('B'), length([1]), coalesce(null, 2) ==> abc A b 1 2
        RETURN toInteger('3.9'), toInteger('x'), toFloat(2), toBoolean('TRUE'), toString(1) + 1 ==> 3 null 2.0 true 11
        MATCH (f {name: 'show'}), (g {name: 'total'}) RETURN id(f) = id(g), 'file' IN keys(f), properties(f).line ==> false true 6
        ",
        |found, expected| found == expected,
    );
}

#[test]
fn errors_say_what_is_not_supported() {
    check(
        "
        MATCH (n) DELETE n ==> DELETE is not supported: the graph is read-only
        CALL db.labels() ==> CALL is not supported
        MATCH (n {name: $name}) RETURN n ==> parameters are not supported
        RETURN {a: 1} ==> map literals are not supported
        RETURN [x IN [1] | x] ==> comprehensions are not supported
        MATCH p = (a)-->(b) RETURN p ==> path variables
        MATCH (a)-[r*1..2]->(b) RETURN r ==> range of hops
        MATCH (a)-[*1..99]->(b) RETURN b ==> 32 hops at most
        MATCH (n:Funtion) RETURN n ==> no label `Funtion`; there are File, Module
        MATCH (a)-[:USES]->(b) RETURN b ==> no edge type `USES`; there are CALLS
        MATCH (n) RETURN n.nmae ==> no property `nmae`; there are name
        MATCH (a), (b) WITH a RETURN b ==> `b` is not defined here; in scope: a
        MATCH (n) WHERE count(n) > 1 RETURN n ==> count can't be used here
        MATCH (n) WHERE n.name RETURN n ==> a string, not true or false
        MATCH (n) ==> but the query ends
        RETURN 1 UNION RETURN 1, 2 ==> as many columns
        RETURN 1 / 0 ==> divides by zero
        RETURN left('a', -1) ==> left can't take a string and a negative number
        RETURN 'a' =~ '(' ==> regex is not valid
        RETURN 'a ==> never closed
        ",
        |found, expected| found.contains(expected) && found.ends_with('^'),
    );
    assert_eq!(
        ask(&shop().graph(), "MATCH (é)\n  RETURN é, b", OPTIONS),
        "line 2, column 13: `b` is not defined here; in scope: é\n    RETURN é, b\n              ^"
    );
}

#[test]
fn a_guess_is_an_edge_only_on_request() {
    let (tree, query) =
        (shop(), "MATCH ({name: 'unused'})-[c:CALLS]->() RETURN DISTINCT c.confidence");
    assert_eq!(ask(&tree.graph(), query, OPTIONS), "");
    assert_eq!(ask(&tree.graph(), query, CypherOptions { guesses: true, ..OPTIONS }), "guess");
}

#[test]
fn work_is_bounded() {
    let tree = shop();
    let graph = tree.graph();
    let product = "MATCH (a), (b), (c), (d), (e), (f), (g), (h), (i)";
    let doubling = "WITH s + s AS s ".repeat(40);
    for (query, expected) in [
        (format!("RETURN {}1{}", "(".repeat(5000), ")".repeat(5000)), "nest 32 deep"),
        (format!("RETURN 1{}", "+1".repeat(5000)), "nest 32 deep"),
        (format!("MATCH (a){} RETURN a", "-->()".repeat(100)), "64 clauses and nodes"),
        (format!("{product} RETURN 1"), "over 100000 rows"),
        (format!("WITH 'ab' AS s {doubling} RETURN s"), "16 MB"),
        (format!("WITH 'ab' AS s {} {product} RETURN s", &doubling[..16 * 20]), "256 MB"),
        (format!("{product} RETURN 7 LIMIT 2"), "7; 7"),
    ] {
        let found = ask(&graph, &query, OPTIONS);
        assert!(found.contains(expected), "{found}");
    }
    let hurried = CypherOptions { time: Duration::from_millis(20), ..OPTIONS };
    assert!(ask(&graph, &format!("{product} RETURN count(*)"), hurried).contains("stopped here"));
}

fn runner() -> TestRunner {
    TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        cases: 400,
        ..Config::default()
    })
}

fn one_of(choices: &'static str) -> impl Strategy<Value = String> {
    prop::sample::select(choices.split(';').map(str::to_owned).collect::<Vec<_>>())
}

/// `OR false` hides a condition from the planner, and `WITH` makes it come last.
#[test]
fn the_plan_never_changes_the_rows() {
    let tree = shop();
    let graph = tree.graph();
    let edge = || {
        one_of(
            "-->;<--;--;-[:CALLS]->;<-[:CALLS*1..2]-;-[:TESTS|IMPORTS]->;<-[:DEFINES|DEFINES_METHOD]-;-[:HANDLES*0..]->;-[:INHERITS|IMPLEMENTS]-",
        )
    };
    let condition = || {
        let test = one_of(
            ".name = 'total';.name IN ['due', 'api.py', 'GET /sum'];.file = 'api.py';.qualified_name = 'Cart.due';.line > 5;:Class;:Route",
        );
        (one_of("a;b;c"), test).prop_map(|(name, test)| name + &test)
    };
    let cases = (edge(), edge(), condition(), condition());
    let agree = |(first, second, x, y): (String, String, String, String)| {
        let rows = |filter: &str| {
            ask(
                &graph,
                &format!("MATCH (a){first}(b){second}(c) {filter} RETURN a, b, c ORDER BY a, b, c"),
                OPTIONS,
            )
        };
        let planned = rows(&format!("WHERE {x} AND {y}"));
        prop_assert!(!planned.ends_with('^'), "{planned}");
        prop_assert_eq!(planned, rows(&format!("WITH * WHERE ({x} AND {y}) OR false")));
        Ok(())
    };
    runner().run(&cases, agree).unwrap();
}

#[test]
fn any_expression_gives_the_same_value_or_a_placed_error() {
    let tree = shop();
    let graph = tree.graph();
    let atom = one_of(
        "n;n.name;n.line;null;true;0;-1;9223372036854775807;1e308;'é';[];[1, 'a'];count(*);(n)--()",
    );
    let expression = atom.prop_recursive(4, 24, 3, |inner| {
        let form = one_of("(A + B);(A * B);(A % B);(A < B);(A IN B);(A =~ B);(A XOR B);A[B];right(A, B);substring(A, B, B);toInteger(A);keys(A);sum(A);collect(A);CASE A WHEN B THEN A END");
        (form, inner.clone(), inner).prop_map(|(form, a, b)| {
            form.replace("CASE", "case").replace('A', "\0").replace('B', &b).replace('\0', &a)
        })
    });
    let is_stable = |expression: String| {
        let query = format!("MATCH (n) RETURN {expression} AS x ORDER BY x");
        let answer = ask(&graph, &query, OPTIONS);
        prop_assert_eq!(answer.starts_with("line 1, column "), answer.ends_with('^'));
        prop_assert_eq!(answer, ask(&graph, &query, OPTIONS));
        Ok(())
    };
    runner().run(&expression, is_stable).unwrap();
}
