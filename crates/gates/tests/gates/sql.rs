//! What the `sql` gate reports, whatever the language.

use baba_gates::{Gate, Options, Violation, violations};
use baba_repo::Severity;

pub fn options() -> Options {
    Options { gates: vec![Gate::Sql], ..Options::default() }
}

/// The violations, which must be the same without shortcuts.
pub fn found(path: &str, text: &str) -> Vec<Violation> {
    let fast = violations(path, text, &options()).unwrap();
    let full = violations(path, text, &Options { exhaustive: true, ..options() }).unwrap();
    assert_eq!(fast, full, "in:\n{text}");
    fast
}

pub fn line_of(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

/// A line that ends in `BAD` has a critical finding, one that ends in `LOOSE` a medium one, and no other any.
#[track_caller]
pub fn check(path: &str, text: &str) {
    let marked = text.lines().zip(1..).filter_map(|(line, number)| match line.rsplit(' ').next() {
        Some("BAD") => Some((number, Severity::Critical)),
        Some("LOOSE") => Some((number, Severity::Medium)),
        _ => None,
    });
    let expected: Vec<_> = marked.collect();
    let found = found(path, text);
    let found: Vec<_> =
        found.iter().map(|one| (line_of(text, one.range.start), one.severity)).collect();
    let wrong =
        found.iter().chain(&expected).filter(|one| !found.contains(one) || !expected.contains(one));
    let wrong: Vec<_> = wrong.map(|(line, _)| text.lines().nth(line - 1).unwrap()).collect();
    assert_eq!(found, expected, "{wrong:#?}");
}

#[test]
fn a_finding_is_at_the_call_and_points_to_where_the_text_is_built() {
    let text =
        "def f(db, isbn):\n    q = f'SELECT 1 FROM shelf WHERE isbn = {isbn}'\n    db.execute(q)\n";
    let [one] = &found("a.py", text)[..] else { panic!("one finding") };
    assert_eq!((&text[one.range.clone()], one.node_type), ("db.execute(q)", "call"));
    assert_eq!(one.related.iter().map(|at| line_of(text, at.start)).collect::<Vec<_>>(), [2]);
    assert_eq!(one.message, "`isbn` is interpolated into SQL that reaches `execute`");
}

#[test]
fn identity_survives_moving_and_indenting_but_tells_queries_apart() {
    let identity = |text: &str| found("a.py", text).remove(0).identity;
    let first = identity("db.execute(f'''SELECT a\n  FROM t WHERE b = {b}''')");
    assert_eq!(
        first,
        identity("\n\nif x:\n    db.execute(f'''SELECT a\n      FROM t WHERE b = {b}''')")
    );
    assert_ne!(first, identity("db.execute(f'SELECT a FROM u WHERE b = {b}')"));
}

#[test]
fn the_remedy_fits_the_driver() {
    let python = "db.execute('DELETE FROM t WHERE a = ' + a)";
    let script = "db.query('DELETE FROM t WHERE a = ' + a)";
    let go = "func f(a string) { db.Exec(\"DELETE FROM t WHERE a = \" + a) }";
    let rust = "fn f(a: &str) { db.execute(&format!(\"DELETE FROM t WHERE a = {a}\")); }";
    for (path, import, code, expected) in [
        ("a.py", "import sqlite3", python, "= ?"),
        ("a.py", "import psycopg2", python, "= %s"),
        ("a.py", "from sqlalchemy import text", python, ":name"),
        ("a.py", "import psycopg", "db.execute('DROP TABLE ' + a)", "sql.Identifier"),
        ("a.js", "const mysql = require('mysql2/promise');", script, "= ?"),
        ("a.ts", "import { Pool } from 'pg';", script, "= $1"),
        ("a.go", "import \"github.com/jackc/pgx/v5\"", go, "ctx"),
        ("a.rs", "use rusqlite::Connection;", rust, "params!"),
    ] {
        let remedy = found(path, &format!("{import}\n{code}\n")).remove(0).remedy;
        assert!(remedy.contains(expected), "{import}: {remedy}");
    }
}

#[test]
fn every_kind_of_statement_is_known_in_any_case() {
    check(
        "a.py",
        r#"
db.execute(f"select a from t where b = {x}")  # BAD
db.execute(f"Select * From t Where b = {x}")  # BAD
db.execute(f"/* hint */ (SELECT a FROM t WHERE b = {x})")  # BAD
db.execute(f"-- why\nUPDATE t SET a = {x}")  # BAD
db.execute(f"WITH r AS (SELECT a FROM t) SELECT * FROM r WHERE a = {x}")  # BAD
db.execute(f"INSERT OR IGNORE INTO t VALUES ({x})")  # BAD
db.execute(f"REPLACE INTO t VALUES ({x})")  # BAD
db.execute(f"TRUNCATE {x}")  # BAD
db.execute(f"alter table t add column {x} text")  # BAD
db.execute(f"SELECT pg_sleep({x})")  # BAD
db.execute(f"SELECT {x} FROM t")  # BAD
agent.execute(f"Select the best answer from {x}")
agent.execute(f"Create a table of {x}")
"#,
    );
}

#[test]
fn a_statement_that_is_returned_or_stored_is_medium_but_prose_is_nothing() {
    check(
        "a.py",
        r#"
def returned(x):
    return f"SELECT a FROM t WHERE b = {x}", []  # LOOSE
def stored(self, x, jobs):
    self.q = "delete from t where a = " + x  # LOOSE
    jobs.append(f"DROP TABLE {x}")  # LOOSE
    run_sql(f"UPDATE t SET a = {x}")  # LOOSE
def stored_and_run(self, x):
    self.q = f"SELECT a FROM t WHERE b = {x}"
    self.db.execute(self.q)  # BAD
def told(x):
    q = f"SELECT a FROM t WHERE b = {x}"
    log.debug(q)
    sys.stderr.write(f"DROP TABLE {x}")
    raise Failed(f"DELETE FROM t WHERE a = {x}")
def prose(x):
    yield f"Select {x} from the list"
    yield f"Select a file from {x}"
    yield f"Delete from {x}?"
    yield f"delete from {x} failed"
    yield f"DELETE FROM {x} failed: {x}"
    yield f"INSERT INTO users failed for {x}"
    yield f"Update {x} set to done"
    yield f"Create user {x}"
    yield f"drop table {x}"
    yield f"DELETE /users/{x}"
"#,
    );
}

#[test]
fn a_syntax_error_hides_nothing_else() {
    check("a.py", "def a(:\n    x = = 1\n\ndef b(x):\n    db.execute('DROP TABLE ' + x)  # BAD\n");
    check(
        "a.ts",
        "function a() { let = ; }\nfunction b(x) {\n  db.query('DROP TABLE ' + x); // BAD\n}\n",
    );
    check(
        "a.go",
        "func a() { x := }\nfunc b(x string) {\n\tdb.Exec(\"DROP TABLE \" + x) // BAD\n}\n",
    );
    check(
        "a.rs",
        "fn a() { let = ; }\nfn b(x: &str) {\n    db.execute(&format!(\"DROP TABLE {x}\")); // BAD\n}\n",
    );
}

#[test]
fn rust_tests_are_read_only_when_asked_for() {
    let body = "fn f(x: &str) { db.execute(&format!(\"DROP TABLE {x}\")); }";
    let text = format!(
        "#[cfg(test)]\nmod tests {{ {body} }}\n#[tokio::test]\n#[ignore]\n{body}\n#[cfg(not(test))]\n{body}\n"
    );
    assert_eq!(found("a.rs", &text).len(), 3);
    let found = violations("a.rs", &text, &Options { include_tests: false, ..options() }).unwrap();
    assert_eq!(found.iter().map(|one| line_of(&text, one.range.start)).collect::<Vec<_>>(), [7]);
}

#[test]
fn what_is_filled_through_a_pointer_is_not_constant() {
    check(
        "a.go",
        r#"package a
func f(c *Context) {
    req := Req{}
    var name string
    c.ShouldBindJSON(&req)
    rows.Scan(&name)
    db.Query("SELECT a FROM b WHERE c = '" + req.Name + "'") // BAD
    db.Exec("DROP TABLE " + name) // BAD
    var sb strings.Builder
    sb.WriteString("SELECT a FROM b")
    addOrder(&sb)
    db.Query(sb.String())
}"#,
    );
    check(
        "a.rs",
        r#"fn f(c: &C) {
    let mut n = String::new();
    stdin().read_line(&mut n).unwrap();
    c.execute(&format!("SELECT a FROM b WHERE c = '{n}'"), []); // BAD
}"#,
    );
}

#[test]
fn an_unclosed_bracket_or_quote_hides_no_later_query() {
    check(
        "a.py",
        "def g():\n    print('a'\n\ndef f(c, n):\n    c.execute(f'SELECT a FROM {n}') # BAD\n",
    );
    check(
        "a.rs",
        "fn g() {\n    say(\"a);\n}\nfn f(c: C, n: &str) {\n    c.execute(&format!(\"SELECT a FROM {n}\"), []); // BAD\n}\n",
    );
}
