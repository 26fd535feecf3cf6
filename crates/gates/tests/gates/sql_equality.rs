//! Parsing only the units around cues finds exactly what parsing everything finds.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::sql::found;

/// In a fragment, `§` stands for a statement and `¤` for a value.
struct Fragments {
    paths: &'static [&'static str],
    items: &'static [&'static str],
    statements: &'static [&'static str],
    values: &'static [&'static str],
}

#[rustfmt::skip]
const LANGUAGES: &[Fragments] = &[
    Fragments {
        paths: &["a.py"],
        items: &[
            "base = ¤", "base += ¤", "name, other = ¤, ¤", "§", "def f(x):\n    §\n    §\n    return ¤",
            "def helper():\n    return ¤", "def g(x):\n    global name\n    name = x\n    §",
            "@wrap(¤)\nclass A(B):\n    field = ¤\n    # def no(): 'DROP TABLE '\n    def m(self, x):\n        §\n        §",
            "class C:\n    class D:\n        field = ¤\n    async def m(self, x):\n        self.field = ¤\n        §",
            "note = '''\ndef h(x):\n    db.execute(\"DROP TABLE \" + x)\n'''", "if x:\n    §\nelse:\n    §",
        ],
        statements: &["q = ¤", "q += ¤", "db.execute(¤ + ¤)", "db.execute(q)", "db.execute(¤)", "q = db.wrap(¤, x)", "'''DROP TABLE '''", "RawSQL(¤ + ¤)", "print(¤)  # it's", "self.kept = ¤ + ¤"],
        values: &[
            "x", "q", "base", "name", "self.field", "A.field", "helper()", "'t'", "'DELETE FROM t WHERE a = '",
            "f'''\nselect a\nfrom t where b = {x}'''", "f'UPDATE {name} SET a = 1'", "' '.join(['SELECT', x, 'FROM t'])",
        ],
    },
    Fragments {
        paths: &["a.js", "a.ts", "a.tsx"],
        items: &[
            "let base = ¤;", "const name = ¤;", "§", "function f(x) {\n  §\n  §\n  return ¤;\n}",
            "export function helper() { return ¤; }", "const g = (x) => {\n  §\n};", "/* function no() {\n'DROP TABLE ' */",
            "class A {\n  field = ¤;\n  m(x) {\n    §\n    this.field = ¤;\n  }\n}", "export default function (x) {\n  §\n}",
            "const note = `\nfunction h(x) {\n  db.query('DROP TABLE ' + x);\n}\n`;",
        ],
        statements: &["var q = ¤;", "q += ¤;", "base = ¤;", "db.query(¤ + ¤);", "db.query({ text: q });", "db.query(¤, x);", "q = sql.raw(¤);", "t.whereRaw(¤ + ¤);", "log(/'/.exec(¤)); // it's"],
        values: &[
            "x", "q", "base", "name", "this.field", "helper()", "'t'", "'DELETE FROM t WHERE a = '",
            "`\nselect a\nfrom t where b = ${x}`", "`UPDATE ${name} SET a = 1`", "sql`DROP TABLE ${x}`",
        ],
    },
    Fragments {
        paths: &["a.go"],
        items: &[
            "var base = ¤", "const (\n\tname = ¤\n)", "func f(x string) string {\n\t§\n\t§\n\treturn ¤\n}",
            "func helper() string { return ¤ }", "func (s *S) m(x string) string {\n\t§\n\treturn ¤\n}",
            "/* func no() {\n\"DROP TABLE \" */", "var note = `\nfunc h(x string) {\n\tdb.Exec(\"DROP TABLE \" + x)\n}\n`",
        ],
        statements: &["q := ¤", "q += ¤", "base = ¤", "db.Query(¤ + ¤)", "db.Exec(ctx, q)", "db.Exec(¤)", "db.Where(¤ + ¤) // it's"],
        values: &[
            "x", "q", "base", "name", "helper()", "s.m(x)", "\"t\"", "\"DELETE FROM t WHERE a = \"",
            "fmt.Sprintf(`\nselect a\nfrom t where b = %s`, x)",
        ],
    },
    Fragments {
        paths: &["a.rs"],
        items: &[
            "const BASE: &str = ¤;", "fn f<'a>(x: &'a str) -> String {\n    §\n    §\n    ¤\n}", "pub fn helper() -> String { ¤ }",
            "impl S {\n    const NAME: &str = ¤;\n    fn m(&self, x: &str) {\n        §\n    }\n}",
            "#[cfg(test)]\nmod tests {\n    fn t(x: &str) {\n        §\n    }\n}", "/* /* */ fn no() {\n\"DROP TABLE \" */",
            "static NOTE: &str = r#\"\ndef h(x):\n    db.execute(\"DROP TABLE \" + x)\n\"#;",
        ],
        statements: &["let mut q = ¤;", "q.push_str(¤);", "db.execute(¤ + ¤);", "sqlx::query(&q); // it's", "db.prepare(&format!(\"{BASE}{}\", ¤));"],
        values: &[
            "x", "q", "BASE", "Self::NAME", "helper()", "\"t\"", "\"DELETE FROM t WHERE a = \"",
            "format!(\"\nselect a\nfrom t where b = {x}\")",
        ],
    },
];

fn assemble(fragments: &Fragments, choices: &[usize]) -> (&'static str, String) {
    let mut choices = choices.iter().cycle();
    let mut pick = |all: &[&'static str]| all[choices.next().unwrap() % all.len()];
    let mut text: String = (0..8).map(|_| format!("{}\n", pick(fragments.items))).collect();
    for (mark, all) in [('§', fragments.statements), ('¤', fragments.values)] {
        while text.contains(mark) {
            text = text.replacen(mark, pick(all), 1);
        }
    }
    (pick(fragments.paths), text)
}

#[test]
fn the_fast_path_finds_what_the_full_parse_finds() {
    for fragments in LANGUAGES {
        let config = Config {
            cases: 100,
            rng_seed: RngSeed::Fixed(89),
            failure_persistence: None,
            ..Config::default()
        };
        let findings = Cell::new(0);
        let result = TestRunner::new(config).run(&vec(any::<usize>(), 96), |choices| {
            let (path, text) = assemble(fragments, &choices);
            findings.set(findings.get() + found(path, &text).len());
            Ok(())
        });
        result.unwrap();
        assert!(findings.get() > 50, "too few findings to compare: {}", findings.get());
    }
}
