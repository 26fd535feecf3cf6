//! Input that is made to overflow, hang or blow up.

use std::time::Duration;

use baba_gates::{Options, violations};
use baba_syntax::{Limits, ParseError};

use crate::sql::options;

/// How many findings there are, on the stack that a worker thread has.
fn count(path: &'static str, text: String) -> Result<usize, ParseError> {
    let limits = Limits { time: Duration::from_secs(60), ..Limits::default() };
    let run =
        move || violations(path, &text, &Options { limits, ..options() }).map(|all| all.len());
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap()
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn depth_neither_overflows_nor_hides_a_query() {
    let query = "db.execute('DROP TABLE ' + x)";
    for (path, open, close) in [
        ("a.py", "(", ")"),
        ("a.py", "[y for y in y for y in y for y in y if ", "]"),
        ("a.js", "f(() => {", "})"),
        ("a.js", "y.map(y => ", ")"),
        ("a.js", "if (y) {} else ", ""),
    ] {
        let text = format!("{}{query}{}", open.repeat(1000), close.repeat(1000));
        assert_eq!(count(path, text), Ok(1), "{open}");
    }
    let text = format!("{}{query}{}", "(".repeat(100_000), ")".repeat(100_000));
    assert!(matches!(count("a.py", text), Err(ParseError::TooDeep { .. })));
    let text = format!(
        "fn f() {{ db.execute(format!(\"DROP TABLE {{}}\", {}x{})); }}",
        "m!(".repeat(1000),
        ")".repeat(1000)
    );
    assert_eq!(count("a.rs", text), Ok(1));
}

#[test]
fn length_costs_no_more_than_itself() {
    assert_eq!(count("a.js", format!("db.query('DROP TABLE ' {})", "+ x ".repeat(100_000))), Ok(1));
    let body = "    if x: q += ' AND a = ' + x\n    db.execute(q)\n".repeat(2000);
    assert_eq!(
        count("a.py", format!("def f(x):\n    q = 'DELETE FROM t WHERE b'\n{body}")),
        Ok(2000)
    );
    let functions = numbered(1000, |n| {
        format!("Q{n} = 'DROP TABLE '\ndef f{n}(x):\n    db.execute(Q{n} + x)\n")
    });
    assert_eq!(count("a.py", functions), Ok(1000));
}

#[test]
fn definitions_that_double_or_refer_to_themselves_end() {
    let doubling = "q = q + q\nq = q % q\nl = [l, l, q]\n".repeat(200);
    assert_eq!(
        count("a.py", format!("q = 'DELETE FROM t WHERE a = %s' + x\n{doubling}db.execute(q)")),
        Ok(1)
    );
    let chain = numbered(2000, |n| format!("a{n} = a{m} + a{m}\n", m = (n + 1) % 2000));
    assert_eq!(
        count("a.py", format!("{chain}def f():\n    db.execute('DROP TABLE ' + a0)")),
        Ok(1)
    );
    let calls = numbered(500, |n| {
        format!("function f{n}() {{ return {}f{}(){}; }}\n", "[".repeat(30), n + 1, "]".repeat(30))
    });
    assert_eq!(count("a.js", format!("{calls}db.query('DROP TABLE ' + f0())")), Ok(1));
}

#[test]
fn a_limit_that_source_in_a_string_passes_is_the_files() {
    let text = format!("code = f\"db.execute('DROP TABLE ' + x); {}\"", "{x}".repeat(20));
    let limits = Limits { bytes: text.len(), ..Limits::default() };
    let result = violations("a.py", &text, &Options { limits, ..options() });
    assert!(matches!(result, Err(ParseError::TooLarge { .. })));
}
