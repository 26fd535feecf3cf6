//! A line that holds `BAD` starts a test that must be reported, and no other test may be.

use baba_gates::{Gate, Options, Violation, violations};

fn found(path: &str, text: &str, names: &[&str]) -> Vec<Violation> {
    let assertion_names = names.iter().map(|name| (*name).to_owned()).collect();
    let options = Options { gates: vec![Gate::Assertion], assertion_names, ..Options::default() };
    let fast = violations(path, text, &options).unwrap();
    assert_eq!(
        fast,
        violations(path, text, &Options { exhaustive: true, ..options }).unwrap(),
        "{text}"
    );
    fast
}

fn check(path: &str, text: &str) {
    let line_of = |found: &Violation| {
        text.lines().nth(text[..found.range.start].matches('\n').count()).unwrap()
    };
    let lines: Vec<_> = found(path, text, &[]).iter().map(line_of).collect();
    assert_eq!(
        lines,
        text.lines().filter(|line| line.contains("BAD")).collect::<Vec<_>>(),
        "{text}"
    );
}

/// Puts each body in the place of `BODY`.
fn check_bodies(path: &str, template: &str, asserting: &[&str], idle: &[&str]) {
    for (bodies, count) in [(asserting, 0), (idle, 1)] {
        for body in bodies {
            assert_eq!(found(path, &template.replace("BODY", body), &[]).len(), count, "{body}");
        }
    }
}

#[test]
#[rustfmt::skip]
fn python_assertions_count_only_if_they_can_fail() {
    check_bodies("test_a.py", "def test_a(self):\n    BODY\n", &[
        "assert run()", "assert False", "assert 1 == 2", "assert (a), 'm'", "assert f() == f()", "assert x != x",
        "self.assertEqual(a, b)", "self.assertTrue(False)", "spy.assert_called_with(1, 1)", "self.fail()",
        "with pytest.warns(W): run()", "raise AssertionError", "verify_rows(db)", "super().test_a()",
        "same = self.assertEqual; same(a, b)", "test_other()", "self.skipTest('later')",
        "warnings.simplefilter('error'); run()", "try: run()\n    except KeyError: assert a",
    ], &[
        "pass", "assert True", "assert 1 == 1", "assert 2 + 2 == 4, 'm'", "assert (a, 'm')", "assert a == a",
        "assert a or True", "assert not None", "assert 'text'", "self.assertEqual(1, 1)", "self.assertIs(a, a)",
        "self.assertFalse(False)", "self.assertIsNone(None)", "checkout(cart)", "spy.assert_called",
        "return run() == 1", "with pytest.warns(None): run()",
        "return\n    assert a", "if False: assert a", "try: assert a\n    except AssertionError: pass",
    ]);
}

#[test]
#[rustfmt::skip]
fn javascript_assertions_count_only_if_they_can_fail() {
    check_bodies("a.test.ts", "import { ok as sure } from 'node:assert';\nit('a', async (t) => {\nBODY\n});", &[
        "expect(a).toBe(1)", "expect(true).toBe(false)", "expect(1).not.toBe(1)", "expect(a).to.be.true",
        "await expect(a).rejects.toThrow()", "expect.soft(a).toEqual(b)", "sure(a)", "assert.equal(a, 1)",
        "t.deepEqual(a, b)", "a.should.equal(1)", "screen.getByRole('x')", "expectTypeOf(a).toBeString()",
        "assertEqual<A, B>(true)", "// @ts-expect-error\nrun(1)", "throw new Error()", "t.skip()",
    ], &[
        "", "expect(1).toBe(1)", "expect(a)", "expect(a).toBeDefined", "expect(a).not", "expect(a).toEqual(a)",
        "expect(true).toBeTruthy()", "expect(true).to.be.true", "expect(1).not.toBe(2)", "sure(true)", "assert(1)",
        "t.pass()", "t.log(a)", "users.findById(1)", "run(expect.any(String))", "console.assert(a)",
        "const expected = 1", "try { expect(a).toBe(1) } catch {}", "if (false) { expect(a).toBe(1) }",
    ]);
}

#[test]
#[rustfmt::skip]
fn go_assertions_count_only_if_they_can_fail() {
    check_bodies("a_test.go", "package a\nfunc TestA(x *testing.T) {\nBODY\n}\n", &[
        "if a { x.Fail() }", "assert.True(x, a)", "elsewhere(x, 1)", "Expect(a).To(Equal(1))", "panic(1)",
        "x.Run(\"a\", func(y *testing.T) { y.Fatal(a) })", "h := harness{x}; h.run()", "x.SkipNow()",
        "is := assert.New(x); is.Equal(a, 1)",
    ], &[
        "x.Log(err.Error())", "_ = fmt.Errorf(\"a\")", "assert.True(x, true)", "require.Equal(x, 1, 1)",
        "x.Run(\"a\", func(y *testing.T) { run() })", "if false { x.Fatal(1) }", "Expect(a)", "_ = x",
        "re := regexp.MustCompile(a); re.Match(b)",
    ]);
}

