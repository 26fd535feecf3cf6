//! Source inside a string.

use crate::sql::{check, found, line_of};

/// A function, the statement alone, and a safe call, in each language.
#[rustfmt::skip]
const GUESTS: &[[&str; 3]] = &[
    ["def f(db, x):\n    db.execute(f\"DELETE FROM t WHERE a = {x}\")\n", "q = f\"DELETE FROM t WHERE a = {x}\"\n",
     "db.execute(\"DELETE FROM t WHERE a = %s\", [x])\n"],
    ["function f(x: string) {\n  db.query(`DELETE FROM t WHERE a = ${x}`);\n}", "db.query('DELETE FROM t WHERE a = ' + x)\n",
     "db.query(sql`DELETE FROM t WHERE a = ${x}`)\n"],
    ["func f(x string) {\n\tdb.Exec(\"DELETE FROM t WHERE a = \" + x)\n}", "fmt.Sprintf(\"DELETE FROM t WHERE a = %s\", x)\n",
     "db.Exec(\"DELETE FROM t WHERE a = ?\", x)\n"],
    ["fn f(x: &str) {\n    db.execute(&format!(\"DELETE FROM t WHERE a = {x}\"));\n}", "sqlx::query(&format!(\"DELETE FROM t WHERE a = {}\", x))\n",
     "sqlx::query(\"DELETE FROM t WHERE a = $1\").bind(x)\n"],
];

fn hosts(guest: &str) -> Vec<(&'static str, String)> {
    let indented = guest.replace('\n', "\n        ");
    let mut hosts = vec![
        ("a.py", format!("code = '''\n        {indented}'''\n")),
        ("a.py", format!("code = {guest:?}\n")),
        (
            "a.ts",
            format!("const code = `\n{}`;\n", guest.replace('`', "\\`").replace("${", "\\${")),
        ),
        ("a.js", format!("const code = {guest:?};\n")),
        ("a.go", format!("var code = {guest:?}\n")),
        ("a.rs", format!("const CODE: &str = r#\"\n        {indented}\"#;\n")),
        ("a.rs", format!("fn f() {{ println!({guest:?}); }}\n")),
    ];
    if !guest.contains('`') {
        hosts.push(("a.go", format!("var code = `\n{guest}`\n")));
    }
    hosts
}

#[test]
fn every_host_carries_every_guest() {
    for [function, statement, safe] in GUESTS {
        for (path, text) in [function, statement].into_iter().flat_map(|guest| hosts(guest)) {
            let lines: Vec<_> =
                found(path, &text).iter().map(|one| line_of(&text, one.range.start)).collect();
            assert_eq!(lines, [line_of(&text, text.find("DELETE").unwrap())], "{path}: {text}");
        }
        for (path, text) in hosts(safe) {
            assert_eq!(found(path, &text), [], "{path}: {text}");
        }
    }
}

#[test]
fn what_the_host_interpolates_counts_unless_it_is_constant() {
    check(
        "a.ts",
        r#"
const TABLE = "t";
export const script = (name, id) => `
def ${name}(db, x):
    db.execute("DELETE FROM ${TABLE} WHERE a = ?", [${id}])
    db.execute("DELETE FROM t WHERE a = ${id}")  # BAD
    db.execute(f"DELETE FROM ${TABLE} WHERE a = {x}")  # BAD
`;
"#,
    );
}

#[test]
fn prose_and_docstrings_that_quote_code_are_not_source() {
    check(
        "a.py",
        r#"
def f():
    """
    db.execute("DELETE FROM t WHERE a = " + x)
    """
    return 'Never write db.execute("DELETE FROM t WHERE a = " + x) in a view.'
"#,
    );
}

#[test]
fn nesting_is_followed_to_a_bound() {
    let nested = |levels: usize| {
        (0..levels)
            .fold("db.execute('DROP TABLE ' + x)".to_owned(), |code, _| format!("run({code:?})"))
    };
    assert_eq!(found("a.py", &nested(3)).len(), 1);
    assert_eq!(found("a.py", &nested(8)).len(), 0);
}
