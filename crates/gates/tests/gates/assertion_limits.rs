//! The text scan changes no result, and no input is too much for either gate.

use std::time::Duration;

use baba_gates::tampering::{self, FileChange};
use baba_gates::{Gate, Options, violations};
use baba_syntax::Limits;
use proptest::collection::vec;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

struct Fragments {
    path: &'static str,
    /// `NAME` and `BODY` are filled in.
    definitions: &'static [&'static str],
    statements: &'static [&'static str],
}

#[rustfmt::skip]
const LANGUAGES: [Fragments; 4] = [
    Fragments {
        path: "test_a.py",
        definitions: &[
            "def test_NAME():\n    BODY\n", "def NAME():\n    BODY\n", "@skip\ndef test_NAME():\n    BODY\n",
            "class TestNAME:\n  def test_a(self):\n    BODY\n  def NAME(self):\n    assert a\n",
            "class TestNAME:\n  def setUp(self):\n    BODY\n  def test_a(self):\n    run()\n",
            "if a:\n  def test_NAME():\n    BODY\n",
        ],
        statements: &[
            "run()", "one()", "self.two()", "check_it()", "assert a", "assert True", "assert (a,\n 'm')", "return",
            "self.assertEqual(a, a)", "self.assertEqual(a, 1)", "'assert a' # assert a", "if 0: assert a",
            "try: assert a\n    except: pass", "self.skipTest('a')", "def assert_it(): pass",
            "if a:\n      return", "try: assert a\n    finally: run()", "run(one)",
        ],
    },
    Fragments {
        path: "a_test.go",
        definitions: &[
            "func Test_NAME(t *testing.T) {\n    BODY\n}\n", "func NAME(t *testing.T) {\n    BODY\n}\n",
            "func (r *rig) NAME(t *testing.T) {\n    BODY\n}\n", "var NAME = func(t *testing.T) {\n    BODY\n}\n",
        ],
        statements: &[
            "run()", "one(t)", "r.two(t)", "check_it()", "t.Fatal(a)", "err.Error()", "assert.True(t, true)",
            "require.Equal(t, a, 1)", "return", "if a := 1; false { t.Error(a) }", "t.Log(`t.Fatal(a)`)", "t.Skip()",
        ],
    },
    Fragments {
        path: "a.rs",
        definitions: &[
            "#[test]\nfn test_NAME() {\n    BODY\n}\n", "fn NAME() {\n    BODY\n}\n",
            "mod tests {\n#[tokio::test]\nasync fn NAME() {\n    BODY\n}\n}\n",
            "macro_rules! NAME { () => {\n    BODY\n}; }\n", "cases! { #[test] fn NAME() {\n    BODY\n} }\n",
        ],
        statements: &[
            "run();", "one();", "two!();", "check_it();", "assert!(a);", "assert!(true);", "assert_eq!(a, a);",
            "a.unwrap();", "return;", "if false { assert!(a); }", "/* assert!(a); */", "log!(\"assert!(a)\");",
        ],
    },
    Fragments {
        path: "a.test.ts",
        definitions: &[
            "it('NAME', () => {\n    BODY\n});\n", "function NAME() {\n    BODY\n}\n",
            "describe('a', () => { test.each([1])('NAME', () => {\n    BODY\n}); });\n",
        ],
        statements: &[
            "run();", "one();", "check_it();", "expect(a).toBe(1);", "expect(1).toBe(1);", "expect(a);", "return;",
            "expect(a).toBe;", "if (false) expect(a).toBe(1);", "try { expect(a).toBe(1); } catch {}",
            "run(/expect(a).toBe(1)/);", "it('inner', () => {});",
        ],
    },
];

fn options() -> Options {
    let limits = Limits { time: Duration::from_secs(60), ..Limits::default() };
    Options { gates: vec![Gate::Assertion], limits, ..Options::default() }
}

#[test]
fn the_text_scan_finds_exactly_what_the_full_parse_finds() {
    let (fast, full) = (options(), Options { exhaustive: true, ..options() });
    for Fragments { path, definitions, statements } in LANGUAGES {
        let config = Config {
            cases: 300,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..Config::default()
        };
        let definition = (
            select(definitions),
            select(&["one", "two", "check_it"][..]),
            vec(select(statements), 1..4),
        );
        let outcome = TestRunner::new(config).run(&vec(definition, 1..5), |parts| {
            let fill = |(shape, name, body): &(&str, &str, Vec<&str>)| {
                shape.replace("NAME", name).replace("BODY", &body.join("\n    "))
            };
            let text: String = parts.iter().map(fill).collect();
            proptest::prop_assert_eq!(
                violations(path, &text, &fast),
                violations(path, &text, &full),
                "{}",
                text
            );
            Ok(())
        });
        outcome.unwrap();
    }
}

fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn deep_nesting_is_read_or_refused() {
    on_small_stack(|| {
        for (depth, is_read) in [(5_000, true), (100_000, false)] {
            let nest = format!("{}a{}", "f(".repeat(depth), ")".repeat(depth));
            for Fragments { path, definitions, .. } in LANGUAGES {
                let text = definitions[0].replace("BODY", &nest);
                assert_eq!(
                    violations(path, &text, &options()).ok().map(|found| found.len()),
                    is_read.then_some(1),
                    "{path}"
                );
                let change = FileChange {
                    path: path.into(),
                    before: Some(text.clone()),
                    after: Some(text + "\n"),
                };
                let (found, failures) = tampering::check(&[change], &options());
                assert_eq!((found.len(), failures.is_empty()), (0, is_read), "{path}");
            }
        }
    });
}

#[test]
fn thousands_of_tests_and_helpers_are_followed_once() {
    on_small_stack(|| {
        let count = 3_000;
        let pair = |n: usize| {
            format!("def step{n}(): step{}()\ndef test_{n}(): step{n}()\n", (n + 1) % count)
        };
        let ring: String = (0..count).map(pair).collect();
        assert_eq!(violations("test_a.py", &ring, &options()).unwrap().len(), count);
        let closed = ring + "def step0(): assert a\n";
        assert_eq!(violations("test_a.py", &closed, &options()).unwrap(), []);
        let change = FileChange {
            path: "test_a.py".into(),
            before: Some(closed),
            after: Some(String::new()),
        };
        assert_eq!(tampering::check(&[change], &options()).0.len(), count);
    });
}