#[test]
#[rustfmt::skip]
fn rust_assertions_count_only_if_they_can_fail() {
    check_bodies("src/a.rs", "#[test]\nfn a() {\nBODY\n}\n", &[
        "assert!(false);", "assert_eq!(a, 1);", "run().unwrap();", "run()?;", "select! { a => assert!(a) }",
        "unreachable!()", "fn sendable<T: Send>() {} sendable::<A>();", "crate::is_unpin::<A>();",
    ], &[
        "assert!(true);", "debug_assert_eq!(a, a, \"m\");", "assert_ne!(1, 2);", "matches!(a, B);",
        "run().unwrap_or(1);", "let expect = \"assert!(a)\";", "return; assert!(a);",
    ]);
}

#[test]
fn helpers_are_followed_to_any_depth_and_round_cycles() {
    check(
        "test_a.py",
        "
def ping(): pong()
def pong(): ping()
def check_nothing(a): print(a)
def outer(): inner()
def inner(): assert ready()
def test_cycle(): ping() # BAD
def test_misnamed(): check_nothing(1) # BAD
def test_deep(): outer()
",
    );
    check(
        "a_test.go",
        "package a
var sure = func(t *testing.T) { t.Fail() }
func (r rig) load(t *testing.T) { t.Helper() }
func TestLoad(t *testing.T) { rig{}.load(t) } // BAD
func TestSure(t *testing.T) { sure(t) }
func Testify(t *testing.T) {}
",
    );
    check(
        "a.rs",
        "
macro_rules! same { ($a:expr) => { assert_eq!($a, 1) }; }
#[test] fn through_macro() { same!(2); }
proptest! {
    #[test] fn inside_macro(a in 0..9) { run(a); } // BAD
    #[test] fn sound(a in 0..9) { prop_assert!(run(a)); }
}
",
    );
    check(
        "a.spec.jsx",
        "
const shows = (text) => expect(<p>it's</p>).toHaveText(text);
const build = () => 1;
it('named', shows);
it.concurrent.each([1])('builds', build); // BAD
it('wrapped', fakeAsync(() => { build(); })); // BAD
test.beforeEach(() => {});
test('optional', { skip: true }, () => {});
",
    );
}

#[test]
fn what_the_runner_does_not_run_is_left_alone() {
    check(
        "test_a.py",
        "
class TestOff:
    pytestmark = [pytest.mark.slow, pytest.mark.skip]
    def test_a(self): pass
class Printer:
    def test_page(self): pass
@app.get('/')
def test_view(): pass
class TestOn:
    def test_a(self): pass # BAD
",
    );
    check("shop.py", "def test_connection(): pass\n");
    check("testdata/a_test.go", "package a\nfunc TestA(t *testing.T) {}\n");
    check("a.rs", "#[ignore]\n#[test]\nfn a() {}\n#[should_panic]\n#[test]\nfn b() {}\n");
}

#[test]
fn a_syntax_error_hides_only_its_own_test() {
    let lines = |path, text: &str| {
        let options = Options { gates: vec![Gate::Assertion], ..Options::default() };
        violations(path, text, &options)
            .unwrap()
            .into_iter()
            .map(|found| found.identity)
            .collect::<Vec<_>>()
    };
    for broken in ["x = = 1", "run(1,", "x = 'open"] {
        let text = format!(
            "def test_a():\n    run()\ndef test_b():\n    {broken}\ndef test_c():\n    run()\n"
        );
        assert_eq!(lines("test_a.py", &text), ["test_a", "test_c"], "{broken}");
    }
    for broken in ["let x = = 1;", "run(1,", "if x {"] {
        let text =
            format!("#[test]\nfn b() {{\n    {broken}\n}}\n#[test]\nfn c() {{\n    run();\n}}\n");
        assert_eq!(lines("a.rs", &text), ["c"], "{broken}");
        let text = format!(
            "package a\nfunc TestB(t *testing.T) {{\n\t{broken}\n}}\nfunc TestC(t *testing.T) {{\n\trun()\n}}\n"
        );
        assert_eq!(lines("a_test.go", &text), ["TestC"], "{broken}");
        let text =
            format!("it('b', () => {{\n  {broken}\n}});\nit('c', () => {{\n  run();\n}});\n");
        assert_eq!(lines("a.test.js", &text), ["c"], "{broken}");
    }
}

#[test]
fn users_name_their_own_assertions() {
    let text = "def test_a():\n    golden.files.compare(a)\n";
    for (pattern, count) in
        [("compare", 0), ("golden.*", 0), ("c*p*e", 0), ("golden", 1), ("*s", 1)]
    {
        assert_eq!(found("test_a.py", text, &[pattern]).len(), count, "{pattern}");
    }
}

#[test]
fn a_violation_names_the_test_and_keeps_its_decorators() {
    let text = "class Cart(TestCase):\n    @slow\n    def test_sum(self):\n        run()\n";
    let [violation] = &found("tests.py", text, &[])[..] else { panic!("one was expected") };
    assert_eq!(&text[violation.range.clone()], "def test_sum");
    assert_eq!(&text[violation.related[0].clone()], "@slow");
    assert_eq!(
        (&*violation.identity, &*violation.message),
        ("Cart.test_sum", "test `test_sum` asserts nothing")
    );
    assert!(violation.remedy.contains("assertEqual"));
}
